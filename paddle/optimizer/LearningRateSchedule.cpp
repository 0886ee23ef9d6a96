#include "paddle/optimizer/LearningRateSchedule.h"

#include <glog/logging.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "paddle/base/Error.h"
#include "paddle/base/Text.h"

namespace paddle {
namespace {

struct Segment {
  double last = 0;
  double factor = 0;
};

/// NaN if the text is no number.
double numberOf(std::string_view text) { return parsed<double>(trimmed(text)).value_or(NAN); }

std::vector<Segment> parseSegments(const std::string& text) {
  std::vector<Segment> segments;
  for (const std::string_view piece : split(text, ',')) {
    if (trimmed(piece).empty() && !segments.empty()) continue;
    const std::vector<std::string_view> parts = split(piece, ':');
    const Segment& segment =
        segments.emplace_back(Segment{numberOf(parts.front()), numberOf(parts.back())});
    if (parts.size() != 2 || !std::isfinite(segment.last) || !std::isfinite(segment.factor)) {
      fail(
          "learning_rate_args is '{}', but a manual schedule takes LIMIT:FACTOR pairs such as "
          "'1000:1.0,5000:0.1'",
          text);
    }
  }
  return segments;
}

LearningRateSchedule manual(double rate, const std::string& args, bool byPass) {
  return
      [=, segments = parseSegments(args), current = size_t{0}](int64_t samples, int pass) mutable {
        const auto position = static_cast<double>(byPass ? pass : samples);
        size_t index = 0;
        while (index + 1 < segments.size() && position > segments[index].last) ++index;
        const double scheduled = rate * segments[index].factor;
        LOG_IF(INFO, index != current) << " learning_rate changes to " << scheduled;
        current = index;
        return scheduled;
      };
}

LearningRateSchedule caffePoly(double rate, double end, double power) {
  if (end <= 0) fail("learning_rate_schedule 'caffe_poly' needs a learning_rate_decay_a above 0");
  return [=, warned = false](int64_t samples, int) mutable {
    const double left = 1 - static_cast<double>(samples) / end;
    if (left >= 0) return rate * std::pow(left, power);
    LOG_IF(WARNING, !warned) << "The caffe_poly schedule has passed learning_rate_decay_a=" << end
                             << " samples, so the learning rate is 0 from here on";
    warned = true;
    return 0.0;
  };
}

/// Loshchilov and Hutter, 2017, without the restarts.
LearningRateSchedule cosine(double rate, double end, double last) {
  if (end <= 0) {
    fail(
        "learning_rate_schedule 'cosine' needs a learning_rate_decay_a above 0: the number of "
        "samples over which the rate falls");
  }
  if (last < 0) {
    fail("learning_rate_schedule 'cosine' ends at learning_rate_decay_b, which is negative ({})",
         last);
  }
  return [=](int64_t samples, int) {
    const double angle = std::numbers::pi * std::min(1.0, static_cast<double>(samples) / end);
    return last + (rate - last) * (1 + std::cos(angle)) / 2;
  };
}

}  // namespace

LearningRateSchedule makeSchedule(const OptimizationConfig& config) {
  const std::string& name = config.learning_rate_schedule();
  const double rate = config.learning_rate();
  const double a = config.learning_rate_decay_a();
  const double b = config.learning_rate_decay_b();
  const auto bySamples = [](auto formula) {
    return [=](int64_t samples, int) { return formula(static_cast<double>(samples)); };
  };

  if ((name == "exp" || name == "discexp") && b == 0) {
    fail("learning_rate_schedule '{}' divides by learning_rate_decay_b, which is 0", name);
  }
  if (name == "constant") return bySamples([=](double) { return rate; });
  if (name == "poly") return bySamples([=](double s) { return rate * std::pow(1 + a * s, -b); });
  if (name == "exp") return bySamples([=](double s) { return rate * std::pow(a, s / b); });
  if (name == "discexp")
    return bySamples([=](double s) { return rate * std::pow(a, std::floor(s / b)); });
  if (name == "linear") return bySamples([=](double s) { return std::max(rate - a * s, b); });
  if (name == "caffe_poly") return caffePoly(rate, a, b);
  if (name == "cosine") return cosine(rate, a, b);
  if (name == "manual") return manual(rate, config.learning_rate_args(), false);
  if (name == "pass_manual") return manual(rate, config.learning_rate_args(), true);
  fail(
      "unknown learning_rate_schedule '{}'; the choices are constant, poly, caffe_poly, exp, "
      "discexp, linear, cosine, manual and pass_manual",
      name);
}

LearningRateSchedule withWarmup(LearningRateSchedule schedule, int64_t warmupSamples) {
  if (warmupSamples < 0) fail("warmup_samples is {}; it must be 0 or more", warmupSamples);
  return [schedule = std::move(schedule), warmupSamples](int64_t samples, int pass) {
    const double rate = schedule(samples, pass);
    if (samples >= warmupSamples) return rate;
    return rate * static_cast<double>(samples) / static_cast<double>(warmupSamples);
  };
}

}  // namespace paddle
