"""Trains a config with each combination of values, several at a time, and ranks the runs.

Any other --flag=value goes to `paddle train`.
"""

import contextlib
import fcntl
import hashlib
import itertools
import math
import os
import signal
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from paddle.commands import compare
from paddle.commands.arguments import Parser
from paddle.errors import UserError
from paddle.jobs import Job
from paddle.metrics import FILE_NAME
from paddle.runs import Run, newest_checkpoint, saved_arguments

MAX_RUNS = 10_000
MAX_NAME = 200
LOG_NAME = "train.log"
FLAGS_OF_EACH_RUN = ("config", "job", "start_pass")


@dataclass(frozen=True)
class Trial:
    folder: Path
    arguments: dict[str, str]  # For get_config_arg.
    seed: str | None

    def flags(self) -> list[str]:
        arguments = ",".join(f"{name}={value}" for name, value in self.arguments.items())
        seed = [f"--seed={self.seed}"] if self.seed else []
        return [f"--save_dir={self.folder}", f"--config_args={arguments}", "--resume", *seed]


def values_of(word: str) -> tuple[str, list[str]]:
    name, _, text = word.partition("=")
    values = [value.strip() for value in text.split(",")]
    if not name or "," in name or "=" in text or not all(values):
        raise UserError(f"expected NAME=VALUE,VALUE,... without spaces, but got '{word}'")
    return name, list(dict.fromkeys(values))


def folder_name(values: dict[str, str]) -> str:
    name = ",".join(
        f"{quote(os.fsencode(k), '')}={quote(os.fsencode(v), '+')}"
        for k, v in sorted(values.items())
    )
    name = "%2E" + name[1:] if name.startswith(".") else name
    if len(name) > MAX_NAME:
        return f"{name[: MAX_NAME - 17]}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    return name


def trials_of(words: list[str], fixed: str, seeds: str | None, save_dir: Path) -> list[Trial]:
    swept = [*map(values_of, words)]
    constants = [values_of(piece) for piece in fixed.split(",") if piece]
    names = [name for name, _ in swept + constants] + ["seed"] * bool(seeds and "," in seeds)
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"'{repeated[0]}' is given twice")
    seed_values = values_of(f"seed={seeds}")[1] if seeds else [""]
    if not swept and len(seed_values) == 1:
        raise UserError("there is nothing to sweep; give NAME=VALUE,VALUE,... or --seed=1,2,...")
    if (count := math.prod(len(values) for _, values in swept) * len(seed_values)) > MAX_RUNS:
        raise UserError(f"that makes {count} runs, and a sweep may have at most {MAX_RUNS}")
    trials = []
    for *values, seed in itertools.product(*(values for _, values in swept), seed_values):
        own = dict(zip(names, values, strict=False))
        name = folder_name(own | ({"seed": seed} if len(seed_values) > 1 else {}))
        arguments = {name: value for name, (value,) in constants} | own
        trials.append(Trial(save_dir / name, arguments, seed))
    return trials


def usable_cores() -> int:
    """Those of the affinity mask, within the quota of a container."""
    cores = len(os.sched_getaffinity(0))
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Takes the lock that a trainer holds on its save_dir, where the file system has locks."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"{folder} is in use by another sweep or run") from None
        except OSError:
            pass
        yield
    finally:
        os.close(descriptor)


def move_aside(trials: list[Trial], save_dir: Path) -> None:
    """All at the start, so that --resume never takes an earlier sweep's run for this one's."""
    used = [
        t.folder
        for t in trials
        if any(p.name not in (LOG_NAME, ".lock") for p in t.folder.glob("*"))
    ]
    if not used:
        return
    for folder in used:
        with locked(folder):
            pass
    candidates = (save_dir / f"earlier-sweep-{number}" for number in itertools.count(1))
    (aside := next(path for path in candidates if not os.path.lexists(path))).mkdir()
    for folder in used:
        folder.rename(aside / folder.name)
    print(f"Earlier runs are moved to {aside}. --resume would have continued them", file=sys.stderr)


def require_same_experiment(trials: list[Trial], config: Path) -> None:
    """A finished run is not trained again, so it would be ranked with runs of another config."""
    text = config.read_bytes()
    for trial in trials:
        if not (checkpoint := newest_checkpoint(trial.folder)):
            continue
        copy = checkpoint / (checkpoint / "path.txt").read_text().strip()
        if copy.read_bytes() != text:
            difference = f"{config} differs from {copy}"
        elif saved_arguments(checkpoint) != trial.arguments:
            difference = f"{trial.folder} was trained with other --config_args"
        else:
            continue
        raise UserError(f"cannot resume: {difference}. Without --resume the sweep starts afresh")


def start(trial: Trial, flags: list[str], threads: int) -> Job:
    trial.folder.mkdir(exist_ok=True)
    with open(trial.folder / LOG_NAME, "ab") as log:
        own = [*trial.flags(), f"--threads={threads}"]
        return Job(["--dot_period=0", *flags, *own], stdout=log.fileno(), stderr=log.fileno())


def run_all(trials: list[Trial], flags: list[str], cores: int, jobs: int) -> list[Trial]:
    """Returns those that failed. Cores that are free are divided among the runs that start."""
    waiting, failed, ended = deque(trials), [], 0
    running: dict[Job, tuple[Trial, int]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                free = cores - sum(threads for _, threads in running.values())
                threads = max(1, free // min(len(waiting), jobs - len(running)))
                trial = waiting.popleft()
                running[start(trial, flags, threads)] = trial, threads
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
            for job in [job for job in running if job.process.poll() is not None]:
                trial, _ = running.pop(job)
                if failure := job.failure():
                    failed.append(trial)
                    with open(trial.folder / LOG_NAME, "a") as log:
                        print(f"ERROR: {failure}", file=log)
                ended += 1
                outcome = f"failed: {failure}" if failure else "is done"
                print(f"[{ended}/{len(trials)}] {trial.folder} {outcome}", file=sys.stderr)
    except BaseException:
        for job in running:
            job.process.send_signal(signal.SIGTERM)
        for job in running:
            job.wait()
        print("The sweep has stopped. The same command with --resume continues it", file=sys.stderr)
        raise
    return failed


def main(words: list[str]) -> int:
    parser = Parser("sweep", __doc__)
    parser.add_argument("config", type=Path, metavar="CONFIG")
    parser.add_argument("values", nargs="*", metavar="NAME=VALUE,...", help="for get_config_arg")
    parser.add_argument("--save_dir", type=Path, default="runs", help="gets a folder for each run")
    parser.add_argument("--resume", action="store_true", help="continue the runs that are there")
    parser.add_argument("--jobs", type=int, help="runs at a time; by default, one for each core")
    parser.add_argument("--threads", type=int, help="the cores for all runs together")
    parser.add_argument("--seed", help="SEED,... repeats each combination with each seed")
    parser.add_argument("--config_args", default="", help="NAME=VALUE,... that all runs get")
    parser.add_argument("--sort", metavar="METRIC", help="as for `paddle compare`")
    arguments, flags = parser.parse_known_intermixed_args(words)
    for flag in flags:
        if not flag.startswith("-"):
            parser.error(f"'{flag}' stands alone; write a flag of `paddle train` as --name=value")
        if (name := flag.lstrip("-").partition("=")[0]) in FLAGS_OF_EACH_RUN:
            parser.error(f"a sweep does not take --{name}")
    for name in ("jobs", "threads"):
        if (number := getattr(arguments, name)) is not None and number < 1:
            parser.error(f"--{name}={number} is not allowed; it must be 1 or more")

    config, save_dir = arguments.config, arguments.save_dir
    trials = trials_of(arguments.values, arguments.config_args, arguments.seed, save_dir)
    config.read_bytes()  # Fails before anything is moved.
    cores = arguments.threads or usable_cores()
    jobs = min(arguments.jobs or cores, len(trials))
    save_dir.mkdir(parents=True, exist_ok=True)
    with locked(save_dir):
        if arguments.resume:
            require_same_experiment(trials, config)
        else:
            move_aside(trials, save_dir)
        print(f"{len(trials)} runs, {jobs} at a time. Each logs to its {LOG_NAME}", file=sys.stderr)
        failed = run_all(trials, [f"--config={config}", *flags], cores, jobs)

    done = [t.folder for t in trials if t not in failed and (t.folder / FILE_NAME).exists()]
    if done:
        compare.print_ranking({str(folder): Run.read(folder) for folder in done}, arguments.sort)
    if failed:
        raise UserError(
            f"{len(failed)} of {len(trials)} runs failed, the first in {failed[0].folder}"
        )
    return 0
