"""The helpers' docstrings, and the reference that is generated from them."""

import ast
import inspect
import re
from pathlib import Path

from paddle.commands import reference

FOLDER = Path(__file__).parents[2] / "doc/reference/helpers"
HELPERS = reference.helpers()
PAGES = reference.markdown_pages()
TEXT = "\n".join(PAGES.values())


def test_the_committed_pages_are_up_to_date():
    committed = {path.name: path.read_text("utf-8") for path in FOLDER.glob("*.md")}
    stale = [name for name in PAGES | committed if PAGES.get(name) != committed.get(name)]
    assert not stale, "run `make reference`"


def test_every_helper_has_one_entry():
    assert sorted(re.findall(r"^### (\w+)", TEXT, re.MULTILINE)) == sorted(HELPERS)


def test_every_helper_has_a_docstring_that_explains_its_arguments():
    assert not [
        f"{name}: {problem}"
        for name, helper in HELPERS.items()
        for problem in reference.docstring_problems(helper)
    ]


def test_a_missing_docstring_and_a_missing_or_stale_argument_are_found():
    def bare(input): ...

    def helper(input, size, pool_size, pool_stride, rate):
        """A layer.

        Args:
            size,
                pool_*: explained.
            ratio: an old name.
        """

    assert [*reference.docstring_problems(bare)] == ["it has no docstring"]
    assert [*reference.docstring_problems(helper)] == [
        "its docstring explains 'ratio', which is not an argument",
        "its docstring does not explain 'rate'",
    ]


def test_the_examples_fit_the_signatures():
    examples = re.findall(r"Example:\n\n```py\n(.*?)```", TEXT, re.DOTALL)
    assert len(examples) > 100
    for example in examples:
        for call in ast.walk(ast.parse(example)):
            if isinstance(call, ast.Call) and getattr(call.func, "id", None) in HELPERS:
                keywords = {keyword.arg: None for keyword in call.keywords if keyword.arg}
                inspect.signature(HELPERS[call.func.id]).bind(*call.args, **keywords)


def test_help_explains_a_helper(project):
    assert "fc_layer(input, size=None, act=None" in project.run("help", "fc_layer").stdout
    assert "did you mean 'fc_layer'" in project.run("help", "fc_layr").stderr
