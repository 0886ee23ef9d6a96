"""The C library on the rows of a table."""

import subprocess
import tarfile
from pathlib import Path

import flights
import numpy as np
import pytest
from conftest import Project, assert_mentions

LAYERS = ",".join(f"of_{layer}" for layer in flights.INPUTS)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("rows"))
    flights.train(project, flights.INPUTS)
    flights.compile_c(Path(__file__).parent / "capi/rows.c", project.folder / "rows")
    return project


def run(model, text, *arguments):
    return subprocess.run(
        ["./rows", *arguments],
        input=text if isinstance(text, bytes) else text.encode(),
        cwd=model.folder,
        env={"PATH": "", "OPENBLAS_NUM_THREADS": "1"},  # There is no Python to be found.
        capture_output=True,
    )


def assert_gives(model, text, arguments, wanted):
    done = run(model, text, *arguments)
    assert done.returncode == 0, done.stdout
    for line, array in zip(done.stdout.splitlines(), wanted, strict=True):
        np.testing.assert_allclose(np.array(line.split(), float), array.ravel(), 1e-5, 1e-5)


def test_every_kind_of_column_gives_what_predict_does(model):
    text = flights.as_csv(flights.untidy_rows())
    assert_gives(model, text, ["out", LAYERS], flights.predictions(model, f"--layer={LAYERS}"))


def test_any_form_of_the_model_takes_any_form_of_the_rows(model):
    rows, wanted = flights.untidy_rows(), flights.predictions(model)
    assert 500 < np.median(wanted[1]) < 1500
    with tarfile.open(model.folder / "out.tar", "w") as tar:
        tar.add(model.folder / "out", "out")
    for name, layers in [("whole.bin", ""), ("part.bin", "scores,guess")]:
        done = model.run(
            "merge_model", "--model_dir=out", f"--model_file={name}", f"--layer={layers}"
        )
        assert done.returncode == 0, done.stderr
        assert b"train.csv" not in (model.folder / name).read_bytes()
    needed = [
        {key: row[key] for key in sorted(row) if key not in ("late", "delay")} for row in rows
    ]
    for path in ("out/pass-00000", "out.tar", "whole.bin", "part.bin"):
        assert_gives(model, "\ufeff" + flights.as_csv(needed), [path], wanted)


def test_a_merged_model_keeps_the_dialect_that_the_config_states(model, project):
    project.write(
        "config.py",
        flights.config_for(["standard"]).replace(
            "columns)", "columns, encoding='cp1252', decimal=',')"
        ),
    )
    lines = ["distance;seats;late;delay;café", "1,5;2;no;1;é", "2.000;3;yes;2;é", ""]
    for name in ("train.csv", "new.csv"):
        (project.folder / name).write_bytes("\n".join(lines).encode("cp1252"))
    project.train("--num_passes=1")
    assert project.run("merge_model", "--model_dir=out", "--model_file=merged").returncode == 0
    last = [array[1:] for array in flights.predictions(project)]
    assert_gives(model, "\n".join(lines[::2]).encode("cp1252"), [project.folder / "merged"], last)


def test_bad_input_names_its_cause(model, project):
    text = flights.as_csv(flights.training_rows(3))
    project.train("--num_passes=1")
    for rows, arguments, facts in [
        (text.replace("/2024", "/20245"), ["out"], ["line 2", "'departure'", "20245"]),
        (text.replace("carrier", "airline"), ["out"], ["no column 'carrier'"]),
        (text.splitlines()[0], ["out"], ["no rows"]),
        (text, ["out", "score"], ["did you mean 'scores'"]),
        (text, ["nowhere"], ["nowhere"]),
        (text, [project.folder / "out"], ["not trained on a table"]),
    ]:
        done = run(model, rows, *arguments)
        assert done.returncode == 1
        assert_mentions(done.stdout.decode(), *facts)
