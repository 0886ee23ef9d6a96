#pragma once

#include "paddle/layers/LayerContext.h"

namespace paddle {

/// A term of a mixed layer that is made from one input. It is `config.output_size()` wide.
using ProjectionFunction = Value (*)(LayerContext& layer, int input,
                                     const ProjectionConfig& config);
/// The same from the inputs that `config` lists.
using OperatorFunction = Value (*)(LayerContext& layer, const OperatorConfig& config);

// Any file can add types of terms by defining one of these.
using ProjectionTypes = Registry<ProjectionFunction>::Entries;
using OperatorTypes = Registry<OperatorFunction>::Entries;

template <class Config>
int64_t widthOf(const Config& config) {
  return static_cast<int64_t>(config.output_size());
}

}  // namespace paddle
