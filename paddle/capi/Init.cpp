// The flags are not read by gflags: it has one registry for the whole process, and aborts a program
// that has a flag of the same name as one of ours.

#include "paddle/capi/Init.h"

#include <algorithm>
#include <cctype>
#include <mutex>
#include <optional>
#include <set>

#include "paddle/api/HostCall.h"
#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/backend/gpu/Gpus.h"
#include "paddle/base/Cores.h"
#include "paddle/base/Text.h"
#include "paddle/capi/Errors.h"

namespace paddle::capi {
namespace {

constexpr int kMaxThreads = 4096;

struct Devices {
  bool useGpu = false;
  int gpuId = 0;
  int trainerCount = 1;
  int threads = 0;  // One for each usable core.
};

std::mutex devicesMutex;
std::optional<Devices> chosenDevices;

bool parseBool(std::string_view flag, std::string value) {
  std::ranges::transform(value, value.begin(), [](unsigned char c) { return std::tolower(c); });
  if (std::set<std::string>{"1", "t", "true", "y", "yes"}.contains(value)) return true;
  if (std::set<std::string>{"0", "f", "false", "n", "no"}.contains(value)) return false;
  fail("--{}={} is not allowed; it must be true or false", flag, value);
}

int parseInt(int least, std::string_view flag, std::string_view value) {
  const std::optional<int> number = parsed<int>(value);
  if (!number || *number < least || *number > kMaxThreads)
    fail("--{}={} is not allowed; it must be from {} to {}", flag, value, least, kMaxThreads);
  return *number;
}

Devices readFlags(std::span<char*> words) {
  Devices devices;
  for (size_t i = 0; i < words.size(); ++i) {
    std::string_view word = notNull(words[i], "argv");
    word.remove_prefix(std::min(word.find_first_not_of('-'), word.size()));
    const std::string_view name = word.substr(0, word.find('='));
    const bool hasValue = name.size() < word.size();
    const auto value = [&]() -> std::string_view {
      if (hasValue) return word.substr(name.size() + 1);
      return ++i < words.size() ? notNull(words[i], "argv") : "";
    };
    if (name == "use_gpu") devices.useGpu = !hasValue || parseBool(name, std::string(value()));
    if (name == "nouse_gpu") devices.useGpu = false;
    if (name == "gpu_id") devices.gpuId = parseInt(0, name, value());
    if (name == "trainer_count") devices.trainerCount = parseInt(1, name, value());
    if (name == "threads") devices.threads = parseInt(0, name, value());
  }
  return devices;
}

std::unique_ptr<Workers> workersOn(const Devices& devices) {
  const int threads = threadsToUse(devices.threads);
  if (!devices.useGpu) return std::make_unique<Workers>(cpuDevices(devices.trainerCount), threads);
  Gpus gpus = openGpus({.threads = devices.trainerCount, .firstGpu = devices.gpuId});
  return std::make_unique<Workers>(std::move(gpus.devices), threads, Workers::Devices(),
                                   std::move(gpus.interconnect));
}

}  // namespace

std::unique_ptr<Workers> newWorkers(bool isOneOfMany) {
  const std::scoped_lock lock(devicesMutex);
  if (!chosenDevices) chosenDevices.emplace();
  Devices devices = *chosenDevices;
  if (isOneOfMany && devices.threads == 0) devices.threads = devices.trainerCount;
  return workersOn(devices);
}

}  // namespace paddle::capi

paddle_error paddle_init(int argc, char** argv) {
  using namespace paddle::capi;
  const paddle::HostCall call;
  return guarded([&] {
    const std::scoped_lock lock(devicesMutex);
    if (chosenDevices) return;
    const Devices devices = argc > 0 ? readFlags({notNull(argv, "argv"), size_t(argc)}) : Devices();
    workersOn(devices);  // Fails now if there is no such GPU.
    chosenDevices = devices;
  });
}

paddle_error paddle_init_thread() { return kPD_NO_ERROR; }
