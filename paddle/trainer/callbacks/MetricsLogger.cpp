#include "paddle/trainer/callbacks/MetricsLogger.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "paddle/base/Error.h"
#include "paddle/base/Text.h"
#include "paddle/checkpoint/CheckpointFolders.h"
#include "paddle/trainer/Trainer.h"

namespace paddle {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kMetricsVersion = 1;

double roundedSeconds(std::chrono::duration<double> time) {
  return std::round(time.count() * 1000) / 1000;
}

MetricsLogger::Position positionOf(const Json& record) {
  using Position = MetricsLogger::Position;
  return {record.at("pass"), record.at("kind") == "train"
                                 ? Position::kEndOfPass
                                 : record.value("batch", Position::kTestAfterPass)};
}

MetricValues metricsOf(const Json& record) {
  MetricValues values;
  for (const auto& item : record.at("metrics").items()) {
    if (!item.value().is_null()) values.push_back({item.key(), item.value()});
  }
  return values;
}

}  // namespace

void MetricsLogger::loadState(const ResumeState& state, const RankState& /*rank*/) {
  resumesWithTest_ = state.owed_tests() > 0;
}

void MetricsLogger::onTrainStart(Trainer& trainer) {
  const Options& options = trainer.options();
  isEnabled_ = options.communicator.isRoot();
  folder_ = options.saving.dir;
  usesTensorBoard_ = options.logging.tensorboard;
  start_ = resumesWithTest_ && trainer.batch() == 0
               ? Position{trainer.pass() - 1, Position::kEndOfPass}
               : Position{trainer.pass(), trainer.batch()};
  startTime_ = std::chrono::steady_clock::now();
}

void MetricsLogger::onBatchEnd(Trainer& trainer, const BatchEnd& end) {
  if (end.logPeriod) append("batches", {trainer.pass(), trainer.batch()}, *end.logPeriod);
}

void MetricsLogger::onPassEnd(Trainer& /*trainer*/, const PassEnd& end) {
  append("train", {end.pass, end.batches}, end.metrics);
  stepsBeforePass_ += end.batches;
}

void MetricsLogger::onTestEnd(Trainer& trainer, const TestEnd& end) {
  append("test",
         trainer.batch() == 0 ? Position{trainer.pass() - 1, Position::kTestAfterPass}
                              : Position{trainer.pass(), trainer.batch()},
         end.metrics);
}

bool MetricsLogger::dropsRecords() const {
  if (!exists(folder_ / kMetricsFile)) return false;
  const std::string text = readFile(folder_ / kMetricsFile);
  return std::ranges::any_of(split(text, '\n'), [&](std::string_view line) {
    try {
      return positionOf(Json::parse(line)) > start_;
    } catch (const Json::exception&) {
      return false;
    }
  });
}

/// Rewrites both files with the records that are kept.
void MetricsLogger::open() {
  const Path path = folder_ / kMetricsFile;
  const std::string old = start_ > Position{} && exists(path) ? readFile(path) : "";
  StagedFile kept(path);
  if (usesTensorBoard_) tensorBoard_.emplace(folder_);
  for (const std::string_view line : split(old, '\n')) {
    try {
      const Json record = Json::parse(line);
      if (record.at("version") != kMetricsVersion) {
        fail("{} has format version {}, and this release continues version {}; move it away",
             path.string(), record.at("version").dump(), kMetricsVersion);
      }
      if (positionOf(record) > start_) break;
      if (record.at("kind") == "train") stepsBeforePass_ = record.at("step");
      secondsBeforeStart_ = record.at("seconds");
      if (tensorBoard_)
        tensorBoard_->add(metricsOf(record), record.at("kind"), record.at("step"),
                          record.at("time"));
      kept.file().write(fmt::format("{}\n", line));
    } catch (const Json::exception&) {
      continue;  // A run that is killed may leave half a line.
    }
  }
  kept.publish();
  file_ = File::append(path);
}

void MetricsLogger::append(const char* kind, Position at, const Metrics& metrics) {
  if (!isEnabled_) return;
  if (!file_) open();
  const bool hasBatch = at.batch != Position::kTestAfterPass;
  const int64_t step = stepsBeforePass_ + (hasBatch ? at.batch : 0);
  const double time = roundedSeconds(std::chrono::system_clock::now().time_since_epoch());

  Json record{{"version", kMetricsVersion}, {"kind", kind}, {"pass", at.pass}};
  if (hasBatch) record["batch"] = at.batch;
  record["step"] = step;
  record["samples"] = metrics.results.samples;
  record["seconds"] = roundedSeconds(std::chrono::steady_clock::now() - startTime_ +
                                     std::chrono::duration<double>(secondsBeforeStart_));
  record["time"] = time;
  const MetricValues values = metrics.values();
  for (const MetricValue& metric : values) record["metrics"][metric.name] = metric.value;
  file_->write(record.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n");
  file_->flush();
  if (tensorBoard_) tensorBoard_->add(values, kind, step, time);
}

}  // namespace paddle
