"""What a save_dir says about its run: which checkpoint it stands for, and how that one scored."""

import os
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import DecodeError

from paddle.errors import UserError
from paddle.metrics import FILE_NAME, Record, read_metrics
from paddle.proto.Manifest_pb2 import Manifest
from paddle.proto.ResumeState_pb2 import ResumeState

PASS_FOLDER = re.compile(r"pass-(\d+)(?:-(\d+|stopped))?")
RESUME_PREAMBLE = struct.Struct("<8sII")  # The magic, the version, and the size of the header.


def newest_checkpoint(save_dir: Path) -> Path | None:
    """As in paddle/checkpoint/CheckpointLookup.h, but by name alone."""
    found = []
    for folder in save_dir.glob("pass-*"):
        was_saved = (folder / "done").exists() or (folder / "resume.state").exists()
        if was_saved and (match := PASS_FOLDER.fullmatch(folder.name)):
            inside = match[2] or ""
            rank = (0, int(inside)) if inside.isdigit() else (1 if inside else 2, 0)
            found.append((int(match[1]), rank, folder))
    return max(found)[-1] if found else None


def chosen_checkpoint(save_dir: Path) -> Path | None:
    return save_dir / "best" if os.path.lexists(save_dir / "best") else newest_checkpoint(save_dir)


def resume_state(checkpoint: Path) -> Any:
    """None if the checkpoint has none."""
    path = checkpoint / "resume.state"
    try:
        with path.open("rb") as file:
            magic, version, size = RESUME_PREAMBLE.unpack(file.read(RESUME_PREAMBLE.size))
            if magic != b"PDRESUME" or version not in (1, 2) or size > path.stat().st_size:
                raise DecodeError
            return ResumeState.FromString(file.read(size)[: -8 if version == 2 else None])
    except FileNotFoundError:
        return None
    except (DecodeError, struct.error):
        raise UserError(f"{path} is damaged, or is from a later release") from None


def saved_arguments(checkpoint: Path) -> dict[str, str]:
    """Its --config_args. The rest of the manifest can be large, and is not parsed."""
    path = checkpoint / "manifest.pbtxt"
    line = path.is_file() and re.search(rb"^config_args: .*", path.read_bytes(), re.MULTILINE)
    try:
        text = os.fsdecode(text_format.Parse(line[0], Manifest()).config_args) if line else ""
    except text_format.ParseError:
        raise UserError(f"{path} is damaged") from None
    return dict(piece.partition("=")[::2] for piece in text.split(",") if piece)


def passes_done(checkpoint: Path) -> int | None:
    if match := PASS_FOLDER.fullmatch(checkpoint.name):
        return int(match[1]) + (not match[2])
    state = resume_state(checkpoint)
    return int(getattr(state, "pass")) if state else None


def scores_of_pass(records: list[Record], number: int) -> Record | None:
    """The test after that pass or, if there was none, the training in it."""
    ends = [r for r in records if r.kind == "train" or (r.kind == "test" and r.batch is None)]
    return next((r for r in reversed(ends) if r.pass_number == number), None)


@dataclass(frozen=True)
class Run:
    records: list[Record]
    scores: Record | None  # Of the checkpoint's last whole pass.
    arguments: dict[str, str]
    monitor: str | None  # NAME:min or NAME:max.
    is_stopped: bool  # Inside a pass.

    @classmethod
    def read(cls, save_dir: Path, checkpoint: Path | None = None) -> "Run":
        """By default for the checkpoint that the save_dir stands for."""
        records = read_metrics(save_dir) if (save_dir / FILE_NAME).exists() else []
        checkpoint = checkpoint or chosen_checkpoint(save_dir)
        done = max((r.pass_number + 1 for r in records if r.kind == "train"), default=0)
        if checkpoint and (saved := passes_done(checkpoint)) is not None:
            done = min(done, saved)
        state = resume_state(checkpoint) if checkpoint else None
        newest = newest_checkpoint(save_dir)
        return cls(
            records=records,
            scores=scores_of_pass(records, done - 1),
            arguments=saved_arguments(checkpoint) if checkpoint else {},
            monitor=os.fsdecode(state.best.monitor) or None if state else None,
            is_stopped=bool(newest and newest.name.endswith("-stopped")),
        )
