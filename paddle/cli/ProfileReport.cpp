#include "paddle/cli/ProfileReport.h"

#include <sys/resource.h>

namespace paddle {
namespace {

constexpr size_t kMaxLayersShown = 25;

struct LayerTime {
  double forward = 0;
  double backward = 0;
  double flops = 0;

  double seconds() const { return forward + backward; }
  LayerTime& operator+=(const LayerTime& other) {
    forward += other.forward;
    backward += other.backward;
    flops += other.flops;
    return *this;
  }
};

/// The slowest first. Those that do not fit are summed in a last line.
std::vector<std::pair<std::string, LayerTime>> ranked(
    const std::map<std::string, LayerTime>& layers) {
  std::vector<std::pair<std::string, LayerTime>> lines(layers.begin(), layers.end());
  std::ranges::stable_sort(lines, std::greater(),
                           [](const auto& line) { return line.second.seconds(); });
  if (lines.size() > kMaxLayersShown) {
    auto& [name, rest] = lines[kMaxLayersShown - 1];
    name = fmt::format("({} more)", lines.size() - kMaxLayersShown + 1);
    for (size_t i = kMaxLayersShown; i < lines.size(); ++i) rest += lines[i].second;
    lines.resize(kMaxLayersShown);
  }
  return lines;
}

double peakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

}  // namespace

std::string reportProfile(const BatchTimes& times, std::span<const Profile> threads) {
  using enum Profile::Phase;
  std::map<Profile::Phase, double> phases;
  std::map<std::string, LayerTime> layers;
  double busy = 0;
  double flops = 0;
  for (const Profile& thread : threads) {
    for (const auto& [key, entry] : thread.entries()) {
      const auto [phase, location] = key;
      const double seconds = entry.seconds / static_cast<double>(threads.size());
      phases[phase] += seconds;
      busy += seconds;
      flops += entry.flops;
      if (!location) continue;
      layers[location->name] += {.forward = phase == kForward ? seconds : 0,
                                 .backward = phase == kBackward ? seconds : 0,
                                 .flops = entry.flops};
    }
  }

  const double total = times.reading + times.computing + times.updating;
  const auto ms = [&](double seconds) { return 1e3 * seconds / times.batches; };
  const auto percent = [&](double seconds) { return 100 * seconds / total; };
  std::string text = fmt::format("{:>10} {:>7}  Phase\n", "ms a batch", "share");
  const std::pair<const char*, double> lines[] = {
      {"data", times.reading + phases[kData]},
      {"forward", phases[kForward]},
      {"backward", phases[kBackward]},
      {"evaluators", phases[kMetrics]},
      {"update", times.updating},
      {"waiting for other replicas", times.computing - busy},
      {"total", total}};
  for (const auto& [name, seconds] : lines)
    text += fmt::format("{:>10.3f} {:>6.1f}%  {}\n", ms(seconds), percent(seconds), name);

  text += fmt::format("\n{:>10} {:>7} {:>9} {:>9} {:>8}  Layer\n", "ms a batch", "share", "forward",
                      "backward", "GFLOP/s");
  for (const auto& [name, layer] : ranked(layers)) {
    const std::string rate =
        layer.flops > 0 ? fmt::format("{:.1f}", layer.flops / layer.seconds() / 1e9) : "";
    text +=
        fmt::format("{:>10.3f} {:>6.1f}% {:>9.3f} {:>9.3f} {:>8}  {}\n", ms(layer.seconds()),
                    percent(layer.seconds()), ms(layer.forward), ms(layer.backward), rate, name);
  }
  text += fmt::format("\nProducts and convolutions: {:.4g} GFLOP a batch, {:.1f} GFLOP/s overall",
                      flops / times.batches / 1e9, flops / total / 1e9);
  if (times.peakFlops > 0) {
    text += fmt::format("\nThat is {:.0f}% of the threads' measured FMA peak, {:.1f} GFLOP/s",
                        100 * flops / total / times.peakFlops, times.peakFlops / 1e9);
  }
  if (times.parallel > 0) {
    const double serial = total - times.parallel;
    text += fmt::format("\nOn one thread alone: {:.3f} ms a batch, {:.1f}%", ms(serial),
                        percent(serial));
  }
  return text + fmt::format("\nPeak host memory: {:.0f} MB", peakMegabytes());
}

}  // namespace paddle
