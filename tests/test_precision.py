"""--precision=bf16 rounds the inputs of GEMMs, and is refused where it would be slower."""

from pathlib import Path

import numpy as np
import pytest
from conftest import assert_mentions

WIDE_LAYERS = """
hidden = fc_layer(input=hidden, size=48)
hidden = fc_layer(name="wide", input=hidden, size=70)
steps = expand_layer(input=hidden, expand_as=data_layer(name="steps", size=1))
hidden = last_seq(input=simple_lstm(input=steps, size=33))
scores = """


def test_bf16_stays_near_float32_and_threads_change_no_bit(project):
    project.edit("scores = ", WIDE_LAYERS)
    project.edit(
        '"label": integer_value(3)', '"label": integer_value(3), "steps": dense_vector_sequence(1)'
    )
    project.before_yield('sample["steps"] = [[0]] * (8 + number % 3)')
    project.edit("learning_rate=0.05", "learning_rate=0.002")
    project.environment.update(PADDLE_EMULATE_BF16="1", PADDLE_SPLIT_ALL_WORK="1")
    exact = project.trained()
    rounded = project.trained("--precision=bf16", "--threads=1")
    assert rounded == project.trained("--precision=bf16", "--threads=3")
    assert rounded["_wide.w0"] != exact["_wide.w0"]
    for name, values in rounded.items():
        np.testing.assert_allclose(
            np.frombuffer(values, np.float32, offset=16),
            np.frombuffer(exact[name], np.float32, offset=16),
            atol=3e-4,
        )


@pytest.mark.skipif("bf16" in Path("/proc/cpuinfo").read_text(), reason="the processor has bf16")
def test_bf16_is_refused_without_its_instructions(project):
    assert_mentions(project.refusal("--precision=bf16"), "slower", "AVX512-BF16", "AMX")


@pytest.mark.parametrize(
    ("flags", "facts"),
    [
        (["--precision=tf32"], ["tf32", "GPU"]),
        (["--precision=half"], ["--precision", "bf16"]),
        (["--precision=bf16", "--blas=onednn"], ["--blas=builtin"]),
        (["--precision=bf16", "--job=checkgrad"], ["checkgrad", "float32"]),
    ],
)
def test_a_precision_that_cannot_work_is_refused(project, flags, facts):
    assert_mentions(project.refusal(*flags), *facts)
