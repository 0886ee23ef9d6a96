"""The manual's examples run, and its links lead somewhere."""

import builtins
import inspect
import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest
from conftest import PADDLE

import paddle.trainer_config_helpers as language
from paddle.cli import COMMANDS
from paddle.commands import reference
from paddle.config.state import PREDEFINED, reset_state
from paddle.metrics import read_metrics
from paddle.trainer import PyDataProvider2

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("doc/**/*.md"))]
HELPERS = reference.helpers()


def blocks(text, kind):
    found = re.findall(rf"^ *```{kind}\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)
    return [textwrap.dedent(block) for block in found]


def test_the_tutorial_does_what_it_says(tmp_path):
    text = (ROOT / "doc/tutorial.md").read_text()
    (tmp_path / "spiral").mkdir()
    for block in blocks(text, "python"):
        (tmp_path / "spiral" / block.split()[1]).write_text(block)
    done = subprocess.run(
        ["sh", "-ec", "".join(blocks(text, "sh"))],
        cwd=tmp_path,
        env={**os.environ, "PATH": f"{Path(PADDLE).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for shown in blocks(text, "text"):
        assert shown in done.stdout

    def lowest(run, metric):
        records = read_metrics(tmp_path / "spiral" / run)
        return min(record.metrics[metric] for record in records if record.kind == "test")

    assert lowest("wide", "classification_error_evaluator") < 0.04
    assert lowest("wide", "cost") < lowest("narrow", "cost")
    assert lowest("lstm", "classification_error_evaluator") < 0.01


class Surroundings(dict):
    """What a fragment of a config takes for granted: any name that it leaves open is a layer."""

    def __missing__(self, name):
        if hasattr(builtins, name):
            raise KeyError(name)
        self[name] = language.data_layer(name=f"given_{name}", size=256)
        return self[name]


def fragments(page):
    """Those that use the config language. The pages on other interfaces have tests of their own."""
    return [
        block
        for block in blocks(page.read_text(), "python")
        if {*re.findall(r"(?<![.\w])(\w+)\(", block)} & {*HELPERS, *PREDEFINED}
    ]


@pytest.mark.parametrize("page", list(filter(fragments, PAGES)), ids=lambda page: page.name)
def test_the_fragments_of_configs_run(page):
    """Each is a config of its own, but may use the functions of those above it."""
    known = {**vars(PyDataProvider2), **PREDEFINED, **vars(language)}
    for fragment in fragments(page):
        state = reset_state({})
        before = state.config.SerializePartialToString()
        exec(fragment, names := Surroundings(known))
        assert state.config.SerializePartialToString() != before
        known |= {name: value for name, value in names.items() if inspect.isfunction(value)}


def test_every_command_and_flag_in_the_manual_exists(project):
    text = "\n".join(page.read_text() for page in PAGES).replace("\\\n", "")
    used = {}
    for command, rest in re.findall(
        r"(?:^ *|`|\$ |none )paddle (\w+)([^`\n]*)", text, re.MULTILINE
    ):
        used.setdefault(command, set()).update(re.findall(r"--(\w+)", rest))
    assert {*used} <= {*COMMANDS, "help", "COMMAND"}
    assert len(used["train"]) > 5
    everywhere = project.run("train", "--helpfull").stdout + "--help --flagfile --helpfull"
    for command in {*used} & {*COMMANDS}:
        if missing := {flag for flag in used[command] if flag not in everywhere}:
            own = project.run(command, "--help").stdout
            assert not [flag for flag in missing if f"--{flag}" not in own], command


def test_every_command_and_flag_is_in_the_manual(project):
    text = "\n".join(page.read_text() for page in PAGES)
    flags = re.findall(
        r"^  --(?:\[no])?(\w+)", project.run("train", "--helpfull").stdout, re.MULTILINE
    )
    assert len(flags) > 50
    assert {*flags} <= {*re.findall(r"--(\w+)", text)}
    assert {*COMMANDS} <= {*re.findall(r"paddle (\w+)", text)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_a_heading(page):
    prose = re.sub(r"`[^`\n]+`|```.*?```", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], name


def test_the_examples_of_py_paddle_predict_and_train(project):
    project.write(
        "config.py",
        """\
        from paddle.trainer_config_helpers import *
        settings(batch_size=4, learning_rate=0.01)
        hidden = fc_layer(name="hidden", input=data_layer("pixels", 784), size=8)
        scores = fc_layer(name="scores", input=hidden, size=2, act=SoftmaxActivation())
        predicts = get_config_arg("is_predict", bool, False)
        outputs(scores if predicts else classification_cost(scores, data_layer("label", 2)))
        """,
    )
    predict, loop, trainer = blocks((ROOT / "doc/python-api.md").read_text(), "python")
    given = """\
        import numpy as np
        from paddle.trainer.config_parser import parse_config
        from paddle.trainer.PyDataProvider2 import dense_vector, integer_value
        from py_paddle import DataProviderConverter, swig_paddle as api
        api.initPaddle("--use_gpu=false", "--save_dir=models")
        config = parse_config("config.py", "")
        machine = api.GradientMachine.createFromConfigProto(config.model_config)
        convert = DataProviderConverter([dense_vector(784), integer_value(2)])
        images = np.random.default_rng(1).normal(size=(4, 784)).astype(np.float32)
        batches = [list(zip(images, [1, 0, 0, 1]))] * 5
        """
    after_loop = "print(machine.getLayerOutputs('scores')['scores']['value'].argmax(axis=1))\n"
    project.write("examples.py", textwrap.dedent(given) + loop + after_loop + trainer + predict)
    done = project.run("python", "--python=3", "examples.py")
    assert (done.returncode, done.stdout) == (0, "[1 0 0 1]\n" * 2), done.stderr
