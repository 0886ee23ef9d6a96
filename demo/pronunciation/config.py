"""An attention encoder-decoder from spelling to phonemes.

With --config_args=result=FILE and --job=test it pronounces the held-out words by beam search.
"""

from dictionary import END, LETTERS, START, phonemes

from paddle.trainer_config_helpers import *

EMBEDDING, ENCODER, DECODER = 32, 64, 128
SOUNDS = len(phonemes())

result = get_config_arg("result", str, "")
define_py_data_sources2(
    None if result else ["train"],
    ["test"],
    module="provider",
    obj="spellings" if result else "pairs",
)
settings(
    batch_size=64,
    learning_rate=3e-3,
    learning_method=AdamOptimizer(),
    model_average=ModelAverage(0.1),
)

letters = embedding_layer(input=data_layer(name="letters", size=len(LETTERS)), size=EMBEDDING)
encoded = bidirectional_gru(input=letters, size=ENCODER, return_seq=True)
keys = mixed_layer(size=DECODER, input=full_matrix_projection(encoded))
summary = fc_layer(input=first_seq(input=encoded), size=DECODER)
statics = [StaticInput(input=encoded, is_seq=True), StaticInput(input=keys, is_seq=True)]


def step(encoded: LayerOutput, keys: LayerOutput, previous: LayerOutput) -> LayerOutput:
    state = memory(name="state", size=DECODER, boot_layer=summary)
    context = simple_attention(encoded_sequence=encoded, encoded_proj=keys, decoder_state=state)
    gates = mixed_layer(
        size=3 * DECODER, input=[full_matrix_projection(context), full_matrix_projection(previous)]
    )
    state = gru_step_layer(name="state", input=gates, output_mem=state, size=DECODER)
    return fc_layer(input=[state, context], size=SOUNDS, act=SoftmaxActivation())


if result:
    previous = GeneratedInput(size=SOUNDS, embedding_name="sounds", embedding_size=EMBEDDING)
    best = beam_search(
        name="decoder",
        step=step,
        input=[*statics, previous],
        bos_id=START,
        eos_id=END,
        beam_size=4,
        num_results_per_sample=1,
        max_length=40,
    )
    seqtext_printer_evaluator(input=best, result_file=result)
    outputs(best)
else:
    previous = embedding_layer(
        input=data_layer(name="previous", size=SOUNDS),
        size=EMBEDDING,
        param_attr=ParamAttr(name="sounds"),
    )
    scores = recurrent_group(name="decoder", step=step, input=[*statics, previous])
    outputs(classification_cost(input=scores, label=data_layer(name="next", size=SOUNDS)))
