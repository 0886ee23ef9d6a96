"""`paddle export`, beyond the recorded models."""

import json
import random
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
import safetensors.numpy
from conftest import assert_mentions
from exported import Exported
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument

ROOT = Path(__file__).parent.parent
MANUAL = ROOT / "doc/how-to/export.md"
TO_ONNX = ("export", "--model_dir=out", "--format=onnx", "--output=model.onnx")

RNG = random.Random(1)
WORDS = ("integer_value_sequence(9)", [[1, 8, 3, 3, 0], [], [2], [7, 4]])


def pictures(size):
    return f"dense_vector({size})", [[RNG.uniform(-1, 1) for _ in range(size)] for _ in range(3)]


def export(project, *flags):
    done = project.run(*TO_ONNX, *flags)
    assert done.returncode == 0, done.stderr
    return project.folder / "model.onnx"


def refusal(project, *flags):
    done = project.run(*TO_ONNX, *flags)
    assert done.returncode == 1, done.stderr
    return done.stderr.partition("ERROR: ")[2]


def provide(project, name, types, samples):
    types = ", ".join(f"{layer!r}: {type}" for layer, type in types.items())
    project.write(
        "provider.py",
        "from paddle.trainer.PyDataProvider2 import *\n"
        f"@provider(input_types={{{types}}}, should_shuffle=False)\n"
        f"def {name}(settings, entry, **_):\n    yield from {samples}\n",
    )


def assert_gives_our_numbers(project, samples):
    done = project.run("predict", "--model_dir=out", "--format=jsonl", "--top_k=0")
    Exported(export(project)).check(samples, done.stdout)


def train_model(project, body, slot, sides):
    """`body` computes y from the data layer x. Returns the samples."""
    type, values = slot
    samples = [{"x": value} for value in values]
    size = re.search(r"\d+", type).group()
    project.write(
        "config.py",
        "from paddle.trainer_config_helpers import *\n"
        "define_py_data_sources2('test.list', 'test.list', module='provider', obj='process')\n"
        "settings(batch_size=4, learning_rate=1e-3)\n"
        f"x = data_layer('x', {size}, {sides})\n"
        + "\n".join(map(str.strip, body.splitlines()))
        + "\n"
        "outputs(sum_cost(y))\n",
    )
    provide(project, "process", {"x": type}, samples)
    project.train()
    return samples


def checked_operators(project, body, slot, sides=""):
    """Those of the exported model, once it has given our numbers."""
    assert_gives_our_numbers(project, train_model(project, body, slot, sides))
    return [node.op_type for node in onnx.load(project.folder / "model.onnx").graph.node]


@pytest.mark.parametrize(
    ("config", "layer", "slot"),
    [
        ("fashion_mnist/config.py", "pixels", pictures(784)),
        ("fashion_mnist/convolution.py", "pixels", pictures(784)),
        ("text_classification/bag.py", "words", ("sparse_binary_vector(9)", [[0, 8], [], [2]])),
        ("text_classification/conv.py", "words", WORDS),
        ("text_classification/lstm.py", "words", WORDS),
    ],
)
def test_a_demo_on_made_up_samples(project, config, layer, slot):
    text = (ROOT / "demo" / config).read_text().replace("2**18", "9")
    function, classes = re.search(r'obj="(\w+)".*"label", size=(\d+)', text, re.DOTALL).groups()
    type, values = slot
    samples = [{layer: value, "label": label} for label, value in enumerate(values)]
    project.write("config.py", re.sub(r"args=\{.*?\}", "args=None", text))  # Ours has no hook.
    provide(project, function, {layer: type, "label": f"integer_value({classes})"}, samples)
    project.train()
    assert_gives_our_numbers(project, samples)


def test_cells_are_onnx_operators_and_take_empty_sequences(project):
    body = """
        vectors = embedding_layer(x, 4)
        lstm, gru = simple_lstm(vectors, 3, reverse=True), simple_gru2(vectors, 3)
        y = concat_layer([pooling_layer(lstm), last_seq(gru), pooling_layer(gru, AvgPooling())])
    """
    operators = checked_operators(project, body, WORDS)
    assert {"LSTM", "GRU"} <= {*operators}
    assert "Scan" not in operators


def test_images_keep_one_layout_through_a_residual_block(project):
    body = """
        a = img_conv_layer(x, 3, 4, num_channels=2, padding=1)
        b = batch_norm_layer(img_conv_layer(a, 3, 4, padding=1, act=LinearActivation()))
        y = img_pool_layer(addto_layer([a, b], act=ReluActivation()), 2, stride=2)
    """
    operators = checked_operators(project, body, pictures(2 * 5 * 5))
    assert "Transpose" not in operators
    assert operators.count("Reshape") <= 2


def test_any_pooling_window(project):
    rng = random.Random(2)
    kinds = ["MaxPooling()", "AvgPooling()", "AvgPooling(), exclude_mode=False"]
    pools = [
        f"img_pool_layer(x, {rng.randint(1, 4)}, num_channels=2, stride={rng.randint(1, 4)}, "
        f"padding={rng.randint(0, 3)}, padding_y={rng.randint(0, 3)}, "
        f"ceil_mode={rng.random() < 0.5}, pool_type={rng.choice(kinds)})"
        for _ in range(40)
    ]
    body = f"y = concat_layer([fc_layer(p, 2) for p in [{', '.join(pools)}]])"
    assert "Pad" in checked_operators(project, body, pictures(2 * 5 * 5))


def test_the_image_layers_that_have_no_recorded_run(project):
    body = """
        shape = dict(filter_size=2, num_filters=3, num_channels=2)
        plain = mixed_layer(input=conv_projection(x, **shape), bias_attr=True)
        spread = mixed_layer(input=conv_projection(x, stride=2, trans=True, **shape))
        switched = switch_order_layer(img_conv_layer(x, **shape), reshape_axis=3)
        cropped = crop_layer(img_conv_layer(x, **shape), offset=[1, 0], shape=[1, 3, 2, 2])
        y = fc_layer([plain, spread, resize_layer(switched, 27), cropped], 9)
    """
    assert {"Conv", "ConvTranspose"} <= {*checked_operators(project, body, pictures(2 * 4 * 4))}


def test_pooling_in_three_dimensions(project):
    body = """
        shape = dict(pool_size=2, num_channels=2, stride=2, padding=1)
        kinds = MaxPooling(), AvgPooling()
        y = concat_layer([img_pool3d_layer(x, pool_type=kind, **shape) for kind in kinds])
    """
    sides = "depth=3, height=4, width=5"
    assert "MaxPool" in checked_operators(project, body, pictures(2 * 3 * 4 * 5), sides)


SENTENCES = [[[1, 8], [], [3, 3, 0]], [[2]], [[7], [4, 5, 6, 1]]]


def test_nested_sequences_restart_attention_and_take_empty_parts(project):
    body = """
        vectors = embedding_layer(x, 4)
        mixed = attention_layer(rotary_layer(vectors, num_heads=2), vectors, vectors, num_heads=2)
        weights = fc_layer(mixed, 1, SequenceSoftmaxActivation())
        step = lambda words: recurrent_layer(words, reverse=True)
        y = recurrent_group(step, scaling_layer(mixed, weights), reverse=True)
    """
    checked_operators(project, body, ("integer_value_sub_sequence(9)", SENTENCES))


def test_a_position_outside_its_sequence_fails_the_run(project):
    body = """
        one = slope_intercept_layer(last_seq(embedding_layer(x, 1)), slope=0, intercept=1)
        y = seq_slice_layer(embedding_layer(x, 2), starts=one, ends=None, name="tail")
    """
    train_model(project, body, ("integer_value_sequence(9)", [[1, 2]]), sides="")
    with pytest.raises(InvalidArgument, match="layer 'tail': a position is outside"):
        Exported(export(project)).run([{"x": [1, 2]}, {"x": [1]}])


def test_a_layer_cannot_take_the_name_of_an_inputs_lengths(project):
    train_model(project, "y = last_seq(embedding_layer(x, 2), name='x.lengths')", WORDS, sides="")
    assert_mentions(refusal(project), "two", "'x.lengths'")


def test_computed_filters_are_refused(project):
    body = "y = mixed_layer(name='y', input=conv_operator(x, fc_layer(x, 4), 2, 1, 1))"
    train_model(project, body, pictures(9), sides="")
    assert_mentions(refusal(project), "'y'", "its weights are computed")


def test_the_examples_of_the_manual(project, monkeypatch):
    project.edit('"word", size=50), size=5)', '"word", size=50), size=5)\nword = last_seq(word)')
    project.edit("integer_value(50)", "integer_value_sequence(50)")
    project.edit("rng.randrange(50)", "[number, label]")
    project.train("--save_dir=output/model")
    monkeypatch.chdir(project.folder)
    for command in re.findall(r"^    paddle (export .*output/model .*)", MANUAL.read_text(), re.M):
        assert project.run(*command.split()).returncode == 0
    assert "_scores.w0" in safetensors.numpy.load_file("model.safetensors")
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL).group(1), names)
    assert names["scores"].sum(axis=1) == pytest.approx([1, 1])


def test_types_can_stand_in_for_the_provider(project):
    project.train()
    expected = export(project).read_bytes()
    for path in [
        *project.folder.rglob("provider.py"),
        project.folder / "out/pass-00001/resume.state",
    ]:
        path.unlink()
    assert_mentions(refusal(project), "provider", "--input_types", "x, word")
    types = "--input_types=x=dense_vector, word=integer_value"
    assert export(project, types).read_bytes() == expected


def test_any_layers_can_be_the_outputs_and_need_only_their_own_parameters(project):
    project.train()
    (project.folder / "out/pass-00001/_scores.w0").unlink()
    export(project, "--layer=vector", "--format=safetensors", "--output=weights")
    assert list(safetensors.numpy.load_file(project.folder / "weights")) == ["_vector.w0"]
    model = Exported(path := export(project, "--layer=vector"))
    assert b"config.py" not in path.read_bytes()
    assert (list(model.inputs), model.outputs) == (["word"], ["vector"])
    table = project.values("out/pass-00001/_vector.w0").reshape(50, 5)
    np.testing.assert_array_equal(model.run([{"word": 7}])["vector"], table[[7]])


TABLE_CONFIG = """
from paddle.trainer_config_helpers import *
define_table_sources("rows.csv", "rows.csv", {
    "x": as_numbers("age", "same", standardize=True, missing="mean"),
    "extra": as_numbers("extra", missing=7),
    "time": as_numbers("time", standardize=True),
    "price": as_numbers("price", standardize=True),
    "label": as_class("kind")})
settings(batch_size=4, learning_rate=0.01)
features = [data_layer("x", 2), data_layer("extra", 1), data_layer("time", 1)]
guess = fc_layer(features, 1, LinearActivation(), "guess")
scores = fc_layer([*features, guess], 2, SoftmaxActivation(), "scores")
outputs(square_error_cost(guess, data_layer("price", 1)),
        classification_cost(scores, data_layer("label", 2)))
"""


def test_a_table_model_takes_and_gives_the_users_units(project):
    rows = np.array([[30 + 9 * i, 5, i % 3, 1_700_000_000 + 7 * i, 900 - i * i] for i in range(8)])
    rows = rows.astype(float)
    rows[2, 0] = rows[3, 2] = np.nan
    lines = [",".join([*map(str, row), "éb"[i % 2]]) for i, row in enumerate(rows)]
    project.write("rows.csv", "\n".join(["age,same,extra,time,price,kind", *lines]))
    project.write("config.py", TABLE_CONFIG)
    project.train()
    done = project.run("predict", "--model_dir=out", "--format=jsonl", "--top_k=0")
    records = [list(json.loads(line).values()) for line in done.stdout.splitlines()]

    session = Exported(export(project)).session
    # float32 would give all rows the same time.
    feed = {"x": np.float32(rows[:, :2]), "extra": np.float32(rows[:, 2:3]), "time": rows[:, 3:4]}
    guesses, scores = session.run(["guess", "scores"], feed)
    assert 700 < guesses.mean() < 1100
    np.testing.assert_allclose(guesses.ravel(), np.ravel([each[0] for each in records]), 1e-5)
    np.testing.assert_allclose(scores, [each[1] for each in records], atol=1e-4)
    names = session.get_modelmeta().custom_metadata_map
    assert json.loads(names["scores.classes"]) == ["b", "é"]
    assert json.loads(names["x.columns"]) == ["age", "same"]

    export(project, "--format=safetensors", "--output=weights")
    with safetensors.safe_open(project.folder / "weights", "np") as file:
        assert json.loads(file.metadata()["price.means"]) == [pytest.approx(882.5)]


def test_safetensors_has_each_parameter_as_it_was_saved(project):
    saved = project.trained()
    export(project, "--format=safetensors", "--output=weights")
    tensors = safetensors.numpy.load_file(project.folder / "weights")
    assert {name: array.tobytes() for name, array in tensors.items()} == {
        name: data[16:] for name, data in saved.items()
    }
    assert tensors["_hidden.w1"].shape == (5, 6)


def test_a_refusal_names_the_cause_and_keeps_the_old_file(project):
    project.edit("outputs(", "sampling_id_layer(scores, name='draw')\noutputs(")
    project.train()
    old = export(project).read_bytes()
    files = sorted(project.folder.iterdir())
    for flag, facts in {
        "--layer=draw": ["'draw'", "config.py", "cannot be exported"],
        "--layer=hiden": ["did you mean 'hidden'"],
        "--layer=x": ["'x' is a data layer"],
        "--format=h5": ["h5", "safetensors"],
        "--model_dir=nowhere": ["nowhere"],
        "--output=no/model.onnx": ["no/model.onnx", "No such file"],
        "--output=out": ["--output=out is a folder"],
        "--output=train.list": ["would replace an input"],
        "--output=out/pass-00000/done": ["would replace a part of a checkpoint"],
        "--output=/dev/full": ["/dev/full", "No space"],
        "--input_types=x=floats": ["'floats'", "dense_vector"],
    }.items():
        assert_mentions(refusal(project, flag), *facts)
    assert (project.folder / "model.onnx").read_bytes() == old
    assert sorted(project.folder.iterdir()) == files
