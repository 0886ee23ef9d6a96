#include "paddle/data/tables/Layout.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>
#include <unordered_set>

#include "paddle/data/tables/Folding.h"
#include "paddle/data/tables/Numbers.h"
#include "paddle/utils/Error.h"
#include "paddle/utils/Text.h"

namespace paddle {
namespace {

/// A column that nothing reads may have any bytes for its name. NumPy puts `# ` before the first.
std::string headingKey(std::string_view name) {
  if (name.starts_with("# ")) name.remove_prefix(2);
  return isUtf8(name) ? folded(name) : std::string(name);
}

/// Without the empty cells at the end.
int32_t filledWidth(const std::vector<std::string>& cells) {
  size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return static_cast<int32_t>(width);
}

}  // namespace

Layout::Layout(std::string path, const TableSource& source, const std::vector<std::string>& names)
    : path_(std::move(path)) {
  if (std::error_code absent; std::filesystem::is_other(path_, absent))
    fail("cannot read {}: a table is read more than once, so it cannot be a pipe", path_);
  if (source.format() == TableSource::LIBSVM) {
    setHeader({kLibsvmColumns.begin(), kLibsvmColumns.end()});
    return;
  }
  const std::string given = source.separator().substr(0, 1);
  Guess guess;
  if (source.header() && !names.empty())
    guess = guessByNames(given.empty() ? ",;\t| " : given, names);
  // Commas come last, since those of decimals or of a text may be as regular as the separator.
  if (guess.merit == 0) guess = guessByWidths(given.empty() ? "\t;|," : given, source.header());
  if (guess.merit == 0 && given.empty() && !source.header()) {
    // Prose has spaces too, so they count only between numbers.
    Guess spaced = guessByWidths(" ", false);
    const auto isNumber = [](const std::string& cell) {
      return numberInCell(cell, Decimal::kUnknown).has_value();
    };
    if (spaced.merit > 0 && 2 * std::ranges::count_if(spaced.top.cells, isNumber) > spaced.width)
      guess = std::move(spaced);
  }

  if (source.header() && guess.separator == ' ' && guess.width > 1 && guess.top.cells[0] == "#") {
    guess.top.cells.erase(guess.top.cells.begin());  // NumPy's, before the names.
    --guess.width;
  }

  separator_ = guess.width <= 1 && given.empty() ? '\t' : guess.separator;
  width_ = guess.width;
  firstLine_ = guess.top.line + (source.header() ? 1 : 0);
  guess.top.cells.resize(width_);
  if (source.header()) setHeader(std::move(guess.top.cells));
}

void Layout::setHeader(std::vector<std::string> names) {
  header_ = std::move(names);
  width_ = 0;
  for (const std::string& name : header_) positions_.emplace(headingKey(name), width_++);
}

std::unique_ptr<Rows> Layout::rows() const {
  return separator_ == 0 ? libsvmRows(path_) : csvRows(path_, separator_);
}

std::vector<Layout::Row> Layout::firstRows(char separator) const {
  constexpr size_t kEnoughCells = 100'000;
  const std::unique_ptr<Rows> reader = csvRows(path_, separator);
  std::vector<Row> rows;
  Cells cells;
  try {
    for (size_t count = 0; rows.size() < kFirstRows && count < kEnoughCells && reader->next(cells);
         count += cells.size()) {
      rows.push_back({reader->line(), {cells.begin(), cells.end()}});
    }
  } catch (const Error&) {
    // The separator may be at fault. If it is not, reading the samples meets the error again.
    if (rows.empty()) throw;
  }
  return rows;
}

Layout::Guess Layout::guessByNames(std::string_view separators,
                                   const std::vector<std::string>& names) const {
  std::unordered_set<std::string> wanted;
  for (const std::string& name : names) wanted.insert(headingKey(name));
  Guess best;
  for (const char separator : separators) {
    // Prose has spaces too, so they count only if they give every name.
    const size_t needed = separator == ' ' && separators.size() > 1 ? wanted.size() : 1;
    for (const Row& row : firstRows(separator)) {
      std::unordered_set<std::string> found;
      for (const std::string& cell : row.cells) {
        if (std::string key = headingKey(cell); wanted.contains(key)) found.insert(std::move(key));
      }
      if (found.size() >= needed && found.size() > best.merit)
        best = {separator, row, filledWidth(row.cells), found.size()};
      if (best.merit == wanted.size()) return best;
    }
  }
  return best;
}

// The separator that gives the most rows one width. If none does so for half of them, the file has
// a single column, and the first separator will do.
Layout::Guess Layout::guessByWidths(std::string_view separators, bool hasHeader) const {
  Guess best;
  for (const char separator : separators) {
    const std::vector<Row> rows = firstRows(separator);
    std::map<size_t, size_t> counts;
    size_t usual = 0;
    for (const Row& row : rows) {
      if (++counts[row.cells.size()] >= counts[usual]) usual = row.cells.size();
    }
    const size_t merit = usual > 1 && 2 * counts[usual] >= rows.size() ? counts[usual] : 0;
    if (best.separator != 0 && merit <= best.merit) continue;

    best = {.separator = separator, .merit = merit};
    for (const Row& row : rows) {
      if (row.cells.size() == usual) best.width = std::max(best.width, filledWidth(row.cells));
    }
    const auto top = std::ranges::find_if(rows, [&](const Row& row) {
      if (hasHeader) return filledWidth(row.cells) >= best.width;
      const std::string& first = row.cells.front();
      return !first.starts_with("# ") && first != "#" && !first.starts_with("sep=");
    });
    if (top != rows.end()) best.top = *top;
  }
  return best;
}

int32_t Layout::positionOf(const TableColumn& column) const {
  if (column.has_name()) return positionOf(column.name());
  const int32_t position = column.position();
  if (position >= width_ || position < -width_) {
    fail("{} has no column {}: it has {}, counted from 0{}", path_, position, width_,
         width_ == 1 ? ". If there should be more, give separator=" : "");
  }
  return position < 0 ? width_ + position : position;
}

int32_t Layout::positionOf(const std::string& name) const {
  std::vector<int32_t> alike;
  std::vector<int32_t> equal;
  for (auto [found, end] = positions_.equal_range(headingKey(name)); found != end; ++found)
    (header_[found->second] == name ? equal : alike).push_back(found->second);
  const std::vector<int32_t>& matches = equal.empty() ? alike : equal;
  if (matches.size() == 1) return matches.front();
  if (!matches.empty()) fail("{} has {} columns called '{}'", path_, matches.size(), name);

  constexpr size_t kMostListed = 20;
  std::vector<std::string> listed;
  for (const std::string& heading : std::span(header_).first(std::min(kMostListed, header_.size())))
    listed.push_back(heading.substr(0, 60));
  const std::string nearest = nearestWord(name, header_);
  fail("{} has no column '{}'{} Its columns are {}{}{}", path_, name,
       nearest.empty() ? "." : fmt::format("; did you mean '{}'?", nearest), listed,
       header_.size() > kMostListed ? " and more" : "",
       std::ranges::all_of(header_, isUtf8) ? "" : ". Save it as UTF-8");
}

}  // namespace paddle
