#include <map>

#include "paddle/evaluators/Evaluator.h"
#include "paddle/ops/detection/Boxes.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// A record is (class, score, RecordKind).
enum RecordKind : uint8_t { kGroundTruth, kMatched, kUnmatched };
constexpr size_t kRecordFields = 3;

/// The precision-recall curve of one class, over its detections by descending score.
class PrecisionRecallCurve {
 public:
  void add(float score, RecordKind kind) {
    if (kind == kGroundTruth) {
      ++objectCount_;
    } else {
      predictions_.push_back({score, kind == kMatched});
    }
  }

  /// Sorts in the detections that were added since the last call. Ties keep their order.
  void rank() {
    const auto firstNew =
        predictions_.begin() + std::exchange(rankedCount_, std::ssize(predictions_));
    std::ranges::stable_sort(firstNew, predictions_.end(), std::greater{}, &Prediction::score);
    std::ranges::inplace_merge(predictions_, firstNew, std::greater{}, &Prediction::score);
  }

  /// Calls `visit(score, verdict)` for all that was added.
  template <class Visit>
  void forEach(const Visit& visit) const {
    for (int64_t i = 0; i < objectCount_; ++i) visit(0, kGroundTruth);
    for (const Prediction& prediction : predictions_)
      visit(prediction.score, prediction.isHit ? kMatched : kUnmatched);
  }

  bool hasObjects() const { return objectCount_ > 0; }

  /// Σ precision × gain in recall
  double integral() const {
    const std::vector<double> precisions = precisionsAtHits();
    return std::accumulate(precisions.begin(), precisions.end(), 0.0) /
           static_cast<double>(objectCount_);
  }

  /// The mean over r = 0, 0.1, … 1 of the best precision at a recall of r or more.
  double elevenPointMean() const {
    constexpr int64_t kSteps = 10;
    const std::vector<double> precisions = precisionsAtHits();
    double sum = 0;
    for (int64_t step = 0; step <= kSteps; ++step) {
      const int64_t hits = std::max<int64_t>(1, (step * objectCount_ + kSteps - 1) / kSteps);
      if (hits <= std::ssize(precisions))
        sum += *std::max_element(precisions.begin() + hits - 1, precisions.end());
    }
    return sum / (kSteps + 1);
  }

 private:
  struct Prediction {
    float score = 0;
    bool isHit = false;
  };

  /// Precision peaks only at hits, and recall grows only there.
  std::vector<double> precisionsAtHits() const {
    std::vector<double> precisions;
    for (size_t rank = 0; rank < predictions_.size(); ++rank) {
      if (!predictions_[rank].isHit) continue;
      precisions.push_back(static_cast<double>(precisions.size() + 1) /
                           static_cast<double>(rank + 1));
    }
    return precisions;
  }

  int64_t objectCount_ = 0;
  std::vector<Prediction> predictions_;
  int64_t rankedCount_ = 0;
};

struct DetectionIndex : RecordIndex {
  void add(std::span<const double> records) override {
    for (size_t i = 0; i + kRecordFields <= records.size(); i += kRecordFields) {
      byClass[std::lrint(records[i])].add(static_cast<float>(records[i + 1]),
                                          static_cast<RecordKind>(std::lrint(records[i + 2])));
    }
    for (auto& [category, curve] : byClass) curve.rank();
  }

  void appendTo(std::vector<double>& records) const override {
    for (const auto& entry : byClass) {
      entry.second.forEach([&](float score, RecordKind kind) {
        records.insert(records.end(),
                       {static_cast<double>(entry.first), score, static_cast<double>(kind)});
      });
    }
  }

  std::map<int64_t, PrecisionRecallCurve> byClass;
};

/// Mean average precision over the classes that have objects, as in PASCAL VOC. Detections are
/// ranked over all images, so each is kept until the period ends.
class DetectionMap : public Evaluator {
 public:
  explicit DetectionMap(const EvaluatorContext& evaluator)
      : location_(evaluator.location()),
        detections_(pin(evaluator.dense(0, Detection::kWidth))),
        label_(pin(evaluator.sequence(1, Object::kWidth))),
        iouThreshold_(static_cast<float>(evaluator.config().overlap_threshold())),
        countsDifficult_(evaluator.config().evaluate_difficult()),
        integrates_(evaluator.config().ap_type() == "Integral") {
    if (const std::string& type = evaluator.config().ap_type(); !integrates_ && type != "11point")
      evaluator.fail("ap_type must be '11point' or 'Integral', not '{}'", type);
  }

  void update(MetricAccumulator& accumulator) const override {
    const HostTensor label = accumulator.onHost(label_);
    std::vector<std::vector<Detection>> byImage(samplesIn(label));
    for (const Detection& found :
         parseDetections(accumulator.onHost(detections_), samplesIn(label)))
      byImage[found.image].push_back(found);
    try {
      for (int64_t image = 0; image < samplesIn(label); ++image)
        matchDetections(byImage[image], parseObjects(label, image), accumulator.state());
    } catch (const Error& error) {
      fail("{}: {}", location_.describe(), error.what());
    }
  }

  MetricValues compute(const MetricState& state) const override {
    double sum = 0;
    double count = 0;
    for (const auto& [category, curve] : state.index<DetectionIndex>().byClass) {
      if (!curve.hasObjects()) continue;
      sum += integrates_ ? curve.integral() : curve.elevenPointMean();
      count += 1;
    }
    return {{"mAP", 100 * mean(sum, count), MetricValue::kMaximize}};
  }

  std::string report(const MetricState& state) const override {
    return "Detection " + Evaluator::report(state);
  }

 private:
  void matchDetections(std::vector<Detection>& detections, const std::vector<Object>& objects,
                       MetricState& state) const {
    const auto record = [&](int32_t category, float score, RecordKind kind) {
      state.record<DetectionIndex>(
          {static_cast<double>(category), score, static_cast<double>(kind)});
    };
    for (const Object& object : objects) {
      if (counts(object)) record(object.category, 0, kGroundTruth);
    }
    std::ranges::stable_sort(detections, std::greater{}, &Detection::score);
    std::vector<bool> isFound(objects.size());
    for (const Detection& detection : detections) {
      const std::optional<size_t> target = bestMatch(detection, objects);
      if (target && !counts(objects[*target])) continue;
      const bool isHit = target && !isFound[*target];
      if (isHit) isFound[*target] = true;
      record(detection.category, detection.score, isHit ? kMatched : kUnmatched);
    }
  }

  bool counts(const Object& object) const { return countsDifficult_ || !object.isDifficult; }

  /// The ground-truth object of the detection's class with the largest IoU, if that is above the
  /// threshold.
  std::optional<size_t> bestMatch(const Detection& detection,
                                  const std::vector<Object>& objects) const {
    std::optional<size_t> target;
    float largest = iouThreshold_;
    for (size_t i = 0; i < objects.size(); ++i) {
      if (objects[i].category != detection.category) continue;
      if (const float overlap = iou(detection.box, objects[i].box); overlap > largest) {
        largest = overlap;
        target = i;
      }
    }
    return target;
  }

  SourceLocation location_;
  ValueId detections_;
  ValueId label_;
  float iouThreshold_;
  bool countsDifficult_;
  bool integrates_;
};

const EvaluatorTypes kDetectionMapTypes = {{"detection_map", construct<DetectionMap>}};

}  // namespace
}  // namespace paddle
