#include "paddle/ops/recurrent/Beam.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

void keepTopK(std::vector<Beam::Token>& tokens, int64_t count) {
  std::ranges::stable_sort(tokens, std::greater{}, &Beam::Token::total);
  tokens.resize(std::min(count, std::ssize(tokens)));
}

/// The indices of the `count` largest values above `floor`, in decreasing order of value.
std::vector<int32_t> topKAbove(std::span<const float> values, int64_t count, float floor) {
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

void Beam::extendByTopK(int64_t i, int32_t row, std::span<const float> probabilities) {
  const bool logs = settings_.useLogProbabilities;
  const auto scoreOf = [&](int32_t id) {
    return logs ? std::log(probabilities[id]) : probabilities[id];
  };
  const std::vector<int32_t> best = topKAbove(probabilities, settings_.width, logs ? 0 : -INFINITY);
  if (!settings_.library) {
    for (const int32_t id : best) extend(i, row, id, scoreOf(id));
    return;
  }

  std::vector<int> ids = idsOf(i);
  const int handle = settings_.library->start(ids.size(), ids.data());
  ids.emplace_back();
  for (const int32_t id : best) {
    ids.back() = id;
    const float total = settings_.library->score(handle, ids.size(), ids.data(),
                                                 totalOf(i) + scoreOf(id), ends(id));
    if (std::isfinite(total)) extend(i, row, id, total - totalOf(i));
  }
  settings_.library->finish(handle);
}

void Beam::extend(int64_t i, int32_t row, int32_t id, float score) {
  (ends(id) ? finished_ : extensions_)
      .push_back({id, score, totalOf(i) + score, live_[i], step_, row});
}

std::vector<int> Beam::idsOf(int64_t i) const {
  std::vector<int> ids;
  for (int32_t token = live_[i]; token != kRoot; token = tokens_[token].previous)
    ids.push_back(tokens_[token].id);
  std::ranges::reverse(ids);
  return ids;
}

void Beam::advance() {
  ++step_;
  keepTopK(extensions_, settings_.width);
  keepTopK(finished_, settings_.width);
  live_.clear();
  if (extensions_.empty()) return;

  // This is v1's rule, although it can drop a hypothesis that would have won.
  std::erase_if(finished_,
                [&](const Token& token) { return token.total < extensions_.back().total; });
  // Early stopping: log probabilities only decrease, so no live hypothesis can catch up.
  const bool isDecided = settings_.useLogProbabilities &&
                         std::ssize(finished_) == settings_.width &&
                         finished_.back().total >= extensions_.front().total;
  if (!isDecided) {
    for (const Token& token : extensions_) live_.push_back(keep(token));
  }
  extensions_.clear();
}

int32_t Beam::keep(const Token& token) {
  tokens_.push_back(token);
  return static_cast<int32_t>(tokens_.size()) - 1;
}

std::vector<std::vector<Beam::Token>> Beam::results() const {
  std::vector<std::vector<Token>> results;
  for (const Token& last : finished_) {
    if (std::ssize(results) == settings_.resultCount) break;
    std::vector<Token>& tokens = results.emplace_back(1, last);
    while (tokens.back().previous != kRoot) tokens.push_back(tokens_[tokens.back().previous]);
    std::ranges::reverse(tokens);
  }
  return results;
}

}  // namespace paddle
