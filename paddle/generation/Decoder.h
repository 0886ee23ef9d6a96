#pragma once

#include "paddle/generation/DecoderProgram.h"
#include "paddle/graph/Executor.h"

namespace paddle {

/// Runs a language model, or the decoder of an encoder-decoder, one token at a time. Each call
/// returns the next token's probabilities, with a row for each sequence. Make the calls within a
/// job of the device's worker.
class Decoder {
 public:
  /// The model has one output. `slots` are in the order of its inputs.
  Decoder(const ModelConfig& model, const Parameters& parameters, std::span<const TensorType> slots,
          Device& device, bool optimize);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  const DecoderProgram& program() const { return program_; }

  /// Reads the prompts in one pass. `inputs` has a tensor for each slot, with a sample for each
  /// prompt, but that of the ids is ignored. A prompt may grow into `width` sequences.
  HostTensor start(std::span<const TokenIds> prompts, std::vector<HostTensor> inputs, int width,
                   Randomness randomness);
  HostTensor extend(std::span<const Extension> extensions);

 private:
  HostTensor runStep();

  Device& device_;
  std::string outputLayer_;
  KvCache cache_;
  DecoderProgram program_;
  // The two plans run as the steps of a loop do, so that the weights are packed only once.
  Plan empty_;
  Executor outer_;
  Executor context_;
  Executor step_;
  std::vector<HostTensor> inputs_;
};

}  // namespace paddle
