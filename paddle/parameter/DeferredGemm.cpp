#include "paddle/parameter/DeferredGemm.h"

#include "paddle/kernels/Gemm.h"

namespace paddle {

void weightGradientGemm(std::span<const GradientFactors> parts, Range rows, const OutputView& dw,
                        Device& device, DeferredGemm* workspace) {
  GradientFactors factors = parts[0];
  if (parts.size() > 1 || rows.size() < dw.rows) {
    workspace->clear();
    for (const auto& [x, dy] : parts) workspace->append({x.columnRange(rows), dy});
    factors = workspace->factors();
  }
  device.run(kernel::Gemm{.a = factors.x,
                          .transposeA = true,
                          .b = factors.dy,
                          .c = {dw.rowRange(rows), dw.accumulates}});
}

void blockGradientGemms(std::span<const GradientFactors> blocks, OutputView dw, Device& device) {
  for (const GradientFactors& block : blocks) {
    const OutputView blockDw{{dw.data, block.x.cols, block.dy.cols}, dw.accumulates};
    weightGradientGemm({&block, 1}, {0, blockDw.rows}, blockDw, device);
    dw.data += block.gradientSize();
  }
}

}  // namespace paddle
