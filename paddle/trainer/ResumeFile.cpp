#include "paddle/trainer/ResumeFile.h"

#include <array>

#include "paddle/trainer/CheckpointFolders.h"
#include "paddle/utils/Error.h"

namespace paddle {
namespace {

struct Preamble {
  std::array<char, 8> magic{'P', 'D', 'R', 'E', 'S', 'U', 'M', 'E'};
  uint32_t version = 1;
  uint32_t headerBytes = 0;
};

[[noreturn]] void failDamaged(const File& file, std::string_view how) {
  fail("{} {}. Without that file, training would go on from the parameters alone",
       file.path().string(), how);
}

}  // namespace

void writeResumeHeader(File& file, const ResumeState& state) {
  const std::string header = state.SerializeAsString();
  const Preamble preamble{.headerBytes = static_cast<uint32_t>(header.size())};
  file.write(std::span(&preamble, 1));
  file.write(header);
}

ResumeState readResumeHeader(File& file) {
  const Preamble ours;
  Preamble preamble;
  if (file.bytesLeft() < sizeof(Preamble)) failDamaged(file, "is cut short");
  file.read(std::span(&preamble, 1));
  if (preamble.magic != ours.magic) failDamaged(file, "is not a resume file");
  if (preamble.version != ours.version) {
    failDamaged(file, fmt::format("has format version {}, and this release reads version {}",
                                  preamble.version, ours.version));
  }
  if (preamble.headerBytes > file.bytesLeft()) failDamaged(file, "is cut short");

  std::string header(preamble.headerBytes, '\0');
  file.read(std::span(header));
  ResumeState state;
  if (!state.ParseFromString(header) || state.pass() < 0 || state.batches_done() < 0 ||
      state.saves_in_pass() < 0) {
    failDamaged(file, "is damaged");
  }
  size_t left = file.bytesLeft();
  for (const UpdaterState::Array& array : state.updater().arrays()) {
    if (array.bytes() > left) failDamaged(file, "is cut short");
    left -= array.bytes();
  }
  return state;
}

std::optional<ResumeState> resumeStateIn(const Path& folder) {
  if (!exists(folder / kResumeFile)) return std::nullopt;
  File file = File::open(folder / kResumeFile);
  return readResumeHeader(file);
}

}  // namespace paddle
