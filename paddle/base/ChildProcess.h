#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace paddle {

/// A subprocess with which we exchange length-prefixed messages, over a socket that it finds as
/// descriptor 3. Its stdin is empty, and it inherits our stdout and stderr. It starts with the stop
/// signals blocked, since one that is sent to the process group is meant for us.
class ChildProcess {
 public:
  /// `environment` holds NAME=value settings that add to our own.
  ChildProcess(std::vector<std::string> command, std::vector<std::string> environment);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Does nothing if the child has exited, which `receive` will report.
  void send(std::string_view message) const;

  /// The next message, or nothing if the child has exited. One thread may wait here while another
  /// sends.
  std::optional<std::string> receive() const;

  /// Closes the socket and waits for the child to end, killing it if it does not do so promptly.
  /// Returns how it ended, such as "exit status 3".
  std::string shutDown();

 private:
  bool receiveBytes(char* bytes, size_t count) const;
  bool hasEnded() const;

  pid_t pid_ = 0;
  int socket_ = -1;
  std::string ending_;
};

}  // namespace paddle
