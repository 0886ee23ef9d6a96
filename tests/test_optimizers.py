"""AdamW, warm-up, clipping by norm and gradient accumulation, through the command."""

import re

import numpy as np
import pytest
from conftest import assert_mentions, progress_lines

METHOD = "MomentumOptimizer(0.5)"
MODERN = (
    "AdamWOptimizer(0.1, epsilon=0.01), warmup_samples=10, max_gradient_norm=0.5, "
    "learning_rate_schedule='cosine', learning_rate_decay_a=40, learning_rate_decay_b=0.01"
)
TEST_GPUS = {"PADDLE_GPU_BACKEND": "libpaddle_test_gpu.so", "PADDLE_TEST_GPUS": "2"}

# Sequences, dropout, a sparse table that is also read whole, and a weight of deferred GEMMs.
LAYERS = """\
table = ParamAttr(name="_table", sparse_update=True)
steps = dropout_layer(embedding_layer(data_layer("steps", 50), 5, param_attr=table), 0.3)
tied = mixed_layer(50, input=trans_full_matrix_projection(word, param_attr=table))
hidden = fc_layer([hidden, tied, last_seq(simple_gru(steps, 4))], 1025)
hidden = fc_layer(hidden, 1025, layer_attr=ExtraAttr(drop_rate=0.3))
scores = """


def figures(log):
    return [float(x) for x in re.findall(r"=(-?[\d.]+)", " ".join(progress_lines(log)))]


def first_step(project, *flags):
    """Each parameter before and after one batch."""
    project.edit("batch_size=4", "batch_size=24")
    project.edit("learning_rate=0.05", "learning_rate=get_config_arg('rate', float)")
    for rate in (0, 0.5):
        project.train("--num_passes=1", f"--config_args=rate={rate}", f"--save_dir={rate}", *flags)
    return {
        name: [project.values(f"{rate}/pass-00000/{name}") for rate in (0, 0.5)]
        for name in project.saved("0/pass-00000")
    }


def test_adamw_decays_matrices_and_filters_but_no_bias_or_gain(project):
    project.edit(METHOD, "AdamWOptimizer(0.2, epsilon=1e30)")  # The step itself is 0.
    project.edit(
        "scores = ",
        "one = ParamAttr(initial_mean=1, initial_std=0)\n"
        "image = img_conv_layer(fc_layer(hidden, 9), 2, 2, 'conv', num_channels=1, bias_attr=one)\n"
        "hidden = fc_layer(batch_norm_layer(image, name='norm', bias_attr=one), 1, name='thin')\n"
        "scores = ",
    )
    steps = first_step(project)
    for name in ("_vector.w0", "_hidden.w1", "_conv.w0"):
        np.testing.assert_allclose(steps[name][1], 0.9 * steps[name][0], rtol=1e-6, err_msg=name)
    for name in ("_conv.wbias", "_norm.w0", "_norm.wbias", "_thin.w0"):
        assert steps[name][0].all()
        np.testing.assert_array_equal(*steps[name], err_msg=name)


@pytest.mark.parametrize("flags", [[], ["--use_gpu", "--parallel_nn", "--trainer_count=2"]])
def test_the_norm_is_of_all_trained_parameters_wherever_they_are(project, flags):
    project.environment |= TEST_GPUS
    project.edit(METHOD, "MomentumOptimizer(), max_gradient_norm=0.01, warmup_samples=96")
    project.edit("size=6)", "size=6, layer_attr=ExtraAttr(device=-1))")
    project.edit("size=3, act", "size=3, param_attr=ParamAttr(is_static=True), act")
    step = np.concatenate([new - old for old, new in first_step(project, *flags).values()])
    assert np.linalg.norm(step) == pytest.approx(0.5 * (24 / 96) * 0.01 * 24, rel=1e-4)


def test_adagrad_warms_up_too(project):
    project.edit(METHOD, "AdaGradOptimizer(), warmup_samples=96")
    old, new = first_step(project)["_scores.wbias"]
    np.testing.assert_allclose(abs(new - old), 0.5 / 4, rtol=1e-3)


def test_micro_batches_equal_the_whole_batch(project):
    project.environment |= TEST_GPUS
    project.edit(METHOD, f"{MODERN}, micro_batch_size=get_config_arg('part', int, 0) or None")
    project.edit("batch_size=4, learning_rate=0.05", "batch_size=7, learning_rate=0.002")
    project.edit("decay_b=0.01", "decay_b=0")
    project.edit("scores = ", LAYERS)
    project.edit("TYPES = {", 'TYPES = {"steps": integer_value_sequence(50), ')
    project.before_yield('sample["steps"] = [rng.randrange(50) for _ in range(number)]')
    project.edit("range(1, 13)", "range(1, 6)")
    log = project.train("--log_period=1", "--save_dir=whole")
    for flags in (
        ["--config_args=part=1"],
        ["--config_args=part=3", "--trainer_count=2"],  # One replica idles in the last part.
        ["--config_args=part=3", "--trainer_count=2", "--use_gpu"],
    ):
        assert figures(project.train("--log_period=1", *flags)) == pytest.approx(figures(log), 1e-3)
        for name in project.saved():
            values = [project.values(f"{run}/pass-00001/{name}") for run in ("out", "whole")]
            np.testing.assert_allclose(*values, atol=1e-5, err_msg=f"{name} {flags}")


def test_parts_are_cut_by_the_providers_batch_size_and_tests_use_them_too(project):
    project.edit("batch_size=4", "batch_size=9, micro_batch_size=3")
    project.edit("False)", "False, calc_batch_size=lambda sample: WEIGHTS.pop(0))")
    project.edit("TYPES = ", "WEIGHTS = [1, 2, 4, 1, 1] * 9\nTYPES = ")
    project.edit("range(1, 13)", "range(1, 6)")
    project.edit(
        "outputs(",
        "seqtext_printer_evaluator(maxid_layer(scores), 'ids')\nprint_layer(x)\noutputs(",
    )
    project.write("train.list", "north\n")
    log = project.train("--num_passes=1")
    printed = re.findall(r"layer=x[^\n]*\n((?:-?\d.*\n)+)", log)
    assert [len(rows.splitlines()) for rows in printed] == [2, 1, 2, 2, 1, 2], log
    numbers = [line.split()[0] for line in (project.folder / "ids").read_text().splitlines()]
    assert numbers[:5] == list("01234")


def test_threads_and_resuming_change_no_bit(project):
    project.environment["PADDLE_SPLIT_ALL_WORK"] = "1"
    project.edit(METHOD, f"{MODERN}, micro_batch_size=3")
    project.edit("size=5)", "size=300, param_attr=ParamAttr(sparse_update=True))")
    project.edit("size=6)", "size=100)")
    unbroken = project.trained("--threads=1")
    project.train("--num_passes=1", "--threads=3")
    assert project.trained("--resume", "--threads=8") == unbroken


def test_batch_norm_gets_a_warning_and_the_right_gradient_in_micro_batches(project):
    project.edit("batch_size=4", "batch_size=12, micro_batch_size=6")
    project.edit(
        "scores = ", "hidden = batch_norm_layer(hidden, TanhActivation(), 'norm')\nscores = "
    )
    assert "layer 'norm' normalizes each part" in project.train("--num_passes=1")
    project.check_gradients()


def test_a_bad_value_in_an_early_part_is_traced_to_its_layer(project):
    project.edit("batch_size=4", "batch_size=4, micro_batch_size=1")
    project.edit("size=6)", "size=6, act=SquareActivation())")
    project.before_yield("x[0] = 1e30", only=("north", 2))
    assert_mentions(project.refusal(), "batch 1", "'hidden'", "not finite")


@pytest.mark.parametrize(
    ("setting", "fact"),
    [
        ("AdamWOptimizer(-1)", "weight_decay is -1"),
        ("AdamWOptimizer(beta2=1)", "beta2 is 1"),
        ("AdamWOptimizer(epsilon=0)", "epsilon is 0"),
        ("None, warmup_samples=-1", "warmup_samples is -1"),
        ("None, warmup_samples=0.1", "warmup_samples must be a whole number"),
        ("None, max_gradient_norm=-1", "max_gradient_norm is -1"),
        ("None, micro_batch_size=0", "micro_batch_size must be 1 or more"),
        ("None, micro_batch_size=2", "--prev_batch_state"),
        ("None, learning_rate_schedule='cosine'", "learning_rate_decay_a above 0"),
    ],
)
def test_a_bad_setting_is_refused_by_name(project, setting, fact):
    project.edit(METHOD, setting)
    assert fact in project.refusal("--prev_batch_state")
