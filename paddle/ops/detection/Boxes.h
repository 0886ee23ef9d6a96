#pragma once

#include <array>
#include <span>
#include <vector>

#include "paddle/tensor/Batch.h"

// Bounding boxes on the host, and their encodings as rows of a layer's output.

namespace paddle {

/// A bounding box, in fractions of the image's width and height.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  static Box at(const float* x) { return {x[0], x[1], x[2], x[3]}; }
  float width() const { return right - left; }
  float height() const { return bottom - top; }
  float centerX() const { return (left + right) / 2; }
  float centerY() const { return (top + bottom) / 2; }
  /// Clipped to the image.
  Box clipped() const;
};

/// Intersection over union.
float iou(const Box& a, const Box& b);

/// A prior (anchor) box. The network predicts a box as four offsets from it: center x and y, and
/// log width and height, each divided by its variance.
struct Prior {
  static constexpr int64_t kWidth = 8;
  static constexpr int64_t kOffsets = 4;

  Box box;
  std::array<float, kOffsets> variances{};

  Box decode(const float* offsets) const;
  std::array<float, kOffsets> encode(const Box& target) const;
};

/// Reads the first row, whose priors apply to the whole batch.
std::vector<Prior> parsePriors(const HostTensor& column);

/// A ground-truth object. Its row is [class, xmin, ymin, xmax, ymax, difficult].
struct Object {
  static constexpr int64_t kWidth = 6;

  int32_t category = 0;
  Box box;
  bool isDifficult = false;
};

/// Reads the objects of one image, and fails on a malformed row.
std::vector<Object> parseObjects(const HostTensor& label, int64_t image);

/// A detected object. Its row is [image, class, score, xmin, ymin, xmax, ymax].
struct Detection {
  static constexpr int64_t kWidth = 7;

  int32_t image = 0;
  int32_t category = 0;
  float score = 0;
  Box box;

  void appendTo(std::vector<float>& rows) const;
};

/// Reads the detections, and skips rows with an invalid image, class or score.
std::vector<Detection> parseDetections(const HostTensor& column, int64_t imageCount);

/// Whether x is one of 0, 1, …, count − 1.
bool isIndexBelow(float x, int64_t count);

}  // namespace paddle
