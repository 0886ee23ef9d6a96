#include "paddle/cli/ProgressBar.h"

#include <fmt/format.h>

#include <algorithm>

#include "paddle/cli/HumanReadable.h"
#include "paddle/cli/Terminal.h"

namespace paddle {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval(100);
constexpr int kMaxBarWidth = 30;
constexpr int kColumnsForText = 62;

double inSeconds(std::chrono::duration<double> time) { return time.count(); }

std::string bar(double fraction) {
  const int cells = std::clamp(statusWidth() - kColumnsForText, 0, kMaxBarWidth);
  std::string text;
  for (int i = 0; i < cells; ++i) text += i + 0.5 < fraction * cells ? "█" : "░";
  return fmt::format("{} {:3}%", text, static_cast<int>(100 * fraction));
}

}  // namespace

void ProgressBar::startPass(std::string title, int64_t passesAfter, int64_t samplesDone) {
  if (pass_.firstBatch) {
    passSize_ = pass_.samples;
    endOfLastPass_ = pass_.lastBatch;
  }
  pass_ = {.title = std::move(title),
           .passesAfter = passesAfter,
           .samples = samplesDone,
           .skipped = samplesDone};
  showActivity("reading");
}

void ProgressBar::addBatch(int64_t samples, std::optional<int64_t> samplesLeft) {
  if (!isShown_) return;
  const Clock::time_point now = pass_.lastBatch = Clock::now();
  pass_.samples += samples;
  if (samplesLeft) passSize_ = pass_.samples + *samplesLeft;
  if (passSize_ < pass_.samples) passSize_.reset();
  if (!pass_.firstBatch) {
    pass_.firstBatch = now;
    pass_.timedFrom = pass_.samples;
    secondsBetweenPasses_ = inSeconds(now - endOfLastPass_.value_or(now));
  } else if (now >= nextDraw_) {
    nextDraw_ = now + kRedrawInterval;
    showStatus(fmt::format("{:.{}}", text(), statusWidth()));
  }
}

void ProgressBar::addCost(double cost) {
  pass_.cost += cost;
  pass_.costed = pass_.samples - pass_.skipped;
}

void ProgressBar::showActivity(const std::string& activity) {
  if (!isShown_) return;
  nextDraw_ = {};
  showStatus(activity.empty() ? ""
                              : fmt::format("{:.{}}", pass_.title + " " + activity, statusWidth()));
}

std::string ProgressBar::text() const {
  const auto done = static_cast<double>(pass_.samples);
  const auto size = static_cast<double>(passSize_.value_or(0));
  const double rate = static_cast<double>(pass_.samples - pass_.timedFrom) /
                      std::max(inSeconds(pass_.lastBatch - *pass_.firstBatch), 1e-6);

  std::string text = pass_.title + " ";
  text += size > 0 ? bar(done / size) : readableCount(pass_.samples) + " samples";
  text += fmt::format("  {} samples/s", rate < 10 ? fmt::format("{:.2f}", rate)
                                                  : readableCount(static_cast<int64_t>(rate)));
  if (pass_.costed > 0)
    text += fmt::format("  cost {:#.4g}", pass_.cost / static_cast<double>(pass_.costed));
  if (size > 0 && rate > 0) {
    const double eachPass = size / rate + secondsBetweenPasses_;
    const double left = (size - done) / rate + static_cast<double>(pass_.passesAfter) * eachPass;
    text += fmt::format("  {} left", readableTime(left));
  }
  return text;
}

}  // namespace paddle
