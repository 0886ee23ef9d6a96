#!/usr/bin/env python3
"""Times a whole run, from a text file to a saved model, against fastText and Vowpal Wabbit.

It needs Debian's wordnet-base and fasttext, and a Python with NumPy and vowpalwabbit. Times are the
best of three. Lower scores are better: an error rate for `definitions`, and log loss for `clicks`.
"""

import argparse
import csv
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

DEFINITIONS = """\
from paddle.trainer_config_helpers import *

columns = {"x": as_word_bag("text", ngrams=2), "label": as_class("label")}
define_table_sources("train.tsv", None, columns)
settings(batch_size=256, learning_rate=0.07, learning_method=AdaGradOptimizer())
table = ParamAttr(sparse_update=True, initial_std=0)
words = data_layer(name="x", size=2**18)
hidden = fc_layer(words, 24, act=LinearActivation(), bias_attr=False, param_attr=table)
scores = fc_layer(hidden, 45, act=SoftmaxActivation())
outputs(classification_cost(scores, data_layer(name="label", size=45)))
"""

CLICKS = """\
from paddle.trainer_config_helpers import *

columns = {"x": as_categories("c0", ...), "label": as_class("click")}
define_table_sources("train.tsv", None, columns)
settings(batch_size=256, learning_rate=0.05, learning_method=AdaGradOptimizer())
table = ParamAttr(sparse_update=True, initial_std=0)
scores = fc_layer(data_layer(name="x", size=2**22), 2, act=SoftmaxActivation(), param_attr=table)
outputs(classification_cost(scores, data_layer(name="label", size=2)))
"""


class Result(NamedTuple):
    seconds: float
    score: float


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def best_time(*command: str) -> float:
    times = []
    for _ in range(3):
        shutil.rmtree("output", ignore_errors=True)
        start = time.perf_counter()
        output_of(*command)
        times.append(time.perf_counter() - start)
    return min(times)


def run_paddle(paddle: list[str], config: str, passes: int, column: str) -> tuple[float, list[str]]:
    """The time of training, and a column of the predictions for the test file."""
    Path("config.py").write_text(config)
    flags = ["--config=config.py", f"--num_passes={passes}", "--save_dir=output"]
    seconds = best_time(*paddle, "train", *flags, "--use_gpu=false")
    flags = ["--model_dir=output", "--input=test.tsv", *["--top_k=0"] * (column != "class")]
    records = csv.DictReader(output_of(*paddle, "predict", *flags).splitlines())
    return seconds, [record[column] for record in records]


def glosses() -> Iterator[tuple[bool, str, str]]:
    """For each of WordNet's synsets: whether it is held out, its lexicographer file, its gloss."""
    for part in ("noun", "verb", "adj", "adv"):
        for line in Path(f"/usr/share/wordnet/data.{part}").read_text().splitlines():
            if not line.startswith(" "):
                offset, topic, _ = line.split(maxsplit=2)
                words = re.findall("[a-z]+", line.split("|")[1].lower())
                yield zlib.crc32(offset.encode()) % 10 == 0, f"c{topic}", " ".join(words) or "none"


def definitions(paddle: list[str]) -> tuple[Result, Result]:
    rows = sorted(glosses(), key=lambda row: zlib.crc32(row[2].encode()))
    for name in ("train", "test"):
        own = [(label, text) for is_test, label, text in rows if is_test == (name == "test")]
        Path(f"{name}.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in [("label", "text"), *own]))
        Path(f"{name}.txt").write_text("".join(f"__label__{a} {b}\n" for a, b in own))
    truth = np.array([label for is_test, label, _ in rows if is_test])

    seconds, classes = run_paddle(paddle, DEFINITIONS, 2, "class")
    flags = "-input train.txt -output model -epoch 5 -lr 0.5 -dim 50 -wordNgrams 2 -bucket 200000"
    threads = str(len(os.sched_getaffinity(0)))
    peer_seconds = best_time("fasttext", "supervised", *flags.split(), "-thread", threads)
    guesses = output_of("fasttext", "predict", "model.bin", "test.txt").replace("__label__", "")
    return (
        Result(seconds, np.mean(truth != classes)),
        Result(peer_seconds, np.mean(truth != guesses.split())),
    )


def clicks(paddle: list[str]) -> tuple[Result, Result]:
    """26 log-uniform categories, and a click that a logistic model of them draws."""
    rng = np.random.RandomState(1)
    effects = [rng.normal(0, 0.35, int(size)) for size in np.geomspace(4, 200_000, 26)]
    for name, count in (("train", 1_000_000), ("test", 50_000)):
        fields = [np.exp(rng.uniform(0, np.log(len(each)), count)).astype(int) for each in effects]
        logits = sum(each[field] for each, field in zip(effects, fields, strict=True)) - 1
        clicked = rng.logistic(size=count) < logits
        scrambled = np.stack(fields, axis=1) * 2654435761 % 2**32
        tsv_row = "%d" + "\t%08x" * 26 + "\n"
        vw_row = "%d |" + "".join(f" {chr(ord('a') + i)}%08x" for i in range(26)) + "\n"
        with open(f"{name}.tsv", "w") as tsv, open(f"{name}.vw", "w") as vw_file:
            tsv.write("\t".join(["click", *(f"c{i}" for i in range(26))]) + "\n")
            for label, cells in zip(clicked.tolist(), scrambled.tolist(), strict=True):
                tsv.write(tsv_row % (label, *cells))
                vw_file.write(vw_row % (2 * label - 1, *cells))

    def log_loss(texts: list[str]) -> float:
        p = np.array(texts, float)
        return float(-np.mean(np.log(np.where(clicked, p, 1 - p))))

    seconds, chances = run_paddle(paddle, CLICKS, 1, "value_1")
    vw = [sys.executable, "-m", "vowpalwabbit", "--quiet", "--link=logistic"]
    peer_seconds = best_time(*vw, "--loss_function=logistic", "-dtrain.vw", "-b22", "-l0.1", "-fvw")
    peer_seconds -= best_time(sys.executable, "-c", "import vowpalwabbit")
    output_of(*vw, "-t", "-ivw", "-dtest.vw", "-pchances")
    return (
        Result(seconds, log_loss(chances)),
        Result(peer_seconds, log_loss(Path("chances").read_text().split())),
    )


def main() -> None:
    tasks = {"definitions": definitions, "clicks": clicks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="an absolute path")
    parser.add_argument("tasks", nargs="*", default=tasks, help=", ".join(tasks))
    options = parser.parse_args()
    print(f"{'task':12} {'seconds':>8} {'score':>7} {'peer':>7} {'score':>7} {'speedup':>8}")
    for name in options.tasks:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            ours, peer = tasks[name](options.paddle)
        print(
            f"{name:12} {ours.seconds:8.2f} {ours.score:7.4f} {peer.seconds:7.2f} "
            f"{peer.score:7.4f} {peer.seconds / ours.seconds:7.2f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
