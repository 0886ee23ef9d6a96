"""Checks that the Python packages have no import cycle. Imports inside functions count too.

The arguments are NAME=FOLDER for each package. By default they are the project's.
"""

import ast
import graphlib
import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = {
    "paddle": ROOT / "python/paddle",
    "paddle.trainer_config_helpers": ROOT / "trainer_config_helpers",
    "py_paddle": ROOT / "python/py_paddle",
}
EXTENSION_MODULES = {"py_paddle._native"}


def with_parents(module: str) -> set[str]:
    parts = module.split(".")
    return {".".join(parts[: count + 1]) for count in range(len(parts))}


def imports(module: str, path: Path, modules: set[str]) -> Iterator[str]:
    """The modules that it names, and their packages, apart from the packages that hold it."""
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            targets = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            submodules = [f"{base}.{alias.name}" for alias in node.names]
            targets = [name if name in modules else base for name in submodules]
        else:
            continue
        for target in targets:
            yield from {target} | (with_parents(target) - with_parents(package))


def find_cycle(packages: dict[str, Path]) -> str | None:
    modules = {}
    for name, folder in packages.items():
        for path in sorted(folder.rglob("*.py")):
            parts = path.relative_to(folder).with_suffix("").parts
            modules[".".join([name, *parts]).removesuffix(".__init__")] = path
    known = {*modules, *EXTENSION_MODULES}
    graph = {name: sorted({*imports(name, path, known)}) for name, path in modules.items()}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return "import cycle: " + " -> ".join(reversed(error.args[1]))
    return None


if __name__ == "__main__":
    given = {name: Path(folder) for name, folder in (each.split("=") for each in sys.argv[1:])}
    sys.exit(find_cycle(given or PACKAGES))
