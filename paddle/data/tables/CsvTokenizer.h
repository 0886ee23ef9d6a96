#pragma once

#include "paddle/data/tables/RowReader.h"

namespace paddle {

/// Splits CSV text into cells, as RFC 4180 does. It is lenient about quotes: one is ordinary text
/// unless it opens a cell and its partner closes that cell, so `5" disk` and `"Weird" Al` stay as
/// they are.
class CsvTokenizer {
 public:
  enum Outcome {
    kComplete,
    kInsideQuotes,  // The row goes on in the next line.
    kMalformed      // A cell of several lines has text after its closing quote.
  };

  explicit CsvTokenizer(const CsvFormat& format)
      : separator_(format.separator), mergesSeparators_(format.mergesSeparators) {}

  /// Splits at every separator, even inside quotes, and strips a pair of quotes around a cell.
  void splitAtEverySeparator(std::string_view line, Cells& cells) const;
  /// The fast path for a line without quotes, whose cells need no copy.
  void splitUnquoted(std::string_view line, Cells& cells) const;

  /// Starts a row. Unless it `maySpanLines`, a quote that the line leaves open is text.
  Outcome begin(std::string_view line, bool maySpanLines);
  /// Continues a row after kInsideQuotes.
  Outcome add(std::string_view line);
  /// The cells of the completed row, valid until the next `begin`.
  void getCells(Cells& cells) const;

  /// How many cells are complete.
  size_t count() const { return ends_.size(); }
  bool hasStrayQuote() const { return hasStrayQuote_; }
  bool needsQuotes() const { return needsQuotes_; }

 private:
  size_t findSeparator(std::string_view text) const;
  Outcome splitFrom(std::string_view line, bool maySpanLines);
  bool takeQuoted(std::string_view& text);

  char separator_;
  bool mergesSeparators_;
  std::string text_;
  std::vector<size_t> ends_;
  bool hasStrayQuote_ = false;
  bool needsQuotes_ = false;
};

}  // namespace paddle
