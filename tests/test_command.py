"""The `paddle` command: its flags, jobs, warnings and log lines."""

import re
import subprocess

import numpy as np
import pytest
from conftest import PADDLE, assert_mentions, progress_lines

from paddle.proto.ModelConfig_pb2 import ModelConfig


@pytest.mark.parametrize(
    "flag, facts",
    [
        ("--num_pases=3", ["num_pases", "--num_passes?"]),
        ("--num_passes=three", ["num_passes"]),
        ("--epochs=3", ["--num_passes?"]),
        ("--batch_size=3", ["settings("]),
        ("--noprogres_bar", ["--noprogress_bar?"]),
        ("stray", ["stray"]),
        ("--job=fly", ["--job", "train"]),
        ("--log_period=0", ["--log_period", "1 or more"]),
        ("--saving_period=0", ["--saving_period"]),
        ("--blas=mkl", ["--blas", "openblas"]),
        ("--average_test_period=150", ["--log_period"]),
        ("--predict_output_dir=pred", ["--job=test"]),
        ("--config_args=a", ["NAME=VALUE"]),
        ("--config=absent.py", ["absent.py"]),
        ("--loadsave_parameters_in_pserver", ["--local"]),
    ],
)
def test_a_bad_flag_is_named(project, flag, facts):
    assert_mentions(project.refusal(flag), *facts)


def test_flags_can_come_from_a_file(project):
    project.write("flags", "--num_passes=1\n--log_period=3\n")
    assert len(progress_lines(project.train("--flagfile=flags"))) == 4
    project.write("flags", "--num_pases=1\n")
    assert_mentions(project.refusal("--flagfile=flags"), "num_pases")


@pytest.mark.parametrize(
    "setting, flag, from_config, from_flag",
    [
        ('save_dir="a"', "--save_dir=b", "to ./a/pass-", "to ./b/pass-"),
        (
            'init_model_path="out/pass-00000"',
            "--init_model_path=out/pass-00001",
            "from out/pass-00000",
            "from out/pass-00001",
        ),
        ('save_dir="out", start_pass=1', "--start_pass=2", "Pass=1 ", "Pass=2 "),
    ],
)
def test_a_flag_beats_the_config_only_if_it_is_given(
    project, setting, flag, from_config, from_flag
):
    project.train()
    project.edit("x = data_layer", f"Settings({setting})\nx = data_layer")
    command = ["train", "--config=config.py", "--num_passes=1"]
    assert from_config in project.run(*command).stderr
    log = project.run(*command, flag).stderr
    assert from_flag in log
    assert from_config not in log


def test_the_test_job_takes_the_configs_model(project):
    project.train()
    project.edit("x = data_layer", 'Settings(init_model_path="out/pass-00001")\nx = data_layer')
    (project.folder / "train.list").unlink()
    assert "Pass=0 samples=12 " in project.train("--job=test")


@pytest.mark.parametrize(
    "old, new, flags, fact",
    [
        ("0.05", "-0.05", [], "learning_rate is negative"),
        (
            "MomentumOptimizer(0.5)",
            "AdamOptimizer(), regularization=L2Regularization(0.1)",
            [],
            "no effect under learning method 'adam'",
        ),
        (
            "MomentumOptimizer(0.5)",
            'AdaGradOptimizer(), learning_rate_schedule="linear"',
            [],
            "no effect under learning method 'adagrad'",
        ),
        ("size=5)", "size=5, param_attr=ParamAttr(is_static=True))", [], "'_vector.w0' is static"),
        ("outputs(classification_cost(", "outputs(scores)  # ", [], "no cost layer"),
        (
            "size=6",
            'size=get_config_arg("width", int, 6)',
            ["--config_args=widht=3"],
            "never reads 'widht'",
        ),
        ('"test.list"', "[]", [], "no test samples in test_list"),
        ("x", "x", ["--feat_file=f"], "--predict_output_dir"),
    ],
)
def test_what_v1_passes_over_gets_a_warning(project, old, new, flags, fact):
    project.edit(old, new)
    assert fact in project.train(*flags)
    assert project.saved("out/pass-00000")


def test_the_save_line_follows_the_test_line_at_once(project):
    assert re.search(
        r"\]  Test samples=12 .*\n.*\] Saving parameters to ./out/pass-00001\n", project.train()
    )


def test_log_lines_have_v1s_prefix(project):
    assert re.match(r"I\d{4} \d\d:\d\d:\d\d\.\d{6} +\d+ \w+\.cpp:\d+\] Using", project.train())


@pytest.mark.parametrize(
    "flags, cure",
    [
        (["--trainer_id=1"], "mpirun"),
        (["--num_passes=0"], "paddle check"),
        (["--num_passes=2147483647", "--start_pass=1"], "--num_passes=-1"),
        (["--output=model"], "--save_dir"),
    ],
)
def test_flags_that_would_save_nothing_are_refused(project, flags, cure):
    assert_mentions(project.refusal(*flags), flags[0], cure)
    assert not (project.folder / "out").exists()


def test_divergence_names_the_batch_and_the_layer_and_saves_nothing(project):
    project.edit("size=6)", "size=6, act=SquareActivation())")
    project.before_yield("x[0] = 1e30", only=("south", 2))
    assert_mentions(project.refusal(), "pass 0, batch 4", "layer 'hidden'", "not finite")
    assert not list((project.folder / "out").iterdir())


def test_divergence_of_a_parameter_names_it(project):
    project.edit("size=6)", "size=6, bias_attr=ParamAttr(learning_rate=1e60))")
    assert_mentions(project.refusal(), "pass 0, batch 1", "'_hidden.wbias'", "not finite")


def test_a_ready_protobuf_trains_like_its_config(project):
    want = project.trained()
    project.write("config.pbtxt", project.run("dump_config", "config.py", "", "--whole").stdout)
    assert project.trained("--config=config.pbtxt") == want


@pytest.mark.parametrize("threads", [1, 3])
def test_statistics_show_a_sparse_tables_real_gradient(project, threads):
    project.edit("MomentumOptimizer(0.5)", "MomentumOptimizer()")
    project.edit("batch_size=4", "batch_size=24")
    project.edit("size=5)", "size=5, param_attr=ParamAttr(sparse_update=True))")
    log = project.train("--show_parameter_stats_period=1", f"--trainer_count={threads}")
    shown = re.findall(
        r"_vector.w0 +avg_abs_val=(\S+) +max_val=(\S+) +avg_abs_grad=(\S+) +max_grad=(\S+)", log
    )
    before, after = (project.values(f"out/pass-0000{p}/_vector.w0") for p in (0, 1))
    values, gradient = abs(after), abs(after - before) / 0.05
    want = [values.mean(), values.max(), gradient.mean(), gradient.max()]
    np.testing.assert_allclose(np.array(shown[1], float), want, rtol=1e-3)


def test_diagnostic_flags_log_and_change_nothing(project):
    project.edit("MomentumOptimizer(0.5)", "AdaGradOptimizer(), gradient_clipping_threshold=0.1")
    project.edit("size=6)", "size=6, layer_attr=ExtraAttr(error_clipping_threshold=0.01))")
    want = project.trained()
    log = project.train(
        "--log_clipping",
        "--log_error_clipping",
        "--show_layer_stat",
        "--show_parameter_stats_period=2",
    )
    assert_mentions(
        log,
        "parameter=_scores.w0 need clipping by local threshold=0.1, max grad=",
        " layer=hidden need clipping, max error=",
        "The output state of scores: mean=0.333333, std=",
        " max_lr=",
    )
    assert project.saved() == want


def test_average_test_period_needs_no_test_data(project):
    project.edit('"test.list"', "None")
    project.edit(
        "MomentumOptimizer(0.5)", "MomentumOptimizer(0.5), model_average=ModelAverage(0.5)"
    )
    want = project.trained()
    log = project.train("--log_period=1", "--average_test_period=3")
    assert log.count(" Averaged parameter: cost=") == 4
    assert project.saved() == want


def test_the_time_job_stops_feeding_at_the_end_of_the_data(project):
    log = project.train("--job=time", "--test_period=9", "--feed_data")
    assert re.search(r"Stat=FwdBwd .* count=5\n", log)
    assert "Stat=GetData" in log
    assert not (project.folder / "out").exists()


@pytest.mark.parametrize("threads", [1, 2])
def test_the_profile_names_phases_and_layers_and_counts_the_arithmetic(project, threads):
    log = project.train("--job=time", "--test_period=3", f"--trainer_count={threads}")
    names = re.findall(r"\d% [\d. ]* (\w+)", log)
    assert {"data", "forward", "backward", "update", "waiting", "hidden", "scores"} <= set(names)
    # Each weight is used forward, for its own gradient and, unless that is data, for its input's.
    multiply_adds = 4 * (2 * 3 * 6 + 3 * 5 * 6 + 3 * 6 * 3)
    assert_mentions(log, f"{2 * multiply_adds / 1e9:.4g} GFLOP a batch", "Peak host memory")


@pytest.mark.parametrize("threads", [1, 2])
def test_checkgrad_passes_dropout_relu_sparse_tables_and_coeff(project, threads):
    project.edit("size=5)", "size=5, param_attr=ParamAttr(sparse_update=True))")
    project.edit("size=6)", "size=6, act=ReluActivation(), layer_attr=ExtraAttr(drop_rate=0.3))")
    project.edit("input=scores,", "input=scores, coeff=0.5,")
    log = project.train("--job=checkgrad", f"--trainer_count={threads}")
    differences = [float(found) for found in re.findall(r"diff=(\S+)", log)]
    assert len(differences) == 6
    assert max(map(abs, differences)) < 0.01


def test_checkgrad_names_a_layer_whose_gradient_is_deliberately_other(project):
    project.edit("size=6)", "size=6, layer_attr=ExtraAttr(error_clipping_threshold=0.001))")
    log = project.train("--job=checkgrad")
    assert "'_hidden.w0' is deliberately not the derivative, because of layer 'hidden'" in log
    assert "'_scores.w0' is deliberately" not in log


def test_a_failed_prediction_leaves_the_old_file(project):
    project.train()
    flags = ["--job=test", "--init_model_path=out/pass-00001", "--predict_output_dir=pred"]
    project.train(*flags)
    old = (project.folder / "pred/rank-00000").read_text()
    project.before_yield("x.pop()", only=("west", 11))
    project.refusal(*flags)
    assert [path.read_text() for path in (project.folder / "pred").iterdir()] == [old]


def test_make_diagram_keeps_names_as_text(project):
    project.edit('name="hidden"', """name='say "hi"'""")
    assert project.run("make_diagram", "config.py", "net.dot").returncode == 0
    lines = (project.folder / "net.dot").read_text().splitlines()
    assert lines[0] == "digraph graphname {"
    assert r'l3 [label="say \"hi\" type=fc\lact=tanh bias=_say \"hi\".wbias ", shape=box];' in lines
    assert 'l1 -> l2 [label="_vector.w0"];' in lines


def test_dump_config_writes_the_binary_model(project):
    command = [PADDLE, "dump_config", "config.py", "", "--binary"]
    model = ModelConfig.FromString(subprocess.check_output(command, cwd=project.folder))
    assert model.input_layer_names == ["x", "word", "label"]


@pytest.mark.parametrize(
    "arguments, status, fact",
    [
        (["version"], 0, "compiled with\n    with_avx: "),
        (["usage", "-l", "log", "-e", "0"], 0, ""),
        (["--help"], 0, "dump_config"),
        (["trian"], 1, "did you mean 'train'"),
        (["train", "--help"], 0, "--num_passes"),
        (["train", "--helpfull"], 0, "--saving_period_by_batches"),
        (["merge_model"], 1, "--model_dir"),
        (["dump_config"], 1, "usage"),
    ],
)
def test_small_commands(project, arguments, status, fact):
    done = project.run(*arguments)
    assert done.returncode == status
    assert fact in done.stdout + done.stderr
