"""Draws the curves of one or several runs, a panel for each metric."""

import io
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from paddle.commands.arguments import Parser
from paddle.errors import UserError, did_you_mean
from paddle.metrics import FILE_NAME, Record, read_metrics
from paddle.outputs import write_output

Runs = dict[str, list[Record]]

X_TITLES = {"pass": "passes", "step": "batches", "seconds": "seconds"}
MAX_COLUMNS = 3
# For each kind of record, its name in the legend and its line.
CURVES: dict[str, tuple[str, dict[str, Any]]] = {
    "batches": ("recent batches", {"linewidth": 0.8, "alpha": 0.35}),
    "train": ("training", {"linewidth": 1.4, "linestyle": "--", "marker": ".", "markersize": 3}),
    "test": ("test", {"linewidth": 1.8, "marker": "o", "markersize": 3}),
}
STYLE = {
    "text.parse_math": False,  # Names are plain text.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "font.size": 9,
}


def pass_lengths(records: list[Record]) -> dict[int, int]:
    return {each.pass_number: each.batch for each in records if each.kind == "train" and each.batch}


def positions(records: list[Record], x: str) -> list[float]:
    if x != "pass":
        return [getattr(each, x) for each in records]
    lengths = pass_lengths(records)
    usual = max(lengths.values(), default=max(each.batch or 1 for each in records))
    return [
        each.pass_number + (each.batch / lengths.get(each.pass_number, usual) if each.batch else 1)
        for each in records
    ]


def chosen_metrics(runs: Runs, wanted: list[str] | None) -> list[str]:
    known = list({name: None for run in runs.values() for each in run for name in each.metrics})
    for name in wanted or []:
        if name not in known:
            raise UserError(f"'{name}' is none of {', '.join(known)}{did_you_mean(name, known)}")
    return wanted or known


def draw_panel(axes: Any, runs: Runs, metric: str, x: str) -> None:
    for number, (run, records) in enumerate(runs.items()):
        placed = list(zip(positions(records, x), records, strict=True))
        for kind, (label, line) in CURVES.items():
            points = [
                (position, each.metrics[metric])
                for position, each in placed
                if each.kind == kind and metric in each.metrics
            ]
            if not points:
                continue
            if len(runs) == 1:
                color = "C1" if kind == "test" else "C0"
            else:
                is_named = kind != "batches" or not pass_lengths(records)
                color, label = f"C{number}", f"{label}, {run}" if is_named else ""
            axes.plot(*zip(*points, strict=True), color=color, label=label, **line)
    axes.set(title=metric, xlabel=X_TITLES[x])
    if x != "seconds":
        axes.locator_params(axis="x", integer=True)


def use_log_scale(axes: Any) -> None:
    """Matplotlib's own labels for it are formulas, which STYLE turns off."""
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    low, high = axes.get_ylim()
    digits = "" if high > 100 * low else "25" if high > 10 * low else "123456789"
    axes.yaxis.set_minor_formatter(lambda y, _: f"{y:g}" if f"{y:e}"[0] in digits else "")


def picture(fill: Callable[[Any], None], inches: tuple[float, float], output: Path) -> bytes:
    """A figure that `fill` draws on, in the format that the name of `output` asks for."""
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError:
        raise UserError(
            "plotting needs Matplotlib: pip install matplotlib, or Debian's python3-matplotlib"
        ) from None

    with rc_context(STYLE):
        fill(figure := Figure(figsize=inches, layout="constrained"))
        formats = figure.canvas.get_supported_filetypes()
        if output.suffix[1:].lower() not in formats:
            raise UserError(f"--output={output} must end in .png, .svg or .pdf")
        figure.savefig(file := io.BytesIO(), format=output.suffix[1:], dpi=120)
    return file.getvalue()


def draw(runs: Runs, metrics: list[str], x: str, is_log: bool, output: Path) -> bytes:
    columns = min(len(metrics), MAX_COLUMNS)
    rows = math.ceil(len(metrics) / columns)

    def fill(figure: Any) -> None:
        for number, metric in enumerate(metrics, 1):
            axes = figure.add_subplot(rows, columns, number)
            draw_panel(axes, runs, metric, x)
            if is_log:
                use_log_scale(axes)
        figure.axes[0].legend()

    return picture(fill, (4.4 * columns, 3.1 * rows), output)


def main(words: list[str]) -> int:
    parser = Parser("plot", __doc__)
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a save_dir, or its metrics.jsonl")
    parser.add_argument("--output", type=Path, default="curves.png", help="a .png, .svg or .pdf")
    parser.add_argument("--metric", action="append", help="may be repeated; by default, all")
    parser.add_argument("--x", choices=X_TITLES, help="by default pass, once there has been one")
    parser.add_argument("--log", action="store_true", help="use a logarithmic scale")
    arguments = parser.parse(words)

    runs = {run: read_metrics(Path(run)) for run in arguments.runs}
    x = arguments.x or ("pass" if all(map(pass_lengths, runs.values())) else "step")
    drawn = draw(runs, chosen_metrics(runs, arguments.metric), x, arguments.log, arguments.output)
    write_output(arguments.output, drawn, [*runs, *(Path(run, FILE_NAME) for run in runs)])
    print(f"Wrote {arguments.output}")
    return 0
