#pragma once

#include <unistd.h>

#include <optional>

#include "paddle/base/Files.h"
#include "paddle/base/StagedFiles.h"

namespace paddle {

/// Where predictions go: a file that appears atomically or, for an empty path, the standard output.
class Destination {
 public:
  /// If it is the standard output, whatever else writes there from now on, such as a provider, goes
  /// to stderr.
  explicit Destination(Path path) : path_(std::move(path)) {
    if (!path_.empty() && path_ != "/dev/stdout") {
      staged_.emplace(path_);
      return;
    }
    std::error_code ignored;
    path_ = std::filesystem::canonical("/dev/stdout", ignored);
    direct_ = File::standardOutput();
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
  }

  /// For the standard output, the file that the shell has redirected it to.
  const Path& path() const { return path_; }

  void write(std::string_view text) { (staged_ ? staged_->file() : direct_.value()).write(text); }
  void finish() { staged_ ? staged_->publish() : direct_.value().flush(); }

 private:
  Path path_;
  std::optional<StagedFile> staged_;
  std::optional<File> direct_;
};

}  // namespace paddle
