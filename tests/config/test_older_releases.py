"""Keywords that only v1's 0.8 and 0.9 had."""

import pytest

from paddle.errors import ConfigError
from paddle.trainer.config_parser import parse_config
from paddle.trainer.PyDataProvider2 import integer_value, integer_value_sequence
from paddle.trainer_config_helpers import *


def model_of(make):
    def config():
        settings(batch_size=1)
        outputs(make(data_layer("x", 16), data_layer("y", 4)))

    return parse_config(config).model_config


def scores(x):
    return fc_layer(x, 4, act=SoftmaxActivation())


def convolved(x, y, **channels):
    return mixed_layer(input=conv_operator(x, y, 2, 1, **channels))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            lambda x, y: classification_cost(scores(x), y, cost="multi-class-cross-entropy"),
            lambda x, y: classification_cost(scores(x), y),
        ),
        (
            lambda x, y: regression_cost(scores(x), y, name="c", cost="smooth_l1"),
            lambda x, y: smooth_l1_cost(scores(x), y, name="c"),
        ),
        (
            lambda x, y: img_pool_layer(x, 2, num_channels=1, start=0),
            lambda x, y: img_pool_layer(x, 2, num_channels=1),
        ),
        (
            lambda x, y: simple_img_conv_pool(x, 2, 3, 2, num_channel=1, pool_start=None),
            lambda x, y: simple_img_conv_pool(x, 2, 3, 2, num_channel=1),
        ),
        (
            lambda x, y: img_conv_bn_pool(x, 2, 3, 2, num_channel=1, pool_start=0),
            lambda x, y: img_conv_bn_pool(x, 2, 3, 2, num_channel=1),
        ),
        (lambda x, y: convolved(x, y, num_channel=1), lambda x, y: convolved(x, y, num_channels=1)),
    ],
)
def test_an_old_keyword_builds_what_the_new_spelling_does(old, new):
    models = [model_of(old), model_of(new)]
    for layer in (layer for model in models for layer in model.layers):
        layer.ClearField("source_line")
    assert models[0] == models[1]


def test_a_classifier_with_another_cost_keeps_its_evaluator_and_needs_no_softmax():
    kind = "soft_binary_class_cross_entropy"
    model = model_of(
        lambda x, y: classification_cost(fc_layer(x, 4, SigmoidActivation()), y, cost=kind)
    )
    assert (model.layers[-1].type, model.evaluators[0].type) == (kind, "classification_error")


@pytest.mark.parametrize(
    ("make", "fact"),
    [
        (lambda x, y: regression_cost(scores(x), y, cost="fc"), "square_error, not 'fc'"),
        (lambda x, y: img_pool_layer(x, 2, num_channels=1, start=1), "start is not supported"),
        (lambda x, y: simple_img_conv_pool(x, 2, 3, 2, num_channel=1, pool_start=1), "start is"),
        (lambda x, y: convolved(x, y, num_channel=1, num_channels=1), "give only one"),
    ],
)
def test_an_old_keyword_that_cannot_be_honoured_is_refused(make, fact):
    with pytest.raises(ConfigError, match=fact):
        model_of(make)


def test_the_range_of_an_id_was_called_dim():
    assert repr(integer_value(dim=7)) == "integer_value(7)"
    assert repr(integer_value_sequence(dim=7)) == "integer_value_sequence(7)"
    with pytest.raises(TypeError, match="value_range"):
        integer_value()
