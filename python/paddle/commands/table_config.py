"""Writes the config for a table, from the types of its columns."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from paddle.commands.column_types import Column, Type, literal
from paddle.config.state import Message

LINE_LENGTH = 100
MAX_LISTED = 100  # With more columns, those of a type share a data layer.
MIN_ROWS_TO_HOLD_OUT = 50
MAX_CACHED_VALUES = 50_000_000
SAMPLES_BETWEEN_SAVES = 200_000
WIDTH = 128
# For about half a minute of one core: samples * members * inputs of the hidden layers.
WORK = 1.5e9
MEMBERS = 4
MAX_NETWORKS = 4

TEMPLATE = '''\
"""Written by `paddle new`. It trains as it stands; `paddle help NAME` explains each helper."""

from paddle.trainer_config_helpers import *

# For each data layer, the column that fills it.
{options}features = {{
{features}
}}
{left_out}columns = features | {{"label": {label}}}  # {label_reason}
{holdout_note}
define_table_sources({source})

passes = get_config_arg("passes", int, {plan.passes})
run_settings(num_passes=passes, {stopping}saving_period={saving_period}, keep_last=1)
settings(
    batch_size={plan.batch_size},
    learning_method=AdamWOptimizer(weight_decay={plan.weight_decay}, beta2=0.95),
    learning_rate=get_config_arg("lr", float, 0.01),{schedule}
    warmup_samples={warmup},
    model_average=ModelAverage({average_window}, max_average_window=10000),
)

label = data_layer("label")
{output} = tabular_network(
    name="{output}",
    input=[data_layer(name) for name in features],
    size=label.size,{for_classes}
    embedding_size={plan.embedding_size},
    width=get_config_arg("width", int, {width}),
    num_members={plan.members},
    num_networks={plan.networks},
)
{evaluators}
outputs(ensemble_cost({output}, label))
'''

# Classes keep a constant rate and a long average, which leaves their probabilities less extreme.
COSINE_SCHEDULE = """
    learning_rate_schedule="cosine",
    learning_rate_decay_a=passes * {rows},  # The samples over which the rate falls to 0."""

FOR_CLASSES = """
    act=SoftmaxActivation(),
    drop_rate=0.2,
    initial_scale={scale},"""


@dataclass(frozen=True)
class Plan:
    """How to train, from the size of the table."""

    holdout: float | None
    rows: int  # That are trained on.
    passes: int
    batch_size: int
    weight_decay: float
    initial_scale: int  # For classes.
    bins: int | None
    min_count: int
    embedding_size: int
    members: int
    networks: int
    caches: bool


def rounded(number: float) -> float:
    return float(f"{number:.2g}")


def choose_holdout(table: Message) -> float | None:
    """Identical rows stay on one side, so it is the distinct ones that count."""
    if table.distinct_rows < max(MIN_ROWS_TO_HOLD_OUT, min(table.rows / 4, 1000)):
        return None
    return 0.2 if table.distinct_rows < 200 else 0.1 if table.rows < 20_000 else 0.05


def make_plan(table: Message, features: Sequence[Column]) -> Plan:
    holdout = choose_holdout(table)
    rows = max(1, int(rounded(table.rows * (1 - (holdout or 0)))))
    passes = min(max(round(3200 / math.sqrt(rows)), 5), 120)
    batch_size = 64 if rows < 2000 else 128 if rows < 20_000 else 256 if rows < 500_000 else 1024

    weights = {Type.DATE: 5, Type.TEXT: 16, Type.SPARSE: 16}
    count = sum(weights.get(column.type, 1) for column in features)
    # The fewer rows there are for each column, the sooner a network overfits.
    weight_decay = rounded(min(max(40 * count / rows, 0.05), 1))
    initial_scale = 6 if rows >= 100 * count else 2
    embedding_size = 8 if count > 32 and len(features) <= MAX_LISTED else 16
    embedded = count * embedding_size if len(features) <= MAX_LISTED else 512
    affordable = WORK / (rows * passes * (embedded + WIDTH))
    members = MEMBERS if affordable >= 3 else 2
    networks = min(max(int(affordable / MEMBERS), 1), MAX_NETWORKS)

    numbers = sum(column.type is Type.NUMBER for column in features)
    bins = 32 if len(features) <= MAX_LISTED else 8 if numbers <= 256 else None
    values = count + numbers * (bins or 0)
    for column in features:
        if column.type in (Type.TEXT, Type.SPARSE):
            values += 2 * column.statistics.words // column.statistics.distinct
    min_count = max(3, rows // 8000)
    caches = table.rows * values < MAX_CACHED_VALUES
    return Plan(
        holdout,
        rows,
        passes,
        batch_size,
        weight_decay,
        initial_scale,
        bins,
        min_count,
        embedding_size,
        members,
        networks,
        caches,
    )


def mappings(type: Type, columns: str, plan: Plan) -> list[tuple[str, str]]:
    """For each data layer that these columns fill: the end of its name, and the call."""
    rare = f"min_count={plan.min_count}"
    if type is Type.DATE:
        return [
            ("", f"as_date({columns}, bins=32)"),
            ("_parts", f"as_date_parts({columns}, parts=parts, {rare})"),
        ]
    calls = {
        Type.NUMBER: f"as_numbers({columns}, **number)",
        Type.CATEGORY: f"as_categories({columns}, {rare})",
        Type.TEXT: f"as_word_bag({columns}, {rare})",
        Type.SPARSE: f"as_sparse({columns})",
    }
    return [("", calls[type])]


def shared_options(features: Sequence[Column], plan: Plan) -> Iterator[str]:
    types = {column.type for column in features}
    if Type.NUMBER in types:
        bins = f'"bins": {plan.bins}, ' if plan.bins else ""
        yield f'number = {{"scale": "robust", {bins}"missing": "flag"}}\n'
    if Type.DATE in types:
        yield 'parts = ["month", "weekday", "hour", "calendar_day"]\n'


def layer_name(wanted: str, taken: set[str]) -> str:
    """Plain enough for a log, a diagram or an ONNX input."""
    name = stem = re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_")[:40] or "column"
    if name.startswith(("scores", "prediction")):  # The network's layers.
        name = stem = f"column_{stem}"
    for number in itertools.count(2):
        if name not in taken:
            break
        name = f"{stem}_{number}"
    taken.add(name)
    return name


def listed_features(features: Sequence[Column], plan: Plan) -> Iterator[str]:
    taken = {"label"}
    for column in features:
        wanted = column.statistics.name or f"column_{column.position}"
        for suffix, call in mappings(column.type, literal(column.reference), plan):
            comment = "" if suffix else f"  # {column.reason}"
            yield f'    "{layer_name(wanted + suffix, taken)}": {call},{comment}'


def as_ranges(columns: Sequence[Column]) -> Iterator[str]:
    for _, run in itertools.groupby(enumerate(columns), lambda pair: pair[1].position - pair[0]):
        names = [literal(column.reference) for _, column in run]
        yield ", ".join(names if len(names) < 4 else [names[0], "...", names[-1]])


def wrapped(items: Iterator[str], indent: str) -> str:
    """Unlike textwrap, it never breaks within an item."""
    lines = [""]
    for item in items:
        if lines[-1] and len(indent + lines[-1] + item) + 2 > LINE_LENGTH:
            lines.append("")
        lines[-1] += f"{item}, "
    return "\n".join(indent + line.rstrip() for line in lines)


def grouped_features(features: Sequence[Column], plan: Plan) -> Iterator[str]:
    for type in Type:
        if group := [column for column in features if column.type is type]:
            names = f"[\n{wrapped(as_ranges(group), ' ' * 8)}\n    ]"
            yield f"    # {len(group):,} column{'s' * (len(group) > 1)} of {type.value}"
            for suffix, call in mappings(type, names, plan):
                yield f'    "{type.value}{suffix}": {call},'


def left_out_lines(columns: Sequence[Column]) -> Iterator[str]:
    left_out = [column for column in columns if column.type is Type.LEFT_OUT]
    for reason in dict.fromkeys(column.reason for column in left_out):
        names = wrapped(as_ranges([each for each in left_out if each.reason == reason]), "#   ")
        yield f"# Left out as {reason}:\n{names.removesuffix(',')}\n"


def holdout_note(features: Sequence[Column], plan: Plan) -> str:
    if plan.holdout is None:
        return "# There are too few different rows to hold some out, so nothing is tested."
    note = "# The held-out rows choose the best pass, and when to stop."
    for column in features:
        if column.type is Type.DATE:
            by_time = f"holdout({plan.holdout}, by_time={literal(column.reference)})"
            return f"{note} To judge a forecast,\n# write {by_time}."
    return note


def evaluators(label: Column) -> str:
    if label.type is Type.TARGET:
        return "regression_evaluator(prediction, label)"
    error = 'classification_error_evaluator(scores, label, name="error")'
    auc = 'auc_evaluator(scores, label, name="auc")'
    return f"{error}\n{auc}" if label.statistics.distinct == 2 else error


def config_text(
    table: Message, columns: Sequence[Column], path: str, dialect: dict[str, object]
) -> str:
    """`dialect` has further arguments of `define_table_sources`."""
    label = columns[table.label]
    has_classes = label.type is Type.CLASS
    features = [
        column for column in columns if column is not label and column.type is not Type.LEFT_OUT
    ]
    plan = make_plan(table, features)
    describe = listed_features if len(features) <= MAX_LISTED else grouped_features
    source = [literal(path), f"holdout({plan.holdout})" if plan.holdout else "None", "columns"]
    keywords = dialect | ({"cache": True} if plan.caches else {})
    source += [f"{name}={literal(value)}" for name, value in keywords.items()]
    return TEMPLATE.format(
        options="".join(shared_options(features, plan)),
        features="\n".join(describe(features, plan)),
        left_out="".join(left_out_lines(columns)),
        label=f"{'as_class' if has_classes else 'as_target'}({literal(label.reference)})",
        label_reason=label.reason,
        holdout_note=holdout_note(features, plan),
        source=", ".join(source),
        plan=plan,
        stopping=f"patience={max(3, plan.passes // (3 if has_classes else 2))}, "
        if plan.holdout
        else "",
        saving_period=min(math.ceil(SAMPLES_BETWEEN_SAVES / plan.rows), plan.passes),
        schedule="" if has_classes else COSINE_SCHEDULE.format(rows=plan.rows),
        average_window=0.5 if has_classes else 0.2,
        warmup=int(rounded(plan.rows * plan.passes / 20)),
        output="scores" if has_classes else "prediction",
        for_classes=FOR_CLASSES.format(scale=plan.initial_scale) if has_classes else "",
        width=WIDTH,
        evaluators=evaluators(label),
    )
