#include "paddle/parameter/Parameter.h"

#include <glog/logging.h>

#include <limits>

namespace paddle {
namespace {

constexpr uint64_t kMaxRows = std::numeric_limits<int32_t>::max();
constexpr uint64_t kMaxValues = uint64_t{1} << 60;

int64_t rowsOf(const ParameterConfig& config) {
  if (config.is_sparse()) {
    fail("parameter '{}': weights that are stored sparsely (is_sparse) are not supported",
         config.name());
  }
  const uint64_t rows = config.dims().empty() ? 1 : config.dims(0);
  if (rows == 0 || config.size() == 0 || config.size() % rows != 0) {
    fail("parameter '{}' has {} values, which do not make {} rows", config.name(), config.size(),
         rows);
  }
  if (rows > kMaxRows || config.size() > kMaxValues) {
    fail("parameter '{}' has {} rows and takes {:.0f} bytes; the limit is {} rows", config.name(),
         rows, static_cast<double>(config.size()) * sizeof(float), kMaxRows);
  }
  return static_cast<int64_t>(rows);
}

}  // namespace

Parameter::Parameter(const ParameterConfig& config, Device& device, Partition shard)
    : config_(config),
      device_(&device),
      shard_(shard),
      rows_((rowsOf(config) - shard.index + shard.count - 1) / shard.count),
      width_(static_cast<int64_t>(config.size()) / rowsOf(config)) {
  for (int type = 0; type < NUM_PARAMETER_TYPES; ++type) buffers_.emplace_back(device);
  enable(PARAMETER_VALUE);
}

void Parameter::viewAsColumn() {
  if (globalRows() != 1 || isSparse() || static_cast<uint64_t>(width_) > kMaxRows) return;
  std::swap(rows_, width_);
  for (Parameter& copy : copies_) copy.viewAsColumn();
}

std::vector<Parameter*> Parameter::copies() {
  std::vector<Parameter*> all{this};
  for (Parameter& copy : copies_) all.push_back(&copy);
  return all;
}

const Parameter& Parameter::on(const Device& device) const {
  for (const Parameter& copy : copies_) {
    if (copy.isOn(device)) return copy;
  }
  CHECK(isOn(device)) << name();
  return *this;
}

float* Parameter::enable(ParameterType type) {
  const bool isForAveraging =
      (type >= PARAMETER_SUM1 && type <= PARAMETER_SUM3) || type == PARAMETER_APPLY;
  if (!buffer(type))
    buffers_[type] = newArray(*device_, isForAveraging ? averagingMemory_ : Memory::kDevice);
  return buffer(type);
}

DeviceArray<float> Parameter::newArray(Device& device, Memory where) const {
  try {
    return DeviceArray<float>(device, size(), where);
  } catch (const OutOfMemory& error) {
    fail("parameter '{}' ({} x {}) does not fit in memory: {}", name(), rows_, width_,
         error.what());
  }
}

void Parameter::setValues(std::span<const float> values, int64_t first) {
  CHECK_LE(first + std::ssize(values), size());
  buffers_[PARAMETER_VALUE].upload(values, first);
  for (Parameter& copy : copies_) copy.setValues(values, first);
}

}  // namespace paddle
