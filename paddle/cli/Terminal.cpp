#include "paddle/cli/Terminal.h"

#include <fmt/format.h>
#include <glog/logging.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "paddle/cli/Flags.h"

namespace paddle {
namespace {

/// A log sink that keeps a status line below the log.
class StatusLineSink : public google::LogSink {
 public:
  void send(google::LogSeverity severity, const char* /*path*/, const char* /*file*/, int /*line*/,
            const google::LogMessageTime& /*time*/, const char* message, size_t length) override {
    const std::scoped_lock lock(mutex_);
    draw(fmt::format("{}{}\n", severity == google::GLOG_WARNING ? "WARNING: " : "",
                     std::string_view(message, length)));
  }

  void setStatus(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    status_ = text;
    draw("");
  }

 private:
  // In one write, so that nothing flickers. A terminal that has hung up must not end the run.
  void draw(const std::string& lines) const {
    std::fputs(("\r\033[K" + lines + status_).c_str(), stderr);
  }

  std::mutex mutex_;
  std::string status_;
};

StatusLineSink screen;

bool isInteractive() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) && kind && std::string_view(kind) != "dumb" && FLAGS_logtostderr;
}

}  // namespace

void configureForTerminal(Options& options) {
  const bool hasBar = options.job == Job::kTrain || options.job == Job::kCheck;
  options.logging.progressBar &= hasBar && !options.communicator.isLaunched() && isInteractive();
  if (!options.logging.progressBar) return;
  options.logging.dotPeriod = 0;
  options.logging.batchLines = isFlagSet("log_period");
  setenv("PADDLE_SHOWS_BAR", "1", /*overwrite=*/1);  // For the Python child.

  FLAGS_logtostderr = false;
  FLAGS_stderrthreshold = google::GLOG_FATAL;
  for (const auto severity :
       {google::GLOG_INFO, google::GLOG_WARNING, google::GLOG_ERROR, google::GLOG_FATAL})
    google::SetLogDestination(severity, "");  // No log files.
  google::AddLogSink(&screen);
}

void showStatus(const std::string& text) { screen.setStatus(text); }

int statusWidth() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return (size.ws_col > 0 ? size.ws_col : 80) - 1;  // Writing to the last column may wrap.
}

}  // namespace paddle
