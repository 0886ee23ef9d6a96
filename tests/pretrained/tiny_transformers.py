"""Folders of tiny Hugging Face models. Each weight follows from its name."""

import json
import zlib
from pathlib import Path

import numpy as np
import safetensors.numpy

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] the cat dog chases buries mice bones ##s good bad".split()
SIZE, WIDTH, INNER, POSITIONS, LAYERS = len(WORDS), 8, 12, 128, 2
CLASSES = ["pos", "neutral", "neg"]
TEXTS = [("the cat chases the good mice", "bad dog"), ("dog", "the bones")]

COMMON = {"vocab_size": SIZE, "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
BERT = {
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "max_position_embeddings": POSITIONS,
    "num_attention_heads": 2,
    "num_hidden_layers": LAYERS,
    "type_vocab_size": 2,
}
DISTILBERT = {
    "dim": WIDTH,
    "hidden_dim": INNER,
    "max_position_embeddings": POSITIONS,
    "n_heads": 2,
    "n_layers": LAYERS,
}
GPT2 = {"n_embd": WIDTH, "n_inner": INNER, "n_positions": POSITIONS, "n_head": 2, "n_layer": LAYERS}
ROPE = {
    "rope_type": "llama3",
    "factor": 4.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 12,
}
LLAMA = BERT | {"num_key_value_heads": 1, "head_dim": 6, "rope_theta": 50.0, "rope_scaling": ROPE}


def values(name, shape):
    """Multiples of 1/8 from -7/8 to 7/8, which every type of float holds exactly."""
    return np.random.RandomState(zlib.crc32(name.encode())).randint(-7, 8, shape).astype("f4") / 8


def affine(module, *shape):
    return {f"{module}.weight": shape, f"{module}.bias": shape[:1]}


def within(prefix, shapes):
    return {f"{prefix}.{name}": shape for name, shape in shapes.items()}


def stack(prefix, shapes):
    return {f"{prefix}.{n}.{name}": shape for n in range(LAYERS) for name, shape in shapes.items()}


def encoder(prefix, attention, norms, expand, contract):
    block = affine(expand, INNER, WIDTH) | affine(contract, WIDTH, INNER)
    for module in attention.split():
        block |= affine(f"attention.{module}", WIDTH, WIDTH)
    for module in norms.split():
        block |= affine(module, WIDTH)
    return stack(prefix, block) | {
        "embeddings.word_embeddings.weight": (SIZE, WIDTH),
        "embeddings.position_embeddings.weight": (POSITIONS, WIDTH),
        **affine("embeddings.LayerNorm", WIDTH),
    }


BERT_BODY = {"embeddings.token_type_embeddings.weight": (2, WIDTH)} | encoder(
    "encoder.layer",
    "self.query self.key self.value output.dense",
    "attention.output.LayerNorm output.LayerNorm",
    "intermediate.dense",
    "output.dense",
)
DISTILBERT_BODY = encoder(
    "transformer.layer",
    "q_lin k_lin v_lin out_lin",
    "sa_layer_norm output_layer_norm",
    "ffn.lin1",
    "ffn.lin2",
)
GPT2_BLOCK = affine("ln_1", WIDTH) | affine("ln_2", WIDTH)
for module, rows, columns in [
    ("attn.c_attn", WIDTH, 3 * WIDTH),
    ("attn.c_proj", WIDTH, WIDTH),
    ("mlp.c_fc", WIDTH, INNER),
    ("mlp.c_proj", INNER, WIDTH),
]:
    GPT2_BLOCK |= {f"{module}.weight": (rows, columns), f"{module}.bias": (columns,)}
GPT2_BODY = stack("h", GPT2_BLOCK) | affine("ln_f", WIDTH)
GPT2_BODY |= {"wte.weight": (SIZE, WIDTH), "wpe.weight": (POSITIONS, WIDTH)}
LLAMA_BODY = {"embed_tokens.weight": (SIZE, WIDTH), "norm.weight": (WIDTH,)} | stack(
    "layers",
    {
        "input_layernorm.weight": (WIDTH,),
        "post_attention_layernorm.weight": (WIDTH,),
        "self_attn.q_proj.weight": (12, WIDTH),
        "self_attn.k_proj.weight": (6, WIDTH),
        "self_attn.v_proj.weight": (6, WIDTH),
        "self_attn.o_proj.weight": (WIDTH, 12),
        "mlp.gate_proj.weight": (INNER, WIDTH),
        "mlp.up_proj.weight": (INNER, WIDTH),
        "mlp.down_proj.weight": (WIDTH, INNER),
    },
)


def square(module):
    return affine(module, WIDTH, WIDTH)


def scores(module):
    return affine(module, len(CLASSES), WIDTH)


def masked(dense, norm, bias):
    return square(dense) | affine(norm, WIDTH) | {bias: (SIZE,)}


# By its class in Transformers: a model's type, its config and the shapes of its tensors.
MODELS = {
    "BertForSequenceClassification": (
        "bert",
        BERT,
        within("bert", BERT_BODY | square("pooler.dense")) | scores("classifier"),
    ),
    "BertForMaskedLM": (
        "bert",
        BERT | {"hidden_act": "relu"},
        within("bert", BERT_BODY)
        | within("cls.predictions", masked("transform.dense", "transform.LayerNorm", "bias")),
    ),
    "BertForTokenClassification": ("bert", BERT, within("bert", BERT_BODY) | scores("classifier")),
    "DistilBertForSequenceClassification": (
        "distilbert",
        DISTILBERT,
        within("distilbert", DISTILBERT_BODY) | square("pre_classifier") | scores("classifier"),
    ),
    "DistilBertForMaskedLM": (
        "distilbert",
        DISTILBERT,
        within("distilbert", DISTILBERT_BODY)
        | masked("vocab_transform", "vocab_layer_norm", "vocab_projector.bias"),
    ),
    "RobertaForMaskedLM": (
        "roberta",
        BERT | {"layer_norm_eps": 0.01},
        within("roberta", BERT_BODY) | within("lm_head", masked("dense", "layer_norm", "bias")),
    ),
    "XLMRobertaForSequenceClassification": (
        "xlm-roberta",
        BERT,
        within("roberta", BERT_BODY) | within("classifier", square("dense") | scores("out_proj")),
    ),
    "GPT2LMHeadModel": ("gpt2", GPT2, GPT2_BODY),
    "LlamaForCausalLM": (
        "llama",
        LLAMA,
        within("model", LLAMA_BODY) | {"lm_head.weight": (SIZE, WIDTH)},
    ),
    "LlamaForSequenceClassification": (
        "llama",
        LLAMA | {"rope_scaling": {"rope_type": "linear", "factor": 2.0}},
        within("model", LLAMA_BODY) | {"score.weight": (len(CLASSES), WIDTH)},
    ),
}
BERT_CLASSIFIER = "BertForSequenceClassification"


def takes_pairs(architecture):
    """These have only a vocab.txt. The others have a tokenizer.json without special tokens."""
    return "bert" in architecture.lower() and "Roberta" not in architecture


def plain_tokenizer():
    """Its tokens hold the space before them. It asks for padding, which must be ignored."""
    spaces = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
    padding = {"strategy": {"Fixed": 12}, "direction": "Right", "pad_to_multiple_of": None}
    ids = {word if id < 5 else f"▁{word}": id for id, word in enumerate(WORDS)}
    return {
        "version": "1.0",
        "padding": padding | {"pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]"},
        "added_tokens": [],
        "pre_tokenizer": spaces,
        "decoder": spaces,
        "model": {"type": "WordLevel", "vocab": ids, "unk_token": "[UNK]"},
    }


def tensors_of(architecture):
    return {name: values(name, shape) for name, shape in MODELS[architecture][2].items()}


def write_model(folder, architecture, **changes):
    family, config, _ = MODELS[architecture]
    config = COMMON | config | {"model_type": family, "architectures": [architecture]}
    if "Classification" in architecture:
        config["id2label"] = dict(enumerate(CLASSES))
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config | changes))
    safetensors.numpy.save_file(
        tensors_of(architecture), folder / "model.safetensors", {"format": "pt"}
    )
    if takes_pairs(architecture):
        (folder / "vocab.txt").write_text("".join(f"{word}\n" for word in WORDS))
    else:
        (folder / "tokenizer.json").write_text(json.dumps(plain_tokenizer()))
    return folder


def ids_of(*texts, is_bert):
    ids = [[WORDS.index(word) for word in text.split()] for text in texts]
    return [2, *(id for each in ids for id in [*each, 3])] if is_bert else ids[0]
