"""Writes a trained model as ONNX, or its parameters as safetensors."""

import argparse
import importlib
import os
import subprocess
import tempfile
from pathlib import Path

from paddle.cli import trainer_command, trainer_environment
from paddle.commands.arguments import Parser
from paddle.errors import UserError, report_errors
from paddle.export.lowered import LoweredModel

# The trainer's job for each format. The library that writes it has the format's name.
JOBS = {"onnx": "export_graph", "safetensors": "export_parameters"}
TRAINER_FLAGS = {
    "config": "by default, the copy in the checkpoint",
    "config_args": "NAME=VALUE,... for get_config_arg",
    "layer": "LAYER,... to output, in place of the predictions that the costs judge",
    "input_types": "NAME=TYPE,... in place of those of the data source",
}


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = Parser("export", __doc__)
    parser.add_argument("--format", required=True, type=str.lower, choices=JOBS)
    parser.add_argument("--init_model_path", "--model_dir", required=True, help="a checkpoint")
    parser.add_argument("--output", required=True, type=Path, help="the file to write")
    for flag, text in TRAINER_FLAGS.items():
        parser.add_argument(f"--{flag}", default="", help=text)
    return parser.parse(arguments)


def require_library(name: str) -> None:
    try:
        importlib.import_module(name)
    except ImportError as error:
        raise UserError(f"--format={name} needs `pip install {name}` ({error})") from None


def lower(options: argparse.Namespace, path: Path) -> int:
    flags = [f"--{flag}={getattr(options, flag)}" for flag in ("init_model_path", *TRAINER_FLAGS)]
    flags += [f"--job={JOBS[options.format]}", f"--model_file={path}", "--use_gpu=false"]
    command = trainer_command(flags)
    try:
        return subprocess.call(command, env=trainer_environment())
    except OSError as error:
        raise UserError(f"cannot run {command[0]}: {error.strerror}") from None


@report_errors
def main(arguments: list[str]) -> int:
    options = parse(arguments)
    if options.output.exists() and not options.output.is_file():
        raise UserError(f"--output={options.output} is not a plain file")
    require_library(options.format)
    writer = importlib.import_module(f"paddle.export.to_{options.format}")
    try:
        # Beside the output, so that a finished file can take its place in one step.
        with tempfile.TemporaryDirectory(prefix=".export-", dir=options.output.parent) as scratch:
            lowered, written = Path(scratch, "lowered"), Path(scratch, "written")
            if lower(options, lowered) != 0:
                return 1
            written.write_bytes(writer.serialized(LoweredModel.read(lowered)))
            os.replace(written, options.output)
    except OSError as error:
        raise UserError(f"cannot write {options.output}: {error.strerror}") from None
    return 0
