"""A language model: it predicts each token of a definition from those before it."""

from definitions import SIZE

from paddle.trainer_config_helpers import *

DEFINITIONS = 115_000

define_py_data_sources2(["train"], ["test"], module="provider", obj="examples")
settings(
    batch_size=32,
    learning_rate=3e-3,
    learning_method=AdamWOptimizer(beta2=0.98),
    warmup_samples=3000,
    learning_rate_schedule="cosine",
    learning_rate_decay_a=DEFINITIONS,
    learning_rate_decay_b=1e-4,
)

vectors = embedding_layer(input=data_layer(name="tokens", size=SIZE), size=128)
# One pass sees each definition once, so it needs no dropout.
states = transformer_decoder(
    input=vectors, num_layers=3, num_heads=4, drop_rate=0, positions="rotary"
)
scores = fc_layer(input=states, size=SIZE, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="next_tokens", size=SIZE)))
