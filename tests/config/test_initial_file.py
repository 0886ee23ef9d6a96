"""ParamAttr(initial_file=)."""

import gzip

import numpy as np
import pytest
from conftest import assert_mentions

from paddle.config.initial_file import InitialFileReader
from paddle.errors import ConfigError
from paddle.proto.ParameterConfig_pb2 import ParameterConfig
from paddle.proto.Tables_pb2 import InputSchema

GLOVE = "Paris 1 2\nthe 3 4\n. . . 0 0\nparis 5 6\nCAFÉ 7 8\nCafé 9 9\nthe 0 0\n"
VOCABULARY = ["paris", "café", "the", ".", "unheard"]
FOUND = [[5, 6], [7, 8], [3, 4]]


def read(tmp_path, content, vocabulary=VOCABULARY, dims=(5, 2)):
    (tmp_path / "vectors").write_bytes(content if isinstance(content, bytes) else content.encode())
    columns = [] if vocabulary is None else [InputSchema(vocabulary=vocabulary)]
    return InitialFileReader(str(tmp_path / "vectors")).values(ParameterConfig(dims=dims), columns)


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        "7 2\n" + GLOVE.replace("\n", " \n"),
        "\ufeff7 2\r\n" + GLOVE.replace("\n", "\r\n").replace("s 5 6", "s\t5\t6") + "\r\n",
        gzip.compress(GLOVE.encode()),
    ],
    ids=["glove", "word2vec", "windows", "gzip"],
)
def test_words_are_matched_by_spelling_and_then_by_case(tmp_path, content):
    values = read(tmp_path, content)
    assert values[:3].tolist() == FOUND
    assert np.all((values[3:] != 0) & (abs(values[3:]) < 20))


def test_a_providers_ids_take_the_vectors_in_order(tmp_path):
    assert read(tmp_path, "a 1 2\nb 3 4\n", None, (2, 2)).tolist() == [[1, 2], [3, 4]]
    with pytest.raises(ConfigError, match="2 vectors for 5 ids"):
        read(tmp_path, "a 1 2\nb 3 4\n", None)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("a 1 2 3\n", "line 1: it has 3 numbers, but the layer's size is 2"),
        ("a 1 2\nthe 1\n", "line 2: it has 1 numbers"),
        ("the 1 nan\n", "not finite"),
        ("9 2\n" + GLOVE, "7 vectors of the 9"),
        ("a 1 2\n", "none of the 5 words"),
        ("", "0 vectors"),
        (b"1 2\nthe " + np.float32([1, 2]).tobytes(), "binary"),
        (gzip.compress(GLOVE.encode())[:-9], "cannot read"),
        (b"PK\3\4", "unpack"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(tmp_path, content, problem):
    with pytest.raises(ConfigError, match=problem):
        read(tmp_path, content)


def test_a_hashed_column_is_refused(tmp_path):
    with pytest.raises(ConfigError, match="vocabulary"):
        read(tmp_path, GLOVE, [])


def test_an_array_is_read_only_when_no_checkpoint_is(project):
    project.edit("size=5)", 'size=5, param_attr=ParamAttr(initial_file="w.npy", is_static=True))')
    assert_mentions(project.refusal(), "_vector.w0", "w.npy", "No such file")
    array = np.arange(250).reshape(50, 5) / 250
    np.save(project.folder / "w.npy", array.T)
    assert_mentions(project.refusal(), "w.npy has the shape [5, 50]")
    np.save(project.folder / "w.npy", array)
    project.train()
    assert (
        project.values("out/pass-00001/_vector.w0").tolist() == np.float32(array).ravel().tolist()
    )
    (project.folder / "w.npy").unlink()
    project.train("--resume", "--num_passes=3")


def test_a_tables_words_get_their_vectors_also_when_a_run_is_continued(project):
    project.write("vectors.txt", GLOVE)
    project.write("rows.csv", "text,label\nThe Paris,a\nthe,b\n")
    project.write(
        "config.py",
        """
        from paddle.trainer_config_helpers import *
        columns = {"x": as_word_sequence("text"), "y": as_class("label")}
        define_table_sources("rows.csv", None, columns)
        settings(batch_size=2, learning_rate=0.1)
        vectors = ParamAttr(name="_words", initial_file="vectors.txt", is_static=True)
        words = embedding_layer(data_layer("x"), 2, param_attr=vectors)
        scores = fc_layer(pooling_layer(words), act=SoftmaxActivation())
        outputs(classification_cost(scores, data_layer("y")))
        """,
    )
    assert_mentions(project.train(), "vectors for 2 of 5 words")
    project.write("rows.csv", "text,label\ncafé,a\n")
    project.train("--continue_from=out")
    assert project.values("out/pass-00001/_words").tolist()[6:] == [3, 4, 5, 6, 7, 8]
