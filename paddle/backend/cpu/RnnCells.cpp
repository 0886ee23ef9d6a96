#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/RnnCells.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/RnnCells.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

#include "paddle/kernels/formulas/RnnCells-inl.h"

template <class K>
HWY_INLINE void computeAll(const K& k) {
  for (int64_t row = 0; row < k.step.rows; ++row)
    forEachVec(k.step.size, [&](auto at) { compute(k, row, at); });
}

void lstmCell(kernel::LstmCell k) { computeAll(k); }
void lstmCellGradient(kernel::LstmCellGradient k) { computeAll(k); }
void gruGates(kernel::GruGates k) { computeAll(k); }
void gruOutput(kernel::GruOutput k) { computeAll(k); }
void gruOutputGradient(kernel::GruOutputGradient k) { computeAll(k); }
void gruGatesGradient(kernel::GruGatesGradient k) { computeAll(k); }
void gridLstmCell(kernel::GridLstmCell k) { computeAll(k); }
void gridLstmCellGradient(kernel::GridLstmCellGradient k) { computeAll(k); }

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(LstmCell, lstmCell)
PADDLE_CPU_KERNEL(LstmCellGradient, lstmCellGradient)
PADDLE_CPU_KERNEL(GruGates, gruGates)
PADDLE_CPU_KERNEL(GruOutput, gruOutput)
PADDLE_CPU_KERNEL(GruOutputGradient, gruOutputGradient)
PADDLE_CPU_KERNEL(GruGatesGradient, gruGatesGradient)
PADDLE_CPU_KERNEL(GridLstmCell, gridLstmCell)
PADDLE_CPU_KERNEL(GridLstmCellGradient, gridLstmCellGradient)
}  // namespace paddle::cpu
#endif
