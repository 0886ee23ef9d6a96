"""A small working project that a test edits and then runs through the `paddle` command."""

import os
import re
import subprocess
import textwrap
from pathlib import Path

import numpy as np
import pytest

PADDLE = os.environ.get("PADDLE", str(Path(__file__).parent.parent / "build/bin/paddle"))

CONFIG = """\
from paddle.trainer_config_helpers import *

define_py_data_sources2("train.list", "test.list", module="provider", obj="process")
settings(batch_size=4, learning_rate=0.05, learning_method=MomentumOptimizer(0.5))
x = data_layer(name="x", size=3)
word = embedding_layer(name="vector", input=data_layer(name="word", size=50), size=5)
hidden = fc_layer(name="hidden", input=[x, word], size=6)
scores = fc_layer(name="scores", input=hidden, size=3, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="label", size=3)))
"""

PROVIDER = """\
import os, random, sys
import numpy as np
from paddle.trainer.PyDataProvider2 import *

TYPES = {"x": dense_vector(3), "word": integer_value(50), "label": integer_value(3)}

@provider(input_types=TYPES, should_shuffle=False)
def process(settings, entry: str):
    rng = random.Random(entry)
    for number in range(1, 13):
        label = rng.randrange(3)
        x = [rng.randint(-8, 8) / 8 + (axis == label) for axis in range(3)]
        sample = {"x": x, "word": rng.randrange(50), "label": label}
        yield sample
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.environment = dict(os.environ)
        self.write("config.py", CONFIG)
        self.write("provider.py", PROVIDER)
        self.write("train.list", "north\nsouth\n")
        self.write("test.list", "west\n")

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text))

    def edit(self, old, new):
        """Replaces text in the config and in the provider."""
        texts = {name: (self.folder / name).read_text() for name in ("config.py", "provider.py")}
        assert any(old in text for text in texts.values()), old
        for name, text in texts.items():
            self.write(name, text.replace(old, new))

    def before_yield(self, statement, only=None):
        """`only` is an entry and a sample's number in it."""
        guard = f"if (entry, number) == {only!r}: " if only else ""
        self.edit("yield sample", f"{guard}{statement}\n        yield sample")

    def run(self, *arguments):
        return subprocess.run(
            [PADDLE, *arguments],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            errors="replace",
            timeout=120,
        )

    @staticmethod
    def train_arguments(*flags):
        return [
            "train",
            "--config=config.py",
            "--use_gpu=false",
            "--num_passes=2",
            "--save_dir=out",
            *flags,
        ]

    def train(self, *flags):
        """The log of a run that must succeed."""
        done = self.run(*self.train_arguments(*flags))
        assert done.returncode == 0, done.stderr
        return done.stderr

    def refusal(self, *flags):
        """The message of a run that must be refused."""
        done = self.run(*self.train_arguments(*flags))
        assert done.returncode == 1, done.stderr
        return done.stderr.partition("ERROR: ")[2]

    def check_gradients(self, *flags, zeros=0):
        """Runs --job=checkgrad, and compares the changes of cost that it reports."""
        log = self.train("--job=checkgrad", *flags)
        number = r"(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)"
        found = re.findall(rf"true_delta={number}[. ]*analytic_delta={number}", log)
        assert found and len(found) == log.count("diff="), log
        numeric, analytic = np.array(found, float).T
        assert (analytic == 0).sum() == zeros, log
        np.testing.assert_allclose(numeric, analytic, rtol=0.01, err_msg=log)
        return log

    def saved(self, folder="out/pass-00001"):
        """Each parameter file's bytes."""
        files = {path.name: path.read_bytes() for path in (self.folder / folder).glob("_*")}
        assert files, folder
        return files

    def values(self, path):
        return np.fromfile(self.folder / path, np.float32, offset=16)

    def trained(self, *flags):
        self.train(*flags)
        return self.saved()


def progress_lines(log):
    return re.findall(r"\]  ((?:Pass=|Batch=|Test ).*)", log)


def assert_mentions(text, *facts):
    assert not [fact for fact in facts if str(fact) not in text], text


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
