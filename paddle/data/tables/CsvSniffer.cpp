#include "paddle/data/tables/CsvSniffer.h"

#include <map>
#include <numeric>
#include <unordered_set>

#include "paddle/base/Error.h"
#include "paddle/data/tables/ClassVocabulary.h"
#include "paddle/data/tables/NumberParsing.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

/// Whether a cell is like `18.0   8`, which shows that tabs are not the only separators.
bool holdsSeveralNumbers(std::string_view cell) {
  const bool looksLinedUp = cell.find('.') != cell.npos || cell.find("  ") != cell.npos;
  if (!looksLinedUp || isWrittenNumber(cell)) return false;
  while (!cell.empty()) {
    const std::string_view word = takeFirstWord(cell);
    if (!isWrittenNumber(word) && word != "?" && word != "NA") return false;
  }
  return true;
}

/// A first cell may well begin with `#`, so only a row that is unlike the samples is a comment.
bool isComment(const CsvPreview& preview, size_t row) {
  const std::string& first = preview.rows[row].cells[0];
  if (first.starts_with("sep=")) return true;
  if (!first.starts_with("# ") && first != "#") return false;
  const auto below = std::span(preview.rows).subspan(row + 1);
  const auto startsWithNumber = [](const CsvPreview::Row& other) {
    return isWrittenNumber(other.cells[0]) || other.cells[0].starts_with('#');
  };
  return preview.rows[row].width() != preview.usualWidth() || preview.wordsAboveNumbers(row) > 0 ||
         (!below.empty() && isWrittenNumber(below.back().cells[0]) &&
          std::ranges::all_of(below, startsWithNumber));
}

/// Tells the header from a title line that also contains a column's name.
bool isAsWideAsRows(const CsvPreview& preview, size_t header) {
  const CsvPreview::Row& row = preview.rows[header];
  return row.width() == 1 || row.width() == preview.usualWidth() ||
         row.filledWidth() == preview.filledWidth() || preview.hasRowNames(header);
}

/// Finds the header below any title lines, when no column names are known.
size_t findHeaderRow(const CsvPreview& preview) {
  const std::vector<CsvPreview::Row>& rows = preview.rows;
  const int32_t width = preview.filledWidth();
  size_t top = 0;
  while (top + 1 < rows.size() && rows[top].filledWidth() < width) ++top;
  // A header is narrower than the samples if it leaves their first or last columns without a name.
  for (size_t above = 0; above < top; ++above) {
    const CsvPreview::Row& row = rows[above];
    const bool fits = row.width() == preview.usualWidth() || preview.hasRowNames(above);
    const bool isAboveSample =
        rows[above + 1].hasNumber() || above + 2 >= rows.size() || !rows[above + 2].hasNumber();
    if (fits && row.filledWidth() > 1 && !row.hasNumber() && isAboveSample) return above;
  }
  return top;
}

class Sniffer {
 public:
  Sniffer(const TextFile& file, const TableSource& source, const ColumnSelection& selection)
      : file_(file), source_(source), selection_(selection), saved_(selection.schema().dialect()) {}

  SniffedDialect run() {
    if (auto named = findByNames()) return *std::move(named);
    const bool isLikeTraining = !source_.header() && selection_.fullWidth() > 0 && hasSaved();
    const CsvPreview& preview = isLikeTraining ? closestToTraining() : mostRegular();
    if (preview.rows.empty()) return {};
    if (source_.header()) return withHeader(preview, findHeaderRow(preview));

    size_t top = 0;
    while (top < preview.rows.size() && opensWithComment(preview, top)) ++top;
    if (top < preview.rows.size() && isPlainlyHeader(preview, top)) return withHeader(preview, top);
    SniffedDialect found{.format = preview.format,
                         .firstLine = top == 0 ? 0 : preview.rows[top - 1].line + 1,
                         .width = fittingWidth(preview).value_or(preview.filledWidth())};
    found.spareCells = std::max(0, preview.usualWidth() - found.width);
    return found;
  }

 private:
  bool hasSaved() const { return !saved_.separator().empty(); }

  const CsvPreview& previewWith(char separator) {
    return previews_.try_emplace(separator, file_, separator).first->second;
  }

  /// The separators to try: the configured one alone, or else training's followed by `others`.
  std::string separators(std::string others) const {
    if (!source_.separator().empty()) return source_.separator().substr(0, 1);
    if (!hasSaved()) return others;
    std::erase(others, saved_.separator()[0]);
    return saved_.separator()[0] + others;
  }

  /// If training had no row names, an extra cell in a single row or in a text may just be a stray
  /// separator.
  bool mayHaveRowNames(const CsvPreview& preview, size_t header) const {
    if (selection_.fullWidth() == 0 || saved_.has_row_names()) return true;
    return preview.rows.size() > header + 2 &&
           (preview.format.separator != ',' || selection_.includes(TableInput::NUMBERS));
  }

  SniffedDialect withHeader(const CsvPreview& preview, size_t row) {
    CsvPreview::Row header = preview.rows[row];
    SniffedDialect found{.format = preview.format, .firstLine = header.line + 1};
    found.format.hasHeader = true;
    if (found.format.separator == ' ' && header.width() > 1 && header.cells[0] == "#")
      header.cells.erase(header.cells.begin());  // NumPy's, before the names.
    found.hasRowNames = mayHaveRowNames(preview, row) && preview.hasRowNames(row);
    found.format.usualCells = header.cells.size() + (found.hasRowNames ? 1 : 0);
    if (header.width() == 1 && source_.separator().empty()) {  // Its cells may hold commas.
      found.format.separator = '\t';
      found.format.mergesSeparators = false;
    }
    found.width = header.filledWidth();
    for (int32_t column = found.width; column < header.width(); ++column) {
      if (!selection_.schema().version1_rules() && preview.isFilledBelow(row, column))
        found.width = column + 1;
    }
    // Those that had no name in training are columns still, however empty they are here.
    if (found.width < saved_.width() && std::ranges::equal(header.cells, saved_.header()))
      found.width = saved_.width();
    found.spareCells = header.width() - found.width;
    found.header = std::move(header.cells);
    return found;
  }

  /// The header is the first row that holds the most of the wanted names.
  std::optional<SniffedDialect> findByNames() {
    std::unordered_set<std::string> names;
    for (const std::string& name : selection_.names()) names.insert(normalizeColumnName(name));
    if (names.empty() || (source_.has_header() && !source_.header())) return std::nullopt;

    const CsvPreview* best = nullptr;
    size_t bestRow = 0;
    std::pair<size_t, bool> bestScore;
    const std::pair perfect(names.size(), true);
    for (const char separator : separators(",;\t| ")) {
      // Prose has spaces too, so they count only if they alone give every name.
      if (separator == ' ' && bestScore.first == names.size()) continue;
      const bool needsAll = !source_.header() || (separator == ' ' && !source_.has_separator());
      const CsvPreview& preview = previewWith(separator);
      for (size_t row = 0; row < preview.rows.size() && bestScore != perfect; ++row) {
        std::unordered_set<std::string> found;
        for (const std::string& cell : preview.rows[row].cells) {
          if (std::string key = normalizeColumnName(cell); names.contains(key))
            found.insert(std::move(key));
        }
        if (found.size() < (needsAll ? names.size() : 1)) continue;
        const std::pair score(found.size(), isAsWideAsRows(preview, row));
        if (score > bestScore)
          std::tie(best, bestRow, bestScore) = std::tuple(&preview, row, score);
      }
      if (bestScore == perfect) break;
    }
    return best ? std::optional(withHeader(*best, bestRow)) : std::nullopt;
  }

  /// The separator that gives the most rows one width. If none does, the file has a single column.
  const CsvPreview& mostRegular() {
    if (!source_.separator().empty()) return previewWith(source_.separator()[0]);
    const auto scoreOf = [](const CsvPreview& preview) {
      return preview.usualWidth() > 1 ? preview.regularRows() : 0;
    };
    // Commas come last, since those of decimals or of a text may be as regular as the separator.
    const CsvPreview* best = &previewWith('\t');
    for (const char separator : {';', '|', ','}) {
      if (scoreOf(previewWith(separator)) > scoreOf(*best)) best = &previewWith(separator);
    }
    const bool mayHaveSpaces =
        scoreOf(*best) == 0 ||
        (best->format.separator == '\t' && !selection_.schema().version1_rules() &&
         selection_.includes(TableInput::NUMBERS) &&
         std::ranges::any_of(best->rows.back().cells, holdsSeveralNumbers));
    if (!mayHaveSpaces) return *best;
    // Prose has spaces too, so they count only between numbers.
    const CsvPreview& spaced = previewWith(' ');
    const bool isSpaced = scoreOf(spaced) >= std::max<size_t>(scoreOf(*best), 1);
    return isSpaced && spaced.isMostlyNumbers() ? spaced : *best;
  }

  /// The training files' width, with or without the unread columns, if the rows are consistent with
  /// it.
  std::optional<int32_t> fittingWidth(const CsvPreview& preview) const {
    if (!hasSaved() || preview.regularRows() == 0) return std::nullopt;
    const int32_t cells = preview.usualWidth();
    for (const int32_t width :
         {cells - saved_.spare_cells(), cells, selection_.fullWidth(), selection_.reducedWidth()}) {
      const bool isKnown = width == selection_.fullWidth() || width == selection_.reducedWidth();
      if (isKnown && width > 0 && width >= preview.filledWidth() && width <= cells) return width;
    }
    return std::nullopt;
  }

  /// The number of rows that have numbers and classes where training had them, minus those that do
  /// not.
  int64_t agreementOf(const CsvPreview& preview, int32_t width) const {
    constexpr int kMostTellingClasses = 1000;
    const bool isFull = width == selection_.fullWidth();
    std::vector<int> votes(preview.rows.size());
    const auto addVotes = [&](const InputSchema& input) {
      const TableInput::Kind kind = input.declared().kind();
      if (kind != TableInput::NUMBERS && kind != TableInput::CLASS) return;
      if (input.classes_size() > kMostTellingClasses) return;
      const ClassVocabulary classes({input.classes().begin(), input.classes().end()});
      for (size_t i = 0; i < votes.size(); ++i) {
        const CsvPreview::Row& row = preview.rows[i];
        for (const int32_t position : input.positions()) {
          const int32_t at = isFull ? position : selection_.reduced(position);
          if (at >= row.width() || row.width() != preview.usualWidth()) votes[i] = -1;
          if (votes[i] < 0) break;
          const std::string& cell = row.cells[at];
          if (isMissing(cell)) continue;
          const bool agrees =
              kind == TableInput::CLASS
                  ? isUtf8(cell) && classes.find(cell)
                  : isWrittenNumber(cell) || parseCellNumber(cell, Decimal::kUnknown);
          votes[i] = agrees ? 1 : -1;
        }
      }
    };
    if (isFull) std::ranges::for_each(selection_.schema().inputs(), addVotes);
    if (!isFull) std::ranges::for_each(selection_.inputs(), addVotes);
    return std::accumulate(votes.begin(), votes.end(), int64_t{0});
  }

  /// The preview that best matches the training files.
  const CsvPreview& closestToTraining() {
    const std::string candidates = separators("\t;|, ");
    const CsvPreview& usual = previewWith(candidates[0]);
    const std::optional<int32_t> usualFit = fittingWidth(usual);
    if (selection_.fullWidth() == 1 || (usualFit > 1 && agreementOf(usual, *usualFit) >= 0))
      return usual;

    const bool mayBeText =
        selection_.reducedWidth() == 1 && !selection_.includes(TableInput::NUMBERS);
    for (const char separator : candidates.substr(1)) {
      if (saved_.decimal().starts_with(separator)) continue;
      const CsvPreview& other = previewWith(separator);
      const std::optional<int32_t> width = fittingWidth(other);
      if (width <= 1 || (separator == ' ' && !other.isMostlyNumbers())) continue;
      // More evidence is needed if training's separator fits too.
      const int64_t needed = mayBeText || usualFit == 1 ? 2 : usualFit ? 1 : 0;
      if (agreementOf(other, width.value_or(0)) >= needed) return other;
    }
    if (mayBeText && !hasUnknownLabels(usual)) return previewWith(CsvFormat::kWholeLines);
    return usualFit ? usual : mostRegular();
  }

  /// Decides between rows that are a single text, and rows with a label that training did not have.
  bool hasUnknownLabels(const CsvPreview& preview) {
    if (preview.usualWidth() == 1 || preview.regularRows() < preview.rows.size()) return false;
    const char separator = preview.format.separator;
    if (separator == '\t' || preview.rows.empty()) return true;
    const int32_t label = selection_.inputs()[0].positions(0) == 0 ? preview.usualWidth() - 1 : 0;
    const auto hasFirstLabel = [&](const CsvPreview::Row& row) {
      return row.cells[label] == preview.rows[0].cells[label];
    };
    const bool fits = fittingWidth(preview).has_value();
    if (fits && preview.rows.size() > 1 && std::ranges::all_of(preview.rows, hasFirstLabel))
      return true;
    const auto isProse = [&](const CsvPreview::Row& row) {
      return row.cells[0].find(std::string{separator, ' '}) != std::string::npos;
    };
    if (!fits || std::ranges::all_of(previewWith(CsvFormat::kWholeLines).rows, isProse))
      return false;
    fail(
        "{}, line {}: '{:.40}' stands where training had the label, but is none that it saw. If it "
        "is part of the text, put quotes around the line; if not, leave that cell empty",
        file_.path, preview.rows[0].line, preview.rows[0].cells[label]);
  }

  bool opensWithComment(const CsvPreview& preview, size_t row) const {
    const std::string& first = preview.rows[row].cells[0];
    const bool countsRows = selection_.schema().version1_rules() && source_.held_out() > 0;
    return isComment(preview, row) || (countsRows && (first.starts_with("# ") || first == "#"));
  }

  bool isPlainlyHeader(const CsvPreview& preview, size_t top) const {
    if (source_.has_header() || selection_.schema().version1_rules()) return false;
    // After a training file without a header, one odd cell is not enough.
    const bool needsMore = selection_.fullWidth() > 0 && saved_.header().empty();
    const int needed = needsMore && !selection_.includes(TableInput::NUMBERS) ? 2 : 1;
    return preview.wordsAboveNumbers(top) >= needed || (!needsMore && preview.countsColumns(top));
  }

  const TextFile& file_;
  const TableSource& source_;
  const ColumnSelection& selection_;
  const CsvDialect& saved_;
  std::map<char, CsvPreview> previews_;
};

}  // namespace

SniffedDialect sniffDialect(const TextFile& file, const TableSource& source,
                            const ColumnSelection& selection) {
  return Sniffer(file, source, selection).run();
}

// A column that nothing reads may have any bytes for its name. NumPy puts `# ` before the first.
std::string normalizeColumnName(std::string_view name) {
  if (name.starts_with("# ")) name.remove_prefix(2);
  return isUtf8(name) ? normalizeText(name) : std::string(name);
}

}  // namespace paddle
