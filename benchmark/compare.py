#!/usr/bin/env python3
"""Times `paddle train` beside PyTorch, from outside: the gaps between their `Pass=` log lines.

Prints the median milliseconds per batch, warm-up passes left out, the speed ratio, and the peak
memory of each side's largest process.
"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import samples

HERE = Path(__file__).resolve().parent
WARM_UP, TIMED = 2, 5
COMPILABLE = (
    "mlp",
    "wide_mlp",
    "smallnet",
    "resnet",
    "mobilenet",
)  # Fixed shapes, dense gradients.
# Without this glibc returns large blocks to the kernel, and PyTorch runs up to 1.9 times slower.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**34)}


class Run(NamedTuple):
    ms_per_batch: float
    peak_megabytes: float


def measure(command: list[str], workload: str, folder: Path = HERE) -> Run:
    stamps, log = [], []
    environment = {**os.environ, **KEEP_MEMORY, "PYTHONDONTWRITEBYTECODE": "1"}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stderr=subprocess.PIPE, errors="replace"
    ) as process:
        for line in process.stderr or ():
            log.append(line)
            if re.search(r"(^|\s)Pass=\d+ ", line):
                stamps.append(time.perf_counter())
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0 or len(stamps) != WARM_UP + TIMED:
        sys.exit(f"{shlex.join(command)} failed:\n{''.join(log[-20:])}")
    gaps = [b - a for a, b in zip(stamps[WARM_UP - 1 :], stamps[WARM_UP:], strict=False)]
    seconds = statistics.median(gaps) / samples.SIZES[workload][1]
    return Run(1e3 * seconds, usage.ru_maxrss * 1024 / 1e6)


def time_paddle(workload: str, options: argparse.Namespace, folder: Path = HERE) -> Run:
    with tempfile.TemporaryDirectory() as save_dir:
        command = [
            *options.paddle,
            "train",
            "--config=config.py",
            f"--config_args=workload={workload}",
            f"--num_passes={WARM_UP + TIMED}",
            f"--save_dir={save_dir}",
            "--saving_period=1000",
            "--log_period=100000",
            "--dot_period=0",
            f"--use_gpu={str(options.gpu).lower()}",
            f"--threads={options.threads}",
            *options.flags,
        ]
        return measure(command, workload, folder)


def time_torch(workload: str, options: argparse.Namespace) -> Run:
    command = [options.torch, "torch_peer.py", workload, f"--passes={WARM_UP + TIMED}"]
    command += [f"--threads={options.threads}", f"--device={'cuda' if options.gpu else 'cpu'}"]
    modes: list[list[str]] = [[]]
    if workload in COMPILABLE and options.compile:
        modes.append(["--compile"])
    return min(measure(command + mode, workload) for mode in modes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(samples.SIZES))
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="an absolute path")
    parser.add_argument("--torch", default=sys.executable, help="a Python that has PyTorch")
    parser.add_argument("--flags", type=shlex.split, default=[], help="added to `paddle train`")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument(
        "--compile", action="store_true", help="also try torch.compile; the best counts"
    )
    options = parser.parse_args()

    ratios = []
    print("workload    paddle ms  PyTorch ms   speed  paddle MB  PyTorch MB")
    for workload in options.workloads:
        ours, theirs = time_paddle(workload, options), time_torch(workload, options)
        ratios.append(theirs.ms_per_batch / ours.ms_per_batch)
        print(
            f"{workload:10} {ours.ms_per_batch:10.3f} {theirs.ms_per_batch:11.3f} "
            f"{ratios[-1]:6.2f}x {ours.peak_megabytes:10.0f} {theirs.peak_megabytes:11.0f}",
            flush=True,
        )
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}x PyTorch")


if __name__ == "__main__":
    main()
