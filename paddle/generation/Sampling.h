#pragma once

#include <span>

#include "paddle/generation/SearchOptions.h"

namespace paddle {

/// Draws an id, given a `uniform` number in [0, 1). The probabilities are raised to the power
/// 1 / temperature, and cut to the top k. Those are cut to the fewest largest that make up top p of
/// their sum, which is nucleus sampling (Holtzman et al., 2020). Ties go to the lower id.
int32_t sampleToken(std::span<const float> probabilities, const SamplingOptions& options,
                    double uniform);

}  // namespace paddle
