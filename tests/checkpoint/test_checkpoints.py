"""Saving, loading, resuming, and the formats that users have stored."""

import fcntl
import random
import re
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PADDLE, assert_mentions, progress_lines

from paddle.proto.TrainerConfig_pb2 import TrainerConfig

FIXTURES = Path(__file__).parents[1] / "fixtures"


def make_stateful(project):
    """Everything whose state a resumed run has to bring back."""
    project.edit("range(1, 13)", "range(1, 201)")
    project.edit(
        "learning_method=MomentumOptimizer(0.5)",
        "learning_method=RMSPropOptimizer(), model_average=ModelAverage(0.3, 40),"
        "regularization=L2Regularization(0.01),"
        "learning_rate_decay_a=0.01, learning_rate_decay_b=0.5",
    )
    project.edit("size=5)", "size=5, param_attr=ParamAttr(sparse_update=True))")
    project.edit("size=6)", "size=6, layer_attr=ExtraAttr(drop_rate=0.3))")
    project.before_yield("x[0] += random.random()")


def run_and_stop(project, flags, batches, stop_signal):
    """Stops the run soon after so many batches. A small pipe keeps it from getting far ahead."""
    command = [PADDLE, *project.train_arguments(*flags)]
    with subprocess.Popen(command, cwd=project.folder, stderr=subprocess.PIPE, bufsize=0) as run:
        fcntl.fcntl(run.stderr, fcntl.F_SETPIPE_SZ, 4096)
        log = ""
        for line in run.stderr:
            log += line.decode()
            if b"]  Batch=" in line and (batches := batches - 1) == 0:
                run.send_signal(stop_signal)
    return run.returncode, log


@pytest.mark.parametrize(
    "pooling, extra",
    [("pool_size=50", []), ("cache=1", ["--saving_period_by_batches=30", "--test_period=7"])],
)
def test_a_run_that_is_stopped_again_and_again_ends_like_an_unbroken_one(project, pooling, extra):
    make_stateful(project)
    project.edit("should_shuffle=False", pooling)
    flags = ["--num_passes=3", "--trainer_count=2", "--log_period=1", "--resume", *extra]
    unbroken = project.train(*flags, "--save_dir=unbroken")

    rng, logs = random.Random(1), []
    while True:
        stop_signal = rng.choice([signal.SIGTERM, signal.SIGINT])
        status, log = run_and_stop(project, flags, rng.randint(1, 40), stop_signal)
        logs.append(log)
        if status == 0:
            break
        assert status == 128 + stop_signal, log
        assert "--resume" in log

    assert len(logs) > 4
    assert project.saved("out/pass-00002") == project.saved("unbroken/pass-00002")
    training_lines = [
        [line for line in progress_lines(log) if "Batch=" in line]
        for log in ("".join(logs), unbroken)
    ]
    assert training_lines[0] == training_lines[1]
    assert not list(project.folder.glob("out/*stopped"))


def test_resume_stops_at_the_same_total(project):
    want = project.trained("--save_dir=out")
    project.train("--save_dir=again", "--num_passes=1")
    assert "Pass=0" not in project.train("--save_dir=again", "--resume")
    assert "Pass=" not in project.train("--save_dir=again", "--resume")
    assert project.saved("again/pass-00001") == want


def test_resume_keeps_to_the_latest_run_in_a_used_folder(project):
    project.train("--num_passes=3")
    project.train("--num_passes=1", "--seed=2")
    assert "Pass=1 " in project.train("--config=", "--num_passes=3", "--seed=2", "--resume")


def test_a_run_seeded_by_the_clock_resumes_exactly(project):
    project.before_yield("x[0] += random.random()")
    flags = ["--seed=0", "--num_passes=1", "--saving_period_by_batches=2"]
    project.train(*flags)
    want = project.saved("out/pass-00000")
    shutil.rmtree(project.folder / "out/pass-00000")
    project.train(*flags, "--resume")
    assert project.saved("out/pass-00000") == want


def test_a_pass_cannot_go_on_with_other_batches(project):
    project.train("--num_passes=1", "--saving_period_by_batches=2")
    shutil.rmtree(project.folder / "out/pass-00000")
    assert "--seed" in project.refusal("--resume", "--seed=-2")
    project.before_yield("x[0] += 1", only=("north", 2))
    assert_mentions(project.refusal("--resume"), "train.list", "changed", "--init_model_path")
    project.edit("batch_size=4", "batch_size=2")
    assert "batch_size" in project.refusal("--resume")


def test_carried_state_and_the_figures_of_tests_resume_exactly(project):
    project.edit("dense_vector(3)", "dense_vector_sequence(3)")
    project.edit("input=[x, word]", "input=[last_seq(recurrent_layer(x)), word]")
    project.edit("batch_size=4", "batch_size=1, model_average=ModelAverage(0.5)")
    project.before_yield("x[0] += random.random(); sample['x'] = [x, x]")
    flags = ["--num_passes=1", "--test_period=5", "--log_period=4", "--average_test_period=8"]

    def figures(log):
        return re.findall(r"\]  ((?:Pass=|Batch=|Test |Averaged ).*)", log)

    unbroken = project.train(*flags, "--prev_batch_state", "--save_dir=unbroken")
    third_test = "open('tests', 'a').write('.') and os.path.getsize('tests') == 3"
    project.before_yield(f"{third_test} and os.kill(os.getppid(), 15)", only=("west", 1))
    stopped = project.run(*project.train_arguments(*flags, "--prev_batch_state"))
    assert (stopped.returncode, stopped.stderr.count(" Test ")) == (143, 2)
    assert figures(stopped.stderr + project.train(*flags, "--resume")) == figures(unbroken)
    assert project.saved("out/pass-00000") == project.saved("unbroken/pass-00000")


def test_bad_test_data_does_not_cost_the_pass(project):
    project.before_yield("x.pop()", only=("west", 3))
    assert "west, sample 3" in project.refusal()
    assert project.saved("out/pass-00000")


def test_only_start_pass_alone_reads_the_resume_file(project):
    exact = project.trained()
    second_pass = ["--start_pass=1", "--num_passes=1"]
    assert project.trained(*second_pass) == exact
    afresh = project.trained(*second_pass, "--init_model_path=out/pass-00000")
    assert afresh != exact

    (project.folder / "out/pass-00000/resume.state").unlink()
    assert "start afresh, as in v1" in project.train(*second_pass)
    assert project.saved() == afresh


def test_another_optimizer_starts_from_the_parameters_and_warns(project):
    project.train()
    project.edit("MomentumOptimizer(0.5)", "AdamOptimizer()")
    assert "another optimizer" in project.train("--start_pass=2")


@pytest.mark.parametrize(
    "damage, fact",
    [
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[:9], "cut short"),
        (lambda data: b"x" + data[1:], "not a resume file"),
        (lambda data: data[:8] + struct.pack("<I", 99) + data[12:], "version 99"),
        (lambda data: data[:12] + struct.pack("<I", 2**31) + data[16:], "cut short"),
    ],
)
def test_a_damaged_resume_file_is_refused(project, damage, fact):
    project.train()
    path = project.folder / "out/pass-00001/resume.state"
    path.write_bytes(damage(path.read_bytes()))
    assert_mentions(project.refusal("--start_pass=2"), "pass-00001/resume.state", fact)


def test_a_checkpoint_of_resume_format_1_goes_on_as_it_did(project):
    shutil.copytree(FIXTURES / "resume_1", project.folder, dirs_exist_ok=True)
    log = project.train("--resume", "--num_passes=1")
    assert "afresh" not in log
    for name in project.saved("expected"):
        got, want = project.values(f"out/pass-00000/{name}"), project.values(f"expected/{name}")
        np.testing.assert_allclose(got, want, atol=1e-4)


def predicted_values(text):
    return np.loadtxt(text.splitlines(), delimiter=",", skiprows=1)


@pytest.mark.parametrize("fixture", ["words_1", "words_2"])
def test_a_stored_checkpoint_gives_the_answers_that_it_gave(project, fixture):
    """The provider numbers its words by a dict's order, and divides as Python 2 does."""
    shutil.copytree(FIXTURES / fixture, project.folder, dirs_exist_ok=True)
    done = project.run("predict", "--model_dir=out", "--top_k=0")
    assert done.returncode == 0, done.stderr
    want = predicted_values((project.folder / "predictions.csv").read_text())
    np.testing.assert_allclose(predicted_values(done.stdout), want, atol=1e-5)

    for passes in (2, 3):  # The second goes on from a checkpoint of today's.
        project.train("--resume", f"--num_passes={passes}")
    for name in project.saved("expected"):
        got, want = project.values(f"out/pass-00002/{name}"), project.values(f"expected/{name}")
        np.testing.assert_allclose(got, want, atol=1e-4)


def test_a_parameters_name_stays_a_name(project):
    project.edit("size=6)", 'size=6, bias_attr=ParamAttr(name="../b"))')
    project.train()
    assert (project.folder / "out/pass-00001/..%2Fb").is_file()
    project.train("--job=test", "--init_model_path=out/pass-00001")
    project.edit("../b", "done")
    assert "'done'" in project.refusal()


def test_the_config_can_come_from_the_checkpoint(project):
    project.train()
    (project.folder / "config.py").unlink()
    assert "Pass=2 " in project.train("--config=", "--start_pass=2", "--num_passes=1")
    assert "Pass=0 " in project.train(
        "--config=", "--job=test", "--init_model_path=out/pass-00001/"
    )


def test_save_only_one_spares_the_last_whole_pass_until_the_next(project):
    log = project.train("--save_only_one", "--saving_period_by_batches=2")
    assert log.index("pass-00001-002") < log.index("pass-00001\n") < log.index("delete dir")
    assert not (project.folder / "out/pass-00000").exists()
    assert (project.folder / "out/pass-00000-001").exists()


@pytest.mark.parametrize(
    "flags, facts",
    [
        (["--init_model_path=absent", "--load_missing_parameter_strategy=rand"], ["absent"]),
        (["--init_model_path=."], ["_vector.w0", "250 values"]),
        (["--start_pass=4"], ["out/pass-00003"]),
        (["--job=test", "--test_pass=1"], ["out/pass-00001"]),
        (["--job=test"], ["--init_model_path", "--test_pass"]),
    ],
)
def test_a_missing_model_is_named(project, flags, facts):
    assert_mentions(project.refusal(*flags), *facts)


@pytest.mark.parametrize("config_flags", [[], ["--config_file=config.py"]])
def test_merge_model_packs_the_config_and_the_files_in_order(project, config_flags):
    files = project.trained()
    done = project.run(
        "merge_model", "--model_dir=out/pass-00001", "--model_file=all", *config_flags
    )
    assert done.returncode == 0, done.stderr
    merged = (project.folder / "all").read_bytes()
    end = 8 + struct.unpack_from("<q", merged)[0]
    parameters = TrainerConfig.FromString(merged[8:end]).model_config.parameters
    assert merged[end:] == b"".join(files[parameter.name] for parameter in parameters)
