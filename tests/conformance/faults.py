#!/usr/bin/env python3
"""Gives a `paddle` command bad input, untidy input and interruptions."""

from __future__ import annotations

import argparse
import contextlib
import fnmatch
import json
import math
import os
import random
import re
import resource
import shlex
import signal
import struct
import subprocess
import sys
import tempfile
import time
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import verdict

BASE_FLAGS = ["--config=config.py", "--use_gpu=false", "--num_passes=2"]
TIMEOUT_S = 20
POLL_S = 0.001
PARAMETER_HEADER = struct.Struct("<iIQ")  # format, bytes per value, value count
PARAMETERS = ["_shop_vector.w0", "_hidden.w0", "_hidden.w1", "_hidden.w2", "_scores.w0"]
PASS_FOLDER = "pass-" + "[0-9]" * 5
NUMBER = re.compile(r"[-+]?\d[\d.]*(?:e[-+]?\d+)?")
NOT_FINITE = re.compile(r"\bnan\b|\binf\b|finit|diverg|overflow", re.IGNORECASE)

CONFIG = """\
from paddle.trainer_config_helpers import *

define_py_data_sources2("train.list", "test.list", module="provider", obj="process")
settings(batch_size=4, learning_rate=0.05, learning_method=MomentumOptimizer(0.9))

measures = data_layer(name="measures", size=137)
tags = data_layer(name="tags", size=911)
shop = embedding_layer(name="shop_vector", input=data_layer(name="shop", size=577), size=4)
hidden = fc_layer(name="hidden", input=[measures, tags, shop], size=5, act=TanhActivation())
scores = fc_layer(name="scores", input=hidden, size=3, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="species", size=3)))
"""

PROVIDER = """\
import json, os, sys, time
from paddle.trainer.PyDataProvider2 import *

TYPES = {
    "measures": dense_vector(137),
    "tags": sparse_binary_vector(911),
    "shop": integer_value(577),
    "species": integer_value(3),
}

@provider(input_types=TYPES, should_shuffle=False)
def process(settings, file_name):
    with open(file_name) as lines:
        for index, line in enumerate(lines):
            sample = {str(name): value for name, value in json.loads(line).items()}
            yield sample
"""

Fact = str | int | re.Pattern[str]
Parameters = dict[str, bytes]


class Failure(Exception):
    """The command did not behave as it must."""


@dataclass(frozen=True)
class Outcome:
    status: int  # negative: ended by that signal
    log: str

    def __str__(self) -> str:
        ending = f"signal {-self.status}" if self.status < 0 else f"exit status {self.status}"
        lines = [line.strip() for line in self.log.splitlines() if not re.match(r"\s*(@|$)", line)]
        return f"{ending}; stderr ends: {' | '.join(lines[-3:])[-300:]}"


def mentions(text: str, fact: Fact) -> bool:
    if isinstance(fact, int):
        return re.search(rf"(?<![\d.]){fact}(?!\d)", text) is not None
    return fact in text if isinstance(fact, str) else fact.search(text) is not None


def shape_of(line: str) -> str:
    """A log line without its numbers and progress dots."""
    return " ".join(NUMBER.sub("#", line).lstrip(".").split())


def read_parameters(folder: Path) -> Parameters:
    """The values of each parameter, which must be present, whole and finite."""
    result: Parameters = {}
    for name in PARAMETERS:
        where = f"{folder.parent.name}/{folder.name}/{name}"
        if not (folder / name).is_file():
            raise Failure(f"{where} is missing")
        data = (folder / name).read_bytes()
        header, values = data[: PARAMETER_HEADER.size], data[PARAMETER_HEADER.size :]
        if len(values) % 4 or header != PARAMETER_HEADER.pack(0, 4, len(values) // 4):
            raise Failure(f"{where} is cut short")
        if not math.isfinite(sum(array("f", values))):
            raise Failure(f"{where} holds NaN or infinity")
        result[name] = values
    return result


def must_equal(got: Parameters, want: Parameters, tolerance: float = 0) -> None:
    """Bit for bit, unless a tolerance is given."""
    for name in PARAMETERS:
        if got[name] != want[name]:
            error = max(
                abs(a - b)
                for a, b in zip(array("f", got[name]), array("f", want[name]), strict=False)
            )
            if error >= tolerance:
                raise Failure(f"{name} differs from the clean run by up to {error:.3g}")


class Job:
    """A folder with a small working job, which a scenario runs cleanly and then disturbs."""

    def __init__(self, paddle: list[str], folder: Path) -> None:
        self.paddle = paddle
        self.folder = folder
        self.save_dir = folder / "run0"
        self.clean_lines: set[str] = set()
        self.file_size_limit: int | None = None
        self.write("config.py", CONFIG)
        self.write("provider.py", PROVIDER)
        self.write("train.list", "north.txt\nsouth.txt\n")
        self.write("test.list", "west.txt\n")
        rng = random.Random(1)
        for name, count in (("north.txt", 16), ("south.txt", 18), ("west.txt", 12)):
            samples = [
                {
                    "measures": [round(rng.uniform(-1, 1), 3) for _ in range(137)],
                    "tags": sorted(rng.sample(range(911), 3)),
                    "shop": rng.randrange(20),
                    "species": rng.randrange(3),
                }
                for _ in range(count)
            ]
            self.write(name, "".join(json.dumps(sample) + "\n" for sample in samples))

    # ---- Changing the job

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_bytes(text.encode())
        for cached in list(self.folder.rglob("*.pyc")):  # would hide an edit made within a second
            cached.unlink()

    def edit(self, old: str, new: str) -> None:
        """Replaces text in the config and in the provider."""
        texts = {name: (self.folder / name).read_text() for name in ("config.py", "provider.py")}
        assert any(old in text for text in texts.values()), old
        for name, text in texts.items():
            self.write(name, text.replace(old, new))

    def before_each_yield(self, statement: str) -> None:
        self.edit("yield sample", f"{statement}\n            yield sample")

    def before_one_yield(self, statement: str, file_name: str = "south.txt") -> None:
        self.before_each_yield(f"if (file_name, index) == ({file_name!r}, 9): {statement}")

    def line_of(self, name: str, text: str) -> re.Pattern[str]:
        """The usual ways of citing the line of a file that holds the text."""
        line = (self.folder / name).read_text().partition(text)[0].count("\n") + 1
        file = re.escape(name)
        return re.compile(rf"{file}\W+(line )?{line}\b|line {line}\b.*{file}")

    def new_save_dir(self) -> None:
        self.save_dir = self.folder / f"run{int(self.save_dir.name.removeprefix('run')) + 1}"

    # ---- Running it

    def set_limits(self) -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if self.file_size_limit is not None:  # longer writes then fail, as on a full disk
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (self.file_size_limit,) * 2)

    def log(self) -> str:
        return (self.folder / "stderr.log").read_text(errors="replace")

    def run(self, *flags: str, kill_when: Callable[[], bool] = lambda: False) -> Outcome:
        save_flag = f"--save_dir={self.save_dir.relative_to(self.folder)}"
        with open(self.folder / "stderr.log", "wb") as stderr:
            process = subprocess.Popen(
                [*self.paddle, "train", *BASE_FLAGS, save_flag, *flags],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                start_new_session=True,
                preexec_fn=self.set_limits,
            )
        deadline = time.monotonic() + TIMEOUT_S
        try:
            while process.poll() is None and not kill_when():
                if time.monotonic() > deadline:
                    raise Failure(f"no answer in {TIMEOUT_S} s")
                time.sleep(POLL_S)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        return Outcome(process.returncode, self.log())

    def must_succeed(self, *flags: str) -> None:
        outcome = self.run(*flags)
        if outcome.status != 0:
            raise Failure(f"wanted exit status 0, got {outcome}")

    def pass_folders(self) -> list[Path]:
        return sorted(self.save_dir.glob(PASS_FOLDER))

    def last_saved(self) -> Parameters:
        if not self.pass_folders():
            raise Failure("no pass folder was written")
        return read_parameters(self.pass_folders()[-1])

    def train(self, *flags: str) -> Parameters:
        """Trains from the start into a new save_dir and returns the final parameters."""
        self.new_save_dir()
        self.must_succeed(*flags)
        return self.last_saved()

    def clean(self, *flags: str) -> Parameters:
        """The undisturbed run, which v1 passes too."""
        try:
            parameters = self.train(*flags)
            if parameters == read_parameters(self.pass_folders()[0]):
                raise Failure("the parameters did not move")
        except Failure as failure:
            raise Failure(f"clean run: {failure}") from None
        self.clean_lines = set(map(shape_of, self.log().splitlines()))
        return parameters

    # ---- Judging it

    def must_refuse(self, *facts: Fact, flags: Sequence[str] = (), fresh: bool = True) -> None:
        """Status 1, the facts on lines that a clean run lacks, and no damaged pass folder."""
        if fresh:
            self.new_save_dir()
        outcome = self.run(*flags)
        if outcome.status != 1:
            raise Failure(f"wanted exit status 1, got {outcome}")
        news = [line for line in outcome.log.splitlines() if shape_of(line) not in self.clean_lines]
        for fact in facts:
            if not mentions("\n".join(news), fact):
                raise Failure(f"the message lacks {getattr(fact, 'pattern', fact)!r}: {outcome}")
        for folder in self.pass_folders():
            read_parameters(folder)

    def must_not_have_trained(self) -> None:
        if "AvgCost=" in self.log():
            raise Failure("the fault was reported only after a pass of training")

    def must_survive_kill(self, kill_when: Callable[[], bool], *flags: str) -> None:
        outcome = self.run(*flags, kill_when=kill_when)
        if outcome.status not in (0, -signal.SIGKILL):
            raise Failure(f"ended before the kill with {outcome}")
        for folder in self.pass_folders():
            read_parameters(folder)
            self.must_succeed("--job=test", f"--init_model_path={folder}")

    def must_resume(self, *flags: str, done: int = 2, total: int = 4) -> None:
        want = self.clean(*flags, f"--num_passes={total}")
        self.train(*flags, f"--num_passes={done}")
        self.must_succeed(*flags, f"--start_pass={done}", f"--num_passes={total - done}")
        must_equal(self.last_saved(), want)


Scenario = Callable[[Job], None]
SCENARIOS: dict[str, Scenario] = {}


def scenario(function: Scenario) -> Scenario:
    """Registers group_some_name as group/some_name."""
    SCENARIOS[function.__name__.replace("_", "/", 1)] = function
    return function


def add_shuffling_and_dropout(job: Job) -> None:
    job.edit("should_shuffle=False", "should_shuffle=True")
    job.edit("act=TanhActivation()", "act=TanhActivation(), layer_attr=ExtraAttr(drop_rate=0.3)")


def enlarge_embedding(job: Job) -> None:
    """To 16 MB, so that saving takes a while."""
    job.edit("577", "1000000")


# ---- Samples ---------------------------------------------------------------------------------


@scenario
def data_label_out_of_range(job: Job) -> None:
    job.clean()
    job.before_one_yield('sample["species"] = 4711')
    job.must_refuse("species", 4711, "south.txt")


@scenario
def data_sparse_index_out_of_range(job: Job) -> None:
    job.clean()
    job.before_one_yield('sample["tags"] = [5, 913]')
    job.must_refuse("tags", 913, "south.txt")


@scenario
def data_vector_too_short(job: Job) -> None:
    job.clean()
    job.before_one_yield('del sample["measures"][129:]')
    job.must_refuse("measures", 129, 137, "south.txt")


@scenario
def data_nan(job: Job) -> None:
    job.clean()
    job.before_one_yield('sample["measures"][7] = float("nan")')
    job.must_refuse("measures", NOT_FINITE, "south.txt")


@scenario
def data_missing_slot(job: Job) -> None:
    job.clean()
    job.before_one_yield('del sample["tags"]')
    job.must_refuse("tags", "south.txt")


@scenario
def data_batch_of_empty_sequences(job: Job) -> None:
    """An empty sequence sums to zero, as does a sequence holding only the padding id."""
    job.edit("integer_value(577)", "integer_value_sequence(577)")
    job.edit("tags, shop]", "tags, pooling_layer(input=shop, pooling_type=SumPooling())]")
    job.before_each_yield('sample["shop"] = [-1] if 4 <= index < 8 else [sample["shop"], 3]')
    want = job.clean()
    job.edit("[-1]", "[]")
    must_equal(job.train(), want, tolerance=1e-6)


# ---- Providers and file lists ----------------------------------------------------------------


@scenario
def provider_raises(job: Job) -> None:
    job.clean()
    job.before_one_yield('raise ValueError("unknown " + "currency")')
    place = job.line_of("provider.py", "raise ValueError")
    job.must_refuse("ValueError", "unknown currency", place, "south.txt")


@scenario
def provider_prints(job: Job) -> None:
    want = job.clean()
    job.before_each_yield('print("." * 5000); os.write(1, b"raw\\n"); sys.stdin.read()')
    must_equal(job.train(), want)


@scenario
def provider_overflows_harmlessly(job: Job) -> None:
    want = job.clean()
    job.before_one_yield("unused = min(1e308 * index, 1.0)")
    must_equal(job.train(), want)


@scenario
def provider_reuses_its_buffer(job: Job) -> None:
    want = job.clean()
    job.edit("TYPES = {", "BUFFER = []\nTYPES = {")
    job.before_each_yield('BUFFER[:] = sample["measures"]; sample["measures"] = BUFFER')
    must_equal(job.train(), want)


@scenario
def provider_pool_smaller_than_batch(job: Job) -> None:
    want = job.clean()
    job.edit("should_shuffle=False", "should_shuffle=False, pool_size=2")
    must_equal(job.train(), want)


@scenario
def provider_never_ends(job: Job) -> None:
    job.clean()
    forever = "while True:\n                for _ in range(20): yield sample\n"
    job.edit("yield sample\n", forever + "                time.sleep(0.001)\n")
    job.new_save_dir()
    outcome = job.run("--log_period=10", kill_when=lambda: "Batch=" in job.log())
    if outcome.status != -signal.SIGKILL:
        raise Failure(f"wanted training to go on, got {outcome}")


@scenario
def list_from_windows(job: Job) -> None:
    want = job.clean()
    job.write("train.list", "\ufeffnorth.txt\r\n\r\nsouth.txt\r\n")
    must_equal(job.train(), want)


@scenario
def list_names_a_missing_file(job: Job) -> None:
    job.clean()
    job.write("train.list", "north.txt\neast.txt\n")
    job.must_refuse("east.txt")


@scenario
def list_is_empty(job: Job) -> None:
    job.clean()
    job.write("train.list", "")
    job.must_refuse("train.list")


# ---- Configs and flags -----------------------------------------------------------------------


@scenario
def config_misspelt_name(job: Job) -> None:
    job.clean()
    job.edit("scores = fc_layer", "scores = fc_layr")
    job.must_refuse("fc_layr", job.line_of("config.py", "fc_layr"))


@scenario
def config_size_differs_from_provider(job: Job) -> None:
    job.clean()
    job.edit("size=137", "size=173")
    job.must_refuse("measures", 137, 173)


@scenario
def config_parameter_exceeds_memory(job: Job) -> None:
    job.clean()
    job.edit("577", "2000000000")
    job.edit("), size=4)", "), size=100000)")
    job.must_refuse("shop_vector")


@scenario
def config_diverges(job: Job) -> None:
    job.edit("TanhActivation", "LinearActivation")
    job.edit("size=3, act=SoftmaxActivation()", "size=137, act=LinearActivation()")
    job.edit("classification_cost", "square_error_cost")
    job.edit('data_layer(name="species", size=3)', "measures")
    job.edit("learning_rate=0.05", "learning_rate=1e-5")
    job.clean()
    job.edit("learning_rate=1e-5", "learning_rate=1000")
    job.must_refuse(NOT_FINITE, re.compile("batch", re.IGNORECASE))


@scenario
def flag_misspelt(job: Job) -> None:
    job.clean()
    job.must_refuse("num_pases", flags=["--num_pases=3"])


@scenario
def flag_out_of_range(job: Job) -> None:
    job.clean("--trainer_count=1")
    job.must_refuse("trainer_count", flags=["--trainer_count=0"])


# ---- Loading and saving ----------------------------------------------------------------------


@scenario
def load_truncated_parameter(job: Job) -> None:
    job.clean()
    model = job.pass_folders()[-1]
    job.clean(f"--init_model_path={model}")
    os.truncate(model / "_hidden.w1", 1000)
    job.must_refuse("_hidden.w1", flags=[f"--init_model_path={model}"])


@scenario
def load_parameter_of_another_size(job: Job) -> None:
    job.clean()
    model = job.pass_folders()[-1]
    job.clean(f"--init_model_path={model}")
    job.edit("577", "600")
    job.must_refuse("_shop_vector.w0", 577 * 4, 600 * 4, flags=[f"--init_model_path={model}"])


@scenario
def save_dir_cannot_be_made(job: Job) -> None:
    job.clean()
    job.save_dir = job.folder / "north.txt" / "models"
    job.must_refuse("north.txt", fresh=False)
    job.must_not_have_trained()


@scenario
def save_disk_full(job: Job) -> None:
    enlarge_embedding(job)
    job.clean()
    job.new_save_dir()
    job.file_size_limit = 12_000_000
    job.must_refuse(job.save_dir.name, "too large", fresh=False)


@scenario
def save_killed(job: Job) -> None:
    """Killed as the first, second and third entry appears in save_dir; then started again."""
    enlarge_embedding(job)
    want = job.clean("--num_passes=3")
    for entries in (1, 2, 3):
        job.new_save_dir()
        job.save_dir.mkdir()
        job.must_survive_kill(
            lambda n=entries: len(os.listdir(job.save_dir)) >= n, "--num_passes=3"
        )
    job.must_succeed("--num_passes=3")
    must_equal(job.last_saved(), want)


# ---- Resuming and repeating ------------------------------------------------------------------


@scenario
def resume_momentum(job: Job) -> None:
    job.must_resume()


@scenario
def resume_adam_averaging_shuffling(job: Job) -> None:
    job.edit("MomentumOptimizer(0.9)", "AdamOptimizer(), model_average=ModelAverage(0.5)")
    job.edit("should_shuffle=False", "should_shuffle=True")
    job.must_resume()


@scenario
def threads_same_seed(job: Job) -> None:
    add_shuffling_and_dropout(job)
    want = job.clean("--trainer_count=2", "--seed=7")
    for _ in range(2):
        must_equal(job.train("--trainer_count=2", "--seed=7"), want)
    if job.train("--trainer_count=2", "--seed=8") == want:
        raise Failure("--seed has no effect")


@scenario
def threads_outnumber_samples(job: Job) -> None:
    want = job.clean()
    must_equal(job.train("--trainer_count=7"), want, tolerance=1e-4)


def main(scenarios: dict[str, Scenario]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'resume/*'")
    parser.add_argument("--paddle", type=shlex.split, default=["paddle"], help="command to test")
    parser.add_argument("--keep", help="lay the scenarios out in this new folder and leave them")
    options = parser.parse_args()
    if os.sep in options.paddle[0]:
        options.paddle[0] = os.path.abspath(options.paddle[0])

    names = [n for n in scenarios if any(fnmatch.fnmatch(n, p) for p in options.patterns)]

    def play(number: int, name: str) -> tuple[str, str | None]:
        with tempfile.TemporaryDirectory() as scratch:
            # Numbered, not named: a path in a traceback must not supply a wanted word.
            folder = Path(options.keep or scratch).resolve() / str(number)
            folder.mkdir(parents=True)
            try:
                scenarios[name](Job(options.paddle, folder))
            except Failure as failure:
                return name, str(failure)
        return name, None

    return verdict.report(map(play, range(len(names)), names))


if __name__ == "__main__":
    sys.exit(main(SCENARIOS))
