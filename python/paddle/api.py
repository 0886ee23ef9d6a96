"""`paddle.train` and `paddle.load`. See doc/how-to/use-from-python.md.

Each call runs the trainer as the command does, so it gives the same results, and a config cannot
harm the calling program.
"""

import json
import math
import numbers
import os
import signal
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from paddle.arrow import frames
from paddle.arrow.predictions import columns_of, shaped_like
from paddle.config import given_tables
from paddle.errors import UserError as UserError
from paddle.jobs import Job, read_all
from paddle.outputs import AnyPath
from paddle.relay import Relay
from paddle.runs import Run, chosen_checkpoint, newest_checkpoint

QUIET = {"minloglevel": 1, "progress_bar": False, "dot_period": 0}  # Leaves the warnings.


def flag_text(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Model):
        return os.fspath(value.checkpoint)
    if isinstance(value, list | tuple):
        return ",".join(flag_text(name, item) for item in value)
    if not isinstance(value, Mapping):
        return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    texts = {str(key): flag_text(name, item) for key, item in value.items()}
    for key, text in texts.items():
        if {",", "="} & {*key, *text}:
            raise UserError(f"{name} cannot hold ',' or '=', but '{key}' is {value[key]!r}")
    return ",".join(f"{key}={text}" for key, text in texts.items())


def is_file_name(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


class Call:
    """One job, and the descriptors that must stay open for it."""

    def __init__(self, resources: ExitStack) -> None:
        self.resources = resources
        self.frames: dict[str, int] = {}
        self.environment: dict[str, str] = {}
        self.facts: dict[str, Any] = {}

    def memory_file(self, name: str) -> int:
        self.resources.callback(os.close, descriptor := frames.memory_file(name))
        return descriptor

    def source(self, data: Any, frame_name: str) -> str:
        """The name by which the trainer finds a file or a frame."""
        if is_file_name(data):
            return os.fsdecode(data)
        self.frames[frame_name] = self.memory_file("frame")
        frames.write_frame(data, self.frames[frame_name])
        self.environment[frames.VARIABLE] = json.dumps(self.frames)
        return frame_name

    def run(self, own: dict[str, Any], given: dict[str, Any], stdout: int | None = None) -> None:
        """`own` are the flags that the caller may not set."""
        if fixed := sorted(own.keys() & given.keys()):
            raise UserError(f"{fixed[0]}= cannot be given here")
        flags = [f"--{k}={flag_text(k, v)}" for k, v in (own | given).items() if v is not None]
        relay = Relay() if Relay.is_needed() else None
        inlet = relay.inlet if relay else None
        if relay:
            self.resources.callback(os.close, relay.outlet)
        try:
            job = Job(
                flags,
                environment=self.environment | (relay.environment if relay else {}),
                descriptors=self.frames.values(),
                stdout=inlet if stdout is None else stdout,
                stderr=inlet,
            )
        finally:
            if inlet is not None:
                os.close(inlet)
        self.facts = job.facts
        watch(job, relay)
        if job.wait() == 128 + signal.SIGINT:
            raise KeyboardInterrupt
        if failure := job.failure():
            raise UserError(failure)


def watch(job: Job, relay: Relay | None) -> None:
    """Waits for the job. An exception meanwhile stops it, and is raised once it has saved."""
    interruption: BaseException | None = None
    while True:
        try:
            if interruption:
                job.process.send_signal(signal.SIGINT)
            while relay and relay.copy(is_running=job.process.poll() is None):
                pass
            job.wait()
            break
        except BaseException as error:
            if relay and isinstance(error, Exception):
                relay.mute()
            interruption = interruption or error
    if interruption:
        raise interruption


@contextmanager
def calling() -> Iterator[Call]:
    with ExitStack() as resources:
        yield Call(resources)


def identity_of(checkpoint: Path) -> tuple[int, int] | None:
    """It stays when the checkpoint is moved, and changes when another takes its place."""
    try:
        status = (checkpoint / "done" if (checkpoint / "done").exists() else checkpoint).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns if stat.S_ISREG(status.st_mode) else 0


class Model:
    """A trained model: the checkpoint that a path stood for when it was loaded."""

    def __init__(self, path: AnyPath) -> None:
        given = Path(path).absolute()
        if not given.exists():
            raise UserError(f"there is no model at {os.fspath(path)}: it does not exist")
        # Older releases left stale checkpoints behind, which only the trainer can tell.
        newest = None if (given / "done").exists() else newest_checkpoint(given)
        is_current = not newest or (newest / "manifest.pbtxt").exists()
        self._path = (chosen_checkpoint(given) if is_current else None) or given
        self._identity = identity_of(self._path)

    def __repr__(self) -> str:
        return f"paddle.load({str(self._path)!r})"

    @property
    def checkpoint(self) -> Path:
        """Where the model is now. A later run in the same save_dir moves it aside."""
        moved = self._path.parent.glob(f"earlier-run-*/{self._path.name}")
        for path in (self._path, *moved):
            if identity_of(path) == self._identity:
                return path
        raise UserError(f"{self._path} has been replaced or deleted since it was loaded")

    @cached_property
    def _run(self) -> Run:
        checkpoint = self.checkpoint
        run: Run | None
        if (checkpoint / "done").exists():
            run = Run.read(checkpoint.parent, checkpoint)
        else:
            run = Run.read(checkpoint) if checkpoint.is_dir() else None
        if not (run and run.records):
            raise UserError(f"there is no metrics.jsonl beside {checkpoint}; call test() instead")
        return run

    @property
    def metrics(self) -> dict[str, float]:
        """The scores of its pass on the test data or, if there was none, on the training data."""
        return dict(self._run.scores.metrics) if self._run.scores else {}

    @property
    def history(self) -> list[dict[str, Any]]:
        """The run's records, flat: kind, pass, batch, step, seconds and each metric."""
        return [
            {"kind": r.kind, "pass": r.pass_number, "batch": r.batch, "step": r.step}
            | {"seconds": r.seconds, **r.metrics}
            for r in self._run.records
        ]

    def _use(self, job: str, data: Any, flags: dict[str, Any]) -> tuple[bytes, dict[str, Any]]:
        checkpoint = self.checkpoint
        is_frame = not (data is None or is_file_name(data))
        if (
            is_frame
            and (checkpoint / "done").exists()
            and not (checkpoint / "columns.json").exists()
        ):
            raise UserError(f"{checkpoint} was not trained on a table, so it cannot read a frame")
        with calling() as call:
            source = None if data is None else call.source(data, "<frame>")
            own = {"job": job, "model_dir": checkpoint, "input": source, "format": "jsonl"}
            call.run(own | {"output": None}, QUIET | flags, output := call.memory_file("output"))
            return read_all(output), call.facts

    def predict(self, data: Any = None, **flags: Any) -> Any:
        """A row of predictions for each row, with the columns that `paddle predict` writes.

        Args:
            data: a pandas or Polars DataFrame, an Arrow table, a dict of columns or a list of
                dicts, and the result is of the same kind. Or a file, by default the test data,
                and the result is a dict of columns.
            flags: those of `paddle predict`, such as top_k=0 for the scores of all classes.
        """
        return shaped_like(data, columns_of(*self._use("predict", data, flags)))

    def test(self, data: Any = None, **flags: Any) -> dict[str, float]:
        """The cost and the evaluators' results on labelled data, by default the test data."""
        scores = json.loads(self._use("test", data, {"model_list": None, **flags})[0])["metrics"]
        return {name: math.nan if value is None else value for name, value in scores.items()}


def load(path: AnyPath) -> Model:
    """Opens a checkpoint, a tar file of one, or the best or else newest one of a save_dir."""
    return Model(path)


def train(
    config: AnyPath | None = None,
    train: Any = None,
    test: Any = None,
    *,
    config_args: Mapping[str, Any] | str | None = None,
    verbose: bool = True,
    **flags: Any,
) -> Model:
    """Trains as `paddle train` does, and returns the best model, or else the last.

    An interruption saves the run, and then raises KeyboardInterrupt. Bad input raises UserError.

    Args:
        config: the config's file. With continue_from=, by default the one in that model.
        train, test: frames or files, in place of those that the config gives define_table_sources.
            `test` may also be the share of the training rows to hold out.
        config_args: the values for the config's get_config_arg.
        verbose: False shows only warnings.
        flags: those of `paddle train`, such as num_passes=10, save_dir="runs/a" or resume=True.
    """
    with calling() as call:
        tables: dict[str, Any] = {}
        for role, data, name in (("train", train, "training"), ("test", test, "test")):
            if role == "test" and isinstance(data, numbers.Real):
                tables[role] = float(data)
            elif isinstance(data, list) and data and all(map(is_file_name, data)):
                tables[role] = [*map(os.fsdecode, data)]
            elif data is not None:
                tables[role] = call.source(data, f"<{name} frame>")
        if tables:
            call.environment[given_tables.VARIABLE] = json.dumps(tables)
        own = {"job": "train", "config": config, "config_args": config_args}
        started = time.time()
        try:
            call.run(own, flags if verbose else QUIET | flags)
        except KeyboardInterrupt as interruption:
            save_dir = call.facts.get("save_dir")
            saved = newest_checkpoint(Path(save_dir)) if save_dir else None
            if saved and saved.stat().st_mtime >= started:
                interruption.add_note(f"The run is saved in {saved}. resume=True continues it.")
            raise
        return Model(call.facts["save_dir"])
