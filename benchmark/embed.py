#!/usr/bin/env python3
"""Times the embedding of sentences with MiniLM: `paddle predict` beside ONNX Runtime.

Each contender is a process that reads WordNet's definitions from a CSV file, tokenizes them, and
embeds them in batches, in the file's order. Its time includes its start. `paddle predict` writes
the vectors as text, and ONNX Runtime's script as a NumPy file. They take turns, and must agree.
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
MODEL, PUBLISHED = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"

CONFIG = """\
from paddle.trainer_config_helpers import *

MODEL = {model!r}
define_table_sources("one.csv", None, {{"text": as_tokens("text", tokenizer=MODEL)}})
settings(batch_size={batch}, learning_rate=1e-30)
states = pretrained_layer(data_layer("text", vocabulary_size(MODEL)), MODEL, trainable=False)
mean = pooling_layer(states, AvgPooling(), name="mean")
outputs(sum_cost(fc_layer(mean, 1)))  # Only a training run writes a checkpoint.
"""


def embed_with_onnx(model: str, batch: int, threads: int) -> None:
    import onnxruntime
    import tokenizers

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, options)
    is_published = "input_ids" in {port.name for port in session.get_inputs()}
    tokenizer = tokenizers.Tokenizer.from_file("out/pass-00000/pretrained/0/tokenizer.json")
    with open("texts.csv", newline="", encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    encodings = tokenizer.compile().encode_batch(texts, padding=None, truncation=None)

    means = []
    for first in range(0, len(texts), batch):
        sequences = [each.ids for each in encodings[first : first + batch]]
        lengths = np.array([len(each) for each in sequences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(sequences)
        if is_published:
            feed = {"attention_mask": mask.astype(np.int64), "token_type_ids": np.zeros_like(ids)}
            states = session.run(["last_hidden_state"], feed | {"input_ids": ids})[0]
            means.append(np.einsum("btw,bt->bw", states, np.float32(mask / lengths[:, None])))
        else:
            means.append(session.run(["mean"], {"text": ids, "text.lengths": lengths})[0])
    np.save("vectors.npy", np.concatenate(means))


def write_definitions(path: Path, count: int, is_sorted: bool) -> None:
    lines = Path("/usr/share/wordnet/data.noun").read_text(encoding="utf-8").splitlines()
    texts = random.Random(1).sample([line.partition("| ")[2].strip() for line in lines[30:]], count)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(zip(["text", *(sorted(texts, key=len) if is_sorted else texts)]))


def compare(options: argparse.Namespace, folder: Path) -> None:
    import huggingface_hub

    def run(*command: object) -> float:
        start = time.perf_counter()
        done = subprocess.run([*map(str, command)], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return time.perf_counter() - start

    paddle, threads = options.paddle.resolve(), f"--threads={options.threads}"
    model = ["--model_dir=out", "--layer=mean"]
    (folder / "config.py").write_text(CONFIG.format(model=MODEL, batch=options.batch))
    write_definitions(folder / "one.csv", 1, False)
    write_definitions(folder / "texts.csv", options.sentences, options.sorted)
    run(paddle, "train", "--config=config.py", "--num_passes=1", "--save_dir=out")
    run(paddle, "export", *model, "--format=onnx", "--output=own.onnx")
    published = huggingface_hub.hf_hub_download(PUBLISHED, "onnx/model.onnx")

    def onnx(path: str) -> tuple[float, object]:
        flags = [f"--onnx={path}", f"--batch={options.batch}", threads]
        return run(sys.executable, HERE / "embed.py", *flags), np.load(folder / "vectors.npy")

    def predict() -> tuple[float, object]:
        files = ["--input=texts.csv", "--output=vectors.jsonl"]
        seconds = run(paddle, "predict", *model, *files, "--use_gpu=false", threads)
        lines = (folder / "vectors.jsonl").read_text().splitlines()
        return seconds, [json.loads(line)["value"] for line in lines]

    rounds = []
    for _ in range(options.rounds):
        seconds, vectors = zip(onnx(published), onnx("own.onnx"), predict(), strict=True)
        for other in vectors[1:]:
            np.testing.assert_allclose(other, vectors[0], atol=1e-4)
        rounds.append(seconds)
    medians = [statistics.median(each) for each in zip(*rounds, strict=True)]
    names = ["ONNX Runtime, published file", "ONNX Runtime, our export", "paddle predict"]
    for name, median in zip(names, medians, strict=True):
        rate, speedup = options.sentences / median, medians[0] / median
        print(f"{name:30}{median:7.2f} s{rate:7.0f} sentences/s{speedup:6.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paddle", type=Path, default=HERE.parent / "build/bin/paddle")
    parser.add_argument("--sentences", type=int, default=4000)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--sorted", action="store_true", help="by length, so with little padding")
    parser.add_argument("--onnx", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.onnx:
        return embed_with_onnx(options.onnx, options.batch, options.threads)
    with tempfile.TemporaryDirectory() as folder:
        compare(options, Path(folder))


if __name__ == "__main__":
    main()
