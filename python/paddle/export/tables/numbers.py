"""Encodes numbers and dates as dense rows, as paddle/data/tables/DenseEncoder.cpp does."""

import math

import numpy as np
from onnx import TensorProto

from paddle.config.state import Message
from paddle.export.tables.calendar import Dates
from paddle.export.tables.expression import Expression
from paddle.export.tables.standardization import scales_of


def fillers_of(column: Message) -> list[float] | None:
    declared = column.declared
    if declared.missing_is_median or declared.missing_is_flagged or declared.kind == declared.DATE:
        return [scaling.median for scaling in column.scalings]
    if declared.missing_is_mean:
        return [*column.means]
    return [declared.missing] if declared.HasField("missing") else None


def columns_of(x: Expression, indices: list[int]) -> Expression:
    return x.graph.Gather(x, indices, axis=1)


def clamped(x: Expression, least: object, most: object) -> Expression:
    return x.graph.Min(x.graph.Max(x, least), most)


def robustly_scaled(x: Expression, scalings: list[Message]) -> Expression:
    factors = [1 / each.spread if each.spread > 0 else 0.0 for each in scalings]
    z = clamped((x - [each.median for each in scalings]) * factors, -1e100, 1e100)
    return z / x.graph.Sqrt(z * z / 9.0 + 1.0)


def normal_scores(x: Expression, scalings: list[Message]) -> Expression:
    """Interpolates from the last quantile that x has reached."""
    g, most = x.graph, max(len(each.quantiles) for each in scalings)
    quantiles = np.full((len(scalings), most), np.inf)
    scores, slopes = np.zeros((2, len(scalings), most))
    for i, each in enumerate(scalings):
        count = len(each.quantiles)
        quantiles[i, :count], scores[i, :count] = each.quantiles, each.normal_scores
        slopes[i, : count - 1] = np.diff(each.normal_scores) / np.diff(each.quantiles)
    x = g.Max(x, quantiles[:, 0])
    reached = g.ReduceSum((g.Unsqueeze(x, [2]) >= quantiles).to_int(), [2], keepdims=0)
    at = reached + (np.arange(len(scalings)) * most - 1)
    start, score, slope = (g.of(table.ravel())[at] for table in (quantiles, scores, slopes))
    return score + (x - start) * slope


def scaled(x: Expression, column: Message) -> Expression:
    declared = column.declared
    if declared.scale == declared.ROBUST:
        return robustly_scaled(x, column.scalings)
    if declared.scale == declared.QUANTILE:
        return normal_scores(x, column.scalings)
    return (x - [*column.means]) / scales_of(column) if declared.standardize else x


def encoded_numbers(x: Expression, column: Message) -> list[Expression]:
    """The parts of the rows, from float64 [batch, column] with NaN for a missing value."""
    g, declared, is_missing = x.graph, column.declared, ~x.equals(x)
    if fillers := fillers_of(column):
        x = is_missing.where(fillers, x)
    problem = f"data layer '{declared.layer}' has a number that is missing or not finite"
    x += g.of(0).checked(~(g.Abs(x) <= float(np.finfo(np.float32).max)), problem).to_real()
    parts = [scaled(x, column)]
    bins = [
        (i, low, high)
        for i, scaling in enumerate(column.scalings)
        for low, high in zip(scaling.bin_edges, scaling.bin_edges[1:], strict=False)
    ]
    if bins:
        indices, lows, highs = zip(*bins, strict=True)
        shares = (columns_of(x, [*indices]) - lows) / np.subtract(highs, lows)
        parts.append(clamped(shares, 0.0, 1.0))
    flagged = [i for i, scaling in enumerate(column.scalings) if scaling.has_missing]
    if declared.missing_is_flagged and flagged:
        parts.append(columns_of(is_missing.to_real(), flagged))
    return parts


def encoded_dates(dates: Dates, column: Message) -> list[Expression]:
    """The same from dates, which are listed row by row."""
    g, scalings, count = dates.day.graph, column.scalings, len(column.scalings)
    times = dates.unix_time.reshape(-1, count)
    within = clamped(times, [each.min for each in scalings], [each.max for each in scalings])
    parts = encoded_numbers(times.equals(times).where(within, times), column)
    cycles = [
        8 * i + place
        for i, scaling in enumerate(scalings)
        for place in range(8)
        if (scaling.varies_in_date if place < 6 else scaling.varies_in_time)
    ]
    if cycles:
        shares = g.concat(*(share.reshape(-1, 1, 1) for share in dates.shares()), axis=1)
        waves = g.Sin(shares * (2 * math.pi) + [0, math.pi / 2])
        waves = dates.is_missing.reshape(-1, 1, 1).where(0.0, waves)
        parts.append(columns_of(waves.reshape(-1, 8 * count), cycles))
    return parts


def dense_rows(parts: list[Expression]) -> Expression:
    g = parts[0].graph
    return g.Cast(g.concat(*parts, axis=1), to=TensorProto.FLOAT)
