"""Ranks runs by a metric, each by the checkpoint that its save_dir stands for."""

import csv
import io
import math
import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

from paddle.commands import plot
from paddle.commands.arguments import Parser
from paddle.errors import UserError
from paddle.metrics import FILE_NAME
from paddle.outputs import write_output
from paddle.runs import Run

Runs = dict[str, Run]
Cell = str | int | float

MAX_CURVES = 10  # Matplotlib has so many colours.


class Order(NamedTuple):
    metric: str
    is_descending: bool

    def score(self, run: Run) -> float:
        return run.scores.metrics.get(self.metric, math.nan) if run.scores else math.nan


def order_for(runs: Runs, wanted: str | None) -> Order:
    """By default the metric that all the runs monitored, or else the cost."""
    monitors = {run.monitor for run in runs.values() if run.scores}
    text = wanted or (monitors.pop() if len(monitors) == 1 else None) or "cost"
    metric, has_goal, goal = text.rpartition(":")
    if not has_goal or goal not in ("min", "max"):
        metric, goal = text, ""
    plot.chosen_metrics({name: run.records for name, run in runs.items()}, [metric])
    known = {"cost:min", *(run.monitor for run in runs.values())}
    goal = goal or next((each for each in ("min", "max") if f"{metric}:{each}" in known), "")
    if not goal:
        raise UserError(
            f"--sort={metric} does not say which way is better; give {metric}:min or {metric}:max"
        )
    return Order(metric, goal == "max")


def ranked(runs: Runs, order: Order) -> Runs:
    """Scores on training data do not compete with those on test data."""

    def rank(name: str) -> tuple[bool, bool, float]:
        scores, score = runs[name].scores, order.score(runs[name])
        if scores is None or math.isnan(score):
            return True, True, 0
        return False, scores.kind != "test", -score if order.is_descending else score

    return {name: runs[name] for name in sorted(runs, key=rank)}


def note_on(run: Run) -> str:
    notes = {
        "stopped": run.is_stopped,
        "no whole pass": not run.scores,
        "on training data": run.scores and run.scores.kind != "test",
    }
    return ", ".join(note for note, applies in notes.items() if applies)


def table_of(runs: Runs, order: Order, shows_all_arguments: bool) -> list[list[Cell]]:
    """A header, and a row for each run. An argument is left out if the runs' names show it."""
    each = runs.values()
    arguments = [
        key
        for key in {key: None for run in each for key in run.arguments}
        if len({run.arguments.get(key) for run in each}) > 1
        and (shows_all_arguments or not all(f"{key}=" in name for name in runs))
    ]
    metrics = {order.metric: None} | {m: None for r in each if r.scores for m in r.scores.metrics}
    has_notes = any(map(note_on, each))
    rows: list[list[Cell]] = [
        ["run", *arguments, *metrics, "pass", "passes", "seconds", *["note"] * has_notes]
    ]
    for name, run in runs.items():
        scores = run.scores.metrics if run.scores else {}
        rows.append(
            [
                name,
                *(run.arguments.get(key, "") for key in arguments),
                *(scores.get(metric, "") for metric in metrics),
                run.scores.pass_number if run.scores else "",
                sum(record.kind == "train" for record in run.records),
                round(run.records[-1].seconds, 1),
                *[note_on(run)] * has_notes,
            ]
        )
    return rows


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def as_text(rows: list[list[Cell]]) -> str:
    texts = [[f"{c:.5g}" if isinstance(c, float) else printable(str(c)) for c in r] for r in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in texts)


def as_csv(rows: list[list[Cell]]) -> bytes:
    def guarded(cell: Cell) -> Cell:
        """A spreadsheet would run `=1+1`, but shows `'=1+1` as text."""
        is_formula = isinstance(cell, str) and re.match(r"[=@\t\r]|[+-](?![\d.eE+-]*\Z)", cell)
        return f"'{cell}" if is_formula else cell

    csv.writer(text := io.StringIO()).writerows(map(guarded, row) for row in rows)
    return text.getvalue().encode(errors="surrogateescape")


def as_picture(runs: Runs, order: Order, output: Path) -> bytes:
    """Each run's score, and beside that the curves of the best."""

    def fill(figure: Any) -> None:
        scores, curves = figure.subplots(1, 2)
        for number, run in enumerate(runs.values()):
            color = f"C{number}" if number < MAX_CURVES else "grey"
            scores.plot(order.score(run), number, "o", color=color)
            kind = run.scores.kind if run.scores else "train"
            points = [
                (position, record.metrics.get(order.metric, math.nan))
                for position, record in zip(
                    plot.positions(run.records, "pass"), run.records, strict=True
                )
                if record.kind == kind
            ]
            if number < MAX_CURVES and run.scores and points:
                curves.plot(*zip(*points, strict=True), color=color, linewidth=1.4)
                curves.plot(run.scores.pass_number + 1, order.score(run), "o", color=color)
        scores.set_yticks(range(len(runs)), map(printable, runs))
        scores.set(xlabel=order.metric, ylim=(len(runs) - 0.5, -0.5))
        scores.locator_params(axis="x", nbins=5)
        curves.set(xlabel="passes", ylabel=order.metric)
        curves.locator_params(axis="x", integer=True)

    width = 8 + min(max(map(len, runs)), 300) / 12
    return plot.picture(fill, (width, min(max(3.1, 0.8 + len(runs) / 5), 200)), output)


def read_runs(names: list[str]) -> Runs:
    """A pattern such as runs/* may match other things too."""
    runs = {}
    for name in names:
        if not Path(name).exists():
            raise UserError(f"there is no run {name}: it does not exist")
        if Path(name, FILE_NAME).is_file():
            runs[name] = Run.read(Path(name))
        elif Path(name).is_dir():
            print(f"{printable(name)} is left out: it has no {FILE_NAME}", file=sys.stderr)
    if not runs:
        raise UserError(
            f"none of these is a save_dir with a {FILE_NAME}; name each run, as in runs/*"
        )
    return runs


def print_ranking(runs: Runs, sort: str | None) -> Order:
    order = order_for(runs, sort)
    print(as_text(table_of(ranked(runs, order), order, shows_all_arguments=False)), end="")
    return order


def main(words: list[str]) -> int:
    parser = Parser("compare", __doc__)
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a save_dir")
    parser.add_argument(
        "--sort",
        metavar="METRIC",
        help="with :min or :max; by default the runs' --monitor, or cost",
    )
    parser.add_argument(
        "--output",
        type=Path,
        action="append",
        default=[],
        help="a .png, .svg or .pdf for a plot, or a .csv for the table; may be repeated",
    )
    arguments = parser.parse(words)

    runs = read_runs(arguments.runs)
    order = print_ranking(runs, arguments.sort)
    runs = ranked(runs, order)
    for output in arguments.output:
        if output.suffix.lower() == ".csv":
            data = as_csv(table_of(runs, order, shows_all_arguments=True))
        else:
            data = as_picture(runs, order, output)
        write_output(output, data, [Path(name, FILE_NAME) for name in runs])
        print(f"Wrote {output}", file=sys.stderr)
    return 0
