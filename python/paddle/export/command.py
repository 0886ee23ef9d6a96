"""Writes a trained model as ONNX, as safetensors, or as a folder for Transformers."""

import argparse
import importlib
import os
import signal
import subprocess
from pathlib import Path

from paddle.cli import trainer_command, trainer_environment
from paddle.commands.arguments import Parser
from paddle.commands.exit_status import command
from paddle.errors import UserError
from paddle.export.lowered import LoweredModel
from paddle.outputs import require_new_folder, require_replaceable, write_folder, write_output

# The trainer's job for each format, and the library that writes it.
JOBS = {
    "onnx": "export_graph",
    "safetensors": "export_parameters",
    "huggingface": "export_parameters",
}
LIBRARIES = {"onnx": "onnx", "safetensors": "safetensors", "huggingface": "safetensors"}
TRAINER_FLAGS = {
    "config": "by default, the checkpoint's own",
    "config_args": "NAME=VALUE,... for get_config_arg",
    "layer": "LAYER,... to output, in place of the predictions that the costs judge",
    "input_types": "NAME=TYPE,... in place of those of the data source",
}


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = Parser("export", __doc__)
    parser.add_argument("--format", required=True, type=str.lower, choices=JOBS)
    parser.add_argument("--init_model_path", "--model_dir", required=True, help="a checkpoint")
    parser.add_argument("--output", required=True, type=Path, help="the file or folder to write")
    for flag, text in TRAINER_FLAGS.items():
        parser.add_argument(f"--{flag}", default="", help=text)
    parser.add_argument(
        "--raw_inputs", action="store_true", help="take a table's columns as they are"
    )
    options = parser.parse(arguments)
    if options.raw_inputs and options.format != "onnx":
        raise UserError(f"--raw_inputs has no effect on --format={options.format}; remove it")
    if options.raw_inputs and options.input_types:
        raise UserError("give either --raw_inputs or --input_types")
    if options.input_types and options.format != "onnx":
        raise UserError(f"--input_types has no effect on --format={options.format}; remove it")
    if options.format == "huggingface":
        require_new_folder(options.output)
    elif options.output.is_dir():
        raise UserError(f"--output={options.output} is a folder; name a file")
    return options


def require_library(format: str) -> None:
    name = LIBRARIES[format]
    try:
        importlib.import_module(name)
    except ImportError as error:
        raise UserError(f"--format={format} needs `pip install {name}` ({error})") from None


def lower(options: argparse.Namespace, job: str, descriptor: int) -> int:
    """Has the trainer write its half to an open file. Returns its status."""
    flags = [f"--{flag}={getattr(options, flag)}" for flag in ("init_model_path", *TRAINER_FLAGS)]
    flags += [f"--job={job}", "--use_gpu=false"]
    flags += ["--raw_inputs"] if options.raw_inputs else []
    words = trainer_command([*flags, f"--model_file=/dev/fd/{descriptor}"])
    try:
        # What a config prints must not land in --output=/dev/stdout.
        status = subprocess.call(words, env=trainer_environment(), pass_fds=[descriptor], stdout=2)
    except OSError as error:
        raise UserError(f"cannot run {words[0]}: {error.strerror}") from None
    if status < 0:
        raise UserError(f"the trainer was ended by {signal.Signals(-status).name}")
    return status


def lowered_by(job: str, options: argparse.Namespace) -> LoweredModel | int:
    """The model, or the status with which the trainer failed."""
    # A file without a name, so that the weights are never left lying around.
    with open(os.memfd_create("lowered"), "rb") as lowered:
        return lower(options, job, lowered.fileno()) or LoweredModel.read(lowered)


@command
def main(arguments: list[str]) -> int:
    options = parse(arguments)
    require_replaceable(options.output, [options.config, options.init_model_path])
    require_library(options.format)
    writer = importlib.import_module(f"paddle.export.to_{options.format}")
    if isinstance(model := lowered_by(JOBS[options.format], options), int):
        return model
    if options.format == "huggingface":
        if layer := writer.image_network(model):  # Only the graph has the size of its images.
            options.layer = layer
            if isinstance(with_graph := lowered_by(JOBS["onnx"], options), int):
                return with_graph
            model.graph = with_graph.graph
        write_folder(options.output, writer.files(model))
    else:
        write_output(options.output, writer.serialized(model), model.input_files)
    return 0
