"""Converts paddle.v2's tar of parameters to a checkpoint, or a checkpoint to such a tar."""

import gzip
import io
from pathlib import Path

from paddle.commands.arguments import Parser
from paddle.errors import UserError
from paddle.outputs import require_replaceable, write_output
from paddle.trainer.config_parser import parse_for_command
from paddle.v2.checkpoint_folder import read_checkpoint, write_checkpoint
from paddle.v2.flags import init
from paddle.v2.parameters import Parameters
from paddle.v2.tar_file import write_tar
from paddle.v2.topology_file import read_topology

TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz")


def to_checkpoint(tar: str, folder: str, topology: str | None) -> None:
    with open(tar, "rb") as file:
        parameters = Parameters.from_tar(file)
    if topology is None:
        return parameters.to_checkpoint(folder)
    with open(topology, "rb") as file:
        model, data_types = read_topology(file)
    write_checkpoint(folder, parameters._items_for(model), (model, data_types))


def to_tar(checkpoint: str, tar: str, config: str | None, config_args: str) -> None:
    inputs = [checkpoint, *filter(None, [config])]
    require_replaceable(tar, inputs)
    model = parse_for_command(config, config_args).model_config if config else None
    write_tar(file := io.BytesIO(), read_checkpoint(checkpoint, model))
    data = file.getvalue()
    write_output(tar, gzip.compress(data, mtime=0) if tar.lower().endswith("gz") else data, inputs)


def main(arguments: list[str]) -> int:
    parser = Parser("convert", __doc__)
    parser.add_argument("input", help="a tar of parameters, or a checkpoint or save_dir")
    parser.add_argument("output", help=f"a new folder, or a file: {', '.join(TAR_SUFFIXES)}")
    parser.add_argument("--topology", help="the network, as serialize_for_inference wrote it")
    parser.add_argument("--config", help="the config of a checkpoint that has no manifest")
    parser.add_argument("--config_args", default="", help="its arguments")
    options = parser.parse(arguments)
    makes_tar = options.output.lower().endswith(TAR_SUFFIXES)
    if options.topology if makes_tar else options.config:
        parser.error("--topology is for making a checkpoint, and --config for making a tar")
    if options.config_args and not options.config:
        parser.error("--config_args needs --config")
    if not makes_tar and Path(options.input).is_dir():
        parser.error(f"the name of a tar must end in one of {', '.join(TAR_SUFFIXES)}")
    try:
        init(use_gpu=False)
        if makes_tar:
            to_tar(options.input, options.output, options.config, options.config_args)
        else:
            to_checkpoint(options.input, options.output, options.topology)
    except (RuntimeError, ValueError) as error:
        raise UserError(error) from None
    return 0
