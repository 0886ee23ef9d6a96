"""`paddle test`, `paddle sweep` and `paddle compare`."""

import csv
import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import PADDLE, Project, assert_mentions

from paddle import cli
from paddle.commands import sweep
from paddle.metrics import read_metrics

ERROR = "classification_error_evaluator"
SWEEP = ["sweep", "config.py", "width=2,6", "lr=0.001,0.05", "--num_passes=2", "--use_gpu=false"]


def sweepable(folder):
    project = Project(folder)
    project.edit("size=6", 'size=get_config_arg("width", int, 6)')
    project.edit("rate=0.05", 'rate=get_config_arg("lr", float, 0.05)')
    return project


def last_test(save_dir):
    return [record for record in read_metrics(save_dir) if record.kind == "test"][-1].metrics


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    project = sweepable(tmp_path_factory.mktemp("sweep"))
    done = project.run(*SWEEP, "--jobs=2")
    assert done.returncode == 0, done.stderr
    return project, done.stdout


def test_a_sweep_trains_each_combination_and_ranks_them(swept):
    project, printed = swept
    names = [line.split()[0] for line in printed.splitlines()[1:]]
    assert {*names} == {f"runs/lr={lr},width={w}" for lr in (0.001, 0.05) for w in (2, 6)}
    costs = [last_test(project.folder / name)["cost"] for name in names]
    assert costs == sorted({*costs})
    alone = project.trained("--config_args=width=2,lr=0.001")
    assert project.saved("runs/lr=0.001,width=2/pass-00001") == alone


def test_a_test_reports_what_training_recorded(swept):
    project, _ = swept
    run = "runs/lr=0.05,width=6"
    expected = last_test(project.folder / run)
    table = dict(map(str.split, project.run("test", f"--model_dir={run}").stdout.splitlines()))
    assert (table["model"], table["samples"]) == (f"{run}/pass-00001", "12")
    assert float(table["cost"]) == pytest.approx(expected["cost"], rel=1e-5)

    record = json.loads(project.run("test", f"--model_dir={run}", "--format=jsonl").stdout)
    assert record["metrics"] == expected

    project.run("test", f"--model_dir={run}", "--input=train.list", "--output=scores.csv")
    (row,) = csv.DictReader((project.folder / "scores.csv").read_text().splitlines())
    assert [*row] == ["model", "samples", "cost", ERROR]
    assert (row["model"], row["samples"]) == (f"{run}/pass-00001", "24")

    refused = project.run("test", f"--model_dir={run}", "--output=test.list")
    assert (refused.returncode, (project.folder / "test.list").read_text()) == (1, "west\n")


def test_a_stopped_sweep_resumes_to_the_same_models(swept, tmp_path):
    project = sweepable(tmp_path)
    wait = "os.path.exists('hold') and (open('held', 'w'), __import__('time').sleep(0.1))"
    project.before_yield(f"entry == 'south' and {wait}")
    words = [*SWEEP[:2], "width=2", *SWEEP[3:], "--jobs=1"]
    project.write("hold", "")
    with subprocess.Popen([PADDLE, *words], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while not (tmp_path / "held").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert b"--resume" in process.stderr.read()
    assert process.returncode == 128 + signal.SIGTERM
    assert not (tmp_path / "runs/lr=0.05,width=2").exists()

    (tmp_path / "hold").unlink()
    assert project.run(*words, "--resume").returncode == 0
    for folder in ("runs/lr=0.001,width=2/pass-00001", "runs/lr=0.05,width=2/pass-00001"):
        assert project.saved(folder) == swept[0].saved(folder)

    project.edit("MomentumOptimizer(0.5)", "MomentumOptimizer(0.9)")
    assert_mentions(project.run(*words, "--resume").stderr, "cannot resume", "config.py differs")


def test_a_failed_run_stops_no_other_and_earlier_runs_are_kept(swept, tmp_path):
    project = sweepable(tmp_path)
    name = "lr=0.05,width=2"
    shutil.copytree(swept[0].folder / "runs" / name, tmp_path / "runs" / name)
    done = project.run(*SWEEP[:2], "width=../wide,2", "lr=0.05", "--num_passes=1")
    assert done.returncode == 1
    assert_mentions(done.stderr, "width=..%2Fwide failed", "which is no int", "1 of 2 runs failed")
    assert name in done.stdout
    assert [path.name for path in (tmp_path / "runs" / name).glob("pass-*")] == ["pass-00000"]
    assert project.saved(f"runs/earlier-sweep-1/{name}/pass-00001")


@pytest.mark.parametrize(
    ("words", "fact"),
    [
        ([], "nothing to sweep"),
        (["width"], "NAME=VALUE"),
        (["width=1,", "2"], "NAME=VALUE"),
        (["width=1,2", "--config_args=width=3"], "'width' is given twice"),
        ([f"{name}=1,2,3,4,5" for name in "abcdefghijklmnopqrstuvwxyz"], "at most 10000"),
        (["width=1,2", "--start_pass=1"], "--start_pass"),
        (["width=1,2", "--jobs=0"], "--jobs=0"),
    ],
)
def test_a_bad_sweep_is_refused_at_once(words, fact, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["sweep", "config.py", *words]) == 1
    assert_mentions(capsys.readouterr().err, fact)
    assert not [*tmp_path.iterdir()]


def test_the_runs_share_the_cores(tmp_path, monkeypatch):
    monkeypatch.setenv("PADDLE_TRAINER", str(trainer := tmp_path / "trainer"))
    trainer.write_text('#!/bin/sh\necho "$@"\n')
    trainer.chmod(0o755)
    trials = sweep.trials_of([], "a=1", "1,2,3", tmp_path)
    assert sweep.run_all(trials, [], cores=8, jobs=3) == []
    flags = [(tmp_path / f"seed={seed}/train.log").read_text().split()[-2:] for seed in (1, 2, 3)]
    assert flags == [[f"--seed={s}", f"--threads={t}"] for s, t in [(1, 2), (2, 3), (3, 3)]]


def test_runs_are_compared_by_their_best_pass(swept, tmp_path, monkeypatch, capsys):
    project = sweepable(tmp_path)
    project.train("--save_dir==$a^$", "--config_args=lr=0.001", "--monitor=cost:max")
    shutil.copytree(swept[0].folder / "runs/lr=0.05,width=2", tmp_path / "b")
    monkeypatch.chdir(tmp_path)
    outputs = ["--output=t.csv", "--output=t.svg"]
    assert cli.main(["compare", "b", "=$a^$", "config.py", "--sort=cost:max", *outputs]) == 0

    first = next(record for record in read_metrics(Path("=$a^$")) if record.kind == "test")
    a, b = csv.DictReader(Path("t.csv").read_text().splitlines())
    assert [a[key] for key in ("run", "lr", "width", "pass", "passes")] == [
        "'=$a^$",
        "0.001",
        "",
        "0",
        "2",
    ]
    assert [b[key] for key in ("run", "lr", "width", "pass")] == ["b", "0.05", "2", "1"]
    assert float(a["cost"]) == first.metrics["cost"]
    assert "=$a^$" in Path("t.svg").read_text()
    assert capsys.readouterr().out.splitlines()[1].split()[0] == "=$a^$"

    for words, fact in [
        (["b", "--sort=cots"], "did you mean 'cost'"),
        (["b", f"--sort={ERROR}"], f"{ERROR}:min"),
        (["c"], "does not exist"),
        (["."], "runs/*"),
    ]:
        assert cli.main(["compare", *words]) == 1
        assert_mentions(capsys.readouterr().err, fact)


def test_a_run_of_an_earlier_release_is_compared(capsys):
    run = Path(__file__).parents[1] / "fixtures/words_1/out"
    assert cli.main(["compare", str(run)]) == 0
    saved = next(record for record in read_metrics(run) if record.kind == "test")
    assert f"{saved.metrics['cost']:.5g}" in capsys.readouterr().out
