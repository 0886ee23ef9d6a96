"""`paddle.train` and `paddle.load`."""

import io
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from conftest import Project, assert_mentions

import paddle
from paddle.arrow.frames import as_table
from paddle.arrow.predictions import typed_classes
from paddle.relay import Redrawing

CONFIG = """\
from paddle.trainer_config_helpers import *

define_table_sources("train.csv", 0.25, pool_size=50, columns={
    "x": as_numbers("a", "b", missing=0), "kind": as_categories("kind"), "label": as_class("late")})
settings(batch_size=8, learning_rate=get_config_arg("lr", float, 0.05))
inputs = [data_layer("x", 2), data_layer("kind", 8)]
scores = fc_layer(input=inputs, size=2, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer("label", 2)))
"""
FLAGS = {"num_passes": 2, "use_gpu": False, "threads": 1}


def flights(rows=200):
    rng = random.Random(1)
    frame = pd.DataFrame(
        {
            "a": [rng.gauss(0, 1) for _ in range(rows)],
            "b": [rng.choice([1, 2, None]) for _ in range(rows)],
            "kind": [rng.choice(["jet", 747, None]) for _ in range(rows)],
        },
        index=rng.sample(range(1000), rows),
    )
    return frame.assign(late=frame.a > 0)


@pytest.fixture(scope="module")
def on_csv(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("api"))
    project.write("config.py", CONFIG)
    flights().to_csv(project.folder / "train.csv", index=False)
    project.train()
    return project


@pytest.fixture
def here(project, monkeypatch):
    project.write("config.py", CONFIG)
    monkeypatch.chdir(project.folder)
    return project


def test_a_model_continues_on_a_frame_with_its_own_config(on_csv, here):
    earlier = paddle.load(on_csv.folder / "out")
    paddle.train(train=flights(90), continue_from=earlier, save_dir="out", **FLAGS)
    flights(90).to_csv("more.csv", index=False)
    here.train(f"--continue_from={earlier.checkpoint}", "--input=more.csv", "--save_dir=wanted")
    assert here.saved() == here.saved("wanted/pass-00001")


def test_a_dict_of_single_values_is_refused_with_advice():
    for row in ({"a": 1.5, "kind": "jet"}, {"kind": "jet"}):
        with pytest.raises(paddle.UserError, match=r"a single value.*in a list"):
            as_table(row)


def test_a_frame_trains_as_its_csv_does(on_csv, here, capsys):
    model = paddle.train("config.py", train=flights(), save_dir="out", **FLAGS)
    assert here.saved() == on_csv.saved()
    assert_mentions(capsys.readouterr().err, "Pass=1", "Saving parameters")
    assert model.metrics == paddle.load(on_csv.folder / "out").metrics
    assert model.history[-1].items() >= {"kind": "test", "pass": 1, **model.metrics}.items()
    with pytest.raises(paddle.UserError, match="trained on a frame"):
        model.test()

    # A later run in the same folder does not become this model.
    scores = model.test(flights())
    other = paddle.train(
        "config.py",
        flights(),
        flights(),
        config_args={"lr": 1e-4},
        save_dir="out",
        verbose=False,
        **FLAGS,
    )
    assert "Pass=" not in capsys.readouterr().err
    assert model.test(flights()) == scores != other.metrics
    assert other.test(flights()) == other.metrics


def test_a_large_frame_is_shuffled_without_a_file(here, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(here.folder / "absent"))
    frame = pd.DataFrame({"a": range(500_000), "b": 1, "kind": "jet"}).assign(
        late=lambda f: f.a % 2
    )
    here.edit("batch_size=8", "batch_size=4096")
    flags = FLAGS | {"num_passes": 1, "config_args": "lr=1e-12", "verbose": False}
    assert paddle.train("config.py", frame, **flags).metrics
    frame.to_feather("train.feather")
    with pytest.raises(paddle.UserError, match="TMPDIR"):
        paddle.train("config.py", "train.feather", **flags)


def test_predictions_have_the_form_of_the_input(on_csv):
    model, frame = paddle.load(on_csv.folder / "out"), flights().drop(columns="late")
    printed = on_csv.run("predict", "--model_dir=out", "--input=train.csv").stdout
    expected = pd.read_csv(io.StringIO(printed), float_precision="round_trip").set_axis(frame.index)
    pd.testing.assert_frame_equal(model.predict(frame), expected, check_exact=True)
    assert expected["class"].dtype == bool

    scores = model.predict(as_table(frame), top_k=0)
    assert (type(scores), scores.column_names) == (pa.Table, ["value_False", "value_True"])
    (row,) = model.predict([{"a": 900, "b": None, "kind": "=jet"}], key="kind")
    assert (row["kind"], row["class"]) == ("=jet", True)
    assert repr(row["score"]) == "1.0"
    assert model.predict(frame[:0]).shape == (0, 2)


def test_bad_input_raises_an_error_in_the_users_names(on_csv, project, monkeypatch):
    model = paddle.load(on_csv.folder / "out")
    with pytest.raises(paddle.UserError, match=r"<frame>, row 2 .*column 'a'.*'far'"):
        model.predict({"a": ["1", "far"], "b": [1, 2], "kind": ["x", "y"]})
    with pytest.raises(paddle.UserError, match="but got a Series"):
        model.predict(flights().a)
    with pytest.raises(paddle.UserError, match="does not exist"):
        paddle.load("absent")
    monkeypatch.chdir(project.folder)
    with pytest.raises(paddle.UserError, match="did you mean --num_passes"):
        paddle.train("config.py", epochs=3)
    with pytest.raises(paddle.UserError, match="does not call define_table_sources"):
        paddle.train("config.py", train=flights())


def test_a_pandas_frame_keeps_its_named_index_and_odd_columns():
    frame = pd.DataFrame({0: pd.cut([1, 5], [0, 2, 6]), "id": ["p", "q"]}).set_index("id")
    assert as_table(frame).to_pydict() == {"0": ["(0, 2]", "(2, 6]"], "id": ["p", "q"]}


@pytest.mark.parametrize(
    ("names", "values"),
    [
        (["-1", "2"], [-1, 2]),
        (["0.5", "1.0"], [0.5, 1.0]),
        (["01", "1"], []),
        (["1", "1.0"], []),
        (["1", "x"], []),
    ],
)
def test_classes_become_numbers_only_if_nothing_is_lost(names, values):
    assert [*typed_classes(names).values()] == values


SCRIPT = """\
import paddle
paddle.train("config.py", save_dir="out", num_passes=-1, keep_last=1, use_gpu=False, threads=1)
print("went on")
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_run_is_saved_if_the_program_is_interrupted_or_dies(here, number):
    flights().to_csv("train.csv", index=False)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "-c", SCRIPT], **pipes) as process:
        while not [*Path("out").glob("pass-*")] and process.poll() is None:
            time.sleep(0.01)
        os.kill(process.pid, number)
        output = process.stdout.read()  # Until the trainer has ended too.
    assert "went on" not in output
    assert ("resume=True continues it" in output) == (number == signal.SIGINT)
    assert_mentions(output, "--resume")


def test_a_notebook_gets_the_bar_without_escape_codes():
    sent = "\r\033[Kpass 0 50%\r\033[Ktesting\033[G\033[Khi\n\r\033[KTest\nsaving\r\033[K"
    for step in (1, 3, 14):
        relay = Redrawing(stream := io.StringIO(newline=""))
        for start in range(0, len(sent), step):
            relay.write(sent[start : start + step])
        screen = []
        for line in stream.getvalue().split("\n"):
            shown = ""
            for piece in line.split("\r"):
                shown = piece + shown[len(piece) :]
            screen.append(shown.rstrip())
        assert screen == ["hi", "Test", ""]
        assert "pass 0 50%" in stream.getvalue()


def test_importing_the_package_imports_nothing_else():
    code = "import sys; old = {*sys.modules}; import paddle; print({*sys.modules} - old)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'paddle'}\n"
