"""Runs an exported model as doc/how-to/export.md says to, and compares it with `paddle predict`."""

import json

import numpy as np
import onnx
import onnxruntime

TOLERANCE = 1e-4
PARTS = (".lengths", ".sub_lengths", ".values")


def padded(lists, filler, dtype):
    """Uneven nested lists as one array."""
    shape, level = [len(lists)], lists
    while any(isinstance(item, list) for item in level):
        shape.append(max(1, *map(len, level)))
        level = [inner for item in level for inner in item]
    array = np.full(shape, filler, dtype)

    def fill(target, items):
        if target.ndim == 1:
            target[: len(items)] = items
        else:
            for part, item in zip(target, items, strict=False):
                fill(part, item)

    fill(array, lists)
    return array


def halves(pairs, half):
    """The columns or the values of a sparse float vector, or of lists of those."""
    is_pair = pairs and not isinstance(pairs[0], list)
    return pairs[half] if is_pair else [halves(item, half) for item in pairs]


class Exported:
    def __init__(self, path):
        onnx.checker.check_model(str(path), full_check=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options)
        self.inputs = {port.name: port for port in self.session.get_inputs()}
        self.outputs = [port.name for port in self.session.get_outputs()]
        self.layers = [name for name in self.outputs if not name.endswith(PARTS)]

    def input(self, name, samples):
        layer = name.rpartition(".")[0] if name.endswith(PARTS) else name
        items = [sample[layer] for sample in samples]
        if name.endswith(".sub_lengths"):
            return padded([[*map(len, item)] for item in items], -1, np.int64)
        if f"{layer}.sub_lengths" in self.inputs:
            items = [[step for sub in item for step in sub] for item in items]
        if name.endswith(".lengths"):
            return np.array([len(item) for item in items])
        if f"{layer}.values" in self.inputs:
            items = halves(items, int(name != layer))
        if self.inputs[name].type == "tensor(float)":
            return padded(items, np.nan, np.float32)  # No result may depend on the padding.
        return padded(items, -1, np.int64)

    def run(self, samples):
        """For each layer, its value in each sample. Samples are dicts, as a provider's are."""
        return self.unpadded({name: self.input(name, samples) for name in self.inputs})

    def unpadded(self, feed):
        """A nested sequence comes as a list of arrays, and a sparse vector as pairs."""
        results = dict(zip(self.outputs, self.session.run(None, feed), strict=True))
        for layer in self.layers:
            ys = results[layer]
            if (values := results.pop(f"{layer}.values", None)) is not None:
                ys = [row[row[:, 0] >= 0] for row in np.stack([ys, values], axis=-1)]
            if (lengths := results.pop(f"{layer}.lengths", None)) is not None:
                ys = [y[:n] for y, n in zip(ys, lengths, strict=True)]
            if (lengths := results.pop(f"{layer}.sub_lengths", None)) is not None:
                ys = [
                    np.split(y, n[n >= 0].cumsum())[:-1] for y, n in zip(ys, lengths, strict=True)
                ]
            results[layer] = ys
        return results

    def check(self, samples, predictions):
        """`predictions` is the output of `paddle predict --format=jsonl --top_k=0`."""
        records = [json.loads(line) for line in predictions.splitlines()]
        assert len(records) == len(samples) > 0
        for batch in (slice(None), slice(1)):
            results = self.run(samples[batch])
            for record, *values in zip(records[batch], *results.values(), strict=True):
                for layer, got, wanted in zip(results, values, record.values(), strict=True):
                    assert_same(got, wanted, layer)


def assert_same(got, wanted, layer):
    if isinstance(got, list):
        for ours, theirs in zip(got, wanted, strict=True):
            assert_same(ours, theirs, layer)
    else:
        np.testing.assert_allclose(
            np.ravel(got), np.ravel(wanted), 0, TOLERANCE, False, f"layer {layer}"
        )
