"""The pickle that holds a network for inference. doc/reference/file-formats.md has its layout."""

import pickle
import struct
from typing import Any

from google.protobuf.message import DecodeError

from paddle.config.state import Message
from paddle.proto.ModelConfig_pb2 import ModelConfig
from paddle.python2.strings import as_unicode
from paddle.trainer.PyDataProvider2 import InputType
from paddle.v2.streams import File, binary, name_of

DataTypes = list[tuple[str, InputType]]

INPUT_TYPE = ("paddle.trainer.PyDataProvider2", "InputType")
FIELDS = ("dim", "seq_type", "type")


def sized(opcode: bytes, data: bytes) -> bytes:
    return opcode + struct.pack("<i", len(data)) + data


def pickled_input(name: str, input_type: InputType) -> bytes:
    fields = [
        sized(pickle.BINSTRING, field.encode())
        + b"%b%d\n" % (pickle.INT, getattr(input_type, field))
        for field in FIELDS
    ]
    return b"".join(
        [
            sized(pickle.BINUNICODE, name.encode()),
            *(pickle.GLOBAL, "{}\n{}\n".format(*INPUT_TYPE).encode()),
            *(pickle.EMPTY_TUPLE, pickle.NEWOBJ),
            *(pickle.NONE, pickle.MARK, *fields, pickle.DICT, pickle.TUPLE2, pickle.BUILD),
            pickle.TUPLE2,
        ]
    )


def write_topology(file: File, model: Message, data_types: DataTypes) -> None:
    """Writes the opcodes itself, since Python 3's pickler has none for Python 2's strings."""
    parts = [
        *(pickle.PROTO, b"\x02", pickle.MARK),
        sized(pickle.BINSTRING, b"protobin"),
        sized(pickle.BINSTRING, model.SerializeToString()),
        sized(pickle.BINSTRING, b"data_type"),
        *(pickle.MARK, *(pickled_input(*each) for each in data_types), pickle.LIST),
        *(pickle.DICT, pickle.STOP),
    ]
    stream = binary(file)
    stream.write(b"".join(parts))
    stream.flush()


# Not the unpickler in C, which allocates as much as a damaged index into its memo asks for.
class Unpickler(pickle._Unpickler):
    """Builds plain values, and a stand-in for each input type. It imports and calls nothing."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) != INPUT_TYPE:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}")
        return type(name, (), {})


def as_input_type(stand_in: Any) -> InputType:
    dim, level, kind = fields = [getattr(stand_in, field) for field in FIELDS]
    if {*map(type, fields)} != {int} or level not in range(3) or kind not in range(4):
        raise ValueError("an input type is not valid")
    return InputType(dim, level, kind)


def read_topology(file: File) -> tuple[Message, DataTypes]:
    stream = binary(file)
    try:
        saved = Unpickler(stream, encoding="latin-1").load()
        model = ModelConfig.FromString(saved["protobin"].encode("latin-1"))
        data_types = [(as_unicode(name), as_input_type(each)) for name, each in saved["data_type"]]
    except OSError:
        raise
    except Exception as error:  # A damaged pickle can raise nearly anything.
        is_telling = isinstance(error, pickle.UnpicklingError | DecodeError)
        raise ValueError(
            f"{name_of(file)} is cut off, or is not what serialize_for_inference writes"
            + f": {error}" * is_telling
        ) from None
    names, inputs = [name for name, _ in data_types], list(model.input_layer_names)
    if not model.IsInitialized() or not model.output_layer_names:
        raise ValueError(f"{name_of(file)} holds an incomplete network")
    if names != inputs:
        raise ValueError(f"{name_of(file)} has types for {names}, but its inputs are {inputs}")
    sizes = {layer.name: layer.size for layer in model.layers}
    for name, each in data_types:
        if each.dim != sizes.get(name):
            raise ValueError(
                f"{name_of(file)} gives input '{name}' a type of size {each.dim}, "
                f"but its layer has {sizes.get(name)}"
            )
    return model, data_types
