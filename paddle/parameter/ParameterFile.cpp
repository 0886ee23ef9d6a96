#include "paddle/parameter/ParameterFile.h"

#include <bit>
#include <cmath>
#include <fstream>

namespace paddle {
namespace {

static_assert(std::endian::native == std::endian::little);

enum Format : int32_t { kRowMajor = 0, kTransposed = 1 };

struct Header {
  int32_t format = kRowMajor;
  uint32_t valueBytes = sizeof(float);
  uint64_t count = 0;

  bool isKnown() const {
    return (format == kRowMajor || format == kTransposed) &&
           (valueBytes == sizeof(float) || valueBytes == sizeof(double));
  }
};
static_assert(sizeof(Header) == kParameterHeaderBytes);

Header readHeader(File& file, const Parameter& parameter) {
  const std::string path = file.path().string();
  const size_t found = file.bytesLeft();
  Header header{.count = parameter.config().size()};
  if (found >= sizeof(Header)) file.read(std::span(&header, 1));

  if (!header.isKnown()) {
    fail("{} is not a parameter file: its header gives format {} and {} bytes for each value", path,
         header.format, header.valueBytes);
  }
  if (header.count != parameter.config().size()) {
    fail("{} holds {} values, but in the config parameter '{}' has {} ({} x {})", path,
         header.count, parameter.name(), parameter.config().size(), parameter.globalRows(),
         parameter.width());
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

void writeHeader(File& file, const Parameter& parameter) {
  const Header header{.count = parameter.config().size()};
  file.write(std::span(&header, 1));
}

void requireFiniteToSave(const Parameter& parameter, std::span<const float> values) {
  if (std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) return;
  fail("parameter '{}' is not saved, since it holds a value that is not finite", parameter.name());
}

void writeValues(File& file, const Parameter& parameter) {
  writeHeader(file, parameter);
  forEachChunk({0, parameter.size()}, [&](Range chunk) {
    const std::vector<float> values = parameter.values(chunk);
    requireFiniteToSave(parameter, values);
    file.write(std::span(values));
  });
}

void writeArray(File& file, Device& device, const void* array, size_t bytes) {
  forEachChunk({0, static_cast<int64_t>(bytes)}, [&](Range chunk) {
    const std::vector<char> copy =
        toHost(device, static_cast<const char*>(array) + chunk.begin, chunk.size());
    file.write(std::span(copy));
  });
}

void readValues(File& file, Parameter& parameter) {
  const Header header = readHeader(file, parameter);
  if (header.format == kTransposed && parameter.isSharded())
    fail("{} is stored transposed, and so cannot be spread over ranks", file.path().string());
  int64_t shardOffset = 0;
  forEachChunk({0, static_cast<int64_t>(header.count)}, [&](Range chunk) {
    std::vector<float> values = header.valueBytes == sizeof(float)
                                    ? readAs<float>(file, chunk.size())
                                    : readAs<double>(file, chunk.size());
    const auto bad = std::ranges::find_if(values, [](float x) { return !std::isfinite(x); });
    if (bad != values.end()) {
      fail("{} holds a value that is not finite: {} at index {}", file.path().string(), *bad,
           chunk.begin + (bad - values.begin()));
    }
    keepShardRows(values, chunk.begin, parameter.width(), parameter.shard());
    parameter.setValues(values, shardOffset);
    shardOffset += std::ssize(values);
  });
  if (header.format == kTransposed) transposeValues(parameter);
}

std::string fileNameOf(std::string_view parameterName) {
  std::string name;
  for (const char letter : parameterName) name += letter == '/' ? "%2F" : std::string(1, letter);
  return name;
}

bool isParameterFile(const Path& path) {
  Header header;
  if (!is_regular_file(path) || file_size(path) <= sizeof(header)) return false;
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof(header));
  return header.isKnown() && file_size(path) == sizeof(header) + header.count * header.valueBytes;
}

}  // namespace paddle
