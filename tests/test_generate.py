"""transformer_encoder and transformer_decoder, and `paddle generate`."""

import csv
import io
import itertools
import json
from collections import Counter

import numpy as np
import pytest
from conftest import Project, assert_mentions
from test_emulator import EMULATOR, LIBRARY

WORDS = ["<s>", "</s>", "a", "b", "ab"]
BEGIN, END = 0, 1

CONFIG = """\
from paddle.trainer_config_helpers import *

define_py_data_sources2(["train.jsonl"], ["train.jsonl"], module="provider", obj="process")
batch = get_config_arg("batch", int, 8)
settings(batch_size=batch, learning_rate=0.01, learning_method=AdamOptimizer())
ids = data_layer(name="ids", size=5)
x = embedding_layer(name="vectors", input=ids, size=8)
BODY
scores = fc_layer(name="scores", input=x, size=5, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="next", size=5)))
"""

PROVIDER = """\
import json
from paddle.trainer.PyDataProvider2 import *

TYPES = dict.fromkeys(["ids", "next", "source"], integer_value_sequence(5))

@provider(input_types=TYPES)
def process(settings, entry: str):
    yield from map(json.loads, open(entry))
"""

SOURCE = 'embedding_layer(input=data_layer(name="source", size=5), size=12)'
BODIES = {
    "learned": "x = transformer_decoder(x, 2, 2, max_length=24, name='decoder')",
    "translator": f"""\
encoded = transformer_encoder({SOURCE}, 1, 2, drop_rate=0)
x = transformer_decoder(x, 2, 2, encoded=encoded, drop_rate=0, positions="rotary")""",
    # As Llama: grouped keys and a gate. The positions come in after the last attention.
    "by_hand": """\
def linear(x, size, act=LinearActivation()):
    return fc_layer(x, size, act, bias_attr=False)
for _ in range(2):
    y = rms_norm_layer(x)
    q, k = rotary_layer(linear(y, 16), 4), rotary_layer(linear(y, 8), 2)
    x += linear(attention_layer(q, k, linear(y, 8), 4, causal=True, num_kv_heads=2), 8)
    x += mixed_layer(input=dotmul_operator(linear(x, 8, SiluActivation()), linear(x, 8)))
x += embedding_layer(position_layer(ids, 30, first_position=2), 8) + embedding_layer(ids, 8)""",
}


def write_samples(project, name, samples):
    project.write(name, "".join(json.dumps(sample) + "\n" for sample in samples))


def reversals(count, seed):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        source = rng.integers(2, 5, rng.integers(1, 4)).tolist()
        yield {"source": source, "ids": [BEGIN, *source[::-1]], "next": [*source[::-1], END]}


def decoder_in(folder, body, samples=16):
    project = Project(folder)
    project.write("config.py", CONFIG.replace("BODY", body))
    project.write("provider.py", PROVIDER)
    project.write("words.txt", "".join(f"{word}\t7\n" for word in WORDS))
    write_samples(project, "train.jsonl", reversals(samples, seed=1))
    return project


def randomize(project):
    """Large weights, so that every key and position counts."""
    rng = np.random.default_rng(5)
    folder = project.folder / "random"
    folder.mkdir()
    for name, data in sorted(project.saved("out/pass-00000").items()):
        values = np.frombuffer(data, np.float32, offset=16)
        noise = rng.normal(0, 0.3, values.size).astype(np.float32)
        (folder / name).write_bytes(data[:16] + (values + noise).tobytes())


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    made = {}

    def model(kind):
        if kind not in made:
            made[kind] = decoder_in(tmp_path_factory.mktemp(kind), BODIES[kind])
            made[kind].train("--num_passes=1")
            randomize(made[kind])
            made[kind].train("--num_passes=1", "--init_model_path=random", "--save_dir=model")
        return made[kind]

    return model


def printed(project, command, *flags):
    done = project.run(command, "--model_dir=model", "--use_gpu=false", "--threads=1", *flags)
    assert done.returncode == 0, done.stderr
    return done.stdout


def generated(project, *flags):
    lines = printed(project, "generate", "--format=jsonl", *flags).splitlines()
    return [json.loads(line) for line in lines]


def refusal(project, *flags):
    done = project.run("generate", "--use_gpu=false", *flags)
    assert done.returncode == 1, done.stderr
    return done.stderr.partition("ERROR: ")[2]


def full_pass(project, samples):
    """The log probabilities at each step of each sample, without a cache."""
    write_samples(project, "full.jsonl", samples)
    lines = printed(project, "predict", "--input=full.jsonl", "--top_k=0", "--format=jsonl")
    return [np.log(json.loads(line)["value"]) for line in lines.splitlines()]


def steps_after(project, prompts, continuations):
    """For each continuation, the log probabilities from which its tokens were chosen."""
    pairs = list(zip(prompts, continuations, strict=True))
    rows = full_pass(project, [p | {"ids": p["ids"] + list(ids[:-1])} for p, ids in pairs])
    return [steps[-len(ids) :] for steps, ids in zip(rows, continuations, strict=True)]


def score_of(steps, ids):
    return steps[range(len(ids)), ids].sum()


PROMPTS = [
    {"ids": [0], "source": [2, 3, 4, 4]},
    {"ids": [0, 2, 4, 3], "source": [3]},
    {"ids": [0, 3], "source": [4, 2]},
]
SEARCHES = {
    "greedy": (1, "--end_token="),
    "beam": (3, "--beam_size=3", "--end_token="),  # Forks, and outgrows the cache's first rows.
    "sampling": (4, "--temperature=1.5", "--end_token=1"),  # Some end before others.
}


def check_against_the_full_pass(project, kind, searches, *more):
    write_samples(project, "prompts.jsonl", PROMPTS)
    prompts, records = [], []
    for count, *flags in map(SEARCHES.get, searches):
        flags += ["--input=prompts.jsonl", f"--num_results={count}", "--max_tokens=19", *more]
        records += generated(project, "--begin_token=0", *flags)
        prompts += [prompt for prompt in PROMPTS for _ in range(count)]
    if kind == "translator":
        prompts = [prompt | {"ids": [BEGIN]} for prompt in prompts]
    steps = steps_after(project, prompts, [record["ids"] for record in records])
    for own, record in zip(steps, records, strict=True):
        assert record["score"] == pytest.approx(score_of(own, record["ids"]), rel=1e-4, abs=1e-5)
    return steps, records


@pytest.mark.parametrize("kind", BODIES)
def test_the_cache_gives_the_scores_of_the_full_pass(models, kind):
    steps, records = check_against_the_full_pass(models(kind), kind, SEARCHES)
    for own, record in zip(steps[:3], records[:3], strict=True):
        assert record["ids"] == own.argmax(axis=1).tolist()
    assert {len(record["ids"]) for record in records[:12]} == {19}
    assert len({len(record["ids"]) for record in records[12:]}) > 2


def test_it_does_without_the_passes(models):
    check_against_the_full_pass(models("by_hand"), "by_hand", ["beam"], "--optimize=false")


@pytest.mark.skipif(not LIBRARY.exists(), reason="there is no CUDA toolkit")
@pytest.mark.parametrize("kind", ["translator", "by_hand"])
def test_it_does_on_the_emulated_gpu(models, kind, monkeypatch):
    monkeypatch.setattr(models(kind), "environment", models(kind).environment | EMULATOR)
    check_against_the_full_pass(models(kind), kind, ["beam"], "--use_gpu")


def test_a_wide_beam_finds_the_best_of_all_paths(models):
    project = models("learned")
    paths = [
        path
        for length in range(1, 5)
        for path in itertools.product(range(5), repeat=length)
        if END not in path[:-1] and (path[-1] == END or length == 4)
    ]
    steps = steps_after(project, [{"ids": [0, 3]}] * len(paths), paths)
    scores = dict(zip(paths, map(score_of, steps, map(list, paths)), strict=True))
    found = []
    for penalty in (0, 2):
        flags = ["--beam_size=320", "--num_results=6", f"--length_penalty={penalty}"]
        records = generated(project, "--prompt=0 3", "--end_token=1", "--max_tokens=4", *flags)
        found.append([tuple(record["ids"]) for record in records])
        assert found[-1] == sorted(paths, key=lambda p: -scores[p] / len(p) ** penalty)[:6]
    assert found[0] != found[1]


def sampled_from(logs, temperature=1.0, top_k=5, top_p=1.0):
    order = np.argsort(-logs)[:top_k]
    weights = np.exp(logs[order] / temperature)
    kept = (np.cumsum(weights) - weights) < top_p * weights.sum()
    return dict(zip(order[kept].tolist(), weights[kept] / weights[kept].sum(), strict=True))


@pytest.mark.parametrize(
    "options", [{"temperature": 0.6}, {"top_k": 3}, {"temperature": 2, "top_k": 4, "top_p": 0.7}]
)
def test_the_distribution_of_samples(models, options):
    project, count = models("learned"), 4000
    steps = full_pass(project, [{"ids": [0, first]} for first in range(5)])
    expected = {
        (first, second): p * q
        for first, p in sampled_from(steps[0][0], **options).items()
        for second, q in sampled_from(steps[first][1], **options).items()
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    records = generated(project, "--prompt=0", "--max_tokens=2", f"--num_results={count}", *flags)
    counts = Counter(tuple(record["ids"]) for record in records)
    assert len(records) == count and len(expected) > 3 and {*counts} <= {*expected}
    for pair, p in expected.items():
        assert abs(counts[pair] - count * p) < 4 * np.sqrt(count * p * (1 - p)) + 1, pair


def test_samples_depend_on_the_seed_and_not_on_the_batch_or_the_threads(models, monkeypatch):
    project = models("translator")
    monkeypatch.setitem(project.environment, "PADDLE_SPLIT_ALL_WORK", "1")
    write_samples(project, "sources.jsonl", [{"source": [2] * (1 + i % 4)} for i in range(9)])
    flags = ["--input=sources.jsonl", "--vocabulary=words.txt", "--top_p=0.95", "--num_results=2"]
    samples = generated(project, *flags, "--config_args=batch=1")
    assert samples == generated(project, *flags, "--config_args=batch=14", "--threads=3")
    assert samples != generated(project, *flags, "--seed=2")
    assert samples[:8] != samples[8:16]  # The same sources.


def test_text_goes_through_a_vocabulary(models):
    project = models("learned")
    project.write("words.prompts", "a b ab\n\nb\n")
    project.write("ids.prompts", "0 2 3 4\n0\n0 3\n")
    flags = ["--temperature=1", "--max_tokens=6", "--num_results=3"]
    numbers = generated(project, *flags, "--prompt_file=ids.prompts", "--end_token=1")
    flags += ["--vocabulary=words.txt", "--prompt_file=words.prompts"]
    rows = list(csv.DictReader(io.StringIO(printed(project, "generate", *flags))))
    assert [row["prompt"] for row in rows[::3]] == ["a b ab", "", "b"]
    for row, record in zip(rows, numbers, strict=True):
        words = [WORDS[id] for id in record["ids"] if id != END]
        assert row["prompt"] + row["text"] == " ".join(row["prompt"].split() + words)
        assert float(row["score"]) == record["score"]
    assert {record["ids"][-1] == END for record in numbers} == {True, False}

    (joined,) = generated(project, "--vocabulary=words.txt", "--nodelimited", "--prompt=baba")
    (record,) = generated(project, "--prompt=0 3 4 2", "--end_token=1")
    assert (joined["ids"], joined["score"]) == (record["ids"], record["score"])
    assert joined["text"] == "".join(WORDS[id] for id in record["ids"] if id != END)


def test_a_text_ends_with_the_last_position(models):
    project = models("learned")
    project.write("long.prompts", "2 " * 24 + "\n" + "2 " * 20)
    records = generated(project, "--prompt_file=long.prompts")
    assert [len(record["ids"]) for record in records] == [1, 5]
    message = refusal(project, "--model_dir=model", "--prompt=" + "2 " * 25)
    assert_mentions(message, "--prompt", "25 tokens", "'decoder_positions'", "24")


def test_an_encoder_and_a_decoder_learn_to_reverse(tmp_path):
    project = decoder_in(tmp_path, BODIES["translator"], samples=1600)
    project.edit("size=8", "size=16")
    project.train("--save_dir=model", "--threads=1")
    unseen = list(reversals(12, seed=2))
    samples = [{"source": sample["source"], "tag": f"n{i}"} for i, sample in enumerate(unseen)]
    write_samples(project, "new.jsonl", samples)
    flags = ["--input=new.jsonl", "--key=tag", "--vocabulary=words.txt", "--beam_size=2"]
    records = generated(project, *flags)
    assert [record["ids"] for record in records] == [sample["next"] for sample in unseen]
    assert [*records[3]] == ["tag", "text", "score", "ids"] and records[3]["tag"] == "n3"


def test_only_an_encoder_looks_ahead_and_both_know_positions(models):
    project = models("translator")
    same = {"ids": [2, 2, 3], "source": [2, 2, 3]}
    write_samples(project, "two.jsonl", [same, same | {"source": [2, 2, 4]}])
    flags = ["--input=two.jsonl", "--layer=__transformer_encoder_0__", "--format=jsonl"]
    a, b = (json.loads(line)["value"] for line in printed(project, "predict", *flags).splitlines())
    assert not np.allclose(a[0], a[1], atol=1e-3) and not np.allclose(a[0], b[0], atol=1e-3)

    a, b = full_pass(models("learned"), [same, same | {"ids": [2, 2, 4]}])
    np.testing.assert_allclose(a[:2], b[:2], atol=1e-5)
    assert not np.allclose(a[0], a[1], atol=1e-3)


def test_the_gradients_of_an_encoder_and_a_decoder(models):
    models("translator").check_gradients("--init_model_path=random", "--threads=1")


@pytest.mark.parametrize(
    ("body", "facts"),
    [
        ("x = transformer_encoder(x, 1, 2, name='e')", ["'e_0_attention'", "causal=True"]),
        ("x = recurrent_layer(x, name='rnn')", ["'ids'", "'rnn' (config.py:8)", "each step alone"]),
        (f"x = fc_layer([x, {SOURCE}], 8, name='both')", ["'both'", "another input"]),
        (
            f"s = {SOURCE}\nx = attention_layer(fc_layer(x, 12), s, s, 2, True, name='cross')",
            ["'cross'", "causally"],
        ),
        ("x = transformer_decoder(x, 1, 3, name='d')", ["'d'", "num_heads=3", "'vectors', 8"]),
        ("x = transformer_decoder(x, 1, 2, positions='none')", ["'rotary'", "'none'"]),
        ("x = transformer_decoder(x, 1, 2, positions='rotary', max_length=9)", ["max_length"]),
    ],
)
def test_other_models_are_refused(tmp_path, body, facts):
    message = refusal(decoder_in(tmp_path, body), "--config=config.py", "--prompt=0")
    assert_mentions(message, *facts)


@pytest.mark.parametrize(
    ("flags", "facts"),
    [
        ([], ["empty", "--begin_token"]),
        (["--prompt=a"], ["'a'", "--vocabulary"]),
        (["--prompt=0 5"], ["id 5", "'ids'"]),
        (["--prompt=0", "--end_token=5"], ["--end_token", "id 5"]),
        (["--prompt=a c", "--vocabulary=words.txt"], ["words.txt", "'c'"]),
        (["--vocabulary=train.jsonl"], ["16 tokens", "5"]),
        (["--vocabulary=words.txt", "--output=words.txt"], ["words.txt"]),
        (["--prompt=0", "--input=train.jsonl"], ["only one of"]),
        (["--prompt=0", "--layer=vectors"], ["'vectors'", "5 ids"]),
        (["--beam_size=2", "--top_k=2"], ["does not sample"]),
        (["--beam_size=2", "--num_results=3"], ["--beam_size of at least 3"]),
        (["--length_penalty=1"], ["--beam_size"]),
        (["--top_p=0"], ["--top_p=0"]),
        (["--temperature=nan"], ["--temperature=nan"]),
        (["--job=predict", "--temperature=1"], ["--temperature", "paddle generate"]),
    ],
)
def test_bad_flags_are_refused(models, flags, facts):
    assert_mentions(refusal(models("learned"), "--model_dir=model", *flags), *facts)


def test_it_needs_trained_weights_and_probabilities(tmp_path):
    project = decoder_in(tmp_path, "x = fc_layer(x, 5, name='logits')")
    assert_mentions(refusal(project, "--config=config.py"), "'_vectors.w0'", "--model_dir")
    project.train()
    message = refusal(project, "--model_dir=out", "--prompt=0", "--layer=logits")
    assert_mentions(message, "'logits'", "probabilities")
