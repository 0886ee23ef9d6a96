#!/usr/bin/env python3
"""Shows two MPI ranks beside two threads, what a rank sends, and what a shard takes in memory."""

import argparse
import re
import shlex
import tempfile
from pathlib import Path

import compare
import samples
from variations import Variation, run

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
BATCH_SIZE = "samples.SIZES[workload][0]"
SAMPLE_COUNT = "batch_size * batches"


def run_on(ranks: int, command: list[str], workload: str, edits: dict[str, str]) -> compare.Run:
    """With one thread in each rank, and the workload's usual batch between them."""
    variation = Variation([], edits={BATCH_SIZE: f"{BATCH_SIZE} // {ranks}", **edits}, threads=1)
    return run([*MPIRUN, "-n", str(ranks), *command], workload, variation)


def bytes_in_run(paddle: list[str], workload: str, data_factor: int) -> int:
    """What Open MPI counts from rank 0 to rank 1."""
    with tempfile.TemporaryDirectory() as folder:
        monitoring = {"enable": "1", "enable_output": "3", "filename": f"{folder}/traffic"}
        options = []
        for name, value in monitoring.items():
            options += ["--mca", f"pml_monitoring_{name}", value]
        run_on(2, options + paddle, workload, {SAMPLE_COUNT: f"{data_factor} * {SAMPLE_COUNT}"})
        report = Path(folder, "traffic.0.prof").read_text()
    return sum(map(int, re.findall(r"^[EI]\t0\t1\t(\d+) bytes", report, re.MULTILINE)))


def bytes_per_step(paddle: list[str], workload: str) -> float:
    """Starting and saving cancel out between a run and one with twice the data."""
    steps = (compare.WARM_UP + compare.TIMED) * samples.SIZES[workload][1]
    return (bytes_in_run(paddle, workload, 2) - bytes_in_run(paddle, workload, 1)) / steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=["mlp", "embedding", "ctr", "lstm"])
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="an absolute path")
    options = parser.parse_args()
    paddle = options.paddle

    print(f"{'workload':10} {'2 threads, ms':>14} {'2 ranks, ms':>12} {'kB sent a step':>15}")
    for workload in options.workloads:
        threads = run(paddle, workload, Variation([], threads=2)).ms_per_batch
        ranks = run_on(2, paddle, workload, {}).ms_per_batch
        sent = bytes_per_step(paddle, workload) / 1e3
        print(f"{workload:10} {threads:14.3f} {ranks:12.3f} {sent:15.1f}", flush=True)

    print(f"\n{'ranks':>5} {'peak MB a rank':>15}, in ctr")
    for count in (1, 2, 4):
        peak = run_on(count, paddle, "ctr", {}).peak_megabytes
        print(f"{count:5} {peak:15.0f}", flush=True)


if __name__ == "__main__":
    main()
