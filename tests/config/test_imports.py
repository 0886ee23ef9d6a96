"""The config language's modules import in any order, and `tools/check_imports.py` finds a cycle."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / "tools/check_imports.py"


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(
    "first",
    [
        "trainer.config_parser",
        "trainer.recurrent_units",
        "trainer_config_helpers.layers",
        "trainer_config_helpers.evaluators",
    ],
)
def test_the_layer_types_and_operators_are_there_whatever_is_imported_first(first):
    done = python(
        "-c",
        f"import paddle.{first}\n"
        "from paddle.trainer.config_parser import *\n"
        "DataLayer('x', 3)\n"
        "Layer('y', 'mixed', size=2, inputs=FullMatrixProjection('x'))\n"
        "from paddle.trainer_config_helpers import *\n"
        "print((1 - LayerOutput('y', 'mixed')).size)",
    )
    assert done.stdout == "2\n", done.stderr


@pytest.mark.parametrize(
    ("in_b", "is_cycle"),
    [
        ("import os", False),
        ("from . import a", True),
        ("def f():\n    from p.a import x", True),
        ("import p.inner.leaf", True),  # Through the package's __init__.py.
    ],
)
def test_an_import_cycle_is_found(tmp_path, in_b, is_cycle):
    (tmp_path / "inner").mkdir()
    files = {"a": "from . import b", "b": in_b, "inner/__init__": "import p.a", "inner/leaf": ""}
    for name, text in files.items():
        (tmp_path / f"{name}.py").write_text(text)
    done = python(CHECK, f"p={tmp_path}")
    assert (done.returncode, "p.a -> p.b" in done.stderr) == (is_cycle, is_cycle), done.stderr
