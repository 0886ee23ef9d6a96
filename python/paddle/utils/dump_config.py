"""Prints the protobuf that a config emits."""

import sys

from paddle.commands.exit_status import command
from paddle.config.arguments import parse_arguments
from paddle.errors import UserError
from paddle.trainer.config_parser import parse_for_command

USAGE = "usage: paddle dump_config CONFIG [CONFIG_ARGS] [--whole | --binary]"


@command
def main(arguments: list[str]) -> int:
    if arguments in (["--help"], ["-h"]):
        print(USAGE)
        return 0
    option = arguments[-1] if arguments and arguments[-1] in ("--whole", "--binary") else None
    words = arguments[:-1] if option else arguments
    if not 1 <= len(words) <= 2 or any(word.startswith("--") for word in words):
        raise UserError(USAGE)
    path, config_args = (*words, "")[:2]
    config = parse_for_command(path, config_args, names_to_check=parse_arguments(config_args))
    if option == "--binary":
        sys.stdout.buffer.write(config.model_config.SerializeToString())
    else:
        for file in (file for model in config.model_config.pretrained for file in model.files):
            file.ClearField("content")  # A tokenizer takes megabytes.
        print(config if option == "--whole" else config.model_config)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
