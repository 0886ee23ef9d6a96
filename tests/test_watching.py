"""Watching a run: the terminal, the table of layers, metrics, event files and plots."""

import contextlib
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import PADDLE, assert_mentions, progress_lines

from paddle.metrics import read_metrics
from paddle.proto.TensorBoard_pb2 import Event

FIXTURE = Path(__file__).parent / "fixtures/metrics_1"
ERROR = "classification_error_evaluator"
ERASE = "\r\x1b[K"


def on_terminal(project, *flags, columns=80):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    command = [PADDLE, *project.train_arguments(*flags)]
    environment = {**project.environment, "TERM": "xterm"}
    with subprocess.Popen(command, cwd=project.folder, stderr=theirs, env=environment):
        os.close(theirs)
        written = b""
        with contextlib.suppress(OSError):  # That is how a terminal ends.
            while piece := os.read(ours, 4096):
                written += piece
    os.close(ours)
    return written.decode().replace("\r\n", "\n")


def left_on_screen(written):
    return [line.rpartition("\x1b[K")[2] for line in written.split("\n")]


def test_a_terminal_gets_a_bar_and_the_same_model(project):
    piped = project.train()
    want = project.saved()
    assert "\r" not in piped and "\x1b" not in piped

    written = on_terminal(project)
    bar = r"pass 1 █+░+  33%  [\d,.]+ samples/s  cost \d\.\d+  \d+:\d\d left"
    assert re.search(bar, written), written
    screen = left_on_screen(written)
    assert [line[1:] for line in screen if line.startswith(" ")] == progress_lines(piped)
    assert screen[-2:] == ["Saving parameters to ./out/pass-00001", ""]
    assert project.saved() == want


def test_the_bar_fits_a_narrow_terminal_and_makes_way_for_lines_and_errors(project):
    project.before_yield("x.pop()", only=("west", 3))
    project.before_yield("print('hello', entry, file=sys.stderr)", only=("north", 1))
    written = on_terminal(project, "--log_period=3", columns=30)
    bars = re.findall(r"pass 0 [^\r\n\x1b]*", written)
    assert max(map(len, bars)) == 29
    screen = left_on_screen(written)
    assert sum(line.startswith(" Batch=") for line in screen) == 2
    assert "hello north" in screen
    assert screen[-2].startswith("ERROR: west, sample 3")


def test_the_bar_can_be_turned_off(project):
    written = on_terminal(project, "--noprogress_bar")
    assert ERASE not in written
    assert "......I" in written


def test_the_table_counts_parameters_once_and_with_the_optimizers_state(project):
    shared = "fc_layer(name=name, input=hidden, size=6, param_attr=ParamAttr('w'), bias_attr=False)"
    project.edit("scores = ", f"for name in 'ab': hidden = {shared}\nscores = ")
    rows = [re.split(r"  +", line.partition("] ")[2]) for line in project.train().splitlines()]
    assert ["word", "integer_value", "50"] in rows
    assert ["hidden", "fc, tanh", "6", "54", "432 B"] in rows  # A value and a velocity for each.
    assert ["a", "fc, tanh", "6", "36", "288 B"] in rows
    assert ["b", "fc, tanh", "6"] in rows
    assert [row[1] for row in rows if row[0] == "Total"] == [str(250 + 54 + 36 + 21)]


def test_a_long_table_is_cut_short_in_training_only(project):
    project.edit("scores = ", "for _ in range(30): hidden = fc_layer(hidden, 2)\nscores = ")
    assert "(17 more)" in project.train()
    assert project.run("check", "config.py").stdout.count("fc, tanh") == 31


def test_metrics_hold_the_numbers_of_the_log(project):
    log = project.train("--log_period=4", "--test_period=5")
    records = read_metrics(project.folder / "out")
    assert [(r.kind, r.pass_number, r.batch, r.step) for r in records[4:]] == [
        ("batches", 1, 4, 10),
        ("test", 1, 5, 11),
        ("train", 1, 6, 12),
        ("test", 1, None, 12),
    ]
    for record, line in zip(records, progress_lines(log), strict=True):
        logged = [re.findall(rf"{key}=(\S+)", line)[-1] for key in ("[Cc]ost", ERROR)]
        assert [f"{value:g}" for value in record.metrics.values()] == logged


def test_every_evaluator_has_its_own_name_in_the_metrics(project):
    project.edit(
        "outputs(",
        'label = data_layer(name="label", size=3)\n'
        "sum_evaluator(x, name='cost'); sum_evaluator(x, name='say \"é\"')\n"
        "precision_recall_evaluator(scores, label, positive_label=1)\noutputs(",
    )
    project.edit('label=data_layer(name="label", size=3)', "label=label")
    project.train()
    names = ["cost", "cost#2", 'say "é"', "precision", "recall", "F1-score", ERROR]
    assert list(read_metrics(project.folder / "out")[0].metrics) == names


def test_a_run_replaces_the_records_after_its_start_and_no_others(project):
    project.train("--num_passes=3")
    path = project.folder / "out/metrics.jsonl"
    before = path.read_text()
    project.refusal("--config_args=a")
    assert path.read_text() == before

    project.train("--start_pass=1", "--num_passes=1")
    assert path.read_text().splitlines()[:2] == before.splitlines()[:2]
    assert [r.step for r in read_metrics(path)] == [6, 6, 12, 12]
    project.train("--num_passes=1")
    assert [r.step for r in read_metrics(path)] == [6, 6]


def test_version_1_is_continued_even_after_half_a_line(project):
    project.train()
    stored = (FIXTURE / "metrics.jsonl").read_text()
    project.write("out/metrics.jsonl", stored + '{"version":1,"ki')
    assert len(read_metrics(project.folder / "out")) == 6
    project.train("--resume", "--num_passes=3")
    assert (project.folder / "out/metrics.jsonl").read_text().startswith(stored)
    assert [r.step for r in read_metrics(project.folder / "out")[6:]] == [18, 18]

    project.write("out/metrics.jsonl", stored.replace('"version":1', '"version":2'))
    assert "version 2" in project.refusal("--resume", "--num_passes=4")
    assert "version 2" in project.run("plot", "out").stderr


def tfrecords(data):
    while data:
        (length,) = struct.unpack_from("<Q", data)
        yield data[: 16 + length]
        data = data[16 + length :]


def test_event_files_hold_what_the_metrics_hold(project):
    project.train("--tensorboard", "--num_passes=3")
    project.train("--tensorboard", "--start_pass=1", "--num_passes=1")
    (path,) = project.folder.glob("out/*tfevents*")
    first, *rest = tfrecords(path.read_bytes())
    # As TensorBoard's own RecordWriter frames this event.
    assert first.hex() == "0f000000000000006d532b091a0d627261696e2e4576656e743a32fc985129"
    events = [Event.FromString(record[12:-4]) for record in rest]
    for event, record in zip(events, read_metrics(project.folder / "out"), strict=True):
        assert event.step == record.step
        assert {value.tag: value.simple_value for value in event.summary.value} == pytest.approx(
            {f"{name}/{record.kind}": value for name, value in record.metrics.items()}
        )


def test_a_plot_names_its_runs_and_metrics_as_plain_text(project):
    odd = r"_$\a$<b>"
    project.train(f"--save_dir={odd}")
    done = project.run("plot", odd, str(FIXTURE), "--output=curves.svg", "--log")
    assert done.returncode == 0, done.stderr
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    picture = ElementTree.parse(project.folder / "curves.svg", parser)
    texts = [node.text.strip() for node in picture.iter(ElementTree.Comment)]
    assert {"cost", ERROR, r"test, _$\a$&lt;b&gt;", f"training, {FIXTURE}"} <= set(texts)
    assert not [text for text in texts if "mathdefault" in text]


@pytest.mark.parametrize(
    "arguments, facts",
    [
        (["."], ["metrics.jsonl", "No such file"]),
        (["config.py"], ["config.py, line 1"]),
        ([str(FIXTURE), "--metric=cots"], ["did you mean 'cost'"]),
        ([str(FIXTURE), "--ouput=a.png"], ["did you mean '--output'"]),
    ],
)
def test_a_plot_that_cannot_be_drawn_says_why(project, arguments, facts):
    done = project.run("plot", *arguments)
    assert done.returncode == 1
    assert_mentions(done.stderr, *facts)
