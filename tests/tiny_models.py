"""Writes a small model with its samples into a `project`, and reads back what it computed."""

import re

import numpy as np

ANY_COST = "outputs(sum_cost(input=fc_layer(input=x, size=1)))\n"


def model(project, body, batch_size=4, **slots):
    """Each slot is (its type, its samples), and becomes a data layer and variable of its name."""
    layers = ""
    for name, (type, _) in slots.items():
        size = re.search(r"\d+", type).group()
        layers += f"{name} = data_layer(name='{name}', size={size})\n"
    project.write(
        "config.py",
        "from paddle.trainer_config_helpers import *\n"
        "define_py_data_sources2('test.list', 'test.list', module='provider', obj='process')\n"
        f"settings(batch_size={batch_size}, learning_rate=0.1)\n"
        f"{layers}inputs({', '.join(slots)})\n" + "\n".join(map(str.strip, body.splitlines())),
    )
    types = ", ".join(type for type, _ in slots.values())
    samples = list(zip(*(values for _, values in slots.values()), strict=True))
    if len(slots) == 1:  # A provider of one slot yields its value alone.
        samples = [value for (value,) in samples]
    project.write(
        "provider.py",
        "from paddle.trainer.PyDataProvider2 import *\n"
        f"@provider(input_types=[{types}], should_shuffle=False)\n"
        f"def process(settings, entry):\n    yield from {samples}\n",
    )


def numbers(pattern, log):
    return [float(number) for number in re.findall(pattern.replace("#", r"(\S+)"), log)]


def column(values):
    return ("dense_vector(1)", [[value] for value in values])


def parameters_after(project, *flags):
    project.train(*flags)
    return {name: project.values(f"out/pass-00001/{name}") for name in project.saved()}


def assert_same_parameters(a, b):
    assert a.keys() == b.keys()
    for name in a:
        np.testing.assert_allclose(a[name], b[name], rtol=1e-4, atol=1e-6, err_msg=name)


def script(project, text, batch_size=6, **slots):
    """Like `model`, for a config with indented lines."""
    model(project, "BODY", batch_size, **slots)
    project.edit("BODY", re.sub(r"(?m)^ {8}", "", text))


def predictions(project, *flags):
    """For each output, the text of each row."""
    project.train("--num_passes=1")
    model = "--init_model_path=out/pass-00000"
    project.train("--job=test", "--num_passes=1", model, "--predict_output_dir=predicted", *flags)
    (file,) = (project.folder / "predicted").iterdir()
    rows = (line.split(";")[:-1] for line in file.read_text().splitlines())
    return list(zip(*rows, strict=True))
