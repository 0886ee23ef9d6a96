#include "paddle/generation/Decoder.h"

#include <cmath>

#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

void requireProbabilities(std::span<const float> row, const std::string& layer) {
  constexpr double kTolerance = 0.01;
  const double sum = std::reduce(row.begin(), row.end(), 0.0);
  if (!std::isfinite(sum)) fail("layer '{}' gives a value that is not finite", layer);
  if (std::abs(sum - 1) > kTolerance || std::ranges::min(row) < 0) {
    fail(
        "layer '{}' does not give probabilities, which are 0 or more and add up to 1; give it a "
        "SoftmaxActivation, or name another with --layer",
        layer);
  }
}

}  // namespace

Decoder::Decoder(const ModelConfig& model, const Parameters& parameters,
                 std::span<const TensorType> slots, Device& device, bool optimize)
    : device_(device),
      outputLayer_(model.output_layer_names(0)),
      cache_(device),
      program_(DecoderProgram::compile(model, parameters, slots, optimize, cache_)),
      outer_(empty_, parameters, device),
      context_(program_.context, outer_),
      step_(program_.step, outer_) {}

HostTensor Decoder::start(std::span<const TokenIds> prompts, std::vector<HostTensor> inputs,
                          int width, Randomness randomness) {
  inputs_ = std::move(inputs);
  HostTensor& ids = inputs_[program_.idsSlot];
  ids.clear();
  for (const TokenIds& prompt : prompts) {
    ids.ids.insert(ids.ids.end(), prompt.begin(), prompt.end());
    ids.sequences.starts.push_back(static_cast<int32_t>(ids.ids.size()));
  }
  device_.enter();
  device_.beginCapture();
  cache_.start(prompts, width);
  context_.setSlots(inputs_);
  context_.forward(randomness);
  for (const ValueId value : program_.contextValues) step_.feed(value, context_.value(value));
  return runStep();
}

HostTensor Decoder::extend(std::span<const Extension> extensions) {
  HostTensor& ids = inputs_[program_.idsSlot];
  ids.clear();
  for (const Extension& extension : extensions) {
    ids.ids.push_back(extension.id);
    ids.sequences.starts.push_back(static_cast<int32_t>(ids.ids.size()));
  }
  device_.enter();  // Frees what the last step staged.
  device_.beginCapture();
  cache_.extend(extensions);
  return runStep();
}

HostTensor Decoder::runStep() {
  step_.setSlots(inputs_);
  step_.forward({});
  device_.endCapture();
  HostTensor probabilities = toHost(device_, step_.value(program_.output));
  for (int64_t row = 0; row < probabilities.rows(); ++row)
    requireProbabilities(rowOf(probabilities, row), outputLayer_);
  return probabilities;
}

}  // namespace paddle
