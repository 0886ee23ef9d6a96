#pragma once

#include <map>
#include <span>

#include "paddle/parameter/Parameter.h"

namespace paddle {

/// One replica's updates of parameters that are exponential moving averages, such as batch norm's
/// statistics. They are held until the batch is over, so that the replicas apply theirs in order.
class MovingAverages {
 public:
  /// Records the update w ← decay · w + (1 − decay) · x, where x is one row.
  void add(int parameter, const ConstMatrix& x, float decay, Device& device);
  void clear();
  /// Updates every copy of the parameters. `memories` has a device for each GPU.
  void applyTo(const Parameters& parameters, std::span<Device* const> memories) const;

 private:
  /// Any number of updates compose into w ← decay · w + increment.
  struct Update {
    explicit Update(Device& own) : device(own), increment(own) {}

    Device& device;
    DeviceArray<float> increment;
    float decay = 1;
    bool isPending = false;
  };

  std::map<int, Update> updates_;
};

}  // namespace paddle
