#include <fmt/ranges.h>
#include <glog/logging.h>

#include <cmath>
#include <numeric>

#include "paddle/cli/Jobs.h"
#include "paddle/trainer/Divergence.h"

namespace paddle {
namespace {

constexpr double kTolerance = 0.01;
/// How far float32 rounding may move the cost, relative to it.
constexpr double kRounding = 3e-7;
/// Relative changes of the cost to try. A small step is lost in rounding, and a large one meets
/// curvature and kinks, so a gradient passes if any step above the rounding noise agrees with it.
constexpr double kFallbackChanges[] = {1e-3, 1e-4, 1e-2, 4e-5};
/// No step is longer than this, relative to the parameter's own length (or to 1).
constexpr double kMaxStep = 0.03;

using Vector = std::vector<float>;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double length(const Vector& a) { return std::sqrt(dot(a, a)); }

/// A central difference along one direction. `analytic` is the change of cost by the gradient.
struct FiniteDifference {
  double step = 0;
  double costPlus = 0;
  double costMinus = 0;
  double analytic = 0;

  double numeric() const { return (costPlus - costMinus) / 2; }
  double error() const { return std::abs(numeric() - analytic); }
  double relativeError() const { return error() == 0 ? 0 : numeric() / analytic - 1; }
};

class GradientChecker {
 public:
  explicit GradientChecker(Session& session)
      : session_(session),
        loader_(session.openDataLoader(LoaderMode::kTraining)),
        key_(session.random()["checkgrad"]) {
    MachineOptions options = session.machineOptions(Mode::kTrain);
    options.outputsObjective = true;
    machine_ = session.machineFor(loader_, options);
    if (machine_->program().outputs.empty())
      fail("{} has no cost layer, so there is no gradient to check", session.options().config);
    session.initializeParameters();
    loader_.startPass(key_);
    if (!loader_.next(batch_)) fail("there are no training samples in {}", loader_.name());
    machine_->forwardBackward(batch_, key_);
    cost_ = machine_->takeCost();
    if (!std::isfinite(cost_)) failDiverged("in the first batch", *machine_, batch_, key_);
    LOG(INFO) << "original cost=" << cost_;
  }

  /// Logs a line for each trained parameter. Returns the names of those whose gradient is wrong.
  std::vector<std::string> run() {
    const std::vector<std::string> inexact = machine_->inexactGradients(batch_, key_);
    std::vector<std::string> wrong;
    char filler = '.';
    for (size_t i = 0; i < inexact.size(); ++i) {
      const Parameter& parameter = session_.parameters()[i];
      if (parameter.config().is_static()) continue;
      const FiniteDifference best = bestDifference(i);
      const bool agrees =
          best.error() <= kTolerance * std::abs(best.analytic) + (isAboveNoise(best) ? 0 : noise());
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
  bool isAboveNoise(const FiniteDifference& difference) const {
    return kTolerance * std::abs(difference.analytic) > noise();
  }

  static std::string line(const std::string& name, const FiniteDifference& difference,
                          char filler) {
    const auto padded = [&](std::string text, size_t width) {
      text.resize(std::max(width, text.size()), filler);
      return text;
    };
    const auto number = [&](double x, size_t width) {
      return padded(fmt::format("{:g}", x), width);
    };
    return fmt::format("{}step={}cost1={}cost2={}true_delta={}analytic_delta={}diff={:g}",
                       padded(name, 20), number(difference.step, 15),
                       number(difference.costPlus, 10), number(difference.costMinus, 10),
                       number(difference.numeric(), 15), number(difference.analytic, 15),
                       difference.relativeError());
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

  FiniteDifference bestDifference(size_t index) {
    Parameter& parameter = session_.parameters()[index];
    const Vector values = parameter.values();
    const Vector gradient = denseSumOnHost(machine_->gradients(), index, parameter);
    const Vector direction = directionFor(gradient, key_[parameter.name()]);
    const double slope = dot(gradient, direction);
    const double longest = kMaxStep * std::max(1.0, length(values)) / length(direction);

    const auto costAt = [&](double step) {
      Vector moved = values;
      for (size_t i = 0; i < moved.size(); ++i) moved[i] += static_cast<float>(step * direction[i]);
      parameter.setValues(moved);
      return machine_->forwardInParts(batch_, key_);
    };
    const auto evaluate = [&](double change) {
      const double step = std::min(longest, slope == 0 ? change : change * std::abs(cost_) / slope);
      return FiniteDifference{step, costAt(step), costAt(-step), step * slope};
    };

    FiniteDifference best = evaluate(session_.options().diagnostics.checkgradEps);
    for (const double change : kFallbackChanges) {
      if (isAboveNoise(best) && std::abs(best.relativeError()) <= kTolerance) break;
      const FiniteDifference next = evaluate(change);
      const bool isBetter = isAboveNoise(best)
                                ? isAboveNoise(next) && std::abs(next.relativeError()) <
                                                            std::abs(best.relativeError())
                                : isAboveNoise(next) || (change <= 1e-3 && next.step > best.step);
      if (isBetter) best = next;
    }
    parameter.setValues(values);
    return best;
  }

  Session& session_;
  DataLoader loader_;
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
