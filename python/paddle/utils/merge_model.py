"""Packs a v2 network and its parameters into one file, for the C library."""

import os
import struct

from paddle.outputs import write_output
from paddle.trainer_config_helpers.layer_output import Layers
from paddle.v2.parameters import Parameters
from paddle.v2.tar_file import parameter_file
from paddle.v2.topology import Topology


def merge_v2_model(
    net: Layers, param_file: str | os.PathLike[str], output_file: str | os.PathLike[str]
) -> None:
    """`net` is the output layer, and `param_file` the path of a tar, which may be gzipped."""
    model = Topology(net).proto()
    with open(param_file, "rb") as file:
        items = Parameters.from_tar(file)._items_for(model)
    config = model.SerializeToString()
    parts = [struct.pack("<q", len(config)), config, *(parameter_file(v) for _, v in items)]
    write_output(output_file, b"".join(parts), [param_file])
