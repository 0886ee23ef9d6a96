"""`paddle export` for a table's columns, with and without --raw_inputs."""

import calendar
import json
import time

import flights
import numpy as np
import pytest
from conftest import Project, assert_mentions
from exported import Exported
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument

LAYERS = [*(f"of_{layer}" for layer in flights.INPUTS), "scores", "guess"]
EXPORT = ("export", "--model_dir=out", "--format=onnx", "--output=model.onnx")


def exported(project, *flags):
    done = project.run(*EXPORT, *flags)
    assert done.returncode == 0, done.stderr
    return Exported(project.folder / "model.onnx").session


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("raw"))
    flights.train(project, flights.INPUTS)
    return project


@pytest.fixture(scope="module")
def session(model):
    return exported(model, "--raw_inputs", f"--layer={','.join(LAYERS)}")


def test_raw_columns_give_what_predict_does(model, session):
    rows, wanted = flights.untidy_rows(), flights.predictions(model, f"--layer={','.join(LAYERS)}")
    # Alone, some rows have no character or no word at all.
    for batch in (slice(None), slice(0, 1), slice(7, 8), slice(29, 30)):
        results = session.run(LAYERS, flights.raw_feed(session, rows[batch]))
        for layer, got, array in zip(LAYERS, results, wanted, strict=True):
            np.testing.assert_allclose(got, array[batch], 1e-5, 1e-4, False, layer)


def test_each_column_is_an_input(session):
    assert {port.name: port.type for port in session.get_inputs()} == {
        "distance": "tensor(double)",
        "seats": "tensor(double)",
        **dict.fromkeys(["seats.text", "carrier", "departure", "remark"], "tensor(string)"),
    }


@pytest.mark.parametrize(
    ("column", "cell", "problem"),
    [
        ("departure", "soon", "no date"),
        ("departure", "2023-02-29", "no date"),
        ("departure", "13/01/2024", "no date"),
        ("departure", "2024-01-31 25:00", "no date"),
        ("departure", "1/2/3/2024", "no date"),
        ("distance", "inf", "not finite"),
        ("remark", "a" * 241, "over 240 bytes"),
        ("carrier", "012", "spelled as in training"),
    ],
)
def test_a_cell_that_cannot_be_read_fails_the_run(session, column, cell, problem):
    row = flights.training_rows(1)[0] | {column: cell}
    with pytest.raises(InvalidArgument, match=f"data layer '\\w+' .*{problem}"):
        session.run(None, flights.raw_feed(session, [row]))


def test_without_the_flag_numbers_and_unix_times_are_still_encoded(model):
    rows, layers = flights.training_rows(), "--layer=of_robust,of_quantile,of_when,of_category"
    session = exported(model, layers)
    numbers = np.array([[float(row["distance"] or "nan"), float(row["seats"])] for row in rows])
    clocks = [
        row["departure"] and time.strptime(row["departure"], "%m/%d/%Y %H:%M") for row in rows
    ]
    words = json.loads(session.get_modelmeta().custom_metadata_map["category.vocabulary"])
    keys = [row["carrier"].casefold() or "<MISSING>" for row in rows]
    feed = {
        "robust": numbers,
        "quantile": numbers,
        "when": np.array([[calendar.timegm(clock) if clock else np.nan] for clock in clocks]),
        "category": np.array([words.index(key if key in words else "<UNK>") for key in keys]),
    }
    wanted = flights.predictions(model, layers, "--input=train.csv")
    np.testing.assert_allclose(session.run(None, feed), wanted, atol=1e-4)


def test_what_cannot_be_raw_is_refused_by_name(project):
    project.train("--num_passes=1")
    assert_mentions(project.run(*EXPORT, "--raw_inputs").stderr, "trained on a table")
    project.write("rows.csv", "pairs,label\n1:2 3:1,a\n2:1,b\n")
    project.write(
        "config.py",
        """
        from paddle.trainer_config_helpers import *
        define_table_sources("rows.csv", None, {"x": as_sparse("pairs"), "y": as_class("label")})
        settings(batch_size=2, learning_rate=0.1)
        scores = fc_layer(data_layer("x", 3), 2, SoftmaxActivation())
        outputs(classification_cost(scores, data_layer("y", 2)))
        """,
    )
    project.train("--num_passes=1")
    assert_mentions(project.run(*EXPORT, "--raw_inputs").stderr, "'x'", "as_sparse")
    assert not (project.folder / "model.onnx").exists()
