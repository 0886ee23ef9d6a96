"""Checks that each C++ folder includes only the folders before it in paddle/CMakeLists.txt.

Tests may include any folder.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def violations(root: Path) -> Iterator[str]:
    order = re.findall(
        r"^paddle_module\((\w+)", (root / "CMakeLists.txt").read_text(), re.MULTILINE
    )
    for path in sorted(root.glob("*/**/*")):
        if path.suffix not in (".h", ".cpp", ".cu", ".cuh"):
            continue
        folder = path.relative_to(root).parts[0]
        is_test = "tests" in path.relative_to(root).parts
        allowed = ["proto", *(order if is_test else order[: order.index(folder) + 1])]
        for included in re.findall(r'^\s*#\s*include ["<]([^">]+)', path.read_text(), re.MULTILINE):
            parts = included.split("/")
            if ".." in parts or (parts[0] == "paddle" and parts[1] not in allowed):
                yield f"{path}: {folder}/ must not include {included}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).parent.parent / "paddle")) or None)
