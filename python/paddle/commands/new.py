"""Writes a project that trains as it is: a config for your table, or else a small example."""

import argparse
import math
import os
import random
import shlex
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from paddle.commands.arguments import Parser
from paddle.errors import UserError
from paddle.outputs import write_output

ARMS = ("red", "green", "blue")
ROWS = {"train.csv": 1500, "test.csv": 300}

NEXT_STEPS = "Wrote {files}. Next:\n\n    cd {folder}\n"
TABLE_STEPS = """\
    paddle train --config=config.py
    paddle predict --model_dir=output/model --input=FILE
"""
EXAMPLE_STEPS = """\
    paddle check config.py
    paddle train --config=config.py --num_passes=30
    paddle plot output/model
"""


def spiral(rows: int, seed: str) -> str:
    """Noisy points on three interlocking arms, which no straight line separates."""
    draw = random.Random(seed)
    lines = ["x,y,arm"]
    for _ in range(rows):
        arm, radius = draw.randrange(len(ARMS)), draw.uniform(0.2, 2)
        angle = math.tau * arm / len(ARMS) + 2.5 * radius + draw.gauss(0, 0.45)
        lines.append(f"{radius * math.cos(angle):.3f},{radius * math.sin(angle):.3f},{ARMS[arm]}")
    return "\n".join(lines) + "\n"


def project_files(template: str) -> dict[str, str]:
    sources = (resources.files("paddle") / "templates" / template).iterdir()
    files = {file.name: file.read_text() for file in sources if file.name.endswith(".py")}
    return files | {name: spiral(rows, seed=name) for name, rows in ROWS.items()}


def parse(words: list[str]) -> argparse.Namespace:
    parser = Parser("new", __doc__)
    parser.add_argument("folder", type=Path, help="made if need be; no file in it is replaced")
    parser.add_argument(
        "--data",
        choices=("table", "provider"),
        help="whether the trainer reads the example's files by itself (default), or a Python "
        "function does",
    )
    table = parser.add_argument_group("a config for your table")
    table.add_argument("--from", metavar="FILE", help="CSV, TSV, LIBSVM, Parquet or Arrow")
    table.add_argument("--label", metavar="COLUMN", help="what to predict: a name or a position")
    for name, choices, text in (
        ("task", ("classification", "regression"), "by default, as the label's values show"),
        ("format", ("csv", "tsv", "libsvm"), "of a text file; by default it is detected"),
        ("separator", None, "between cells; by default it is detected"),
        ("decimal", None, "the decimal mark; by default it is detected"),
        ("encoding", None, "such as cp1252; by default UTF-8"),
    ):
        table.add_argument(f"--{name}", choices=choices, help=text)
    arguments = parser.parse(words)
    arguments.table = vars(arguments).pop("from")
    if arguments.table is None:
        for name, value in vars(arguments).items():
            if value is not None and name not in ("folder", "data"):
                raise UserError(f"--{name} needs a table: give --from=FILE")
    elif arguments.label is None:
        raise UserError("--from needs the column to predict: give --label=COLUMN")
    elif arguments.data:
        raise UserError("--data is for the example project, so it would do nothing with --from")
    return arguments


def require_free(folder: Path, names: Iterable[str]) -> None:
    if taken := sorted(name for name in names if os.path.lexists(folder / name)):
        raise UserError(f"{folder} already has {', '.join(taken)}; name another folder")


def main(words: list[str]) -> int:
    arguments = parse(words)
    folder: Path = arguments.folder
    if arguments.table is None:
        files, steps = project_files(arguments.data or "table"), EXAMPLE_STEPS
    else:
        from paddle.commands.from_table import config_from_table  # It takes long to import.

        require_free(folder, ["config.py"])
        config, summary = config_from_table(arguments)
        files, steps = {"config.py": config}, TABLE_STEPS
        print(summary)
    require_free(folder, files)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for name, text in files.items():
            write_output(folder / name, text.encode())
    except BaseException:  # Half a project would stand in the way of the next try.
        for name in files:
            (folder / name).unlink(missing_ok=True)
        raise
    written = NEXT_STEPS.format(files=", ".join(sorted(files)), folder=shlex.quote(str(folder)))
    print(written + steps, end="")
    return 0
