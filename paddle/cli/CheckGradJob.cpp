#include <fmt/ranges.h>
#include <glog/logging.h>

#include <numeric>

#include "paddle/cli/Jobs.h"
#include "paddle/trainer/Tester.h"

namespace paddle {
namespace {

constexpr double kTolerance = 0.01;
/// How far float32 rounding may move the cost, relative to it.
constexpr double kRounding = 3e-7;
/// Relative changes of the cost to try. Too small a step drowns in rounding and too large a one
/// meets curves and kinks, so a gradient is right if any step that can be measured agrees with it.
constexpr double kOtherChanges[] = {1e-3, 1e-4, 1e-2, 4e-5};
/// No step is longer than this, relative to the parameter's own length (or to 1).
constexpr double kLongestStep = 0.03;

using Vector = std::vector<float>;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double length(const Vector& a) { return std::sqrt(dot(a, a)); }

struct Probe {
  double step = 0;
  double costAhead = 0;
  double costBehind = 0;
  double predicted = 0;

  double measured() const { return (costAhead - costBehind) / 2; }
  double miss() const { return std::abs(measured() - predicted); }
  double difference() const { return miss() == 0 ? 0 : measured() / predicted - 1; }
};

class GradientChecker {
 public:
  explicit GradientChecker(Session& session)
      : session_(session),
        source_(session.openDataLoader(LoaderMode::kTraining)),
        key_(session.random()["checkgrad"]) {
    MachineOptions options = session.machineOptions(Mode::kTrain);
    options.outputsObjective = true;
    machine_ = session.machineFor(source_, options);
    if (machine_->program().outputs.empty())
      fail("{} has no cost layer, so there is no gradient to check", session.options().config);
    session.setStartingValues();
    source_.startPass(key_);
    if (!source_.next(batch_)) fail("there are no training samples in {}", source_.name());
    machine_->forwardBackward(batch_, key_);
    cost_ = machine_->takeCost();
    if (!std::isfinite(cost_)) failDiverged("in the first batch", *machine_, batch_, key_);
    LOG(INFO) << "original cost=" << cost_;
  }

  /// The names of the parameters whose gradient is wrong.
  std::vector<std::string> run() {
    const std::vector<std::string> inexact = machine_->inexactGradients(batch_, key_);
    std::vector<std::string> wrong;
    char filler = '.';
    for (size_t i = 0; i < inexact.size(); ++i) {
      const Parameter& parameter = session_.parameters()[i];
      if (parameter.config().is_static()) continue;
      const Probe best = bestProbe(i);
      const bool agrees =
          best.miss() <= kTolerance * std::abs(best.predicted) + (isMeasurable(best) ? 0 : noise());
      filler = filler == ' ' ? '.' : ' ';
      LOG(INFO) << line(parameter.name(), best, filler)
                << (agrees || !inexact[i].empty() ? "" : " ***");
      LOG_IF(INFO, !agrees && !inexact[i].empty())
          << "The gradient of '" << parameter.name()
          << "' is deliberately not the derivative, because of " << inexact[i];
      if (!agrees && inexact[i].empty()) wrong.push_back(parameter.name());
    }
    return wrong;
  }

 private:
  double noise() const { return kRounding * std::abs(cost_); }
  bool isMeasurable(const Probe& probe) const {
    return kTolerance * std::abs(probe.predicted) > noise();
  }

  static std::string line(const std::string& name, const Probe& probe, char filler) {
    const auto padded = [&](std::string text, size_t width) {
      text.resize(std::max(width, text.size()), filler);
      return text;
    };
    const auto number = [&](double x, size_t width) {
      return padded(fmt::format("{:g}", x), width);
    };
    return fmt::format("{}step={}cost1={}cost2={}true_delta={}analytic_delta={}diff={:g}",
                       padded(name, 20), number(probe.step, 15), number(probe.costAhead, 10),
                       number(probe.costBehind, 10), number(probe.measured(), 15),
                       number(probe.predicted, 15), probe.difference());
  }

  /// The gradient, plus a random vector of half its length.
  Vector directionFor(const Vector& gradient, RandomKey key) const {
    Vector direction(gradient.size());
    for (size_t i = 0; i < direction.size(); ++i) direction[i] = 2 * key[i].uniform(0) - 1;
    if (length(gradient) == 0) return direction;
    const auto scale = static_cast<float>(length(gradient) / length(direction) / 2);
    for (size_t i = 0; i < direction.size(); ++i) direction[i] = gradient[i] + scale * direction[i];
    return direction;
  }

  Probe bestProbe(size_t index) {
    Parameter& parameter = session_.parameters()[index];
    const Vector values = parameter.values();
    const Vector gradient = denseSumOnHost(machine_->gradients(), index, parameter);
    const Vector direction = directionFor(gradient, key_[parameter.name()]);
    const double slope = dot(gradient, direction);
    const double longest = kLongestStep * std::max(1.0, length(values)) / length(direction);

    const auto costAt = [&](double step) {
      Vector moved = values;
      for (size_t i = 0; i < moved.size(); ++i) moved[i] += static_cast<float>(step * direction[i]);
      parameter.setValues(moved);
      return machine_->forward(batch_, key_);
    };
    const auto probe = [&](double change) {
      const double step = std::min(longest, slope == 0 ? change : change * std::abs(cost_) / slope);
      return Probe{step, costAt(step), costAt(-step), step * slope};
    };

    Probe best = probe(session_.options().checkgradEps);
    for (const double change : kOtherChanges) {
      if (isMeasurable(best) && std::abs(best.difference()) <= kTolerance) break;
      const Probe next = probe(change);
      const bool isBetter =
          isMeasurable(best)
              ? isMeasurable(next) && std::abs(next.difference()) < std::abs(best.difference())
              : isMeasurable(next) || (change <= 1e-3 && next.step > best.step);
      if (isBetter) best = next;
    }
    parameter.setValues(values);
    return best;
  }

  Session& session_;
  DataLoader source_;
  RandomKey key_;  // The same for every run, so that dropout keeps its mask.
  std::unique_ptr<GradientMachine> machine_;
  Batch batch_;
  double cost_ = 0;
};

}  // namespace

void runCheckGradJob(Session& session) {
  const std::vector<std::string> wrong = GradientChecker(session).run();
  if (!wrong.empty())
    fail("the gradient does not match the change in cost for: {}", fmt::join(wrong, ", "));
}

}  // namespace paddle
