#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/RnnCells.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Vec-inl.h"
#include "paddle/kernels/RnnCells.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

#include "paddle/kernels/formulas/RnnCells-inl.h"

template <class K>
HWY_INLINE void computeRows(const K& k, Range rows) {
  for (int64_t row = rows.begin; row < rows.end; ++row)
    forEachVec(k.step.size, [&](auto at) { compute(k, row, at); });
}

void lstmCell(kernel::LstmCell k, Range rows) { computeRows(k, rows); }
void lstmCellGradient(kernel::LstmCellGradient k, Range rows) { computeRows(k, rows); }
void gruGates(kernel::GruGates k, Range rows) { computeRows(k, rows); }
void gruOutput(kernel::GruOutput k, Range rows) { computeRows(k, rows); }
void gruOutputGradient(kernel::GruOutputGradient k, Range rows) { computeRows(k, rows); }
void gruGatesGradient(kernel::GruGatesGradient k, Range rows) { computeRows(k, rows); }
void gridLstmCell(kernel::GridLstmCell k, Range rows) { computeRows(k, rows); }
void gridLstmCellGradient(kernel::GridLstmCellGradient k, Range rows) { computeRows(k, rows); }

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_PARALLEL_KERNEL(LstmCell, lstmCell, k.step.rows, k.step.size * 12)
PADDLE_CPU_PARALLEL_KERNEL(LstmCellGradient, lstmCellGradient, k.step.rows, k.step.size * 8)
PADDLE_CPU_PARALLEL_KERNEL(GruGates, gruGates, k.step.rows, k.step.size * 5)
PADDLE_CPU_PARALLEL_KERNEL(GruOutput, gruOutput, k.step.rows, k.step.size * 5)
PADDLE_CPU_PARALLEL_KERNEL(GruOutputGradient, gruOutputGradient, k.step.rows, k.step.size * 4)
PADDLE_CPU_PARALLEL_KERNEL(GruGatesGradient, gruGatesGradient, k.step.rows, k.step.size * 4)
PADDLE_CPU_PARALLEL_KERNEL(GridLstmCell, gridLstmCell, k.step.rows, k.step.size * 12)
PADDLE_CPU_PARALLEL_KERNEL(GridLstmCellGradient, gridLstmCellGradient, k.step.rows, k.step.size * 8)
}  // namespace paddle::cpu
#endif
