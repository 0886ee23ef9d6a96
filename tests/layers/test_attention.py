"""Attention, positions and row norms from a config. paddle/ops/tests has the ops' own tests."""

import json

import numpy as np
import pytest
from conftest import assert_mentions
from exported import Exported
from tiny_models import model

RANDOM = np.random.default_rng(0)


def steps(width, *lengths):
    values = [RANDOM.uniform(-1, 1, (length, width)).round(3).tolist() for length in lengths]
    return f"dense_vector_sequence({width})", values


def predicted(project):
    done = project.run("predict", "--model_dir=out", "--format=jsonl", "--top_k=0", "--layer=y")
    assert done.returncode == 0, done.stderr
    return done.stdout


def turned(x, heads):
    pairs = x.reshape(len(x), heads, 2, -1)
    half = pairs.shape[-1]
    angles = np.arange(len(x))[:, None, None] * 100.0 ** (-np.arange(half) / half)
    z = (pairs[:, :, 0] + 1j * pairs[:, :, 1]) * np.exp(1j * angles)
    return np.stack([z.real, z.imag], 2).reshape(x.shape)


def test_causal_attention_with_rotary_positions_and_grouped_keys(project):
    slots = {"q": steps(16, 3, 1, 60), "k": steps(8, 3, 1, 60), "v": steps(8, 3, 1, 60)}
    body = """
        q, k = rotary_layer(q, 4, base=100), rotary_layer(k, 2, base=100)
        y = attention_layer(q, k, v, 4, causal=True, num_kv_heads=2, name="y")
        outputs(sum_cost(fc_layer(y, 1)))
    """
    model(project, body, **slots)
    project.train()
    samples = zip(*(map(np.array, values) for _, values in slots.values()), strict=True)
    for line, (q, k, v) in zip(predicted(project).splitlines(), samples, strict=True):
        q, k, v = (x.reshape(len(x), -1, 4) for x in (turned(q, 4), turned(k, 2), v))
        weights = np.tril(np.exp(np.einsum("ihd,jhd->hij", q, k.repeat(2, 1)) / 2))
        want = np.einsum("hij,jhd->ihd", weights / weights.sum(2, keepdims=True), v.repeat(2, 1))
        np.testing.assert_allclose(json.loads(line)["value"], want.reshape(-1, 16), atol=1e-5)


NETWORK = """
    encoded = transformer_encoder(source, 1, 2, max_length=8)
    states = transformer_decoder(x, 1, 2, encoded=encoded, positions="rotary")
    states = fc_layer(rms_norm_layer(states), 4, act=SiluActivation())
    y = fc_layer(first_seq(states), 3, act=GeluActivation(approximate=True), name="y")
    outputs(sum_cost(y), sum_cost(states))
"""


def test_an_encoder_and_a_decoder_export_and_give_the_same_bits_on_any_threads(project):
    slots = {"x": steps(8, 3, 1, 6, 2), "source": steps(4, 2, 5, 0, 1)}
    model(project, NETWORK, **slots)
    project.environment["PADDLE_SPLIT_ALL_WORK"] = "1"
    assert project.trained("--threads=1") == project.trained("--threads=3")
    done = project.run("export", "--model_dir=out", "--format=onnx", "--output=m.onnx", "--layer=y")
    assert done.returncode == 0, done.stderr
    samples = [
        {"x": x, "source": s} for x, s in zip(slots["x"][1], slots["source"][1], strict=True)
    ]
    Exported(project.folder / "m.onnx").check(samples, predicted(project))


@pytest.mark.parametrize(
    ("layer", "facts"),
    [
        ("attention_layer(x, x, x, 3, name='it')", ["num_heads=3", "'x', 4"]),
        ("attention_layer(x, x, x, 4, num_kv_heads=3, name='it')", ["num_kv_heads=3"]),
        ("attention_layer(x, x, other, 2, name='it')", ["the same steps"]),
        ("attention_layer(first_seq(x), x, x, 2, name='it')", ["sequence"]),
        ("rotary_layer(x, 4, name='it')", ["odd width"]),
        ("embedding_layer(position_layer(x, 2, name='it'), 4)", ["3 steps", "max_length"]),
    ],
)
def test_refusals(project, layer, facts):
    body = f"outputs(sum_cost(fc_layer({layer}, 1)), sum_cost(other))"
    model(project, body, x=steps(4, 3, 1), other=steps(4, 2, 2))
    assert_mentions(project.refusal(), "layer 'it'", *facts)
