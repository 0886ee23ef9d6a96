"""Pretrained models from the Hugging Face Hub or a folder."""

from collections.abc import Callable
from typing import Any, NamedTuple

from paddle.config.fields import as_float, as_int, positive_int
from paddle.config.no_effect import no_effect
from paddle.config.state import Message
from paddle.config.table_sizes import declared_inputs
from paddle.errors import ConfigError, about
from paddle.pretrained.model import Model, Source, source_name
from paddle.pretrained.settings import Settings
from paddle.pretrained.tokenizer import Tokenizer
from paddle.proto.Tables_pb2 import TableInput

from ..attrs import ParamAttr
from ..layer_output import LayerOutput, as_layers, auto_name
from ..layers.add_layer import param_kwargs
from .builder import Builder, Options
from .decoders import gpt2, llama
from .encoders import bert, distilbert
from .heads import IMAGE_CLASSIFIER, MASKED_TOKENS, SEQUENCE_CLASSIFIER, TOKEN_CLASSIFIER
from .resnet import timm_resnet, transformers_resnet


class Family(NamedTuple):
    build: Callable[[Builder, LayerOutput, str | None], LayerOutput]
    stem: str  # Of its classes in Transformers.
    base: str  # See Builder.
    next_token_head: str | None = None  # How the name of its language model's class ends.
    takes_images: bool = False


FAMILIES = {
    "bert": Family(bert, "Bert", "bert"),
    "distilbert": Family(distilbert, "DistilBert", "distilbert"),
    "roberta": Family(bert, "Roberta", "roberta"),
    "xlm-roberta": Family(bert, "XLMRoberta", "roberta"),
    "gpt2": Family(gpt2, "GPT2", "transformer", "LMHeadModel"),
    "llama": Family(llama, "Llama", "model", "ForCausalLM"),
    "resnet": Family(transformers_resnet, "ResNet", "resnet", takes_images=True),
}
TIMM = Family(timm_resnet, "TimmWrapper", "", takes_images=True)


def vocabulary_size(model: Source) -> int:
    """The size for a data layer of a model's token ids.

    Args:
        model: a Hugging Face name, or a folder with the same files.

    Example:
        text = data_layer(name="text", size=vocabulary_size("distilbert/distilgpt2"))
    """
    source = source_name(model)
    with about(f"model '{source}'"):
        return Model(source).vocabulary_size()


def pretrained_layer(
    input: LayerOutput,
    model: Source,
    trainable: bool = True,
    drop_rate: float | None = None,
    lora_rank: int = 0,
    head: bool = False,
    num_classes: int | None = None,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
) -> LayerOutput:
    """A pretrained BERT, DistilBERT, RoBERTa, XLM-R, GPT-2, Llama or ResNet: its last states.

    It is made of ordinary layers, which are called NAME.MODULE after the modules of Hugging Face
    Transformers. The last is called NAME. A ResNet's states are its last feature maps.

    Args:
        input: a sequence of token ids, of the size `vocabulary_size(model)`. For a ResNet, an RGB
            image of any height and width, with pixels from 0 to 1, which the layer normalizes.
        model: a Hugging Face name, or a folder with the same files.
        trainable: False keeps the model's weights fixed, and the statistics of its batch norms.
        drop_rate: replaces all of the model's own dropout rates. A ResNet has it before its head.
        lora_rank: keeps the model's weights fixed, and trains a term of this rank beside each
            linear layer of its blocks (LoRA).
        head: adds the model's own head. It gives the next token's probabilities for a decoder, each
            token's for a masked language model, and the classes' for a classifier. A classifier
            with one output gives its score.
        num_classes: adds a new head that classifies the whole text or image, and always trains. It
            gives probabilities, or for 1 a score.
        param_attr: for all the parameters that train; `sparse_update` is for the word embeddings.
            Layers whose `ParamAttr` has one name share their weights.

    Example:
        states = pretrained_layer(input=text, model="sentence-transformers/all-MiniLM-L6-v2")
    """
    name, (ids,), source = auto_name(name, "pretrained"), as_layers([input]), source_name(model)
    with about(f"layer '{name}'"):
        if drop_rate is not None and not 0 <= as_float(drop_rate, "drop_rate") < 1:
            raise ConfigError(f"drop_rate must be from 0 to below 1, not {drop_rate}")
        if (rank := as_int(lora_rank, "lora_rank")) < 0:
            raise ConfigError(f"lora_rank must be 0 or more, not {rank}")
        classes = None if num_classes is None else positive_int(num_classes, "num_classes")
        attributes = shared_attributes(name, param_attr, trainable and not rank, rank or classes)
    options = Options(name, trainable, drop_rate, rank, bool(head or classes), attributes)

    with about(f"model '{source}'"):
        found = Model(source)
        config = found.settings("config.json")
        family = family_of(config)
        if family.takes_images:
            kind = IMAGE_CLASSIFIER if options.head else None
        else:
            check_ids(ids, found)
            kind = SEQUENCE_CLASSIFIER if classes else own_head(config, family) if head else None
        network = found.message.networks.add(
            input_layer=ids.full_name,
            architecture=family.stem + (kind or "Model"),
            num_classes=classes,
        )
        layer = family.build(Builder(found, config, network, options, family.base), ids, kind)
        network.output_layer = layer.full_name
        return layer


def check_ids(ids: LayerOutput, model: Model) -> None:
    """Ids from another vocabulary would train without an error, but mean nothing to the model."""
    column = declared_inputs().get(ids.name)
    if column and (column.kind == TableInput.WORD_SEQUENCE or has_other_tokens(column, model)):
        raise ConfigError(
            f"its input '{ids.name}' has the ids of another vocabulary; map it with "
            f"as_tokens(..., tokenizer={model.source!r})"
        )
    if ids.size != (size := model.vocabulary_size()):
        raise ConfigError(
            f"it has {size} tokens, but its input '{ids.name}' has size {ids.size}; give that "
            "layer size=vocabulary_size(...)"
        )


def has_other_tokens(column: Message, model: Model) -> bool:
    if column.kind != TableInput.TOKENS or "tokenizer.json" not in model.files:
        return False
    given, own = (each.file("tokenizer.json") for each in (Model(column.tokenizer), model))
    return given != own and not Tokenizer(given).agrees_with(Tokenizer(own))


def shared_attributes(
    name: str, param_attr: ParamAttr | None, trains_model: bool, trains_more: int | None
) -> dict[str, Any]:
    attributes = dict(param_kwargs(param_attr))
    if attributes.pop("is_static", False):
        raise ConfigError("to keep the model's weights fixed, give trainable=False")
    if not attributes.pop("initial_smart", False) or "initializer" in attributes:
        raise ConfigError("param_attr cannot give starting values, which come from the model")
    if not trains_model and not trains_more and attributes.keys() - {"parameter_name"}:
        no_effect("param_attr", f"on layer '{name}', which has trainable=False")
    elif not trains_model and "sparse_update" in attributes:
        no_effect("sparse_update", f"on layer '{name}', whose embeddings stay fixed")
    return attributes


def family_of(config: Settings) -> Family:
    if config.get("architecture") and config.get("model_type") is None:
        return TIMM
    if (family := FAMILIES.get(str(config.get("model_type")))) is None:
        config.refuse("model_type", f"which is none of the families {', '.join(FAMILIES)}")
    if config.get("auto_map"):
        config.refuse("auto_map", "so it needs its own code, which is never run")
    config.require(quantization_config=None, pruned_heads=None, add_cross_attention=False)
    return family


def own_head(config: Settings, family: Family) -> str:
    """How the name of the model's class ends, as "ForMaskedLM" does."""
    listed = config.get("architectures")
    name = str(listed[0]) if isinstance(listed, list) and listed else f"{family.stem}Model"
    is_bare = name == f"{family.stem}Model"
    if family.next_token_head:
        heads = [family.next_token_head, SEQUENCE_CLASSIFIER]
        name += family.next_token_head if is_bare else ""
    else:
        heads = [SEQUENCE_CLASSIFIER, TOKEN_CLASSIFIER, MASKED_TOKENS]
        name = name.replace("ForPreTraining", MASKED_TOKENS)
        if is_bare:
            raise ConfigError(f"it is a {name}, which has no head; num_classes= adds a new one")
    if kind := next((kind for kind in heads if name.endswith(kind)), None):
        return kind
    config.refuse("architectures", "whose head is not supported")
