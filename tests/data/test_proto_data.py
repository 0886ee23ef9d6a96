"""ProtoData through the command. paddle/data/tests has the details of the format."""

import random

from conftest import assert_mentions
from proto_files import write_proto_data

from paddle.proto.DataFormat_pb2 import DataSample

RANKING = """\
TrainData(ProtoData(["data"], "proto_sequence"))
Settings(algorithm="sgd", learning_rate=0.1, batch_size=5)
default_initial_std(0.1)
Inputs("left", "right", "label")
Outputs("cost")
for side in ("left", "right"):
    Layer(side, "data", size=9)
    table = TableProjection(side, parameter_name="table")
    Layer(side + "_words", "mixed", size=4, bias=False, inputs=table)
    Layer(side + "_last", "seqlastins", inputs=side + "_words")
    score = Input(side + "_last", parameter_name="score")
    Layer(side + "_score", "fc", size=1, bias=False, inputs=score)
Layer("label", "data", size=1)
"""


def test_rows_train_like_a_provider(project):
    row = DataSample(vector_slots=[{"values": [0.5, 0, 1]}], id_slots=[7, 2])
    write_proto_data(
        project.folder / "data", [("VECTOR_DENSE", 3), ("INDEX", 50), ("INDEX", 3)], [row] * 24
    )
    project.before_yield("sample = [0.5, 0, 1], 7, 2")
    want = project.trained()
    project.edit("define_py_data_sources2(", 'TrainData(ProtoData(["data"]))  # ')
    assert project.trained() == want

    project.edit('"word", size=50', '"word", size=7')
    assert_mentions(project.refusal(), "data, sample 1", "'word'", "7 rows")
    project.edit('["data"]', '["data"], "sequence"')
    assert_mentions(project.refusal(), "'sequence'", "proto_sequence")


def test_a_low_level_config_learns_to_rank_sequences(project):
    rng = random.Random(1)
    pairs = [rng.sample(range(9), 2) for _ in range(200)]
    write_proto_data(
        project.folder / "data",
        [("VECTOR_SPARSE_NON_VALUE", 9)] * 2 + [("INDEX", 2)],
        [
            DataSample(vector_slots=[{"ids": [0, a]}, {"ids": [b]}], id_slots=[int(a > b)])
            for a, b in pairs
        ],
    )
    inputs = '["left_score", "right_score", "label"]'
    project.write("config.py", RANKING + f'Layer("cost", "rank-cost", inputs={inputs})')
    project.train("--trainer_count=2", "--num_passes=4")
    table, score = (project.values(f"out/pass-00003/{name}") for name in ("table", "score"))
    assert (table.reshape(9, 4) @ score).argsort().tolist() == [*range(9)]
