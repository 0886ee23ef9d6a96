#include "paddle/cli/Caller.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "paddle/base/Text.h"

namespace paddle {
namespace {

int callersDescriptor = -1;

}  // namespace

void connectToCaller() {
  const char* descriptor = std::getenv("PADDLE_CALLER");
  if (!descriptor) return;
  callersDescriptor = parsed<int>(descriptor).value_or(-1);
  unsetenv("PADDLE_CALLER");
  fcntl(callersDescriptor, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

bool tellCaller(const char* key, const nlohmann::json& value) {
  if (callersDescriptor < 0) return false;
  nlohmann::json fact;
  fact[key] = value;
  const std::string line =
      fact.dump(-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace) + "\n";
  return write(callersDescriptor, line.data(), line.size()) == std::ssize(line);
}

}  // namespace paddle
