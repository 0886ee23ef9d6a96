"""Numbers near the ends of float32, and sizes beyond any memory."""

import resource
import subprocess

import numpy as np
import pytest
from conftest import PADDLE, assert_mentions
from tiny_models import column, model

A, B = np.array([3.0, 4.0]), np.array([4.0, 3.0])
SIZES = [1e30, 1, 1e-30]


def printed(log, header):
    """The first matrix that a printer has logged under that header."""
    return np.loadtxt(log.split(header + "\n")[1].splitlines()[: len(SIZES)], ndmin=2)


def test_norms_neither_overflow_nor_underflow(project):
    body = """
        names = ['cos', 'row', 'distance']
        copies = {n: addto_layer([a], name=n + '_in', bias_attr=True) for n in names}
        gradient_printer_evaluator(list(copies.values()))
        ones = ParamAttr(initial_mean=1, initial_std=0)
        layers = [
            cos_sim(copies['cos'], b, name='cos'),
            cos_sim(a, concat_layer([b, unit]), size=2, name='cos_vm'),
            row_l2_norm_layer(copies['row'], name='row'),
            sum_to_one_norm_layer(a, name='share'),
            l2_distance_layer(copies['distance'], b, name='distance'),
            cross_channel_norm_layer(img_pool_layer(a, 1, num_channels=2), 'channels', ones),
            img_cmrnorm_layer(a, 3, scale=3, power=0.5, num_channels=2, name='lrn'),
        ]
        value_printer_evaluator(layers)
        outputs([sum_cost(layer) for layer in layers])"""
    rows = {"a": np.outer(SIZES, A), "b": np.outer(SIZES, B), "unit": np.array([A] * 3)}
    model(project, body, **{name: ("dense_vector(2)", x.tolist()) for name, x in rows.items()})
    project.edit("learning_rate=0.1", "learning_rate=0")
    log = project.train("--num_passes=1")

    sizes = np.array(SIZES)[:, None]
    expected = {
        "cos value:": [[0.96]] * 3,
        "cos_vm value:": [[0.96, 1]] * 3,
        "row value:": [A / 5] * 3,
        "share value:": [A / 7] * 3,
        "distance value:": sizes * 2**0.5,
        "channels value:": sizes * A / np.sqrt(25 * sizes**2 + 1e-6),
        "lrn value:": sizes * A / np.sqrt(25 * sizes**2 + 1),
        "cos_in grad matrix:": (B - 0.96 * A) / 25 / sizes,
        "row_in grad matrix:": (1 - 7 * A / 25) / 5 / sizes,
        "distance_in grad matrix:": [(A - B) / 2**0.5] * 3,
    }
    for header, values in expected.items():
        np.testing.assert_allclose(printed(log, f"layer={header}"), values, 1e-4, err_msg=header)


@pytest.mark.parametrize(
    ("line", "culprit"),
    [
        ("fc_layer(x, 1, LinearActivation(), 'f')", "the optimizer state of parameter '_f.w0'"),
        ("batch_norm_layer(x, name='n', num_channels=1)", "layer 'n'"),
    ],
)
def test_a_square_that_overflows_stops_the_run_unsaved(project, line, culprit):
    model(project, f"outputs(sum_cost({line}))", x=column([1e21, 1, -2, 3]), y=column([0] * 4))
    project.edit("learning_rate=0.1", "learning_method=AdamOptimizer()")
    assert_mentions(project.refusal(), "diverged in pass 0, batch 1", culprit)
    assert not list(project.folder.glob("out/pass-*"))


SEARCH = (
    "beam_search(lambda c, w: fc_layer([c, w], 50, SoftmaxActivation()),"
    " [StaticInput(image), GeneratedInput(50, 'table', 2)], 0, 1, name='huge', "
)


@pytest.mark.parametrize(
    ("line", "fact"),
    [
        ("mixed_layer(name='huge', input=context_projection(x, 10**8, None, False))", "needs"),
        ("repeat_layer(image, 2 * 10**9, name='huge')", "needs"),
        ("fc_layer(image, 10**12, name='huge', param_attr=ParamAttr(name='w'))", "'w'"),
        ("nce_layer(image, label, num_neg_samples=10**9, name='huge')", "needs"),
        (SEARCH + "beam_size=10**9)", "beam_size 1000000000"),
        (SEARCH + "beam_size=2, max_length=10**9)", "max_length 1000000000"),
    ],
)
def test_a_size_that_cannot_fit_is_refused_by_its_layer(project, line, fact):
    model(
        project,
        f"outputs({line})",
        x=("dense_vector_sequence(1)", [[[1]] * 3]),
        image=("dense_vector(4)", [[1, 2, 3, 4]]),
        label=("integer_value(3)", [1]),
    )
    done = subprocess.run(
        [PADDLE, *project.train_arguments()],
        cwd=project.folder,
        env={**project.environment, "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 1, done.stderr
    assert_mentions(done.stderr.partition("ERROR: ")[2], "'huge'", fact)
