// with_gpus N COMMAND...: runs the command if N GPUs can be used, and else exits with the status
// that CTest takes for a skipped test.

#include <unistd.h>

#include <cstdio>

#include "paddle/backend/gpu/Gpus.h"

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  if (argc < 3) return 2;
  try {
    paddle::openGpus({.threads = std::stoi(argv[1])});
  } catch (const paddle::Error& error) {
    std::printf("Skipped: %s\n", error.what());
    return kSkipped;
  }
  execvp(argv[2], argv + 2);
  std::perror(argv[2]);
  return 1;
}
