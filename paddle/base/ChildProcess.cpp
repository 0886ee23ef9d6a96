#include "paddle/base/ChildProcess.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "paddle/base/Error.h"
#include "paddle/base/Interrupt.h"
#include "paddle/base/Text.h"

namespace paddle {
namespace {

using namespace std::chrono_literals;

constexpr int kChildsDescriptor = 3;
constexpr auto kTimeToLeave = 1s;
constexpr int kCheckAliveEveryMs = 200;

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> command, std::vector<std::string> environment) {
  for (char** setting = environ; *setting; ++setting) environment.emplace_back(*setting);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail("cannot start {}: {}", command[0], std::strerror(errno));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], kChildsDescriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const sigset_t blocked = handledStopSignals();
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int problem =
      posix_spawnp(&pid_, command[0].c_str(), &actions, &attributes, nullTerminated(command).data(),
                   nullTerminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (problem != 0) {
    close(ends[0]);
    fail("cannot start {}: {}", command[0], std::strerror(problem));
  }
  socket_ = ends[0];
}

ChildProcess::~ChildProcess() {
  shutDown();
  close(socket_);
}

void ChildProcess::send(std::string_view message) const {
  const uint64_t size = message.size();
  const std::string_view prefix(reinterpret_cast<const char*>(&size), sizeof(size));
  for (std::string_view rest : {prefix, message}) {
    while (!rest.empty()) {
      const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return;
      if (sent > 0) rest.remove_prefix(sent);
    }
  }
}

std::optional<std::string> ChildProcess::receive() const {
  uint64_t size = 0;
  if (!receiveBytes(reinterpret_cast<char*>(&size), sizeof(size))) return std::nullopt;
  std::string message(size, '\0');
  if (!receiveBytes(message.data(), size)) return std::nullopt;
  return message;
}

bool ChildProcess::receiveBytes(char* bytes, size_t count) const {
  while (count > 0) {
    // A process that the child forked can keep the socket open after the child's death.
    pollfd readable{.fd = socket_, .events = POLLIN};
    const bool wasDead = hasEnded();
    if (poll(&readable, 1, kCheckAliveEveryMs) <= 0) {
      if (wasDead) return false;
      continue;
    }
    const ssize_t received = recv(socket_, bytes, count, 0);
    if (received <= 0) return false;
    bytes += received;
    count -= received;
  }
  return true;
}

bool ChildProcess::hasEnded() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

std::string ChildProcess::shutDown() {
  if (!ending_.empty()) return ending_;
  shutdown(socket_, SHUT_RDWR);
  const auto deadline = std::chrono::steady_clock::now() + kTimeToLeave;
  while (!hasEnded() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
  kill(pid_, SIGKILL);
  int status = 0;
  waitpid(pid_, &status, 0);
  ending_ = WIFSIGNALED(status) ? fmt::format("signal: {}", strsignal(WTERMSIG(status)))
                                : fmt::format("exit status {}", WEXITSTATUS(status));
  return ending_;
}

}  // namespace paddle
