#include "paddle/parameter/ParameterFile.h"

#include <bit>
#include <cmath>

namespace paddle {
namespace {

static_assert(std::endian::native == std::endian::little);

enum Format : int32_t { kRowMajor = 0, kTransposed = 1 };

struct Header {
  int32_t format = kRowMajor;
  uint32_t valueBytes = sizeof(float);
  uint64_t count = 0;
};

Header readHeader(File& file, const Parameter& parameter) {
  const std::string path = file.path().string();
  const size_t found = file.bytesLeft();
  Header header{.count = static_cast<uint64_t>(parameter.size())};
  if (found >= sizeof(Header)) file.read(std::span(&header, 1));

  if ((header.format != kRowMajor && header.format != kTransposed) ||
      (header.valueBytes != sizeof(float) && header.valueBytes != sizeof(double))) {
    fail("{} is not a parameter file: its header gives format {} and {} bytes for each value", path,
         header.format, header.valueBytes);
  }
  if (header.count != static_cast<uint64_t>(parameter.size())) {
    fail("{} holds {} values, but in the config parameter '{}' has {} ({} x {})", path,
         header.count, parameter.name(), parameter.size(), parameter.rows(), parameter.width());
  }
  if (const size_t expected = sizeof(Header) + header.count * header.valueBytes; found < expected) {
    fail("{} is cut short: expected {} bytes, found {}", path, expected, found);
  }
  return header;
}

template <class Stored>
std::vector<float> readAs(File& file, int64_t count) {
  std::vector<Stored> stored(count);
  file.read(std::span(stored));
  return {stored.begin(), stored.end()};
}

void transposeValues(Parameter& parameter) {
  const std::vector<float> stored = parameter.values();
  std::vector<float> values;
  values.reserve(stored.size());
  for (int64_t row = 0; row < parameter.rows(); ++row) {
    for (int64_t column = 0; column < parameter.width(); ++column) {
      values.push_back(stored[column * parameter.rows() + row]);
    }
  }
  parameter.setValues(values);
}

}  // namespace

void writeValues(File& file, const Parameter& parameter) {
  const Header header{.count = static_cast<uint64_t>(parameter.size())};
  file.write(std::span(&header, 1));
  inPieces({0, parameter.size()}, [&](Range piece) {
    const std::vector<float> values =
        toHost(parameter.device(), parameter.buffer(PARAMETER_VALUE) + piece.begin, piece.size());
    if (!std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) {
      fail("parameter '{}' is not saved, since it holds a value that is not finite",
           parameter.name());
    }
    file.write(std::span(values));
  });
}

void readValues(File& file, Parameter& parameter) {
  const Header header = readHeader(file, parameter);
  inPieces({0, parameter.size()}, [&](Range piece) {
    const std::vector<float> values = header.valueBytes == sizeof(float)
                                          ? readAs<float>(file, piece.size())
                                          : readAs<double>(file, piece.size());
    const auto bad = std::ranges::find_if(values, [](float x) { return !std::isfinite(x); });
    if (bad != values.end()) {
      fail("{} holds a value that is not finite: {} at index {}", file.path().string(), *bad,
           piece.begin + (bad - values.begin()));
    }
    parameter.setValues(values, piece.begin);
  });
  if (header.format == kTransposed) transposeValues(parameter);
}

std::string fileNameOf(const Parameter& parameter) {
  std::string name;
  for (const char letter : parameter.name()) name += letter == '/' ? "%2F" : std::string(1, letter);
  return name;
}

}  // namespace paddle
