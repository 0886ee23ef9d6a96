"""A made-up table with every kind of column, and rows with the spellings that people use."""

import csv
import io
import json
import random
import subprocess
from pathlib import Path

import numpy as np
from conftest import PADDLE

CARRIERS = ["UA", "Delta", "Éire", "日本", "12", "Straße"]
WORDS = "snow in Chicago on time late crew café naïve 東京 ガス ☃ 한국어 việt x9".split()
# The hash has a formula of its own for each of these lengths.
WORDS += [
    "w" + "abcdefg"[size % 7] * (size - 1)
    for size in (3, 4, 8, 9, 16, 17, 33, 97, 128, 129, 145, 240)
]

DATES = """
2024-01-31|2024-02-29T23:59:59Z|2024-03-01 06:05:07.250+01:00|2024/3/1 6:05|2023-12-31 24:00
1/2/2024|02/01/24 5:30 PM|12/31/2023 12:01 a.m.|3 Feb 2024|February 3rd, 2024 at 5pm|Sept 2024
Sat, 03 Feb 2024 10:00:00 -0500|Sat Feb 3 10:00:00 PST 2024|02JAN2024:10:30:00|2024年2月3日|2024
2024-02|02.2024|20240203|20240203.0|20240203T1015|20240203101500|1706954400|1706954400123|14:30
1706954400.5|1969-07-20 20:17 GMT+1|1900-03-01|2100-12-31||NA|NaT|0000-00-00 00:00:00
""".strip().replace("\n", "|").split("|")  # fmt: skip
ODD_CARRIERS = [
    "ua",
    " Delta ",
    "E\u0301IRE",
    "ＵＡ",
    "12.0",
    "STRASSE",
    "new",
    "",
    "NA",
    "Na",
    "?",
]
ODD_REMARKS = [
    "",
    "SNOW, snow—and\tsnow!",
    "Cafe\u0301 nai\u0308ve ｶﾞｽ ﬁn ½ vie\u0323\u0302t viê\u0323t",
    "\u1112\u1161\u11ab국어 ☃☃ 😀 la\u00adte",
    "x9 9x <unk> \ue000",
]


def training_rows(count=60, seed=1):
    rng = random.Random(seed)
    return [
        {
            "distance": "" if i % 9 == 4 else str(rng.randrange(100, 3000)),
            "seats": str(rng.choice([50, 50, 120, 180])),
            "carrier": "" if i % 11 == 5 else rng.choice(CARRIERS) if i else "once",
            "departure": ""
            if i % 13 == 7
            else f"{i % 12 + 1}/{rng.randint(13, 28)}/2024 {i % 24}:{rng.randint(10, 59)}",
            "remark": " ".join(rng.choices(WORDS, k=rng.randrange(6))),
            "late": rng.choice(["no", "yes"]),
            "delay": str(rng.randrange(900, 1100)),
        }
        for i in range(count)
    ]


def untidy_rows():
    rows = training_rows(len(DATES), seed=2)
    for column, cells in [("departure", DATES), ("carrier", ODD_CARRIERS), ("remark", ODD_REMARKS)]:
        for row, cell in zip(rows, cells, strict=False):
            row[column] = cell
    rows[0]["distance"], rows[1]["distance"], rows[2]["seats"] = "-5", "1e9", "77"
    rows[-1]["remark"] = " ".join(WORDS)
    return rows


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def write_rows(project, name, rows):
    (project.folder / name).write_bytes(as_csv(rows).encode())


# Each data layer's mapping and size.
INPUTS = {
    "standard": ('as_numbers("distance", "seats", standardize=True, missing="mean")', None),
    "robust": ('as_numbers("distance", "seats", scale="robust", bins=4, missing="flag")', None),
    "quantile": ('as_numbers("distance", "seats", scale="quantile", missing=0)', None),
    "when": ('as_date("departure", bins=3)', None),
    "parts": (
        'as_date_parts("departure", parts="year month day weekday hour minute calendar_week '
        'calendar_day calendar_hour".split())',
        None,
    ),
    "category": ('as_category("carrier", min_count=2)', None),
    "categories": ('as_categories("seats", "carrier")', None),
    "hashed": ('as_categories("carrier", "departure", buckets=1009)', None),
    "class": ('as_class("carrier")', None),
    "bag": ('as_word_bag("remark", "carrier")', None),
    "ngrams": ('as_word_bag("remark", "carrier", ngrams=3, chars=(2, 4))', 1024),
    "hashed_words": ('as_word_sequence("remark")', 101),
    "words": ('as_word_sequence("remark", start=True, end=True)', None),
    "spaces": ('as_word_sequence("remark", split="spaces")', None),
    "chars": ('as_word_sequence("carrier", split="chars")', None),
}


def config_for(layers):
    """Each input has an output of its own, which shows any change in it."""
    columns = ", ".join(f"{layer!r}: {INPUTS[layer][0]}" for layer in layers)
    lines = [
        "from paddle.trainer_config_helpers import *",
        f"columns = {{{columns}, 'late': as_class('late'), 'delay': as_target('delay')}}",
        "define_table_sources('train.csv', None, columns)",
        "settings(batch_size=20, learning_rate=1e-6)",
        "wide, features = ParamAttr(initial_std=1), []",
    ]
    for layer in layers:
        mapping, size = INPUTS[layer]
        x = f"data_layer({layer!r}, {size})"
        if mapping.startswith(("as_word_sequence", "as_category(", "as_class")):
            x = f"embedding_layer({x}, 3, param_attr=wide)"
        if mapping.startswith("as_word_sequence"):
            x = f"pooling_layer(recurrent_layer({x}), SumPooling())"
        lines.append(f"features += [fc_layer({x}, 2, LinearActivation(), 'of_{layer}')]")
    lines += [
        "scores = fc_layer(features, 2, SoftmaxActivation(), 'scores')",
        "guess = fc_layer(features, 1, LinearActivation(), 'guess')",
        "outputs(classification_cost(scores, data_layer('late')),",
        "        square_error_cost(guess, data_layer('delay')))",
    ]
    return "\n".join(lines)


def train(project, layers):
    write_rows(project, "train.csv", training_rows())
    write_rows(project, "new.csv", untidy_rows())
    project.write("config.py", config_for(layers))
    project.train("--num_passes=1")


def predictions(project, *flags, model="out"):
    """An array for each output layer."""
    flags = [f"--model_dir={model}", "--input=new.csv", "--format=jsonl", "--top_k=0", *flags]
    done = project.run("predict", *flags)
    assert done.returncode == 0, done.stderr
    records = [json.loads(line).values() for line in done.stdout.splitlines()]
    return [np.reshape(column, (len(records), -1)) for column in zip(*records, strict=True)]


def raw_feed(session, rows):
    feed = {}
    for port in session.get_inputs():
        cells = [row[port.name.removesuffix(".text")] for row in rows]
        is_text = port.type == "tensor(string)"
        feed[port.name] = np.array(cells if is_text else [float(x or "nan") for x in cells])
    return feed


def compile_c(source, program):
    build = Path(PADDLE).parent.parent
    options = ["-std=c99", "-Wall", "-Werror", f"-I{build}/include", source, "-o", program]
    library = [f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lpaddle_capi_shared"]
    subprocess.check_call(["cc", *options, *library])
