#include "paddle/data/PythonHost.h"

#include <cstdlib>

#include "paddle/base/Error.h"
#include "paddle/base/Interrupt.h"
#include "paddle/base/SignalsBlocked.h"

namespace paddle {
namespace {

std::string interpreter() {
  const char* chosen = std::getenv("PADDLE_PYTHON");
  return chosen ? chosen : "python3";
}

}  // namespace

// A fixed hash seed keeps the order of sets, and so of vocabularies, the same from run to run.
PythonHost::PythonHost(const std::string& module, std::string activity)
    : child_({interpreter(), "-P", "-m", module}, {"PYTHONHASHSEED=0"}),
      activity_(std::move(activity)),
      receiver_(threadWithoutSignals([this] { receiveReplies(); })) {}

PythonHost::PythonHost(uint32_t seed) : PythonHost("paddle.host", "starting") {
  host::Request request;
  request.set_seed_random(seed);
  ask(request);
}

PythonHost::~PythonHost() { child_.shutDown(); }

std::future<host::Reply> PythonHost::ask(const host::Request& request) {
  std::promise<host::Reply> promise;
  std::future<host::Reply> answer = promise.get_future();
  const std::scoped_lock sending(sending_);
  if (const std::scoped_lock lock(mutex_); !hasExited_) pending_.push_back(std::move(promise));
  child_.send(request.SerializeAsString());
  return answer;
}

host::Reply PythonHost::await(std::future<host::Reply> answer) {
  while (answer.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
    throwIfInterrupted();
  // A signal to the process group also kills a provider's subprocesses, such as zcat. Report the
  // interruption, and not the error or the early end that it causes.
  throwIfInterrupted();
  try {
    host::Reply reply = answer.get();
    if (reply.has_error()) throw Error(reply.error());
    return reply;
  } catch (const std::future_error&) {
    const std::scoped_lock sending(sending_);
    const std::string ending = child_.shutDown();
    const std::scoped_lock lock(mutex_);
    fail("Python ended ({}) while {}", ending, activity_);
  }
}

host::UserFiles PythonHost::userFiles() {
  const std::scoped_lock lock(mutex_);
  return userFiles_;
}

bool PythonHost::hasExited() {
  const std::scoped_lock lock(mutex_);
  return hasExited_;
}

void PythonHost::receiveReplies() {
  while (const std::optional<std::string> message = child_.receive()) {
    host::Reply reply;
    if (!reply.ParseFromString(*message)) break;
    const std::scoped_lock lock(mutex_);
    if (reply.has_user_files()) userFiles_ = reply.user_files();
    if (reply.has_activity()) {
      activity_ = reply.activity();
    } else if (!pending_.empty()) {
      pending_.front().set_value(std::move(reply));
      pending_.pop_front();
    }
  }
  const std::scoped_lock lock(mutex_);
  hasExited_ = true;
  pending_.clear();  // Breaks the promises.
}

}  // namespace paddle
