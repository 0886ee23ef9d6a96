"""Sizes that a config leaves out, which come from the columns of its table.

Only the trainer reads tables. So at the first such size the config waits, while the trainer infers
the schema of all its inputs, or takes it from a checkpoint.
"""

import os
import sys
from collections.abc import Callable

from paddle.config.state import Message, current
from paddle.errors import ConfigError, did_you_mean
from paddle.installation import trainer_program
from paddle.pretrained.model import Model
from paddle.proto.Tables_pb2 import TableInput
from paddle.proto.TrainerConfig_pb2 import TrainerConfig


def run_trainer(config: Message) -> Message:
    """Outside the trainer, as in `paddle dump_config`, starts one just for the schema."""
    import subprocess  # It would slow the start of every job.

    try:
        done = subprocess.run(
            [trainer_program(), "--job=schema"],
            input=config.SerializeToString(),
            capture_output=True,
            env={**os.environ, "PADDLE_PYTHON": sys.executable},
        )
    except OSError as error:
        raise ConfigError(
            f"sizes come from a table only through the trainer, which cannot be started ({error}). "
            "Give the sizes, or run this with `paddle python`"
        ) from None
    if done.returncode != 0:
        raise ConfigError(done.stderr.decode(errors="replace").split("ERROR: ", 1)[-1].strip())
    # The config keeps it, since with only the sizes a later inference might hash its words.
    schema = current().config.table_schema
    schema.ParseFromString(done.stdout)
    return schema


# From the config so far to its TableSchema. The trainer's Python child replaces it.
ask_trainer: Callable[[Message], Message] = run_trainer


def declared_inputs() -> dict[str, Message]:
    config = current().config
    source = config.data_config if config.data_config.HasField("table") else config.test_data_config
    return {input.layer: input for input in source.table.inputs}


def config_so_far() -> Message:
    """The sources and data layers, with the least that makes the message complete."""
    state = current()
    config = TrainerConfig(opt_config={"algorithm": "sgd", "learning_rate": 0})
    config.model_config.type = "nn"
    for field in ("data_config", "test_data_config"):
        if state.config.HasField(field):
            getattr(config, field).CopyFrom(getattr(state.config, field))
    for layer in state.model.layers:
        if layer.type == "data":
            config.model_config.layers.add(name=layer.name, type=layer.type, size=layer.size)
    return config


def inferred(layer: str) -> Message | None:
    """The layer's `InputSchema`, with its classes or vocabulary."""
    state = current()
    if state.table_schema is None:
        state.table_schema = ask_trainer(config_so_far())
    return next((each for each in state.table_schema.inputs if each.declared.layer == layer), None)


def size_from_columns(layer: str) -> int:
    images = current().config.data_config.images
    if layer == images.label_layer and images.class_names:
        return len(images.class_names)
    if layer == images.image_layer:
        raise ConfigError(
            f"data layer '{layer}' needs a height, a width, and a size of 3 times their product, "
            "or for grey images just their product"
        )
    if images.image_layer and layer != images.label_layer:
        raise ConfigError(
            f"define_image_sources does not give data layer '{layer}'; name it there with image= "
            "or label="
        )
    declared = declared_inputs()
    if not declared:
        raise ConfigError(
            f"data layer '{layer}' needs a size. It may be left out only below define_table_sources"
        )
    if layer not in declared:
        raise ConfigError(
            f"define_table_sources has no columns for data layer '{layer}'"
            + did_you_mean(layer, declared)
        )
    input = declared[layer]
    if layer in current().layers:
        return int(current().layers[layer].size)
    if input.kind == TableInput.TOKENS:
        return Model(input.tokenizer).vocabulary_size()
    if input.buckets:
        return int(input.buckets)
    if input.ngrams > 1 or input.max_chars or not (schema := inferred(layer)):
        raise ConfigError(
            f"data layer '{layer}' hashes its n-grams, so give it a size, or buckets="
        )
    return int(schema.size)


def output_size(layer: str) -> int:
    """The size of the table's only target, for an output layer that has left out its own."""
    inputs = declared_inputs().values()
    targets = [input.layer for input in inputs if input.as_target] or [
        input.layer for input in inputs if input.kind in (TableInput.CLASS, TableInput.CLASSES)
    ]
    if (images := current().config.data_config.images).class_names:
        targets = [images.label_layer]
    if len(targets) != 1:
        raise ConfigError(
            f"layer '{layer}' needs a size. It may be left out only for the output of a table with "
            "one target, below define_table_sources"
        )
    state, name = current(), current().full_name(layer)

    def require_output() -> None:
        for reader in state.model.layers:
            for input in reader.inputs:
                if input.input_layer_name == name and input.input_parameter_name:
                    raise ConfigError(
                        f"{state.source_lines[name]}: layer '{name}' needs a size, since it is no "
                        f"output: layer '{reader.name}' reads it"
                    )

    state.last_steps.append(require_output)
    return size_from_columns(targets[0])
