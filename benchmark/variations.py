#!/usr/bin/env python3
"""Shows how a workload's time and memory change when one thing about it does."""

import argparse
import fnmatch
import os
import shlex
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import compare
import samples

FILES = ("config.py", "provider.py", "samples.py", "train.list")
CORES = len(os.sched_getaffinity(0))
LSTM_GROUP = """lstmemory_group(
    input=mixed_layer(1024, full_matrix_projection(net)), size=256, input_proj_bias_attr=True)"""


@dataclass
class Variation:
    workloads: list[str]
    flags: list[str] = field(default_factory=list)
    edits: dict[str, str] = field(default_factory=dict)  # To the text of FILES.
    threads: int = CORES


ALL = list(samples.SIZES)
VARIATIONS = {
    "unoptimized": Variation(ALL, flags=["--optimize=false"]),
    "10x-batch": Variation(
        ["mlp", "ctr", "lstm", "smallnet"],
        edits={
            "samples.SIZES[workload][0]": "10 * samples.SIZES[workload][0]",
            "batch_size * batches": "10 * batch_size * batches",
        },
    ),
    "10x-length": Variation(["lstm"], edits={"randint(20, 101)": "randint(200, 1001)"}),
    "10x-table": Variation(["ctr"], edits={"2**20": "(10 * 2**20)"}),
    "as-group": Variation(["lstm"], edits={"simple_lstm(input=net, size=256)": LSTM_GROUP}),
}


def run(paddle: list[str], workload: str, variation: Variation) -> compare.Run:
    texts = {name: (compare.HERE / name).read_text() for name in FILES}
    for old, new in variation.edits.items():
        assert any(old in text for text in texts.values()), f"the workloads no longer say {old}"
        texts = {name: text.replace(old, new) for name, text in texts.items()}
    options = argparse.Namespace(
        paddle=paddle, flags=variation.flags, threads=variation.threads, gpu=False
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            Path(folder, name).write_text(text)
        return compare.time_paddle(workload, options, Path(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of WORKLOAD/VARIATION")
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="an absolute path")
    parser.add_argument("--rounds", type=int, default=3, help="taken in turns; the best counts")
    options = parser.parse_args()

    print(f"{'':22} {'ms a batch':>10} {'time':>7} {'peak MB':>8}")
    for workload in ALL:
        chosen = {
            name: variation
            for name, variation in VARIATIONS.items()
            if workload in variation.workloads
            and any(fnmatch.fnmatch(f"{workload}/{name}", pattern) for pattern in options.patterns)
        }
        if not chosen:
            continue
        turns = [Variation([]), *chosen.values()]
        rounds = [[run(options.paddle, workload, v) for v in turns] for _ in range(options.rounds)]
        plain, *varied = map(min, zip(*rounds, strict=True))
        print(f"{workload:22} {plain.ms_per_batch:10.3f} {'':7} {plain.peak_megabytes:8.0f}")
        for name, (ms, megabytes) in zip(chosen, varied, strict=True):
            growth = ms / plain.ms_per_batch
            print(f"  {name:20} {ms:10.3f} {growth:6.2f}x {megabytes:8.0f}", flush=True)


if __name__ == "__main__":
    main()
