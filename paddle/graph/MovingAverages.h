#pragma once

#include <map>
#include <span>

#include "paddle/parameter/Parameter.h"

namespace paddle {

/// One thread's updates of parameters that are moving averages. They wait here until the batch is
/// over, so that the threads can apply theirs one after the other.
class MovingAverages {
 public:
  /// Notes that parameter ← kept · parameter + (1 − kept) · the row x.
  void add(int parameter, const ConstMatrix& x, float kept, Device& device);
  void clear();
  /// Updates every copy of the parameters. `memories` has a device for each GPU.
  void applyTo(const Parameters& parameters, std::span<Device* const> memories) const;

 private:
  /// Any number of updates come to parameter ← kept · parameter + gained.
  struct Update {
    explicit Update(Device& own) : device(own), gained(own) {}

    Device& device;
    DeviceArray<float> gained;
    float kept = 1;
    bool isDue = false;
  };

  std::map<int, Update> updates_;
};

}  // namespace paddle
