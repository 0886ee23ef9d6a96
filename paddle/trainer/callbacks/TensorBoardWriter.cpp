#include "paddle/trainer/callbacks/TensorBoardWriter.h"

#include <fmt/format.h>

#include <bit>
#include <chrono>
#include <cmath>

#include "paddle/proto/TensorBoard.pb.h"

namespace paddle {
namespace {

/// CRC-32C, with the rotation and offset that the TFRecord format prescribes.
uint32_t maskedChecksum(std::string_view bytes) {
  uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc & 1 ? 0x82F63B78 : 0);
  }
  return std::rotr(~crc, 15) + 0xA282EAD8;
}

/// Deletes our earlier event files, and returns a name with the current time: a running TensorBoard
/// switches to a file only if its name sorts after the last one's.
Path freshEventPath(const Path& folder) {
  constexpr std::string_view kPrefix = "events.out.tfevents.";
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const Path& old = entry.path();
    if (old.filename().string().starts_with(kPrefix) && old.extension() == ".paddle") remove(old);
  }
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return folder /
         fmt::format("{}{:.3f}.paddle", kPrefix, std::chrono::duration<double>(now).count());
}

}  // namespace

TensorBoardWriter::TensorBoardWriter(const Path& folder)
    : file_(File::create(freshEventPath(folder))) {
  tensorboard::Event first;
  first.set_file_version("brain.Event:2");
  writeRecord(first.SerializeAsString());
}

void TensorBoardWriter::add(const MetricValues& metrics, const std::string& kind, int64_t step,
                            double time) {
  tensorboard::Event event;
  event.set_wall_time(time);
  event.set_step(step);
  for (const MetricValue& metric : metrics) {
    if (!std::isfinite(metric.value)) continue;  // It would wreck TensorBoard's smoothing.
    tensorboard::Summary::Value& value = *event.mutable_summary()->add_value();
    value.set_tag(metric.name + "/" + kind);
    value.set_simple_value(static_cast<float>(metric.value));
  }
  writeRecord(event.SerializeAsString());
}

void TensorBoardWriter::writeRecord(const std::string& bytes) {
  const uint64_t length = bytes.size();
  for (const std::string_view part :
       {{reinterpret_cast<const char*>(&length), sizeof(length)}, std::string_view(bytes)}) {
    const uint32_t checksum = maskedChecksum(part);
    file_.write(part);
    file_.write(std::span(&checksum, 1));
  }
  file_.flush();
}

}  // namespace paddle
