// The bf16 microkernels for AVX512-BF16 and AMX, and the choice between them.

#include <cstdlib>

#include "paddle/backend/cpu/Bf16Gemm.h"

#if defined(__x86_64__)

#include <asm/prctl.h>
#include <cpuid.h>
#include <immintrin.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PADDLE_AVX512_BF16 __attribute__((target("avx512f,avx512bw,avx512vl,avx512bf16")))
#define PADDLE_AMX __attribute__((target("avx512f,amx-tile,amx-bf16")))

namespace paddle::cpu::bf16 {
namespace {

constexpr int kLanesOfAvx512 = 16;

/// Stores or adds 16 sums from `column` on, as far as c reaches.
__attribute__((target("avx512f"))) inline void writeSums(const OutputView& c, int64_t row,
                                                         int64_t column, __m512 sums) {
  if (column >= c.cols) return;
  const auto mask =
      static_cast<__mmask16>((1U << std::min<int64_t>(c.cols - column, kLanesOfAvx512)) - 1);
  float* to = c.row(row) + column;
  _mm512_mask_storeu_ps(to, mask, c.accumulates ? _mm512_maskz_loadu_ps(mask, to) + sums : sums);
}

/// Keeps kRows × kVecs vectors of c in registers. A lower c repeats its last row.
template <int kRows, int kVecs>
PADDLE_AVX512_BF16 void avx512Tile(ConstMatrix a, const float* b, OutputView c) {
  __m512 sums[kRows][kVecs] = {};
  const float* rows[kRows];
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) rows[r] = a.row(std::min<int64_t>(r, c.rows - 1));
  for (int64_t i = 0; i < a.cols; ++i, b += kPanelWidth) {
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const auto pair = reinterpret_cast<__m512bh>(_mm512_set1_ps(rows[r][i]));
#pragma GCC unroll 4
      for (int64_t v = 0; v < kVecs; ++v) {
        const auto pairs = reinterpret_cast<__m512bh>(_mm512_loadu_ps(b + v * kLanesOfAvx512));
        sums[r][v] = _mm512_dpbf16_ps(sums[r][v], pair, pairs);
      }
    }
  }
#pragma GCC unroll 24
  for (int64_t i = 0; i < int64_t{kRows} * kVecs; ++i) {
    if (i / kVecs < c.rows)
      writeSums(c, i / kVecs, i % kVecs * kLanesOfAvx512, sums[i / kVecs][i % kVecs]);
  }
}

void avx512Microkernel(ConstMatrix a, const float* b, OutputView c) {
  forEachBlock({0, c.rows}, 6, [&](Range rows) {
    const bool isWide = c.cols > kPanelWidth / 2;
    const auto tile = rows.size() > 4   ? (isWide ? avx512Tile<6, 4> : avx512Tile<6, 2>)
                      : rows.size() > 2 ? (isWide ? avx512Tile<4, 4> : avx512Tile<4, 2>)
                                        : (isWide ? avx512Tile<2, 4> : avx512Tile<2, 2>);
    tile(a.rowRange(rows), b, c.rowRange(rows));
  });
}

/// The operand of LDTILECFG: eight registers of 16 rows of 64 bytes.
struct alignas(64) TileConfig {
  uint8_t palette = 1;
  uint8_t startRow = 0;
  uint8_t reserved[14] = {};
  uint16_t bytesPerRow[16] = {64, 64, 64, 64, 64, 64, 64, 64};
  uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
};
static_assert(sizeof(TileConfig) == 64);

/// Registers 0 to 3 hold 2 × 2 tiles of c, 4 and 5 two of a, and 6 and 7 two of b.
PADDLE_AMX void amxMicrokernel(ConstMatrix a, const float* b, OutputView c) {
  static constexpr TileConfig kConfig;
  constexpr int64_t kSide = 2 * kTileSide;
  constexpr int64_t kStrideOfB = kPanelWidth * sizeof(float);
  const int64_t strideOfA = a.stride * int64_t{sizeof(float)};
  asm volatile("" ::: "memory");  // GCC does not know that a tile load reads memory.
  _tile_loadconfig(&kConfig);
  for (int64_t i = 0; i < c.rows; i += kSide) {
    for (int64_t j = 0; j < c.cols; j += kSide) {
      _tile_zero(0);
      _tile_zero(1);
      _tile_zero(2);
      _tile_zero(3);
      for (int64_t l = 0; l < a.cols; l += kTileSide) {
        _tile_loadd(4, a.row(i) + l, strideOfA);
        _tile_loadd(6, b + l * kPanelWidth + j, kStrideOfB);
        _tile_dpbf16ps(0, 4, 6);
        _tile_loadd(7, b + l * kPanelWidth + j + kTileSide, kStrideOfB);
        _tile_dpbf16ps(1, 4, 7);
        _tile_loadd(5, a.row(i + kTileSide) + l, strideOfA);
        _tile_dpbf16ps(2, 5, 6);
        _tile_dpbf16ps(3, 5, 7);
      }
      alignas(64) float sums[kSide][kSide];
      _tile_stored(0, &sums[0][0], sizeof(sums[0]));
      _tile_stored(1, &sums[0][kTileSide], sizeof(sums[0]));
      _tile_stored(2, &sums[kTileSide][0], sizeof(sums[0]));
      _tile_stored(3, &sums[kTileSide][kTileSide], sizeof(sums[0]));
      for (int64_t r = 0; r < std::min(kSide, c.rows - i); ++r) {
        writeSums(c, i + r, j, _mm512_load_ps(&sums[r][0]));
        writeSums(c, i + r, j + kTileSide, _mm512_load_ps(&sums[r][kTileSide]));
      }
    }
  }
  _tile_release();
}

/// Linux lets a process use the tile registers only after it has asked for them.
bool canUseAmx() {
  constexpr unsigned kAmxBf16AndTile = 1U << 22 | 1U << 24;
  constexpr int kTileDataFeature = 18;
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __builtin_cpu_supports("avx512f") && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
         (edx & kAmxBf16AndTile) == kAmxBf16AndTile &&
         syscall(SYS_arch_prctl, ARCH_REQ_XCOMP_PERM, kTileDataFeature) == 0;
}

Microkernel chooseMicrokernel() {
  if (canUseAmx()) return amxMicrokernel;
  return __builtin_cpu_supports("avx512bf16") ? avx512Microkernel : nullptr;
}

/// After Cooper Lake, Intel's processors have AMX in place of a fast VDPBF16PS.
bool isSlowerThanFloat32(Microkernel microkernel) {
  return microkernel == avx512Microkernel && __builtin_cpu_is("intel") &&
         !__builtin_cpu_is("cooperlake");
}

}  // namespace
}  // namespace paddle::cpu::bf16

#else

namespace paddle::cpu::bf16 {
namespace {

Microkernel chooseMicrokernel() { return nullptr; }
bool isSlowerThanFloat32(Microkernel /*microkernel*/) { return false; }

}  // namespace
}  // namespace paddle::cpu::bf16

#endif

namespace paddle::cpu::bf16 {

Microkernel nativeMicrokernel() {
  static const Microkernel chosen = chooseMicrokernel();
  return chosen;
}

std::optional<std::string> whyUnsupported() {
  if (std::getenv("PADDLE_EMULATE_BF16")) return std::nullopt;
  if (!nativeMicrokernel()) return "this processor has neither AVX512-BF16 nor AMX";
  if (isSlowerThanFloat32(nativeMicrokernel()))
    return "this processor is fast in bf16 only with AMX, which the system has not enabled";
  return std::nullopt;
}

}  // namespace paddle::cpu::bf16
