#pragma once

#include <csignal>
#include <exception>

// The signals that ask a program to stop: SIGINT, SIGTERM, SIGHUP and SIGUSR1.

namespace paddle {

/// For `main`, on its thread. From now on such a signal deletes the staged files and ends the
/// process, unless there is a GracefulStop. SIGHUP stays ignored if it is, as under nohup.
void handleStopSignals();

/// Those that `handleStopSignals` has taken over. In a library's host there are none.
sigset_t handledStopSignals();

/// While one exists, a signal only asks the program to stop. SIGINT or SIGTERM still kills if it
/// comes more than a second after an earlier one.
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

/// Has a signal that kills delete the file first. `path` must last until `keepIfKilled` gets it.
void deleteIfKilled(const char* path);
void keepIfKilled(const char* path);

}  // namespace paddle
