#include "paddle/ops/recurrent/Beam.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

void keepBest(std::vector<Beam::Word>& words, int64_t count) {
  std::ranges::stable_sort(words, std::greater{}, &Beam::Word::total);
  words.resize(std::min(count, std::ssize(words)));
}

/// The positions of the `count` largest values above `floor`, from the largest down.
std::vector<int32_t> largest(std::span<const float> values, int64_t count, float floor) {
  std::vector<int32_t> best;
  const auto valueAt = [&](int32_t i) { return values[i]; };
  for (int32_t i = 0; i < std::ssize(values); ++i) {
    if (values[i] <= floor) continue;
    if (!std::isfinite(values[i])) fail("the step gives id {} the probability {}", i, values[i]);
    best.insert(std::ranges::upper_bound(best, values[i], std::greater{}, valueAt), i);
    if (std::ssize(best) > count) best.pop_back();
    if (std::ssize(best) == count) floor = values[best.back()];
  }
  return best;
}

}  // namespace

void Beam::extendByBest(int64_t i, int32_t row, std::span<const float> probabilities) {
  const bool logs = rules_.takesLogarithms;
  const auto scoreOf = [&](int32_t id) {
    return logs ? std::log(probabilities[id]) : probabilities[id];
  };
  const std::vector<int32_t> best = largest(probabilities, rules_.width, logs ? 0 : -INFINITY);
  if (!rules_.library) {
    for (const int32_t id : best) extend(i, row, id, scoreOf(id));
    return;
  }

  std::vector<int> ids = idsOf(i);
  const int handle = rules_.library->start(ids.size(), ids.data());
  ids.emplace_back();
  for (const int32_t id : best) {
    ids.back() = id;
    const float total =
        rules_.library->score(handle, ids.size(), ids.data(), totalOf(i) + scoreOf(id), ends(id));
    if (std::isfinite(total)) extend(i, row, id, total - totalOf(i));
  }
  rules_.library->finish(handle);
}

void Beam::extend(int64_t i, int32_t row, int32_t id, float score) {
  (ends(id) ? finished_ : extensions_)
      .push_back({id, score, totalOf(i) + score, live_[i], step_, row});
}

std::vector<int> Beam::idsOf(int64_t i) const {
  std::vector<int> ids;
  for (int32_t word = live_[i]; word != kRoot; word = words_[word].previous)
    ids.push_back(words_[word].id);
  std::ranges::reverse(ids);
  return ids;
}

void Beam::advance() {
  ++step_;
  keepBest(extensions_, rules_.width);
  keepBest(finished_, rules_.width);
  live_.clear();
  if (extensions_.empty()) return;

  // This is v1's rule, although it can drop a hypothesis that would have won.
  std::erase_if(finished_, [&](const Word& word) { return word.total < extensions_.back().total; });
  // Totals of logarithms only fall, so the live ones may be unable to catch up.
  const bool isDecided = rules_.takesLogarithms && std::ssize(finished_) == rules_.width &&
                         finished_.back().total >= extensions_.front().total;
  if (!isDecided) {
    for (const Word& word : extensions_) live_.push_back(keep(word));
  }
  extensions_.clear();
}

int32_t Beam::keep(const Word& word) {
  words_.push_back(word);
  return static_cast<int32_t>(words_.size()) - 1;
}

std::vector<std::vector<Beam::Word>> Beam::results() const {
  std::vector<std::vector<Word>> results;
  for (const Word& last : finished_) {
    if (std::ssize(results) == rules_.resultCount) break;
    std::vector<Word>& words = results.emplace_back(1, last);
    while (words.back().previous != kRoot) words.push_back(words_[words.back().previous]);
    std::ranges::reverse(words);
  }
  return results;
}

}  // namespace paddle
