"""`paddle export`, beyond the recorded models."""

import random
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
import safetensors.numpy
from conftest import assert_mentions
from exported import Exported

ROOT = Path(__file__).parent.parent
MANUAL = ROOT / "doc/export.md"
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
    project.write("config.py", text)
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


def test_computed_filters_are_refused(project):
    body = "y = mixed_layer(name='y', input=conv_operator(x, fc_layer(x, 4), 2, 1, 1))"
    train_model(project, body, pictures(9), sides="")
    assert_mentions(refusal(project), "'y'", "its weights are computed")


def test_the_example_of_the_manual(project, monkeypatch):
    project.edit('"word", size=50), size=5)', '"word", size=50), size=5)\nword = last_seq(word)')
    project.edit("integer_value(50)", "integer_value_sequence(50)")
    project.edit("rng.randrange(50)", "[number, label]")
    project.train()
    export(project)
    monkeypatch.chdir(project.folder)
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL).group(1), names)
    assert names["scores"].sum(axis=1) == pytest.approx([1, 1])


def test_types_can_stand_in_for_the_provider(project):
    project.train()
    expected = export(project).read_bytes()
    (project.folder / "provider.py").unlink()
    assert_mentions(refusal(project), "provider", "--input_types", "x, word")
    types = "--input_types=x=dense_vector, word=integer_value"
    assert export(project, types).read_bytes() == expected


def test_any_layers_can_be_the_outputs(project):
    project.train()
    model = Exported(export(project, "--layer=vector"))
    assert (list(model.inputs), model.outputs) == (["word"], ["vector"])
    table = project.values("out/pass-00001/_vector.w0").reshape(50, 5)
    np.testing.assert_array_equal(model.run([{"word": 7}])["vector"], table[[7]])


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
        "--output=out": ["--output=out is not a plain file"],
        "--input_types=x=floats": ["'floats'", "dense_vector"],
    }.items():
        assert_mentions(refusal(project, flag), *facts)
    assert (project.folder / "model.onnx").read_bytes() == old
    assert sorted(project.folder.iterdir()) == files
