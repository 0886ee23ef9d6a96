"""`paddle new --from`: what it makes of each column, and that the config trains as it stands."""

import csv
import io
import random
import re

import numpy as np
import pyarrow.csv
import pyarrow.parquet
import pytest
from conftest import assert_mentions
from exported import Exported

from paddle.metrics import read_metrics

ROWS = 300
QUICK = "--config_args=passes=30,width=16"


def write_table(project, columns, name="t.csv", encoding="utf-8", **dialect):
    """`columns` is a dict, or pairs if names repeat."""
    pairs = list(columns.items() if isinstance(columns, dict) else columns)
    with (project.folder / name).open("w", newline="", encoding=encoding) as file:
        rows = zip(*([name, *cells] for name, cells in pairs), strict=True)
        csv.writer(file, **dialect).writerows(rows)


def succeed(project, *words):
    done = project.run(*words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def new(project, *flags, table="t.csv", label="y", folder="job"):
    succeed(project, "new", folder, f"--from={table}", f"--label={label}", *flags)
    return (project.folder / folder / "config.py").read_text()


def train_and_predict(project, *flags, table="t.csv"):
    project.folder /= "job"
    succeed(project, "train", "--config=config.py", QUICK, "--threads=1")
    text = succeed(project, "predict", "--model_dir=output/model", f"--input=../{table}", *flags)
    return list(csv.DictReader(io.StringIO(text)))


def types_in(config):
    return dict(re.findall(r'^    "(\w+)": as_(\w+)\(', config, re.MULTILINE))


def orders():
    draw = random.Random(1)

    def column(cell):
        return [cell(row) for row in range(ROWS)]

    words = "the a parcel box came went today again fast late red blue".split()
    columns = {
        "": draw.sample(range(10**9), ROWS),
        "size": column(lambda _: draw.choice(["[0, 10]", "[10, 20]"])),
        "order": draw.sample(range(1000, 1400), ROWS),
        "token": column(lambda _: "-".join(f"{draw.getrandbits(16):x}" for _ in range(4))),
        "year": column(lambda row: 1700 + row),
        "income": draw.sample(range(10**7), ROWS),
        "weight": column(lambda row: round(draw.uniform(0, 9), 2) if row % 9 else "NA"),
        "shopId": column(lambda _: draw.choice([17, 23, 40])),
        "sex": column(lambda _: draw.choice("MF")),
        "gift": column(lambda _: draw.choice(["True", "False"])),
        "day": column(lambda _: f"2024-0{draw.randint(1, 9)}-{draw.randint(10, 28)}"),
        "note": column(lambda _: " ".join(draw.choices(words, k=6))),
        "fee": column(lambda row: "free" if row == 7 else row % 50),
        "country": ["NZ"] * ROWS,
        "empty": [""] * ROWS,
    }
    return columns | {"y": ["big" if shop == 40 else "small" for shop in columns["shopId"]]}


def test_each_column_gets_its_type_and_the_config_learns(project):
    write_table(project, columns := orders())
    printed = succeed(project, "new", "job", "--from=t.csv", "--label=y")
    config = (project.folder / "job/config.py").read_text()
    assert types_in(config) == {
        **dict.fromkeys(["year", "income", "weight", "gift"], "numbers"),
        **dict.fromkeys(["size", "shopId", "sex", "fee"], "categories"),
        **{"day": "date", "day_parts": "date_parts", "note": "word_bag"},
    }
    assert_mentions(config, '#   0, "order"\n', '"token"', '"country"', '"empty"', "34 missing")
    assert_mentions(printed, "300 rows", "classification", '"fee"', '"free" (t.csv, line 9)')
    records = train_and_predict(project)
    assert np.mean([r["class"] == y for r, y in zip(records, columns["y"], strict=True)]) > 0.95
    assert {"error", "auc"} <= read_metrics(project.folder / "output/model")[-1].metrics.keys()


def test_parquet_gives_the_config_of_its_csv(project):
    write_table(
        project, {name: cells for name, cells in orders().items() if name not in ("", "fee")}
    )
    table = pyarrow.csv.read_csv(project.folder / "t.csv")
    pyarrow.parquet.write_table(table, project.folder / "t.parquet")
    assert new(project, table="t.parquet", folder="a") == new(project).replace("t.csv", "t.parquet")
    table = table.append_column("vector", [[[row, 0.5] for row in range(ROWS)]])
    pyarrow.parquet.write_table(table, project.folder / "t.parquet")
    assert re.search(r'lists.*\n#   "vector"', new(project, table="t.parquet", folder="b"))


def test_a_regression_is_reported_in_the_units_of_the_table(project):
    x = np.random.default_rng(1).uniform(size=ROWS)
    y = 5e6 + 1000 * x
    cells = {"größe": x, "y": y}
    cells = {name: [f"{n:.4f}".replace(".", ",") for n in each] for name, each in cells.items()}
    write_table(project, cells, encoding="cp1252", delimiter=";")
    assert "--encoding=" in project.run("new", "job", "--from=t.csv", "--label=y").stderr
    new(project, "--encoding=cp1252")
    errors = np.array([float(record["value"]) for record in train_and_predict(project)]) - y
    rmse = np.sqrt(np.mean(errors**2))
    tests = [r for r in read_metrics(project.folder / "output/model") if r.kind == "test"]
    assert rmse < y.std() / 3
    assert rmse / 2 < min(record.metrics["rmse"] for record in tests) < rmse * 2


def test_the_config_exports_with_raw_inputs_and_agrees_with_predict(project):
    columns = {name: cells for name, cells in orders().items() if name}
    columns["day"] = ["/".join(reversed(day.split("-"))) for day in columns["day"]]
    columns["day"][-1] = "01/02/2024"
    columns['the "size"\n(cm)'] = columns.pop("size")
    write_table(project, columns)
    new(project)
    records = train_and_predict(project, "--top_k=0")
    flags = ["--format=onnx", "--raw_inputs", "--model_dir=output/model", "--output=model.onnx"]
    succeed(project, "export", *flags)
    session = Exported(project.folder / "model.onnx").session
    feed = {}
    for port in session.get_inputs():
        cells = [str(cell) for cell in columns[port.name]]
        if port.type == "tensor(double)":
            cells = [float({"NA": "nan", "True": 1, "False": 0}.get(cell, cell)) for cell in cells]
        feed[port.name] = np.array(cells)
    wanted = [[float(record["value_big"]), float(record["value_small"])] for record in records]
    np.testing.assert_allclose(session.run(["scores"], feed)[0], wanted, atol=1e-5)


def notes_on(project, **columns):
    write_table(project, {"x": [0.5, 1.5] * 28, "y": ["a", "b"] * 28} | columns)
    return re.findall("Note: .*", succeed(project, "new", "job", "--from=t.csv", "--label=y"))


DAYS = [f"{day}.0{month}.2024" for month in (1, 2) for day in range(1, 29)]


def test_dates_with_points_get_no_note(project):
    assert not notes_on(project, day=DAYS)


@pytest.mark.parametrize(
    "cells, facts",
    [
        ([*DAYS[:2], "soon", *DAYS[3:]], ["not dates", '"soon" (t.csv, line 4)', "left out"]),
        (["soon", *DAYS[1:28]] * 2, ["not dates", '"soon" (t.csv, line 2)', "as categories"]),
        ([*DAYS[1:], 0], ["not dates", "numbers"]),
        ([f"1.{200 + row},50\xa0€" for row in range(56)], ["not numbers", "Remove the € sign"]),
        ([f"${row},200" for row in range(56)], ["left out", "Remove the $ sign"]),
    ],
)
def test_a_note_tells_what_spoils_a_column_and_what_becomes_of_it(project, cells, facts):
    (note,) = notes_on(project, odd=cells)
    assert_mentions(note, '"odd"', *facts)


def test_a_note_tells_how_to_merge_classes_that_differ_in_case(project):
    (note,) = notes_on(project, y=["Yes", "No", "Yes", "No", "yes", "No", "Yes", "NO"] * 7)
    assert_mentions(note, '"Yes" and "yes"', advice := 'data_layer("label", size=2)')
    config = project.folder / "job/config.py"
    config.write_text(config.read_text().replace('data_layer("label")', advice))
    assert list(train_and_predict(project, "--top_k=0")[0]) == ["value_No", "value_Yes"]


def test_slips_after_training_are_named(project):
    write_table(project, {"Row ID": range(60), "x": [0.5, 1.5] * 30, "y": ["a", "b"] * 30})
    write_table(project, {"x": ["12%"]}, name="percent.csv")
    new(project)
    from_outside = project.run("train", "--config=job/config.py")
    assert_mentions(from_outside.stderr, "../t.csv", "working directory", project.folder)
    assert train_and_predict(project, "--key=row id")[7]["row id"] == "7"
    for flags, facts in [
        (["--model_dir=output"], ["checkpoint", "save_dir", "--config"]),
        (["--model_dir=output/model", "--output=p.parquet"], ["p.parquet", "CSV", "--format"]),
        (["--model_dir=output/model", "--input=../percent.csv"], ["'12%'", "remove the % sign"]),
    ]:
        done = project.run("predict", *flags)
        assert done.returncode == 1
        assert_mentions(done.stderr.partition("ERROR: ")[2], *facts)
    assert not (project.folder / "p.parquet").exists()


def test_odd_names_and_cells_stay_text(project):
    draw = random.Random(1)
    names = [
        'a"b',
        "it's \\",
        "x\nraise SystemExit",
        "{plan}",
        "print 'x'",
        "label",
        "scores",
        "名前",
    ]
    names += ["twice", "twice", "a b", "\u202e#", "../up"]
    pairs = [(name, [draw.randrange(40) for _ in range(60)]) for name in names]
    pairs[0][1][3] = "\nraise SystemExit('cell')\n\x1b[0m x"
    write_table(project, [*pairs, ('"""', ["a", "b"] * 30)], name="it's {1}.csv")
    config = new(project, table="it's {1}.csv", label='"""')
    assert len(types_in(config)) == len(names)
    assert config.replace("\n", "").isprintable()
    project.folder /= "job"
    assert "are fine" in succeed(project, "check", "config.py")


def test_a_wide_table_without_a_header_gets_a_short_config(project):
    pixels = np.random.default_rng(1).integers(0, 256, (60, 400))
    pixels[:, 200], pixels[:, -1] = 0, np.arange(60) % 3
    np.savetxt(project.folder / "t.csv", pixels, "%d", ",")
    config = new(project, label="-1")
    assert_mentions(config, "0, ..., 199, 201, ..., 398", "as_class(399)", "header=False")
    assert len(config.splitlines()) < 50
    assert len(train_and_predict(project)) == 60


def test_libsvm_and_a_table_that_repeats_a_few_rows(project):
    project.write("t.svm", "1 2:1\n-1 5:0.5\n" * 100)
    assert "holdout(" not in new(project, table="t.svm", label="label")
    assert [r["class"] for r in train_and_predict(project, table="t.svm")[:2]] == ["1", "-1"]


@pytest.mark.parametrize(
    "name, cells, flags, call",
    [
        ("y", [0] * 9 + [1], [], "as_class"),
        ("y", [0] * 7 + [1, 1, 2], [], "as_target"),
        ("damage_class", [0] * 7 + [1, 1, 2], [], "as_class"),
        ("y", [0] * 7 + [1, 1, 2], ["--task=classification"], "as_class"),
        ("y", [0] * 9 + [1], ["--task=regression"], "as_target"),
    ],
)
def test_the_task_follows_from_the_label(project, name, cells, flags, call):
    write_table(project, {"x": range(100), name: cells * 10})
    assert f'"label": {call}("{name}")' in new(project, *flags, label=name)


@pytest.mark.parametrize(
    "columns, flags, facts",
    [
        ({}, ["--label=yy"], ["'yy'", "'y'"]),
        ({}, [], ["--label"]),
        ({}, ["--label=y", "--data=provider"], ["--data"]),
        ({}, ["--label=y", "--task=regression"], ['"a" (t.csv, line 2)']),
        ({"y": ["a"] * 50}, ["--label=y"], ['"y"', "same in every row"]),
        ({"y": ["NA"] * 50}, ["--label=y"], ["no row with a label"]),
        ({"y": [*range(49), "1O"]}, ["--label=y"], ['"1O" (t.csv, line 51)']),
        ({"y": [f"{row}%" for row in range(50)]}, ["--label=y"], ['"0%"', "Remove the % sign"]),
        ({"y": [f"n{row}" for row in range(50)]}, ["--label=y"], ["only once"]),
        ({"x": [1] * 50}, ["--label=y"], ["nothing to learn"]),
        ({"x": [f"1,{200 + row}" for row in range(50)]}, ["--label=y"], ['"x"', "--decimal"]),
    ],
)
def test_what_cannot_be_learnt_is_refused_and_nothing_is_written(project, columns, flags, facts):
    write_table(project, {"x": [0.5, 1.5] * 25, "y": ["a", "b"] * 25} | columns)
    done = project.run("new", "job", "--from=t.csv", *flags)
    assert done.returncode == 1
    assert_mentions(done.stderr, *facts)
    assert not (project.folder / "job").exists()
