#!/usr/bin/env python3
"""Times a paddle.v2 program with a NumPy reader beside `paddle train`, on the same networks.

Prints the median milliseconds per batch of each, as compare.py measures them, and their ratio.
"""

from __future__ import annotations

import argparse
import os
import shlex
import sys

import numpy as np
import samples
from compare import TIMED, WARM_UP, measure, time_paddle

WORKLOADS = ("mlp", "lstm")


def train(workload: str, options: argparse.Namespace) -> None:
    """The v2 program. Its handler reads each batch's cost, and logs each pass."""
    import paddle.v2 as paddle

    paddle.init(use_gpu=options.gpu, threads=options.threads)
    layer, types = paddle.layer, paddle.data_type
    batch_size = samples.SIZES[workload][0]
    if workload == "mlp":
        net, classes = layer.data("x", types.dense_vector(784)), 10
        for size in (512, 256):
            net = layer.fc(net, size, act=paddle.activation.Relu())
        decay = paddle.optimizer.L2Regularization(5e-4 * batch_size)
        optimizer = paddle.optimizer.Momentum(
            0.9, learning_rate=0.01 / batch_size, regularization=decay
        )
    else:
        net = layer.embedding(layer.data("x", types.integer_value_sequence(30000)), 128)
        for _ in range(2):
            net = paddle.networks.simple_lstm(net, 256)
        net, classes = layer.last_seq(net), 2
        optimizer = paddle.optimizer.Adam(learning_rate=1e-3)
    scores = layer.fc(net, classes, act=paddle.activation.Softmax())
    cost = layer.classification_cost(scores, layer.data("label", types.integer_value(classes)))

    data = [(np.asarray(sample["x"]), sample["label"]) for sample in samples.draw(workload)]
    costs = []

    def reader():
        for indices in np.random.permutation(len(data)).reshape(-1, batch_size).tolist():
            yield [data[index] for index in indices]

    def report(event):
        if isinstance(event, paddle.event.EndIteration):
            costs.append(event.cost)
        elif isinstance(event, paddle.event.EndPass):
            print(f"Pass={event.pass_id} cost={costs[-1]:g}", file=sys.stderr, flush=True)

    trainer = paddle.trainer.SGD(cost, paddle.parameters.create(cost), optimizer)
    trainer.train(reader, WARM_UP + TIMED, report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS, help=" or ".join(WORKLOADS))
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="an absolute path")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--train", action="store_true", help="be the v2 program")
    parser.set_defaults(flags=[])
    options = parser.parse_args()
    if unknown := {*options.workloads} - {*WORKLOADS}:
        parser.error(f"there is no v2 program for {', '.join(sorted(unknown))}")
    if options.train:
        return train(options.workloads[0], options)

    print("workload  paddle train ms  paddle.v2 ms  ratio")
    for workload in options.workloads:
        program = [*options.paddle, "python", "v2.py", workload, "--train"]
        program += [f"--threads={options.threads}", *["--gpu"] * options.gpu]
        command, v2 = time_paddle(workload, options), measure(program, workload)
        print(
            f"{workload:8} {command.ms_per_batch:16.3f} {v2.ms_per_batch:13.3f} "
            f"{v2.ms_per_batch / command.ms_per_batch:5.2f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
