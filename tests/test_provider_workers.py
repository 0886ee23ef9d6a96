"""`@provider(num_workers=N)` reads a training list with several processes."""

import re

import pytest
from conftest import assert_mentions, progress_lines


@pytest.fixture
def parallel(project):
    project.edit("should_shuffle=False", "num_workers=2")
    project.edit("range(1, 13)", "range(1, {'north': 601, 'south': 257}.get(entry, 13))")
    project.edit("batch_size=4", "batch_size=64")
    project.write("train.list", "north\nsouth\neast\n")
    return project


@pytest.mark.parametrize("pool", ["", ", pool_size=100", ", cache=1"])
def test_every_sample_is_read_once(parallel, pool):
    parallel.edit("num_workers=2", "num_workers=2" + pool)
    passes = [line for line in progress_lines(parallel.train()) if line.startswith("Pass=")]
    assert [re.search(r"samples=(\d+)", line)[1] for line in passes] == ["868", "868"]


def test_each_worker_and_pass_has_its_own_random_numbers(parallel):
    parallel.before_yield(
        "number == 1 and os.write(2, f'drew {entry} {os.getpid()} {np.random.rand()}\\n'.encode())"
    )
    drawn = re.findall(r"drew (?:north|south) (\d+) (\S+)", parallel.train())
    assert len({pid for pid, _ in drawn}) == len({number for _, number in drawn}) == 4


def test_the_result_does_not_depend_on_speed_and_resumes_exactly(parallel):
    parallel.before_yield('sample["x"][0] += random.random()')
    whole = parallel.trained()
    parallel.before_yield("__import__('time').sleep(0.1)", only=("north", 5))
    parallel.train("--save_dir=again", "--num_passes=1")
    parallel.train("--save_dir=again", "--resume")
    assert parallel.saved("again/pass-00001") == whole


@pytest.mark.parametrize(
    ("statement", "facts"),
    [
        ("raise KeyError('lost')", ["south, sample 3", "KeyError"]),
        ('sample["word"] = 50', ["south, sample 3", "'word'"]),
        ("os._exit(7)", ["worker", "status 7", "south"]),
    ],
)
def test_a_failure_names_its_entry(parallel, statement, facts):
    parallel.before_yield(statement, only=("south", 3))
    assert_mentions(parallel.refusal(), *facts)


def test_a_provider_that_keeps_its_order_cannot_have_workers(parallel):
    parallel.edit("num_workers=2", "num_workers=2, should_shuffle=False")
    parallel.edit(
        "from paddle.trainer_config",
        "from __future__ import annotations\nfrom paddle.trainer_config",
    )
    assert_mentions(parallel.refusal(), "num_workers", "should_shuffle")
