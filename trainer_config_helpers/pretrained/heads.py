"""What the heads of all families share."""

from paddle.pretrained.settings import Settings

from ..activations import BaseActivation, LinearActivation, SigmoidActivation, SoftmaxActivation
from ..layer_output import LayerOutput
from .builder import Builder

SEQUENCE_CLASSIFIER = "ForSequenceClassification"
TOKEN_CLASSIFIER = "ForTokenClassification"
MASKED_TOKENS = "ForMaskedLM"
IMAGE_CLASSIFIER = "ForImageClassification"

MAX_CLASSES = 2**20  # A config that claims more is refused by the shape of its tensor.


def class_names(config: Settings) -> list[str]:
    if config.get("architecture"):  # As timm writes it.
        count, names = config.count("num_classes"), config.get("label_names")
        is_complete = isinstance(names, list) and len(names) == count
        return [*map(str, names if is_complete else range(min(count, MAX_CLASSES)))]
    labels = config.section("id2label")
    count = len(labels.values) or config.count("num_labels", 2)
    return [str(labels.get(str(id), f"LABEL_{id}")) for id in range(min(count, MAX_CLASSES))]


def classifier(b: Builder, module: str, x: LayerOutput, has_bias: bool = True) -> LayerOutput:
    """The last layer: probabilities, or for a regression the scores themselves."""
    b.last = module
    if size := b.network.num_classes:
        act = SoftmaxActivation() if size > 1 else LinearActivation()
        return b.new_linear(module, x, size, act, has_bias=has_bias)
    b.network.class_names.extend(class_names(b.config))
    size = len(b.network.class_names)
    return b.linear(module, x, size, own_activation(b.config, size), has_bias=has_bias)


def own_activation(config: Settings, classes: int) -> BaseActivation:
    problem = config.get("problem_type")
    if problem == "multi_label_classification":
        return SigmoidActivation()
    return LinearActivation() if problem == "regression" or classes == 1 else SoftmaxActivation()
