"""Reads and writes the checkpoints of `paddle train`, for v2's parameters."""

import copy
import os
import pickle
from pathlib import Path

from google.protobuf import text_format

from paddle.config.state import Message
from paddle.outputs import require_new_folder, write_folder
from paddle.proto.Manifest_pb2 import Manifest
from paddle.proto.ModelConfig_pb2 import ModelConfig
from paddle.proto.TrainerConfig_pb2 import TrainerConfig
from paddle.v2.tar_file import parameter_file
from paddle.v2.topology_file import DataTypes
from py_paddle import _native
from py_paddle.arrays import Array
from py_paddle.constants import PARAMETER_VALUE
from py_paddle.machine import GradientMachine

Items = list[tuple[Message, Array]]

CONFIG_FILE = "trainer_config.pbtxt"
OTHER_NAMES = {"", ".", "..", "columns.json", "path.txt", "resume.state"}
BATCH_SIZE = 128


def as_text(message: Message) -> bytes:
    return str(text_format.MessageToString(message)).encode()


def write_checkpoint(
    folder: str | os.PathLike[str], items: Items, network: tuple[Message, DataTypes] | None = None
) -> None:
    """With a network, the checkpoint reads its input with paddle.v2.json_lines."""
    require_new_folder(Path(folder))
    model, data_types = network or (ModelConfig(type="nn", parameters=[c for c, _ in items]), [])
    config = TrainerConfig(
        model_config=model,
        opt_config={"algorithm": "sgd", "learning_rate": 0, "batch_size": BATCH_SIZE},
    )
    files = {"done": _native.versionText().encode()}
    if network:
        types = {name: (each.dim, each.seq_type, each.type) for name, each in data_types}
        source = config.data_config
        source.type, source.load_data_object = "py2", "process"
        source.load_data_module = "paddle.v2.json_lines"
        source.load_data_args = pickle.dumps({"types": types}, protocol=0).decode("latin-1")
        files |= {CONFIG_FILE: as_text(config), "path.txt": CONFIG_FILE.encode()}
    manifest = Manifest(version=1)
    # As bytes: a message class that is imported after `_native` has descriptors of its own.
    manifest.config.MergeFromString(config.SerializeToString())
    manifest.config.model_config.ClearField("pretrained")  # The config has their files.
    for name, each in data_types:
        manifest.inputs.add(layer=name, kind=each.type, level=each.seq_type, width=each.dim)
    files["manifest.pbtxt"] = as_text(manifest)

    for parameter, values in items:
        name = parameter.name.replace("/", "%2F")
        if name in files or name in OTHER_NAMES or "\0" in name:
            raise ValueError(f"parameter '{parameter.name}' cannot have that name in a checkpoint")
        files[name] = parameter_file(values)
    write_folder(Path(folder), files)


def read_checkpoint(path: str | os.PathLike[str], model: Message | None = None) -> Items:
    """The parameters of `model`, or else all that the checkpoint's manifest lists."""
    if model is None:
        text = _native.savedParameterConfigs(os.fspath(path))
        if not text:
            raise ValueError(
                f"{os.fspath(path)} has no manifest.pbtxt with the parameters' shapes, so their "
                "network must be given too"
            )
        model = text_format.Parse(text, ModelConfig())
    configs = [copy.deepcopy(config) for config in model.parameters]
    for config in configs:
        config.ClearField("initializer")
    machine = GradientMachine(ModelConfig(type="nn", parameters=configs))
    machine.loadParameters(path)
    buffers = [parameter.getBuf(PARAMETER_VALUE) for parameter in machine.getParameters()]
    return [(c, b.copyToNumpyArray()) for c, b in zip(configs, buffers, strict=True) if b]
