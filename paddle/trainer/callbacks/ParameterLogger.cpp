#include "paddle/trainer/callbacks/ParameterLogger.h"

#include <glog/logging.h>

#include "paddle/tensor/Magnitudes.h"
#include "paddle/trainer/Trainer.h"

namespace paddle {
namespace {

Magnitudes ofAllShards(Communicator communicator, const Parameter& parameter,
                       const Magnitudes& own) {
  if (!parameter.isSharded()) return own;
  Magnitudes all;
  for (const Magnitudes& shard : communicator.allGather(own)) all.merge(shard);
  return all;
}

Magnitudes ofBuffer(Communicator communicator, const Parameter& parameter, ParameterType type) {
  Magnitudes magnitudes;
  forEachChunk({0, parameter.size()}, [&](Range chunk) {
    magnitudes.add(toHost(parameter.device(), parameter.buffer(type) + chunk.begin, chunk.size()));
  });
  return ofAllShards(communicator, parameter, magnitudes);
}

Magnitudes ofGradient(Communicator communicator, const Parameters& parameters,
                      std::span<const Gradients> gradients, size_t index) {
  Magnitudes magnitudes;
  for (const auto& [row, sum] : sumOnHost(gradients, index)) magnitudes.add(sum);
  magnitudes.count = static_cast<double>(parameters[index].size());
  return ofAllShards(communicator, parameters[index], magnitudes);
}

void logParameterStatistics(Communicator communicator, const Parameters& parameters,
                            std::span<const Gradients> gradients) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    const Magnitudes values = ofBuffer(communicator, parameter, PARAMETER_VALUE);
    const Magnitudes gradient = ofGradient(communicator, parameters, gradients, i);
    std::string line = fmt::format(
        "{:<20} avg_abs_val={:<11g} max_val={:<11g} avg_abs_grad={:<11g} max_grad={:<11g}",
        parameter.name(), values.mean(), values.largest, gradient.mean(), gradient.largest);
    if (parameter.buffer(PARAMETER_LEARNING_RATE)) {
      const Magnitudes rates = ofBuffer(communicator, parameter, PARAMETER_LEARNING_RATE);
      line += fmt::format(" max_lr={:<11g} min_lr={:<11g} avg_lr={:<11g}", rates.largest,
                          rates.smallest, rates.mean());
    }
    LOG(INFO) << line;
  }
}

void logClipping(Communicator communicator, const Parameters& parameters,
                 std::span<const Gradients> gradients, const OptimizationConfig& config) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    const double own = parameters[i].config().gradient_clipping_threshold();
    const double threshold = own > 0 ? own : config.gradient_clipping_threshold();
    if (threshold <= 0) continue;
    const Magnitudes gradient = ofGradient(communicator, parameters, gradients, i);
    LOG_IF(INFO, gradient.largest > threshold)
        << "parameter=" << parameters[i].name() << " need clipping by "
        << (own > 0 ? "local" : "global") << " threshold=" << threshold
        << ", max grad=" << gradient.largest << ", avg grad=" << gradient.mean();
  }
}

}  // namespace

void ParameterLogger::onBatchEnd(Trainer& trainer, const BatchEnd& /*end*/) {
  Session& session = trainer.session();
  const Options::Logging& options = trainer.options().logging;
  const std::span<const Gradients> gradients = trainer.machine().gradients();
  if (options.clipping) {
    logClipping(session.communicator(), session.parameters(), gradients,
                session.config().opt_config());
  }
  if (isDue(trainer.batch(), options.parameterStatsPeriod))
    logParameterStatistics(session.communicator(), session.parameters(), gradients);
}

}  // namespace paddle
