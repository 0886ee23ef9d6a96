#pragma once

#include <csignal>
#include <exception>

// The signals that ask a program to stop: SIGINT, SIGTERM, SIGHUP and SIGUSR1.

namespace paddle {

/// Installs the handlers. Call it from `main`. A stop signal then deletes the staged files and ends
/// the process, unless there is a GracefulStop. An ignored SIGHUP, as under nohup, stays ignored.
void handleStopSignals();

/// The signals that `handleStopSignals` handles. None if we are loaded as a library.
sigset_t handledStopSignals();

/// A scope in which a stop signal only sets a flag for `throwIfInterrupted`. SIGINT or SIGTERM
/// still kills if it comes more than a second after an earlier one.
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

/// Registers a file for a fatal stop signal to delete. `path` must stay valid until it is passed to
/// `keepIfKilled`.
void deleteIfKilled(const char* path);
void keepIfKilled(const char* path);

}  // namespace paddle
