#pragma once

#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "paddle/base/ChildProcess.h"
#include "paddle/proto/Host.pb.h"

namespace paddle {

/// The client of the Python child process (python/paddle/host), which runs the config and the
/// providers. The child answers requests in order. A receiver thread collects the replies, so the
/// child can run ahead of training.
class PythonHost {
 public:
  /// Starts $PADDLE_PYTHON, or else python3. `seed` seeds its random generators.
  explicit PythonHost(uint32_t seed);
  /// Starts another module that speaks the same protocol. `activity` is for the error if it dies.
  PythonHost(const std::string& module, std::string activity);
  ~PythonHost();

  /// Sends a request without waiting for its reply. Several threads may ask at once.
  std::future<host::Reply> ask(const host::Request& request);
  /// Waits for a reply. Throws Error if the user's code failed or the child died, and Interrupted
  /// if the program has been asked to stop.
  host::Reply await(std::future<host::Reply> answer);
  host::Reply call(const host::Request& request) { return await(ask(request)); }

  /// The user's Python files that have run, as of the last reply. It does not block.
  host::UserFiles userFiles();
  bool hasExited();

 private:
  void receiveReplies();

  ChildProcess child_;
  std::mutex sending_;  // Keeps requests in the order of `pending_`.
  std::mutex mutex_;
  std::deque<std::promise<host::Reply>> pending_;
  host::UserFiles userFiles_;
  bool hasExited_ = false;
  std::string activity_;
  std::jthread receiver_;
};

}  // namespace paddle
