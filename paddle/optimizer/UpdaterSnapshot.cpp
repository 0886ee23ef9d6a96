// The part of SgdThreadUpdater that saves and resumes its state.

#include <glog/logging.h>

#include "paddle/optimizer/SgdThreadUpdater.h"
#include "paddle/parameter/ParameterFile.h"

namespace paddle {
namespace {

/// These two are allocated in the course of training, so two snapshots of one optimizer may differ
/// in them.
std::optional<ParameterType> lateBuffer(const UpdaterState::Array& array) {
  if (array.name() == "sum2") return PARAMETER_SUM2;
  if (array.name() == "sum3") return PARAMETER_SUM3;
  return std::nullopt;
}

std::vector<std::string> layoutOf(const UpdaterState& state, bool withLateBuffers) {
  std::vector<std::string> layout{state.learning_method()};
  for (const UpdaterState::Array& array : state.arrays()) {
    if (withLateBuffers || !lateBuffer(array)) layout.push_back(array.SerializeAsString());
  }
  return layout;
}

int64_t rowBytes(const Parameter& parameter, const ParameterOptimizer::Array& array) {
  return static_cast<int64_t>(array.bytes) / parameter.rows();
}

void readArrays(File& file, std::span<const ParameterOptimizer> copies) {
  const Parameter& parameter = copies[0].parameter();
  const std::vector<ParameterOptimizer::Array> arrays = copies[0].arrays();
  for (size_t i = 0; i < arrays.size(); ++i) {
    const int64_t rowLength = rowBytes(parameter, arrays[i]);
    size_t shardOffset = 0;
    forEachChunk({0, parameter.globalRows() * rowLength}, [&](Range chunk) {
      std::vector<char> bytes(chunk.size());
      file.read(std::span(bytes));
      keepShardRows(bytes, chunk.begin, rowLength, parameter.shard());
      if (bytes.empty()) return;
      for (const ParameterOptimizer& copy : copies) {
        copy.parameter().device().upload(
            bytes.data(), static_cast<char*>(copy.arrays()[i].data) + shardOffset, bytes.size());
      }
      shardOffset += bytes.size();
    });
  }
}

}  // namespace

UpdaterState SgdThreadUpdater::snapshot() const {
  CHECK(!isApplied_) << "the averaged values are in place";
  UpdaterState state;
  state.set_learning_method(method_.name);
  state.set_batches(batch_.number);
  state.set_batches_in_pass(batch_.numberInPass);
  state.set_samples(samples_);
  state.set_open_window(window_.counters().open);
  state.set_closed_window(window_.counters().closed);
  state.set_shortest_window(window_.counters().shortest);
  state.set_longest_window(window_.counters().longest);
  for (const Entry& entry : entries_) {
    state.add_unshrunk_batches(entry.copies[0].pendingDecayBatches());
    for (const ParameterOptimizer::Array& array : entry.copies[0].arrays()) {
      UpdaterState::Array& listed = *state.add_arrays();
      listed.set_parameter(entry.parameter().name());
      listed.set_name(array.name);
      listed.set_bytes(entry.parameter().globalRows() * rowBytes(entry.parameter(), array));
    }
  }
  state.set_rate(batch_.rate);
  return state;
}

void SgdThreadUpdater::forEachArray(
    const std::function<void(const Parameter&, const ParameterOptimizer::Array&)>& visit) const {
  waitForSums();
  for (const Entry& entry : entries_) {
    for (const ParameterOptimizer::Array& array : entry.copies[0].arrays())
      visit(entry.parameter(), array);
  }
}

void SgdThreadUpdater::readDenseArrays(File& file) {
  for (const Entry& entry : entries_) {
    if (!entry.parameter().isSparse()) readArrays(file, entry.copies);
  }
}

void SgdThreadUpdater::restart(const OptimizationConfig& config) {
  catchUp();
  samples_ = batch_.numberInPass = 0;
  window_ = AverageWindow(config);
  for (const ParameterOptimizer* optimizer : optimizers_) {
    const Parameter& parameter = optimizer->parameter();
    for (const ParameterType type : {PARAMETER_SUM1, PARAMETER_SUM2, PARAMETER_SUM3}) {
      if (!parameter.buffer(type)) continue;
      forEachChunk({0, parameter.size()}, [&](Range chunk) {
        const std::vector<float> zeros(chunk.size());
        parameter.device().upload(zeros.data(), parameter.buffer(type) + chunk.begin,
                                  zeros.size() * sizeof(float));
      });
    }
  }
}

bool SgdThreadUpdater::resume(const UpdaterState& saved, File& file) {
  if (layoutOf(saved, false) != layoutOf(snapshot(), false)) return false;
  for (const ParameterType type : {PARAMETER_SUM2, PARAMETER_SUM3}) {
    if (std::ranges::count(saved.arrays(), type, lateBuffer) == 0) continue;
    for (const ParameterOptimizer* optimizer : optimizers_) optimizer->parameter().enable(type);
  }
  if (layoutOf(saved, true) != layoutOf(snapshot(), true) ||
      saved.unshrunk_batches_size() != std::ssize(entries_) || saved.batches() < 0 ||
      saved.batches_in_pass() < 0 || saved.open_window() < 0 || saved.closed_window() < 0) {
    fail("{} is damaged", file.path().string());
  }

  batch_ = {saved.batches(), saved.batches_in_pass(), saved.rate()};
  samples_ = saved.samples();
  window_.resume({saved.open_window(), saved.closed_window(), saved.shortest_window(),
                  saved.longest_window()});
  for (int i = 0; i < std::ssize(entries_); ++i) {
    for (ParameterOptimizer& optimizer : entries_[i].copies) {
      // A catch-up may come before the next batch, and it uses the last batch's rate.
      optimizer.startBatch(batch_);
      optimizer.setPendingDecayBatches(saved.unshrunk_batches(i));
    }
    readArrays(file, entries_[i].copies);
  }
  return true;
}

}  // namespace paddle
