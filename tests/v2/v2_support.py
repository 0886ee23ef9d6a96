"""What the tests of paddle.v2 share. They run in pytest's own process."""

import io

import numpy as np
import pytest

import paddle.v2 as paddle
from paddle.trainer_config_helpers.config_parser_utils import reset_parser


@pytest.fixture(autouse=True)
def fresh_config():
    reset_parser()
    paddle.init(use_gpu=False, trainer_count=1, seed=1, prev_batch_state=False)
    yield
    paddle.init(use_gpu=False, trainer_count=1, seed=1, prev_batch_state=False)


def classifier(drop_rate=0.0, **table):
    """Returns the cost. Its inputs are x, word and label."""
    x = paddle.layer.data("x", paddle.data_type.dense_vector(3))
    word = paddle.layer.data("word", paddle.data_type.integer_value(9))
    vector = paddle.layer.embedding(word, 4, param_attr=paddle.attr.Param("table", **table))
    hidden = paddle.layer.fc(
        [x, vector], 5, name="hidden", layer_attr=paddle.attr.Extra(drop_rate=drop_rate)
    )
    scores = paddle.layer.fc(hidden, 3, act=paddle.activation.Softmax(), name="scores")
    label = paddle.layer.data("label", paddle.data_type.integer_value(3))
    return paddle.layer.classification_cost(scores, label)


def batches():
    rng = np.random.RandomState(1)
    return [
        [(rng.randn(3), int(rng.randint(9)), int(rng.randint(3))) for _ in range(size)]
        for size in (4, 4, 3)
    ]


def trainer_for(cost, optimizer=None):
    parameters = paddle.parameters.create(cost)
    optimizer = optimizer or paddle.optimizer.Momentum(0.5, learning_rate=0.1)
    return paddle.trainer.SGD(cost, parameters, optimizer), parameters


def tar_of(save):
    save(file := io.BytesIO())
    return file.getvalue()


def from_bytes(tar):
    return paddle.parameters.Parameters.from_tar(io.BytesIO(tar))
