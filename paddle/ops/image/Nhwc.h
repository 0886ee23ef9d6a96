#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/tensor/Views.h"

// Layers hand images on as v1 does, a channel at a time. Convolution, pooling and batch norm work
// on all channels of a cell at once, so each is lowered between a conversion to that layout and one
// back. `propagateNhwc` then removes those that meet.

namespace paddle {

/// Each row from [channel][cell] to [cell][channel], and back.
Value toNhwc(Value x, int64_t channels);
Value toNchw(Value x, int64_t channels);

/// Adds bias[c] to every cell of channel c, in images that have their channels first.
Value addChannelBias(Value x, Value bias, int64_t channels);

/// Channels-last images, with a row for each cell.
template <class View>
View asPixelRows(View images, int64_t channels) {
  images.rows = images.size() / channels;
  images.stride = images.cols = channels;
  return images;
}

/// Writes the gradient of input `bias`, which was added to every cell of the images that have `dy`.
void writeChannelBiasGradient(const ConstMatrix& dy, int bias, OpContext& context);

struct ConvertLayoutOp : RowWiseOp {
  ConvertLayoutOp(int64_t count, bool targetIsNhwc) : channels(count), isToNhwc(targetIsNhwc) {}

  void forward(OpContext& context) const override;
  void backward(OpContext& context) const override;
  OpAttributes attributes() const override {
    return {"convert_layout", {{"channels", channels}, {"to_nhwc", isToNhwc}}};
  }

  int64_t channels;
  bool isToNhwc;
};

/// Its images have their channels last.
struct ChannelBiasOp : RowWiseOp {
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
