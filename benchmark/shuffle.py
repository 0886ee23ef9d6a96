#!/usr/bin/env python3
"""Shows what a pass costs in two builds, on large tables and on the workloads of compare.py.

The tables are sorted by their label and train the smallest possible model, so that reading,
shuffling and hashing count for as much as they can. The first pass includes start-up. Each figure
is the least of several runs, which take turns. CPU time is that of the trainer's process.
"""

import argparse
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import samples

HERE = Path(__file__).resolve().parent
TABLES = {"table_1": 1, "table_10": 10}  # How many numbers follow the label.
PASSES = 3

CONFIG = """\
from paddle.trainer_config_helpers import *

columns = dict(x=as_numbers(1, ...), label=as_class(0, names=[0, 1]))
define_table_sources("table.csv", None, columns)
settings(batch_size=256, learning_rate=1e-6)
scores = fc_layer(data_layer("x", {width}), 2, act=SoftmaxActivation())
outputs(classification_cost(scores, data_layer("label", 2)))
"""


class Run(NamedTuple):
    first_wall: float
    first_cpu: float
    later_wall: float
    later_cpu: float
    peak_mb: float


def write_table(folder: Path, width: int, rows: int) -> None:
    rng = random.Random(1)
    numbers = ["".join(f",{rng.gauss():.3f}" for _ in range(width)) for _ in range(50_000)]
    with open(folder / "table.csv", "w") as file:
        for label in (0, 1):
            text = "".join(f"{label}{row}\n" for row in numbers)
            file.writelines([text] * (rows // 2 // len(numbers)))
    (folder / "config.py").write_text(CONFIG.format(width=width))


def cpu_seconds(process: int) -> float:
    threads = Path(f"/proc/{process}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def train(paddle: list[str], folder: Path, flags: list[str]) -> Run:
    """It asks for more passes than are timed, so that the process is still there to be asked."""
    with tempfile.TemporaryDirectory() as save_dir:
        command = [*paddle, "train", "--config=config.py", f"--save_dir={save_dir}", *flags]
        command += ["--num_passes=1000", "--saving_period=1000", "--use_gpu=false"]
        command += ["--dot_period=0", "--log_period=100000000"]
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
        walls, cpus, log = [time.perf_counter()], [0.0], []
        with subprocess.Popen(
            command, cwd=folder, env=environment, stderr=subprocess.PIPE, errors="replace"
        ) as process:
            for line in process.stderr or ():
                log.append(line)
                if re.search(r"\sPass=\d+ ", line):
                    walls.append(time.perf_counter())
                    cpus.append(cpu_seconds(process.pid))
                if len(walls) > PASSES:
                    break
            else:
                sys.exit(f"{shlex.join(command)} failed:\n{''.join(log[-20:])}")
            peak = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
            process.kill()
    later = [statistics.median(b - a for a, b in pairwise(times[1:])) for times in (walls, cpus)]
    return Run(walls[1] - walls[0], cpus[1], *later, int(peak) / 977)


def compare(name: str, options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, flags = HERE, [f"--config_args=workload={name}"]
        if name in TABLES:
            folder, flags = Path(scratch), []
            write_table(folder, TABLES[name], options.rows)
        builds = (options.before, options.paddle)
        rounds = [[train(build, folder, flags) for build in builds] for _ in range(options.rounds)]
    before, now = (map(min, zip(*runs, strict=True)) for runs in zip(*rounds, strict=True))
    cells = (f"{old:7.3g} {new / old - 1:+5.0%}" for old, new in zip(before, now, strict=True))
    print(f"{name:10}", *cells, sep="  ", flush=True)


def main() -> None:
    names = [*TABLES, *samples.SIZES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="an absolute path")
    parser.add_argument("--before", type=shlex.split, required=True, help="the other build's")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("names", nargs="*", default=names, help=", ".join(names))
    options = parser.parse_args()

    print("The seconds and megabytes of --before, and how --paddle differs")
    print(" " * 10, *(f"{field.replace('_', ' '):>13}" for field in Run._fields), sep="  ")
    for name in options.names:
        compare(name, options)


if __name__ == "__main__":
    main()
