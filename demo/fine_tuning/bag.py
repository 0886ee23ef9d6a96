"""The baseline: demo/text_classification's bag of words, on the samples that MiniLM gets."""

from definitions import CLASSES

from paddle.trainer_config_helpers import *

columns = {"words": as_word_bag("definition"), "label": as_class("class", names=CLASSES)}
define_table_sources("data/train.csv", "data/test.csv", columns)
settings(batch_size=128, learning_rate=0.2, learning_method=AdaGradOptimizer())

words = data_layer(name="words", size=2**18)
table = ParamAttr(sparse_update=True, initial_std=0)
scores = fc_layer(input=words, size=len(CLASSES), act=SoftmaxActivation(), param_attr=table)
outputs(classification_cost(input=scores, label=data_layer(name="label", size=len(CLASSES))))
