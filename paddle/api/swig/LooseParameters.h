#pragma once

#include <span>
#include <string>
#include <vector>

// For paddle.v2's Parameters, which have values before there is a machine.

namespace paddle::python {

/// What `paddle train` would draw, under the flags' seed, for a serialized ParameterConfig.
std::vector<float> drawValues(std::span<const char> config);

/// The parameters' configs in a checkpoint's manifest, as the text of a ModelConfig. Empty if it
/// has no manifest.
std::string savedParameterConfigs(const std::string& path);

}  // namespace paddle::python
