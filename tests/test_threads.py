"""--threads changes no bit of a result, and --trainer_count only rounds differently."""

import os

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


@pytest.mark.parametrize("replicas", [2, 5])
def test_weights_that_are_large_beside_the_batch_get_the_same_gradient(project, replicas):
    """Their factors are shared, but for the replica with the long sequence. One of five is idle."""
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
    for name, values in project.trained(f"--trainer_count={replicas}").items():
        np.testing.assert_allclose(
            np.frombuffer(values, np.float32, offset=16),
            np.frombuffer(alone[name], np.float32, offset=16),
            atol=1e-6,
        )


@pytest.mark.parametrize("replicas", [1, 2])
def test_threads_change_no_bit_of_a_wide_model(project, replicas):
    project.edit("size=5)", "size=300, param_attr=ParamAttr(sparse_update=True))")
    project.edit("scores = ", "hidden = fc_layer(input=hidden, size=1025)\nscores = ")
    project.environment["PADDLE_SPLIT_ALL_WORK"] = "1"
    runs = [project.trained(f"--trainer_count={replicas}", f"--threads={n}") for n in (1, 3, 8)]
    assert runs[0] == runs[1] == runs[2]


def test_the_default_is_a_thread_for_each_core_of_the_affinity_mask(project):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert "with 1 thread" in project.train()
        assert "with 1 thread" in project.train("--threads=5")
    finally:
        os.sched_setaffinity(0, cores)
    assert f"with {len(cores)} thread" in project.train("--threads=4096")


@pytest.mark.parametrize("count", [-1, 5000])
def test_an_impossible_number_of_threads_is_refused(project, count):
    done = project.run("train", "--config=config.py", f"--threads={count}")
    assert done.returncode == 1 and f"--threads={count} is not allowed" in done.stderr
