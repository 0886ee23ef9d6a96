"""paddle.v2's `batch` and `reader`."""

import gzip
import itertools
import os
import random
import threading

import numpy as np
import pytest

from paddle.errors import UserError
from paddle.v2 import reader
from paddle.v2.minibatch import batch


def upto(count):
    return lambda: iter(range(count))


def twice(made):
    first = list(made())
    assert list(made()) == first
    return first


def test_batches_keep_a_short_last_one_unless_told():
    assert twice(batch(upto(5), 2)) == [[0, 1], [2, 3], [4]]
    assert twice(batch(lambda: [0, 1, 2, 3, 4], 2.0, drop_last=True)) == [[0, 1], [2, 3]]
    assert twice(batch(upto(4), 2)) == [[0, 1], [2, 3]]
    for size in 0, 1.5, "2", None:
        with pytest.raises(ValueError, match="batch_size"):
            batch(upto(5), size)
    with pytest.raises(TypeError, match="without calling it"):
        batch(upto(5)(), 2)


def test_shuffle_mixes_each_block_by_the_global_generator():
    random.seed(3)
    found = list(reader.shuffle(upto(25), 10)())
    random.seed(3)
    blocks = [list(range(first, min(first + 10, 25))) for first in (0, 10, 20)]
    for block in blocks:
        random.shuffle(block)
    assert found == sum(blocks, []) != list(range(25))


def test_readers_are_mapped_chained_and_cut():
    assert twice(reader.map_readers(pow, upto(4), upto(9))) == [1, 1, 4, 27]
    assert twice(reader.chain(upto(2), upto(0), upto(1))) == [0, 1, 0]
    assert twice(reader.decorator.firstn(itertools.count, 3)) == [0, 1, 2]
    assert [row.tolist() for row in reader.creator.np_array(np.eye(2))()] == [[1, 0], [0, 1]]
    assert twice(reader.creator.np_array(np.array(7))) == [7]


def test_compose_splices_tuples_and_takes_none_for_an_item():
    composed = reader.compose(lambda: [(1, 2), None], lambda: [[3], (4,)])
    assert twice(composed) == [(1, 2, [3]), (None, 4)]
    assert twice(reader.compose(upto(2), upto(3), check_alignment=False)) == [(0, 0), (1, 1)]
    with pytest.raises(reader.ComposeNotAligned, match="reader 2 of compose ended after 2 items"):
        list(reader.compose(upto(3), upto(2))())


THREADED = [
    lambda source: reader.buffered(source, 3),
    lambda source: reader.xmap_readers(lambda item: item, source, 2, 3),
]


@pytest.mark.parametrize("threaded", THREADED)
def test_a_threads_exception_follows_the_items_before_it(threaded):
    def failing():
        yield from [None, 1]
        raise KeyError("bad row")

    items = threaded(failing)()
    assert [next(items), next(items)] == [None, 1]
    with pytest.raises(KeyError, match="bad row"):
        next(items)


@pytest.mark.parametrize("threaded", THREADED)
def test_a_thread_reads_only_so_far_ahead_and_ends_with_its_consumer(threaded):
    read, is_ahead, has_ended = [], threading.Event(), threading.Event()

    def endless():
        try:
            for number in itertools.count():
                read.append(number)
                if number == 3:
                    is_ahead.set()
                yield number
        finally:
            has_ended.set()

    items = threaded(endless)()
    assert next(items) == 0 and is_ahead.wait(60)
    del items
    assert has_ended.wait(60) and read == [0, 1, 2, 3]


def test_mappers_run_side_by_side_and_their_exceptions_arrive():
    meeting = threading.Barrier(3, timeout=60)

    def square(number):
        meeting.wait()
        return number**2

    assert twice(reader.xmap_readers(square, upto(6), 3, 1, True)) == [0, 1, 4, 9, 16, 25]
    with pytest.raises(ZeroDivisionError):
        list(reader.xmap_readers(lambda number: 1 / (number - 4), upto(9), 2, 2)())


def test_a_text_file_gives_clean_lines(tmp_path):
    (tmp_path / "text").write_bytes("\ufeffthé \r\n\r\nla\rst".encode())
    assert twice(reader.creator.text_file(tmp_path / "text")) == ["thé ", "", "la\rst"]


@pytest.mark.parametrize("size", [1, 3, 8192])
def test_a_pipe_gives_all_its_lines_in_each_pass(tmp_path, monkeypatch, size):
    monkeypatch.chdir(tmp_path)
    text = "thé||||x||last".encode()
    (tmp_path / "plain").write_bytes(text)
    (tmp_path / "packed").write_bytes(gzip.compress(text[:5]) + gzip.compress(text[5:]))
    for command, kind in ("cat  plain", "plain"), ("cat packed", "gzip"):
        lines = reader.pipe_reader(command, list, size, kind, line_break="||")
        assert twice(lines) == ["thé", "", "x", "last"]
        chunks = reader.pipe_reader(command, lambda chunk: [chunk], size, kind, cut_lines=False)
        assert b"".join(chunks()) == text


def test_a_pipe_reports_failure_and_ends_its_command(tmp_path):
    with pytest.raises(UserError, match="`false` of pipe_reader failed with status 1"):
        list(reader.pipe_reader("false", list)())
    (tmp_path / "cut").write_bytes(gzip.compress(b"line\n" * 9)[:-9])
    with pytest.raises(UserError, match="not whole gzip data"):
        list(reader.pipe_reader(f"cat {tmp_path}/cut", list, file_type="gzip")())

    (tmp_path / "wait.sh").write_text("echo $$; exec sleep 600")
    (process,) = reader.firstn(reader.pipe_reader(f"sh {tmp_path}/wait.sh", list), 1)()
    assert not os.path.exists(f"/proc/{process}")
