#include "paddle/ops/detection/Boxes.h"

#include <fmt/ranges.h>

#include <cmath>

#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

constexpr int64_t kMaxCategories = 1 << 24;  // Beyond this, a float cannot hold every integer.

}  // namespace

Box Box::clipped() const {
  const auto cut = [](float x) { return std::clamp(x, 0.F, 1.F); };
  return {cut(left), cut(top), cut(right), cut(bottom)};
}

float iou(const Box& a, const Box& b) {
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  const float intersection = width * height;
  if (!(width > 0 && intersection > 0)) return 0;
  return intersection / (a.width() * a.height() + b.width() * b.height() - intersection);
}

Box Prior::decode(const float* offsets) const {
  const float x = box.centerX() + variances[0] * offsets[0] * box.width();
  const float y = box.centerY() + variances[1] * offsets[1] * box.height();
  const float width = box.width() * std::exp(variances[2] * offsets[2]);
  const float height = box.height() * std::exp(variances[3] * offsets[3]);
  return {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
}

std::array<float, Prior::kOffsets> Prior::encode(const Box& target) const {
  return {(target.centerX() - box.centerX()) / box.width() / variances[0],
          (target.centerY() - box.centerY()) / box.height() / variances[1],
          std::log(target.width() / box.width()) / variances[2],
          std::log(target.height() / box.height()) / variances[3]};
}

std::vector<Prior> parsePriors(const HostTensor& column) {
  if (column.rows() == 0) fail("this batch has no row of priors");
  std::vector<Prior> priors(column.type.width / Prior::kWidth);
  const float* x = column.values.data();
  for (Prior& prior : priors) {
    prior = {Box::at(x), {x[4], x[5], x[6], x[7]}};
    x += Prior::kWidth;
  }
  return priors;
}

std::vector<Object> parseObjects(const HostTensor& label, int64_t image) {
  std::vector<Object> objects;
  const Range rows = label.rowsOf(image);
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const std::span<const float> x = rowOf(label, row);
    const Box box = Box::at(&x[1]);
    if (!isIndexBelow(x[0], kMaxCategories) || !(box.width() >= 0 && box.height() >= 0)) {
      fail(
          "its label has the row [{}]; it must be [class, xmin, ymin, xmax, ymax, difficult], with "
          "a class from 0 up and no minimum above its maximum",
          fmt::join(x, ", "));
    }
    objects.push_back({static_cast<int32_t>(x[0]), box, x[5] != 0});
  }
  return objects;
}

void Detection::appendTo(std::vector<float>& rows) const {
  rows.insert(rows.end(), {static_cast<float>(image), static_cast<float>(category), score, box.left,
                           box.top, box.right, box.bottom});
}

std::vector<Detection> parseDetections(const HostTensor& column, int64_t imageCount) {
  std::vector<Detection> detections;
  for (int64_t row = 0; row < column.rows(); ++row) {
    const std::span<const float> x = rowOf(column, row);
    if (isIndexBelow(x[0], imageCount) && isIndexBelow(x[1], kMaxCategories) && !std::isnan(x[2]))
      detections.push_back(
          {static_cast<int32_t>(x[0]), static_cast<int32_t>(x[1]), x[2], Box::at(&x[3])});
  }
  return detections;
}

bool isIndexBelow(float x, int64_t count) {
  return x >= 0 && x < static_cast<double>(count) && x == std::floor(x);
}

}  // namespace paddle
