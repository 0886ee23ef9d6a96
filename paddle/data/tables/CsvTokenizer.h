#pragma once

#include "paddle/data/tables/Rows.h"

namespace paddle {

/// Cuts CSV text into cells, as RFC 4180 does. Beyond that, a quote is only text unless it begins a
/// cell and its partner ends that cell, so `5" disk` and `"Weird" Al` stay as they are.
class CsvTokenizer {
 public:
  enum Outcome {
    kComplete,
    kInsideQuotes,  // The row goes on in the next line.
    kMalformed      // A cell of several lines has text after its closing quote.
  };

  explicit CsvTokenizer(const CsvFormat& format)
      : separator_(format.separator), mergesSeparators_(format.mergesSeparators) {}

  /// Takes every quote for text, unless it is one of a pair around a cell.
  void cutAtEverySeparator(std::string_view line, Cells& cells) const;
  /// The fast way for a line without quotes, whose cells need no copy.
  void cutUnquoted(std::string_view line, Cells& cells) const;

  /// Unless the row `maySpanLines`, a quote that the line leaves open is text.
  Outcome begin(std::string_view line, bool maySpanLines);
  Outcome add(std::string_view line);
  /// Those of the complete row. They last until the next `begin`.
  void getCells(Cells& cells) const;

  /// How many cells are complete.
  size_t count() const { return ends_.size(); }
  bool hasStrayQuote() const { return hasStrayQuote_; }
  bool needsQuotes() const { return needsQuotes_; }

 private:
  size_t findSeparator(std::string_view text) const;
  Outcome cutFrom(std::string_view line, bool maySpanLines);
  bool takeQuoted(std::string_view& text);

  char separator_;
  bool mergesSeparators_;
  std::string text_;
  std::vector<size_t> ends_;
  bool hasStrayQuote_ = false;
  bool needsQuotes_ = false;
};

}  // namespace paddle
