"""A save_dir belongs to one run: its lock, what is moved aside or deleted, and what it means."""

import fcntl
import shutil

import pytest
from conftest import assert_mentions

from paddle.metrics import read_metrics


def names_in(project, folder="out"):
    return sorted(p.name for p in (project.folder / folder).iterdir())


def contents(project, folder="out"):
    root = project.folder / folder
    return {p.relative_to(root): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def loaded_by(project, *arguments):
    done = project.run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stderr.partition("Loading parameters from ")[2].split()[0].removeprefix("./")


def test_a_live_run_holds_the_lock_and_a_second_is_refused(project):
    project.edit("import os,", "import fcntl, os,")
    take_lock = "fcntl.flock(os.open('out', os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    project.before_yield(take_lock)
    assert "BlockingIOError" in project.refusal()

    project.edit(take_lock, "pass")
    with open(project.folder / "out/.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert_mentions(project.refusal(), "another run", "out", "--save_dir")


def test_a_fresh_run_moves_the_earlier_one_aside(project):
    project.train("--num_passes=3", "--keep_best", "--tensorboard")
    project.write("out/pass-00001/notes.txt", "mine")
    before = contents(project)
    project.write("out/readme", "mine too")
    for leftover in (".pass-00003.1a2b3c4d.new", ".best.old"):
        (project.folder / "out" / leftover).mkdir()

    log = project.train("--num_passes=1", "--init_model_path=out/pass-00002")
    assert "out/earlier-run-1" in log
    assert contents(project, "out/earlier-run-1") == before
    assert names_in(project) == ["earlier-run-1", "metrics.jsonl", "pass-00000", "readme"]
    assert "Pass=1 " in project.train("--resume")


def test_a_run_that_fails_before_it_trains_changes_nothing(project):
    project.train()
    before = contents(project)
    project.before_yield("x.pop()")
    assert "north, sample 1" in project.refusal()
    assert contents(project) == before


@pytest.mark.parametrize("flags", [[], ["--init_model_path=out/pass-00000"]])
def test_start_pass_moves_aside_only_what_it_outdates(project, flags):
    project.train("--num_passes=3")
    records = read_metrics(project.folder / "out")
    project.train("--start_pass=1", "--num_passes=1", *flags)
    assert names_in(project) == ["earlier-run-1", "metrics.jsonl", "pass-00000", "pass-00001"]
    assert names_in(project, "out/earlier-run-1") == ["metrics.jsonl", "pass-00001", "pass-00002"]
    assert read_metrics(project.folder / "out/earlier-run-1") == records


def test_only_files_that_the_run_wrote_are_deleted(project):
    flags = ["--saving_period=2", "--keep_last=1"]
    project.train("--num_passes=1")
    project.train("--start_pass=1", "--num_passes=1", *flags)
    assert names_in(project) == ["metrics.jsonl", "pass-00000", "pass-00001"]

    project.write("out/pass-00001/notes.txt", "mine")
    project.train("--start_pass=1", "--num_passes=5", "--resume", *flags)
    assert names_in(project) == ["metrics.jsonl", "pass-00000", "pass-00001", "pass-00005"]
    assert names_in(project, "out/pass-00001") == ["notes.txt"]


def test_a_save_dir_means_its_best_checkpoint_or_else_its_newest(project):
    project.train("--num_passes=3", "--monitor=cost:max")
    for command in (
        ["predict", "--model_dir=out"],
        ["merge_model", "--model_dir=out", "--model_file=merged"],
        ["train", "--job=test", "--init_model_path=out"],
        ["train", "--job=test", "--save_dir=out"],
        ["check", "config.py", "--init_model_path=out"],
    ):
        assert loaded_by(project, *command) == "out/best"
    assert loaded_by(project, *project.train_arguments("--resume")) == "out/pass-00002"

    (project.folder / "out/best/resume.state").write_bytes(b"")
    assert "out/best/resume.state" in project.run("predict", "--model_dir=out").stderr
    shutil.rmtree(project.folder / "out/best")
    (project.folder / "out/pass-00001/resume.state").write_bytes(b"")
    assert loaded_by(project, "predict", "--model_dir=out") == "out/pass-00002"
    shutil.rmtree(project.folder / "out/pass-00002")
    assert "pass-00001/resume.state" in project.refusal("--resume")


def test_a_folder_with_parameters_of_its_own_is_no_save_dir(project):
    for name, data in project.trained().items():
        (project.folder / "out" / name).write_bytes(data)
    assert loaded_by(project, *project.train_arguments("--init_model_path=out")) == "out"


def test_a_run_that_goes_on_keeps_its_best_up_to_date(project):
    project.train("--num_passes=1", "--keep_best")
    project.write("out/best/notes.txt", "mine")
    project.train("--num_passes=4", "--resume")
    assert (project.folder / "out/best/notes.txt").read_text() == "mine"
    tests = [r.metrics["cost"] for r in read_metrics(project.folder / "out") if r.kind == "test"]
    best = tests.index(min(tests))
    assert best > 0
    assert project.saved("out/best") == project.saved(f"out/pass-0000{best}")
