"""Writes a small project that trains as it is: a config, and made-up data to replace."""

import math
import os
import random
import shlex
from importlib import resources
from pathlib import Path

from paddle.commands.arguments import Parser
from paddle.errors import UserError
from paddle.outputs import write_output

ARMS = ("red", "green", "blue")
ROWS = {"train.csv": 1500, "test.csv": 300}

NEXT_STEPS = """\
Wrote {files}. Next:

    cd {folder}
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


def main(words: list[str]) -> int:
    parser = Parser("new", __doc__)
    parser.add_argument("folder", type=Path, help="made if need be; no file in it is replaced")
    parser.add_argument(
        "--data",
        choices=("table", "provider"),
        default="table",
        help="whether the trainer reads the files by itself (default), or a Python function does",
    )
    arguments = parser.parse(words)
    folder: Path = arguments.folder
    files = project_files(arguments.data)
    if taken := sorted(name for name in files if os.path.lexists(folder / name)):
        raise UserError(f"{folder} already has {', '.join(taken)}; name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for name, text in files.items():
            write_output(folder / name, text.encode())
    except BaseException:  # Half a project would stand in the way of the next try.
        for name in files:
            (folder / name).unlink(missing_ok=True)
        raise
    print(
        NEXT_STEPS.format(files=", ".join(sorted(files)), folder=shlex.quote(str(folder))), end=""
    )
    return 0
