"""Threads divide the work in several ways, none of which may change the result."""

import numpy as np
import pytest

WIDE_LAYERS = """
shared = ParamAttr(name="_shared", initial_std=0.03)
hidden = fc_layer(input=hidden, size=1025)
hidden = fc_layer(input=hidden, size=1025, param_attr=shared)
hidden = mixed_layer(size=1025, input=trans_full_matrix_projection(hidden, param_attr=shared))

def step(row):
    return fc_layer(name="state", input=[row, memory(name="state", size=1025)], size=1025)

rows = expand_layer(input=hidden, expand_as=data_layer(name="steps", size=1))
hidden = last_seq(input=recurrent_group(step=step, input=rows))
scores = """


@pytest.mark.parametrize("threads", [2, 5])
def test_weights_that_are_large_beside_the_batch_get_the_same_gradient(project, threads):
    """Their factors are shared, but for the thread with the long sequence. One of five is idle."""
    project.edit("size=5)", "size=64, param_attr=ParamAttr(sparse_update=True))")
    project.edit("scores = ", WIDE_LAYERS)
    project.edit(
        '"label": integer_value(3)', '"label": integer_value(3), "steps": dense_vector_sequence(1)'
    )
    project.before_yield(
        'sample["steps"] = [[0]] * (400 if (entry, number) == ("north", 3) else 2)'
    )
    project.edit("learning_rate=0.05", "learning_rate=0.002")
    project.edit("range(1, 13)", "range(1, 5)")
    alone = project.trained()
    for name, values in project.trained(f"--trainer_count={threads}").items():
        np.testing.assert_allclose(
            np.frombuffer(values, np.float32, offset=16),
            np.frombuffer(alone[name], np.float32, offset=16),
            atol=1e-6,
        )
