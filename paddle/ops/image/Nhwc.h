#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/ops/dense/Vjp.h"
#include "paddle/tensor/Views.h"

// Conversions between the NCHW (channels-first) and NHWC (channels-last) layouts. Layers exchange
// NCHW, as in v1, and image kernels work on NHWC. So each image op is lowered between two
// conversions, and the pass `propagateNhwc` removes the pairs that cancel.

namespace paddle {

/// Transposes each row from [channel][pixel] to [pixel][channel], and back.
Value toNhwc(Value x, int64_t channels);
Value toNchw(Value x, int64_t channels);

/// Adds bias[c] to every pixel of channel c. Takes and returns NCHW.
Value addChannelBias(Value x, Value bias, int64_t channels);

/// A view of NHWC images with one row for each pixel.
template <class View>
View asPixelRows(View images, int64_t channels) {
  images.rows = images.size() / channels;
  images.stride = images.cols = channels;
  return images;
}

/// Writes the gradient of the per-channel bias that is input `bias`. `dy` is NHWC.
void writeChannelBiasGradient(const ConstMatrix& dy, int bias, OpContext& context);

struct ConvertLayoutOp : RowWiseOp, HasVjp {
  ConvertLayoutOp(int64_t count, bool targetIsNhwc) : channels(count), isToNhwc(targetIsNhwc) {}

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  void vjp(VjpContext& context) const override;
  OpAttributes attributes() const override {
    return {"convert_layout", {{"channels", channels}, {"to_nhwc", isToNhwc}}};
  }

  int64_t channels;
  bool isToNhwc;
};

/// Adds a per-channel bias to NHWC images.
struct ChannelBiasOp : RowWiseOp, IdentityVjp {
  enum Input { kX, kBias };

  explicit ChannelBiasOp(int64_t count) : channels(count) {}

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  OpAttributes attributes() const override {
    return {"add_channel_bias", {{"channels", channels}}};
  }

  int64_t channels;
};

}  // namespace paddle
