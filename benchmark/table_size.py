#!/usr/bin/env python3
"""Shows the time and peak memory of `ctr`, with its own table and with ten times the rows."""

import argparse
import os
import resource
import shlex
import shutil
import tempfile
from pathlib import Path

import compare

ROWS = "2**20"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="an absolute path")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.set_defaults(gpu=False, flags=[])
    options = parser.parse_args()

    source = compare.HERE
    print(f"{'rows':>10} {'ms a batch':>11} {'peak MB':>8}")
    for factor in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            compare.HERE = Path(folder)
            shutil.copy(source / "train.list", folder)
            for name in ("config.py", "provider.py", "samples.py"):
                text = (source / name).read_text().replace(ROWS, f"({factor} * {ROWS})")
                Path(folder, name).write_text(text)
            milliseconds = compare.time_paddle("ctr", options)
        # That of the largest process so far, which is this run's trainer.
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
        print(f"{factor * 2**20:10} {milliseconds:11.3f} {peak:8.0f}")


if __name__ == "__main__":
    main()
