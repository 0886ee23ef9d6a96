"""Parameters, their tar files, and the conversion to checkpoints and back."""

import copy
import gzip
import io
import json
import struct
import tarfile

import numpy as np
import pytest
from conftest import assert_mentions
from v2_support import (  # noqa: F401
    batches,
    classifier,
    fresh_config,
    from_bytes,
    tar_of,
    trainer_for,
)

import paddle.v2 as paddle
from paddle.proto.ModelConfig_pb2 import ModelConfig
from paddle.trainer_config_helpers import reset_parser
from paddle.utils.merge_model import merge_v2_model

Parameters = paddle.parameters.Parameters
CLOSING = 1024


def line(inputs=13, size=1, **options):
    x = paddle.layer.data("x", paddle.data_type.dense_vector(inputs))
    return paddle.layer.fc(x, size, name="line", **options)


def test_values_are_drawn_before_there_is_a_trainer_and_then_kept():
    cost = classifier(initializer=lambda name: np.full((9, 4), len(name)))
    parameters = paddle.parameters.create(cost)
    assert parameters.keys() == list(parameters) == parameters.names()
    assert parameters.has_key("table") and "other" not in parameters and len(parameters) == 6
    assert (parameters["table"] == 5).all()
    weight = parameters.get("_hidden.w0").copy()
    assert (weight.shape, weight.dtype, weight.std() > 0.1) == ((3, 5), np.float32, True)

    paddle.trainer.SGD(cost, parameters, paddle.optimizer.Adam())
    flat = parameters["_hidden.w0"]
    assert flat.tolist() == weight.ravel().tolist()
    flat += 1
    assert parameters["_hidden.w0"].tolist() == weight.ravel().tolist()
    parameters["_hidden.w0"] = flat
    assert parameters["_hidden.w0"].tolist() == flat.tolist()
    parameters["_hidden.w0"] = np.asfortranarray(weight, float)
    assert parameters["_hidden.w0"].tolist() == weight.ravel().tolist()


@pytest.mark.parametrize(
    ("name", "value", "fact"),
    [
        ("_line.w", np.zeros((2, 3)), "did you mean '_line.w0'"),
        (0, np.zeros((2, 3)), "expected the name"),
        ("_line.w0", np.zeros((3, 2)), r"\(2, 3\), and not \(3, 2\)"),
        ("_line.w0", [[0] * 3] * 2, "not list"),
        ("_line.w0", np.full((2, 3), 1e300), "not finite"),
        ("_line.w0", np.ma.masked_all((2, 3)), "masked"),
    ],
)
def test_set_refuses_what_does_not_fit(name, value, fact):
    with pytest.raises(ValueError, match=fact):
        paddle.parameters.create(line(2, 3)).set(name, value)


def test_the_tar_has_v2s_layout_and_closing_blocks(tmp_path):
    parameters = paddle.parameters.create(line())
    with open(tmp_path / "text.tar", "w") as file:
        parameters.to_tar(file)
    data = (tmp_path / "text.tar").read_bytes()
    assert len(data) == 4096 + CLOSING and not any(data[4096:])
    assert data[100:148] == b"0000644\0" + b"0000000\0" * 2 + b"00000000104\0" + b"0" * 11 + b"\0"
    assert data[257:345] == b"ustar  \0" + bytes(64) + b"0000000\0" * 2
    assert data[512:580] == struct.pack("<IIQ", 0, 4, 13) + parameters["_line.w0"].tobytes()
    with tarfile.open(tmp_path / "text.tar") as archive:
        assert archive.getnames()[:3] == ["_line.w0", "_line.w0.protobuf", "_line.wbias"]

    for variant in (data, data[:-CLOSING], gzip.compress(data)):
        assert tar_of(from_bytes(variant).to_tar) == data
    with open(tmp_path / "text.tar") as file:
        assert Parameters.from_tar(file).get_shape("_line.w0") == (13, 1)
    assert tar_of(copy.deepcopy(parameters).to_tar) == data


def test_any_name_survives_and_nothing_is_written_to_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "../" + "é" * 120
    tar = tar_of(paddle.parameters.create(line(param_attr=paddle.attr.Param(name))).to_tar)
    assert from_bytes(tar).names()[0] == name
    assert not list(tmp_path.iterdir())


def test_a_repacked_tar_loads():
    original = tar_of(paddle.parameters.create(line()).to_tar)
    with tarfile.open(fileobj=io.BytesIO(original)) as archive:
        members = {f"./{each.name}": archive.extractfile(each).read() for each in archive}
    members |= {"./README": b"hello", "./.__line.w0.protobuf": b"\0\5\x16\7"}
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, data in sorted(members.items()):
            (member := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(member, io.BytesIO(data))
    assert tar_of(from_bytes(file.getvalue()).to_tar) == original


def test_a_cut_off_or_damaged_tar_is_refused_by_name(tmp_path):
    data = tar_of(paddle.parameters.create(line()).to_tar)[:-CLOSING]
    packed = gzip.compress(data)
    # At 2048 the first parameter is complete, and nothing shows that there was another.
    bad = [data[:n] for n in range(0, len(data), 128) if n != 2048]
    bad += [packed[:-20], packed[:-8] + bytes(8), data[:2048] + b"x" + data[2049:]]
    bad += [data[:528] + struct.pack("f", np.nan) + data[532:], data[:1536] + b"\xff" + data[1537:]]
    for variant in bad:
        (tmp_path / "model.tar").write_bytes(variant)
        with open(tmp_path / "model.tar") as file, pytest.raises(ValueError, match=r"model\.tar"):
            Parameters.from_tar(file)
    with pytest.raises(TypeError, match="open binary file"):
        Parameters.from_tar("model.tar")


def test_init_from_tar_takes_what_both_have_or_nothing():
    saved = paddle.parameters.create(paddle.layer.fc(line(2, 3), 1, name="head"))
    for name in saved:
        saved[name] = np.full(saved.get_shape(name), 7)
    tar = tar_of(saved.to_tar)
    reset_parser()
    output = paddle.layer.fc(line(2, 3), 4, name="head")
    parameters = paddle.parameters.create(output)
    with pytest.raises(ValueError, match=r"'_head.w0' has the shape \(3, 4\), but \(3, 1\)"):
        parameters.init_from_tar(io.BytesIO(tar))
    assert not (parameters["_line.w0"] == 7).any()
    parameters.init_from_tar(io.BytesIO(tar), exclude_params=["_head.w0", "_head.wbias"])
    assert (parameters["_line.w0"] == 7).all()

    with pytest.raises(ValueError, match=r"'_head.w0' has the shape \(3, 1\), but .* \(3, 4\)"):
        paddle.trainer.SGD(paddle.layer.sum_cost(output), saved, paddle.optimizer.Adam())
    with pytest.raises(ValueError, match="needs parameter '___fc_layer_0__.w0'"):
        paddle.infer(paddle.layer.fc(output, 1), parameters, [([1, 2],)])


def test_one_parameter_is_saved_and_loaded_as_v1s_file():
    parameters = paddle.parameters.create(line(1, 2))
    parameters.deserialize("_line.w0", io.BytesIO(bytes(16) + struct.pack("2f", 1, 2)))
    assert tar_of(lambda f: parameters.serialize("_line.w0", f)) == struct.pack(
        "IIQ2f", 0, 4, 2, 1, 2
    )
    with pytest.raises(ValueError, match="'_line.w0' has 2 values"):
        parameters.deserialize("_line.w0", io.BytesIO(bytes(20)))


def test_merging_writes_the_pruned_model_and_its_parameters(tmp_path):
    parameters = paddle.parameters.create(classifier())
    with gzip.open(tmp_path / "model.tar.gz", "w") as file:
        parameters.to_tar(file)
    merge_v2_model(paddle.layer.get_layer("hidden"), tmp_path / "model.tar.gz", tmp_path / "merged")
    merged = io.BytesIO((tmp_path / "merged").read_bytes())
    model = ModelConfig.FromString(merged.read(*struct.unpack("<q", merged.read(8))))
    assert model.output_layer_names == ["hidden"] and len(model.parameters) == 4
    for each in model.parameters:
        assert merged.read(16 + 4 * each.size)[16:] == parameters[each.name].tobytes()
    assert not merged.read()


def test_a_converted_tar_predicts_exports_and_converts_back(project):
    trainer, parameters = trainer_for(classifier())
    trainer.train(batches)
    scores, folder = paddle.layer.get_layer("scores"), project.folder
    (folder / "model.tar").write_bytes(tar := tar_of(parameters.to_tar))
    (folder / "net.pkl").write_bytes(
        tar_of(paddle.topology.Topology(scores).serialize_for_inference)
    )
    project.write("new.jsonl", '[[1, 2, 3], 4]\n\n{"word": 8, "x": [0, 0, 1]}\n')

    def run(*arguments):
        done = project.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("convert", "model.tar", "model", "--topology=net.pkl")
    records = run(
        "predict", "--model_dir=model", "--input=new.jsonl", "--top_k=0", "--format=jsonl"
    )
    np.testing.assert_allclose(
        [json.loads(record)["value"] for record in records.splitlines()],
        paddle.infer(scores, parameters, [([1, 2, 3], 4), ([0, 0, 1], 8)]),
        rtol=1e-5,
    )
    run("export", "--format=onnx", "--model_dir=model", "--output=model.onnx")
    run("merge_model", "--model_dir=model", "--model_file=merged")
    run("convert", "model", "again.tar.gz")
    assert gzip.decompress((folder / "again.tar.gz").read_bytes()) == tar

    done = project.run("convert", "model.tar", "model")
    assert done.returncode == 1
    assert_mentions(done.stderr, "ERROR", "model exists")


def test_a_checkpoint_of_paddle_train_becomes_parameters(project):
    saved = project.trained()
    parameters = Parameters.from_checkpoint(project.folder / "out")
    assert {name: parameters[name].tobytes() for name in parameters} == {
        name: data[16:] for name, data in saved.items()
    }
    assert parameters.get_shape("_vector.w0") == (50, 5)

    parameters.to_checkpoint(project.folder / "plain")
    assert project.saved("plain") == saved
    (project.folder / "plain/manifest.pbtxt").unlink()
    with pytest.raises(ValueError, match="no manifest"):
        Parameters.from_checkpoint(project.folder / "plain")
    assert project.run("convert", "plain", "v1.tar", "--config=config.py").returncode == 0
    assert (project.folder / "v1.tar").read_bytes() == tar_of(parameters.to_tar)
