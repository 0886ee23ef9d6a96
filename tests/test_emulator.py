"""The CUDA back end on the emulator: what a step costs in launches, and what a user is told."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from conftest import PADDLE, assert_mentions, progress_lines

LIBRARY = Path(PADDLE).parent.parent / "lib/libpaddle_emulator.so"
EMULATOR = {"PADDLE_GPU_BACKEND": str(LIBRARY), "OPENBLAS_NUM_THREADS": "1"}

pytestmark = pytest.mark.skipif(not LIBRARY.exists(), reason="there is no CUDA toolkit")


@pytest.fixture
def emulated(project):
    project.environment |= EMULATOR
    return project


def steps_of(workload, folder, passes, gpus=1):
    """The trace of each step of a benchmark's workload, with the kernels themselves skipped."""
    trace = folder / "trace"
    settings = {"PADDLE_EMULATOR_DRY": "1", "PADDLE_EMULATOR_TRACE": str(trace)}
    flags = [f"--config_args=workload={workload}", f"--num_passes={passes}", "--log_period=1000"]
    flags += ["--use_gpu", f"--trainer_count={gpus}", f"--save_dir={folder}/out"]
    done = subprocess.run(
        [PADDLE, "train", "--config=config.py", "--saving_period=1000", *flags],
        cwd=Path(__file__).parent.parent / "benchmark",
        env={**os.environ, **EMULATOR, **settings, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    steps, updates = [[]], 0
    for event in trace.read_text().splitlines():
        steps[-1].append(event.split()[0])
        updates += "DenseUpdate" in event
        if updates == gpus:
            steps.append([])
            updates = 0
    return steps[:-1]


def steady(steps, batches):
    """The most of each event in a step of the last pass, but for the one after its log line."""
    most = Counter()
    for step in steps[1 - batches :]:
        most |= Counter(step)
    return most


def launches(counts):
    return counts["launch"] + counts["replay"] + counts["memset"] + counts["copy"]


@pytest.mark.parametrize(("workload", "limit"), [("lstm", 30), ("seq2seq", 60)])
def test_sequences_of_any_length_take_few_launches(tmp_path, workload, limit):
    counts = steady(steps_of(workload, tmp_path, passes=5), batches=6)
    assert 0 < launches(counts) <= limit, counts
    assert counts["upload"] <= 4 and counts["capture"] == counts["download"] == 0, counts


def test_resnet_runs_as_graphs(tmp_path):
    counts = steady(steps_of("resnet", tmp_path, passes=3), batches=4)
    assert counts["launch"] <= 3 and 0 < counts["replay"] <= 2, counts
    assert counts["capture"] == counts["wait"] == 0, counts


def test_resnet_on_four_gpus_reduces_buckets_during_the_backward_pass(tmp_path):
    steps = steps_of("resnet", tmp_path, passes=3, gpus=4)
    counts = steady(steps, batches=4)
    assert counts["download"] == counts["wait"] == 0, counts
    assert 2 <= counts["allreduce"] <= 8 and counts["broadcast"] == 1, counts
    # Some thread has more of its backward pass to launch after the first all-reduce.
    reductions = [i for i, event in enumerate(steps[-1]) if event == "allreduce"]
    assert "replay" in steps[-1][reductions[0] : reductions[-1]]


def test_shapes_that_repeat_only_by_chance_are_not_captured(tmp_path):
    steps = steps_of("ctr", tmp_path, passes=4)
    assert len(steps) == 800
    assert sum(step.count("capture") for step in steps) <= 10


def test_evaluators_and_structured_losses_never_wait_in_a_step(emulated):
    emulated.edit('"word": integer_value(50)', '"word": integer_value_sequence(50)')
    emulated.edit('"label": integer_value(3)', '"label": integer_value_sequence(3)')
    emulated.edit("rng.randrange(50)", "[rng.randrange(50) for _ in range(number)]")
    emulated.edit('"label": label}', '"label": [(label + i) % 2 for i in range(number)]}')
    emulated.edit("input=[x, word]", "input=[expand_layer(x, word), word]")
    emulated.edit(
        'outputs(classification_cost(input=scores, label=data_layer(name="label", size=3)))',
        'label = data_layer(name="label", size=3)\n'
        "auc_evaluator(scores, label)\n"
        "precision_recall_evaluator(scores, label)\n"
        "shared = ParamAttr('_crf')\n"
        "chunk_evaluator(crf_decoding_layer(scores, 3, param_attr=shared), label, 'IOB', 1)\n"
        "ctc_error_evaluator(scores, label)\n"
        "ctc = warp_ctc_layer(fc_layer(hidden, 4, LinearActivation()), label, blank=3)\n"
        "outputs(crf_layer(scores, label, 3, param_attr=shared), ctc)",
    )
    on_cpu = emulated.train("--log_period=6")
    emulated.environment["PADDLE_EMULATOR_TRACE"] = "trace"
    on_gpu = emulated.train("--log_period=6", "--use_gpu")
    steps = (emulated.folder / "trace").read_text().split("DenseUpdate")
    assert len(steps) == 13 and not any("download" in step for step in steps[1:6])
    figures = [
        re.findall(r"=(-?[\d.]+)", " ".join(progress_lines(log))) for log in (on_cpu, on_gpu)
    ]
    np.testing.assert_allclose(*np.array(figures, float), rtol=1e-4)


@pytest.mark.parametrize("gpus", [1, 2])
def test_clipping_by_norm_and_micro_batches_never_wait_in_a_step(emulated, gpus):
    settings = "AdamWOptimizer(epsilon=0.01), max_gradient_norm=0.5, micro_batch_size=3"
    emulated.edit("MomentumOptimizer(0.5)", settings)
    emulated.edit("size=5)", "size=5, param_attr=ParamAttr(sparse_update=True))")
    on_cpu = emulated.trained("--log_period=6")
    emulated.environment["PADDLE_EMULATOR_TRACE"] = "trace"
    emulated.train("--log_period=6", "--use_gpu", f"--trainer_count={gpus}")
    updates = (emulated.folder / "trace").read_text().split("DenseUpdate")
    steps = "".join(updates[gpus : 6 * gpus])
    assert steps.count("DenseSquares") == 5 * gpus and "download" not in steps
    for name, values in on_cpu.items():
        want = np.frombuffer(values, np.float32, offset=16)
        np.testing.assert_allclose(emulated.values(f"out/pass-00001/{name}"), want, atol=1e-5)


def test_fusing_launches_changes_no_bit(emulated):
    emulated.edit('"word": integer_value(50)', '"word": integer_value_sequence(50)')
    emulated.edit("rng.randrange(50)", "[rng.randrange(50) for _ in range(number)]")
    emulated.edit("input=[x, word]", "input=[x, last_seq(simple_lstm(simple_gru2(word, 4), 20))]")
    fused = emulated.trained("--use_gpu")
    assert fused == emulated.trained("--use_gpu", "--replay_steps=false")
    emulated.environment["PADDLE_EMULATOR_MAJOR"] = "7"
    assert "cooperative" not in emulated.train("--use_gpu")
    assert emulated.saved() == fused


@pytest.mark.parametrize(
    ("setting", "fact"),
    [
        ({"PADDLE_TEST_GPUS": "-1"}, "driver is too old"),
        ({"PADDLE_EMULATOR_MAJOR": "6"}, "PADDLE_CUDA_ARCHITECTURES"),
    ],
)
def test_a_gpu_that_cannot_be_used_gets_a_warning(emulated, setting, fact):
    emulated.environment |= setting
    done = emulated.run("train", "--config=config.py", "--num_passes=1")
    assert done.returncode == 0
    assert_mentions(done.stderr, "*****", "will NOT use it", fact, "Using the CPU")


def test_a_machine_without_a_gpu_gets_no_warning(emulated):
    emulated.environment["PADDLE_TEST_GPUS"] = "0"
    log = emulated.run("train", "--config=config.py", "--num_passes=1").stderr
    assert "Using the CPU" in log and "NOT" not in log


def test_tensor_cores_are_used_only_when_asked_for(emulated):
    emulated.edit(
        "scores = ", "hidden = fc_layer(fc_layer(hidden, 600), 601, name='wide')\nscores = "
    )
    emulated.edit("learning_rate=0.05", "learning_rate=0.001")

    def wide(*flags):
        emulated.train("--num_passes=1", *flags)
        return emulated.values("out/pass-00000/_scores.w0")

    exact = wide()
    errors = [
        np.abs(wide("--use_gpu", f"--precision={name}") - exact).max()
        for name in ("float32", "tf32", "bf16")
    ]
    assert 10 * errors[0] < errors[1] < errors[2] / 3 < 1e-4, errors
    emulated.environment["PADDLE_EMULATOR_MAJOR"] = "7"
    assert_mentions(emulated.refusal("--use_gpu", "--precision=tf32"), "tensor cores", "Ampere")
