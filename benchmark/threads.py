#!/usr/bin/env python3
"""Shows how each workload scales with --threads, and checks that they change no bit of its result.

Times are those of --job=time, the least of several rounds that are taken in turns.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import compare
import samples

CORES = len(os.sched_getaffinity(0))


class Profile(NamedTuple):
    ms_per_batch: float
    serial_ms: float
    percent_of_peak: float


def start(paddle: list[str], workload: str, *flags: str) -> subprocess.Popen[str]:
    command = [*paddle, "train", "--config=config.py", f"--config_args=workload={workload}", *flags]
    command += ["--use_gpu=false", "--dot_period=0", "--log_period=100000"]
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen(
        command, cwd=compare.HERE, env=environment, stderr=subprocess.PIPE, text=True
    )


def log_of(process: subprocess.Popen[str]) -> str:
    log = process.communicate()[1]
    if process.returncode != 0:
        sys.exit(log)
    return log


def profile(paddle: list[str], workload: str, threads: int) -> Profile:
    flags = ["--job=time", "--feed_data", f"--test_period={samples.SIZES[workload][1] - 1}"]
    log = log_of(start(paddle, workload, *flags, f"--threads={threads}"))
    patterns = r"Stat=FwdBwd.* avg=([\d.]+)", r"thread alone: ([\d.]+)", r"(\d+)% of the threads"
    return Profile(*(float(m[1]) if (m := re.search(p, log)) else 0 for p in patterns))


def trained(paddle: list[str], workload: str, threads: int) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--num_passes=1", f"--save_dir={folder}", f"--threads={threads}"]
        log_of(start(paddle, workload, *flags))
        return {path.name: path.read_bytes() for path in Path(folder).glob("pass-00000/_*")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workloads", nargs="*", default=list(samples.SIZES))
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="an absolute path")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--bits", action="store_true", help="only compare 1, 2, 3 and 8 threads")
    options = parser.parse_args()

    if options.bits:
        os.environ["PADDLE_SPLIT_ALL_WORK"] = "1"  # Or there would be no more parts than cores.
        for workload in options.workloads:
            alone = trained(options.paddle, workload, 1)
            if not alone or any(trained(options.paddle, workload, n) != alone for n in (2, 3, 8)):
                sys.exit(f"{workload}: the number of threads changes the parameters")
            print(f"{workload:10} same bits", flush=True)
        return

    print(f"workload   1 thread, ms  {CORES} threads  {4 * CORES} threads  serial  of FMA peak")
    for workload in options.workloads:
        counts = 1, CORES, 4 * CORES
        rounds = [
            [profile(options.paddle, workload, n) for n in counts] for _ in range(options.rounds)
        ]
        one, all_cores, too_many = map(min, zip(*rounds, strict=True))
        speedups = [one.ms_per_batch / run.ms_per_batch for run in (all_cores, too_many)]
        print(
            f"{workload:10} {one.ms_per_batch:12.3f} {speedups[0]:9.2f}x {speedups[1]:9.2f}x "
            f"{all_cores.serial_ms / one.ms_per_batch:7.1%} {all_cores.percent_of_peak:11.0f}%",
            flush=True,
        )


if __name__ == "__main__":
    main()
