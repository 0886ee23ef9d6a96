#pragma once

#include <unordered_map>
#include <utility>

#include "paddle/data/tables/Sniffer.h"

namespace paddle {

/// How one file is cut into columns, and what they are called.
class Layout {
 public:
  Layout(std::string path, const TableSource& source, const WantedColumns& wanted);

  const std::string& path() const { return file_.path; }
  const SniffedFile& shape() const { return shape_; }
  /// 0 for an empty file.
  int32_t width() const { return shape_.width; }
  /// Empty if there is none. It includes the spare cells.
  const std::vector<std::string>& header() const { return shape_.header; }
  bool isLibsvm() const { return isLibsvm_; }

  /// Counts the spare cells as columns.
  void widen() { shape_.width += std::exchange(shape_.spareCells, 0); }

  /// From the top of the file. The layout must outlive them, and stay in its place.
  std::unique_ptr<Rows> rows() const;

  /// Refuses a column that is not there, or is there twice.
  int32_t positionOf(const TableColumn& column) const;
  int32_t positionOf(const std::string& name) const;
  /// Those with exactly this name; or else with another spelling of it, unless training or the
  /// config knows that spelling as another column's.
  std::vector<int32_t> positionsCalled(const std::string& name) const;

 private:
  TextFile file_;
  bool isLibsvm_;
  SniffedFile shape_;
  std::unordered_multimap<std::string, int32_t> positions_;  // By `headingKey`.
  std::vector<bool> isKnownName_;
};

}  // namespace paddle
