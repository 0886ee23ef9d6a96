#pragma once

#include <functional>

#include "paddle/data/tables/TableRow.h"
#include "paddle/data/tables/TextNormalization.h"

// Splits cells into categories, words or labels, for schema inference and encoding alike.

namespace paddle {

/// Normalized text has no capitals, so no category is spelled like these.
inline constexpr std::string_view kMissingCategory = "<MISSING>";
inline constexpr std::string_view kRareCategory = "<UNK>";

/// Normalizes a category for comparison. The result is a view of `cell` or of `buffer`.
inline std::string_view normalizeCategory(std::string_view cell, std::string& buffer) {
  // pandas writes 12 as 12.0 in an integer column that has a missing value.
  const bool isWhole =
      cell.ends_with(".0") && cell.find_first_not_of("-0123456789") == cell.size() - 2;
  return normalizeText(isWhole ? cell.substr(0, cell.size() - 2) : cell, buffer);
}

/// Whether the input's tokens are categories, and not words.
bool hasCategories(const TableInput& declared);

/// How many columns of tokens the input has. All its words count as one, and each part of a date as
/// one of its own.
int32_t tokenColumns(const InputSchema& schema);

/// The tokens are views of `text` or of `buffer`.
void splitText(std::string_view text, TableInput::Split split, std::string& buffer,
               std::vector<std::string_view>& tokens);

/// Calls `visit(column, token)` for each category, date part or word of an input.
void forEachToken(const TableInput& declared, const TableRow& row, size_t input,
                  const std::function<void(int32_t, std::string_view)>& visit);

/// The labels in a cell such as `a, b` or `['a', 'b']`.
std::vector<std::string_view> splitLabels(std::string_view cell, const TableInput& declared);

/// A cell that says whether a row has a label: 0, 1, `true`, `no` or the like. Fails on others.
bool parseIndicator(std::string_view cell);

}  // namespace paddle
