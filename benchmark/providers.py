"""Shows what packing costs beside a simple provider's own generator, and the peak memory of
`paddle train` on a provider's file and on ten times that file.

    paddle python benchmark/providers.py
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sources import WORDS, decimals, pairs, rng

from paddle.host.provider import ProviderInstance
from paddle.host.reading import PassReader
from paddle.proto.Host_pb2 import Block
from paddle.proto.Host_pb2 import OpenProvider as Request
from paddle.trainer.PyDataProvider2 import *

SAMPLES = 5000
IDS = {word: number for number, word in enumerate(WORDS)}
Samples = Iterator[dict[str, Any]]

CONFIG = """\
from paddle.trainer_config_helpers import *

define_py_data_sources2(["data"], None, "providers", "dense_text", {options})
settings(batch_size=256, learning_rate=1e-6)
scores = fc_layer(data_layer("x", 100), 2, act=SoftmaxActivation())
outputs(classification_cost(scores, data_layer("label", 2)))
"""

# A process starts with its parent's peak, so a small one stands in between.
PRINT_PEAK = """\
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def labelled(x: InputType) -> Any:
    return provider(
        {"x": x, "label": integer_value(2)},
        init_hook=lambda settings, **options: vars(settings).update(options),
    )


def rows(path: str) -> Iterator[list[str]]:
    with open(path, encoding="ascii") as file:
        yield from map(str.split, file)


@labelled(dense_vector(100))
def dense_text(settings: Any, path: str) -> Samples:
    for label, *fields in rows(path):
        yield {"x": [float(field) for field in fields], "label": int(label)}


@labelled(integer_value_sequence(len(WORDS)))
def words(settings: Any, path: str) -> Samples:
    for label, *fields in rows(path):
        yield {"x": [IDS.get(word, 0) for word in fields], "label": int(label)}


@labelled(sparse_float_vector(4096))
def sparse_pairs(settings: Any, path: str) -> Samples:
    for label, *fields in rows(path):
        halves = (field.split(":") for field in fields)
        yield {"x": [(int(index), float(value)) for index, value in halves], "label": int(label)}


@labelled(dense_vector(784))
def numpy_rows(settings: Any, path: str) -> Samples:
    for row in np.fromfile(path, np.uint8).reshape(-1, 786):
        yield {"x": row[1:-1] / np.float32(255), "label": int(row[0] % 2)}


# What follows the label on a line of each provider's file.
LINES: dict[str, Callable[[], str]] = {
    "dense_text": lambda: decimals(" "),
    "words": lambda: " " + " ".join(rng.choices(WORDS, k=60)),
    "sparse_pairs": pairs,
    "numpy_rows": lambda: "x" * 784,
}


def text_for(name: str) -> str:
    return "".join(f"{rng.randrange(2)}{LINES[name]()}\n" for _ in range(SAMPLES))


def microseconds_a_sample(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) / SAMPLES * 1e6


def time_packing(name: str) -> None:
    size = Path("data").write_text(text_for(name))
    config = {"type": "py2", "load_data_module": "__main__", "load_data_object": name}
    opened = ProviderInstance(Request(config=config, entries=[b"data"], input_order=["x", "label"]))

    def generate_and_pack() -> None:
        reader = PassReader(opened, None, lambda activity: None)
        while reader.read(256, block := Block()):
            block.SerializeToString()

    def generate() -> None:
        deque(opened.declared.generator(None, "data"), maxlen=0)

    runs = [[*map(microseconds_a_sample, (generate, generate_and_pack))] for _ in range(15)]
    own, both = np.median(runs, axis=0)
    print(f"{name:16} {own:12.1f} {both - own:10.1f} {size / SAMPLES / both:6.0f}", flush=True)


def peak_megabytes(text: str, copies: int, options: dict[str, Any]) -> float:
    with open("data", "w") as file:
        file.writelines([text] * copies)
    Path("config.py").write_text(CONFIG.format(options=options))
    flags = ["--config=config.py", "--num_passes=1", "--use_gpu=false", "--dot_period=0"]
    train = [sys.executable, "-m", "paddle", "train", *flags, "--minloglevel=1"]
    return int(subprocess.check_output([sys.executable, "-c", PRINT_PEAK, *train])) / 977


def main() -> None:
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(f"{'provider':16} {'generator µs':>12} {'packing µs':>10} {'MB/s':>6}")
        for name in LINES:
            time_packing(name)

        print(f"\n{'options':28} {'peak MB':>8} {'at 10x':>7}")
        text = text_for("dense_text")
        for options in ({"should_shuffle": False}, {"pool_size": 5000}, {}):
            small, large = (peak_megabytes(text, copies, options) for copies in (6, 60))
            print(f"{options!s:28} {small:8.0f} {large:7.0f}", flush=True)


if __name__ == "__main__":
    main()
