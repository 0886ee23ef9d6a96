"""Reads the metrics.jsonl that training writes. See doc/reference/file-formats.md."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

from paddle.errors import UserError

FILE_NAME = "metrics.jsonl"
VERSION = 1


@dataclass(frozen=True)
class Record:
    kind: str  # batches, train or test
    pass_number: int
    batch: int | None  # None for the test after a pass.
    step: int
    seconds: float
    metrics: dict[str, float]


def parse_record(line: bytes) -> Record:
    fields = json.loads(line)
    if fields["version"] != VERSION:
        raise ValueError(f"it has format version {fields['version']}, not {VERSION}")
    return Record(
        kind=fields["kind"],
        pass_number=int(fields["pass"]),
        batch=int(fields["batch"]) if "batch" in fields else None,
        step=int(fields["step"]),
        seconds=float(fields["seconds"]),
        metrics={
            name: math.nan if value is None else float(value)
            for name, value in fields["metrics"].items()
        },
    )


def read_metrics(run: Path) -> list[Record]:
    """`run` is a save_dir or the file itself. Training may be in the middle of the last line."""
    path = run / FILE_NAME if run.is_dir() else run
    try:
        lines = path.read_bytes().splitlines(keepends=True)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    records = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                records.append(parse_record(line))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            if line.endswith(b"\n"):
                cause = f"it lacks {error}" if isinstance(error, KeyError) else error
                raise UserError(
                    f"{path}, line {number}, is no record of metrics: {cause}"
                ) from None
    if not records:
        raise UserError(f"{path} has no records of metrics")
    return records
