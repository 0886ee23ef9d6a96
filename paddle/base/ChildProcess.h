#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace paddle {

/// A program that we exchange messages with, each behind its length, over a socket that it finds
/// as descriptor 3. Its standard input is empty, and its output goes where ours does. It starts
/// with the stop signals that we handle blocked, since one to the process group is meant for us.
class ChildProcess {
 public:
  /// `environment` holds NAME=value settings that add to our own.
  ChildProcess(std::vector<std::string> command, std::vector<std::string> environment);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Does nothing if the child has gone, which `receive` will tell.
  void send(std::string_view message) const;

  /// Nothing if the child has gone. One thread may wait here while another sends.
  std::optional<std::string> receive() const;

  /// Closes the socket and waits for the child to end, killing it if it does not do so promptly.
  /// Returns how it ended, such as "exit status 3".
  std::string hangUp();

 private:
  bool receiveBytes(char* bytes, size_t count) const;
  bool hasEnded() const;

  pid_t pid_ = 0;
  int socket_ = -1;
  std::string ending_;
};

}  // namespace paddle
