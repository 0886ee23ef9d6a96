#include "paddle/data/tables/TableLayout.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <unordered_set>

#include "paddle/base/Error.h"
#include "paddle/base/Text.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {

TableLayout::TableLayout(std::string path, const TableSource& source,
                         const ColumnSelection& selection, std::optional<std::string_view> bytes)
    : file_{std::move(path), source.encoding(), bytes},
      isLibsvm_(source.format() == TableSource::LIBSVM) {
  if (std::error_code absent; !bytes && std::filesystem::is_other(file_.path, absent))
    fail("cannot read {}: a table is read more than once, so it cannot be a pipe", file_.path);

  const TableSchema& schema = selection.schema();
  std::unordered_set<std::string_view> known(selection.names().begin(), selection.names().end());
  known.insert(schema.dialect().header().begin(), schema.dialect().header().end());
  for (const InputSchema& input : schema.inputs())
    known.insert(input.column_names().begin(), input.column_names().end());

  if (isLibsvm_) {
    dialect_ = {.header = {kLibsvmColumns.begin(), kLibsvmColumns.end()},
                .width = kLibsvmColumns.size()};
  } else if (!bytes && ArrowTable::isAt(file_.path)) {
    arrow_ = ArrowTable{.path = file_.path,
                        .wanted = std::vector<std::string>(known.begin(), known.end())};
    dialect_.header = arrow_->columnNames();
    dialect_.width = static_cast<int32_t>(dialect_.header.size());
  } else {
    dialect_ = sniffDialect(file_, source, selection);
  }
  for (const std::string& name : header()) {
    positions_.emplace(normalizeColumnName(name), static_cast<int32_t>(isKnownName_.size()));
    isKnownName_.push_back(known.contains(name));
  }
}

std::unique_ptr<RowReader> TableLayout::rows(std::vector<int32_t> positions) const {
  if (!arrow_) return isLibsvm_ ? openLibsvm(file_) : openCsv(file_, dialect_.format);
  if (positions.empty()) {
    positions.resize(width());
    std::iota(positions.begin(), positions.end(), 0);
  }
  return arrow_->rows(width(), positions);
}

int32_t TableLayout::positionOf(const TableColumn& column) const {
  if (column.has_name()) return positionOf(column.name());
  const int32_t position = column.position();
  if (position >= width() || position < -width()) {
    fail(
        "{} has no column {}: it has {}, counted from 0. If there should be more, give "
        "separator=",
        path(), position, width());
  }
  return position < 0 ? width() + position : position;
}

std::vector<int32_t> TableLayout::findColumns(const std::string& name) const {
  std::vector<int32_t> alike;
  std::vector<int32_t> equal;
  for (auto [found, end] = positions_.equal_range(normalizeColumnName(name)); found != end;
       ++found) {
    if (header()[found->second] == name) equal.push_back(found->second);
    if (!isKnownName_[found->second]) alike.push_back(found->second);
  }
  return equal.empty() ? alike : equal;
}

int32_t TableLayout::positionOf(const std::string& name) const {
  const std::vector<int32_t> matches = findColumns(name);
  if (matches.size() == 1) return matches.front();
  if (!matches.empty()) fail("{} has {} columns called '{}'", path(), matches.size(), name);
  if (header().empty()) fail("{} has no header, and so no column '{}'", path(), name);

  constexpr size_t kMostListed = 20;
  constexpr size_t kLongestListed = 60;
  std::vector<std::string> listed;
  for (const std::string& heading : header()) listed.push_back(heading.substr(0, kLongestListed));
  const std::string nearest = nearestWord(name, listed);
  listed.resize(std::min(kMostListed, listed.size()));
  fail("{} has no column '{}'{} Its columns are {}{}{}", path(), name,
       nearest.empty() ? "." : fmt::format("; did you mean '{}'?", nearest), listed,
       header().size() > kMostListed ? " and more" : "",
       std::ranges::all_of(header(), isUtf8) ? "" : ". Save it as UTF-8, or give its encoding=");
}

}  // namespace paddle
