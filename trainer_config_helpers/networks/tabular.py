"""Networks for tables.

`paddle new --from` writes a config with these helpers.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

from paddle.config.fields import as_float, positive_int
from paddle.config.table_sizes import declared_inputs
from paddle.errors import ConfigError
from paddle.proto.Tables_pb2 import TableInput

from ..activations import (
    BaseActivation,
    LinearActivation,
    LogActivation,
    ReluActivation,
    SigmoidActivation,
    SoftmaxActivation,
)
from ..attrs import ParamAttr
from ..layer_output import LayerOutput, Layers, as_layers, auto_name
from ..layers.dense.elementwise import dropout_layer, slope_intercept_layer
from ..layers.dense.linear import fc_layer
from ..layers.dense.merge import addto_layer, concat_layer
from ..layers.dense.mixed import Term, mixed_layer
from ..layers.dense.projections import dotmul_projection, identity_projection
from ..layers.dense.reshape import repeat_layer, resize_layer
from ..layers.loss.classification import cross_entropy, multi_binary_label_cross_entropy
from ..layers.loss.regression import square_error_cost

__all__ = ["ensemble_cost", "tabular_network"]

MAX_COLUMNS_EMBEDDED = 16  # An input with more columns gets no wider an embedding.
MAX_DENSE_UPDATE = 2**18  # A larger embedding updates only the rows that a batch uses.
SMALL_STD = 0.3


def normal(std: float, sparse_update: bool = False) -> ParamAttr:
    return ParamAttr(initial_mean=0.0, initial_std=std, sparse_update=sparse_update)


def count_columns(layer: LayerOutput, declared: dict[str, Any]) -> int:
    """Roughly. Outside a table, each element counts as a column."""
    if (input := declared.get(layer.name)) is None:
        return layer.size
    is_many = input.kind in (TableInput.WORD_BAG, TableInput.SPARSE)
    if is_many or any(column.ends_range for column in input.columns):
        return layer.size
    return len(input.columns) * max(1, len(input.date_parts))


def embed(
    layers: list[LayerOutput], size: int, scale: float, count: int, name: str
) -> Iterator[LayerOutput]:
    """For each of `count` networks, its embeddings of all the layers.

    A layer has one weight for all networks, since a checkpoint has a file for each weight.
    """
    declared = declared_inputs()
    embeddings = []
    for index, layer in enumerate(layers):
        width = count * size * min(count_columns(layer, declared), MAX_COLUMNS_EMBEDDED)
        is_large = layer.size * width > MAX_DENSE_UPDATE
        weights = normal(scale / math.sqrt(layer.size), is_large and layer.layer_type == "data")
        own = f"{name}_embedding_{index}"
        embeddings.append(fc_layer(layer, width, LinearActivation(), own, weights, bias_attr=False))
    for network in range(count):
        parts = [share_of(embedding, network, count) for embedding in embeddings]
        yield concat_layer(parts, name=f"{name}_{network}_embeddings")


def share_of(layer: LayerOutput, index: int, count: int) -> Term:
    size = layer.size // count
    return identity_projection(layer, index * size, size)


def rows_for_members(x: LayerOutput, count: int, name: str) -> LayerOutput:
    """Gives each sample a row for each member, so that one GEMM serves them all."""
    copies = repeat_layer(x, count, name=f"{name}_copies")
    scaled = mixed_layer(
        name=f"{name}_scaled",
        input=dotmul_projection(copies, normal(1)),
        bias_attr=normal(SMALL_STD),
        act=ReluActivation(),
    )
    return resize_layer(scaled, x.size, f"{name}_rows")


def output_layers(
    rows: LayerOutput, count: int, size: int, act: BaseActivation, name: str
) -> Iterator[LayerOutput]:
    width = rows.size
    samples = resize_layer(rows, count * width, f"{name}_samples")
    for index in range(count):
        member = f"{name}_member_{index}"
        hidden = mixed_layer(
            size=width, input=share_of(samples, index, count), name=f"{member}_input"
        )
        yield fc_layer(hidden, size, act, member, normal(SMALL_STD / math.sqrt(width)))


def mean_of(members: list[LayerOutput], act: BaseActivation, name: str) -> LayerOutput:
    if isinstance(act, SoftmaxActivation):  # A softmax tells `paddle predict` to name the classes.
        logs = addto_layer(members, LogActivation(), f"{name}_log_sum")
        mean = addto_layer(logs, SoftmaxActivation(), name)
    else:
        total = addto_layer(members, name=f"{name}_sum")
        mean = slope_intercept_layer(total, name, slope=1 / len(members))
    mean.members = members
    return mean


def tabular_network(
    input: Layers,
    size: int,
    act: BaseActivation | None = None,
    embedding_size: int = 16,
    width: int = 128,
    depth: int = 2,
    num_members: int = 4,
    num_networks: int = 1,
    drop_rate: float = 0.0,
    initial_scale: float = 1.0,
    name: str | None = None,
) -> LayerOutput:
    """The mean prediction of an ensemble of MLPs that share weights.

    Each input gets a linear embedding of its own. A member scales and shifts these by its own
    weights, and applies ReLU, the shared hidden layers, and its own output layer. This follows
    TabM (Gorishniy et al., 2025). Train it with `ensemble_cost`.

    Args:
        input: dense or sparse layers that are not sequences, at best one for each column. Weight
            decay can then switch a useless column off.
        size, act: of the output; linear by default.
        embedding_size: for each column of an input, up to 16 columns. A bag of words counts as 16.
        width, depth: the size and the number of the hidden layers.
        num_members: how many share their embeddings and hidden layers.
        num_networks: how many such groups there are. They share nothing, which helps on small
            tables. Time grows with this times `num_members`.
        drop_rate: inverted dropout after each hidden layer.
        initial_scale: about how large an embedding starts. Above 1 the members differ more, and fit
            finer detail. That helps with classes, but adds noise to a regression.

    Example:
        scores = tabular_network(input=[age, city], size=3, act=SoftmaxActivation(), drop_rate=0.2)
    """
    name, act = auto_name(name, "tabular_network"), act or LinearActivation()
    what = f"network '{name}'"
    if not (layers := as_layers(input)):
        raise ConfigError(f"{what} needs an input")
    embedding_size = positive_int(embedding_size, f"{what}: embedding_size")
    width, depth = positive_int(width, f"{what}: width"), positive_int(depth, f"{what}: depth")
    num_members = positive_int(num_members, f"{what}: num_members")
    num_networks = positive_int(num_networks, f"{what}: num_networks")
    if not 0 <= as_float(drop_rate, f"{what}: drop_rate") < 1:
        raise ConfigError(f"{what}: drop_rate is {drop_rate}; it must be from 0 to below 1")
    if not 0 < as_float(initial_scale, f"{what}: initial_scale") < math.inf:
        raise ConfigError(f"{what}: initial_scale is {initial_scale}; it must be above 0")

    members: list[LayerOutput] = []
    for network, x in enumerate(embed(layers, embedding_size, initial_scale, num_networks, name)):
        own = f"{name}_{network}"
        x = rows_for_members(x, num_members, own)
        for index in range(depth):
            hidden = f"{own}_hidden_{index}"
            x = fc_layer(x, width, ReluActivation(), hidden, normal(1 / math.sqrt(x.size)))
            if drop_rate:
                x = dropout_layer(x, drop_rate, f"{hidden}_dropout", inverted=True)
        members += output_layers(x, num_members, size, act, own)
    return mean_of(members, act, name)


def ensemble_cost(
    input: LayerOutput,
    label: LayerOutput,
    cost: Callable[..., LayerOutput] | None = None,
    name: str | None = None,
    **arguments: Any,
) -> LayerOutput:
    """Trains each member of an ensemble by its own cost, and reports the cost of their mean.

    Members that are trained through their mean lean on each other, and then overfit as one model.

    Args:
        input: what `tabular_network` returns.
        label: as for `cost`.
        cost: a helper that takes `coeff`. By default it is `cross_entropy` for a softmax,
            `multi_binary_label_cross_entropy` for a sigmoid, and else `square_error_cost`.
        arguments: go to `cost`, such as `weight`.

    Example:
        outputs(ensemble_cost(input=guess, label=price, cost=huber_regression_cost, delta=0.5))
    """
    name, (mean,) = auto_name(name, "ensemble_cost"), as_layers([input])
    if not mean.members:
        raise ConfigError(f"layer '{name}': its input '{mean.name}' is not a tabular_network")
    defaults: dict[type, Callable[..., LayerOutput]] = {
        SoftmaxActivation: cross_entropy,
        SigmoidActivation: multi_binary_label_cross_entropy,
    }
    cost = cost or defaults.get(type(mean.members[0].activation), square_error_cost)
    share = as_float(arguments.pop("coeff", 1), "coeff") / len(mean.members)
    for index, member in enumerate(mean.members):
        cost(input=member, label=label, name=f"{name}_{index}", coeff=share, **arguments)
    return cost(input=mean, label=label, name=name, coeff=0.0, **arguments)
