"""Sample sequences, an RNN over them, and a beam search with its reference implementation."""

import math
import random

import numpy as np
from tiny_models import column, script

RNG = random.Random(7)
LENGTHS = [3, 0, 5, 1, 5, 2]


def rows(count):
    return [[RNG.randint(-8, 8) / 8 for _ in range(2)] for _ in range(count)]


X = ("dense_vector_sequence(2)", [rows(n) for n in LENGTHS])
IDS = ("integer_value_sequence(3)", [[RNG.randrange(3) for _ in range(n)] for n in LENGTHS])
ROW = ("dense_vector(2)", rows(len(LENGTHS)))
NESTED = ("dense_vector_sub_sequence(2)", [[rows(1 + i % 3) for i in range(n)] for n in LENGTHS])
RNN = """
    def rnn(*xs): return fc_layer(name='h', input=[*xs, memory(name='h', size=2)], size=2)
"""
END = 0


def generated(project, table, starts, *flags, **search):
    """The next word has the probabilities table[last word] * the sample's row of `starts`."""
    text = f"""
        def step(weights, word):
            p = mixed_layer(input=dotmul_operator(word, weights))
            return p, maxid_layer(name='likeliest', input=p)
        word = GeneratedInput({len(table)}, 'table', {len(table)})
        best, extra = beam_search(step, [StaticInput(s), word], 1, {END}, **{search})
        seqtext_printer_evaluator(input=best, result_file='result')
        seqtext_printer_evaluator(input=extra, result_file='extra')
        outputs(best)
    """
    script(
        project, text, s=(f"dense_vector({len(table)})", starts), unused=column([0] * len(starts))
    )
    (project.folder / "model").mkdir(exist_ok=True)
    header = np.array([0, 4, len(table) ** 2, 0], np.int32).tobytes()
    (project.folder / "model/table").write_bytes(header + np.float32(table).tobytes())
    project.train("--job=test", "--init_model_path=model", *flags)
    return [(project.folder / name).read_text() for name in ("result", "extra")]


def reference_search(table, weights, width, max_length):
    live, finished = [(0, [1])], []
    while live:
        extensions = []
        for score, ids in live:
            p = np.multiply(table[ids[-1]], weights)
            for id in (id for id in np.argsort(-p)[:width] if p[id] > 0):
                ends = id == END or len(ids) == max_length
                (finished if ends else extensions).append((score + math.log(p[id]), [*ids, id]))
        live = sorted(extensions, reverse=True)[:width]
        finished = [result for result in finished if not live or result[0] >= live[-1][0]]
    return [ids[1:] for _, ids in sorted(finished, reverse=True)[:width]]
