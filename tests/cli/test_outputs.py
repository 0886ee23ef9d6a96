"""What the commands that are written in Python do with their outputs."""

import os
import resource
import signal
import stat
import struct
import subprocess
from pathlib import Path

import pytest
from conftest import PADDLE, assert_mentions

from paddle import cli
from paddle.commands.exit_status import command
from paddle.errors import UserError
from paddle.outputs import write_output
from paddle.utils import plotcurve
from paddle.utils.preprocess_img import ImageClassificationDatasetCreater


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.syspath_prepend(project.folder)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "output",
    [
        *["net.conf", "link", "provider.py", "train.list", "north", "sizes.txt", "weights"],
        *["pass-00000/done", "pass-00000/modules/notes"],
    ],
)
def test_a_diagram_replaces_nothing_that_is_needed(project, output, capsys):
    Path("net.conf").write_text(Path("config.py").read_text() + "open('sizes.txt').close()\n")
    Path("link").symlink_to("net.conf")
    Path("weights").write_bytes(struct.pack("<iIQf", 0, 4, 1, 0.5))
    Path("pass-00000/modules").mkdir(parents=True)
    for name in ("north", "sizes.txt", "pass-00000/done", "pass-00000/modules/notes"):
        project.write(name, "text")
    before = contents()
    assert cli.main(["make_diagram", "net.conf", output]) == 1
    assert_mentions(capsys.readouterr().err, output, "would replace")
    assert contents() == before


def test_a_plot_does_not_replace_its_log(project, capsys):
    project.write("log.png", "Pass=0 AvgCost=1\n")
    assert plotcurve.main(["-i", "log.png", "-o", "./log.png"]) == 1
    assert "would replace" in capsys.readouterr().err


def test_batches_do_not_replace_the_list_of_images():
    creater = ImageClassificationDatasetCreater(".", 4)
    creater.from_list = creater.overwrite = True
    creater.batch_dir_name, creater.train_dir_name = ".", "train.list"
    with pytest.raises(UserError, match="would replace an input"):
        creater.create_batches()


def test_a_file_keeps_its_mode_and_a_link_its_target():
    Path("private").touch(0o640)
    Path("link").symlink_to("private")
    write_output("link", b"new")
    assert Path("link").is_symlink()
    assert Path("private").read_bytes() == b"new"
    assert stat.S_IMODE(os.stat("private").st_mode) == 0o640


def test_a_failed_write_leaves_things_as_they_were(project, capsys):
    project.write("old.dot", "old")
    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        statuses = cli.main(["make_diagram", "config.py", "old.dot"]), cli.main(["new", "fresh"])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert statuses == (1, 1)
    assert_mentions(capsys.readouterr().err, "old.dot: File too large")
    assert contents() == before
    assert cli.main(["make_diagram", "config.py", "/dev/full"]) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_file_behind(monkeypatch, number):
    before = contents()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    monkeypatch.setattr(os, "fsync", lambda descriptor: signal.raise_signal(number))
    assert command(lambda words: write_output("out", b"data"))([]) == 128 + number
    assert contents() == before


@pytest.mark.parametrize("words", [["--help"], ["dump_config", "config.py"]])
def test_a_full_stdout_is_an_error_and_a_closed_pipe_is_quiet(words):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "wb") as full, open(writer, "wb") as pipe:
        ends = [
            subprocess.run([PADDLE, *words], stdout=out, stderr=subprocess.PIPE)
            for out in (full, pipe)
        ]
    assert [(end.returncode, end.stderr) for end in ends] == [
        (1, b"ERROR: standard output: No space left on device\n"),
        (128 + signal.SIGPIPE, b""),
    ]
