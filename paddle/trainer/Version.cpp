#include "paddle/trainer/Version.h"

#include "paddle/backend/cpu/CpuDevice.h"

namespace paddle {

std::string versionText() {
  const std::pair<const char*, bool> features[] = {
      {"avx", std::string_view(instructionSet()).starts_with("AVX")},
      {"gpu", PADDLE_WITH_CUDA},
      {"mkl", false},
      {"mkldnn", true},
      {"double", false},
      {"python", true},
      {"rdma", false},
      {"timer", false}};
  std::string text = "PaddlePaddle " PADDLE_VERSION ", compiled with\n";
  for (const auto& [name, isOn] : features)
    text += fmt::format("    with_{}: {}\n", name, isOn ? "ON" : "OFF");
  return text;
}

}  // namespace paddle
