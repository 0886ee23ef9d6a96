#include "paddle/evaluators/WeightedMean.h"

#include "paddle/graph/ops/Elementwise.h"

namespace paddle {
namespace {

class WeightedMean : public Evaluator {
 public:
  WeightedMean(std::string label, Value rows, std::optional<Value> weights)
      : label_(std::move(label)), rows_(pin(weights ? rows * *weights : rows)) {
    if (weights) weights_ = pin(*weights);
  }

  void observe(Meter& meter) const override {
    meter.addOnDevice(kTotal, meter.value(rows_).matrix());
    if (weights_) {
      meter.addOnDevice(kWeight, meter.value(*weights_).matrix());
    } else {
      meter.tally().add(kWeight, static_cast<double>(meter.value(rows_).rows));
    }
  }

  std::string report(const Tally& tally) const override {
    return fmt::format("{}={:g}", label_, mean(tally.sum(kTotal), tally.sum(kWeight)));
  }

 private:
  enum Sum { kTotal, kWeight };

  std::string label_;
  ValueId rows_;
  std::optional<ValueId> weights_;
};

}  // namespace

std::unique_ptr<Evaluator> weightedMean(std::string label, Value rows,
                                        std::optional<Value> weights) {
  return std::make_unique<WeightedMean>(std::move(label), rows, weights);
}

}  // namespace paddle
