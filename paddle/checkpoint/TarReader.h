#pragma once

#include "paddle/base/Files.h"

struct archive;

namespace paddle {

/// Streams the files of a tar archive, which may be compressed, without extracting it.
class TarReader {
 public:
  explicit TarReader(Path path);

  /// The path of the next file. Nothing at the end.
  std::optional<Path> next();
  /// The hard and symbolic links that have been skipped.
  const std::vector<Path>& links() const { return links_; }
  /// The file's next bytes, which are fewer than `count` only at its end.
  std::string read(size_t count);

 private:
  void require(bool succeeded) const;

  Path path_;
  std::unique_ptr<archive, int (*)(archive*)> tar_;
  std::vector<Path> links_;
};

}  // namespace paddle
