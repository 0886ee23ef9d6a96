"""Finds what a config seems to train, but does not.

The backward pass starts at each cost layer, scaled by its `coeff`. Arithmetic on a cost in later
layers changes only the log.
"""

import math
from collections import defaultdict
from collections.abc import Iterable

from paddle.config.no_effect import no_effect, note_problem, quote_names
from paddle.config.state import ConfigState, Message
from paddle.log import logger

COSTS_WITH_COEFF = {
    "crf",
    "huber_classification",
    "huber_regression",
    "multi-class-cross-entropy",
    "multi_binary_label_cross_entropy",
    "multi_class_cross_entropy_with_selfnorm",
    "rank-cost",
    "smooth_l1",
    "soft_binary_class_cross_entropy",
    "square_error",
}
COST_TYPES = COSTS_WITH_COEFF | {
    "cross_entropy_over_beam",
    "ctc",
    "hsigmoid",
    "lambda_cost",
    "multibox_loss",
    "nce",
    "sum_cost",
    "warp_ctc",
}
NO_COST = (
    "there is no cost layer, so training would change nothing; give the output to one such as "
    "classification_cost, square_error_cost or sum_cost"
)
LINKS = ("agent", "scatter_agent", "gather_agent")

# The sum of a layer's elements as a linear combination: a factor for the sum of each other layer.
Factors = dict[str, float]


def inputs_by_layer(model: Message) -> dict[str, list[str]]:
    """The layers that each one reads, across the boundaries of groups too."""
    inputs: dict[str, list[str]] = defaultdict(list)
    for layer in model.layers:
        inputs[layer.name] += [item.input_layer_name for item in layer.inputs]
    for group in model.sub_models:
        for link in [*group.in_links, *group.out_links, *group.memories]:
            inputs[link.link_name].append(link.layer_name)
        for memory in group.memories:
            inputs[memory.link_name] += filter(None, [memory.boot_layer_name])
    return inputs


def upstream_layers(names: Iterable[str], inputs: dict[str, list[str]]) -> set[str]:
    found, stack = set(), list(names)
    while stack:
        if (name := stack.pop()) not in found:
            found.add(name)
            stack += inputs[name]
    return found


def factor_on_inputs(layer: Message) -> float | None:
    """k, if the layer's elements add up to k times those of its inputs, plus a constant."""
    if layer.active_type not in ("", "linear") or layer.bias_parameter_name or layer.drop_rate:
        return None
    if layer.type == "slope_intercept":
        return float(layer.slope)
    adds = (
        layer.type in ("addto", "concat", "seqconcat", *LINKS)
        or (layer.type == "average" and layer.average_strategy == "sum")
        or (layer.type == "mixed" and all(i.proj_conf.type == "identity" for i in layer.inputs))
    )
    return 1.0 if adds else None


class CostCheck:
    def __init__(self, state: ConfigState) -> None:
        self.state = state
        self.inputs = inputs_by_layer(state.model)
        self.costs = [name for name, layer in state.layers.items() if layer.type in COST_TYPES]
        # For each layer that depends on a cost. A cost or a nonlinear layer is its own summand.
        self.factors: dict[str, Factors] = {}
        for name, layer in state.layers.items():
            if layer.type in COST_TYPES:
                self.factors[name] = {name: 1.0}
            elif layer.type != "agent" and any(s in self.factors for s in self.inputs[name]):
                factor = factor_on_inputs(layer)
                self.factors[name] = {name: 1.0} if factor is None else self.sum_in(name, factor)

    def sum_in(self, name: str, factor: float) -> Factors:
        total: Factors = defaultdict(float)
        for input in self.inputs[name]:
            for summand, scale in self.factors.get(input, {input: 1.0}).items():
                total[summand] += factor * scale
        return total

    def mismatch(self, name: str) -> str | None:
        """Advice if the layer is not the sum that training minimizes, or else None."""
        for summand, factor in self.factors[name].items():
            layer = self.state.layers[summand]
            if summand not in self.factors:
                return f"'{summand}' is no cost; to lower it too, give it to sum_cost"
            if layer.type not in COST_TYPES:
                return "to weight a cost, give it coeff= or weight="
            if not any(math.isclose(factor, trained) for trained in (1, layer.coeff)):
                if layer.type == "sum_cost":
                    return f"scale the input of '{summand}' instead, which has no coeff="
                if layer.type in COSTS_WITH_COEFF:
                    return f"give '{summand}' coeff={factor:g}"
                return f"'{summand}' has no coeff=, so scale the other costs or the learning rate"
        return None

    def arithmetic(self) -> dict[str, str]:
        """The problems of arithmetic on costs, by the user's line."""
        consumed = [*self.state.model.output_layer_names]
        consumed += [input for cost in self.costs for input in self.inputs[cost]]
        return {
            self.state.source_lines[name]: (
                f"arithmetic on a cost changes what is reported, and not what is trained; {advice}"
            )
            for name in consumed
            if name in self.factors and (advice := self.mismatch(name))
        }

    def check_unreached(self) -> None:
        """Reports dropout, clipping and parameters on layers that no cost depends on."""
        state, model = self.state, self.state.model
        read = [name for evaluator in model.evaluators for name in evaluator.input_layers]
        printers = [name for name, layer in state.layers.items() if layer.type == "print"]
        trained = upstream_layers(self.costs, self.inputs)
        used = upstream_layers([*trained, *model.output_layer_names, *read, *printers], self.inputs)
        for name, layer in state.layers.items():
            line = state.source_lines[name]
            if layer.drop_rate and name not in used:
                reason = f"on layer '{name}', which nothing reads"
                no_effect("dropout", reason, "give that layer to the next one", line)
            if layer.error_clipping_threshold and name not in trained:
                reason = f"on layer '{name}', which leads to no cost"
                no_effect("error_clipping_threshold", reason, line=line)

        # These layers still have a use: `paddle predict --layers` can ask for them.
        trained_parameters = {p for name in trained for p in parameters_of(state.layers[name])}
        untrained = [
            name
            for name, layer in state.layers.items()
            if any(
                p not in trained_parameters and not state.parameters[p].is_static
                for p in parameters_of(layer)
            )
        ]
        if untrained:
            line = state.source_lines[untrained[0]]
            logger.warning(
                "%s: no cost depends on layer %s, so it learns nothing",
                line,
                quote_names(untrained),
            )


def parameters_of(layer: Message) -> list[str]:
    names = [*(item.input_parameter_name for item in layer.inputs), layer.bias_parameter_name]
    return [name for name in names if name]


def check_costs(state: ConfigState, trains: bool) -> None:
    """Reports what training would ignore. Outside training, arithmetic on a cost only warns."""
    check = CostCheck(state)
    for line, problem in check.arithmetic().items():
        if trains:
            note_problem(problem, line)
        else:
            logger.warning("%s: %s", line, problem)
    if not (trains and state.config.HasField("data_config") and state.model.output_layer_names):
        return
    if check.costs:
        check.check_unreached()
    else:
        note_problem(NO_COST, state.listing_lines[state.model.output_layer_names[0]])
