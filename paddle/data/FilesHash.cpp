#include "paddle/data/FilesHash.h"

#include <sys/stat.h>
#include <xxhash.h>

#include "paddle/base/Files.h"
#include "paddle/base/Interrupt.h"
#include "paddle/base/Random.h"

namespace paddle {

void FilesHash::update(const std::vector<std::string>& paths) {
  std::vector<Path> regular;
  RandomKey stamp;
  for (const std::string& path : paths) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    regular.emplace_back(path);
    stamp = stamp[status.st_size][status.st_mtim.tv_sec][status.st_mtim.tv_nsec];
  }
  if (stamp.bits() == stamp_) return;

  std::vector<char> buffer(256 << 10);
  value_ = 0;
  for (const Path& path : regular) {
    File file = File::open(path);
    while (const size_t left = file.bytesLeft()) {
      throwIfInterrupted();
      const std::span piece(buffer.data(), std::min(left, buffer.size()));
      file.read(piece);
      value_ = XXH3_64bits_withSeed(piece.data(), piece.size(), value_);
    }
  }
  stamp_ = stamp.bits();
}

}  // namespace paddle
