#pragma once

#include <map>
#include <span>

#include "paddle/parameter/Parameter.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// One replica's updates of parameters that are exponential moving averages, such as batch norm's
/// statistics. They are held until the batch is over, so that the replicas apply theirs in order.
class MovingAverages {
 public:
  /// Records the update w ← decay · w + (1 − decay) · x, where x is one row.
  void add(int parameter, const ConstMatrix& x, float decay, Device& device);
  void clear();
  bool isPending() const;

  /// Updates every copy of the parameters, by one replica after another.
  static void apply(std::span<MovingAverages* const> replicas, const Parameters& parameters,
                    const Workers& workers);

 private:
  /// Any number of updates compose into w ← decay · w + increment.
  struct Update {
    int64_t offset = 0;  // Of the increment.
    float decay = 1;
    bool isPending = false;
  };

  /// The increments of one device lie in one array, so that one broadcast sends them all.
  struct OnDevice {
    explicit OnDevice(Device& device) : increments(device) {}

    void applyOn(Device& device, const float* source, const Parameters& parameters) const;

    std::map<int, Update> updates;
    DeviceArray<float> increments;
    int64_t size = 0;
    std::vector<DeviceArray<float>> copies;  // For each GPU, if there are several.
  };

  std::map<Device*, OnDevice> devices_;
};

}  // namespace paddle
