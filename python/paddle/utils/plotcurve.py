"""Plots numbers from a training log against the pass."""

import argparse
import io
import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from paddle.commands.exit_status import command
from paddle.errors import UserError
from paddle.outputs import require_replaceable, write_output
from paddle.python2.strings import as_text

Curve = dict[int, float]  # By pass.

NUMBER = r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan|inf)"


def read_curves(keys: Sequence[str], lines: Iterable[str | bytes]) -> dict[str, Curve]:
    """For each key, the curves "KEY" and "test KEY", where the log has them."""
    curves: dict[str, Curve] = {}
    last_pass = None
    for line in map(as_text, lines):
        if found := re.search(r"\bPass=(\d+)", line):
            last_pass, is_test = int(found[1]), False
        elif not (is_test := "Test samples=" in line) or last_pass is None:
            continue
        for key in keys:
            spelling = "cost" if is_test and key == "AvgCost" else re.escape(key)
            if value := re.search(rf"{spelling}=({NUMBER})", line):
                name = f"test {key}" if is_test else key
                curves.setdefault(name, {})[last_pass] = float(value[1])
    return curves


def save(figure: Figure, output: str | IO[Any], format: str | None) -> None:
    if not isinstance(output, str | os.PathLike):
        figure.savefig(getattr(output, "buffer", output), format=format)
        return
    if not format and not Path(output).suffix and not os.path.exists(output):
        output = f"{output}.png"  # As Matplotlib would.
    figure.savefig(picture := io.BytesIO(), format=format or Path(output).suffix[1:] or "png")
    write_output(output, picture.getvalue())


def plot_paddle_curve(
    keys: Sequence[str],
    inputfile: Iterable[str | bytes],
    outputfile: str | IO[Any],
    format: str | None = "png",
    show_fig: bool = False,
) -> None:
    keys = keys or ["AvgCost"]
    curves = read_curves(keys, inputfile)
    if missing := [key for key in keys if key not in curves]:
        raise UserError(f"the log has no line with Pass=N and {missing[0]}=NUMBER")
    if show_fig:
        from matplotlib import pyplot  # Looks for a display.

    figure = pyplot.figure() if show_fig else Figure()
    axes = figure.subplots()
    lines = [
        axes.plot([*curve], [*curve.values()], ".-" if name in keys else ".--")[0]
        for name, curve in curves.items()
    ]
    axes.set_xlabel("pass")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(lines, [name.replace("$", r"\$") for name in curves])
    save(figure, outputfile, format)
    if show_fig:
        pyplot.show()


@command
def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("python -m paddle.utils.plotcurve", description=__doc__)
    parser.add_argument("keys", nargs="*", metavar="KEY", help="by default, AvgCost")
    parser.add_argument("-i", "--input", help="the log; by default, standard input")
    parser.add_argument("-o", "--output", help="the picture; by default, standard output")
    parser.add_argument("--format", help="by default, the output's extension, or else png")
    options = parser.parse_intermixed_args(arguments)
    if options.output:
        require_replaceable(options.output, [options.input or "/dev/stdin"])
    try:
        with open(options.input or sys.stdin.fileno(), "rb") as log:
            plot_paddle_curve(options.keys, log, options.output or sys.stdout, options.format)
    except ValueError as error:
        raise UserError(str(error)) from None
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
