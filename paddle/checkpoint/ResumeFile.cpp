#include "paddle/checkpoint/ResumeFile.h"

#include <array>
#include <cstring>

#include "paddle/base/Error.h"
#include "paddle/checkpoint/CheckpointFolders.h"

namespace paddle {
namespace {

struct Preamble {
  std::array<char, 8> magic{'P', 'D', 'R', 'E', 'S', 'U', 'M', 'E'};
  uint32_t version = 2;
  uint32_t bytes = 0;  // Of the message and, from version 2 on, its checksum.
};
static_assert(sizeof(Preamble) == kResumePreambleBytes);

[[noreturn]] void failDamaged(const File& file, std::string_view how) {
  fail("{} {}. Deleting it leaves the parameters, without the optimizer's state",
       file.path().string(), how);
}

/// Takes the checksum off the end of `message`, and returns whether it was right.
bool takeChecksum(std::string& message) {
  uint64_t checksum = 0;
  if (message.size() < sizeof(checksum)) return false;
  std::memcpy(&checksum, &message[message.size() - sizeof(checksum)], sizeof(checksum));
  message.resize(message.size() - sizeof(checksum));
  return checksum == checksumOf(message);
}

void migrateVersion1(ResumeState& state) {
  state.add_ranks()->set_provider_random_state(state.provider_random_state());
  for (const std::string& randomState : state.other_ranks_random_states())
    state.add_ranks()->set_provider_random_state(randomState);
}

}  // namespace

void writeResumeHeader(File& file, const ResumeState& state) {
  std::string message;
  if (!state.SerializeToString(&message))
    fail("cannot write {}: the evaluators' state is beyond 2 GB", file.path().string());
  const uint64_t checksum = checksumOf(message);
  const Preamble preamble{.bytes = static_cast<uint32_t>(message.size() + sizeof(checksum))};
  file.write(std::span(&preamble, 1));
  file.write(message);
  file.write(std::span(&checksum, 1));
}

size_t resumeHeaderBytes(std::string_view preamble) {
  Preamble parsed;
  preamble.copy(reinterpret_cast<char*>(&parsed), sizeof(parsed));
  return sizeof(parsed) + parsed.bytes;
}

ResumeState readResumeHeader(File& file) {
  const Preamble ours;
  Preamble preamble;
  if (file.bytesLeft() < sizeof(Preamble)) failDamaged(file, "is cut short");
  file.read(std::span(&preamble, 1));
  if (preamble.magic != ours.magic) failDamaged(file, "is not a resume file");
  if (preamble.version < 1 || preamble.version > ours.version) {
    failDamaged(file, fmt::format("has format version {}, and this release reads up to version {}",
                                  preamble.version, ours.version));
  }
  if (preamble.bytes > file.bytesLeft()) failDamaged(file, "is cut short");

  std::string message(preamble.bytes, '\0');
  file.read(std::span(message));
  if (preamble.version > 1 && !takeChecksum(message)) failDamaged(file, "fails its checksum");
  ResumeState state;
  const bool parses = state.ParseFromString(message);
  if (preamble.version == 1) migrateVersion1(state);
  if (!parses || isVersion1(state) != (preamble.version == 1) || state.ranks().empty() ||
      state.pass() < 0 || state.batches_done() < 0 || state.saves_in_pass() < 0) {
    failDamaged(file, "is damaged");
  }
  return state;
}

void verifyResumeArrays(File& file, const ResumeState& state) {
  const size_t bytes = file.bytesLeft();
  size_t left = bytes;
  for (const UpdaterState::Array& array : state.updater().arrays()) {
    if (array.bytes() > left) failDamaged(file, "is cut short");
    left -= array.bytes();
  }
  if (isVersion1(state)) return;
  if (file.readChecksum() != state.arrays_checksum()) failDamaged(file, "fails its checksum");
  file.skip(-static_cast<int64_t>(bytes));
}

std::optional<ResumeState> readableStateIn(const Path& folder) {
  try {
    File file = File::open(folder / kResumeFile);
    return readResumeHeader(file);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace paddle
