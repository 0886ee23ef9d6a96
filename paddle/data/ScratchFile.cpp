#include "paddle/data/ScratchFile.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

std::string scratchFolder() {
  if (const char* chosen = std::getenv("TMPDIR"); chosen && *chosen) return chosen;
  return ::access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

}  // namespace

ScratchFile::ScratchFile() : folder_(scratchFolder()) {
  if (std::getenv("PADDLE_FRAMES")) {
    folder_ = "memory";
    descriptor_ = ::memfd_create("shuffled samples", MFD_CLOEXEC);
    if (descriptor_ < 0) failWith(errno);
    return;
  }
  std::string path = folder_ + "/paddle-XXXXXX";
  descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) failWith(errno);
  ::unlink(path.c_str());
}

ScratchFile::~ScratchFile() { ::close(descriptor_); }

Range ScratchFile::append(std::span<const char> bytes) {
  // Leave free at least a tenth of the file's size.
  struct statvfs disk {};
  if (::fstatvfs(descriptor_, &disk) == 0 && disk.f_blocks > 0 &&
      disk.f_bavail * disk.f_frsize < bytes.size() + size_ / 10) {
    failWith(ENOSPC);
  }
  const int64_t begin = size_;
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor_, bytes.data(), bytes.size(), size_);
    if (count < 0) failWith(errno);
    bytes = bytes.subspan(count);
    size_ += count;
  }
  return {begin, size_};
}

void ScratchFile::read(Range range, std::string& bytes) const {
  bytes.resize(range.size());
  for (int64_t done = 0; done < range.size();) {
    const ssize_t count =
        ::pread(descriptor_, &bytes[done], range.size() - done, range.begin + done);
    if (count <= 0) failWith(count < 0 ? errno : EIO);
    done += count;
  }
}

void ScratchFile::readAhead(Range range) const {
  ::posix_fadvise(descriptor_, range.begin, range.size(), POSIX_FADV_WILLNEED);
}

void ScratchFile::failWith(int problem) const {
  fail(
      "the data is too large to shuffle in memory, and its temporary file in {} failed at {} MiB: "
      "{}. Set TMPDIR to a folder with more room, or give a provider a pool_size",
      folder_, size_ >> 20, std::strerror(problem));
}

}  // namespace paddle
