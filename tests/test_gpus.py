"""Choosing GPUs, and what is different on them. These run on the test device."""

import numpy as np
import pytest
from conftest import assert_mentions


@pytest.fixture
def on_gpus(project):
    project.environment |= {"PADDLE_GPU_BACKEND": "libpaddle_test_gpu.so", "PADDLE_TEST_GPUS": "2"}
    return project


def all_values(project):
    return np.concatenate([project.values(f"out/pass-00001/{n}") for n in sorted(project.saved())])


def test_without_a_gpu_asking_for_one_is_refused_and_not_asking_takes_the_cpu(project):
    project.environment["CUDA_VISIBLE_DEVICES"] = "-1"
    assert "--use_gpu=true: " in project.refusal("--use_gpu=true")
    assert "Using the CPU" in project.run("train", "--config=config.py", "--num_passes=1").stderr


@pytest.mark.parametrize(
    "flags, fact",
    [
        ([], "Using GPU 0 (test device)\n"),
        (["--gpu_id=1"], "Using GPU 1 "),
        (["--trainer_count=3"], "Using the CPU"),
    ],
)
def test_without_the_flag_gpus_are_used_if_there_are_enough(on_gpus, flags, fact):
    on_gpus.edit(
        "x = data_layer", 'print("config sees", get_config_arg("use_gpu", int))\nx = data_layer'
    )
    done = on_gpus.run("train", "--config=config.py", "--num_passes=1", *flags)
    assert fact in done.stderr
    assert f"config sees {int('GPU' in fact)}" in done.stdout


def test_too_few_gpus_or_too_little_memory_is_named(on_gpus):
    assert_mentions(on_gpus.refusal("--use_gpu", "--trainer_count=3"), "has 2", "allow_only_one")
    assert_mentions(on_gpus.refusal("--use_gpu", "--gpu_id=2"), "--gpu_id", "0 to 1")
    on_gpus.edit("size=50", "size=200000000")
    assert_mentions(on_gpus.refusal("--use_gpu"), "'_vector.w0'", "4000000000 bytes", "GPU")


def test_a_table_too_large_for_the_gpu_can_stay_on_the_cpu(on_gpus):
    on_gpus.edit("size=50", "size=150000000")
    attributes = (
        "param_attr=ParamAttr(sparse_update=True, momentum=0), layer_attr=ExtraAttr(device=-1)"
    )
    on_gpus.edit("size=5)", f"size=5, {attributes})")
    zeros = ["--init_model_path=none", "--load_missing_parameter_strategy=zero"]
    flags = ["--use_gpu", "--job=time", "--test_period=2", *zeros]
    assert "does not fit" in on_gpus.refusal(*flags)
    assert "Stat=FwdBwd" in on_gpus.train(*flags, "--parallel_nn")


@pytest.mark.parametrize("layer", ["hidden", "scores"])
def test_any_layer_can_stay_on_the_cpu(on_gpus, layer):
    on_gpus.train()
    want = all_values(on_gpus)
    on_gpus.edit(f'name="{layer}"', f'name="{layer}", layer_attr=ExtraAttr(device=-1)')
    on_gpus.edit("outputs(", "outputs(hidden, ")
    on_gpus.train("--use_gpu", "--parallel_nn", "--trainer_count=2")
    np.testing.assert_allclose(all_values(on_gpus), want, atol=1e-5)


def test_a_parameter_cannot_be_on_both_sides(on_gpus):
    attributes = 'param_attr=ParamAttr("_scores.w0"), layer_attr=ExtraAttr(device=-1)'
    on_gpus.edit("outputs(", f'fc_layer(hidden, 3, name="again", {attributes})\noutputs(')
    assert_mentions(on_gpus.refusal("--use_gpu", "--parallel_nn"), "'again'", "another device")


def test_divergence_is_traced_to_its_batch_though_it_is_noticed_later(on_gpus):
    on_gpus.edit("size=6)", "size=6, act=SquareActivation())")
    on_gpus.before_yield("x[0] = 1e30", only=("south", 2))
    assert_mentions(on_gpus.refusal("--use_gpu"), "pass 0, batch 4", "'_vector.w0'", "not finite")
    assert not list((on_gpus.folder / "out").iterdir())


def test_two_gpus_resume_exactly_and_the_cpu_can_take_over(on_gpus):
    on_gpus.edit(
        "MomentumOptimizer(0.5)", "RMSPropOptimizer(), model_average=ModelAverage(0.5, 4, True)"
    )
    on_gpus.edit("size=5)", "size=5, param_attr=ParamAttr(sparse_update=True))")
    flags, second_pass = ["--use_gpu", "--trainer_count=2"], ["--start_pass=1", "--num_passes=1"]
    want, values = on_gpus.trained(*flags), all_values(on_gpus)
    assert on_gpus.trained(*flags, *second_pass) == want
    on_gpus.train(*second_pass)
    np.testing.assert_allclose(all_values(on_gpus), values, atol=1e-3)


def test_py_paddle_stops_at_the_batch_that_diverges_and_keeps_its_model(on_gpus):
    on_gpus.write(
        "script.py",
        """
        import numpy as np
        from paddle.trainer.config_parser import parse_config
        from paddle.trainer.PyDataProvider2 import dense_vector
        from paddle.trainer_config_helpers import *
        from py_paddle import DataProviderConverter, swig_paddle as api

        def network() -> None:
            settings(batch_size=1, learning_rate=0.01)
            guess = fc_layer(data_layer("x", 1), 1, act=LinearActivation())
            outputs(square_error_cost(guess, data_layer("y", 1)))

        api.initPaddle("--use_gpu=true")
        config = parse_config(network, "")
        machine = api.GradientMachine.createFromConfigProto(config.model_config)
        trainer = api.Trainer.create(config, machine)
        convert = DataProviderConverter([dense_vector(1), dense_vector(1)])
        trainer.startTrainPass()
        try:
            trainer.trainOneDataBatch(1, convert([[[1e30], [1.0]]]))
        except RuntimeError:
            weights = machine.getParameter(0).getBuf(api.PARAMETER_VALUE).copyToNumpyArray()
            print("finite:", np.isfinite(weights).all())
    """,
    )
    done = on_gpus.run("python", "script.py")
    assert "finite: True" in done.stdout, done.stderr
