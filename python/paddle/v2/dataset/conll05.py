"""The WSJ test set of CoNLL-2005, for semantic role labelling.

There is a sample for each predicate of a sentence. Its nine lists are as long as the sentence: the
words, the five words around the verb, the predicate, a mark on those five places, and the labels.
"""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from paddle.v2.data_files import decompressed, lines_of, reading, tar_files
from paddle.v2.dataset import common, vocabulary
from paddle.v2.reader.decorator import Reader

__all__ = ["fetch", "get_dict", "get_embedding", "test"]

DATA_URL = "http://www.cs.upc.edu/~srlconll/conll05st-tests.tar.gz"
DATA_MD5 = "387719152ae52d60422c016e92a742fc"
URL_PREFIX = "http://paddlepaddle.bj.bcebos.com/demo/srl_dict_and_embedding/"
WORDDICT_URL = URL_PREFIX + "wordDict.txt"
WORDDICT_MD5 = "ea7fb7d4c75cc6254716f0177a506baa"
VERBDICT_URL = URL_PREFIX + "verbDict.txt"
VERBDICT_MD5 = "0d2977293bbb6cbefab5b0f97db1e77c"
TRGDICT_URL = URL_PREFIX + "targetDict.txt"
TRGDICT_MD5 = "d8c7f03ceb5fc2e5a0fa7503a4353751"
EMB_URL = URL_PREFIX + "emb"
EMB_MD5 = "bf436eb0faa1f6f9103017f8be57cdb7"

FOLDER = "conll05st"
WORDS_FILE = "test.wsj/words/test.wsj.words.gz"
PROPS_FILE = "test.wsj/props/test.wsj.props.gz"
UNK_IDX = 0
BRACKETS = re.compile(rb"(?:\(([^*]+))?\*(\))?")


def cached(url: str) -> str:
    return common.cached(url, FOLDER, "conll05")


def read_dicts() -> list[dict[bytes, int]]:
    paths = map(cached, (WORDDICT_URL, VERBDICT_URL, TRGDICT_URL))
    return [vocabulary.by_position(lines_of(Path(path).read_bytes())) for path in paths]


def get_dict() -> tuple[dict[str, int], ...]:
    """The ids of the words, of the verbs and of the labels."""
    return tuple(map(vocabulary.for_caller, read_dicts()))


def get_embedding() -> str:
    """The path of the trained word vectors."""
    return cached(EMB_URL)


def bio_labels(column: list[bytes]) -> list[bytes]:
    """Turns "(A0*", "*", "*)", "*" into B-A0, I-A0, I-A0, O."""
    labels, role = [], None
    for cell in column:
        if not (found := BRACKETS.fullmatch(cell)):
            raise ValueError(f"'{cell.decode(errors='replace')}' is not a role's bracket")
        role = found[1] or role
        labels.append((b"B-" if found[1] else b"I-") + role if role else b"O")
        role = None if found[2] else role
    return labels


def propositions(path: str) -> Iterator[tuple[list[bytes], bytes, list[bytes]]]:
    """A sentence's words, one of its predicates, and the labels for that."""
    words, props = (
        lines_of(decompressed(data).rstrip()) for data in tar_files(path, WORDS_FILE, PROPS_FILE)
    )
    if len(words) != len(props):
        raise ValueError(f"it has {len(words)} lines of words, but {len(props)} of propositions")
    lines = [(word.strip(), *cells.split()) for word, cells in zip(words, props, strict=True)]
    for is_sentence, group in itertools.groupby(lines, lambda line: len(line) > 1):
        if not is_sentence:
            continue
        rows = list(group)
        predicates = [row[1] for row in rows if row[1] != b"-"]
        sentence = [row[0] for row in rows]
        if len({len(row) for row in rows}) > 1 or len(predicates) < len(rows[0]) - 2:
            text = b" ".join(sentence).decode(errors="replace")
            raise ValueError(f"the sentence '{text}' lacks a column or a predicate")
        for column in range(2, len(rows[0])):
            yield sentence, predicates[column - 2], bio_labels([row[column] for row in rows])


def id_of(word: bytes, ids: dict[bytes, int], file: str) -> int:
    if word not in ids:
        raise ValueError(f"'{word.decode(errors='replace')}' is not in {file}")
    return ids[word]


def test() -> Reader:
    """The training set is not free, so the book trains on this."""
    path = cached(DATA_URL)
    word_ids, verb_ids, label_ids = read_dicts()

    def samples() -> Iterator[tuple[list[int], ...]]:
        with reading(path):
            for words, predicate, labels in propositions(path):
                verb, count = labels.index(b"B-V"), len(words)
                context = [b"bos", b"bos", *words, b"eos", b"eos"][verb : verb + 5]
                yield (
                    [word_ids.get(word, UNK_IDX) for word in words],
                    *([word_ids.get(word, UNK_IDX)] * count for word in context),
                    [id_of(predicate, verb_ids, "verbDict.txt")] * count,
                    [int(abs(place - verb) <= 2) for place in range(count)],
                    [id_of(label, label_ids, "targetDict.txt") for label in labels],
                )

    return samples


def fetch() -> None:
    common.download(WORDDICT_URL, FOLDER, WORDDICT_MD5)
    common.download(VERBDICT_URL, FOLDER, VERBDICT_MD5)
    common.download(TRGDICT_URL, FOLDER, TRGDICT_MD5)
    common.download(EMB_URL, FOLDER, EMB_MD5)
    common.download(DATA_URL, FOLDER, DATA_MD5)
