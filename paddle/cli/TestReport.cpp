#include "paddle/cli/TestReport.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "paddle/cli/predict/RecordFormat.h"

namespace paddle {
namespace {

std::string scoresAsTable(const std::vector<TestedModel>& models) {
  std::string text;
  for (const TestedModel& model : models) {
    std::vector<std::pair<std::string, std::string>> rows{
        {"model", model.path}, {"samples", std::to_string(model.samples)}};
    for (const MetricValue& metric : model.metrics)
      rows.emplace_back(metric.name, fmt::format("{:g}", metric.value));
    size_t width = 0;
    for (const auto& [name, value] : rows) width = std::max(width, name.size());
    if (!text.empty()) text += '\n';
    for (const auto& [name, value] : rows) text += fmt::format("{:<{}}  {}\n", name, width, value);
  }
  return text;
}

std::string scoresAsCsv(const std::vector<TestedModel>& models) {
  std::vector<std::string> names;  // The models of a list may have different evaluators.
  for (const TestedModel& model : models) {
    for (const MetricValue& metric : model.metrics) {
      if (std::ranges::count(names, metric.name) == 0) names.push_back(metric.name);
    }
  }
  std::string text = "model,samples";
  for (const std::string& name : names) text += ',' + csvText(name);
  for (const TestedModel& model : models) {
    text += fmt::format("\n{},{}", csvText(model.path), model.samples);
    for (const std::string& name : names) {
      const auto metric = std::ranges::find(model.metrics, name, &MetricValue::name);
      const bool isKnown = metric != model.metrics.end() && std::isfinite(metric->value);
      text += isKnown ? fmt::format(",{}", metric->value) : ",";
    }
  }
  return text + '\n';
}

std::string scoresAsJson(const std::vector<TestedModel>& models) {
  using Json = nlohmann::ordered_json;
  std::string text;
  for (const TestedModel& model : models) {
    Json record{{"model", model.path}, {"samples", model.samples}};
    for (const MetricValue& metric : model.metrics) record["metrics"][metric.name] = metric.value;
    text += record.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
  }
  return text;
}

}  // namespace

std::string testReport(const std::vector<TestedModel>& models, Options::Testing::Report format) {
  using Report = Options::Testing::Report;
  return format == Report::kJson  ? scoresAsJson(models)
         : format == Report::kCsv ? scoresAsCsv(models)
                                  : scoresAsTable(models);
}

}  // namespace paddle
