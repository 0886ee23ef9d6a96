#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/parameter/ParameterFile.h"
#include "tests/fuzz/Fuzzer.h"

namespace paddle {

void readFuzzed(const Path& path) {
  static CpuDevice device;
  static Parameter parameter(fromText<ParameterConfig>("name: 'w' size: 18 dims: [3, 6]"), device);
  File file = File::open(path);
  readValues(file, parameter);
}

}  // namespace paddle
