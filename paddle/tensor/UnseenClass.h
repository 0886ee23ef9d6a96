#pragma once

#include <cstdint>
#include <limits>

namespace paddle {

/// The label of a test sample whose class the model was not trained on. Every guess misses it.
inline constexpr int32_t kUnseenClass = std::numeric_limits<int32_t>::min();

}  // namespace paddle
