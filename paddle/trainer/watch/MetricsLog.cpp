#include "paddle/trainer/watch/MetricsLog.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "paddle/base/Error.h"
#include "paddle/base/StagedFiles.h"
#include "paddle/base/Text.h"
#include "paddle/checkpoint/CheckpointFolders.h"

namespace paddle {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kMetricsVersion = 1;

double roundedSeconds(std::chrono::duration<double> time) {
  return std::round(time.count() * 1000) / 1000;
}

MetricsLog::Moment momentOf(const Json& record) {
  using Moment = MetricsLog::Moment;
  return {record.at("pass"), record.at("kind") == "train"
                                 ? Moment::kEndOfPass
                                 : record.value("batch", Moment::kTestAfterPass)};
}

MetricValues measuresOf(const Json& record) {
  MetricValues measures;
  for (const auto& item : record.at("metrics").items()) {
    if (!item.value().is_null()) measures.push_back({item.key(), item.value()});
  }
  return measures;
}

}  // namespace

MetricsLog::MetricsLog(Path saveDir, Moment start, bool withEvents)
    : folder_(std::move(saveDir)), start_(start), withEvents_(withEvents) {}

bool MetricsLog::dropsRecords() const {
  if (!exists(folder_ / kMetricsFile)) return false;
  const std::string text = readFile(folder_ / kMetricsFile);
  return std::ranges::any_of(split(text, '\n'), [&](std::string_view line) {
    try {
      return momentOf(Json::parse(line)) > start_;
    } catch (const Json::exception&) {
      return false;
    }
  });
}

void MetricsLog::open() {
  const Path path = folder_ / kMetricsFile;
  const std::string old = start_ > Moment{} && exists(path) ? readFile(path) : "";
  StagedFile kept(path);
  if (withEvents_) events_.emplace(folder_);
  for (const std::string_view line : split(old, '\n')) {
    try {
      const Json record = Json::parse(line);
      if (record.at("version") != kMetricsVersion) {
        fail("{} has format version {}, and this release continues version {}; move it away",
             path.string(), record.at("version").dump(), kMetricsVersion);
      }
      if (momentOf(record) > start_) break;
      if (record.at("kind") == "train") stepsBeforePass_ = record.at("step");
      secondsBeforeStart_ = record.at("seconds");
      if (events_)
        events_->add(measuresOf(record), record.at("kind"), record.at("step"), record.at("time"));
      kept.file().write(fmt::format("{}\n", line));
    } catch (const Json::exception&) {
      continue;  // A run that is killed may leave half a line.
    }
  }
  kept.publish();
  file_ = File::append(path);
}

void MetricsLog::add(const char* kind, Moment at, int64_t samples, const MetricValues& measures) {
  if (!file_) open();
  const bool hasBatch = at.batch != Moment::kTestAfterPass;
  const int64_t step = stepsBeforePass_ + (hasBatch ? at.batch : 0);
  const double time = roundedSeconds(std::chrono::system_clock::now().time_since_epoch());

  Json record{{"version", kMetricsVersion}, {"kind", kind}, {"pass", at.pass}};
  if (hasBatch) record["batch"] = at.batch;
  record["step"] = step;
  record["samples"] = samples;
  record["seconds"] = roundedSeconds(std::chrono::steady_clock::now() - started_ +
                                     std::chrono::duration<double>(secondsBeforeStart_));
  record["time"] = time;
  for (const MetricValue& measure : measures) record["metrics"][measure.name] = measure.value;
  file_->write(record.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n");
  file_->flush();
  if (events_) events_->add(measures, kind, step, time);
}

void MetricsLog::addBatches(Moment at, int64_t samples, const MetricValues& measures) {
  add("batches", at, samples, measures);
}

void MetricsLog::addPass(int pass, int64_t batches, int64_t samples, const MetricValues& measures) {
  add("train", {pass, batches}, samples, measures);
  stepsBeforePass_ += batches;
}

void MetricsLog::addTest(Moment at, int64_t samples, const MetricValues& measures) {
  add("test", at, samples, measures);
}

}  // namespace paddle
