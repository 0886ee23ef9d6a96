#include "paddle/data/tables/InputStatistics.h"

#include <fmt/ranges.h>
#include <glog/logging.h>

#include <algorithm>
#include <charconv>

#include "paddle/data/tables/CellTokens.h"
#include "paddle/data/tables/DenseEncoder.h"
#include "paddle/data/tables/FeatureHashing.h"
#include "paddle/data/tables/NumberStatistics.h"
#include "paddle/data/tables/Vocabulary.h"

namespace paddle {
namespace {

class DenseStatistics : public InputStatistics {
 public:
  explicit DenseStatistics(const InputSchema& input)
      : isDate_(input.declared().kind() == TableInput::DATE),
        moments_(needsMoments(input.declared()) ? input.positions_size() : 0),
        columns_(needsScalings(input.declared()) ? input.positions_size() : 0,
                 {.sample = QuantileSample(input.positions_size())}) {}

  void add(const TableRow& row, size_t input, RowFacts facts) override {
    if (facts.isHeldOut) return;
    row.forEachCell(input, [&](size_t index, std::string_view cell) {
      const std::optional<double> number =
          isDate_ ? columns_[index].addDate(parseDateOrMissing(cell, row.dateOrder(input, index)))
                  : parseNumberOrMissing(cell, row.decimal());
      if (number && !moments_.empty()) moments_[index].add(*number);
      if (columns_.empty()) return;
      if (number) columns_[index].sample.add(*number);
      columns_[index].hasMissing |= !number;
    });
  }

  void writeTo(InputSchema& input) override {
    for (const RunningMoments& column : moments_) {
      input.add_means(column.mean);
      input.add_deviations(column.deviation());
    }
    for (Column& column : columns_) {
      ColumnScaling& scaling = *input.add_scalings() = column.sample.fitScaling(input.declared());
      if (column.hasMissing) scaling.set_has_missing(true);
      if (column.variesInDate) scaling.set_varies_in_date(true);
      if (column.variesInTime) scaling.set_varies_in_time(true);
    }
  }

 private:
  struct Column {
    /// Returns its Unix time.
    std::optional<double> addDate(const std::optional<DateTime>& date) {
      if (!date) return std::nullopt;
      if (!firstDate) firstDate = date;
      variesInDate |= date->day != firstDate->day;
      variesInTime |= date->second != firstDate->second;
      return date->unixTime();
    }

    QuantileSample sample;
    bool hasMissing = false;
    std::optional<DateTime> firstDate = std::nullopt;
    bool variesInDate = false;
    bool variesInTime = false;
  };

  bool isDate_;
  std::vector<RunningMoments> moments_;
  std::vector<Column> columns_;
};

class ClassStatistics : public InputStatistics {
 public:
  explicit ClassStatistics(const InputSchema& input) : declared_(input.declared()) {
    if (!needsClasses(declared_)) return;
    const bool isBounded = input.has_size() && !declared_.has_positive();
    classes_.emplace(isBounded ? std::optional(input.size()) : std::nullopt);
  }

  void add(const TableRow& row, size_t input, RowFacts facts) override {
    row.forEachCell(input, [&](size_t, std::string_view cell) {
      if (declared_.kind() == TableInput::CLASSES) {
        for (const std::string_view label : splitLabels(cell, declared_)) classes_->add(label);
        return;
      }
      if (declared_.balance() && !facts.isHeldOut) count(cell);
      if (!classes_ || isMissingLabel(cell)) return;
      if (facts.mayBeHeader && isUtf8(cell)) {
        possibleHeaders_.emplace_back(row.location(), cell);
      } else {
        classes_->add(cell);
      }
    });
  }

  bool isSettled() const override { return !declared_.balance() && classes_->isFull(); }

  void writeTo(InputSchema& input) override {
    if (classes_) writeClasses(input);
    if (!declared_.balance()) return;
    const ClassVocabulary classes({input.classes().begin(), input.classes().end()});
    input.mutable_class_counts()->Resize(input.classes_size(), 0);
    for (const auto& [name, count] : counts_) {
      const std::optional<int32_t> id = classes.find(name);
      if (id || (input.is_one_vs_rest() && !isMissingLabel(name)))
        (*input.mutable_class_counts())[id.value_or(0)] += count;
    }
  }

 private:
  void count(std::string_view name) {
    if (const auto found = counts_.find(name); found != counts_.end()) {
      ++found->second;
    } else if (std::ssize(counts_) < ClassVocabularyBuilder::kMaxClasses) {
      requireUtf8(name);
      counts_.emplace(name, 1);
    }
  }

  void writeClasses(InputSchema& input) {
    for (const auto& [location, name] : possibleHeaders_) {
      if (!classes_->looksLikeHeader(name)) continue;
      fail(
          "{} may be a header, since no row below it has the class '{:.40}'. Give header=True if "
          "it is, and header=False if it is a sample",
          location, name);
    }
    for (const auto& [location, name] : possibleHeaders_) classes_->add(name);
    std::vector<std::string> names = classes_->names();
    if (declared_.has_positive()) names = negativeAndPositive(names, input);
    input.mutable_classes()->Add(names.begin(), names.end());
    const char* note = "";
    if (classes_->mergesSpellings()) {
      note = ". Their other spellings count as these, since the layer has no room for more";
    } else if (classes_->hasSimilarSpellings() && !input.has_size() && !declared_.has_positive()) {
      note = ". Some differ only in spelling; names= would merge them";
    }
    LOG(INFO) << fmt::format("The {} classes of '{}': {:.200}{}", names.size(), declared_.layer(),
                             fmt::to_string(fmt::join(names, ", ")), note);
  }

  std::vector<std::string> negativeAndPositive(const std::vector<std::string>& names,
                                               InputSchema& input) const {
    const std::optional<int32_t> id = ClassVocabulary(names).find(declared_.positive());
    if (!id) {
      fail("data layer '{}': positive='{}' is none of the classes {}", declared_.layer(),
           declared_.positive(), formatClasses(names));
    }
    const std::string& positive = names[*id];
    if (names.size() == 2) return {names[1 - *id], positive};
    // Two classes may have more than two spellings.
    std::vector<std::string> both{positive};
    for (const std::string& name : names) {
      if (both.size() <= 2 && !ClassVocabulary(both).find(name)) both.push_back(name);
    }
    if (both.size() == 2) return {both[1], positive};
    input.set_is_one_vs_rest(true);
    return {"not " + positive, positive};
  }

  TableInput declared_;
  std::optional<ClassVocabularyBuilder> classes_;
  ByText<int64_t> counts_;  // By spelling.
  /// The location and label of each file's first row, where that may be a header.
  std::vector<std::pair<std::string, std::string>> possibleHeaders_;
};

/// Builds a vocabulary, or counts the collisions of categories that are hashed.
class TokenStatistics : public InputStatistics {
 public:
  explicit TokenStatistics(const InputSchema& input)
      : declared_(input.declared()), tokens_(input), room_(roomBeforeHashing(input)) {}

  void add(const TableRow& row, size_t input, RowFacts facts) override {
    if (facts.isHeldOut || (isHashed() && tokens_.size() > kMostCompared)) return;
    ++rows_;
    forEachToken(declared_, row, input,
                 [&](int32_t column, std::string_view token) { tokens_.add(column, token); });
  }

  bool isSettled() const override { return isHashed(); }

  void writeTo(InputSchema& input) override {
    isHashed() ? logCollisions(input) : tokens_.writeTo(input);
  }

 private:
  static constexpr int64_t kMostCompared = 50'000;

  /// How many tokens may get a vocabulary. Unset, they get one however many they are. If a config
  /// gives only a size, very many categories are hashed, which saves reading all the data first.
  static std::optional<int64_t> roomBeforeHashing(const InputSchema& input) {
    const TableInput& declared = input.declared();
    if (isAlwaysHashed(input)) return -1;
    const bool mayHash = hasCategories(declared) && declared.kind() != TableInput::DATE_PARTS;
    if (!mayHash || !input.has_size() || declared.has_min_count()) return std::nullopt;
    return std::min<int64_t>(input.size(), kMostCompared);
  }

  bool isHashed() const { return room_ && tokens_.size() > *room_; }

  void logCollisions(const InputSchema& input) const {
    std::unordered_map<int32_t, int64_t> byBucket;
    int64_t categories = 0;
    tokens_.forEach([&](int32_t column, const std::string& name, int64_t /*count*/) {
      if (name == kMissingCategory) return;
      ++byBucket[bucketOfHash(hashOfText(name, column), input.size())];
      ++categories;
    });
    int64_t colliding = 0;
    for (const auto& [bucket, count] : byBucket) colliding += count > 1 ? count : 0;
    const std::string report = fmt::format(
        "'{}' is hashed into {} buckets. Of the {} categories in the first {} training rows, {} "
        "collide with another",
        declared_.layer(), input.size(), categories, rows_, colliding);
    LOG_IF(INFO, colliding == 0) << report;
    LOG_IF(WARNING, colliding > 0) << report << ". For a vocabulary, leave out "
                                   << (declared_.has_buckets() ? "buckets=" : "the layer's size");
  }

  TableInput declared_;
  VocabularyBuilder tokens_;
  std::optional<int64_t> room_;
  int64_t rows_ = 0;
};

/// Finds the size of a sparse vector from its largest index.
class SparseStatistics : public InputStatistics {
 public:
  explicit SparseStatistics(const InputSchema& input) : first_(input.declared().first_index()) {}

  // A malformed pair fails later, when it is read for training.
  void add(const TableRow& row, size_t input, RowFacts /*facts*/) override {
    row.forEachCell(input, [&](size_t, std::string_view cell) {
      while (!cell.empty()) {
        const std::string_view pair = takeFirstWord(cell);
        int64_t index = first_;
        std::from_chars(pair.begin(), pair.end(), index);
        if (index >= first_ + std::numeric_limits<int32_t>::max())
          fail("index {} is too large: a data layer's size must be below 2^31", index);
        last_ = std::max(last_, index);
      }
    });
  }

  void writeTo(InputSchema& input) override {
    input.set_size(static_cast<int32_t>(last_ - first_ + 1));
  }

 private:
  int64_t first_;
  int64_t last_ = first_;
};

}  // namespace

bool needsClasses(const TableInput& declared) {
  const bool hasNamesInCells =
      declared.kind() == TableInput::CLASS ||
      (declared.kind() == TableInput::CLASSES && declared.columns_size() == 1);
  return hasNamesInCells && declared.class_names().empty();
}

bool isAlwaysHashed(const InputSchema& input) {
  const TableInput& declared = input.declared();
  if (declared.has_buckets() || declared.ngrams() > 1 || declared.max_chars() > 0) return true;
  const bool hasWords =
      declared.kind() == TableInput::WORD_BAG || declared.kind() == TableInput::WORD_SEQUENCE;
  const bool asksForVocabulary = declared.has_min_count() || declared.adds_start() ||
                                 declared.adds_end() || declared.split() != TableInput::WORDS;
  return hasWords && input.has_size() && !asksForVocabulary;
}

std::unique_ptr<InputStatistics> InputStatistics::create(const InputSchema& input) {
  const TableInput& declared = input.declared();
  if (needsMoments(declared) || needsScalings(declared))
    return std::make_unique<DenseStatistics>(input);
  if (needsClasses(declared) || (declared.kind() == TableInput::CLASS && declared.balance()))
    return std::make_unique<ClassStatistics>(input);
  const bool hasWords =
      declared.kind() == TableInput::WORD_BAG || declared.kind() == TableInput::WORD_SEQUENCE;
  if (hasCategories(declared) || (hasWords && !isAlwaysHashed(input)))
    return std::make_unique<TokenStatistics>(input);
  if (declared.kind() == TableInput::SPARSE && !input.has_size())
    return std::make_unique<SparseStatistics>(input);
  return nullptr;
}

}  // namespace paddle
