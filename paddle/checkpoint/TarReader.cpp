#include "paddle/checkpoint/TarReader.h"

#include <archive.h>
#include <archive_entry.h>

namespace paddle {
namespace {

constexpr size_t kTarReadSize = 64 << 10;

}  // namespace

TarReader::TarReader(Path path)
    : path_(std::move(path)), tar_(archive_read_new(), archive_read_free) {
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_format_tar})
    support(tar_.get());
  require(archive_read_open_filename(tar_.get(), path_.c_str(), kTarReadSize) == ARCHIVE_OK);
}

std::optional<Path> TarReader::next() {
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(tar_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    require(status == ARCHIVE_OK ||
            status == ARCHIVE_WARN);  // A warning is about a name's encoding.
    const char* name = archive_entry_pathname(entry);
    if (!name) continue;
    Path path = Path(name).relative_path().lexically_normal();
    if (archive_entry_hardlink(entry) || archive_entry_symlink(entry)) {
      links_.push_back(std::move(path));
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      return path;
    }
  }
}

std::string TarReader::read(size_t count) {
  std::string bytes;
  for (la_ssize_t got = 1; got > 0 && bytes.size() < count;) {
    const size_t old = bytes.size();
    bytes.resize(std::min(count, old + kTarReadSize));
    got = archive_read_data(tar_.get(), &bytes[old], bytes.size() - old);
    require(got >= 0);
    bytes.resize(old + got);
  }
  return bytes;
}

void TarReader::require(bool succeeded) const {
  if (succeeded) return;
  const char* reason = archive_error_string(tar_.get());
  fail("cannot load parameters: {} is neither a folder nor a whole tar file: {}", path_.string(),
       reason ? reason : "it is damaged");
}

}  // namespace paddle
