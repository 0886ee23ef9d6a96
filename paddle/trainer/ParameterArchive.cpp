#include "paddle/trainer/ParameterArchive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

#include "paddle/parameter/ParameterFile.h"

namespace paddle {
namespace {

constexpr size_t kArchivePiece = 64 << 10;

class TarReader {
 public:
  explicit TarReader(Path path) : path_(std::move(path)) {
    archive_read_support_filter_gzip(tar_.get());
    archive_read_support_format_tar(tar_.get());
    require(archive_read_open_filename(tar_.get(), path_.c_str(), kArchivePiece) == ARCHIVE_OK);
  }

  /// The path of the next file. Nothing at the end.
  std::optional<Path> next() {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(tar_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      require(status == ARCHIVE_OK || status == ARCHIVE_WARN);  // Warned of: a name's encoding.
      const char* name = archive_entry_pathname(entry);
      if (name && archive_entry_filetype(entry) == AE_IFREG) return name;
    }
  }

  /// That file's first bytes, up to about `most`.
  std::string read(size_t most) {
    std::string bytes;
    for (la_ssize_t count = 1; count > 0 && bytes.size() < most;) {
      const size_t old = bytes.size();
      bytes.resize(old + kArchivePiece);
      count = archive_read_data(tar_.get(), &bytes[old], kArchivePiece);
      require(count >= 0);
      bytes.resize(old + count);
    }
    return bytes;
  }

 private:
  void require(bool succeeded) const {
    if (succeeded) return;
    const char* reason = archive_error_string(tar_.get());
    fail("cannot load parameters: {} is neither a folder nor a whole tar file: {}", path_.string(),
         reason ? reason : "it is damaged");
  }

  Path path_;
  std::unique_ptr<archive, int (*)(archive*)> tar_{archive_read_new(), archive_read_free};
};

}  // namespace

std::set<std::string> readParameterArchive(const Path& path, Parameters& parameters) {
  std::set<std::string> found;
  TarReader tar(path);
  while (const std::optional<Path> member = tar.next()) {
    auto parameter = std::ranges::find(parameters, member->string(), &Parameter::name);
    if (parameter == parameters.end())  // It may be a checkpoint that was packed with its folder.
      parameter = std::ranges::find(parameters, member->filename().string(), fileNameOf);
    if (parameter == parameters.end()) continue;
    if (!found.insert(parameter->name()).second)
      fail("{} has several files for parameter '{}'", path.string(), parameter->name());
    const std::string bytes = tar.read(kArchivePiece + sizeof(double) * parameter->config().size());
    File file = File::inMemory(path / member->relative_path(), bytes);
    readValues(file, *parameter);
  }
  return found;
}

}  // namespace paddle
