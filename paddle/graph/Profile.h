#pragma once

#include <chrono>
#include <map>

#include "paddle/graph/Graph.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// One thread's time and FLOPs, by phase and layer. Time is charged to the innermost open Span. On
/// a GPU that means synchronizing after every op.
class Profile {
 public:
  enum class Phase { kData, kForward, kBackward, kMetrics };

  struct Entry {
    double seconds = 0;
    double flops = 0;
  };
  /// The location is null for work that belongs to no layer.
  using Entries = std::map<std::pair<Phase, const SourceLocation*>, Entry>;

  /// Does nothing without a profile.
  class Span {
   public:
    Span(Profile* profile, Phase phase, const SourceLocation* location = nullptr)
        : profile_(profile) {
      if (profile_) outer_ = profile_->switchTo(&profile_->entries_[{phase, location}]);
    }
    ~Span() {
      if (profile_) profile_->switchTo(outer_);
    }
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;

   private:
    Profile* profile_;
    Entry* outer_ = nullptr;
  };

  explicit Profile(Device& device) : device_(device), probe_(device, 1) {}

  const Entries& entries() const { return entries_; }

 private:
  /// Returns the entry that was open.
  Entry* switchTo(Entry* next);

  Device& device_;
  DeviceArray<float> probe_;
  Entries entries_;
  Entry* open_ = nullptr;
  std::chrono::steady_clock::time_point openedAt_;
  double flopsBefore_ = 0;
};

}  // namespace paddle
