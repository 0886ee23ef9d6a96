"""A fine-tuned `pretrained_layer` as the files that Hugging Face Transformers loads."""

import json
from collections import defaultdict

import numpy as np
import safetensors.numpy

from paddle.config.state import Message
from paddle.errors import UserError
from paddle.export.lowered import Array, LoweredModel
from paddle.log import logger
from paddle.pretrained.hub import SMALL_FILES
from paddle.pretrained.weights import SINGLE_FILE, transposed

OTHER_LAYERS_FILE = "other_layers.safetensors"


def parameters_of(network: Message) -> set[str]:
    return {name for w in network.weights for name in (w.parameter, w.lora_a, w.lora_b) if name}


def chosen_network(model: LoweredModel) -> tuple[Message, Message]:
    """The pretrained model and its network. Networks that share all their weights count as one."""
    found = {
        frozenset(parameters_of(network)): (source, network)
        for source in model.pretrained
        for network in source.networks
        if parameters_of(network) <= model.parameters.keys()
    }
    if not found:
        raise UserError(
            "--format=huggingface needs a whole pretrained_layer, and these layers have none"
        )
    if len(found) > 1:
        names = ", ".join(f"'{network.output_layer}'" for _, network in found.values())
        raise UserError(
            f"the model has several pretrained layers, {names}; choose one with --layer"
        )
    return next(iter(found.values()))


def tensors_of(network: Message, parameters: dict[str, Array]) -> dict[str, Array]:
    """With the low-rank terms added, and the parts of a split tensor joined."""
    parts: dict[str, list[Array]] = defaultdict(list)
    for weight in sorted(network.weights, key=lambda weight: int(weight.first_column)):
        if not weight.tensor:
            continue
        values = parameters[weight.parameter]
        if weight.lora_a:
            term = parameters[weight.lora_a] @ parameters[weight.lora_b]
            values = values + np.float32(weight.lora_scale) * term
        values = transposed(values) if weight.is_transposed else values
        parts[weight.tensor].append(values.reshape(*weight.shape[:-1], -1))
        module, _, kind = weight.tensor.rpartition(".")
        if kind == "running_var":  # PyTorch's batch norm has this too.
            parts[f"{module}.num_batches_tracked"].append(np.zeros((), np.int64))
    return {name: np.hstack(each) if each[1:] else each[0] for name, each in parts.items()}


def image_network(model: LoweredModel) -> str | None:
    """The name of the pretrained layer, if it has convolutions."""
    _, network = chosen_network(model)
    return network.output_layer if any(len(w.shape) == 4 for w in network.weights) else None


def image_shape(model: LoweredModel, network: Message) -> list[int]:
    """The height and width that its first convolution reads. Empty if it has none."""
    for node in model.graph.nodes:
        if node.layer.startswith(f"{network.output_layer}."):
            for setting in node.settings:
                if setting.HasField("window"):
                    return [axis.input for axis in setting.window.items[-2:]]
    return []


def as_json(settings: object) -> bytes:
    return f"{json.dumps(settings, indent=2)}\n".encode()


def config_of(original: bytes, network: Message, target: Message | None, shape: list[int]) -> bytes:
    config = json.loads(original)
    count = network.num_classes or len(network.class_names)
    names = [*(target.classes if target and target.classes else network.class_names)][:count]
    names += [f"LABEL_{id}" for id in range(len(names), count)]
    if "model_type" not in config:  # As timm writes it.
        config.pop("label_descriptions", None)
        config |= {"num_classes": count, "label_names": names}
        replaced = ("test_input_size", "test_crop_pct", "pool_size", "num_classes")
        pixels = {k: v for k, v in config.get("pretrained_cfg", {}).items() if k not in replaced}
        config["pretrained_cfg"] = pixels | {"input_size": [3, *shape], "crop_pct": 1.0}
    else:
        config["architectures"] = [network.architecture]
        config |= {key: "float32" for key in ("dtype", "torch_dtype") if key in config}
        if network.num_classes:
            for key in ("num_labels", "_num_labels", "problem_type"):
                config.pop(key, None)
        if count:
            config["id2label"] = dict(enumerate(names))
            config["label2id"] = {name: id for id, name in enumerate(names)}
    return as_json(config)


def files(model: LoweredModel) -> dict[str, bytes]:
    source, network = chosen_network(model)
    made = {file.name: file.content for file in source.files if file.name in SMALL_FILES}
    target = model.target_of(network.output_layer)
    shape = image_shape(model, network)
    made["config.json"] = config_of(made["config.json"], network, target, shape)
    if shape and (original := made.get("preprocessor_config.json")):
        sizes = {"size": {"shortest_edge": min(shape)}, "crop_pct": 1.0}
        made["preprocessor_config.json"] = as_json(json.loads(original) | sizes)
    tensors = tensors_of(network, model.parameters)
    made[SINGLE_FILE] = safetensors.numpy.save(tensors, {"format": "pt"})
    own = parameters_of(network)
    if others := {name: x for name, x in model.parameters.items() if name not in own}:
        made[OTHER_LAYERS_FILE] = safetensors.numpy.save(others)
        logger.warning(
            "Transformers' %s has no place for the model's other layers, so their parameters are "
            "in %s",
            network.architecture,
            OTHER_LAYERS_FILE,
        )
    return made
