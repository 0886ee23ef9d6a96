#pragma once

#include "paddle/base/ParallelFor.h"
#include "paddle/kernels/Gemm.h"

// How threads divide a GEMM: by tiles of c, and never along k.

namespace paddle::cpu {

/// Into how many parts the threads cut the rows of c. The other factor of `threads` cuts its
/// columns. A thread packs all of its columns of b and reads all of its rows of a, so square tiles
/// are best. If b is packed already, whole rows keep the data on the core of the next kernel.
inline int rowPartsFor(const kernel::Gemm& p, int threads, int64_t panelWidth) {
  const int64_t costOfColumn = p.packedB ? 0 : 8;
  const int64_t costOfRow = 8;
  const auto costOf = [&](int parts) {
    const int64_t rows = std::max<int64_t>(divCeil(p.m(), parts), 6);
    const int64_t columns = divCeil(divCeil(p.n(), panelWidth), threads / parts) * panelWidth;
    return (rows + costOfColumn) * (columns + costOfRow);
  };
  int best = 1;
  for (int parts = 2; parts <= threads && parts <= p.m(); ++parts) {
    if (threads % parts == 0 && costOf(parts) <= costOf(best)) best = parts;
  }
  return best;
}

/// Calls `body(rows, columns)` for tiles that cover c, on the current thread pool. The columns of
/// each are at most `maxPanels` whole panels of `panelWidth`.
template <class Body>
void forEachGemmTile(const kernel::Gemm& p, int64_t panelWidth, int64_t maxPanels,
                     const Body& body) {
  const int64_t panels = divCeil(p.n(), panelWidth);
  const int threads = threadsWorthUsing(p.cycles());
  const int rowParts = rowPartsFor(p, threads, panelWidth);
  const int64_t columnParts = threads / rowParts;
  const int64_t blocksEach = divCeil(divCeil(panels, columnParts), maxPanels);
  const auto blocks = static_cast<int>(std::min(panels, columnParts * blocksEach));
  // Tall tiles are cut further, so that a slow thread can be helped out. Each part packs b again.
  constexpr int64_t kRowsWorthATask = 96;
  const int64_t minRows = columnParts > 1 ? p.m()
                          : p.packedB     ? kRowsWorthATask
                                          : 5 * kRowsWorthATask;
  const auto bands = static_cast<int>(
      rowParts * (threads == 1 ? 1 : std::clamp<int64_t>(p.m() / rowParts / minRows, 1, 8)));
  const auto runTile = [&](int index) {
    body(Partition{index / blocks, bands}.of(p.m()),
         Partition{index % blocks, blocks}.of(p.n(), panelWidth));
  };
  if (threads > 1) return parallelTasks(bands * blocks, runTile);
  for (int index = 0; index < blocks; ++index) runTile(index);
}

}  // namespace paddle::cpu
