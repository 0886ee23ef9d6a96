#include "paddle/optimizer/Averaging.h"

#include "paddle/kernels/Elementwise.h"

namespace paddle::averaging {
namespace {

/// A cache-sized chunk of every buffer. SUM2 and SUM3 exist only once they are needed.
struct BufferChunk {
  const Parameter& parameter;
  Device& device;
  Range range;

  Matrix of(ParameterType type) const {
    return {parameter.buffer(type) + range.begin, 1, range.size()};
  }

  void copy(ParameterType from, ParameterType to) const {
    // Not Device::copy: CUDA does not promise to queue one between two buffers on the host.
    device.run(kernel::Unary{.x = of(from), .y = storeIn(of(to))});
  }
  void add(ParameterType from, ParameterType to) const {
    if (parameter.buffer(from)) device.run(kernel::Unary{.x = of(from), .y = addTo(of(to))});
  }
  void zero(ParameterType type) const {
    if (parameter.buffer(type)) device.run(kernel::Fill{.value = 0, .y = storeIn(of(type))});
  }
};

template <class Body>
void forEachBufferChunk(const Parameter& parameter, Device& device, Partition partition,
                        const Body& body) {
  forEachChunk(partition.of(parameter.size()), [&](Range range) {
    body(BufferChunk{parameter, device, range});
  });
}

}  // namespace

void flushRecentSum(const Parameter& parameter, Device& device, Partition partition) {
  forEachBufferChunk(parameter, device, partition, [](const BufferChunk& chunk) {
    chunk.add(PARAMETER_SUM1, PARAMETER_SUM2);
    chunk.zero(PARAMETER_SUM1);
  });
}

void closeWindow(const Parameter& parameter, Device& device, Partition partition) {
  forEachBufferChunk(parameter, device, partition, [](const BufferChunk& chunk) {
    chunk.copy(PARAMETER_SUM1, PARAMETER_SUM3);
    chunk.add(PARAMETER_SUM2, PARAMETER_SUM3);
    chunk.zero(PARAMETER_SUM1);
    chunk.zero(PARAMETER_SUM2);
  });
}

void apply(const Parameter& parameter, int64_t length, Device& device, Partition partition) {
  forEachBufferChunk(parameter, device, partition, [&](const BufferChunk& chunk) {
    chunk.copy(PARAMETER_VALUE, PARAMETER_APPLY);
    chunk.copy(PARAMETER_SUM1, PARAMETER_VALUE);
    chunk.add(PARAMETER_SUM2, PARAMETER_VALUE);
    chunk.add(PARAMETER_SUM3, PARAMETER_VALUE);
    const Matrix value = chunk.of(PARAMETER_VALUE);
    const fn::Linear divide{.slope = 1 / static_cast<float>(length)};
    device.run(kernel::Unary{.function = divide, .x = value, .y = storeIn(value)});
  });
}

void restore(const Parameter& parameter, Device& device, Partition partition) {
  forEachBufferChunk(parameter, device, partition, [](const BufferChunk& chunk) {
    chunk.copy(PARAMETER_APPLY, PARAMETER_VALUE);
  });
}

}  // namespace paddle::averaging
