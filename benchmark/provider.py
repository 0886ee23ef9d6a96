"""Feeds samples.py to `paddle train`; passes after the first come from the provider's cache."""

import samples

from paddle.trainer.PyDataProvider2 import *

INPUT_TYPES = {
    "mlp": {"x": dense_vector(784), "label": integer_value(10)},
    "embedding": {"x": integer_value(65536), "label": integer_value(10)},
    "ctr": {"x": sparse_binary_vector(2**20), "label": integer_value(2)},
    "lstm": {"x": integer_value_sequence(30000), "label": integer_value(2)},
    "smallnet": {"x": dense_vector(3072), "label": integer_value(10)},
    "resnet": {"x": dense_vector(3072), "label": integer_value(10)},
    "seq2seq": {name: integer_value_sequence(8000) for name in ("x", "previous", "label")},
    "wide_mlp": {"x": dense_vector(1024), "label": integer_value(10)},
    "dlrm": dict.fromkeys(samples.FIELDS, integer_value(100000))
    | {"x": dense_vector(13), "label": integer_value(2)},
    "textcnn": {"x": integer_value_sequence(20000), "label": integer_value(2)},
    "gru_lm": dict.fromkeys(["x", "label"], integer_value_sequence(10000)),
    "mobilenet": {"x": dense_vector(3 * 64 * 64), "label": integer_value(10)},
    "encoder": {"x": integer_value_sequence(30000), "label": integer_value(2)},
    "gpt": dict.fromkeys(["x", "label"], integer_value_sequence(8000)),
}


def choose_workload(settings, workload, **kwargs):
    settings.workload = workload
    settings.input_types = INPUT_TYPES[workload]


@provider(init_hook=choose_workload, cache=CacheType.CACHE_PASS_IN_MEM)
def process(settings, file_name):
    yield from samples.draw(settings.workload)
