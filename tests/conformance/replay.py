#!/usr/bin/env python3
"""Replays recorded PaddlePaddle v1 runs against a `paddle` command and reports what differs."""

from __future__ import annotations

import argparse
import csv
import fnmatch
import json
import math
import os
import re
import shlex
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import verdict

HERE = Path(__file__).resolve().parent
BASE_FLAGS = ["--config=config.py", "--use_gpu=false"]
TOLERANCE = 2e-3
TIMEOUT_S = 60
PARAMETER_HEADER = struct.Struct("<iIQ")  # format, bytes per value, value count
NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])")
PROGRESS_LINE = re.compile(r"(?:^|\s)((?:Pass=\d+|Batch=\d+|Test samples=\d+) .*)")

PROVIDER = """\
import json
from paddle.trainer.PyDataProvider2 import *

@provider(input_types={%s}, should_shuffle=False)
def process(settings, file_name):
    with open(file_name) as f:
        for sample in json.load(f):
            yield {str(name): value for name, value in sample.items()}
"""

Json = dict[str, Any]


class Mismatch(Exception):
    """The command's behaviour differs from the recording."""


def close(got: float, want: float, tolerance: float) -> bool:
    return math.isclose(got, want, rel_tol=tolerance, abs_tol=tolerance * 1e-2)


def same_text(got: str, want: str, tolerance: float) -> bool:
    """Equal words, and numbers equal within the tolerance."""
    return NUMBER.sub("#", got).split() == NUMBER.sub("#", want).split() and all(
        close(float(a), float(b), tolerance)
        for a, b in zip(NUMBER.findall(got), NUMBER.findall(want), strict=True)
    )


# ---- The emitted protobuf config -------------------------------------------------------------

with open(HERE / "proto-fields.tsv", newline="") as table:
    FIELDS = {(r["message"], r["field"]): r for r in csv.DictReader(table, delimiter="\t")}


def parse_scalar(text: str, kind: str) -> Any:
    if kind in ("string", "bytes"):
        return text.removeprefix('"').removesuffix('"')
    if kind == "bool":
        return text == "true"
    if kind.startswith("enum"):
        return text
    return float(text or 0) if kind in ("float", "double") else int(text or 0)


def parse_message(lines: Iterator[str], message: str) -> Json:
    """Protobuf text format as a dict, without default values and fields that v1 lacks."""
    result: Json = {}
    for line in map(str.strip, lines):
        if line == "}":
            break
        name, _, text = line.removesuffix(" {").partition(": ")
        field = FIELDS.get((message, name))
        if line.endswith(" {"):
            value = parse_message(lines, field["type"] if field else "")
        elif field:
            value = parse_scalar(text, field["type"])
        if not field:
            continue
        if field["label"].startswith("repeated"):
            result.setdefault(name, []).append(value)
        elif isinstance(value, dict) or value != parse_scalar(field["default"], field["type"]):
            result[name] = value
    return result


def compare_config(got: Any, want: Any, where: str = "config") -> None:
    if isinstance(want, dict) and isinstance(got, dict):
        for key in {**want, **got}:
            compare_config(got.get(key), want.get(key), f"{where}.{key}")
    elif isinstance(want, list) and isinstance(got, list):
        for i, (a, b) in enumerate(zip(got, want, strict=False)):
            compare_config(a, b, f"{where}[{b.get('name', i) if isinstance(b, dict) else i}]")
        if len(got) != len(want):
            raise Mismatch(f"{where}: {len(got)} entries, v1 has {len(want)}")
    elif isinstance(want, float) and isinstance(got, float):
        if not math.isclose(got, want, rel_tol=1e-6):
            raise Mismatch(f"{where}: {got}, v1 has {want}")
    elif got != want:
        raise Mismatch(f"{where}: {got!r}, v1 has {want!r} (None: unset or default)")


def dump_config(paddle: list[str], folder: Path, config_args: str) -> Json:
    text = execute([*paddle, "dump_config", "config.py", config_args, "--whole"], folder).stdout
    whole = parse_message(iter(text.splitlines()), "TrainerConfig")
    return {key: whole.get(key, {}) for key in ("model_config", "opt_config")}


# ---- Training and testing runs ---------------------------------------------------------------


def write_parameter(path: Path, values: list[float]) -> None:
    header = PARAMETER_HEADER.pack(0, 4, len(values))
    path.write_bytes(header + struct.pack(f"<{len(values)}f", *values))


def read_parameter(path: Path) -> list[float]:
    data = path.read_bytes()
    count = max(len(data) - PARAMETER_HEADER.size, 0) // 4
    if data[: PARAMETER_HEADER.size] != PARAMETER_HEADER.pack(0, 4, count):
        raise Mismatch(f"{path.name} is not a v1 parameter file")
    return list(struct.unpack_from(f"<{count}f", data, PARAMETER_HEADER.size))


def lay_out(config: Path, case: Json, folder: Path) -> None:
    """Writes the case as the files a v1 user would have."""
    (folder / "config.py").write_text(config.read_text())
    types = ", ".join(f"{name!r}: {kind}" for name, kind in case["slots"].items())
    (folder / "provider.py").write_text(PROVIDER % types)
    for split in ("train", "test"):
        (folder / f"{split}.json").write_text(json.dumps(case[split]))
        (folder / f"{split}.list").write_text(f"{split}.json\n")
    for name, text in case.get("files", {}).items():
        (folder / name).write_text(text)
    (folder / "init").mkdir(exist_ok=True)
    for name, values in case["init"].items():
        write_parameter(folder / "init" / name, values)


def execute(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, errors="replace", timeout=TIMEOUT_S
        )
    except subprocess.TimeoutExpired:
        raise Mismatch(f"no answer in {TIMEOUT_S} s") from None
    if done.returncode != 0:
        tail = "\n".join(done.stderr.splitlines()[-30:])
        raise Mismatch(f"exit status {done.returncode}\n{tail}")
    return done


def progress_lines(log: str) -> list[str]:
    return [" ".join(m.group(1).split()) for m in PROGRESS_LINE.finditer(log)]


def compare_log(got: list[str], want: list[str], tolerance: float) -> None:
    """Each v1 line must appear in order; a line may carry extra words at its end."""
    if len(got) != len(want):
        raise Mismatch(f"{len(got)} progress lines, v1 has {len(want)}: {got} vs {want}")
    for ours, theirs in zip(got, want, strict=True):
        if not same_text(" ".join(ours.split()[: len(theirs.split())]), theirs, tolerance):
            raise Mismatch(f"log line\n  got: {ours}\n  v1:  {theirs}")


def compare_parameter(path: Path, want: list[float], start: list[float], tolerance: float) -> None:
    """Judges the error against how far training moved the parameter, not against its size."""
    got = read_parameter(path)
    if len(got) != len(want):
        raise Mismatch(f"{path.name}: {len(got)} values, v1 has {len(want)}")
    error, moved = math.dist(got, want), math.dist(want, start)
    if not error <= tolerance * (moved + 2e-3 * math.hypot(*want)):
        raise Mismatch(f"{path.name}: off by {error:.3g} where v1 moved it by {moved:.3g}")


def keep_only_v1_files(folder: Path, case: Json) -> None:
    """Drops resume state, so that the next run starts from what v1 would have left."""
    v1_names = {*case["init"], *case.get("files", {}), "done", "path.txt", "config.py"}
    for path in list(folder.glob("**/pass-*/**/*")):
        if path.is_file() and path.name not in v1_names:
            path.unlink()


def check_run(
    paddle: list[str], folder: Path, case: Json, run: Json, extra: list[str], tolerance: float
) -> dict[str, object]:
    """Returns the progress lines, and the bytes of each file that it has compared."""
    done = execute([*paddle, "train", *BASE_FLAGS, *run["flags"], *extra], folder)
    keep_only_v1_files(folder, case)
    compare_log(progress_lines(done.stderr), run["log"], tolerance)
    for name in [*run["parameters"], *run["texts"]]:
        if not (folder / name).is_file():
            raise Mismatch(f"{name} was not written")
    for name, want in run["parameters"].items():
        compare_parameter(folder / name, want, case["init"][Path(name).name], tolerance)
    for name, text in run["texts"].items():
        got = (folder / name).read_text()
        if not same_text(got, text, tolerance):
            raise Mismatch(f"{name}\n  got: {got[:300]!r}\n  v1:  {text[:300]!r}")
    files = {name: (folder / name).read_bytes() for name in [*run["parameters"], *run["texts"]]}
    return {"the log": progress_lines(done.stderr), **files}


def check_runs(config: Path, case: Json, folder: Path, options: argparse.Namespace) -> None:
    """With --threads, each count has a folder of its own, and all must give the same bits."""
    first = None
    for threads in options.threads or [None]:
        flags = [*options.flags, f"--threads={threads}"] if threads else options.flags
        own = folder if first is None else folder / f"threads-{threads}"
        own.mkdir(exist_ok=True)
        lay_out(config, case, own)
        results = [
            check_run(options.paddle, own, case, run, flags, options.tolerance)
            for run in case["runs"]
        ]
        first = results if first is None else first
        for got, want in zip(results, first, strict=True):
            if changed := [name for name in want if got[name] != want[name]]:
                raise Mismatch(f"--threads={threads} changes {', '.join(changed)}")


def config_only_cases() -> set[str]:
    lines = (HERE / "config_only.txt").read_text().splitlines()
    return {line.partition("#")[0].strip() for line in lines} - {""}


def check_case(config: Path, options: argparse.Namespace) -> str | None:
    """Returns what differs, or None."""
    case = json.loads(config.with_suffix(".json").read_text())
    if f"{config.parent.name}/{config.stem}" in config_only_cases():
        case["runs"] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(options.keep or scratch) / config.stem
        folder.mkdir(parents=True)
        lay_out(config, case, folder)
        try:
            if options.only != "runs" and "config" in case:  # PyTorch recorded no config.
                got = dump_config(options.paddle, folder, case["config_args"])
                compare_config(got, case["config"])
            if options.only != "config":
                check_runs(config, case, folder, options)
        except Mismatch as mismatch:
            return str(mismatch)
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'updater/*'")
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="command to test")
    parser.add_argument("--cases", type=Path, default=HERE / "cases")
    parser.add_argument("--only", choices=["config", "runs"])
    parser.add_argument("--every", type=int, default=1, help="take only one case in so many")
    parser.add_argument("--flags", type=shlex.split, default=[], help="added to each run")
    parser.add_argument(
        "--threads",
        type=lambda text: [int(count) for count in text.split(",")],
        help="such as 1,2,3,8: run with each, dividing even tiny kernels, and compare the bits",
    )
    parser.add_argument("--tolerance", type=float, default=TOLERANCE)
    parser.add_argument("--keep", help="lay the cases out in this new folder and leave them")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if options.threads:
        os.environ["PADDLE_SPLIT_ALL_WORK"] = "1"
    if os.sep in options.paddle[0]:
        options.paddle[0] = os.path.abspath(options.paddle[0])

    configs = {f"{p.parent.name}/{p.stem}": p for p in sorted(options.cases.glob("*/*.py"))}
    names = [n for n in configs if any(fnmatch.fnmatch(n, p) for p in options.patterns)]
    names = names[:: options.every]
    with ThreadPoolExecutor(options.jobs) as pool:
        problems = pool.map(lambda name: check_case(configs[name], options), names)
        return verdict.report(zip(names, problems, strict=True))


if __name__ == "__main__":
    sys.exit(main())
