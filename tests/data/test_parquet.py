"""Parquet and Arrow files are read as their CSV files are."""

import datetime as dt
import decimal
import os
import random
import runpy
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from conftest import PADDLE, Project, assert_mentions

from paddle.arrow import cells
from paddle.arrow.table import Table
from paddle.errors import UserError

CONFIG = """\
from paddle.trainer_config_helpers import *

define_table_sources(get_config_arg("file", str), 0.25, columns={
    "x": as_numbers("real", "single", "count", "flag", "price", standardize=True, missing="mean"),
    "kinds": as_categories("city", "day", "midnight", "account", "flag"),
    "words": as_word_bag("tags", "note", "sizes"),
    "when": as_date("day", "hour", "instant", "zoned"),
    "tags": as_classes("tags"),
    "label": as_class("late"),
})
settings(batch_size=32, learning_rate=0.01, learning_method=AdamOptimizer())
inputs = [*map(data_layer, ["x", "kinds", "when", "tags"]), data_layer("words", 64)]
scores = fc_layer(input=inputs, size=2, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="label", size=2)))
"""


def flights(rows=400):
    rng = random.Random(1)

    def column(draw, kind):
        return pa.array([None if rng.random() < 0.1 else draw() for _ in range(rows)], kind)

    def moment(step):
        return dt.datetime(2024, 2, 27) + step * rng.randrange(9)

    return pa.table(
        {
            "real": column(lambda: rng.gauss(0, 1) * 10 ** rng.randint(-9, 12), pa.float64()),
            "single": column(rng.random, pa.float32()),
            "count": column(lambda: rng.randrange(-5, 2000), pa.int16()),
            "flag": column(lambda: rng.random() < 0.5, pa.bool_()),
            "price": column(
                lambda: decimal.Decimal(rng.randrange(9999)) / 100, pa.decimal128(9, 2)
            ),
            "city": column(lambda: rng.choice(["Åre", " Oslo ", "a,b"]), None).dictionary_encode(),
            "account": column(lambda: 12345678901230 + rng.randrange(4), pa.int64()),
            "day": column(lambda: moment(dt.timedelta(days=1)).date(), pa.date32()),
            "midnight": column(lambda: moment(dt.timedelta(days=1)), pa.timestamp("ns")),
            "hour": column(lambda: moment(dt.timedelta(hours=6)), pa.timestamp("us")),
            "instant": column(lambda: moment(dt.timedelta(seconds=0.25)), pa.timestamp("ms")),
            "zoned": column(lambda: moment(dt.timedelta(hours=6)), pa.timestamp("us", "+01:00")),
            "tags": column(lambda: rng.sample(["red", "it's", "big"], rng.randrange(3)), None),
            "sizes": column(lambda: [rng.randrange(9), 2], pa.list_(pa.int32())),
            "note": column(lambda: rng.choice(['say "hi"', "two\nlines", "", "NA"]), pa.string()),
            "late": column(lambda: rng.random() < 0.5, pa.bool_()),
        }
    )


def train_on(project, file, *flags):
    return project.trained(f"--config_args=file={file}", *flags)


@pytest.fixture(scope="module")
def on_csv(tmp_path_factory):
    """A project that is trained on the CSV that pandas writes, and its parameters."""
    project = Project(tmp_path_factory.mktemp("parquet"))
    project.write("config.py", CONFIG)
    table = flights()
    frame = table.to_pandas().assign(**table.select(["tags", "sizes"]).to_pydict())
    frame.to_csv(project.folder / "t.csv", index=False)
    return project, train_on(project, "t.csv")


def write_folder(table, path):
    path.mkdir()
    (path / "_SUCCESS").touch()
    pq.write_table(table.slice(0, 150), path / "part-0.parquet")
    pq.write_table(table.slice(150).select(table.column_names[::-1]), path / "part-1.parquet")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.parquet", lambda table, path: pq.write_table(table, path, row_group_size=90)),
        ("t.feather", pa.feather.write_feather),
        ("parts", write_folder),
    ],
)
def test_the_model_is_that_of_the_csv(on_csv, name, write):
    project, expected = on_csv
    write(flights(), project.folder / name)
    assert train_on(project, name, "--threads=2") == expected


def test_either_format_is_predicted_alike_and_other_columns_are_not_read(on_csv):
    project, _ = on_csv
    table = flights().drop_columns("late")
    unreadable = pa.array([1] * len(table), pa.timestamp("us", "Nowhere/Land"))
    pq.write_table(table.add_column(0, "other", unreadable), project.folder / "new.parquet")
    csv, parquet = (
        project.run("predict", "--model_dir=out", f"--input={file}", "--key=day").stdout
        for file in ("t.csv", "new.parquet")
    )
    assert (parquet, len(parquet.splitlines())) == (csv, 401)


def test_a_bad_value_is_named_by_its_row_and_column(on_csv):
    project, _ = on_csv
    prices = pa.array(["1.5"] * 299 + ["dear"] * 101)
    pq.write_table(flights().set_column(4, "price", prices), project.folder / "bad.parquet")
    done = project.run("predict", "--model_dir=out", "--input=bad.parquet")
    assert done.returncode == 1
    assert_mentions(done.stderr, "bad.parquet, row 300", "column 'price'", "'dear'")


def test_a_truncated_file_and_a_missing_pyarrow_are_explained(on_csv, tmp_path):
    project = Project(tmp_path)
    pq.write_table(flights(), path := tmp_path / "cut.parquet")
    os.truncate(path, 3000)
    predict = ["predict", f"--model_dir={on_csv[0].folder}/out", "--input=cut.parquet"]
    assert_mentions(project.run(*predict).stderr, "ERROR: cannot read cut.parquet", "footer")

    project.write("pyarrow.py", "raise ImportError('not here')")
    project.environment["PYTHONPATH"] = str(tmp_path)
    done = project.run(*predict)
    assert done.returncode == 1
    assert_mentions(done.stderr, "ERROR: Parquet", "pip install 'pyarrow")


def test_the_items_of_a_list_are_columns(project):
    vectors = [[i % 3, i % 5 / 4, 1.5] for i in range(40)]
    labels = [i % 2 for i in range(40)]
    pq.write_table(pa.table({"v": vectors, "y": labels}), project.folder / "t.parquet")
    lines = (f"{a},{b},{c},{y}\n" for (a, b, c), y in zip(vectors, labels, strict=True))
    project.write("t.csv", "v[0],v[1],v[2],y\n" + "".join(lines))
    project.write(
        "config.py",
        """\
        from paddle.trainer_config_helpers import *
        columns = {"x": as_numbers("v[0]", ..., "v[2]"), "y": as_class("y")}
        define_table_sources(get_config_arg("file", str), None, columns)
        settings(batch_size=8, learning_rate=0.1)
        scores = fc_layer(input=data_layer("x", 3), size=2, act=SoftmaxActivation())
        outputs(classification_cost(input=scores, label=data_layer("y", 2)))
        """,
    )
    assert train_on(project, "t.parquet") == train_on(project, "t.csv")


def texts_of(text, offsets):
    ends = memoryview(offsets).cast("i")
    return [text[start:end].decode() for start, end in zip(ends, ends[1:], strict=False)]


NOON = dt.datetime(2024, 1, 2, 12, 0, 10, 500000)


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (
            [float("nan"), 3.0, 123456789012.0, 1e20],
            pa.float64(),
            ["", "3", "123456789012", "1e+20"],
        ),
        ([0.1], pa.float32(), ["0.1"]),
        ([2**64 - 1], pa.uint64(), ["18446744073709551615"]),
        (
            [NOON, NOON.replace(microsecond=0)],
            pa.timestamp("ns"),
            ["2024-01-02 12:00:10.5", "2024-01-02 12:00:10"],
        ),
        ([0], pa.timestamp("ms", "UTC"), ["1970-01-01 00:00:00+00:00"]),
        ([0], pa.timestamp("s", "-03:30"), ["1969-12-31 20:30:00-03:30"]),
        ([dt.time(0), NOON.time()], pa.time64("us"), ["00:00:00", "12:00:10.5"]),
        ([dt.timedelta(minutes=1.51)], pa.duration("ms"), ["90.6"]),
        ([b"bytes"], pa.large_binary(), ["bytes"]),
        (["a view that is long"], pa.string_view(), ["a view that is long"]),
        ([uuid.UUID(int=1).bytes], pa.uuid(), [str(uuid.UUID(int=1))]),
        ([{"a": 1}], None, ["{'a': 1}"]),
        ([None], pa.null(), [""]),
    ],
)
def test_the_text_of_a_value(values, kind, expected):
    sliced = pa.array([values[0], *values, None], kind)[1:]
    assert texts_of(*cells.packed_text(sliced)) == [*expected, ""]


def test_a_partitioned_folder_has_the_columns_of_its_names(tmp_path):
    table = pa.table({"n": [1, 2, 3], "city": ["a/b", None, "a/b"]})
    pq.write_to_dataset(table, tmp_path / "t", partition_cols=["city"])
    opened = Table("t", str(tmp_path))
    assert [column.name for column in opened.columns] == ["n", "city"]
    read = [[texts_of(*column) for column in columns] for _, columns in opened.read([0, 1])]
    assert read == [[["2"], [""]], [["1", "3"], ["a/b", "a/b"]]]

    (tmp_path / "t/_delta_log").mkdir()
    with pytest.raises(UserError, match="which files are current"):
        Table("t", str(tmp_path))


def test_a_damaged_name_is_an_error_of_the_file(tmp_path):
    pa.feather.write_feather(pa.table({"name": [1]}), path := tmp_path / "t")
    path.write_bytes(path.read_bytes().replace(b"name", b"n\x84me"))
    with pytest.raises(UserError, match="cannot read t: "):
        Table("t", str(tmp_path))


def test_memory_does_not_grow_with_the_file_or_its_row_groups(tmp_path):
    large = runpy.run_path(str(Path(__file__).parents[2] / "benchmark/large_parquet.py"))
    peaks, small_pages = [], {"data_page_size": 64 << 10, "use_dictionary": False}
    for megabytes in (15, 150):
        large["write_tables"](tmp_path, megabytes, megabytes, with_csv=False, **small_pages)
        each, parameters = large["train"](PADDLE, tmp_path, "t.parquet", pool=5000)
        assert len(each) == 3 and parameters
        peaks.append(each[-1])  # The reader's. The shuffle's buffers are still filling.
    (tmp_path / "t.parquet").unlink()
    assert peaks[1] - peaks[0] < 15
