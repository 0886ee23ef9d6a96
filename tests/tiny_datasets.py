"""Writes small files in the real formats of paddle.v2's data sets.

Each maker takes the cache's root, `cache_in(home)`. By default it writes data that a model can
learn. A program finds the files if its HOME is `home`.
"""

import gzip
import io
import itertools
import random
import struct
import tarfile
import zipfile

import numpy as np


def cache_in(home):
    return home / ".cache/paddle/dataset"


def as_bytes(contents):
    return contents.encode() if isinstance(contents, str) else contents


def write(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(contents))
    return path


def write_tar(path, members):
    """A gzipped tar of a dict's names and contents, after an entry for the first one's folder."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz", compresslevel=1) as archive:
        folder = tarfile.TarInfo(next(iter(members)).rpartition("/")[0] or ".")
        folder.type = tarfile.DIRTYPE
        archive.addfile(folder)
        for name, contents in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(contents))
            archive.addfile(member, io.BytesIO(as_bytes(contents)))
    return write(path, packed.getvalue())


def lines(items):
    return "".join(f"{item}\n" for item in items)


def pictures(count, classes, size):
    """Rows of bytes, each a noisy copy of its class's pattern, and their classes."""
    rng = np.random.default_rng(size)
    patterns = np.repeat(rng.integers(0, 200, (classes, size // 16)), 16, axis=1)
    labels = np.arange(count) % classes
    return (patterns[labels] + rng.integers(0, 56, (count, size))).astype(np.uint8), labels


def mnist(root, train=100, test=20):
    """Returns the pixels and the labels, those for training first."""
    images, labels = pictures(train + test, 10, 784)
    for name, rows in ("train", slice(train)), ("t10k", slice(train, None)):
        count = len(labels[rows])
        for kind, header, values in [
            ("images-idx3", (0x803, count, 28, 28), images[rows]),
            ("labels-idx1", (0x801, count), labels[rows].astype(np.uint8)),
        ]:
            data = struct.pack(f">{len(header)}I", *header) + values.tobytes()
            write(root / f"mnist/{name}-{kind}-ubyte.gz", gzip.compress(data, 1))
    return images, labels


def python2_pickle(value):
    """As Python 2's cPickle wrote dicts, lists, integers, strings and uint8 arrays."""

    def code(item):
        if isinstance(item, str | bytes):
            return b"T" + struct.pack("<I", len(as_bytes(item))) + as_bytes(item)
        if isinstance(item, int):
            return b"J" + struct.pack("<i", item)
        if isinstance(item, dict):
            return b"}(" + b"".join(code(k) + code(v) for k, v in item.items()) + b"u"
        if isinstance(item, list):
            return b"](" + b"".join(map(code, item)) + b"e"
        empty = b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\0\x85U\1b\x87R"
        shape = b"(" + b"".join(map(code, item.shape)) + b"t"
        dtype = b"cnumpy\ndtype\nU\2u1K\0K\1\x87R(K\3U\1|NNN" + code(-1) * 2 + b"K\0tb"
        return empty + b"(K\1" + shape + dtype + b"\x89" + code(item.tobytes()) + b"tb"

    return b"\x80\2" + code(value) + b"."


def cifar(root, classes=10, train=40, test=10):
    """CIFAR-10 or CIFAR-100. Returns the pixels and the labels, those for training first."""
    images, labels = pictures(train + test, classes, 3072)

    def batch(first, end):
        own = labels[first:end].tolist()
        coarse = {"coarse_labels": [label // 5 for label in own], "fine_labels": own}
        names = [f"image_{number}.png" for number in range(first, end)]
        fields = {"data": images[first:end], "batch_label": "a batch", "filenames": names}
        return python2_pickle(fields | ({"labels": own} if classes == 10 else coarse))

    meta = python2_pickle({"label_names": [f"class {number}" for number in range(classes)]})
    if classes == 10:
        folder = "cifar-10-batches-py"
        members = {"data_batch_2": batch(0, train // 2), "test_batch": batch(train, train + test)}
        members |= {"batches.meta": meta, "data_batch_1": batch(train // 2, train)}
    else:
        folder = "cifar-100-python"
        members = {"train": batch(0, train), "test": batch(train, train + test), "meta": meta}
    members = {f"{folder}/{name}": contents for name, contents in members.items()}
    write_tar(root / f"cifar/cifar-{classes}-python.tar.gz", members)
    return images, labels


def uci_housing(root, count=100):
    """Returns the rows. The price is linear in the features."""
    features = np.random.default_rng(0).uniform(0, 10, (count, 13)).round(2)
    rows = np.column_stack([features, (features @ np.linspace(-1, 1, 13) + 22).round(2)])
    text = lines(" ".join(f"{number:7.2f}" for number in row) for row in rows)
    write(root / "uci_housing/housing.data", text)
    return rows


def imdb(root, reviews=None):
    """`reviews` has a list of texts for each folder, such as "train/pos"."""
    rng = random.Random(0)

    def review(*opinions):
        return " ".join(rng.choices([*opinions, "the", "film", "was"], k=rng.randint(20, 40))) + "!"

    reviews = reviews or {
        f"{part}/{kind}": [review(*opinions) for _ in range(count)]
        for part, count in (("test", 8), ("train", 32))
        for kind, opinions in (("neg", ["Dull,", "bad"]), ("pos", ["Fine,", "good"]))
    }
    members = {
        f"aclImdb/{folder}/{number}_5.txt": text
        for folder, texts in reviews.items()
        for number, text in enumerate(texts)
    }
    write_tar(root / "imdb/aclImdb_v1.tar.gz", members | {"aclImdb/train/urls_pos.txt": "none"})


def imikolov(root, train=None, valid=None):
    """Each is a list of sentences. By default their words go round in a circle."""
    words = "one two three four five six seven".split() * 2
    circles = [" ".join(words[first % 7 : first % 7 + 7]) for first in range(70)]
    members = {
        f"./simple-examples/data/ptb.{name}.txt": lines(f" {line} " for line in sentences)
        for name, sentences in [
            ("test", ["unread"]),
            ("train", train or circles),
            ("valid", valid or circles[:7]),
        ]
    }
    write_tar(root / "imikolov/simple-examples.tgz", members)


MOVIES = [
    "1::The Long Road (1995)::Drama|Comedy",
    "2::Café Road (Route du Café) (1990)::Comedy",
    "5::A Short Night (2000)::Thriller|Action|Drama",
]
USERS = ["1::F::1::10::48067", "2::M::56::16::70072", "3::M::25::0::55117-1234"]


def movielens(root, count=180):
    """Returns the ratings as (user, movie, stars)."""
    pairs = itertools.islice(itertools.cycle(itertools.product([1, 2, 3], [1, 2, 5])), count)
    ratings = [(user, movie, min(5, user + movie // 2)) for user, movie in pairs]
    rated = [f"{user}::{movie}::{stars}::978300760" for user, movie, stars in ratings]
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, records in ("movies", MOVIES), ("ratings", rated), ("users", USERS):
            archive.writestr(f"ml-1m/{name}.dat", lines(records).encode("latin-1"))
    write(root / "movielens/ml-1m.zip", packed.getvalue())
    return ratings


SENTENCES = [
    [
        "Cats - * (A0*",
        "that - * *",
        "purr purr (V*) *",
        "softly - (AM*) *)",
        "chase chase * (V*)",
        "mice - * (A1*)",
    ],
    ["Yes -"],
    ["Chase chase (V*)", "the - (A1*", "mice - *)"],
]
CONLL_WORDS = "<unk> bos eos Cats that purr chase mice the Chase".split()
CONLL_VERBS = ["purr", "chase"]
CONLL_LABELS = "B-A0 I-A0 B-A1 I-A1 B-AM I-AM B-V I-V O".split()


def conll05(root, sentences=None, width=32):
    """A sentence is a list of lines, each a word and then its columns of the props file."""
    rows = [line.partition(" ") for each in sentences or SENTENCES * 10 for line in [*each, ""]]
    members = {
        f"conll05st-release/test.wsj/{kind}/test.wsj.{kind}.gz": gzip.compress(
            lines(row[column].replace(" ", "\t  ") for row in rows).encode()
        )
        for kind, column in (("props", 2), ("words", 0))
    }
    folder = root / "conll05st"
    write_tar(folder / "conll05st-tests.tar.gz", members)
    for name, words in ("word", CONLL_WORDS), ("verb", CONLL_VERBS), ("target", CONLL_LABELS):
        write(folder / f"{name}Dict.txt", lines(words))
    vectors = np.random.default_rng(0).normal(size=(len(CONLL_WORDS), width)).astype("<f4")
    write(folder / "emb", struct.pack("<iIQ", 0, 4, vectors.size) + vectors.tobytes())


FRENCH = "<s> <e> <unk> un deux trois zéro".split()
ENGLISH = "<s> <e> <unk> one two three zero".split()


def wmt14(root, pairs=None):
    """`pairs` are the training lines. By default they translate word by word."""
    numbers = [each for count in (1, 2, 3) for each in itertools.product(range(3, 7), repeat=count)]
    counted = [
        "\t".join(" ".join(words[i] for i in each) for words in (FRENCH, ENGLISH))
        for each in numbers
    ]
    members = {"src.dict": FRENCH, "train/train": pairs or counted, "trg.dict": ENGLISH}
    members |= {"test/test": counted[::7], "gen/gen": counted[3::7]}
    write_tar(root / "wmt14/wmt14.tgz", {f"wmt14/{k}": lines(v) for k, v in members.items()})


def image_file(pixels, format="PNG", **options):
    """The contents of a file with these RGB or grey pixels."""
    from PIL import Image

    Image.fromarray(pixels).save(packed := io.BytesIO(), format, **options)
    return packed.getvalue()


def flowers(root):
    """Image n of 6 has the class n − 1, and the plain colour (40 n, 100, 0) in RGB."""
    from scipy.io import savemat

    members = {
        f"jpg/image_{n:05}.jpg": image_file(np.full((8, 9, 3), (40 * n, 100, 0), np.uint8), "JPEG")
        for n in (3, 1, 6, 2, 5, 4)
    }
    folder = write_tar(root / "flowers/102flowers.tgz", members).parent
    savemat(folder / "imagelabels.mat", {"labels": np.arange(1, 7, dtype=np.uint8)})
    savemat(folder / "setid.mat", {"tstid": [1, 2, 3], "trnid": [4, 5], "valid": [6]})


def mq2007(root, queries=((0, 2, 1, 2), (0, 0), (1, 0))):
    """`queries` has each one's relevances. Feature 1 is the relevance, and 2 the line's number."""
    documents = [(query, each) for query, relevances in enumerate(queries) for each in relevances]
    rest = " ".join(f"{number}:0.500000" for number in range(3, 47))
    text = "".join(
        f"{relevance} qid:{query} 1:{relevance} 2:{line} {rest} #docid = GX{line} inc = 1\r\n"
        for line, (query, relevance) in enumerate(documents)
    )
    for name in "train.txt", "test.txt":
        write(root / "MQ2007/MQ2007/MQ2007/Fold1" / name, text)
