"""Convolution, pooling and batch norm, where the recorded runs cannot say what is right."""

import random

import numpy as np
import pytest
from tiny_models import assert_same_parameters, model, numbers, parameters_after, script
from tiny_sequences import X

RNG = random.Random(3)
IMAGES = ("dense_vector(32)", [[RNG.uniform(-1, 1) for _ in range(32)] for _ in range(4)])
TEST_GPUS = {"PADDLE_GPU_BACKEND": "libpaddle_test_gpu.so"}


def test_the_gradients_of_the_forms_that_v1_could_not_run_on_a_cpu(project):
    body = """
        def of(size): return fc_layer(input=x, size=size)
        window = dict(filter_size=3, num_channels=2, num_filters=2, stride=2, padding=1)
        grown = img_conv3d_layer(input=volume, num_channels=2, num_filters=4, groups=2,
            filter_size=2, trans=True, layer_type='deconv3d', act=TanhActivation())
        results = [img_pool3d_layer(input=grown, pool_size=2, pool_type=AvgPooling())]
        for trans in (False, True):
            results += [
                mixed_layer(input=conv_projection(of(32), trans=trans, **window), bias_attr=True),
                mixed_layer(input=conv_operator(of(32), of(36), trans=trans, **window))]
        outputs([sum_cost(input=fc_layer(input=y, size=1)) for y in results])
    """
    script(project, body, x=IMAGES, volume=IMAGES)
    project.edit("name='volume', size=32", "name='volume', size=32, height=2, width=4, depth=2")
    project.check_gradients()


def test_a_projection_and_an_operator_compute_what_the_layer_does(project):
    body = """
        window = dict(filter_size=2, num_channels=2, num_filters=3)
        w, b = ParamAttr(name='w', initial_std=1), ParamAttr(initial_mean=1, initial_std=0)
        layer = img_conv_layer(x, param_attr=w, bias_attr=b, act=LinearActivation(), **window)
        projection = mixed_layer(input=conv_projection(x, param_attr=w, **window), bias_attr=b)
        half = ParamAttr(initial_mean=0.5, initial_std=0)
        even = img_conv_layer(x, param_attr=half, bias_attr=False, act=LinearActivation(), **window)
        operator = mixed_layer(input=conv_operator(x, filters, **window))
        outputs(square_error_cost(layer, projection), square_error_cost(even, operator))
    """
    model(project, body, x=IMAGES, filters=("dense_vector(24)", [[0.5] * 24] * 4))
    assert numbers("AvgCost=#", project.train("--num_passes=1"))[0] < 1e-9


@pytest.mark.parametrize("flags", [[], ["--optimize=false"], ["--use_gpu"]])
def test_batch_norm_in_a_group_takes_the_statistics_of_each_step(project, flags):
    text = """
        def step(row):
            return batch_norm_layer(row, name='norm', act=LinearActivation(),
                                    moving_average_fraction=0.75)
        outputs(sum_cost(input=recurrent_group(step, x)))
    """
    script(project, text, x=X, unread=X)
    project.environment |= TEST_GPUS
    project.train("--num_passes=1", *flags)
    mean = variance = np.zeros(2)
    for t in range(max(map(len, X[1]))):
        rows = np.array([sequence[t] for sequence in X[1] if t < len(sequence)])
        mean, variance = 0.75 * mean + rows.mean(0) / 4, 0.75 * variance + rows.var(0) / 4
    for suffix, expected in ("w1", mean), ("w2", variance):
        (path,) = project.folder.glob(f"out/pass-00000/_norm*.{suffix}")
        np.testing.assert_allclose(project.values(path), expected, atol=1e-6)


def test_gpus_share_one_pair_of_moving_statistics(project):
    body = """
        net = img_conv_layer(x, filter_size=2, num_channels=2, num_filters=3, bias_attr=False)
        outputs(sum_cost(input=fc_layer(input=batch_norm_layer(net), size=1)))
    """
    model(project, body, x=IMAGES, unread=IMAGES)
    project.environment |= TEST_GPUS
    on_cpu = parameters_after(project, "--trainer_count=2")
    flags = "--trainer_count=2", "--use_gpu", "--cudnn_conv_workspace_limit_in_mb=16"
    assert_same_parameters(on_cpu, parameters_after(project, *flags))


def test_the_profile_counts_a_convolution_and_its_gradients(project):
    body = """
        net = img_conv_layer(x, filter_size=2, num_channels=2, num_filters=3)
        outputs(sum_cost(input=img_conv_layer(net, filter_size=2, num_filters=5, trans=True)))
    """
    model(project, body, x=IMAGES, unread=IMAGES)
    # Each filter has 4 taps and takes 9 places. The data needs no gradient.
    multiply_adds = len(IMAGES[1]) * 4 * 9 * (2 * 2 * 3 + 3 * 3 * 5)
    log = project.train("--job=time", "--test_period=1")
    assert f"{2 * multiply_adds / 1e9:.4g} GFLOP a batch" in log
