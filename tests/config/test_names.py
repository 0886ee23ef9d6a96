"""v1's config helpers, as conformance/config-names.tsv lists them with their arguments."""

import ast
import importlib
import inspect
from pathlib import Path

from paddle import trainer_config_helpers as helpers

TESTS = Path(__file__).parents[1]
ROWS = (TESTS / "conformance/config-names.tsv").read_text().splitlines()[1:]
NAMES = {name: (module, usage) for module, name, usage in (row.split("\t") for row in ROWS)}


def test_each_name_comes_with_import_star_and_from_its_own_module():
    assert len(NAMES) == 200
    assert NAMES.keys() <= set(helpers.__all__)
    for name, (module, _) in NAMES.items():
        own = importlib.import_module(f"{helpers.__name__}.{module}")
        assert getattr(own, name) is getattr(helpers, name), name


def test_arguments_have_v1s_names_and_order():
    for name, (module, usage) in NAMES.items():
        own = importlib.import_module(f"{helpers.__name__}.{module}")
        found = list(inspect.signature(getattr(own, name)).parameters) if usage else []
        if usage.startswith("same as "):
            wanted = list(inspect.signature(getattr(own, usage.split()[-1])).parameters)
        else:
            wanted = [item.arg for item in ast.parse(f"def f({usage}): 0").body[0].args.args]
        assert found[: len(wanted)] == wanted, name


def test_each_name_is_used_by_a_test_or_a_recorded_case():
    """As code: a mention in a comment or a string does not count."""
    used = set()
    for path in [
        *TESTS.rglob("test_*.py"),
        *TESTS.glob("tiny_*.py"),
        *TESTS.glob("conformance/cases/*/*.py"),
    ]:
        try:
            tree = ast.parse(path.read_bytes())
        except SyntaxError:  # A case in Python 2.
            continue
        used |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    assert sorted(NAMES.keys() - used) == []
