"""A value is packed as what it is or refused, by a provider's packer and by py_paddle's."""

import itertools
import random
import warnings
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from paddle.host import reading
from paddle.host.packing import BadSample, SamplePacker, refuse_lossy_scalars
from paddle.proto.Host_pb2 import Block
from paddle.python2 import loading
from paddle.python2.project import Project
from paddle.trainer import PyDataProvider2 as data
from py_paddle import DataProviderConverter
from py_paddle import swig_paddle as api

GAP = np.ma.masked_equal([7, 2], 7)
HIDDEN = np.ma.masked_equal(7, 7)  # A scalar, with 7 under its mask.


class Frame:
    """Like a DataFrame, it is an array of its cells, but iterates over its columns' names."""

    def __array__(self, dtype=None, copy=None):
        return np.array([[5.0, 6.0]])

    def __iter__(self):
        return iter([0, 1])


def packed(input_type, value):
    refuse_lossy_scalars()
    packer = SamplePacker(["x"], [input_type], by_name=False)
    packer.add([value])
    return np.frombuffer(packer.columns[0].values, np.float32).tolist(), [*packer.columns[0].ids]


@pytest.mark.parametrize(
    "input_type, value, fact",
    [
        (data.dense_vector(2), GAP, "masked"),
        (data.dense_vector(2), GAP.astype(np.float32), "masked"),
        (data.dense_vector(2), [1.0, np.ma.masked], "masked"),
        (data.dense_vector(2), (1.0, HIDDEN), "masked"),
        (data.dense_vector_sequence(2), [[1, 2], GAP], "masked"),
        (data.dense_vector_sequence(1), GAP.reshape(2, 1), "masked"),
        (data.dense_vector_sub_sequence(2), [[GAP]], "masked"),
        (data.integer_value(9), HIDDEN, "masked"),
        (data.integer_value(9), np.ma.masked, "masked"),
        (data.integer_value_sequence(9), GAP, "masked"),
        (data.integer_value_sequence(9), [1, HIDDEN], "masked"),
        (data.integer_value_sequence(9), [np.int64(1), HIDDEN], "masked"),
        (data.integer_value_sub_sequence(9), GAP.reshape(1, 2), "masked"),
        (data.sparse_binary_vector(9), GAP, "masked"),
        (data.sparse_float_vector(9), [(HIDDEN, 1.0)], "masked"),
        (data.sparse_float_vector(9), [(1, HIDDEN)], "masked"),
        (data.sparse_float_vector(9), GAP.reshape(1, 2), "masked"),
        (data.dense_vector(2), np.array([1j, 2]), "complex"),
        (data.dense_vector(2), [np.complex64(1j), 2], "complex"),
        (data.sparse_float_vector(9), [(1, np.complex128(1j))], "complex"),
        (data.dense_vector(2), np.array([1, 2], "datetime64[ns]"), "datetime64"),
        (data.dense_vector(2), np.array([1, None]), "None"),
        (data.dense_vector(2), {3.0, 1.0}, "set"),
        (data.sparse_binary_vector(3), np.array([False, True, True]), "booleans"),
        (data.integer_value(9), Fraction(3, 2), "integer"),
        (data.integer_value_sequence(9), np.array([1.5]), "integer"),
        (data.integer_value_sequence(9), np.array([2**32 + 1], np.uint64), "out of range"),
        (data.integer_value_sequence(9), [1, 10**400], "out of range"),
    ],
)
def test_a_value_that_would_be_mangled_is_refused(input_type, value, fact):
    with warnings.catch_warnings(action="ignore"):
        with pytest.raises(BadSample, match=fact):
            packed(input_type, value)
        with pytest.raises(ValueError, match=f"sample 1, slot 0.*{fact}"):
            DataProviderConverter([input_type])([[value]])


def test_other_arrays_are_packed_as_their_numbers():
    assert packed(data.dense_vector(2), np.ma.masked_equal([1, 2], 7)) == ([1, 2], [])
    assert packed(data.dense_vector(2), Frame()) == ([5, 6], [])
    assert packed(data.dense_vector_sequence(2), Frame()) == ([5, 6], [])
    assert packed(data.dense_vector(2), np.array([[Fraction(1, 2), 2]])) == ([0.5, 2], [])
    ids = [1, True, np.uint8(200), 0xFFFFFFFF, np.ma.masked_equal(4, 7)]
    assert packed(data.integer_value_sequence(9), ids) == ([], [1, 1, 200, -1, 4])


@pytest.mark.parametrize(
    "make",
    [
        lambda: api.Matrix.createDenseFromNumpy(GAP.astype(np.float32).reshape(1, 2)),
        lambda: api.Matrix.createDense(GAP, 1, 2),
        lambda: api.Matrix.createDense([1j, None], 1, 2),
        lambda: api.Matrix.createZero(1, 1).set(0, 0, HIDDEN),
        lambda: api.Matrix.createSparse(1, 9, 2).sparseCopyFrom([0, 2], GAP),
        lambda: api.Vector.createZero(2).copyFromNumpyArray(GAP.astype(np.float32)),
        lambda: api.Vector.create([1.0, None]),
        lambda: api.IVector.create(GAP),
        lambda: api.IVector.create([1.5]),
        lambda: api.IVector.create([2**32 + 1]),
    ],
)
def test_matrices_and_vectors_refuse_such_values_too(make):
    with pytest.raises(ValueError, match=r"masked|expected"):
        make()


def reader_of(generator, entries, input_type, seed=None, version1_order=False):
    provider = SimpleNamespace(
        entries=[str(entry) for entry in range(entries)],
        generator=generator,
        settings=SimpleNamespace(check=False, calc_batch_size=None),
        names=["x"],
        types=[input_type],
        by_name=False,
        key="",
        version1_order=version1_order,
    )
    return reading.PassReader(provider, seed, lambda activity: None)


@pytest.mark.parametrize("entries, version1_order", [(64, False), (200, False), (200, True)])
def test_few_entries_are_open_together(entries, version1_order):
    now_open, counts = set(), []

    def generator(settings, entry):
        now_open.add(entry)
        counts.append(len(now_open))
        yield from [int(entry)] * 9
        now_open.remove(entry)

    reader = reader_of(generator, entries, data.integer_value(1), 5, version1_order)
    got = [sample for _, _, sample in reader.samples]
    assert sorted(got) == sorted([*range(entries)] * 9)
    if entries > 64 and not version1_order:
        assert max(counts) <= 64
        assert max(got[:20]) >= 64
        return

    # Otherwise each sample is from any unfinished entry.
    left, choose, want = dict.fromkeys(range(entries), 9), random.Random(5).randrange, []
    while left:
        entry = [*left][choose(len(left))]
        left[entry] -= 1
        want.append(entry) if left[entry] >= 0 else left.pop(entry)
    assert got == want


LOOPS = """
def endless(settings, entry):
    while True:
        with open("/dev/null"):
            for _ in range(3):
                yield int(entry)
def counts(settings, entry):
    for _ in range(999):
        yield int(entry)
def reads(settings, entry):
    with open("/dev/null"):
        for _ in range(999):
            yield int(entry)
def breaks(settings, entry):
    while True:
        if not entry: break
        yield int(entry)
def catches(settings, entry):
    try:
        while True: yield int(entry)
    except EOFError:
        pass
"""


@pytest.mark.parametrize("dialect", ["2", "3", "auto"])
def test_all_entries_are_read_if_none_can_end(dialect, monkeypatch):
    monkeypatch.setenv("PADDLE_PYTHON_DIALECT", dialect)
    monkeypatch.setattr("paddle.python2.project._current", Project())
    loops = {}
    loading.run(LOOPS.encode(), "user.py", loops)
    for name in ("endless", "counts", "reads", "breaks", "catches"):
        samples = reader_of(loops[name], 70, data.integer_value(1), 5).samples
        entries = {entry for entry, _, _ in itertools.islice(samples, 1000)}
        samples.close()
        assert len(entries) == (70 if name == "endless" else 64), name


def test_a_block_of_large_samples_ends_early():
    row = np.zeros(100_000, np.float32)
    reader = reader_of(lambda settings, entry: [row] * 40, 1, data.dense_vector(len(row)))
    first, second = Block(), Block()
    assert (reader.read(8192, first), reader.read(8192, second)) == (True, False)
    assert (len(first.weights) // 4, len(second.weights) // 4) == (32, 8)
