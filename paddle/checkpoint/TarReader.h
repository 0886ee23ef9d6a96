#pragma once

#include "paddle/base/Files.h"

struct archive;

namespace paddle {

/// Goes once through the files of a tar archive, which may be compressed. It writes nothing to
/// disk.
class TarReader {
 public:
  explicit TarReader(Path path);

  /// The path of the next file. Nothing at the end.
  std::optional<Path> next();
  /// What the archive gives as the size of that file.
  size_t size() const { return size_; }
  /// The links that have been passed over, hard or symbolic.
  const std::vector<Path>& links() const { return links_; }
  /// The file's next bytes, which are fewer than `count` only at its end.
  std::string read(size_t count);

 private:
  void require(bool succeeded) const;

  Path path_;
  std::unique_ptr<archive, int (*)(archive*)> tar_;
  size_t size_ = 0;
  std::vector<Path> links_;
};

}  // namespace paddle
