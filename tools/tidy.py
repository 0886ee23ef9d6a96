"""Runs clang-tidy on the C++ files that changed since the base commit, or on all with LINT_ALL=1.

Files are checked as they are compiled, which is mostly a folder at a time. A changed header is
checked through one unit that includes it. A unit that has passed is remembered by its contents.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "paddle-tidy"


def git(*arguments: str) -> list[str]:
    done = subprocess.run(
        ["git", *arguments], cwd=ROOT, capture_output=True, text=True, check=False
    )
    return done.stdout.splitlines() if done.returncode == 0 else []


def changed_files() -> list[Path]:
    """Since $LINT_BASE, or the upstream branch, or else four hours before the last commit."""
    last_commit = git("log", "-1", "--format=%ct")
    bases = [
        *git("rev-parse", "--verify", "-q", os.environ.get("LINT_BASE", "")),
        *(git("merge-base", "HEAD", "@{upstream}") if git("rev-list", "@{upstream}..") else []),
        *(
            git("rev-list", "-1", f"--before={int(last_commit[0]) - 4 * 3600}", "HEAD")
            if last_commit
            else []
        ),
    ]
    if not bases or os.environ.get("LINT_ALL"):
        return [*ROOT.glob("paddle/**/*.*"), *ROOT.glob("tests/**/*.cpp")]
    names = git("diff", "--name-only", "--diff-filter=d", bases[0]) + git(
        "ls-files", "-o", "--exclude-standard"
    )
    return [ROOT / name for name in names]


@functools.cache
def included_by(path: Path) -> list[Path]:
    names = re.findall(r'(?m)^#include "(.+)"', path.read_text(encoding="utf-8"))
    return [ROOT / name for name in names if (ROOT / name).exists()]


@functools.cache
def parts_of(unit: Path) -> frozenset[Path]:
    """The unit, and every file of ours that it includes, however indirectly."""
    parts, new = {unit}, {unit}
    while new := {path for part in new for path in included_by(part)} - parts:
        parts |= new
    return frozenset(parts)


def units_for(changed: list[Path], build: str) -> list[Path]:
    commands = json.loads(Path(build, "compile_commands.json").read_text(encoding="utf-8"))
    files = [Path(command["file"]) for command in commands]
    ours = [path for path in files if path.name != "native_wrap.cpp"]  # SWIG writes that one.
    compiled = [path for path in ours if path.suffix in (".cpp", ".cxx") and path.exists()]
    chosen: list[Path] = []
    for path in sorted(changed, key=lambda path: path.suffix == ".h"):
        if not any(path in parts_of(unit) for unit in chosen):
            chosen += [unit for unit in compiled if path in parts_of(unit)][:1]
    return sorted(chosen, key=lambda unit: -len(parts_of(unit)))  # The slow ones first.


def joined(units: list[Path]) -> list[list[Path]]:
    """The CPU's kernels are compiled one by one, but for one instruction set they can be joined."""
    kernels = [unit for unit in units if unit.parent == ROOT / "paddle/backend/cpu"]
    # A specialization must come before its first use.
    kernels.sort(key=lambda unit: {"Elementwise": -1, "CpuDevice": 1}.get(unit.stem, 0))
    return [kernels] * bool(kernels) + [[unit] for unit in units if unit not in kernels]


def passes(build: str, units: list[Path]) -> bool:
    parts = sorted(frozenset().union(*map(parts_of, units)))
    contents = b"".join(path.read_bytes() for path in [ROOT / ".clang-tidy", *parts])
    mark = PASSED / hashlib.sha256(contents).hexdigest()
    if mark.exists() and not os.environ.get("LINT_ALL"):
        return True
    # One instruction set is enough to check a kernel.
    command = [
        "clang-tidy",
        "-p",
        build,
        "--quiet",
        "--extra-arg=-DHWY_COMPILE_ONLY_STATIC",
        f"--config-file={ROOT / '.clang-tidy'}",
        *(f"--extra-arg=-include{unit}" for unit in units[:-1]),
        str(units[-1]),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        mark.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main(build: str) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    units = joined(units_for(changed_files(), build))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(functools.partial(passes, build), units))
    print(f"clang-tidy: {results.count(False)} of {len(results)} units have findings")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
