"""`tabular_network` and `ensemble_cost`."""

import numpy as np
import pytest
from conftest import assert_mentions
from tiny_models import column, model, predictions

SLOTS = {
    "x": ("dense_vector(2)", [[0.5, -1], [1, 0.25], [-0.5, 2], [0, 1], [2, 2]]),
    "kind": ("sparse_binary_vector(3)", [[0], [2], [1], [2], [0]]),
}
CLASSES = ("integer_value(3)", [0, 1, 2, 1, 0])
SIZES = "embedding_size=2, width=6, num_members=2, num_networks=2"
NETWORK = f"y = tabular_network([x, kind], label.size, {{}}, {SIZES}, name='y')\n"
# Finite differences would cross the kinks of so many ReLUs.
SMOOTH = """
    from paddle.trainer_config_helpers.networks import tabular
    tabular.ReluActivation = TanhActivation
"""


@pytest.mark.parametrize(
    "act, label", [("SoftmaxActivation()", CLASSES), ("None", column([1, 0, -1, 2, 0.5]))]
)
def test_the_gradients_of_the_members(project, act, label):
    body = SMOOTH + NETWORK.format(act) + "outputs(ensemble_cost(y, label))"
    model(project, body, **SLOTS, label=label)
    project.check_gradients()


def test_the_prediction_and_the_cost_are_those_of_the_mean(project):
    network = NETWORK.format("SoftmaxActivation()")
    body = "outputs(ensemble_cost(y, label, name='loss'), y, *y.members)"
    model(project, network + body, **SLOTS, label=CLASSES)
    costs, mean, *members = (
        np.array([row.split() for row in rows], float) for rows in predictions(project)
    )
    assert np.ptp(members, axis=0).max() > 0.01
    np.testing.assert_allclose(mean, np.mean(members, axis=0), atol=1e-5)
    np.testing.assert_allclose(costs[:, 0], -np.log(mean[range(5), CLASSES[1]]), atol=1e-4)


def test_each_member_is_trained_by_its_own_cost(project):
    label = column([1, 0, -1, 2, 0.5])
    model(project, NETWORK.format(None) + "outputs(ensemble_cost(y, label))", **SLOTS, label=label)
    together = project.trained()
    own = "*(square_error_cost(member, label, coeff=1 / 4) for member in y.members)"
    project.edit("ensemble_cost(y, label)", own)
    assert project.trained() == together


@pytest.mark.parametrize(
    "body, facts",
    [
        ("ensemble_cost(fc_layer(x, 1, name='plain'), x)", ["'plain'", "tabular_network"]),
        ("tabular_network(x, 1, num_members=0)", ["num_members"]),
        ("tabular_network(x, 1, drop_rate=1)", ["drop_rate"]),
        ("tabular_network([], 1)", ["needs an input"]),
    ],
)
def test_a_wrong_argument_is_refused(project, body, facts):
    model(project, body, **SLOTS)
    assert_mentions(project.refusal(), *facts)
