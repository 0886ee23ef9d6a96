"""Draws a model as a Graphviz file: a box for each layer, a cluster for each recurrent group."""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from paddle.commands.exit_status import command
from paddle.config.arguments import parse_arguments
from paddle.config.files import files_named_by, files_opened
from paddle.config.state import Message
from paddle.errors import UserError
from paddle.outputs import AnyPath, write_output
from paddle.trainer.config_parser import parse_for_command

USAGE = "usage: paddle make_diagram CONFIG OUT.{dot,png,svg,pdf} [CONFIG_ARGS]"
PICTURES = ("png", "svg", "pdf", "jpg", "jpeg")


def quoted(text: str) -> str:
    """`text` as it has to stand between Graphviz's double quotes."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("&", "&amp;")


def label_of(layer: Message) -> str:
    label = quoted(f"{layer.name} type={layer.type}") + (" <==" if layer.reversed else "")
    details = [("act", layer.active_type), ("bias", layer.bias_parameter_name)]
    second_line = "".join(f"{key}={quoted(value)} " for key, value in details if value)
    return f"{label}\\l{second_line}" if second_line else label


def diagram_lines(model: Message) -> Iterator[str]:
    node = {layer.name: f"l{i}" for i, layer in enumerate(model.layers)}
    boxes = {
        layer.name: f'{node[layer.name]} [label="{label_of(layer)}", shape=box];'
        for layer in model.layers
    }
    groups = [(k, sub) for k, sub in enumerate(model.sub_models) if sub.name != "root"]

    yield "digraph graphname {"
    yield "node [width=0.375,height=0.25];"
    for number, group in groups:
        yield f"subgraph cluster_{number} {{"
        yield "style=dashed;"
        yield f'label = "{quoted(group.name)} {"<==" if group.reversed else ""}";'
        yield from (boxes.pop(name) for name in group.layer_names)
        yield "}"
    yield from boxes.values()

    for _, group in groups:
        for link in [*group.in_links, *group.out_links]:
            yield f"{node[link.layer_name]} -> {node[link.link_name]};"
        for memory in group.memories:
            if memory.boot_layer_name:
                yield f"{node[memory.boot_layer_name]} -> {node[memory.layer_name]};"
            yield f"{node[memory.layer_name]} -> {node[memory.link_name]} [style=dashed];"
    for layer in model.layers:
        for source in layer.inputs:
            edge = f"{node[source.input_layer_name]} -> {node[layer.name]}"
            yield f'{edge} [label="{quoted(source.input_parameter_name)}"];'
    yield "}"


def rendered(graph: bytes, format: str) -> bytes:
    try:
        done = subprocess.run(["dot", f"-T{format}"], input=graph, capture_output=True)
    except FileNotFoundError:
        raise UserError(
            "a picture needs Graphviz's dot (Debian: graphviz); a .dot file does not"
        ) from None
    if done.returncode != 0:
        raise UserError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def make_diagram_from_proto(
    model_config: Message, dot_file: str, inputs: Iterable[AnyPath] = ()
) -> None:
    """Writes a picture instead, if the file's name is that of one. It replaces none of `inputs`."""
    graph = ("\n".join(diagram_lines(model_config)) + "\n").encode()
    format = Path(dot_file).suffix[1:].lower()
    write_output(dot_file, rendered(graph, format) if format in PICTURES else graph, inputs)


def make_diagram(config_file: str, dot_file: str, config_arg_str: str = "") -> None:
    names = parse_arguments(config_arg_str)
    with files_opened() as opened:
        config = parse_for_command(config_file, config_arg_str, names_to_check=names)
    make_diagram_from_proto(config.model_config, dot_file, [*opened, *files_named_by(config)])


@command
def main(arguments: list[str]) -> int:
    if arguments in (["--help"], ["-h"]):
        print(USAGE)
        return 0
    if not 2 <= len(arguments) <= 3:
        raise UserError(USAGE)
    make_diagram(*arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
