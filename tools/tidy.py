"""Runs clang-tidy on the C++ files that changed since the base commit, or on all with LINT_ALL=1.

A changed header is checked through one source file that includes it. A file that has passed is
remembered by its contents, and is not checked again.
"""

import hashlib
import json
import os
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
        return sorted(ROOT.glob("paddle/**/*.*"))
    names = git("diff", "--name-only", "--diff-filter=d", bases[0]) + git(
        "ls-files", "-o", "--exclude-standard"
    )
    return [ROOT / name for name in names]


def units_for(changed: list[Path]) -> dict[Path, list[Path]]:
    """Each source file to check, with the changed headers that it stands for."""
    units: dict[Path, list[Path]] = {path: [] for path in changed if path.suffix == ".cpp"}
    sources = {path: path.read_text() for path in sorted(ROOT.glob("paddle/**/*.cpp"))}
    for header in (path for path in changed if path.suffix == ".h"):
        users = [path for path, text in sources.items() if f'"{header.relative_to(ROOT)}"' in text]
        if users:
            units.setdefault(
                min(users, key=lambda path: (path.stem != header.stem, path not in units)), []
            ).append(header)
    return units


def passes(build: str, source: Path, headers: list[Path]) -> bool:
    contents = b"".join(path.read_bytes() for path in [ROOT / ".clang-tidy", source, *headers])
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
        str(source),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        mark.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main(build: str) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    commands = json.loads(Path(build, "compile_commands.json").read_text())
    built = {Path(command["file"]) for command in commands}  # Without a toolkit, not CUDA's.
    units = {path: headers for path, headers in units_for(changed_files()).items() if path in built}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda source: passes(build, source, units[source]), units))
    print(f"clang-tidy: {results.count(False)} of {len(results)} files have findings")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
