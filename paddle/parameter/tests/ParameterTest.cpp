#include <cmath>
#include <numeric>

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/base/tests/TestSupport.h"
#include "paddle/parameter/Gradient.h"
#include "paddle/parameter/Initialization.h"
#include "paddle/parameter/MergedModel.h"
#include "paddle/parameter/ParameterFile.h"
#include "paddle/parameter/tests/TestParameters.h"
#include "paddle/tensor/Magnitudes.h"

namespace paddle {
namespace {

template <class T>
std::string bytesOf(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

template <class T>
std::string fileOf(int32_t format, const std::vector<T>& values) {
  return bytesOf<int32_t>({format, sizeof(T)}) + bytesOf<uint64_t>({values.size()}) +
         bytesOf(values);
}

class ParameterFile : public testing::Test {
 protected:
  std::vector<float> load(const std::string& bytes) {
    writeFile(folder / "w", bytes);
    File file = File::open(folder / "w");
    readValues(file, parameter);
    return parameter.values();
  }

  TemporaryFolder folder;
  CpuDevice device;
  Parameter parameter{parameterConfig("w", 2, 3), device};
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
};

TEST_F(ParameterFile, IsWrittenAsV1WritesIt) {
  parameter.setValues(values);
  File file = File::create(folder / "w");
  writeValues(file, parameter);
  file.sync();
  EXPECT_EQ(readFile(folder / "w"), fileOf(0, values));
}

TEST_F(ParameterFile, DoubleAndTransposedFilesAreConverted) {
  EXPECT_EQ(load(fileOf<double>(0, {1, 2, 3, 4, 5, 6})), values);
  EXPECT_EQ(load(fileOf<float>(1, {1, 4, 2, 5, 3, 6})), values);
}

TEST_F(ParameterFile, DamageIsNamed) {
  const std::string whole = fileOf(0, values);
  for (const size_t length : {0, 15, 16, 39}) {
    EXPECT_THAT(refusalOf([&] { load(whole.substr(0, length)); }),
                HasSubstr(fmt::format("expected 40 bytes, found {}", length)));
  }
  EXPECT_THAT(refusalOf([&] {
                load(fileOf<float>(0, {1, 2}));
              }),
              AllOf(HasSubstr("2 values"), HasSubstr("has 6")));
  EXPECT_THAT(refusalOf([&] { load(fileOf(2, values)); }), HasSubstr("format 2"));
  EXPECT_THAT(refusalOf([&] {
                load(fileOf<double>(0, {1, 2, 3, 1e300, 5, 6}));
              }),
              HasSubstr("not finite"));
}

TEST(MergedModel, MustBeLongEnoughForItsParameters) {
  const auto opens = [](int64_t rows, size_t length = std::string::npos) {
    ModelConfig model;
    model.set_type("nn");
    *model.add_parameters() = parameterConfig("w", rows, 2);
    const std::string config = model.SerializeAsString();
    const std::string bytes =
        (bytesOf<uint64_t>({config.size()}) + config + fileOf<float>(0, {1, 2})).substr(0, length);
    return openMergedModel(bytes).has_value();
  };
  EXPECT_TRUE(opens(1));
  EXPECT_FALSE(opens(1, 7));
  EXPECT_FALSE(opens(1, 12));
  EXPECT_THAT(refusalOf([&] { opens(1'000'000'000); }),
              HasSubstr("is cut short: parameter 'w' has 2000000000 values"));
}

TEST(MergedModel, NoDamagedByteAndNoCutGoesUnnoticed) {
  TrainerConfig config;
  config.mutable_opt_config()->set_algorithm("sgd");
  config.mutable_opt_config()->set_learning_rate(1);
  config.mutable_model_config()->set_type("nn");
  CpuDevice device;
  Parameters parameters;
  parameters.emplace_back(
      *config.mutable_model_config()->add_parameters() = parameterConfig("w", 1, 2), device);
  const TemporaryFolder folder;
  File file = File::create(folder / "merged");
  writeMergedModel(file, config, parameters);
  file.flush();
  const std::string whole = readFile(folder / "merged");

  const auto opens = [](const std::string& bytes) {
    try {
      return openMergedModel(bytes).has_value();
    } catch (const Error&) {
      return false;
    }
  };
  const google::protobuf::LogSilencer silencer;
  EXPECT_TRUE(opens(whole));
  EXPECT_TRUE(opens(whole + "padding"));
  for (size_t at = 0; at < whole.size(); ++at) {
    EXPECT_FALSE(opens(whole.substr(0, at))) << at;
    for (int change = 1; change < 256; ++change) {
      std::string damaged = whole;
      damaged[at] = static_cast<char>(damaged[at] ^ change);
      EXPECT_FALSE(opens(damaged)) << at << " " << change;
    }
  }
}

TEST(Initialization, FollowsTheConfigWhateverTheThreadCount) {
  const auto draw = [](int strategy, int threads) {
    Workers workers(cpuDevices(1), threads);
    ParameterConfig config = parameterConfig("w", 100, 101);
    config.set_initial_std(2);
    config.set_initial_strategy(strategy);
    Parameter parameter(config, workers.device());
    randomize(parameter, RandomKey(1), workers);
    return parameter.values();
  };
  EXPECT_EQ(draw(0, 1), draw(0, 3));
  EXPECT_NEAR(Magnitudes::of(draw(0, 1)).mean(), 2 * std::sqrt(2 / M_PI), 0.04);
  EXPECT_NEAR(Magnitudes::of(draw(1, 1)).mean(), 1, 0.02);
  EXPECT_LE(Magnitudes::of(draw(1, 1)).largest, 2);
}

TEST(RowCoalescer, ThreadsTogetherReserveRoomForALargeGradientOnlyOnce) {
  constexpr int kEntries = 2048;
  constexpr int kWidth = 512;
  std::vector<int32_t> rows(kEntries);
  std::iota(rows.begin(), rows.end(), 0);
  const std::vector<int32_t> sources(kEntries);
  const std::vector<float> ones(kEntries, 1);
  const SparseRowGrad gradient{
      kEntries, rows.data(), sources.data(), ones.data(), {ones.data(), 1, kWidth}};
  CpuDevice device;
  int64_t room = 0;
  for (int thread = 0; thread < 4; ++thread)
    room += RowCoalescer(device).coalesce({&gradient, 1}, kEntries, kWidth, {thread, 4}).sums.rows;
  EXPECT_EQ(room, kEntries);
}

}  // namespace
}  // namespace paddle
