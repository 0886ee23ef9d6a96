"""Tells a definition's class with MiniLM, a small pretrained Transformer."""

from definitions import CLASSES, SAMPLES

from paddle.trainer_config_helpers import *

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PASSES = 2

columns = {
    "text": as_tokens("definition", tokenizer=MODEL, max_length=48),
    "label": as_class("class", names=CLASSES),
}
define_table_sources("data/train.csv", "data/test.csv", columns)
settings(
    batch_size=32,
    learning_rate=2e-4,
    learning_method=AdamWOptimizer(),
    warmup_samples=600,
    learning_rate_schedule="cosine",
    learning_rate_decay_a=PASSES * SAMPLES,
    learning_rate_decay_b=0,
)

text = data_layer(name="text", size=vocabulary_size(MODEL))
states = pretrained_layer(input=text, model=MODEL, param_attr=ParamAttr(sparse_update=True))
mean = pooling_layer(input=states, pooling_type=AvgPooling())
# The new layer has more to learn than the others.
faster = ParamAttr(learning_rate=20)
scores = fc_layer(input=mean, size=len(CLASSES), act=SoftmaxActivation(), param_attr=faster)
outputs(classification_cost(input=scores, label=data_layer(name="label", size=len(CLASSES))))
