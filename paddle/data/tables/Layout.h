#pragma once

#include <unordered_map>

#include "paddle/data/tables/Rows.h"
#include "paddle/proto/Tables.pb.h"

namespace paddle {

/// How one file is cut into columns, and what they are called.
class Layout {
 public:
  /// How many rows are looked at, to find the separator, the header and the decimal mark.
  static constexpr size_t kFirstRows = 100;

  /// The header, if the source has one, is the first row that holds most of `names`.
  Layout(std::string path, const TableSource& source, const std::vector<std::string>& names);

  const std::string& path() const { return path_; }
  /// 0 for an empty file.
  int32_t width() const { return width_; }
  /// Empty if there is none.
  const std::vector<std::string>& header() const { return header_; }

  /// From the top of the file.
  std::unique_ptr<Rows> rows() const;
  /// The first line below the header, or below the comments that open a file without one.
  int64_t firstLine() const { return firstLine_; }

  /// Refuses a column that is not there, or is there twice.
  int32_t positionOf(const TableColumn& column) const;
  int32_t positionOf(const std::string& name) const;

 private:
  struct Row {
    int64_t line = 0;
    std::vector<std::string> cells;
  };
  struct Guess {
    char separator = 0;
    Row top;  // The header, or the first sample.
    int32_t width = 0;
    size_t merit = 0;
  };

  std::vector<Row> firstRows(char separator) const;
  Guess guessByNames(std::string_view separators, const std::vector<std::string>& names) const;
  Guess guessByWidths(std::string_view separators, bool hasHeader) const;
  void setHeader(std::vector<std::string> names);

  std::string path_;
  char separator_ = 0;  // 0 for LIBSVM.
  int64_t firstLine_ = 0;
  int32_t width_ = 0;
  std::vector<std::string> header_;
  std::unordered_multimap<std::string, int32_t> positions_;  // By folded name.
};

}  // namespace paddle
