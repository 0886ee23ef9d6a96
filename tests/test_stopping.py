"""Early stopping, the best pass, and which checkpoints stay."""

import pytest
from conftest import assert_mentions

from paddle.metrics import read_metrics

# What `level` is in each pass's test, whatever the model does.
LEVELS = [5, 3, 4, 2.5, 6, 7, 1, 8]


def script_the_level(project):
    """The training provider counts passes in a file, since a resumed run has a new process."""
    project.edit("outputs(", "sum_evaluator(x, name='level')\noutputs(")
    project.edit("(0.5)", "(0.5), model_average=ModelAverage(0.5)")
    project.edit(
        "    rng = ",
        "    if entry == 'north': open('passes', 'a').write('.')\n"
        "    now = os.path.getsize('passes') - 1\n    rng = ",
    )
    project.before_yield(f"if entry == 'west': x[:] = [{LEVELS}[now], 0, 0]")


def folders(project, save_dir="out"):
    return sorted(path.name for path in (project.folder / save_dir).iterdir() if path.is_dir())


@pytest.mark.parametrize(
    "flags, best, last",
    [
        (["--monitor=level:min", "--patience=2"], 3, 5),
        (["--monitor=level:min", "--patience=2", "--min_delta=1"], 1, 3),
        (["--monitor=level:max", "--patience=3"], 0, 3),
        (["--monitor=level:min"], 6, 7),
    ],
)
def test_the_run_stops_when_patience_runs_out(project, flags, best, last):
    script_the_level(project)
    log = project.train("--num_passes=8", *flags)
    assert folders(project)[-1] == f"pass-0000{last}"
    assert project.saved("out/best") == project.saved(f"out/pass-0000{best}")
    assert f"The best is pass {best}, where level is {LEVELS[best]}. It is in ./out/best" in log
    assert log.split(" Test ")[1].splitlines()[1].endswith("out/pass-00000")


def test_a_run_that_has_stopped_is_saved_and_stays_stopped(project):
    script_the_level(project)
    flags = ["--num_passes=8", "--monitor=level:min", "--saving_period=4", "--resume"]
    project.train(*flags, "--patience=2")
    assert folders(project) == ["best", "pass-00000", "pass-00004", "pass-00005"]
    assert "Pass=" not in project.train(*flags, "--patience=2")
    assert "The best is pass 6" in project.train(*flags, "--patience=3")


def test_a_test_that_a_signal_cuts_short_is_made_up_for(project):
    script_the_level(project)
    flags = ["--num_passes=8", "--monitor=level:min", "--patience=2", "--log_period=4", "--resume"]
    project.train(*flags, "--save_dir=unbroken")
    (project.folder / "passes").unlink()

    stop = "os.mkdir('stopped'); os.kill(os.getppid(), 15)"
    project.before_yield(
        f"if (now, entry) == (3, 'west') and not os.path.exists('stopped'): {stop}"
    )
    stopped = project.run(*project.train_arguments(*flags))
    assert (stopped.returncode, stopped.stderr.count(" Test ")) == (143, 3)
    project.write("passes", "....")  # The provider may have begun the next.
    project.train(*flags)

    assert folders(project) == folders(project, "unbroken")
    for name in ("best", "pass-00005"):
        assert project.saved(f"out/{name}") == project.saved(f"unbroken/{name}")
    ours, theirs = (
        [(r.kind, r.step, r.metrics) for r in read_metrics(project.folder / run)]
        for run in ("out", "unbroken")
    )
    assert ours == theirs


def test_an_evaluator_knows_which_way_is_better(project):
    project.train("--num_passes=6", "--monitor=classification_error_evaluator")
    tests = [r for r in read_metrics(project.folder / "out") if r.kind == "test"]
    errors = [r.metrics["classification_error_evaluator"] for r in tests]
    assert min(errors) < max(errors)
    assert project.saved("out/best") == project.saved(f"out/pass-0000{errors.index(min(errors))}")


def test_winding_a_run_back_winds_its_best_back(project):
    script_the_level(project)
    project.train("--num_passes=4", "--monitor=level:min")
    log = project.train("--start_pass=2", "--num_passes=1", "--monitor=level:min")
    assert "The best is pass 1, where level is 3. It is in ./out/best" in log
    assert project.saved("out/best") == project.saved("out/pass-00001")
    assert project.saved("out/earlier-run-1/best") == project.saved("out/earlier-run-1/pass-00003")


def test_only_the_newest_checkpoints_stay(project):
    (project.folder / "out/pass-notes").mkdir(parents=True)
    project.train("--num_passes=3", "--keep_last=3", "--saving_period_by_batches=4")
    assert folders(project) == ["pass-00001", "pass-00002", "pass-00002-001", "pass-notes"]
    project.train("--num_passes=2", "--keep_last=1", "--keep_best")
    assert folders(project) == ["best", "earlier-run-1", "pass-00001", "pass-notes"]
    assert folders(project, "out/earlier-run-1") == ["pass-00001", "pass-00002", "pass-00002-001"]


@pytest.mark.parametrize(
    "test_list, flags, facts",
    [
        ('"test.list"', ["--monitor=auc"], ["auc", "cost, level, classification_error"]),
        ('"test.list"', ["--monitor=level"], ["level:min or level:max"]),
        ('"test.list"', ["--keep_last=2", "--save_only_one"], ["--keep_last", "--save_only_one"]),
        ("None", ["--patience=1"], ["--patience", "test data"]),
        ("[]", ["--patience=1"], ["no test samples"]),
    ],
)
def test_what_cannot_be_judged_is_refused(project, test_list, flags, facts):
    script_the_level(project)
    project.edit('"test.list"', test_list)
    assert_mentions(project.refusal(*flags), *facts)


STATED = 'run_settings(num_passes=8, monitor="level:min", patience=2, keep_last=1, save_dir="own")'


@pytest.mark.parametrize(
    "flags, expected",
    [
        ([], "best pass-00005"),
        (["--min_delta=1", "--keep_last=2"], "best pass-00002 pass-00003"),
        (["--monitor=level:max", "--nokeep_best"], "pass-00002"),
        (["--patience=0", "--save_only_one"], "best pass-00007"),
        (["--num_passes=2", "--keep_last=0"], "best pass-00000 pass-00001"),
    ],
)
def test_a_config_can_state_the_run_and_flags_win(project, flags, expected):
    script_the_level(project)
    project.edit("outputs(", f"{STATED}\noutputs(")
    done = project.run("train", "--config=config.py", *flags)
    assert done.returncode == 0, done.stderr
    assert folders(project, "own") == expected.split()


def test_a_run_that_its_config_states_resumes(project):
    project.edit(
        "outputs(", "run_settings(num_passes=4, saving_period=3, save_dir='own')\noutputs("
    )
    project.train("--num_passes=4")
    assert folders(project) == ["pass-00000", "pass-00003"]
    for flag in ("--num_passes=2", "--resume"):
        assert project.run("train", "--config=config.py", flag).returncode == 0
    assert project.saved("own/pass-00003") == project.saved("out/pass-00003")


@pytest.mark.parametrize(
    "setting", ["num_passes=0", "patience=-1", "min_delta=-1", "saving_period=0", "save_dir=3"]
)
def test_a_run_setting_out_of_range_is_refused(project, setting):
    project.edit("outputs(", f"run_settings({setting})\noutputs(")
    assert_mentions(project.refusal(), "config.py", setting.partition("=")[0])


@pytest.mark.parametrize(
    "ending, status", [("pass", 0), ("os.kill(os.getppid(), 15)", 143), ("1 / 0", 1)]
)
def test_the_best_of_quick_unsaved_passes_is_there_however_the_run_ends(project, ending, status):
    script_the_level(project)
    flags = ["--num_passes=6", "--monitor=level:min"]
    project.train(*flags, "--save_dir=every")
    (project.folder / "passes").unlink()
    project.before_yield(f"now == 5 and exec({ending!r})", only=("west", 1))
    done = project.run(*project.train_arguments(*flags, "--saving_period=100"))
    assert done.returncode == status, done.stderr
    assert project.saved("out/best") == project.saved("every/pass-00003")
    assert not [name for name in folders(project) if name.startswith(".")]
