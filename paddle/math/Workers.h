#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "paddle/math/Device.h"
#include "paddle/utils/ThreadTeam.h"

namespace paddle {

/// The trainer's threads, each with its device. The machine and the updater take turns on them.
class Workers {
 public:
  explicit Workers(std::vector<std::unique_ptr<Device>> devices)
      : devices_(std::move(devices)), team_(static_cast<int>(devices_.size())) {}

  int size() const { return team_.size(); }
  Device& device(int worker = 0) const { return *devices_[worker]; }

  /// Calls `job(Device&, Share)` on every thread, and waits for them all.
  template <class Job>
  void run(const Job& job) {
    team_.run([&](Share share) {
      Device& own = device(share.index);
      own.enter();
      job(own, share);
    });
  }

 private:
  std::vector<std::unique_ptr<Device>> devices_;
  ThreadTeam team_;
};

}  // namespace paddle
