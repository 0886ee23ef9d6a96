"""Object detection, where the recorded runs cannot say what is right."""

import re
from pathlib import Path

import pytest
from conftest import assert_mentions

MANUAL = Path(__file__).parents[2] / "doc/reference/layers/detection.md"

HEADER = """\
from paddle.trainer_config_helpers import *

define_py_data_sources2("train.list", "test.list", module="provider", obj="process")
settings(batch_size=8, learning_rate=0.01, learning_method=AdamOptimizer())
"""

# An image has up to two squares, and the color of each is its class.
SQUARES = """\
from __future__ import division
import random
import numpy as np
from paddle.trainer.PyDataProvider2 import *

@provider(input_types={"image": dense_vector(3 * 32 * 32), "objects": dense_vector_sequence(6)})
def process(settings, entry):
    rng = random.Random(entry)
    for number in range(96):
        image, objects = np.zeros((3, 32, 32), np.float32), []
        for color in rng.sample(range(3), number % 3):
            x, y = rng.randrange(0, 21, 4), rng.randrange(0, 21, 4)
            image[color, y : y + 12, x : x + 12] = 1
            objects.append([color + 1, x / 32, y / 32, (x + 12) / 32, (y + 12) / 32, 0])
        yield {"image": image.ravel(), "objects": objects}
"""


@pytest.fixture
def detector(project):
    example = re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL).group(1)
    project.write("config.py", HEADER + example)
    project.write("provider.py", SQUARES)
    return project


def mean_average_precisions(log):
    return [float(x) for x in re.findall(r"Test samples.*Detection mAP=(\S+)", log)]


def test_the_detector_of_the_manual_learns_to_find_squares(detector):
    first, *_, last = mean_average_precisions(detector.train("--num_passes=8", "--trainer_count=2"))
    assert first < 50 < last


@pytest.mark.parametrize(
    ("old", "new", "facts"),
    [
        ("min_size=[12]", "min_size=[12, 24]", ["__priorbox_0__", "one min_size"]),
        ("aspect_ratio=[2.0]", "aspect_ratio=[1.0]", ["leave 1 out of aspect_ratio"]),
        ("3 * 4,", "2 * 4,", ["input_loc", "432", "288"]),
        ("num_classes=5))", "num_classes=5, background_id=5))", ["background_id 5"]),
        ("label=objects)", "label=objects, ap_type='area')", ["'area'", "11point"]),
        ("[color + 1,", "[5,", ["__multibox_loss_0__", "class 5", "num_classes is 5"]),
        ("(x + 12) / 32", "-1", ["__multibox_loss_0__", "xmin, ymin, xmax, ymax"]),
    ],
)
def test_a_mistake_is_named(detector, old, new, facts):
    detector.edit(old, new)
    assert_mentions(detector.refusal(), *facts)


@pytest.mark.parametrize("hits", [7, 9])
def test_a_recall_on_a_level_reaches_it(project, hits):
    boxes = [[i / 10, 0, (i + 1) / 10, 1] for i in range(10)]
    sample = [[0, 1, 0.5, *box] for box in boxes[:hits]], [[1, *box, 0] for box in boxes]
    project.write(
        "config.py",
        HEADER + "found, objects = data_layer('found', 7), data_layer('objects', 6)\n"
        "detection_map_evaluator(found, objects)\n"
        "inputs(found, objects)\n"
        "outputs(sum_cost(fc_layer(objects, 1)))\n",
    )
    project.write(
        "provider.py",
        "from paddle.trainer.PyDataProvider2 import *\n"
        "@provider(input_types=[dense_vector_sequence(7), dense_vector_sequence(6)])\n"
        f"def process(settings, entry):\n    yield {sample}\n",
    )
    assert mean_average_precisions(project.train())[0] == pytest.approx(100 * (hits + 1) / 11, 1e-4)
