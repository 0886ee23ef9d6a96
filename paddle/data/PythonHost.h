#pragma once

#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "paddle/base/ChildProcess.h"
#include "paddle/proto/Host.pb.h"

namespace paddle {

/// The Python child, which runs the config and then hosts the providers. It answers requests in
/// order. A thread of ours takes each answer as it comes, so the child can work ahead of training.
class PythonHost {
 public:
  /// Starts $PADDLE_PYTHON, or else python3. `seed` seeds its random generators.
  explicit PythonHost(uint32_t seed);
  ~PythonHost();

  std::future<host::Reply> ask(const host::Request& request);
  /// Throws Error if the user's code failed or the child died, and Interrupted if we are to stop.
  host::Reply await(std::future<host::Reply> answer);
  host::Reply call(const host::Request& request) { return await(ask(request)); }

  /// The user's Python files that have run, as of the last answer. It does not wait for the child.
  host::UserFiles userFiles();

 private:
  void receiveReplies();

  ChildProcess child_;
  std::mutex mutex_;
  std::deque<std::promise<host::Reply>> unanswered_;
  host::UserFiles userFiles_;
  bool hasGone_ = false;
  std::string activity_ = "starting";
  std::jthread receiver_;
};

}  // namespace paddle
