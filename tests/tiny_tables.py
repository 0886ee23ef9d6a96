"""Makes the project of conftest.py read its samples from CSV files."""

import gzip
import random

TREES = ["ash", "elm", "oak"]
SOURCES = """\
define_table_sources("trees-*.csv.gz", "test.csv", shuffle=False, columns={
    "x": as_numbers("a", ..., "c"), "word": as_class("word"), "label": as_class("tree")})"""
PROVIDER_SOURCES = (
    'define_py_data_sources2("train.list", "test.list", module="provider", obj="process")'
)


def as_csv(entry):
    """The samples of the project's provider."""
    rng, text = random.Random(entry), "tree,a,b,c,word\n"
    for _ in range(12):
        label = rng.randrange(3)
        x = [str(rng.randint(-8, 8) / 8 + (axis == label)) for axis in range(3)]
        text += f"{TREES[label]},{','.join(x)},{rng.randrange(50)}\n"
    return text


def use_tables(project):
    for entry in ("north", "south"):
        (project.folder / f"trees-{entry}.csv.gz").write_bytes(
            gzip.compress(as_csv(entry).encode())
        )
    project.write("test.csv", as_csv("west"))
    project.edit(PROVIDER_SOURCES, SOURCES)
