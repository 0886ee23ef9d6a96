#include "paddle/data/FileList.h"

#include <glob.h>
#include <strings.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "paddle/base/Files.h"
#include "paddle/base/Interrupt.h"
#include "paddle/base/Random.h"

namespace paddle {

std::vector<std::string> listEntries(const DataConfig& data) {
  if (!data.has_files()) return {data.file_entries().begin(), data.file_entries().end()};
  std::vector<std::string> entries = readList(data.files());
  if (entries.empty() && data.type() == "py2") {
    // A list of only whitespace is one entry, for a provider that needs no file.
    const std::string text = readText(data.files());
    if (!text.empty()) entries.push_back(text.substr(0, text.find_first_of("\r\n")));
  }
  return entries;
}

void overrideInput(const std::string& input, DataConfig& data) {
  data.clear_files();
  data.clear_file_entries();
  data.clear_usage_ratio();
  const bool isList = strcasecmp(Path(input).extension().c_str(), ".list") == 0;
  isList ? data.set_files(input) : data.add_file_entries(input);
  if (data.has_table()) data.mutable_table()->clear_held_out();
  if (data.has_images()) data.mutable_images()->clear_held_out();
}

std::vector<std::string> matchingPaths(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(pattern.c_str(), GLOB_NOESCAPE, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  return paths;
}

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
