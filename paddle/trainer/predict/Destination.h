#pragma once

#include <cerrno>
#include <cstring>
#include <optional>

#include <fcntl.h>
#include <unistd.h>

#include "paddle/utils/Error.h"
#include "paddle/utils/Files.h"

namespace paddle {

/// A file that appears only once it is complete, or with an empty path the standard output.
class Destination {
 public:
  /// Whatever else writes to the standard output from now on, such as a provider, goes to stderr.
  explicit Destination(const Path& path) {
    if (path.empty()) {
      stream_.reset(::fdopen(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w"));
      require(stream_ && ::dup2(STDERR_FILENO, STDOUT_FILENO) >= 0);
      return;
    }
    if (exists(path) && !is_regular_file(path))
      fail("--output={} is not a plain file; without --output, stdout is written", path.string());
    file_.emplace(path);
  }

  void write(std::string_view text) {
    if (file_) return file_->file().write(text);
    require(std::fwrite(text.data(), 1, text.size(), stream_.get()) == text.size());
  }

  void finish() { file_ ? file_->publish() : require(std::fflush(stream_.get()) == 0); }

 private:
  static void require(bool succeeded) {
    if (!succeeded) fail("cannot write the predictions: {}", std::strerror(errno));
  }

  std::optional<StagedFile> file_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
};

}  // namespace paddle
