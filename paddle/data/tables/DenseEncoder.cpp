#include "paddle/data/tables/DenseEncoder.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace paddle {
namespace {

int binsOf(const ColumnScaling& scaling) { return std::max(scaling.bin_edges_size() - 1, 0); }

bool hasFlag(const TableInput& declared, const ColumnScaling& scaling) {
  return declared.missing_is_flagged() && scaling.has_missing();
}

int cycleValuesOf(const ColumnScaling& scaling) {
  return (scaling.varies_in_date() ? 6 : 0) + (scaling.varies_in_time() ? 2 : 0);
}

/// Robust scaling with smooth clipping to (−3, 3), as in RealMLP (Holzmüller et al., 2024).
double robustlyScaled(double x, const ColumnScaling& scaling) {
  if (scaling.spread() <= 0) return 0;
  const double z = std::clamp((x - scaling.median()) / scaling.spread(), -1e100, 1e100);
  return z / std::sqrt(1 + z * z / 9);
}

double normalScore(double x, const ColumnScaling& scaling) {
  const auto& quantiles = scaling.quantiles();
  const auto& scores = scaling.normal_scores();
  const auto above = static_cast<int>(std::ranges::upper_bound(quantiles, x) - quantiles.begin());
  if (above == 0) return scores[0];
  if (above == quantiles.size()) return scores[above - 1];
  const double share = (x - quantiles[above - 1]) / (quantiles[above] - quantiles[above - 1]);
  return std::lerp(scores[above - 1], scores[above], share);
}

[[noreturn]] void failMissing(std::string_view cell) {
  fail("the value is missing ('{}'); missing=0 or missing=\"mean\" would fill it in", cell);
}

}  // namespace

bool needsMoments(const TableInput& declared) {
  return declared.standardize() || declared.missing_is_mean();
}

bool needsScalings(const TableInput& declared) {
  return declared.kind() == TableInput::DATE || declared.scale() != TableInput::UNSCALED ||
         declared.bins() > 0 || declared.missing_is_median() || declared.missing_is_flagged();
}

int64_t denseWidth(const InputSchema& schema) {
  int64_t width = schema.positions_size();
  for (const ColumnScaling& scaling : schema.scalings())
    width += binsOf(scaling) + hasFlag(schema.declared(), scaling) + cycleValuesOf(scaling);
  return width;
}

DenseEncoder::DenseEncoder(const InputSchema& schema)
    : declared_(schema.declared()),
      columns_(schema.positions_size()),
      scalings_(schema.scalings().begin(), schema.scalings().end()) {
  for (int i = 0; i < schema.positions_size(); ++i) {
    Column& column = columns_[i];
    if (declared_.standardize()) {
      column.shift = schema.means(i);
      if (schema.deviations(i) > 0) column.scale = 1 / schema.deviations(i);
    }
    if (declared_.has_missing()) column.filler = declared_.missing();
    if (declared_.missing_is_mean()) column.filler = schema.means(i);
    if (declared_.missing_is_median() || declared_.missing_is_flagged() ||
        declared_.kind() == TableInput::DATE)
      column.filler = scalings_[i].median();
  }
  int64_t next = std::ssize(columns_);
  for (size_t i = 0; i < scalings_.size(); ++i)
    columns_[i].firstBin = std::exchange(next, next + binsOf(scalings_[i]));
  for (size_t i = 0; i < scalings_.size(); ++i) {
    if (hasFlag(declared_, scalings_[i])) columns_[i].flag = next++;
  }
  for (size_t i = 0; i < scalings_.size(); ++i)
    columns_[i].firstCycle = std::exchange(next, next + cycleValuesOf(scalings_[i]));
}

void DenseEncoder::encode(const TableRow& row, size_t input, float* values) const {
  if (scalings_.empty()) return encodeLinearly(row, input, values);
  row.forEachCell(input, [&](size_t index, std::string_view cell) {
    if (declared_.kind() == TableInput::DATE)
      return encodeDate(index, parseDateOrMissing(cell, row.dateOrder(input, index)), values);
    const std::optional<double> number = parseNumberOrMissing(cell, row.decimal());
    if (!number && !columns_[index].filler) failMissing(cell);
    encodeNumber(index, number, values);
  });
}

// The fast path, for wide tables such as pixels.
void DenseEncoder::encodeLinearly(const TableRow& row, size_t input, float* values) const {
  const Decimal decimal = row.decimal();
  const Column* columns = columns_.data();
  const bool isScaled = declared_.standardize();
  row.forEachCell(input, [=](size_t index, std::string_view cell) {
    const int small = parseSmallInteger(cell);
    if (small >= 0 && !isScaled) {
      values[index] = static_cast<float>(small);
      return;
    }
    const Column& column = columns[index];
    double number = small >= 0 ? small : parseDecimalNumber(cell, decimal);
    if (!std::isfinite(static_cast<float>(number))) {
      const std::optional<double> formatted = parseNumberOrMissing(cell, decimal);
      if (!formatted && !column.filler) failMissing(cell);
      number = formatted ? *formatted : *column.filler;
    }
    values[index] = toFloat((number - column.shift) * column.scale);
  });
}

void DenseEncoder::encodeNumber(size_t index, std::optional<double> number, float* values) const {
  const Column& column = columns_[index];
  const ColumnScaling& scaling = scalings_[index];
  const double x = number.value_or(column.filler.value_or(0));
  switch (declared_.scale()) {
    case TableInput::UNSCALED: values[index] = toFloat((x - column.shift) * column.scale); break;
    case TableInput::ROBUST: values[index] = toFloat(robustlyScaled(x, scaling)); break;
    case TableInput::QUANTILE: values[index] = toFloat(normalScore(x, scaling)); break;
  }
  const auto& edges = scaling.bin_edges();
  for (int bin = 0; bin < binsOf(scaling) && x > edges[bin]; ++bin) {
    values[column.firstBin + bin] =
        x >= edges[bin + 1] ? 1 : toFloat((x - edges[bin]) / (edges[bin + 1] - edges[bin]));
  }
  if (!number && column.flag) values[*column.flag] = 1;
}

void DenseEncoder::encodeDate(size_t index, const std::optional<DateTime>& date,
                              float* values) const {
  if (!date) return encodeNumber(index, std::nullopt, values);
  const ColumnScaling& scaling = scalings_[index];
  encodeNumber(index, std::min(std::max(date->unixTime(), scaling.min()), scaling.max()), values);

  float* cycle = values + columns_[index].firstCycle;
  const auto addCycle = [&](double share) {
    *cycle++ = toFloat(std::sin(2 * std::numbers::pi * share));
    *cycle++ = toFloat(std::cos(2 * std::numbers::pi * share));
  };
  if (scaling.varies_in_date()) {
    addCycle(date->shareOfYear());
    addCycle(date->shareOfMonth());
    addCycle(static_cast<double>(date->part(TableInput::WEEKDAY)) / 7);
  }
  if (scaling.varies_in_time()) addCycle(date->second / DateTime::kSecondsPerDay);
}

}  // namespace paddle
