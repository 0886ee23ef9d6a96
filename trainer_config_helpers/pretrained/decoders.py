"""GPT-2 and Llama, which attend causally and normalize before each branch."""

import math

import numpy as np

from paddle.pretrained.settings import Settings

from ..activations import SoftmaxActivation
from ..attrs import ParamAttr
from ..layer_output import LayerOutput
from ..layers import (
    attention_layer,
    dotmul_operator,
    last_seq,
    mixed_layer,
    position_layer,
    rotary_layer,
)
from .builder import Builder, Part
from .heads import SEQUENCE_CLASSIFIER, classifier


def word_table(b: Builder, module: str, rows: int, width: int, is_tied: bool) -> ParamAttr:
    """A file holds a tied table once, under either of its names."""
    return b.table(module, rows, width, is_table=True, alias="lm_head.weight" if is_tied else None)


def decoder_head(
    b: Builder, x: LayerOutput, head: str, words: ParamAttr, is_tied: bool
) -> LayerOutput:
    b.begin_head()
    if head == SEQUENCE_CLASSIFIER:
        return classifier(b, "score", last_seq(x, name=b.name("last_token")), has_bias=False)
    scores = b.token_scores("lm_head", x, words, is_tied)
    return mixed_layer(input=scores, name=b.options.name, act=SoftmaxActivation())


def gpt2(b: Builder, ids: LayerOutput, head: str | None) -> LayerOutput:
    config = b.config
    config.require(scale_attn_weights=True, scale_attn_by_inverse_layer_idx=False)
    width, length = config.count("n_embd"), config.count("n_positions")
    heads, inner_size = b.heads("n_head", width), config.count("n_inner", 4 * width)
    act = b.activation("activation_function", "gelu_new")
    epsilon = config.positive("layer_norm_epsilon", 1e-5)
    rate, attention_rate = b.rate("resid_pdrop", 0.1), b.rate("attn_pdrop", 0.1)
    is_tied = config.get("tie_word_embeddings", True)
    parts = [Part(name, index, 3) for index, name in enumerate(["query", "key", "value"])]

    words = word_table(b, "wte", ids.size, width, is_tied)
    steps = position_layer(ids, length, name=b.name("positions"))
    x = b.embeddings(width, (ids, words), (steps, b.table("wpe", length, width)))
    x = b.dropout(x, b.rate("embd_pdrop", 0.1))
    for number in range(config.count("n_layer")):
        h = f"h.{number}"
        y = b.layer_norm(f"{h}.ln_1", x, epsilon)
        q, k, v = (b.linear(f"{h}.attn.c_attn", y, width, by_input=True, part=p) for p in parts)
        name = b.name(f"{h}.attn")
        y = attention_layer(q, k, v, heads, causal=True, drop_rate=attention_rate, name=name)
        x = b.residual(x, b.linear(f"{h}.attn.c_proj", y, width, by_input=True), rate)
        y = b.layer_norm(f"{h}.ln_2", x, epsilon)
        y = b.linear(f"{h}.mlp.c_fc", y, inner_size, act, by_input=True)
        x = b.residual(x, b.linear(f"{h}.mlp.c_proj", y, width, by_input=True), rate)
    b.end_body_at("ln_f")
    x = b.layer_norm("ln_f", x, epsilon)
    return decoder_head(b, x, head, words, is_tied) if head else x


def rotary_frequencies(config: Settings, head_width: int) -> list[float]:
    """Radians per step, for each pair of a head's columns."""
    rope = config.section("rope_scaling" if config.get("rope_scaling") else "rope_parameters")
    for settings in (config, rope):
        settings.require(partial_rotary_factor=1, rope_interleaved=False)
    base = rope.positive("rope_theta", config.positive("rope_theta", 10000))
    frequencies = base ** (-np.arange(0, head_width, 2) / head_width)
    key = "type" if rope.get("rope_type") is None else "rope_type"
    kind = rope.get(key, "default")
    if kind == "linear":
        frequencies /= rope.positive("factor")
    elif kind == "llama3":
        # A pair that turns less than `low` times in the original context is slowed by `factor`,
        # one that turns more than `high` times is kept, and those between are blended.
        low, high = rope.positive("low_freq_factor"), rope.positive("high_freq_factor")
        if high <= low:
            rope.refuse("high_freq_factor", "which must be above low_freq_factor")
        turns = frequencies * rope.count("original_max_position_embeddings") / (2 * math.pi)
        frequencies *= np.interp(turns, [low, high], [1 / rope.positive("factor"), 1])
    elif kind != "default":
        rope.refuse(key, "which is none of default, linear and llama3")
    return [float(frequency) for frequency in frequencies]


def llama(b: Builder, ids: LayerOutput, head: str | None) -> LayerOutput:
    config = b.config
    config.require(sliding_window=None)
    width, inner_size = config.count("hidden_size"), config.count("intermediate_size")
    heads = config.count("num_attention_heads")
    if heads % (groups := config.count("num_key_value_heads", heads)):
        config.refuse("num_key_value_heads", f"which does not divide the {heads} attention heads")
    head_width = config.count("head_dim", width // heads)
    frequencies = rotary_frequencies(config, head_width)
    act, epsilon = b.activation("hidden_act", "silu"), config.positive("rms_norm_eps", 1e-6)
    rate = b.rate("attention_dropout", 0)
    is_tied = config.get("tie_word_embeddings", False)

    def project(module: str, x: LayerOutput, size: int) -> LayerOutput:
        return b.linear(module, x, size, has_bias=bool(config.get("attention_bias")))

    def turned(module: str, x: LayerOutput, count: int) -> LayerOutput:
        y = project(module, x, count * head_width)
        return rotary_layer(y, count, frequencies=frequencies, name=f"{y.name}.rotary")

    def attention(module: str, x: LayerOutput) -> LayerOutput:
        q, k = turned(f"{module}.q_proj", x, heads), turned(f"{module}.k_proj", x, groups)
        v = project(f"{module}.v_proj", x, groups * head_width)
        y = attention_layer(
            q, k, v, heads, causal=True, num_kv_heads=groups, drop_rate=rate, name=b.name(module)
        )
        return project(f"{module}.o_proj", y, width)

    def feed_forward(module: str, x: LayerOutput) -> LayerOutput:
        has_bias = bool(config.get("mlp_bias"))
        gate = b.linear(f"{module}.gate_proj", x, inner_size, act, has_bias=has_bias)
        up = b.linear(f"{module}.up_proj", x, inner_size, has_bias=has_bias)
        gated = mixed_layer(input=dotmul_operator(gate, up), name=b.name(f"{module}.gated"))
        return b.linear(f"{module}.down_proj", gated, width, has_bias=has_bias)

    words = word_table(b, "embed_tokens", ids.size, width, is_tied)
    x = b.embeddings(width, (ids, words))
    for number in range(config.count("num_hidden_layers")):
        layer = f"layers.{number}"
        y = b.rms_norm(f"{layer}.input_layernorm", x, epsilon)
        x = b.residual(x, attention(f"{layer}.self_attn", y))
        y = b.rms_norm(f"{layer}.post_attention_layernorm", x, epsilon)
        x = b.residual(x, feed_forward(f"{layer}.mlp", y))
    b.end_body_at("norm")
    x = b.rms_norm("norm", x, epsilon)
    return decoder_head(b, x, head, words, is_tied) if head else x
