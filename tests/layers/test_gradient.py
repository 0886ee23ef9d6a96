"""gradient_layer from a config. The rule of each op is tested in paddle/ops/tests/VjpTest.cpp."""

import json

import numpy as np
import pytest
from conftest import assert_mentions
from exported import Exported
from tiny_models import model, script

RANDOM = np.random.default_rng(0)


def rows(width, count=4):
    return f"dense_vector({width})", RANDOM.uniform(-1, 1, (count, width)).round(3).tolist()


STEPS = "dense_vector_sequence(3)", [rows(3, count)[1] for count in (2, 0, 3, 1)]


def predicted(project, *flags):
    done = project.run("predict", "--model_dir=out", "--format=jsonl", "--top_k=0", *flags)
    assert done.returncode == 0, done.stderr
    return done.stdout


def values(project, layer):
    lines = predicted(project, f"--layer={layer}").splitlines()
    return np.array([json.loads(line)["value"] for line in lines])


def check_export(project, slot, layers):
    flags = ("--model_dir=out", "--format=onnx", "--output=model.onnx", f"--layer={layers}")
    done = project.run("export", *flags)
    assert done.returncode == 0, done.stderr
    samples = [{"x": value} for value in slot[1]]
    Exported(project.folder / "model.onnx").check(samples, predicted(project, flags[-1]))


def test_saliency_of_a_model_that_was_trained_without_it(project):
    body = """
        scores = fc_layer(name="scores", input=x, size=4, act=SoftmaxActivation())
        outputs(classification_cost(scores, label))
        if get_config_arg("explain", bool, False):
            score = mixed_layer(input=slice_projection(scores, [(2, 3)]))
            gradient_layer(name="saliency", output=score, input=x)
    """
    script(project, body, x=rows(3), label=("integer_value(4)", [0, 1, 2, 3]))
    project.train()
    flags = "--config=config.py", "--config_args=explain=1", "--layer=saliency"
    found = [json.loads(line)["value"] for line in predicted(project, *flags).splitlines()]
    p, w = values(project, "scores"), project.values("out/pass-00001/_scores.w0").reshape(3, 4)
    np.testing.assert_allclose(found, p[:, 2:3] * (w[:, 2] - p @ w.T), atol=1e-5)


def test_a_layer_that_passes_its_input_on_has_a_derivative_of_its_own(project):
    body = """
        same = dropout_layer(x, 0.5, inverted=True)
        y = 2 * same + 3 * x
        gradient_layer(name="by_same", output=y, input=same)
        gradient_layer(name="by_x", output=y, input=x)
        outputs(sum_cost(fc_layer(y, 1)))
    """
    model(project, body, x=rows(2))
    project.train()
    assert (values(project, "by_same") == 2).all()
    assert (values(project, "by_x") == 5).all()


DENSE = """
        h = fc_layer(x, 4, act=GeluActivation(), layer_attr=ExtraAttr(drop_rate=0.2))
        h = dropout_layer(layer_norm_layer(h), 0.2, inverted=True)
        gate = fc_layer(x, 1, act=SigmoidActivation())
        terms = [trans_full_matrix_projection(x, 4), dotmul_projection(h), scaling_projection(h)]
        h = mixed_layer(size=4, input=terms, act=SiluActivation()) * gate - gate + 0.5
        soft = fc_layer(rms_norm_layer(h), 3, act=SoftmaxActivation())
        kinks = [fc_layer(x, 2, act=act()) for act in (BReluActivation, AbsActivation)]
        y = fc_layer(concat_layer([soft, *kinks]), 2, act=GeluActivation(approximate=True))
"""
IN_A_GROUP = """
        def step(now):
            state = fc_layer(name="state", input=[now, memory(name="state", size=4)], size=4)
            return gradient_layer(state, now)
        inner = recurrent_group(step, x)
        x = fc_layer(inner, 3)
        y = fc_layer(x, 2)
"""
IMAGES = """
        h = img_conv_layer(x, 3, 4, num_channels=2, stride=2, padding=1, act=TanhActivation())
        h = img_conv_layer(h, 2, 2, groups=2, trans=True, act=SoftReluActivation())
        peaks = img_pool_layer(h, 3, stride=2, padding=1)
        means = img_pool_layer(h, 3, stride=2, padding=1, pool_type=AvgPooling())
        y = fc_layer([peaks, means], 2)
"""
VOLUMES = """
        h = img_conv3d_layer(x, 2, 2, num_channels=1, act=TanhActivation())
        y = fc_layer(img_pool3d_layer(h, 2, num_channels=2, stride=1), 2)
"""
TWO_ORDERS = """
        first = gradient_layer(name="first", output=y, input=x)
        second = gradient_layer(name="second", output=layer_math.square(first), input=x)
        outputs(sum_cost(layer_math.square(second + first + 0.3)))
"""


@pytest.mark.parametrize(
    ("body", "slot", "shape"),
    [
        (DENSE, STEPS, ""),
        (IN_A_GROUP, STEPS, ""),
        (IMAGES, rows(72), ""),
        (VOLUMES, rows(48), ", depth=3, height=4, width=4"),
    ],
    ids=["dense", "in_a_group", "images", "volumes"],
)
def test_two_orders_train_and_export(project, body, slot, shape):
    script(project, body + TWO_ORDERS, x=slot)
    project.edit("learning_rate=0.1", "learning_rate=1e-4")
    if shape:
        project.edit("size=48", f"size=48{shape}")
    project.check_gradients()
    project.train()
    check_export(project, slot, "first,second")


@pytest.mark.parametrize(
    "between",
    [
        "batch_norm_layer(x, name='between', num_channels=3)",
        "embedding_layer(maxid_layer(x), 2, name='between')",
        "fc_layer(x, 1, name='between', act=SequenceSoftmaxActivation())",
        "recurrent_group(lambda now: fc_layer(now, 2), x, name='between')",
    ],
)
def test_a_path_through_any_other_layer_is_refused(project, between):
    body = f"outputs(sum_cost(gradient_layer(fc_layer([x, {between}], 1), x, name='slope')))"
    model(project, body, x=STEPS)
    assert_mentions(project.refusal(), "layer 'slope'", "through layer 'between'", "config.py:")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x, hidden", "its output 'x' does not depend on its input 'hidden'"),
        ("hidden, bag", "data layer 'bag' gives sparse_binary_vector"),
    ],
)
def test_an_unfit_input_is_refused(project, arguments, message):
    body = f"""
        hidden = fc_layer([x, bag], 2, name="hidden")
        outputs(sum_cost(gradient_layer({arguments}, name="slope")))
    """
    model(project, body, x=rows(3, 1), bag=("sparse_binary_vector(5)", [[1]]))
    assert_mentions(project.refusal(), "layer 'slope'", message)


def test_the_sum_of_a_softmax_gets_a_warning(project):
    body = "outputs(sum_cost(gradient_layer(fc_layer(x, 2, act=SoftmaxActivation()), x)))"
    model(project, body, x=rows(3))
    assert "sums to 1" in project.train()
