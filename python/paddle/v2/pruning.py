"""Cuts the part that some layers depend on out of a model."""

import copy
from collections.abc import Callable
from typing import Any

from paddle.config.check_costs import inputs_by_layer, parameters_of, upstream_layers
from paddle.config.state import Message


def needed_layers(model: Message, wanted: list[str]) -> set[str]:
    needs = inputs_by_layer(model)
    groups = [group for group in model.sub_models if group.is_recurrent_layer_group]
    for group in groups:
        for name in group.layer_names:
            needs[name].append(group.name)
        if group.HasField("generator"):  # Its first output is the word that it chooses.
            needs[group.name].append(group.generator.eos_layer_name)
            needs[group.name] += [link.link_name for link in group.out_links[:1]]
    needed = upstream_layers(wanted, needs)

    # A step that reads none of its sequences still needs one, for the number of steps.
    for group in reversed(groups):
        links = [link.link_name for link in group.in_links]
        if group.name in needed and links and needed.isdisjoint(links):
            needed |= upstream_layers(links[:1], needs)

    for layer in model.layers:
        if layer.type == "print" and needed.issuperset(needs[layer.name]):
            needed.add(layer.name)
    return needed


def keep(items: Any, is_kept: Callable[[Any], bool]) -> None:
    """Filters a repeated field in place."""
    kept = [item for item in items if is_kept(item)]
    del items[:]
    items.extend(kept)


def prune(whole: Message, outputs: list[str], extras: list[str]) -> Message:
    """A new `ModelConfig`. Its inputs are its data layers, in the order of their creation."""
    needed = needed_layers(whole, outputs + extras)
    model = copy.deepcopy(whole)
    keep(model.layers, lambda layer: layer.name in needed)
    keep(model.evaluators, lambda evaluator: needed.issuperset(evaluator.input_layers))
    keep(model.sub_models, lambda part: not part.is_recurrent_layer_group or part.name in needed)
    for part in model.sub_models:
        keep(part.layer_names, needed.__contains__)
        for links in (part.in_links, part.out_links, part.memories):
            keep(links, lambda link: link.link_name in needed)
        own = {*part.evaluator_names}
        part.evaluator_names[:] = [each.name for each in model.evaluators if each.name in own]

    used = {name for layer in model.layers for name in parameters_of(layer)}
    used |= {each.boot_bias_parameter_name for part in model.sub_models for each in part.memories}
    keep(model.parameters, lambda parameter: parameter.name in used)

    generated = {link.link_name for part in model.sub_models for link in part.out_links}
    inputs = [x.name for x in model.layers if x.type == "data" and x.name not in generated]
    for listing in (model, model.sub_models[0]):
        listing.input_layer_names[:] = inputs
        listing.output_layer_names[:] = outputs
    return model
