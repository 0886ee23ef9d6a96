"""BERT, RoBERTa, XLM-R and DistilBERT, which normalize after each residual sum."""

from typing import NamedTuple

from paddle.config.state import current
from paddle.errors import about
from paddle.pretrained.tokenizer import Tokenizer
from paddle.proto.Tables_pb2 import TableInput

from ..activations import (
    BaseActivation,
    GeluActivation,
    ReluActivation,
    SoftmaxActivation,
    TanhActivation,
)
from ..attrs import ParamAttr
from ..layer_output import LayerOutput
from ..layers import attention_layer, first_seq, mixed_layer, position_layer, token_type_layer
from .builder import Builder
from .heads import MASKED_TOKENS, TOKEN_CLASSIFIER, classifier


class BlockModules(NamedTuple):
    query: str
    key: str
    value: str
    attention_output: str
    attention_norm: str
    expand: str
    contract: str
    output_norm: str


class MaskedHeadModules(NamedTuple):
    dense: str
    norm: str
    decoder: str
    bias: str


class Block(NamedTuple):
    modules: BlockModules
    heads: int
    inner_size: int
    act: BaseActivation
    epsilon: float
    attention_rate: float
    attention_output_rate: float
    output_rate: float


BERT_BLOCK = BlockModules(
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
)
DISTILBERT_BLOCK = BlockModules(
    "attention.q_lin",
    "attention.k_lin",
    "attention.v_lin",
    "attention.out_lin",
    "sa_layer_norm",
    "ffn.lin1",
    "ffn.lin2",
    "output_layer_norm",
)
BERT_MASKED = MaskedHeadModules(
    "cls.predictions.transform.dense",
    "cls.predictions.transform.LayerNorm",
    "cls.predictions.decoder",
    "cls.predictions.bias",
)
ROBERTA_MASKED = MaskedHeadModules(
    "lm_head.dense", "lm_head.layer_norm", "lm_head.decoder", "lm_head.bias"
)
DISTILBERT_MASKED = MaskedHeadModules(
    "vocab_transform", "vocab_layer_norm", "vocab_projector", "vocab_projector.bias"
)


def encoder(b: Builder, x: LayerOutput, stem: str, layers: int, block: Block) -> LayerOutput:
    """Normalizes the embeddings, and adds the blocks."""
    width = x.size
    b.end_body_at(f"{stem}.{layers - 1}.{block.modules.output_norm}")
    x = b.dropout(b.layer_norm("embeddings.LayerNorm", x, block.epsilon), block.output_rate)
    for number in range(layers):
        m = BlockModules(*(f"{stem}.{number}.{module}" for module in block.modules))
        q, k, v = (b.linear(module, x, width) for module in (m.query, m.key, m.value))
        name = b.name(f"{stem}.{number}.attention")
        y = attention_layer(q, k, v, block.heads, drop_rate=block.attention_rate, name=name)
        y = b.residual(x, b.linear(m.attention_output, y, width), block.attention_output_rate)
        x = b.layer_norm(m.attention_norm, y, block.epsilon)
        y = b.linear(m.contract, b.linear(m.expand, x, block.inner_size, block.act), width)
        x = b.layer_norm(m.output_norm, b.residual(x, y, block.output_rate), block.epsilon)
    return x


def positions(
    b: Builder, ids: LayerOutput, width: int, is_fixed: bool = False
) -> tuple[LayerOutput, ParamAttr]:
    first = b.model.first_position()
    rows = b.config.count("max_position_embeddings", least=first + 1)
    steps = position_layer(ids, rows, first_position=first, name=b.name("positions"))
    return steps, b.table("embeddings.position_embeddings", rows, width, is_fixed=is_fixed)


def has_single_texts(layer: str) -> bool:
    config = current().config
    inputs = [*config.data_config.table.inputs, *config.test_data_config.table.inputs]
    own = [each for each in inputs if each.layer == layer and each.kind == TableInput.TOKENS]
    return bool(own) and all(len(each.columns) == 1 for each in own)


def token_types(b: Builder, ids: LayerOutput, width: int) -> tuple[LayerOutput, ParamAttr]:
    """Only ids reach the network, so a pair's second text is found by the separator before it."""
    rows = b.config.count("type_vocab_size", 2)
    types = token_type_layer(ids, size=rows, name=b.name("token_types"))

    def find_separator() -> None:
        if rows == 1 or "tokenizer.json" not in b.model.files or has_single_texts(ids.name):
            return
        with about(f"model '{b.model.source}'"):
            separator = Tokenizer(b.model.files["tokenizer.json"]).separator_id()
        if separator is not None:
            current().layers[types.full_name].separator_id = separator

    current().last_steps.append(find_separator)  # The sources may be defined later.
    return types, b.table("embeddings.token_type_embeddings", rows, width)


def masked_tokens(
    b: Builder,
    x: LayerOutput,
    words: ParamAttr,
    m: MaskedHeadModules,
    act: BaseActivation,
    epsilon: float,
) -> LayerOutput:
    x = b.layer_norm(m.norm, b.linear(m.dense, x, x.size, act), epsilon)
    scores = b.token_scores(m.decoder, x, words, b.config.get("tie_word_embeddings", True))
    bias = b.loaded(m.bias, [b.model.vocabulary_size()], alias=f"{m.decoder}.bias")
    return mixed_layer(input=scores, name=b.options.name, act=SoftmaxActivation(), bias_attr=bias)


def bert(b: Builder, ids: LayerOutput, head: str | None) -> LayerOutput:
    """Also RoBERTa and XLM-R, which differ in their first position and their heads."""
    config = b.config
    config.require(position_embedding_type="absolute", is_decoder=False)
    width = config.count("hidden_size")
    rate = b.rate("hidden_dropout_prob", 0.1)
    block = Block(
        BERT_BLOCK,
        heads=b.heads("num_attention_heads", width),
        inner_size=config.count("intermediate_size"),
        act=b.activation("hidden_act", "gelu"),
        epsilon=config.positive("layer_norm_eps", 1e-12),
        attention_rate=b.rate("attention_probs_dropout_prob", 0.1),
        attention_output_rate=rate,
        output_rate=rate,
    )
    words = b.table("embeddings.word_embeddings", ids.size, width, is_table=True)
    x = b.embeddings(width, (ids, words), token_types(b, ids, width), positions(b, ids, width))
    x = encoder(b, x, "encoder.layer", config.count("num_hidden_layers"), block)
    if not head:
        return x

    b.begin_head()
    is_bert = b.base == "bert"
    if head == MASKED_TOKENS:
        modules, act = (BERT_MASKED, block.act) if is_bert else (ROBERTA_MASKED, GeluActivation())
        return masked_tokens(b, x, words, modules, act, block.epsilon)
    rate = b.rate("classifier_dropout", rate)
    if head == TOKEN_CLASSIFIER:
        return classifier(b, "classifier", b.dropout(x, rate))
    x = first_seq(x, name=b.name("first_token"))
    if is_bert:
        x = b.linear("bert.pooler.dense", x, width, TanhActivation())
        return classifier(b, "classifier", b.dropout(x, rate))
    x = b.linear("classifier.dense", b.dropout(x, rate), width, TanhActivation())
    return classifier(b, "classifier.out_proj", b.dropout(x, rate))


def distilbert(b: Builder, ids: LayerOutput, head: str | None) -> LayerOutput:
    config = b.config
    width = config.count("dim")
    block = Block(
        DISTILBERT_BLOCK,
        heads=b.heads("n_heads", width),
        inner_size=config.count("hidden_dim"),
        act=b.activation("activation", "gelu"),
        epsilon=1e-12,
        attention_rate=b.rate("attention_dropout", 0.1),
        attention_output_rate=0,
        output_rate=b.rate("dropout", 0.1),
    )
    words = b.table("embeddings.word_embeddings", ids.size, width, is_table=True)
    steps = positions(b, ids, width, is_fixed=config.get("sinusoidal_pos_embds", False))
    x = b.embeddings(width, (ids, words), steps)
    x = encoder(b, x, "transformer.layer", config.count("n_layers"), block)
    if not head:
        return x

    b.begin_head()
    if head == MASKED_TOKENS:
        return masked_tokens(b, x, words, DISTILBERT_MASKED, block.act, block.epsilon)
    if head == TOKEN_CLASSIFIER:
        return classifier(b, "classifier", b.dropout(x, block.output_rate))
    x = first_seq(x, name=b.name("first_token"))
    x = b.linear("pre_classifier", x, width, ReluActivation())
    return classifier(b, "classifier", b.dropout(x, b.rate("seq_classif_dropout", 0.2)))
