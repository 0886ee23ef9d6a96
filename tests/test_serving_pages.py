"""The examples of the pages on serving and on --continue_from, run as they are written."""

import os
import re
import subprocess
from pathlib import Path

import flights
import numpy as np
import pytest
from conftest import PADDLE, Project

ROOT = Path(__file__).parent.parent
BUILD = Path(PADDLE).parent.parent
COLUMNS = ["distance", "carrier", "departure", "remark"]
ROWS = [
    ["1400", "UA", "2024-01-31 14:30", "Snow in Chicago"],
    ["", "", "2024-02-01 06:05", "on time"],
]
CONFIG = """
from paddle.trainer_config_helpers import *
define_table_sources("train.csv", None, {
    "x": as_numbers("distance", scale="robust", missing="flag"),
    "carrier": as_categories("carrier"), "when": as_date("departure"),
    "text": as_word_bag("remark"), "late": as_class("late")})
settings(batch_size=20, learning_rate=1e-3)
features = [data_layer(name) for name in ("x", "carrier", "when", "text")]
scores = fc_layer(features, act=SoftmaxActivation(), name="scores")
outputs(classification_cost(scores, data_layer("late")))
"""


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", (ROOT / "doc/how-to" / page).read_text(), re.DOTALL)


def commands(page, word):
    """The lines that are set off by indentation, and have that word."""
    text = re.sub(r"```.*?```", "", (ROOT / "doc/how-to" / page).read_text(), flags=re.DOTALL)
    return [line.strip() for line in text.splitlines() if line.startswith("    ") and word in line]


def shell(project, *lines):
    assert lines
    environment = {**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
    script = ["sh", "-ec", "\n".join(lines)]
    done = subprocess.run(
        script, cwd=project.folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def printed_by(project, body):
    headers = "".join(f"#include <{name}.h>\n" for name in ("paddle/capi", "stdio", "string"))
    project.write("example.c", f"{headers}int main(void) {{\n{body}\nreturn 0;\n}}\n")
    flights.compile_c(project.folder / "example.c", project.folder / "example")
    return shell(project, "./example")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pages"))
    project.write("config.py", CONFIG)
    flights.write_rows(project, "train.csv", flights.training_rows())
    flights.write_rows(project, "new.csv", [dict(zip(COLUMNS, row, strict=True)) for row in ROWS])
    project.train("--save_dir=output/flights")
    (project.scores,) = flights.predictions(project, model="output/flights")
    return project


def test_raw_columns_in_onnx(model, monkeypatch):
    shell(model, *commands("export.md", "--raw_inputs"))
    monkeypatch.chdir(model.folder)
    exec(blocks("export.md", "python")[1], names := {})
    np.testing.assert_allclose(names["scores"], model.scores, atol=1e-5)
    assert names["answers"] == [["no", "yes"][best] for best in model.scores.argmax(axis=1)]


def test_rows_in_c(model):
    name, score = printed_by(model, blocks("serve-from-c.md", "c")[0]).split(": ")
    assert (name, float(score)) == ("yes", pytest.approx(model.scores[0, 1], abs=1e-5))


def test_the_demo_builds_and_predicts(model):
    (model.folder / "build").mkdir()
    (model.folder / "demo").symlink_to(ROOT / "demo")
    (model.folder / "build/lib").symlink_to(BUILD / "lib")
    lines = shell(model, *commands("serve-from-c.md", "build/serving")).splitlines()[-2:]
    for line, scores in zip(lines, model.scores, strict=True):
        name, score = line.split()
        assert (name, float(score)) == (
            ["no", "yes"][scores.argmax()],
            pytest.approx(scores.max(), abs=1e-5),
        )
    assert (
        blocks("serve-from-c.md", "cmake")[0].split("\n")[0]
        in (ROOT / "demo/serving/CMakeLists.txt").read_text()
    )


def test_tensors_and_threads_in_c(project):
    """`forward` gives a prediction of `as_target` in the table's units too."""
    rows = np.random.RandomState(1).randint(0, 9, (4, 785))
    rows[:, -1] += 500
    np.savetxt(project.folder / "new.csv", rows, "%d", ",")
    project.write(
        "config.py",
        """
        from paddle.trainer_config_helpers import *
        define_table_sources("new.csv", None, {"x": as_numbers(0, ..., 783), "y": as_target(784)})
        settings(batch_size=4, learning_rate=1e-6)
        scores = fc_layer(data_layer("x"), 1, LinearActivation(), "scores")
        outputs(square_error_cost(scores, data_layer("y")))
        """,
    )
    project.train("--save_dir=output/digits")
    shell(project, *commands("serve-from-c.md", "merge_model"))
    _, tensors, threads = blocks("serve-from-c.md", "c")
    before = f"""
        static char bytes[1 << 16];
        size_t size = fread(bytes, 1, sizeof bytes, fopen("model.bin", "rb"));
        paddle_real probabilities[1], pixels[] = {{{", ".join(map(str, rows[0, :-1]))}}};
    """
    after = """
        int error = paddle_gradient_machine_forward(own, inputs, outputs, false);
        printf("%g %d", probabilities[0], error);
    """
    value, error = printed_by(project, before + tensors + threads + after).split()
    (wanted,) = flights.predictions(project, model="output/digits")
    assert (float(value), error) == (pytest.approx(wanted[0, 0], rel=1e-5), "0")


def test_continuing_on_new_data(model):
    rows = flights.training_rows(seed=3)
    rows[0] |= {"late": "cancelled", "carrier": "new"}
    flights.write_rows(model, "tuesday.csv", rows)
    shell(
        model, *(f"{line} --num_passes=1" for line in commands("continue-on-new-data.md", "paddle"))
    )
    assert flights.predictions(model, model="runs/tuesday")[0].shape == (2, 3)
