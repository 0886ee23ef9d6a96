"""The reference of the config language, made from the helpers' docstrings.

Run as a module, it writes all of it to a Markdown file.
"""

import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import paddle.trainer_config_helpers as language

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


def call_of(name: str, helper: Any) -> str:
    """The signature without its types, which are many times its length."""
    parameters = inspect.signature(helper).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    text = re.sub(r"<[\w.]*\.(\w+) object at \w+>", r"\1()", f"{name}{bare}")
    text = re.sub(r"<function (\w+) at \w+>", r"\1", text)
    return textwrap.fill(text, 80, subsequent_indent="    ", break_long_words=False)


def plain_entry(name: str) -> str:
    helper = helpers()[name]
    return f"{call_of(name, helper)}\n\n{inspect.getdoc(helper) or ''}"


def escaped(prose: str) -> str:
    """Formulas are full of what Markdown would take for emphasis or tags."""
    pieces = re.split(r"(`[^`]*`|^ {4}.*)", prose, flags=re.MULTILINE)
    pieces[::2] = [re.sub(r"[*_<\[]", r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)


def markdown_entry(name: str, helper: Any) -> Iterator[str]:
    yield f"### {name}"
    yield f"```python\n{call_of(name, helper)}\n```"
    description, *sections = SECTION.split(f"{inspect.getdoc(helper) or ''}\n")
    yield escaped(description)
    for title, indented, after in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        body = textwrap.dedent(indented).strip()
        if title == "Example":
            yield f"Example:\n\n```python\n{body}\n```"
        else:
            lines = escaped(re.sub(r"\n +", " ", body))
            yield re.sub(r"^([^:\n]+):", r"- **\1**:", lines, flags=re.MULTILINE)
        yield escaped(after)


def markdown() -> str:
    families: dict[str, dict[str, Any]] = {}
    for name, helper in sorted(helpers().items()):
        families.setdefault(helper.__module__, {})[name] = helper
    contents = ["| Module | Helpers |", "| --- | --- |"]
    blocks = []
    for module, members in sorted(families.items()):
        title = module.removeprefix(f"{language.__name__}.")
        contents.append(f"| {title} | {', '.join(f'[{n}](#{n.lower()})' for n in members)} |")
        blocks += [f"## {title}", escaped(sys.modules[module].__doc__ or "")]
        for name, helper in members.items():
            if name != helper.__name__ and helper.__name__ in members:
                blocks += [f"### {name}", f"The same as `{helper.__name__}`."]
            else:
                blocks += markdown_entry(name, helper)
    blocks = ["# Reference of the config language", "\n".join(contents), *blocks]
    return "\n\n".join(block.strip("\n") for block in blocks if block.strip()) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(markdown(), encoding="utf-8")
