#!/usr/bin/env python3
"""Shows how fast `paddle train` reads each kind of file, and its peak memory at two sizes.

One thread trains the smallest possible model for a pass, on a file and on ten times that file. The
rate is the added text over the added CPU time, so it leaves out start-up and includes training.
"""

import argparse
import gzip
import os
import random
import shlex
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

CONFIG = """\
from paddle.trainer_config_helpers import *

def table(x, label=0, **options):
    columns = dict(x=x, label=as_class(label, names=[0, 1]))
    define_table_sources("data", None, columns, **{order}, **options)

{declaration}
settings(batch_size=256, learning_rate=1e-6)
sparse = ParamAttr(sparse_update={size} > 1000)
scores = fc_layer(data_layer("x", {size}), 2, act=SoftmaxActivation(), param_attr=sparse)
outputs(classification_cost(scores, data_layer("label", 2)))
"""

rng = random.Random(1)
WORDS = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(5000)]


def decimals(separator: str) -> str:
    return "".join(f"{separator}{rng.gauss():.6f}" for _ in range(100))


def pixels() -> str:
    return "".join(f",{max(0, rng.randint(-255, 255))}" for _ in range(784))


def categories() -> str:
    return "".join(f"\t{rng.getrandbits(32):08x}" for _ in range(26))


def quoted_text() -> str:
    return f',"{" ".join(rng.choices(WORDS, k=60)).capitalize()}."'


def pairs() -> str:
    return "".join(f" {i}:{rng.random():.6f}" for i in sorted(rng.sample(range(1, 4096), 50)))


def delimited(data: bytes) -> bytes:
    """Behind its length, as protobuf's varint. It must be below 2^14."""
    high, low = divmod(len(data), 128)
    return bytes([low + 128, high] if high else [low]) + data


def proto_records(text: bytes) -> bytes:
    """A DataSample for each line: `vector_slots {values: ...} id_slots: LABEL`."""
    records = []
    for label, *numbers in map(bytes.split, text.splitlines()):
        vector = b"\x0a" + delimited(struct.pack(f"<{len(numbers)}f", *map(float, numbers)))
        records.append(delimited(b"\x12" + delimited(vector) + bytes([0x18, int(label)])))
    return b"".join(records)


# slot_defs {type: VECTOR_DENSE dim: 100} slot_defs {type: INDEX dim: 2}
PROTO_HEADER = delimited(bytes([10, 4, 8, 0, 16, 100, 10, 4, 8, 3, 16, 2]))


class Source(NamedTuple):
    declaration: str
    size: int
    after_label: Callable[[], str]
    pack: Callable[[bytes], bytes] = bytes
    header: bytes = b""


SOURCES = {
    "csv_decimals": Source("table(as_numbers(1, ...))", 100, lambda: decimals(",")),
    "csv_gzipped": Source("table(as_numbers(1, ...))", 100, lambda: decimals(","), gzip.compress),
    "csv_pixels": Source("table(as_numbers(1, ...))", 784, pixels),
    "tsv_categories": Source("table(as_categories(1, ..., buckets=4096))", 4096, categories),
    "csv_words": Source("table(as_word_bag(1))", 4096, quoted_text),
    "libsvm": Source("table(as_sparse(), 'label', format='libsvm')", 4096, pairs),
    "simple_data": Source("TrainData(SimpleData(['data'], 100))", 100, lambda: decimals(" ")),
    "proto_data": Source(
        "TrainData(ProtoData(['data']))", 100, lambda: decimals(" "), proto_records, PROTO_HEADER
    ),
}
# A pool of this size sends even the smaller file through the external shuffle.
TABLE_ORDERS = {"in order": {"shuffle": False}, "shuffled": {"pool_size": 5000}}


class Run(NamedTuple):
    text_mb: float
    cpu_seconds: float
    peak_mb: float


def train(paddle: list[str], source: Source, megabytes: int, order: dict[str, int]) -> Run:
    text = bytearray()
    while len(text) < 1e6:
        text += f"{rng.randrange(2)}{source.after_label()}\n".encode()
    packed = source.pack(bytes(text))
    with tempfile.TemporaryDirectory() as folder:
        with open(Path(folder, "data"), "wb") as file:
            file.writelines([source.header] + [packed] * megabytes)
        Path(folder, "config.py").write_text(CONFIG.format(order=order, **source._asdict()))
        flags = ["--config=config.py", "--num_passes=1", "--use_gpu=false", "--dot_period=0"]
        flags.append("--threads=1")
        process = subprocess.Popen([*paddle, "train", *flags, "--minloglevel=1"], cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit("paddle train failed")
    return Run(len(text) * megabytes / 1e6, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 977)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="an absolute path")
    parser.add_argument("--megabytes", type=int, default=30, help="the smaller file's size")
    parser.add_argument("sources", nargs="*", default=SOURCES, help=", ".join(SOURCES))
    options = parser.parse_args()

    print(f"{'source':16} {'order':9} {'MB/s':>6} {'peak MB':>8} {'at 10x':>7}")
    for name in options.sources:
        source = SOURCES[name]
        is_table = source.declaration.startswith("table")
        for label, order in TABLE_ORDERS.items() if is_table else [("shuffled", {})]:
            small, large = (
                train(options.paddle, source, n * options.megabytes, order) for n in (1, 10)
            )
            rate = (large.text_mb - small.text_mb) / (large.cpu_seconds - small.cpu_seconds)
            print(
                f"{name:16} {label:9} {rate:6.0f} {small.peak_mb:8.0f} {large.peak_mb:7.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
