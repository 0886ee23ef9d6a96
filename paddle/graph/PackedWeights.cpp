#include "paddle/graph/PackedWeights.h"

#include <utility>

#include "paddle/kernels/PackedGemm.h"

namespace paddle {

ConstMatrix PackedWeightCache::panelsOf(const ConstMatrix& weight, bool transposed,
                                        Device& device) {
  const int64_t depth = transposed ? weight.cols : weight.rows;
  const int64_t width = transposed ? weight.rows : weight.cols;
  const int64_t rows = (width + kernel::kPanelWidth - 1) / kernel::kPanelWidth * depth;
  Packed& packed =
      packed_.try_emplace({weight.data, depth, width, transposed}, device).first->second;
  const Matrix panels{packed.panels.reserve(rows * kernel::kPanelWidth), rows, kernel::kPanelWidth};
  if (std::exchange(packed.batch, batch_) != batch_)
    device.run(kernel::PackPanels{weight, transposed, panels});
  return panels;
}

}  // namespace paddle
