"""pretrained_layer and as_tokens, on tiny models. recorded.json has Transformers' results."""

import json
import re
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import tiny_transformers as tiny
from conftest import Project, assert_mentions
from exported import Exported
from test_capi import printed_by
from test_manual import ROOT, follow

from paddle import trainer_config_helpers as h
from paddle.errors import UserError
from paddle.pretrained.tokenizer import Tokenizer
from paddle.pretrained.weights import Weights
from paddle.trainer.config_parser import parse_config

RECORDED = json.loads(Path(__file__).with_name("recorded.json").read_text())
BERT = tiny.BERT_CLASSIFIER
TEXTS = "text,second\n" + "".join(f"{first},{second}\n" for first, second in tiny.TEXTS)
REVIEWS = "text,second,label\n" + "the good cat,dog,pos\nthe cat,bad dog,neg\n" * 8
IMPORTS = "from paddle.trainer_config_helpers import *\n"

CLASSIFIER = f"""{IMPORTS}
define_table_sources("reviews.csv", None, {{
    "text": as_tokens("text", "second", tokenizer="./secret"), "label": as_class("label")}})
settings(batch_size=4, learning_rate=0.02, learning_method=AdamWOptimizer())
text = data_layer("text", vocabulary_size("./secret"))
scores = pretrained_layer(text, "./secret", name="net", head=True)
outputs(classification_cost(scores, data_layer("label", 3)))
"""
LANGUAGE_MODEL = f"""{IMPORTS}
define_table_sources("stories.csv", None, {{
    "text": as_tokens("text", tokenizer="./gpt2"),
    "next": as_next_tokens("text", tokenizer="./gpt2")}})
settings(batch_size=2, learning_rate=0.03, learning_method=AdamWOptimizer())
scores = pretrained_layer(
    data_layer("text", {tiny.SIZE}), "./gpt2", name="net", head=True, lora_rank=4, drop_rate=0)
outputs(classification_cost(scores, data_layer("next", {tiny.SIZE})))
"""


def output_of(project, *arguments):
    done = project.run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def records(project, *flags, command="predict"):
    return [*map(json.loads, output_of(project, command, "--format=jsonl", *flags).splitlines())]


def values(project, *flags):
    return [record["value"] for record in records(project, "--top_k=0", *flags)]


@pytest.fixture(scope="module")
def predictions(tmp_path_factory):
    """Of the body and the head of every model, in one run."""
    project = Project(tmp_path_factory.mktemp("families"))
    columns = {name: ["text", "second"][: 1 + tiny.takes_pairs(name)] for name in tiny.MODELS}
    for name in tiny.MODELS:
        tiny.write_model(project.folder / name, name)
    project.write("texts.csv", TEXTS)
    project.write(
        "config.py",
        f"""{IMPORTS}
COLUMNS = {columns}
define_table_sources(None, "texts.csv", {{
    m: as_tokens(*c, tokenizer=m) for m, c in COLUMNS.items()}})
settings(batch_size=2)
layers = []
for model in COLUMNS:
    text = data_layer(model, vocabulary_size(model))
    layers.append(pretrained_layer(text, model, name=model + ".states"))
    layers.append(pretrained_layer(text, model, name=model + ".head", head=True, lora_rank=2))
outputs(layers)
""",
    )
    return records(project, "--config=config.py", "--top_k=0")


@pytest.mark.parametrize("name", tiny.MODELS)
def test_each_family_and_head_computes_what_transformers_does(predictions, name):
    for record, wanted in zip(predictions, RECORDED[name], strict=True):
        for part, numbers in wanted.items():
            last = np.atleast_2d(record[f"{name}.{part}.value"])[-1]
            np.testing.assert_allclose(last, numbers, atol=2e-5, err_msg=part)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    """A classifier whose folder is gone after training."""
    project = Project(tmp_path_factory.mktemp("tuned"))
    tiny.write_model(project.folder / "secret", BERT)
    project.write("config.py", CLASSIFIER)
    project.write("reviews.csv", REVIEWS)
    project.write("texts.csv", "text,second\nthe good cat,dog\nthe cat,bad dog\n")
    project.train("--num_passes=12", "--threads=2")
    shutil.rmtree(project.folder / "secret")
    project.environment["HF_HUB_OFFLINE"] = "1"
    project.lines = output_of(
        project, "predict", "--model_dir=out", "--input=texts.csv", "--top_k=0", "--format=jsonl"
    )
    project.scores = [json.loads(line)["value"] for line in project.lines.splitlines()]
    return project


PAIRS = [("the good cat", "dog"), ("the cat", "bad dog")]
PAIR_IDS = [tiny.ids_of(*pair, is_bert=True) for pair in PAIRS]


def test_a_checkpoint_predicts_alone_and_keeps_the_heads_order_of_classes(tuned):
    assert [tiny.CLASSES[id] for id in np.argmax(tuned.scores, axis=1)] == ["pos", "neg"]


def test_a_stored_checkpoint_predicts_as_it_did(project):
    stored = ROOT / "tests/fixtures/pretrained_2"
    found = records(
        project, f"--model_dir={stored}/checkpoint.tar.gz", f"--input={stored}/texts.csv"
    )
    wanted = [0.791715, 0.794051]
    assert found == [{"class": "neg", "score": pytest.approx(x, abs=1e-5)} for x in wanted]


def test_a_run_resumes_bit_for_bit_without_the_models_folder(tuned):
    shutil.copytree(tuned.folder / "out/pass-00009", tuned.folder / "again/pass-00009")
    tuned.train("--num_passes=12", "--save_dir=again", "--resume", "--threads=1")
    assert tuned.saved("again/pass-00011") == tuned.saved("out/pass-00011")


def test_onnx_agrees_with_predict(tuned):
    output_of(tuned, "export", "--format=onnx", "--model_dir=out", "--output=model.onnx")
    Exported(tuned.folder / "model.onnx").check([{"text": ids} for ids in PAIR_IDS], tuned.lines)


def test_the_c_library_agrees_with_predict_and_is_not_told_the_folder(tuned):
    output_of(tuned, "merge_model", "--model_dir=out", "--model_file=merged", "--layer=net")
    assert b"secret" not in (tuned.folder / "merged").read_bytes()
    printed = printed_by(tuned, "tokens", *map(str, PAIR_IDS[1]))
    np.testing.assert_allclose(printed, tuned.scores[1], atol=1e-5)


def test_an_exported_folder_is_the_same_model(tuned):
    flags = ["export", "--format=huggingface", "--model_dir=out", "--output=exported"]
    output_of(tuned, *flags)
    tensors = safetensors.numpy.load_file(tuned.folder / "exported/model.safetensors")
    assert {name: x.shape for name, x in tensors.items()} == tiny.MODELS[BERT][2]
    tuned.write("exported.py", CLASSIFIER.replace("secret", "exported"))
    assert values(tuned, "--config=exported.py", "--input=texts.csv") == tuned.scores
    assert "exists" in tuned.run(*flags).stderr


def test_lora_teaches_a_decoder_new_text_and_leaves_its_weights(project):
    tiny.write_model(project.folder / "gpt2", "GPT2LMHeadModel")
    project.write("config.py", LANGUAGE_MODEL)
    project.write("stories.csv", "text\n" + "the cat chases mice\n" * 100)
    project.train("--num_passes=1")
    for name, given in tiny.tensors_of("GPT2LMHeadModel").items():
        if "c_attn" not in name:
            assert np.array_equal(project.values(f"out/pass-00000/_net.{name}"), given.ravel())

    flags = ["--model_dir=out", "--prompt=the", "--end_token=▁chases"]
    (written,) = records(project, *flags, command="generate")
    assert (written["text"], written["ids"]) == (" cat", [6, 8])

    output_of(project, "export", "--format=huggingface", "--model_dir=out", "--output=merged")
    project.write("merged.py", LANGUAGE_MODEL.replace("gpt2", "merged"))
    (again,) = records(project, "--config=merged.py", *flags[1:], command="generate")
    assert again == written | {"score": pytest.approx(written["score"], abs=1e-4)}


def test_a_new_head_trains_alone_and_needs_a_checkpoint(project):
    tiny.write_model(project.folder / "secret", "BertForMaskedLM")
    project.write("config.py", CLASSIFIER.replace("head=True", "num_classes=3, trainable=False"))
    project.write("reviews.csv", REVIEWS)
    project.train()
    before, after = (project.saved(f"out/pass-0000{number}") for number in (0, 1))
    moved = {name.rpartition(".")[0] for name in before if before[name] != after[name]}
    assert moved == {"_net.bert.pooler.dense", "_net.classifier"}
    done = project.run("predict", "--config=config.py", "--input=reviews.csv")
    assert_mentions(done.stderr, "_net.classifier.weight", "--model_dir")


def build(folder, size=tiny.SIZE, **options):
    def config():
        h.settings(batch_size=1)
        h.outputs(h.pretrained_layer(h.data_layer("text", size), folder, **options))

    return parse_config(config, "").model_config


def refusal(*arguments, **options):
    with pytest.raises(UserError) as caught:
        build(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    "name, changes, facts",
    [
        (BERT, {"model_type": "mpnet"}, ["mpnet", "llama"]),
        (BERT, {"auto_map": {"AutoModel": "code.Model"}}, ["auto_map", "never run"]),
        (BERT, {"position_embedding_type": "relative_key"}, ["relative_key"]),
        (BERT, {"hidden_act": "mish"}, ["hidden_act", "mish"]),
        (BERT, {"hidden_size": None}, ["no hidden_size"]),
        (BERT, {"intermediate_size": 13}, ["intermediate.dense.weight", [12, 8], [13, 8]]),
        (BERT, {"num_hidden_layers": 10**9}, ["encoder.layer.2.attention.self.query.weight"]),
        (BERT, {"architectures": ["BertForQuestionAnswering"]}, ["QuestionAnswering"]),
        (BERT, {"architectures": ["BertModel"]}, ["no head", "num_classes"]),
        ("GPT2LMHeadModel", {"scale_attn_weights": False}, ["scale_attn_weights"]),
        ("LlamaForCausalLM", {"rope_scaling": {"type": "yarn"}}, ["yarn"]),
        ("LlamaForCausalLM", {"quantization_config": {"bits": 4}}, ["quantization_config"]),
    ],
)
def test_what_is_not_built_is_refused_by_name(tmp_path, name, changes, facts):
    folder = tiny.write_model(tmp_path, name, **changes)
    assert_mentions(refusal(folder, head=True), folder, *facts)


def test_a_missing_or_damaged_file_is_refused_by_name(tmp_path):
    assert_mentions(refusal(tmp_path / "absent"), "absent", "no such folder")
    weights = tiny.write_model(tmp_path, BERT) / "model.safetensors"
    assert_mentions(refusal(tmp_path, size=9), "vocabulary_size", tiny.SIZE)
    weights.write_bytes(weights.read_bytes()[:-4])
    assert "model.safetensors cannot be read" in refusal(tmp_path)
    weights.rename(tmp_path / "pytorch_model.bin")
    assert_mentions(refusal(tmp_path), "model.safetensors", "pickle")
    index = {"weight_map": {"x": "../other.safetensors"}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    assert "../other.safetensors" in refusal(tmp_path)
    (tmp_path / "config.json").unlink()
    assert "no config.json" in refusal(tmp_path)


def classifier_of(folder, text=None, **options):
    def config():
        columns = {"text": text() if text else h.as_tokens("text", tokenizer=folder)}
        h.define_table_sources("reviews.csv", None, columns | {"label": h.as_class("label")})
        h.settings(batch_size=1)
        scores = h.pretrained_layer(h.data_layer("text", tiny.SIZE), folder, **options)
        h.outputs(h.classification_cost(scores, h.data_layer("label", 3)))

    return parse_config(config, "")


@pytest.mark.parametrize("count", [None, 1, 2])
def test_a_head_that_does_not_fit_the_label_is_refused(tmp_path, count):
    with pytest.raises(UserError, match="num_classes=3"):
        classifier_of(tiny.write_model(tmp_path, BERT), num_classes=count)


def test_ids_that_mean_other_tokens_to_the_model_are_refused(tmp_path):
    folder, other = (tiny.write_model(tmp_path / name, BERT) for name in ("model", "other"))

    def tokens():
        return h.as_tokens("text", tokenizer=other)

    classifier_of(folder, tokens, head=True)
    words = (other / "vocab.txt").read_text().splitlines()
    (other / "vocab.txt").write_text("\n".join(words[1:] + words[:1]))
    for text in (tokens, lambda: h.as_word_sequence("text")):
        with pytest.raises(UserError) as caught:
            classifier_of(folder, text, head=True)
        assert_mentions(str(caught.value), "as_tokens", f"tokenizer={str(folder)!r}")


def test_drop_rate_replaces_every_rate(tmp_path):
    folder = tiny.write_model(tmp_path, BERT)
    for given, rates in [(None, {"0.1"}), (0.25, {"0.25"}), (0, set())]:
        text = str(build(folder, head=True, drop_rate=given))
        assert set(re.findall(r"drop\w*_rate: (0\.\d*[1-9])", text)) == rates


def test_shards_in_any_type_of_float_are_read(tmp_path):
    numbers = np.array([0, 0.5, -1.5, 3], np.float32)
    stored = {
        "F64": numbers.astype("f8"),
        "F16": numbers.astype("f2"),
        "BF16": np.array([0, 0x3F00, 0xBFC0, 0x4040], "u2"),
        "F8_E5M2": np.array([0, 0x38, 0xBE, 0x42], "u1"),
        "F8_E4M3": np.array([0, 0x30, 0xBC, 0x44], "u1"),
    }
    for type, array in stored.items():
        entry = {type: {"dtype": type, "shape": [4], "data_offsets": [0, array.nbytes]}}
        header = json.dumps(entry).encode()
        content = struct.pack("<Q", len(header)) + header + array.tobytes()
        (tmp_path / f"{type}.safetensors").write_bytes(content)
    index = {"weight_map": {type: f"{type}.safetensors" for type in stored}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    for type in stored:
        assert Weights(str(tmp_path)).find([type], [4]).read().tolist() == numbers.tolist()


def test_a_vocabulary_alone_makes_a_tokenizer_that_cuts_long_texts(tmp_path):
    (model,) = build(tiny.write_model(tmp_path, BERT)).pretrained
    (definition,) = (file.content for file in model.files if file.name == "tokenizer.json")
    texts = ["The CATS? Dög", "dog " * 9, ("dog " * 9, "cat"), ""]
    assert Tokenizer(definition, max_length=7).encode(texts) == [
        [2, 5, 6, 12, 1, 7, 3],
        [2, 7, 7, 7, 7, 7, 3],
        [2, 7, 7, 7, 3, 6, 3],
        [2, 3],
    ]


def test_next_tokens_end_only_where_the_text_does():
    tokenizer = Tokenizer(json.dumps(tiny.plain_tokenizer()).encode(), max_length=2)
    texts = ["the", "the cat", "the cat chases mice", ""]
    assert tokenizer.next_ids(texts, end=3) == [[3], [6, 3], [6, 8], []]


@pytest.mark.parametrize("length, fact", [(2, "no room"), (129, "at most 128")])
def test_a_max_length_that_cannot_work_is_refused(tmp_path, length, fact):
    folder = tiny.write_model(tmp_path, BERT)
    with pytest.raises(UserError, match=fact):
        parse_config(lambda: h.as_tokens("text", tokenizer=folder, max_length=length), "")


def test_the_guide_to_fine_tuning_runs(tmp_path):
    """On folders that have the names of its models."""
    guide = "doc/how-to/fine-tune-a-pretrained-model.md"
    bert, gpt2 = dict.fromkeys(re.findall(r'MODEL = "(.*)"', (ROOT / guide).read_text()))
    for name, architecture in [(bert, "BertForMaskedLM"), (gpt2, "GPT2LMHeadModel")]:
        tiny.write_model(tmp_path / name, architecture)
    words = ["bad", "dog", "good"]
    rows = (f"{number},the {word} cat,{word}\n" for number in range(20) for word in words)
    (tmp_path / "train.csv").write_text("id,review,verdict\n" + "".join(rows))
    (tmp_path / "new.csv").write_text("review\nthe dog\n")
    follow(guide, tmp_path)
    config = json.loads((tmp_path / "tuned/config.json").read_text())
    assert (config["architectures"], [*config["id2label"].values()]) == ([BERT], words)
    vector = json.loads((tmp_path / "vectors.jsonl").read_text())["value"]
    assert np.linalg.norm(vector) == pytest.approx(1)
