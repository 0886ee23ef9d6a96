#include "paddle/data/tables/ByteStream.h"

#include <archive.h>
#include <archive_entry.h>
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "paddle/base/Error.h"
#include "paddle/base/Files.h"

namespace paddle {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kGzipMagic = "\x1F\x8B";

[[noreturn]] void failAfterEnd(const std::string& path) {
  fail(
      "cannot read {}: other bytes follow the end of its compressed data, as when rows are "
      "appended without being compressed",
      path);
}

[[noreturn]] void failToOpen(const std::string& path, int error) {
  if (error != ENOENT || path.starts_with('/'))
    fail("cannot read {}: {}", path, std::strerror(error));
  std::error_code ignored;
  fail("cannot read {}: {}. A relative path starts from the working directory, {}", path,
       std::strerror(error), std::filesystem::current_path(ignored).string());
}

class PlainStream : public ByteStream {
 public:
  explicit PlainStream(std::string path)
      : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe"), std::fclose) {
    if (!file_) failToOpen(path_, errno);
  }

  size_t read(std::span<char> bytes) override {
    const size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
    if (std::ferror(file_.get())) fail("cannot read {}: {}", path_, std::strerror(errno));
    return count;
  }

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

class MemoryStream : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : rest_(bytes) {}

  size_t read(std::span<char> bytes) override {
    const size_t count = rest_.copy(bytes.data(), bytes.size());
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

/// A stream with lookahead.
class BufferedStream : public ByteStream {
 public:
  explicit BufferedStream(std::unique_ptr<ByteStream> source) : source_(std::move(source)) {}

  /// At least `count` bytes, unless the stream ends first.
  std::string_view peek(size_t count) {
    for (size_t added = 1; added > 0 && bytes_.size() - taken_ < count;) {
      bytes_.erase(0, std::exchange(taken_, 0));
      const size_t old = bytes_.size();
      bytes_.resize(old + readSize_.next());
      added = source_->read(std::span(bytes_).subspan(old));
      bytes_.resize(old + added);
    }
    return std::string_view(bytes_).substr(taken_);
  }

  void take(size_t count) { taken_ += count; }

  size_t read(std::span<char> bytes) override {
    if (taken_ == bytes_.size()) return source_->read(bytes);
    const size_t count = bytes_.copy(bytes.data(), bytes.size(), taken_);
    take(count);
    return count;
  }

 private:
  std::unique_ptr<ByteStream> source_;
  std::string bytes_;
  size_t taken_ = 0;
  GrowingReadSize readSize_;
};

/// Decompresses gzip with zlib's inflate. Both gzread and libarchive silently ignore trailing
/// bytes, and libarchive checks no CRC.
class GzipStream : public ByteStream {
 public:
  GzipStream(std::string path, std::unique_ptr<BufferedStream> packed)
      : path_(std::move(path)), packed_(std::move(packed)) {
    constexpr int kWithGzipHeader = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + kWithGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~GzipStream() override { inflateEnd(&zlib_); }
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;

  size_t read(std::span<char> bytes) override {
    zlib_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    zlib_.avail_out = static_cast<uInt>(bytes.size());
    while (zlib_.avail_out == bytes.size() && (isInMember_ || startMember())) {
      const std::string_view packed = packed_->peek(1);
      zlib_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
      zlib_.avail_in = static_cast<uInt>(packed.size());
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      packed_->take(packed.size() - zlib_.avail_in);
      isInMember_ = status != Z_STREAM_END;
      if (isInMember_ && status != Z_OK)
        fail("cannot read {}: {}", path_, zlib_.msg ? zlib_.msg : "unexpected end of file");
    }
    return bytes.size() - zlib_.avail_out;
  }

 private:
  bool startMember() {
    while (packed_->peek(1).starts_with('\0')) packed_->take(1);  // Padding.
    const std::string_view next = packed_->peek(kGzipMagic.size());
    if (next.empty()) return false;
    if (!next.starts_with(kGzipMagic)) failAfterEnd(path_);
    inflateReset(&zlib_);
    return true;
  }

  std::string path_;
  std::unique_ptr<BufferedStream> packed_;
  z_stream zlib_{};
  bool isInMember_ = false;
};

/// Reads the only file of an archive, or a compressed file, with libarchive.
class ArchiveStream : public ByteStream {
 public:
  explicit ArchiveStream(std::string path) : path_(std::move(path)) {
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_zip(archive_.get());
    archive_read_support_format_tar(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    require(archive_read_open_filename(archive_.get(), path_.c_str(), GrowingReadSize::kLargest) ==
            ARCHIVE_OK);
    name_ = nextFile();
  }

  size_t read(std::span<char> bytes) override {
    if (!name_) return 0;
    const la_ssize_t count = archive_read_data(archive_.get(), bytes.data(), bytes.size());
    require(count >= 0);
    if (count > 0) return count;
    requireNoOtherFile();
    const bool isArchive = archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW;
    if (!isArchive && archive_filter_bytes(archive_.get(), -1) < sizeOfFile()) failAfterEnd(path_);
    return 0;
  }

  /// Skips the rest of the first file, and fails if there is a second.
  void requireNoOtherFile() {
    const std::optional<std::string> first = std::exchange(name_, std::nullopt);
    const std::optional<std::string> second = first ? nextFile() : std::nullopt;
    if (!second) return;
    fail(
        "{} holds several files, such as {:?} and {:?}. Unpack the one to read; if it is a "
        "workbook, save it as CSV",
        path_, first.value_or(""), *second);
  }

 private:
  std::optional<std::string> nextFile() {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      require(status == ARCHIVE_OK ||
              status == ARCHIVE_WARN);  // A warning is about a name's encoding.
      const char* name = archive_entry_pathname(entry);
      const Path member = name ? name : "";
      const std::string own = member.filename();
      const bool isMacMetadata = own.starts_with("._") || own == ".DS_Store";
      if (archive_entry_filetype(entry) == AE_IFREG && !isMacMetadata) return member;
    }
  }

  int64_t sizeOfFile() const { return static_cast<int64_t>(File::open(path_).bytesLeft()); }

  void require(bool succeeded) const {
    if (succeeded) return;
    const char* reason = archive_error_string(archive_.get());
    fail("cannot unpack {}: {}", path_, reason ? reason : "it is damaged");
  }

  std::string path_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::optional<std::string> name_;  // Unset at the end.
};

/// Transcodes to UTF-8 with iconv.
class DecodedStream : public ByteStream {
 public:
  DecodedStream(TextFile file, std::unique_ptr<ByteStream> encoded)
      : file_(std::move(file)), encoded_(std::move(encoded)) {
    iconv_t converter = iconv_open("UTF-8", file_.encoding.c_str());
    if (reinterpret_cast<intptr_t>(converter) == -1)
      fail("cannot read {}: this system has no encoding '{}'", file_.path, file_.encoding);
    converter_.reset(converter);
  }

  size_t read(std::span<char> bytes) override {
    constexpr size_t kLongestCharacter = 16;
    char* out = bytes.data();
    for (size_t room = bytes.size(); room == bytes.size();) {
      const std::string_view encoded = encoded_.peek(kLongestCharacter);
      char* in = const_cast<char*>(encoded.data());
      size_t left = encoded.size();
      // A call without input flushes a letter that was waiting for a combining accent.
      iconv(converter_.get(), encoded.empty() ? nullptr : &in, &left, &out, &room);
      if (encoded.empty()) break;
      if (left == encoded.size() && room == bytes.size())
        fail("{}, line {}: it is not in the encoding '{}'", file_.path, line_, file_.encoding);
      encoded_.take(encoded.size() - left);
    }
    line_ += std::count(bytes.data(), out, '\n');
    return out - bytes.data();
  }

 private:
  TextFile file_;
  BufferedStream encoded_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  int64_t line_ = 1;
};

bool startsTar(BufferedStream& stream) {
  constexpr size_t kHeader = 512;
  constexpr size_t kMagicAt = 257;
  const std::string_view top = stream.peek(kHeader);
  return top.size() >= kHeader &&
         (top.substr(kMagicAt, 6) == "ustar\0"sv || top.substr(kMagicAt, 8) == "ustar  \0"sv);
}

bool startsCompressed(std::string_view top) {
  const bool isBzip2 = top.starts_with("BZh") && top.size() >= 10 &&
                       (top.substr(4, 6) == "1AY&SY" || top.substr(4, 6) == "\x17rE8P\x90");
  return isBzip2 || top.starts_with("\xFD\x37zXZ") || top.starts_with("\x28\xB5\x2F\xFD");
}

std::unique_ptr<ByteStream> openUnpacked(const std::string& path) {
  auto stream = std::make_unique<BufferedStream>(std::make_unique<PlainStream>(path));
  const std::string_view top = stream->peek(16);
  if (top.starts_with("PK\3\4")) {
    ArchiveStream(path).requireNoOtherFile();  // A zip file's index tells at once.
    return std::make_unique<ArchiveStream>(path);
  }
  if (startsCompressed(top)) return std::make_unique<ArchiveStream>(path);
  if (top.starts_with(kGzipMagic))
    stream =
        std::make_unique<BufferedStream>(std::make_unique<GzipStream>(path, std::move(stream)));
  if (startsTar(*stream)) return std::make_unique<ArchiveStream>(path);
  return stream;
}

}  // namespace

std::unique_ptr<ByteStream> openText(const TextFile& file) {
  std::unique_ptr<ByteStream> stream =
      file.bytes ? std::make_unique<MemoryStream>(*file.bytes) : openUnpacked(file.path);
  if (file.encoding.empty()) return stream;
  return std::make_unique<DecodedStream>(file, std::move(stream));
}

}  // namespace paddle
