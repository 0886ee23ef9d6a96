#!/usr/bin/env python3
"""Trains on a Parquet file that is far larger than the memory it takes, and on the same as CSV.

Every column is read. No process may allocate more than 250 MB. The memory that is printed is the
peak resident size of the trainer and of each child. It needs pyarrow, and room for both files.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

CONFIG = """\
from paddle.trainer_config_helpers import *

file, pool = get_config_arg("file", str), get_config_arg("pool", int)
define_table_sources(file, 0.1, pool_size=pool, columns={
    "x": as_numbers("x0", ..., "x7", standardize=True),
    "document": as_word_bag("document"),
    "label": as_class("label"),
})
settings(batch_size=256, learning_rate=0.01, learning_method=AdamOptimizer())
inputs = [data_layer(name="x", size=8), data_layer(name="document", size=64)]
scores = fc_layer(input=inputs, size=2, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="label", size=2)))
"""
MEMORY_ALLOWED = 250_000_000
TEXT_BYTES = 1000
ROW_BYTES = TEXT_BYTES + 8 * 8


def write_tables(
    folder: Path, megabytes: float, group_megabytes: float, with_csv: bool, **options
) -> int:
    """Returns the number of rows. They are random, so compression would gain little.

    `options` go to the Parquet writer.
    """
    rng, rows = np.random.default_rng(1), int(megabytes * 1e6 / ROW_BYTES)
    group = int(group_megabytes * 1e6 / ROW_BYTES)
    writers = []
    for first in range(0, rows, group):
        count = min(group, rows - first)
        x = rng.normal(size=(8, count))
        letters = (rng.bit_generator.random_raw(count * TEXT_BYTES // 8).view(np.uint8) & 15) + 97
        texts = pa.Array.from_buffers(pa.binary(TEXT_BYTES), count, [None, pa.py_buffer(letters)])
        table = pa.table(
            {f"x{i}": x[i] for i in range(8)}
            | {"document": texts.cast(pa.binary()).cast(pa.string()), "label": x[0] + x[1] > 0}
        )
        if not writers:
            writers = [
                pa.parquet.ParquetWriter(
                    folder / "t.parquet", table.schema, compression="none", **options
                )
            ]
            writers += [pa.csv.CSVWriter(folder / "t.csv", table.schema)] if with_csv else []
        for writer in writers:
            writer.write_table(table)
    for writer in writers:
        writer.close()
    return rows


def note_peaks(process: int, peaks: dict[int, float]) -> None:
    try:
        status = Path(f"/proc/{process}/status").read_text()
        peaks[process] = int(status.partition("VmHWM:")[2].partition("kB")[0]) * 1024 / 1e6
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            for child in children.read_text().split():
                note_peaks(int(child), peaks)
    except (OSError, ValueError):  # It has just ended.
        pass


def train(
    paddle: str, folder: Path, file: str, pool: int = 100_000, is_limited: bool = False
) -> tuple[list[float], dict]:
    """Returns each process's peak in MB, and the parameters."""
    (folder / "config.py").write_text(CONFIG)
    flags = ["--config=config.py", f"--config_args=file={file},pool={pool}", "--num_passes=1"]
    flags += ["--threads=1", "--use_gpu=false", "--minloglevel=1", "--dot_period=0"]
    peaks: dict[int, float] = {}
    limit = ["prlimit", f"--data={MEMORY_ALLOWED}"] if is_limited else []
    command = [*limit, paddle, "train", *flags, "--save_dir=out"]
    with subprocess.Popen(command, cwd=folder) as process:
        while process.poll() is None:
            note_peaks(process.pid, peaks)
            time.sleep(0.02)
    if process.returncode != 0:
        raise SystemExit(f"training on {file} failed")
    return [*peaks.values()], {p.name: p.read_bytes() for p in folder.glob("out/pass-00000/_*")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paddle", default="paddle", help="an absolute path")
    parser.add_argument("--megabytes", type=float, default=2600)
    parser.add_argument("--group_megabytes", type=float, default=400, help="of a row group")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, models = Path(name), []
        rows = write_tables(folder, options.megabytes, options.group_megabytes, with_csv=True)
        for file in ("t.parquet", "t.csv"):
            peaks, parameters = train(options.paddle, folder, file, is_limited=True)
            models.append(parameters)
            size, each = (folder / file).stat().st_size / 1e6, " + ".join(f"{p:.0f}" for p in peaks)
            print(f"{file}: {rows} rows, {size:.0f} MB; memory {each} = {sum(peaks):.0f} MB")
        print("The models are", "equal, bit for bit" if models[0] == models[1] else "DIFFERENT")


if __name__ == "__main__":
    main()
