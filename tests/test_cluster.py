"""Real MPI ranks on the loopback interface, held against one process."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PADDLE, Project, assert_mentions, progress_lines

from paddle.metrics import read_metrics

needs_mpi = pytest.mark.skipif(
    not shutil.which("mpirun") or not (Path(PADDLE).parent / "../lib/libpaddle_mpi.so").exists(),
    reason="this was built without MPI",
)

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
MPI_SETTINGS = {
    "mpi_yield_when_idle": "1",
    "pml": "ob1",
    "btl": "self,tcp",
    "btl_tcp_if_include": "lo",
    "oob_tcp_if_include": "lo",
    "odls_base_sigkill_timeout": "0",
}

CONFIG = """\
from paddle.trainer_config_helpers import *

define_py_data_sources2("train.list", "test.list", module="provider", obj="process")
settings(batch_size=12 // get_config_arg("ranks", int, 1), learning_rate=0.01,
         learning_rate_decay_a=0.01, learning_rate_decay_b=0.5, {settings})
x, word, bag = data_layer("x", 3), data_layer("word", 50), data_layer("bag", 31)
words, label = data_layer("words", 50), data_layer("label", 3)
inputs(x, word, bag, words, label)
table = ParamAttr(name="_table", sparse_update=True)
{model}
scores = fc_layer(input=hidden, size=3, act=SoftmaxActivation())
precision_recall_evaluator(input=scores, label=label, positive_label=1)
outputs(classification_cost(input=scores, label=label))
"""

PROVIDER = """\
import os, random, signal
from paddle.trainer.PyDataProvider2 import *

TYPES = {"x": dense_vector(3), "word": integer_value(50), "bag": sparse_binary_vector(31),
         "words": integer_value_sequence(50), "label": integer_value(3)}

def samples(entry):
    rng = random.Random(entry)
    for number in range(1, int(entry) + 1):
        label = rng.randrange(3)
        sample = {"x": [rng.random() + (axis == label) for axis in range(3)],
                  "word": rng.randrange(50), "bag": rng.sample(range(31), rng.randrange(4)),
                  "words": rng.choices(range(50), k=rng.randint(1, 4)), "label": label}
        yield sample

@provider(input_types=TYPES, should_shuffle=False)
def process(settings, entry):
    yield from samples(entry)
"""

TABLES = """
hidden = [x, embedding_layer(input=word, size=5, param_attr=table),
          pooling_layer(input=embedding_layer(input=words, size=5, param_attr=table)),
          fc_layer(input=bag, size=7, param_attr=ParamAttr(sparse_update=True))]
"""

# For each: the arguments of settings(), the layers, and what the log must say.
MODELS = {
    # Large enough for several buckets, with a table under a dense rule.
    "dense": (
        "learning_method=MomentumOptimizer(0.5), gradient_clipping_threshold=0.5",
        """
hidden = fc_layer(input=[x, embedding_layer(input=word, size=5)], size=260)
for _ in range(2):
    hidden = fc_layer(input=hidden, size=260, layer_attr=ExtraAttr(drop_rate=0.2))
""",
        "trainer mode: Normal",
    ),
    # A pruned table is not sharded.
    "sparse": (
        "learning_method=RMSPropOptimizer(), regularization=L2Regularization(0.1)",
        'table = ParamAttr(sparse_update=True, update_hooks=HookAttr("pruning", 0.2))\n'
        "hidden = [x, embedding_layer(input=word, size=5, param_attr=table)]",
        "Every rank holds all of parameter",
    ),
    "sharded": (
        "learning_method=AdaGradOptimizer(), regularization=L2Regularization(0.1), is_async=True",
        TABLES,
        "parameter '_table' are spread over the ranks",
    ),
    "averaged": (
        "learning_method=RMSPropOptimizer(), model_average=ModelAverage(0.3, 3)",
        TABLES,
        "Averaged parameter",
    ),
    # The norm covers shards and buckets. Ranks differ in their numbers of micro-batches.
    "clipped": (
        "learning_method=AdamWOptimizer(epsilon=0.01), max_gradient_norm=0.5, micro_batch_size=2",
        TABLES + "hidden = fc_layer(fc_layer(fc_layer(hidden, 260), 260), 260)",
        "parameter '_table' are spread over the ranks",
    ),
    # The group's weight fills a bucket that leaves before the LSTM's turn.
    "sequence": (
        "learning_method=MomentumOptimizer(0.5)",
        """
def step(now):
    return fc_layer(name="state", input=[now, memory(name="state", size=260)], size=260)
steps = simple_lstm(input=embedding_layer(input=words, size=5), size=4)
hidden = last_seq(input=recurrent_group(step=step, input=steps))
""",
        "trainer mode: Normal",
    ),
}
LOGGING = ["--log_period=2", "--average_test_period=4", "--show_parameter_stats_period=4"]


class Ranks(Project):
    """A list's entry is the number of samples in it."""

    def __init__(self, folder):
        super().__init__(folder)
        self.environment |= {f"OMPI_MCA_{name}": value for name, value in MPI_SETTINGS.items()}
        self.write("provider.py", PROVIDER)
        self.write("train.list", "63")  # The last batch leaves some ranks without a sample.
        self.write("test.list", "17")
        self.use("averaged")

    def use(self, model):
        settings, layers, _ = MODELS[model]
        self.write("config.py", CONFIG.format(settings=settings, model=layers))

    def launch(self, count, *flags):
        arguments = self.train_arguments(f"--config_args=ranks={count}", *flags)
        return subprocess.run(
            [*MPIRUN, "-n", str(count), PADDLE, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=120,
        )

    def train_on(self, count, *flags):
        done = self.launch(count, *flags)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def refusal_of(self, count, *flags):
        done = self.launch(count, *flags)
        assert done.returncode == 1, done.stderr
        assert done.stderr.count("ERROR: ") == 1, done.stderr
        return done.stderr.partition("ERROR: ")[2]

    def once(self, statement, only):
        """Has the provider act at one sample, in the first run that finds a file `armed`."""
        self.before_yield(f"os.path.exists('armed') and (os.remove('armed'), {statement})", only)

    def assert_close(self, folder, reference):
        ours, theirs = self.saved(folder), self.saved(reference)
        assert ours.keys() == theirs.keys()
        for name in ours:
            assert ours[name][:16] == theirs[name][:16]
            values = self.values(f"{folder}/{name}"), self.values(f"{reference}/{name}")
            np.testing.assert_allclose(*values, rtol=1e-4, atol=1e-5, err_msg=name)


@pytest.fixture
def ranks(tmp_path):
    return Ranks(tmp_path)


def figures(log):
    lines = re.findall(r"\] ( Pass=.*| Batch=.*| Test .*| Averaged .*|.* avg_abs_val=.*)", log)
    return [float(number) for number in re.findall(r"=([-+.e\d]+)", " ".join(lines))]


@needs_mpi
@pytest.mark.parametrize("model", MODELS)
def test_ranks_equal_one_process_with_their_joint_batch(ranks, model):
    ranks.use(model)
    alone = figures(ranks.train("--save_dir=alone", *LOGGING))
    for count, threads in [(2, 2), (3, 1)]:
        log = ranks.train_on(count, f"--save_dir=by{count}", f"--trainer_count={threads}", *LOGGING)
        assert MODELS[model][2] in log
        assert log.count("async_sgd runs synchronously") == (model == "sharded")
        assert figures(log) == pytest.approx(alone, rel=1e-3, abs=1e-6)
        ranks.assert_close(f"by{count}/pass-00001", "alone/pass-00001")


@needs_mpi
@pytest.mark.parametrize(
    "model, gpus", [("dense", 1), ("averaged", 1), ("averaged", 2), ("clipped", 2)]
)
def test_ranks_on_test_gpus_equal_one_process(ranks, model, gpus):
    ranks.use(model)
    ranks.train("--save_dir=alone")
    ranks.environment["PADDLE_GPU_BACKEND"] = "libpaddle_test_gpu.so"
    ranks.train_on(2, "--use_gpu=true", f"--trainer_count={gpus}")
    ranks.assert_close("out/pass-00001", "alone/pass-00001")


@needs_mpi
@pytest.mark.parametrize("shared", [True, False])
def test_ranks_that_each_see_one_gpu_train_whether_or_not_it_is_the_same(ranks, shared):
    ranks.use("dense")
    ranks.train("--save_dir=alone")
    ranks.environment |= {"PADDLE_GPU_BACKEND": "libpaddle_test_gpu.so", "PADDLE_TEST_GPUS": "1"}
    if not shared:
        ranks.environment["PADDLE_TEST_GPUS_ARE_PRIVATE"] = "1"
    log = ranks.train_on(2, "--use_gpu=true")
    assert ("share a GPU" in log) == shared
    ranks.assert_close("out/pass-00001", "alone/pass-00001")


@needs_mpi
def test_local_sgd_has_no_norm_to_clip(ranks):
    ranks.use("clipped")
    ranks.edit("x, word, bag =", "Settings(num_batches_per_send_parameter=2)\nx, word, bag =")
    assert_mentions(ranks.refusal_of(2), "max_gradient_norm", "num_batches_per_send_parameter")


@needs_mpi
def test_a_rank_that_runs_out_of_files_waits_for_the_other(ranks):
    ranks.edit("learning_rate_decay_a=0.01", "learning_rate_decay_a=0")
    ranks.write("train.list", "18\n6\n9\n")
    log = ranks.train_on(2)
    assert_mentions(log, "3 files of training data are dealt", "Pass=1 Batch=5 samples=33 ")

    # The same batches in one process: once rank 1 is done, each sample counts twice.
    ranks.write("train.list", "all")
    ranks.edit("should_shuffle=False", "should_shuffle=False, calc_batch_size=lambda _: WEIGHT[0]")
    ranks.edit(
        "    yield from samples(entry)",
        "    first = [*samples('18'), *samples('9')]\n"
        "    WEIGHT[0] = 1\n"
        "    yield from first[:6] + [*samples('6')]\n"
        "    WEIGHT[0] = 2\n"
        "    yield from first[6:]\n"
        "WEIGHT = [1]",
    )
    ranks.train("--save_dir=alone")
    ranks.assert_close("out/pass-00001", "alone/pass-00001")


@needs_mpi
def test_a_provider_is_told_the_whole_list_and_draws_numbers_of_its_own(ranks):
    ranks.write("train.list", "1\n2\n")
    ranks.edit("should_shuffle=False", "init_hook=lambda _, file_list, **rest: print(file_list)")
    # In one write, or the ranks' lines could mix.
    ranks.before_yield("entry != '17' and os.write(1, b'drew %r ' % random.random())")
    printed = ranks.launch(2, "--num_passes=1").stdout
    assert printed.count("['1', '2']") == 2
    assert len(set(re.findall(r"drew (\S+)", printed))) == 3


@needs_mpi
def test_a_test_job_merges_scores_and_predicts_every_sample(ranks):
    ranks.train("--num_passes=1")
    job = ["--job=test", "--init_model_path=out/pass-00000"]
    alone = ranks.train(*job, "--predict_output_dir=alone")
    assert figures(ranks.train_on(2, *job, "--predict_output_dir=both")) == figures(alone)

    def costs(folder):
        text = "".join(path.read_text() for path in (ranks.folder / folder).glob("rank-*"))
        return sorted(float(cost) for cost in text.split(";")[:-1])

    assert costs("both") == pytest.approx(costs("alone"), rel=1e-4)


LOCAL_STEPS = """\
from paddle.trainer_config_helpers import *

define_py_data_sources2("train.list", None, module="provider", obj="process")
settings(batch_size=2, learning_rate=0.02, learning_method=MomentumOptimizer(0.5))
Settings(num_batches_per_send_parameter=3, center_parameter_update_method="{method}",
         delta_add_rate=0.8)
start = ParamAttr(name="_w", initial_mean=0.1, initial_std=0)
y = fc_layer(data_layer("x", 3), 1, act=LinearActivation(), param_attr=start, bias_attr=False)
outputs(square_error_cost(input=y, label=data_layer("y", 1)))
"""


@needs_mpi
@pytest.mark.parametrize("method", ["average", "elastic_average"])
def test_local_steps_follow_their_formula(ranks, method):
    data = np.random.default_rng(1).normal(size=(2, 7, 2, 4))  # Rank, batch, sample, x and y.
    ranks.write("config.py", LOCAL_STEPS.format(method=method))
    ranks.write("train.list", "0\n1\n")
    ranks.write(
        "provider.py",
        f"""
        from paddle.trainer.PyDataProvider2 import *
        @provider(input_types=[dense_vector(3), dense_vector(1)], should_shuffle=False)
        def process(settings, entry):
            for row in {data.reshape(2, 14, 4).tolist()}[int(entry)]:
                yield row[:3], row[3:]
        """,
    )
    ranks.train_on(2)

    centre, own, velocity = np.full(3, 0.1), np.full((2, 3), 0.1), np.zeros((2, 3))
    for batch in [*range(7)] * 2:
        x, y = data[:, batch, :, :3], data[:, batch, :, 3]
        gradient = 2 * np.einsum("rs,rsi->ri", np.einsum("rsi,ri->rs", x, own) - y, x)
        velocity = 0.5 * velocity - 0.02 * gradient
        own = own + velocity
        if batch in (2, 5, 6):
            pull = 0.8 / 2 * (own - centre)
            centre = centre + pull.sum(axis=0)
            own = own - pull if method == "elastic_average" else np.tile(centre, (2, 1))
    np.testing.assert_allclose(ranks.values("out/pass-00001/_w"), centre, atol=1e-6)


@needs_mpi
@pytest.mark.parametrize("count, period, stop", [(3, 1, signal.SIGTERM), (2, 4, signal.SIGUSR1)])
def test_a_signal_to_one_rank_stops_all_and_they_resume_exactly(ranks, count, period, stop):
    ranks.edit(
        "x, word, bag =",
        f"Settings(num_batches_per_send_parameter={period},"
        " center_parameter_update_method='elastic_average')\nx, word, bag =",
    )
    ranks.edit("should_shuffle=False", "pool_size=10")
    ranks.before_yield("sample['x'][0] += random.random()")
    ranks.write("train.list", "9\n400\n30\n")  # Rank 0 has run out long before the signal.
    ranks.once(f"os.kill(os.getppid(), {stop:d})", only=("400", 390))
    unbroken = ranks.train_on(count, "--save_dir=unbroken")

    ranks.write("armed", "")
    stopped = ranks.launch(count, "--resume")
    assert stopped.returncode == 128 + stop, stopped.stderr
    assert "pass-00000-stopped" in stopped.stderr
    if period == 1:
        assert_mentions(ranks.refusal("--resume"), "by 3 MPI ranks", "--start_pass=0")
    resumed = ranks.train_on(count, "--resume")
    assert ranks.saved() == ranks.saved("unbroken/pass-00001")
    assert progress_lines(stopped.stderr + resumed) == progress_lines(unbroken)


@needs_mpi
def test_a_killed_rank_ends_all_and_other_ranks_go_on_from_the_last_pass(ranks):
    ranks.train("--save_dir=alone")
    ranks.edit(
        "    yield from samples(entry)",
        "    if os.path.exists('armed') and os.environ['OMPI_COMM_WORLD_RANK'] == '1':\n"
        "        if entry == '63' and PASSES.pop():\n"
        "            while not os.path.exists('out/pass-00000'): time.sleep(0.01)\n"
        "            os.kill(os.getppid(), signal.SIGKILL)\n"
        "    yield from samples(entry)\n"
        "import time\n"
        "PASSES = [1, 0]",
    )
    ranks.write("armed", "")
    assert ranks.launch(3).returncode == 128 + signal.SIGKILL
    assert sorted(os.listdir(ranks.folder / "out")) == [".lock", "metrics.jsonl", "pass-00000"]

    os.remove(ranks.folder / "armed")
    assert "Pass=0" not in ranks.train_on(2, "--resume")
    ranks.assert_close("out/pass-00001", "alone/pass-00001")


@needs_mpi
def test_a_table_of_several_pieces_goes_from_shards_to_files_and_back(ranks):
    table = "[x, embedding_layer(input=word, size=7, param_attr=table)]"
    config = CONFIG.format(settings="learning_method=AdaGradOptimizer()", model=f"hidden = {table}")
    ranks.write("config.py", config.replace('"word", 50', '"word", 160001'))
    ranks.edit("integer_value(50)", "integer_value(160001)")
    ranks.edit('"_table",', '"_table", initializer=lambda _: np.sin(np.arange(160001 * 7)) / 9,')
    ranks.edit("\ntable = ", "\nimport numpy as np\ntable = ")
    ranks.edit("rng.randrange(50)", "160000 - 4000 * rng.randrange(40)")
    ranks.train("--save_dir=alone")
    ranks.train_on(3, "--num_passes=1")
    ranks.train_on(2, "--resume")
    ranks.assert_close("out/pass-00001", "alone/pass-00001")

    packed = shutil.make_archive(ranks.folder / "model", "tar", ranks.folder / "out/pass-00001")
    ranks.edit("learning_rate=0.01", "learning_rate=0")
    ranks.train_on(3, f"--init_model_path={packed}", "--num_passes=1", "--save_dir=unpacked")
    assert ranks.saved("unpacked/pass-00000") == ranks.saved()


@needs_mpi
def test_bad_data_on_one_rank_is_reported_once(ranks):
    ranks.write("train.list", "30\n20\n")
    ranks.before_yield("sample['label'] = 7", only=("20", 15))
    assert_mentions(ranks.refusal_of(2), "rank 1: 20, sample 15", "'label'")


@needs_mpi
def test_a_config_that_fails_on_one_rank_ends_all(ranks):
    ranks.edit("scores =", "assert not get_config_arg('trainer_id', int), 'mishap'\nscores =")
    assert_mentions(ranks.refusal_of(2), "rank 1: ", "mishap")


@needs_mpi
def test_configs_that_differ_are_refused(ranks):
    ranks.edit("size=7", "size=7 + get_config_arg('trainer_id', int)")
    assert_mentions(ranks.refusal_of(2), "rank 1", "size: 8 in layer", "size: 7 in layer")


@needs_mpi
@pytest.mark.parametrize(
    "flag, facts",
    [
        ("--trainer_id=0", ["--trainer_id=0", "rank 1"]),
        ("--num_gradient_servers=1", ["--num_gradient_servers=1", "2 ranks"]),
    ],
)
def test_a_flag_that_contradicts_mpi_is_refused_even_at_its_default_value(ranks, flag, facts):
    assert_mentions(ranks.refusal_of(2, flag), *facts)


def test_parameter_servers_point_to_mpirun(project):
    assert "mpirun -n 4 " in project.refusal("--local=false", "--num_gradient_servers=4")
    server = project.run("pserver", "--port=7164")
    assert server.returncode == 1
    assert "mpirun -n" in server.stderr


def test_one_process_does_not_load_mpi(project):
    project.before_yield("print(open(f'/proc/{os.getppid()}/maps').read())", only=("west", 1))
    libraries = project.run(*project.train_arguments("--num_passes=1")).stdout
    assert "libdnnl" in libraries
    assert "libmpi" not in libraries


@needs_mpi
def test_ranks_stop_early_together_and_leave_one_record(ranks):
    flags = ["--num_passes=9", "--patience=2", "--min_delta=9", "--keep_last=1", "--tensorboard"]
    ranks.train(*flags, "--save_dir=alone")
    assert "Stopping early after pass 2" in ranks.train_on(2, *flags)
    ranks.assert_close("out/best", "alone/best")
    out = ranks.folder / "out"
    kept = sorted(path.name.partition(".")[0] for path in out.iterdir())
    assert kept == ["best", "events", "metrics", "pass-00002"]
    for ours, theirs in zip(read_metrics(out), read_metrics(ranks.folder / "alone"), strict=True):
        assert ours.metrics == pytest.approx(theirs.metrics, rel=1e-4)
