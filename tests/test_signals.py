"""Signals, and terminals and pipes that go away. stops.py has the stops at random moments."""

import os
import signal
import subprocess
import time

import pytest
from conftest import PADDLE


def start(project, *arguments, **options):
    options = {"stderr": subprocess.PIPE, "start_new_session": True, **options}
    return subprocess.Popen([PADDLE, *arguments], cwd=project.folder, **options)


def wait_until(condition, run):
    while not condition():
        assert run.poll() is None
        time.sleep(0.005)


def test_a_run_outlives_its_log_and_under_nohup_its_terminal(project):
    project.before_yield("print('reading', flush=True); os.killpg(0, 1)", only=("south", 3))
    reading, writing = os.pipe()
    os.close(reading)
    command = ["nohup", PADDLE, *project.train_arguments()]
    streams = {"stdout": writing, "stderr": writing}
    assert subprocess.call(command, cwd=project.folder, start_new_session=True, **streams) == 0
    os.close(writing)
    assert project.saved()


def test_a_run_needs_no_standard_streams(project):
    project.before_yield("print('reading', flush=True)")
    command = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", PADDLE, *project.train_arguments()]
    assert subprocess.call(command, cwd=project.folder) == 0
    assert project.saved()


@pytest.mark.parametrize("sequel", ["break", "raise EOFError"])
def test_a_reader_that_the_signal_ends_makes_no_error_and_no_short_pass(project, sequel):
    project.edit("import os,", "import subprocess, os,")
    ends = "subprocess.call(['sh', '-c', 'kill -TERM 0; sleep 9']) == -15"
    project.before_yield(f"if entry == 'south' and number == 1 and {ends}: {sequel}")
    with start(project, *project.train_arguments()) as run:
        assert "--resume" in run.stderr.read().decode()
    assert run.returncode == 128 + signal.SIGTERM
    assert not (project.folder / "out/pass-00000").exists()


def test_a_stopped_prediction_leaves_the_old_output_and_nothing_else(project):
    project.train("--num_passes=1")
    project.before_yield("open('reading', 'w'); __import__('time').sleep(60)")
    (project.folder / "answers").mkdir()
    project.write("answers/all.csv", "old")
    flags = ["--model_dir=out", "--config=config.py", "--output=answers/all.csv"]
    with start(project, "predict", *flags) as run:
        wait_until((project.folder / "reading").exists, run)
        os.killpg(run.pid, signal.SIGINT)
    assert run.returncode == -signal.SIGINT
    assert [path.read_text() for path in (project.folder / "answers").iterdir()] == ["old"]
