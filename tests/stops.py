"""Stops training at random moments, and checks that no stop loses a batch or changes a bit.

Each stopped run is resumed, and stopped again. Passes are short, so that signals also land in tests
and saves. Layers of 512 make oneDNN's sgemm move its stack to the heap.
"""

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIGNALS = [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]
LONGEST_DELAY = 0.1

SOURCES = {
    "provider": 'define_py_data_sources2(["train.csv"], ["test.csv"], "provider", "rows")',
    "table": 'define_table_sources("train.csv", "test.csv", '
    '{"x": as_numbers(0, 1), "y": as_class(2, names=[0, 1])})',
}

CONFIG = """\
from paddle.trainer_config_helpers import *
{source}
settings(batch_size=32, learning_rate=1e-4, learning_method=MomentumOptimizer(0.9))
x = data_layer("x", 2)
for _ in range(3):
    x = fc_layer(input=x, size=512, act=ReluActivation(), layer_attr=ExtraAttr(drop_rate=0.1))
scores = fc_layer(input=x, size=2, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer("y", 2)))
"""

PROVIDER = """\
import random
from paddle.trainer.PyDataProvider2 import *

@provider(input_types={"x": dense_vector(2), "y": integer_value(2)}, pool_size=100)
def rows(settings, path: str):
    for line in open(path):
        a, b, label = line.split(",")
        yield {"x": [float(a) + random.gauss(0, 0.01), float(b)], "y": int(label)}
"""


class Failure(Exception):
    pass


def write_project(folder, source, rng):
    (folder / "config.py").write_text(CONFIG.format(source=SOURCES[source]))
    (folder / "provider.py").write_text(PROVIDER)
    for name, count in [("train.csv", 500), ("test.csv", 200)]:
        points = [(rng.random(), rng.random()) for _ in range(count)]
        (folder / name).write_text("".join(f"{a},{b},{int(a > b)}\n" for a, b in points))


def train(command, folder, stop=None):
    """Returns the status and the log. `stop` gets the process once it has trained a batch."""
    with tempfile.NamedTemporaryFile("r") as log, open(log.name, "w") as stderr:
        run = subprocess.Popen(command, cwd=folder, stderr=stderr, start_new_session=True)
        try:
            text = ""
            while stop and run.poll() is None and "]  Batch=" not in (text := text + log.read()):
                time.sleep(0.002)
            if stop and run.poll() is None:
                stop(run.pid)
            return run.wait(600), text + log.read()
        finally:
            run.kill()


def random_stop(rng):
    number, delay = rng.choice(SIGNALS), rng.uniform(0, LONGEST_DELAY)
    senders = rng.choice(
        [[os.kill], [os.killpg], [os.kill, os.killpg]]
    )  # The last as timeout does.

    def stop(pid):
        time.sleep(delay)
        for send in senders:
            send(pid, number)

    return number, stop


def progress(log):
    return re.findall(r"\]  ((?:Batch|Pass)=.*)", log)


def parameters(checkpoint):
    return {path.name: path.read_bytes() for path in checkpoint.glob("_*")}


def check_stops(paddle, folder, count, rng, flags):
    command = [paddle, "train", "--config=config.py", "--use_gpu=false", "--log_period=1"]
    command += ["--keep_last=2", "--resume", *flags]
    logs = ""
    for index in range(count):
        number, stop = random_stop(rng)
        status, log = train([*command, "--save_dir=stopped", "--num_passes=-1"], folder, stop)
        if status != 128 + number:
            raise Failure(f"stop {index}, by {number.name}, gave status {status}:\n{log[-1000:]}")
        if leftovers := list(folder.glob("stopped/.*.new")):
            raise Failure(f"stop {index} left {leftovers}")
        logs += log

    last = logs.count(" Pass=") + 1
    endings = []
    for save_dir in ("stopped", "unbroken"):
        status, log = train(
            [*command, f"--save_dir={save_dir}", f"--num_passes={last + 1}"], folder
        )
        if status != 0:
            raise Failure(f"the {save_dir} run ended with status {status}:\n{log[-1000:]}")
        endings.append((log, parameters(folder / save_dir / f"pass-{last:05}")))
    (rest, resumed), (whole, unbroken) = endings
    # A stop that saved nothing would show as batches that are trained twice.
    if progress(logs + rest) != progress(whole):
        raise Failure("the stopped runs did not train the batches of the unbroken one, once each")
    if not unbroken or resumed != unbroken:
        raise Failure("the parameters differ from those of the unbroken run")
    return last + 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paddle", default="build/bin/paddle", type=os.path.abspath)
    parser.add_argument("--stops", default=200, type=int, help="half of them for each source")
    parser.add_argument("--seed", default=1, type=int)
    parser.add_argument("--flags", default="", help="more flags for `paddle train`")
    options = parser.parse_args()
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup, the runs would ignore it too.
    rng, count = random.Random(options.seed), options.stops // len(SOURCES)
    for source in SOURCES:
        with tempfile.TemporaryDirectory() as name:
            write_project(Path(name), source, rng)
            try:
                passes = check_stops(options.paddle, Path(name), count, rng, options.flags.split())
            except Failure as failure:
                return f"{source}: {failure}"
        print(f"{source}: {count} stops in {passes} passes, each saved and resumed bit for bit")
    return 0


if __name__ == "__main__":
    sys.exit(main())
