#include "paddle/base/Leftovers.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <random>

namespace paddle {
namespace {

constexpr std::string_view kLeftoverEnding = ".1a2b3c4d.new";

/// `.NAME`, cut so that the ending fits in the 255 bytes of a file name.
std::string hiddenStem(const Path& path) { return "." + path.filename().string().substr(0, 200); }

/// Nothing unless `name` is that of a leftover.
std::optional<std::string> stemOfLeftover(const Path& name) {
  const std::string tag = name.stem().extension();
  const bool isLeftover = name.native().starts_with('.') &&
                          (name.extension() == ".new" || name.extension() == ".old") &&
                          tag.size() + name.extension().native().size() == kLeftoverEnding.size() &&
                          tag.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
  return isLeftover ? std::optional(name.stem().stem().string()) : std::nullopt;
}

void removeUnlessLocked(const Path& leftover) {
  const int descriptor = ::open(leftover.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  std::error_code ignored;
  if (::flock(descriptor, LOCK_SH | LOCK_NB) == 0) std::filesystem::remove_all(leftover, ignored);
  ::close(descriptor);
}

void removeLeftoversIn(const Path& folder, const std::optional<std::string>& wantedStem) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder / ".", ignored)) {
    const std::optional<std::string> stem = stemOfLeftover(entry.path().filename());
    if (stem && (!wantedStem || stem == wantedStem)) removeUnlessLocked(entry.path());
  }
}

}  // namespace

Path hiddenSibling(const Path& path, std::string_view suffix) {
  return path.parent_path() /
         fmt::format("{}.{:08x}.{}", hiddenStem(path), std::random_device()(), suffix);
}

void removeLeftovers(const Path& folder) { removeLeftoversIn(folder, std::nullopt); }

void removeLeftoversOf(const Path& path) {
  removeLeftoversIn(path.parent_path(), hiddenStem(path));
}

}  // namespace paddle
