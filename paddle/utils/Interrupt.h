#pragma once

#include <exception>

namespace paddle {

/// While one exists, the first SIGINT, SIGTERM or SIGUSR1 only asks the program to stop. A second
/// kills it.
class GracefulStop {
 public:
  GracefulStop();
  ~GracefulStop();
  GracefulStop(const GracefulStop&) = delete;
  GracefulStop& operator=(const GracefulStop&) = delete;
};

struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

/// Throws Interrupted if the program has been asked to stop.
void throwIfInterrupted();

}  // namespace paddle
