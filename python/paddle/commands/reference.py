"""The reference of the config helpers, generated from their docstrings.

`paddle help NAME` prints one entry. `make reference` runs this module, which writes them all as
Markdown pages. Each module of helpers is a section, titled by the first sentence of its docstring.
"""

import fnmatch
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import paddle.trainer_config_helpers as language


class Page(NamedTuple):
    title: str
    modules: str  # Within the helpers, in order. A package adds those of its modules not yet named.


PAGES = {
    "dense.md": Page(
        "Dense layers", "layers.dense.data layers.dense.linear layers.dense layer_math"
    ),
    "sequence.md": Page("Sequence layers", "layers.sequence.pooling layers.sequence"),
    "recurrent.md": Page(
        "Recurrent layers", "layers.recurrent.rnn layers.recurrent.group layers.recurrent"
    ),
    "attention.md": Page("Attention layers", "layers.attention"),
    "image.md": Page("Image layers", "layers.image"),
    "loss.md": Page("Losses", "layers.loss"),
    "detection.md": Page("Detection layers", "layers.detection"),
    "networks.md": Page("Networks", "networks.inputs_outputs networks"),
    "pretrained.md": Page("Pretrained models", "pretrained"),
    "optimizers.md": Page("Optimizers and the run", "optimizers run"),
    "evaluators.md": Page("Evaluators", "evaluators"),
    "data-sources.md": Page("Data sources", "data_sources tables columns images"),
    "attributes.md": Page("Attributes, activations and poolings", "attrs activations poolings"),
    "utilities.md": Page(
        "Utilities", "layer_output layers.type_names default_decorators config_parser_utils"
    ),
}

# A docstring explains these only where it has more to say. It must explain every other argument.
COMMON_ARGUMENTS = {
    "input": "the layer to read, as another helper returned it",
    "name": "the name of the layer or evaluator; by default `__PREFIX_N__`. Checkpoints are "
    "matched by the names of layers. A helper that adds several layers derives their names from "
    "it, and its entry writes it as NAME",
    "param_attr": "a [`ParamAttr`](attributes.md#parameterattribute) for the weight: its name, "
    "initialization, learning rate and regularization",
    "layer_attr": "an [`ExtraAttr`](attributes.md#extralayerattribute) for the layer's output: "
    "dropout, gradient clipping and device",
}

INDEX = """\
# Helper reference

A config gets these helpers from `from paddle.trainer_config_helpers import *`. `paddle help NAME`
prints the entry of one.

| Page | Helpers |
| --- | --- |
{pages}

## Notation

A layer's value is a matrix. It has a *row* for each sample, or in a sequence for each time step,
and its *size* is the number of columns. A formula is about one row unless it says otherwise. In it
x is the input, `x W` is a matrix product, `*` multiplies element by element, and `act` is the
activation.

## Common arguments

| Argument | Meaning |
| --- | --- |
{arguments}
"""

GENERATED = "<!-- Generated from the docstrings in trainer_config_helpers by `make reference`. -->"
SECTION = re.compile(r"^(Args|Example):\n((?:(?: {4}.*)?\n)+)", re.MULTILINE)


def helpers() -> dict[str, Any]:
    """The functions and classes that a config gets from `import *`, aliases included."""
    everything = {name: getattr(language, name) for name in language.__all__}
    return {
        name: helper
        for name, helper in everything.items()
        if (inspect.isfunction(helper) or inspect.isclass(helper))
        and helper.__module__.startswith(language.__name__)
    }


def signature(name: str, helper: Any) -> str:
    """Without the types, which would be many times its length."""
    parameters = inspect.signature(helper).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    text = re.sub(r"<function (\w+) at \w+>", r"\1", f"{name}{bare}")
    return textwrap.fill(text, 80, subsequent_indent="    ", break_long_words=False)


def plain_entry(name: str) -> str:
    helper = helpers()[name]
    return f"{signature(name, helper)}\n\n{inspect.getdoc(helper)}"


def list_items(section: str) -> list[tuple[str, str]]:
    """The names and the text of each item under `Args:`."""
    lines = re.sub(r"\n +", " ", textwrap.dedent(section).strip()).splitlines()
    return [line.partition(": ")[::2] for line in lines]


def docstring_problems(helper: Any) -> Iterator[str]:
    """An item under `Args:` may list several arguments, and patterns such as `pool_*`."""
    if not helper.__doc__:
        yield "it has no docstring"
        return
    sections = dict(SECTION.findall(f"{inspect.getdoc(helper)}\n"))
    listed = [key for keys, _ in list_items(sections.get("Args", "")) for key in keys.split(", ")]
    arguments = inspect.signature(helper).parameters
    for key in listed:
        if not fnmatch.filter(arguments, key):
            yield f"its docstring explains '{key}', which is not an argument"
    for argument in arguments:
        if not any(fnmatch.fnmatchcase(argument, key) for key in [*listed, *COMMON_ARGUMENTS]):
            yield f"its docstring does not explain '{argument}'"


def escaped(prose: str) -> str:
    """Formulas are full of what Markdown would take for emphasis, tags or the start of a list."""
    prose = re.sub(r"\n(?=[-+>] )", " ", prose)
    pieces = re.split(r"(`[^`]*`|^ {4}.*)", prose, flags=re.MULTILINE)
    pieces[::2] = [re.sub(r"[*<\[]|\b_|_\b", r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)


def docstring_blocks(docstring: str) -> Iterator[str]:
    """Code is fenced as `py`, since the tests of the manual run what is fenced as `python`."""
    description, *sections = SECTION.split(f"{docstring}\n")
    yield escaped(description)
    for title, body, after in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        if title == "Example":
            yield f"Example:\n\n```py\n{textwrap.dedent(body).strip()}\n```"
        else:
            yield "\n".join(f"- `{keys}`: {escaped(text)}" for keys, text in list_items(body))
        yield escaped(after)


def sections_of(page: Page) -> dict[str, dict[str, Any]]:
    """The helpers of each module on the page, in the order of their definitions."""
    public, sections = helpers(), {}
    for part in page.modules.split():
        root = f"{language.__name__}.{part}"
        for module in sorted(name for name in sys.modules if f"{name}.".startswith(f"{root}.")):
            members = {
                name: public[name]
                for name in vars(sys.modules[module])
                if name in public and public[name].__module__ == module
            }
            if members or module == root:
                sections[module] = members
    return sections


def links(sections: dict[str, dict[str, Any]], file: str = "") -> str:
    names = sorted((name for members in sections.values() for name in members), key=str.lower)
    return ", ".join(f"[{name}]({file}#{name.lower()})" for name in names)


def page_blocks(page: Page) -> Iterator[str]:
    sections = sections_of(page)
    yield f"# {page.title}"
    for package in [module for module in sections if hasattr(sys.modules[module], "__path__")]:
        yield from docstring_blocks(inspect.getdoc(sys.modules[package]) or "")
        del sections[package]
    yield "The [index](README.md#notation) explains the notation and the common arguments."
    yield links(sections)
    for module, members in sections.items():
        docstring = inspect.getdoc(sys.modules[module]) or ""
        title, rest = re.split(r"\.(?:\s+|$)", docstring, maxsplit=1)
        yield f"## {title}"
        yield from docstring_blocks(rest)
        for name, helper in members.items():
            yield f"### {name}"
            if name == helper.__name__:
                yield f"```py\n{signature(name, helper)}\n```"
                yield from docstring_blocks(inspect.getdoc(helper) or "")
            else:
                yield f"The same as [`{helper.__name__}`](#{helper.__name__.lower()})."


def markdown_pages() -> dict[str, str]:
    """The text of each page, by file name."""
    index = INDEX.format(
        pages="\n".join(
            f"| [{page.title}]({file}) | {links(sections_of(page), file)} |"
            for file, page in PAGES.items()
        ),
        arguments="\n".join(f"| `{name}` | {text} |" for name, text in COMMON_ARGUMENTS.items()),
    )
    pages = {"README.md": [index]} | {file: [*page_blocks(page)] for file, page in PAGES.items()}
    return {
        file: "\n\n".join(each.strip("\n") for each in [GENERATED, *blocks] if each.strip()) + "\n"
        for file, blocks in pages.items()
    }


def write_pages(folder: Path) -> None:
    pages = markdown_pages()
    for old in folder.glob("*.md"):
        old.unlink()
    for file, text in pages.items():
        (folder / file).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_pages(Path(sys.argv[1]))
