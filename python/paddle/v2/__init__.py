"""PaddlePaddle's v2 interface: a program builds layers as it goes, and feeds batches itself.

See doc/how-to/use-paddle-v2.md.
"""

from paddle.v2 import (
    activation,
    attr,
    config_base,
    data_feeder,
    data_type,
    dataset,
    evaluator,
    event,
    image,
    inference,
    layer,
    minibatch,
    networks,
    op,
    optimizer,
    parameters,
    plot,
    pooling,
    reader,
    topology,
    trainer,
)
from paddle.v2.flags import init
from paddle.v2.inference import infer
from paddle.v2.minibatch import batch

__all__ = [
    "activation",
    "attr",
    "batch",
    "config_base",
    "data_feeder",
    "data_type",
    "dataset",
    "evaluator",
    "event",
    "image",
    "infer",
    "inference",
    "init",
    "layer",
    "minibatch",
    "networks",
    "op",
    "optimizer",
    "parameters",
    "plot",
    "pooling",
    "reader",
    "topology",
    "trainer",
]
