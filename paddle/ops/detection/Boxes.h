#pragma once

#include <array>
#include <span>
#include <vector>

#include "paddle/tensor/Batch.h"

// Boxes on the host, and the rows in which they travel between layers.

namespace paddle {

/// In fractions of the image.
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
  /// Cut to the image.
  Box clipped() const;
};

/// Intersection over union.
float iou(const Box& a, const Box& b);

/// A box from which a network predicts another, by four offsets.
struct Prior {
  static constexpr int64_t kWidth = 8;
  static constexpr int64_t kOffsets = 4;

  Box box;
  std::array<float, kOffsets> variances{};

  Box decode(const float* offsets) const;
  std::array<float, kOffsets> encode(const Box& target) const;
};

/// Those in the first row, which serves for the whole batch.
std::vector<Prior> parsePriors(const Column& column);

/// A row of a label: class, box, difficult.
struct Object {
  static constexpr int64_t kWidth = 6;

  int32_t category = 0;
  Box box;
  bool isDifficult = false;
};

/// Those of one image. It refuses a row that describes no object.
std::vector<Object> parseObjects(const Column& label, int64_t image);

/// A row of a detector's result: image, class, score, box.
struct Detection {
  static constexpr int64_t kWidth = 7;

  int32_t image = 0;
  int32_t category = 0;
  float score = 0;
  Box box;

  void appendTo(std::vector<float>& rows) const;
};

/// Those that name one of the first `imageCount` images, and a class, and have a score.
std::vector<Detection> parseDetections(const Column& column, int64_t imageCount);

/// Whether x is one of 0, 1, …, count − 1.
bool isIndexBelow(float x, int64_t count);

}  // namespace paddle
