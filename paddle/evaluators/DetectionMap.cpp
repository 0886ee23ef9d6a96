#include <map>

#include "paddle/evaluators/Evaluator.h"
#include "paddle/ops/detection/Boxes.h"
#include "paddle/tensor/ColumnViews.h"

namespace paddle {
namespace {

/// A record is a class, a score and one of these.
enum Verdict : uint8_t { kObjectToFind, kHit, kFalseAlarm };
constexpr size_t kRecordFields = 3;

/// The precision and recall of one class, as its detections are taken from the best down.
class PrecisionCurve {
 public:
  void add(float score, Verdict verdict) {
    if (verdict == kObjectToFind) {
      ++objectCount_;
    } else {
      guesses_.push_back({score, verdict == kHit});
    }
  }

  /// Ranks the detections that were added since the last call. Of equal scores the earlier leads.
  void rank() {
    const auto firstNew = guesses_.begin() + std::exchange(rankedCount_, std::ssize(guesses_));
    std::ranges::stable_sort(firstNew, guesses_.end(), std::greater{}, &Guess::score);
    std::ranges::inplace_merge(guesses_, firstNew, std::greater{}, &Guess::score);
  }

  /// Calls `visit(score, verdict)` for all that was added.
  template <class Visit>
  void forEach(const Visit& visit) const {
    for (int64_t i = 0; i < objectCount_; ++i) visit(0, kObjectToFind);
    for (const Guess& guess : guesses_) visit(guess.score, guess.isHit ? kHit : kFalseAlarm);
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
  struct Guess {
    float score = 0;
    bool isHit = false;
  };

  /// Precision peaks only at hits, and recall grows only there.
  std::vector<double> precisionsAtHits() const {
    std::vector<double> precisions;
    for (size_t rank = 0; rank < guesses_.size(); ++rank) {
      if (!guesses_[rank].isHit) continue;
      precisions.push_back(static_cast<double>(precisions.size() + 1) /
                           static_cast<double>(rank + 1));
    }
    return precisions;
  }

  int64_t objectCount_ = 0;
  std::vector<Guess> guesses_;
  int64_t rankedCount_ = 0;
};

struct DetectionIndex : RecordIndex {
  void add(std::span<const double> records) override {
    for (size_t i = 0; i + kRecordFields <= records.size(); i += kRecordFields) {
      byClass[std::lrint(records[i])].add(static_cast<float>(records[i + 1]),
                                          static_cast<Verdict>(std::lrint(records[i + 2])));
    }
    for (auto& [category, curve] : byClass) curve.rank();
  }

  void appendTo(std::vector<double>& records) const override {
    for (const auto& entry : byClass) {
      entry.second.forEach([&](float score, Verdict verdict) {
        records.insert(records.end(),
                       {static_cast<double>(entry.first), score, static_cast<double>(verdict)});
      });
    }
  }

  std::map<int64_t, PrecisionCurve> byClass;
};

/// Mean average precision over the classes that have objects, as in PASCAL VOC. Detections are
/// ranked over all images, so each is kept until the period ends.
class DetectionMap : public Evaluator {
 public:
  explicit DetectionMap(const EvaluatorContext& evaluator)
      : origin_(evaluator.location()),
        detections_(pin(evaluator.dense(0, Detection::kWidth))),
        label_(pin(evaluator.sequence(1, Object::kWidth))),
        overlapAbove_(static_cast<float>(evaluator.config().overlap_threshold())),
        countsDifficult_(evaluator.config().evaluate_difficult()),
        integrates_(evaluator.config().ap_type() == "Integral") {
    if (const std::string& type = evaluator.config().ap_type(); !integrates_ && type != "11point")
      evaluator.fail("ap_type must be '11point' or 'Integral', not '{}'", type);
  }

  void update(MetricAccumulator& accumulator) const override {
    const Column label = accumulator.onHost(label_);
    std::vector<std::vector<Detection>> byImage(samplesIn(label));
    for (const Detection& found : detectionsIn(accumulator.onHost(detections_), samplesIn(label)))
      byImage[found.image].push_back(found);
    try {
      for (int64_t image = 0; image < samplesIn(label); ++image)
        judge(byImage[image], objectsIn(label, image), accumulator.state());
    } catch (const Error& error) {
      fail("{}: {}", origin_.describe(), error.what());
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
  void judge(std::vector<Detection>& detections, const std::vector<Object>& objects,
             MetricState& state) const {
    const auto record = [&](int32_t category, float score, Verdict verdict) {
      state.record<DetectionIndex>(
          {static_cast<double>(category), score, static_cast<double>(verdict)});
    };
    for (const Object& object : objects) {
      if (counts(object)) record(object.category, 0, kObjectToFind);
    }
    std::ranges::stable_sort(detections, std::greater{}, &Detection::score);
    std::vector<bool> isFound(objects.size());
    for (const Detection& detection : detections) {
      const std::optional<size_t> target = targetOf(detection, objects);
      if (target && !counts(objects[*target])) continue;
      const bool isHit = target && !isFound[*target];
      if (isHit) isFound[*target] = true;
      record(detection.category, detection.score, isHit ? kHit : kFalseAlarm);
    }
  }

  bool counts(const Object& object) const { return countsDifficult_ || !object.isDifficult; }

  /// The object of its class that a detection overlaps most, if by enough.
  std::optional<size_t> targetOf(const Detection& detection,
                                 const std::vector<Object>& objects) const {
    std::optional<size_t> target;
    float largest = overlapAbove_;
    for (size_t i = 0; i < objects.size(); ++i) {
      if (objects[i].category != detection.category) continue;
      if (const float shared = overlap(detection.box, objects[i].box); shared > largest) {
        largest = shared;
        target = i;
      }
    }
    return target;
  }

  SourceLocation origin_;
  ValueId detections_;
  ValueId label_;
  float overlapAbove_;
  bool countsDifficult_;
  bool integrates_;
};

const EvaluatorTypes kDetectionMapTypes = {{"detection_map", construct<DetectionMap>}};

}  // namespace
}  // namespace paddle
