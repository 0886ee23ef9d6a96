"""What a new user meets first: the help, `paddle new`, `paddle check` and the diagram."""

import re

import pytest
from conftest import assert_mentions

from paddle.cli import COMMANDS
from paddle.metrics import read_metrics


@pytest.mark.parametrize(
    "command", [[], *([name] for name in sorted({*COMMANDS} - {"pserver", "usage", "python"}))]
)
def test_help_fits_a_screen_and_has_no_library_flags(project, command):
    done = project.run(*command, "--help")
    lines = done.stdout.splitlines()
    assert done.returncode == 0, done.stderr
    assert 0 < len(lines) <= 45 and max(map(len, lines)) <= 80
    assert "logtostderr" not in done.stdout


def test_help_for_paddle_python_is_no_error(project):
    done = project.run("python", "--help")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("usage: paddle python")


def test_the_full_help_has_the_rarer_flags(project):
    assert "--show_layer_stat" not in project.run("train", "-h").stdout
    assert "--show_layer_stat" in project.run("train", "--helpfull").stdout


@pytest.mark.parametrize("data", ["table", "provider"])
def test_a_new_project_learns_by_the_steps_that_it_prints(project, data):
    steps = project.run("new", "fresh", f"--data={data}").stdout
    project.folder /= "fresh"
    for step in re.findall(r"paddle ((?:check|train) .*)", steps):
        assert project.run(*step.split()).returncode == 0
    last = read_metrics(project.folder / "output/model")[-1]
    assert last.metrics["classification_error_evaluator"] < 0.1


def test_a_new_project_replaces_no_file(project):
    before = {path: path.read_bytes() for path in project.folder.iterdir()}
    done = project.run("new", ".")
    assert (done.returncode, "config.py" in done.stderr) == (1, True)
    assert {path: path.read_bytes() for path in project.folder.iterdir()} == before


def test_check_reads_everything_and_writes_nothing(project):
    printer = "seqtext_printer_evaluator(maxid_layer(scores), 'result.txt')"
    project.edit("outputs(", f"{printer}\noutputs(")
    project.write("result.txt", "precious")
    before = {path: path.read_bytes() for path in project.folder.iterdir()}
    done = project.run("check", "config.py")
    assert done.returncode == 0, done.stderr
    assert_mentions(done.stdout, "all 24 samples of train.list", "all 12 samples of test.list")
    assert {path: path.read_bytes() for path in project.folder.iterdir()} == before


def test_check_can_stop_short_of_an_endless_source(project):
    project.edit("range(1, 13)", "range(10**12)")
    assert "the first 8 samples" in project.run("check", "config.py", "--check_batches=2").stdout


@pytest.mark.parametrize(
    "old, new, flags, facts",
    [
        ('"label": label}', '"label": label + 3 * (entry == "west")}', [], ["west", "'label'"]),
        ("size=6)", "szie=6)", [], ["config.py", "'size'"]),
        ("size=5)", "size=5, param_attr=ParamAttr(sparse_update=True, l1_rate=1))", [], ["vector"]),
        ("range(1, 13)", "range(0)", [], ["no samples in train.list"]),
        ("x", "x", ["--init_model_path=absent"], ["absent"]),
        ("x", "x", ["--monitor=auc"], ["auc"]),
    ],
)
def test_check_refuses_what_training_would(project, old, new, flags, facts):
    project.edit(old, new)
    done = project.run("check", "config.py", *flags)
    assert done.returncode == 1
    assert_mentions(done.stderr.partition("ERROR: ")[2], *facts)


def test_a_diagram_can_be_a_picture(project):
    assert project.run("make_diagram", "config.py", "net.PNG").returncode == 0
    assert (project.folder / "net.PNG").read_bytes().startswith(b"\x89PNG")
    project.environment["PATH"] = ""
    assert "graphviz" in project.run("make_diagram", "config.py", "net.svg").stderr
