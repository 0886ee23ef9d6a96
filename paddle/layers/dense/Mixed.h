#pragma once

#include "paddle/layers/LayerContext.h"

namespace paddle {

/// Lowers a projection: a summand of a mixed layer that has one input. The result is
/// `config.output_size()` wide.
using ProjectionFunction = Value (*)(LayerContext& layer, int input,
                                     const ProjectionConfig& config);
/// Lowers an operator: a summand whose inputs `config` lists.
using OperatorFunction = Value (*)(LayerContext& layer, const OperatorConfig& config);

// These register projections and operators, as LayerTypes registers layers.
using ProjectionTypes = Registry<ProjectionFunction>::Entries;
using OperatorTypes = Registry<OperatorFunction>::Entries;

template <class Config>
int64_t widthOf(const Config& config) {
  return static_cast<int64_t>(config.output_size());
}

}  // namespace paddle
