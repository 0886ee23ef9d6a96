#!/usr/bin/env python3
"""Times the C library beside ONNX Runtime, on one sample at a time and one thread.

Both are called from Python, with a sample that is already an array, and return an array. They take
turns on the same samples, and must agree on the results.
"""

import argparse
import ctypes
import itertools
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import samples
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
PREDICTIONS = {"mlp": "__fc_layer_2__", "lstm": "__fc_layer_0__"}
SAMPLES, ROUNDS = 100, 9

Array = NDArray[Any]
Predictor = Callable[[Array], Array]


class Library:
    """The C functions, without their `paddle_`. Handles are c_void_p, and sizes plain integers."""

    def __init__(self, path: Path) -> None:
        self.library = ctypes.CDLL(str(path))
        self.library.paddle_last_error_message.restype = ctypes.c_char_p

    def new(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        function = self.library[f"paddle_{name}"]
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    def check(self, error: int) -> None:
        if error:
            raise RuntimeError(self.library.paddle_last_error_message().decode())


def library_predictor(path: Path, merged: bytes, example: Array, classes: int) -> Predictor:
    library = Library(path)
    c, new, check = library.library, library.new, library.check
    size, first = ctypes.c_uint64, ctypes.c_uint64(0)
    machine = ctypes.c_void_p()
    check(
        c.paddle_gradient_machine_create_for_inference_with_parameters(
            ctypes.byref(machine), merged, size(len(merged))
        )
    )
    inputs, outputs = new("arguments_create_none"), new("arguments_create_none")
    scores, result = new("matrix_create_none"), (ctypes.c_float * classes)()
    check(c.paddle_arguments_resize(inputs, size(1)))

    if example.dtype == np.float32:
        row = new("matrix_create", size(1), size(example.size), False)
        check(c.paddle_arguments_set_value(inputs, first, row))

        def feed(sample: Array) -> None:
            check(c.paddle_matrix_set_value(row, sample.tobytes()))
    else:
        bounds = (ctypes.c_int * 2)()
        starts = new("ivector_create", bounds, size(2), False, False)
        check(c.paddle_arguments_set_sequence_start_pos(inputs, first, 0, starts))

        def feed(sample: Array) -> None:
            bounds[1] = sample.size
            ids = new("ivector_create", np.int32(sample).tobytes(), size(sample.size), True, False)
            check(c.paddle_arguments_set_ids(inputs, first, ids))
            check(c.paddle_ivector_destroy(ids))

    def predict(sample: Array) -> Array:
        feed(sample)
        check(c.paddle_gradient_machine_forward(machine, inputs, outputs, False))
        check(c.paddle_arguments_get_value(outputs, first, scores))
        check(c.paddle_matrix_get_value(scores, result))
        return np.frombuffer(bytes(result), np.float32)

    return predict


def onnx_predictor(model: Path) -> Predictor:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    takes_lengths = len(session.get_inputs()) > 1

    def predict(sample: Array) -> Array:
        feed = (
            {"x": sample, "x.lengths": np.array([sample.size])} if takes_lengths else {"x": sample}
        )
        return np.asarray(session.run(None, feed)[0][0])

    return predict


def median_microseconds(predict: Predictor, batches: list[Array]) -> float:
    times = []
    for batch in batches:
        start = time.perf_counter()
        predict(batch)
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def compare(workload: str, prefix: Path, folder: Path) -> None:
    def paddle(command: str, *flags: str) -> None:
        config = ["--config=config.py", f"--config_args=workload={workload}"]
        subprocess.run([prefix / "bin/paddle", command, *config, *flags], cwd=HERE, check=True)

    model = [f"--model_dir={folder}/pass-00000", f"--layer={PREDICTIONS[workload]}"]
    paddle("train", "--use_gpu=false", "--num_passes=1", f"--save_dir={folder}")
    paddle("merge_model", *model, f"--model_file={folder}/merged")
    paddle("export", *model, "--format=onnx", f"--output={folder}/model.onnx")

    batches = [np.array([each["x"]]) for each in itertools.islice(samples.draw(workload), SAMPLES)]
    theirs = onnx_predictor(folder / "model.onnx")
    ours = library_predictor(
        prefix / "lib/libpaddle_capi_shared.so",
        (folder / "merged").read_bytes(),
        batches[0],
        classes=len(theirs(batches[0])),
    )
    for batch in batches:
        np.testing.assert_allclose(ours(batch), theirs(batch), atol=1e-4)
    rounds = [[median_microseconds(p, batches) for p in (ours, theirs)] for _ in range(ROUNDS)]
    own, other = np.median(rounds, axis=0)
    print(f"{workload}: C library {own:.0f} µs, ONNX Runtime {other:.0f} µs, {other / own:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=HERE.parent / "build", help="has bin/, lib/")
    parser.add_argument("--workload", choices=PREDICTIONS, help="by default, both")
    options = parser.parse_args()
    for workload in [options.workload] if options.workload else PREDICTIONS:
        with tempfile.TemporaryDirectory() as folder:
            compare(workload, options.prefix.resolve(), Path(folder))


if __name__ == "__main__":
    main()
