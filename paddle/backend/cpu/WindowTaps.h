#pragma once

#include <span>
#include <vector>

#include "paddle/kernels/ImageShapes.h"

namespace paddle::cpu {

/// One element of a filter, and the position that it reads.
struct Tap {
  int64_t index;
  int64_t source;
};

/// For each output position along an axis, the taps that fall inside the input, in ascending order.
/// Transposed, it lists for each input position the output positions that read it.
class AxisTaps {
 public:
  AxisTaps(const WindowAxis& axis, bool transposed)
      : sources_(transposed ? axis.output : axis.input) {
    for (int64_t position = 0; position < (transposed ? axis.input : axis.output); ++position) {
      for (int64_t i = 0; i < axis.size; ++i) {
        const int64_t shift = i * axis.dilation - axis.padding;
        if (transposed && (position - shift) % axis.stride != 0) continue;
        const int64_t source =
            transposed ? (position - shift) / axis.stride : position * axis.stride + shift;
        if (source >= 0 && source < sources_) taps_.push_back({i, source});
      }
      offsets_.push_back(taps_.size());
    }
  }

  int64_t positions() const { return std::ssize(offsets_) - 1; }
  int64_t sources() const { return sources_; }
  std::span<const Tap> at(int64_t position) const {
    return {taps_.data() + offsets_[position], taps_.data() + offsets_[position + 1]};
  }

 private:
  int64_t sources_;
  std::vector<size_t> offsets_{0};
  std::vector<Tap> taps_;
};

/// The taps of a whole window, over a batch. Pixels are numbered through all images, and a line is
/// the pixels that differ only in x.
class WindowTaps {
 public:
  explicit WindowTaps(const Window& window, bool transposed = false)
      : window_(window),
        z_(window.z, transposed),
        y_(window.y, transposed),
        x_(window.x, transposed) {}

  /// Calls `body(pixel, lines, alongX)` for each of the pixels, in order. Its taps are the sums of
  /// one from each list.
  template <class Body>
  __attribute__((always_inline)) void forEachPixel(Range pixels, const Body& body) const {
    std::vector<Tap> lines;
    for (int64_t pixel = pixels.begin; pixel < pixels.end;) {
      listLines(pixel / x_.positions(), lines);
      for (int64_t x = pixel % x_.positions(); x < x_.positions() && pixel < pixels.end; ++x)
        body(pixel++, std::span<const Tap>(lines), x_.at(x));
    }
  }

 private:
  void listLines(int64_t line, std::vector<Tap>& lines) const {
    lines.clear();
    const int64_t plane = line / y_.positions();
    const int64_t image = plane / z_.positions();
    for (const Tap z : z_.at(plane % z_.positions())) {
      for (const Tap y : y_.at(line % y_.positions())) {
        lines.push_back(
            {(z.index * window_.y.size + y.index) * window_.x.size,
             ((image * z_.sources() + z.source) * y_.sources() + y.source) * x_.sources()});
      }
    }
  }

  Window window_;
  AxisTaps z_;
  AxisTaps y_;
  AxisTaps x_;
};

}  // namespace paddle::cpu
