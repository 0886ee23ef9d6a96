"""What predict, merge_model, a test and an evaluator may write, and how a write fails."""

import os
import signal
import subprocess

import pytest
from conftest import PADDLE, Project, assert_mentions

PREDICT = ["predict", "--model_dir=out"]
MERGE = ["merge_model", "--model_dir=out"]
TEST = ["train", "--job=test", "--config=config.py", "--init_model_path=out"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("outputs"))
    printer = "seqtext_printer_evaluator(maxid_layer(scores), result)"
    project.edit("outputs(", f"if result := get_config_arg('result', str, ''): {printer}\noutputs(")
    project.write("west", "data")
    (project.folder / "linked").mkdir()
    (project.folder / "linked/rank-00000").symlink_to("../test.list")
    project.train()
    return project


@pytest.mark.parametrize(
    "arguments, victim",
    [
        ([*PREDICT, "--output=west"], "west"),
        ([*PREDICT, "--output=out/pass-00000/_scores.w0"], "out/pass-00000/_scores.w0"),
        ([*MERGE, "--model_file=provider.py"], "provider.py"),
        ([*MERGE, "--model_file=out/pass-00000/resume.state"], "out/pass-00000/resume.state"),
        ([*TEST, "--predict_output_dir=linked"], "test.list"),
        ([*TEST, "--config_args=result=train.list"], "train.list"),
    ],
)
def test_an_output_replaces_no_input_and_no_part_of_a_model(trained, arguments, victim):
    before = (trained.folder / victim).read_bytes()
    done = trained.run(*arguments)
    assert (done.returncode, (trained.folder / victim).read_bytes()) == (1, before)
    assert_mentions(done.stderr, "would replace")


def test_an_earlier_output_is_replaced_even_inside_the_checkpoint(trained):
    output = trained.folder / "out/pass-00001/model.bin"
    output.touch(0o600)
    assert trained.run(*MERGE, f"--model_file={output}").returncode == 0
    assert (output.stat().st_size > 0, output.stat().st_mode & 0o777) == (True, 0o600)


@pytest.mark.parametrize("arguments", [["version"], ["check", "config.py"], PREDICT])
def test_a_full_disk_is_an_error(trained, arguments):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [PADDLE, *arguments], cwd=trained.folder, stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 1
    assert b"No space left" in done.stderr


def test_a_closed_pipe_ends_quietly(trained):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [PADDLE, *PREDICT], cwd=trained.folder, stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert done.returncode == 128 + signal.SIGPIPE
    assert b"ERROR" not in done.stderr
