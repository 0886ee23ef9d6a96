"""`@provider`: what it accepts, and what it says about the rest."""

import sys
import weakref

import pytest
from conftest import assert_mentions, progress_lines

from paddle.host.packing import SamplePacker
from paddle.trainer.PyDataProvider2 import dense_vector_sequence


@pytest.mark.parametrize(
    "statement",
    [
        'sample["x"] = np.array(x); sample["word"] = np.int32(sample["word"])',
        'sample["x"] = np.array([x, x], np.float32).T[:, :1]',
        'sample["x"] = map(np.float32, x); sample["unused"] = None',
        'sample = (tuple(x), sample["word"], label, "surplus")',
    ],
)
def test_other_forms_of_a_sample_train_alike(project, statement):
    want = project.trained()
    project.before_yield(statement)
    assert project.trained() == want


def test_the_unsigned_minus_one_is_padding(project):
    project.before_yield('sample["word"] = -1', only=("north", 2))
    want = project.trained()
    project.edit("= -1", "= 0xFFFFFFFF")
    assert project.trained() == want


@pytest.mark.parametrize(
    "statement, facts",
    [
        ('sample["label"] = 3', ["'label'", "3 is out of range", "3 classes"]),
        ('sample["label"] = -1', ["'label'", "-1 is out of range"]),
        ('sample["label"] = 1.7', ["'label'", "1.7", "integer"]),
        ('sample["word"] = -2', ["'word'", "-2", "50 rows"]),
        ('sample["word"] = 2**32 + 1', ["'word'", 2**32 + 1]),
        ('sample["x"] = x + [0]', ["'x'", "expected 3", "got 4"]),
        ('sample["x"] = np.zeros(2)', ["'x'", "expected 3", "got 2"]),
        ('sample["x"] = 0.5', ["'x'", "0.5"]),
        ('x[1] = "7"', ["'x'", "'7'", "position 1"]),
        ("x[2] = None", ["'x'", "None", "position 2"]),
        ("x[2] = 1e39", ["'x'", "not finite", "position 2"]),
        ('sample["x"] = np.array([0, 1e39, 0])', ["'x'", "not finite", "position 1"]),
        ("sample = (label, x, 1)", ["'x'", "['x', 'word', 'label']"]),
        ("sample = (x, 1)", ["'label'", "missing"]),
        ("sample = None", ["None"]),
        ("raise KeyError(5) from StopIteration()", ["KeyError: 5"]),
        ("sys.exit(0)", ["SystemExit", "line 14"]),
    ],
)
def test_a_bad_sample_is_traced_through_shuffling_and_threads(project, statement, facts):
    project.edit("should_shuffle=False", "pool_size=8")
    project.before_yield(statement, only=("south", 7))
    assert_mentions(project.refusal("--trainer_count=2"), "south, sample 7", *facts)


def test_a_provider_that_kills_python_is_traced_to_its_file(project):
    project.before_yield("os._exit(0)", only=("south", 7))
    assert_mentions(project.refusal(), "south", "exit status 0")


@pytest.mark.parametrize(
    "old, new, facts",
    [
        ('module="provider"', 'module="provder"', ["provder"]),
        ('obj="process"', 'obj="proces"', ["proces'", "did you mean 'process'"]),
        ("input_types=TYPES,", "", ["input_types"]),
        ('"word": integer_value(50), ', "", ["'word'"]),
        ("input_types=TYPES", "input_types=[*TYPES.values()]", ["north, sample 1", "dict"]),
        ('"test.list"', '"absent.list"', ["absent.list"]),
    ],
)
def test_a_provider_that_does_not_fit_is_refused(project, old, new, facts):
    project.edit(old, new)
    assert_mentions(project.refusal(), *facts)


def test_the_declared_range_of_ids_does_not_count(project):
    want = project.trained()
    project.edit("integer_value(50)", "integer_value(1)")
    project.edit('"label", size=3', '"label", size=1')
    assert project.trained() == want


def test_check_can_skip_bad_samples(project):
    project.edit("should_shuffle=False", "check=True, check_fail_continue=True")
    project.before_yield('sample["word"] = 50', only=("north", 1))
    project.before_yield("x.pop()", only=("south", 3))
    log = project.train()
    assert_mentions(log, "samples=22 ", "north, sample 1", "Skipped 2 bad samples")


def test_the_hook_shares_the_configs_interpreter_and_sets_options(project):
    project.edit("define_py", "import provider\nprovider.CALLS = []\ndefine_py")
    project.edit('obj="process"', 'obj="process", args={"weight": 2}')
    project.edit(
        "@provider(input_types=TYPES,",
        "def hook(settings, weight, is_train, file_list, input_order):\n"
        "    CALLS.append((is_train, file_list, input_order))\n"
        "    settings.logger.info('%s', CALLS)\n"
        "    settings.slots = TYPES\n"
        "    settings.calc_batch_size = lambda sample: weight\n"
        "@provider(init_hook=hook, use_seq=False,",
    )
    order = ["x", "word", "label"]
    calls = [(True, ["north", "south"], order), (False, ["west"], order)]
    assert_mentions(project.train(), calls, "Batch=12 samples=48 ")


def test_a_provider_may_be_installed_in_the_active_virtual_environment(project):
    packages = project.folder / f"venv/lib/python3.{sys.version_info.minor}/site-packages"
    packages.mkdir(parents=True)
    (project.folder / "provider.py").rename(packages / "provider.py")
    project.environment["VIRTUAL_ENV"] = str(project.folder / "venv")
    assert "samples=24 " in project.train()


def test_a_cached_provider_runs_in_the_first_pass_only(project):
    project.edit("should_shuffle=False", "cache=CacheType.CACHE_PASS_IN_MEM")
    project.before_yield("print('read', entry, file=sys.stderr)")
    log = project.train("--num_passes=3")
    assert (log.count("read north"), log.count("read west"), log.count("samples=24 ")) == (
        12,
        12,
        3,
    )


def test_a_cached_provider_with_a_min_pool_size_starts_at_once_and_resumes_exactly(project):
    project.edit("should_shuffle=False", "cache=CacheType.CACHE_PASS_IN_MEM, min_pool_size=0")
    unbroken = project.trained("--save_dir=out")
    project.train("--save_dir=broken", "--num_passes=1")
    project.train("--save_dir=broken", "--resume")
    assert project.saved("broken/pass-00001") == unbroken

    project.edit("range(1, 13)", "range(1, 300)")
    project.before_yield("raise ValueError('read too far')", only=("south", 299))
    done = project.run(*project.train_arguments("--log_period=1"))
    assert_mentions(done.stderr, "Batch=1 ", "read too far")


def test_a_packed_block_is_freed_without_the_collector():
    packer = SamplePacker(["x"], [dense_vector_sequence(1)], by_name=False)
    packer.add([[[0.5]]])
    column = weakref.ref(packer.columns[0])
    del packer
    assert column() is None


def test_a_stop_iteration_ends_the_entry_only_in_python2(project):
    project.before_yield("next(iter(()))", only=("north", 5))
    assert "samples=16 " in project.train("--python=2")
    assert "StopIteration" in project.refusal()


def test_a_providers_own_randomness_repeats_and_ignores_tests(project):
    project.before_yield("x[0] += random.random() + np.random.rand()")
    want = project.trained()
    assert project.trained("--test_period=2") == want


@pytest.mark.parametrize(
    "suffix, wrap", [("_sequence", "[v, v]"), ("_sub_sequence", "[[v], [], [v]]")]
)
def test_rows_of_sequences_train_like_samples(project, suffix, wrap):
    project.edit("learning_rate=0.05", "learning_rate=0.1")
    rows = progress_lines(project.train())[-1]
    project.edit("learning_rate=0.1", "learning_rate=0.05")
    project.edit("dense_vector(", f"dense_vector{suffix}(")
    project.edit("integer_value(", f"integer_value{suffix}(")
    project.before_yield(f"sample = {{name: {wrap} for name, v in sample.items()}}")
    twice = progress_lines(project.train("--trainer_count=3"))[-1]
    costs = [float(line.split("cost=")[1].split()[0]) for line in (rows, twice)]
    assert costs[1] == pytest.approx(2 * costs[0], rel=1e-4)


def test_a_constant_slot_has_the_sequences_of_slot_0(project):
    project.write(
        "config.py",
        """\
        from paddle.trainer_config_helpers import *

        source = Data("py2", ["entry"], constant_slots=[0.5])
        source.load_data_module, source.load_data_object = "provider", "process"
        TrainData(source)
        settings(batch_size=2)
        inputs(data_layer("words", 9), data_layer("weight", 1))
        Outputs("weight")
        """,
    )
    project.write(
        "provider.py",
        """\
        from paddle.trainer.PyDataProvider2 import *

        @provider(input_types=[integer_value_sequence(9)])
        def process(settings, entry):
            yield from ([1, 2, 3], [], [4], [5, 6])
        """,
    )
    assert "samples=4 AvgCost=0.75 " in project.train("--trainer_count=2")
