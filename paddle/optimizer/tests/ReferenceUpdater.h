#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// The formulas of doc/reference/optimizers.md for one parameter, written plainly in float64. It
/// has no code in common with the updater. Its schedule is always `poly`.
class ReferenceUpdater {
 public:
  ReferenceUpdater(const OptimizationConfig& settings, const ParameterConfig& own,
                   const std::vector<float>& start)
      : settings_(settings),
        own_(own),
        method_(settings.learning_method()),
        rows_(own.dims(0)),
        highest_(settings.max_average_window()),
        lowest_(std::min<int64_t>(10000, highest_)) {
    for (size_t i = 0; i < start.size(); ++i) {
      rows_[i / own.dims(1)].elements.push_back(
          {.w = start[i], .x = start[i], .r = isAdaptive() ? 0. : 1.});
    }
  }

  void update(std::vector<double> gradient, const std::set<int>& touched, int batchSize) {
    clipByNorm(gradient, batchSize);
    ++t_;
    ++batchesInPass_;
    samples_ += batchSize;
    const double decay = std::pow(1 + settings_.learning_rate_decay_a() * samples_,
                                  -settings_.learning_rate_decay_b());
    eta_ = settings_.learning_rate() * (method_ == "adagrad" ? 1 : decay) * own_.learning_rate();
    const bool periodIsOver =
        isPeriodic() && batchesInPass_ % own_.num_batches_regularization() == 0;

    for (int index = 0; index < std::ssize(rows_); ++index) {
      Row& row = rows_[index];
      const bool isTouched = !own_.sparse_update() || touched.contains(index);
      for (size_t i = 0; i < row.elements.size(); ++i) {
        if (isTouched || drifts())
          step(row.elements[i], clipped(gradient[index * row.elements.size() + i]), row, isTouched);
      }
      if (isPeriodic() ? periodIsOver : isTouched) shrink(row);
      if (!isPeriodic() && !decaysLazily()) row.shrunk = t_;
      if (!isTouched) continue;
      row.touched = t_;
      addToSum(row);
    }
    if (drifts() && t_ % driftPeriod() == 0) forEachElement([](Element& e) { e.x = e.w; });
    closeWindowIfDue();
  }

  void catchUp() {
    for (Row& row : rows_) {
      shrink(row);
      addToSum(row);
    }
  }

  void finishPass() {
    catchUp();
    lowest_ = std::min<int64_t>(lowest_, t_);
    if (!settings_.has_max_average_window()) highest_ = batchesInPass_;
    batchesInPass_ = 0;
  }

  std::vector<float> values(bool averaged) {
    std::vector<float> result;
    const bool hasAverage = averaged && settings_.average_window() > 0;
    forEachElement([&](Element& e) {
      result.push_back(hasAverage ? (e.sum + e.closedSum) / (open_ + closed_) : e.w);
    });
    return result;
  }

  int windowsClosed() const { return windowsClosed_; }

 private:
  struct Element {
    double w = 0, x = 0, v = 0, a = 0, b = 0, r = 0, sum = 0, closedSum = 0;
  };
  struct Row {
    std::vector<Element> elements;
    int touched = 0, shrunk = 0, summed = 0;
  };

  bool isAdaptive() const {
    return method_.ends_with("adagrad") || method_ == "rmsprop" || method_ == "adadelta";
  }
  bool isPeriodic() const { return own_.num_batches_regularization() > 1; }
  bool isAdam() const { return method_.starts_with("adam"); }
  bool decaysLazily() const { return own_.sparse_update() && !isAdam(); }
  bool decaysInStep() const {
    return !isPeriodic() && !decaysLazily() && own_.decay_rate_l1() == 0;
  }
  bool drifts() const {
    return method_ == "sparse_momentum" && own_.sparse_update() && own_.momentum() > 0;
  }

  int driftPeriod() const {
    int period = 1;
    while (std::pow(own_.momentum(), -period) <= 1e6) ++period;
    return period;
  }

  void clipByNorm(std::vector<double>& gradient, int batchSize) const {
    double squares = 0;
    for (const double g : gradient) squares += g * g;
    const double norm = std::sqrt(squares) / batchSize;
    const double limit = settings_.max_gradient_norm();
    for (double& g : gradient) g *= limit > 0 && norm > limit ? limit / norm : 1;
  }

  double clipped(double g) const {
    const double limit = own_.gradient_clipping_threshold();
    return limit > 0 ? std::clamp(g, -limit, limit) : g;
  }

  void adamStep(Element& e, double g) const {
    const double beta1 = settings_.adam_beta1();
    const double beta2 = settings_.adam_beta2();
    e.v = beta1 * e.v + (1 - beta1) * g;
    const double rate = eta_ / (1 - std::pow(beta1, t_));
    if (method_ == "adam") {
      e.a = beta2 * e.a + (1 - beta2) * g * g;
      e.w -= rate * std::sqrt(1 - std::pow(beta2, t_)) * e.v /
             (std::sqrt(e.a) + settings_.adam_epsilon());
    } else if (method_ == "adamw") {
      if (own_.dims(0) > 1 && own_.dims(1) > 1) e.w *= 1 - eta_ * settings_.weight_decay();
      e.a = beta2 * e.a + (1 - beta2) * g * g;
      e.w -= rate * e.v / (std::sqrt(e.a / (1 - std::pow(beta2, t_))) + settings_.adam_epsilon());
    } else {
      e.a = std::max(beta2 * e.a, std::abs(g));
      if (e.a > 0) e.w -= rate * e.v / e.a;
    }
  }

  void adapt(Element& e, double g, const Row& row) const {
    const double rho = settings_.ada_rou();
    const double epsilon = settings_.ada_epsilon();
    const double kept = std::pow(rho, t_ - row.touched);
    if (method_ == "adagrad") {
      e.a += g * g;
      e.r = 1 / std::sqrt(e.a + epsilon);
    } else if (method_ == "adadelta") {
      e.a = rho * e.a + (1 - rho) * g * g;
      e.r = std::sqrt((e.b + epsilon) / (e.a + epsilon));
      e.b = rho * e.b + (1 - rho) * e.r * g * e.r * g;
    } else {
      e.a = kept * e.a + (row.touched == 0 ? 1 : 1 - rho) * g * g;
      if (method_ == "rmsprop") e.b = kept * e.b + (1 - rho) * g;
      e.r = 1 / std::sqrt(e.a - e.b * e.b + epsilon);
    }
  }

  void step(Element& e, double g, const Row& row, bool isTouched) const {
    if (isAdam()) return adamStep(e, g);
    if (isAdaptive()) adapt(e, g, row);
    const double r = method_ == "torch_momentum" && t_ > 1 ? 1 - own_.momentum() : e.r;
    e.v = own_.momentum() * e.v - eta_ * r * (g + (decaysInStep() ? own_.decay_rate() * e.w : 0));
    e.x += e.v;
    if (isTouched) e.w = drifts() ? e.x : e.w + e.v;
  }

  void shrink(Row& row) const {
    const int k = decaysInStep() ? 0 : t_ - row.shrunk;
    for (Element& e : row.elements) {
      e.w =
          std::copysign(std::max(std::abs(e.w) - k * eta_ * e.r * own_.decay_rate_l1(), 0.0), e.w);
      e.w /= 1 + k * eta_ * e.r * own_.decay_rate();
    }
    row.shrunk = t_;
  }

  void addToSum(Row& row) const {
    for (Element& e : row.elements) e.sum += (t_ - row.summed) * e.w;
    row.summed = t_;
  }

  void closeWindowIfDue() {
    const auto target = static_cast<int64_t>(settings_.average_window() * t_);
    if (settings_.average_window() == 0 || ++open_ < lowest_ || open_ < std::min(highest_, target))
      return;
    if (own_.sparse_update()) catchUp();
    forEachElement([](Element& e) { e.closedSum = std::exchange(e.sum, 0); });
    closed_ = std::exchange(open_, 0);
    ++windowsClosed_;
  }

  template <class Visit>
  void forEachElement(const Visit& visit) {
    for (Row& row : rows_) std::ranges::for_each(row.elements, visit);
  }

  OptimizationConfig settings_;
  ParameterConfig own_;
  std::string method_;
  std::vector<Row> rows_;
  int64_t highest_;
  int64_t lowest_;
  int t_ = 0, batchesInPass_ = 0, samples_ = 0, open_ = 0, closed_ = 0, windowsClosed_ = 0;
  double eta_ = 0;
};

}  // namespace paddle
