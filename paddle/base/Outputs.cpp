#include "paddle/base/Outputs.h"

#include <fcntl.h>
#include <unistd.h>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

void requireDifferentFiles(const Path& output, const Path& input) {
  if (std::error_code absent; !equivalent(output, input, absent)) return;
  fail("writing {} would replace the input {}; give the output another name", output.string(),
       input.string());
}

}  // namespace

void requireNotAnInput(const Path& output, const std::vector<Path>& inputs) {
  std::error_code absent;
  if (!is_regular_file(output, absent)) return;
  for (const Path& input : inputs) {
    requireDifferentFiles(output, input);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(
             input, std::filesystem::directory_options::skip_permission_denied, absent))
      requireDifferentFiles(output, entry.path());
  }
}

void writeToStandardOutput(std::string_view text) {
  File output = File::standardOutput();
  output.write(text);
  output.flush();
}

void reserveStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace paddle
