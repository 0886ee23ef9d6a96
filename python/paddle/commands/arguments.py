"""argparse, with errors like those of the other commands."""

import argparse
from typing import NoReturn

from paddle.errors import UserError, did_you_mean


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(prog=f"paddle {command}", description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}\n{self.format_usage().rstrip()}")

    def parse(self, words: list[str]) -> argparse.Namespace:
        arguments, unknown = self.parse_known_intermixed_args(words)
        if unknown:
            word = unknown[0].partition("=")[0]
            flags = [f"--{name}" for name in vars(arguments)]
            self.error(f"unknown argument '{word}'{did_you_mean(word, flags)}")
        return arguments
