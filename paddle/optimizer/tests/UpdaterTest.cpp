#include <numeric>

#include "paddle/backend/tests/TestDevices.h"
#include "paddle/base/tests/TestSupport.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/optimizer/Averaging.h"
#include "paddle/optimizer/SgdThreadUpdater.h"
#include "paddle/optimizer/tests/ReferenceUpdater.h"
#include "paddle/parameter/ParameterFile.h"
#include "paddle/parameter/tests/TestParameters.h"

namespace paddle {
namespace {

/// Whether the gradient is sparse, and whether the update is too (`sparse_update`).
enum class Form { kDense, kSparseGradientOnly, kSparse };
enum class Averaging { kNone, kByPass, kLimited };
enum class Decay { kNone, kL2, kL1AndL2, kPeriodic };

OptimizationConfig settingsFor(const std::string& method) {
  OptimizationConfig settings;
  settings.set_learning_method(method);
  settings.set_learning_rate(0.05);
  settings.set_learning_rate_schedule("poly");
  settings.set_ada_epsilon(0.01);
  settings.set_ada_rou(0.8);
  settings.set_weight_decay(0.3);
  if (method == "adamw") settings.set_adam_epsilon(0.01);
  return settings;
}

/// An updater over one parameter, with made-up gradients.
struct TestUpdater {
  TestUpdater(const OptimizationConfig& settings, const ParameterConfig& own, int threads,
              const std::vector<float>& start)
      : ownWorkers(workersUnderTest(threads)) {
    parameters.emplace_back(own, workers.device());
    for (Device* other : std::span(workers.distinctDevices()).subspan(1))
      parameter().addCopy(*other);
    parameter().setValues(start);
    for (int i = 0; i < threads; ++i)
      gradients.push_back(gradientsFor(parameters, workers.device(i)));
    updater.emplace(settings, parameters, workers);
  }

  Parameter& parameter() { return parameters[0]; }

  /// Gives some threads a gradient, updates, and lets `reference` follow.
  void step(Dice& dice, bool dense, ReferenceUpdater* reference = nullptr) {
    const int64_t width = parameter().width();
    std::vector<double> total(parameter().size());
    std::set<int> touched;
    for (int worker = 0; worker < workers.size(); ++worker) {
      Gradients& own = gradients[worker];
      Device& device = workers.device(worker);
      own[0].clear();
      const int64_t count = dense ? parameter().rows() : dice.roll(0, 3);
      std::vector<int32_t> ids = dice.ints(count, -1, static_cast<int>(parameter().rows()) - 2);
      if (dense) std::iota(ids.begin(), ids.end(), 0);
      const std::vector<float> dy = dice.floats(count * width);
      for (int64_t i = 0; i < count * width; ++i) {
        if (ids[i / width] >= 0) total[ids[i / width] * width + i % width] += dy[i];
      }
      touched.insert(ids.begin(), ids.end());
      if (dense) {
        device.run(
            kernel::Unary{.x = {staged(device, dy), count, width}, .y = own[0].denseOutput()});
      } else {
        own[0].addRows({.rows = count, .nnz = count, .columnIndices = staged(device, ids)},
                       {staged(device, dy), count, width});
      }
      own[0].finish();
    }
    updater->update(gradients, 4, 0);
    if (reference) reference->update(total, touched, 4);
  }

  std::unique_ptr<Workers> ownWorkers;
  Workers& workers = *ownWorkers;
  Parameters parameters;
  std::vector<Gradients> gradients;
  std::optional<SgdThreadUpdater> updater;
};

void expectMatchesReference(const std::string& method, Form form, Averaging averaging, Decay decay,
                            int threads, Dice& dice) {
  OptimizationConfig settings = settingsFor(method);
  settings.set_learning_rate_decay_a(0.02);
  settings.set_learning_rate_decay_b(0.5);
  if (averaging != Averaging::kNone) settings.set_average_window(0.5);
  settings.set_do_average_in_cpu(dice.roll(0, 1) == 1);
  if (dice.roll(0, 1)) settings.set_max_gradient_norm(0.7);
  if (averaging == Averaging::kLimited) settings.set_max_average_window(4);

  const int width = std::vector{1, 2, 3, 17, 45, 67}[dice.roll(0, 5)];
  ParameterConfig own = parameterConfig("w", 7, width);
  own.set_sparse_update(form == Form::kSparse);
  own.set_learning_rate(dice.roll(1, 2));
  if (dice.roll(0, 1)) own.set_gradient_clipping_threshold(0.6);
  if (decay != Decay::kNone) own.set_decay_rate(0.2);
  if (decay == Decay::kL1AndL2 || decay == Decay::kPeriodic) own.set_decay_rate_l1(0.05);
  if (decay == Decay::kPeriodic) own.set_num_batches_regularization(3);
  if (decay == Decay::kNone || (decay == Decay::kL2 && form != Form::kSparse))
    own.set_momentum(0.4);
  SCOPED_TRACE(fmt::format("{} threads, form {}\n{}{}", threads, static_cast<int>(form),
                           settings.DebugString(), own.DebugString()));

  const std::vector<float> start = dice.floats(7 * width);
  TestUpdater test(settings, own, threads, start);
  ReferenceUpdater reference(settings, own, start);
  const auto expectSame = [&](bool averaged) {
    const std::vector<float> values = test.parameter().values();
    EXPECT_THAT(values, Pointwise(FloatNear(1e-4), reference.values(averaged)));
    for (const Parameter* copy : test.parameter().copies()) EXPECT_EQ(copy->values(), values);
  };
  for (int batch = 1; batch <= 21; ++batch) {
    test.step(dice, form == Form::kDense, &reference);
    if (batch % 7 == 0) {
      test.updater->finishPass();
      reference.finishPass();
    }
    if (batch != 11 && batch != 21) continue;
    expectSame(false);
    test.updater->catchUp();
    reference.catchUp();
    const std::vector<float> raw = test.parameter().values();
    test.updater->apply();
    expectSame(true);
    test.updater->restore();
    EXPECT_EQ(test.parameter().values(), raw);
  }
  EXPECT_EQ(reference.windowsClosed() > 0, averaging != Averaging::kNone);
}

TEST(Updater, RowsWithoutAGradientAreSkippedOnlyIfThatChangesNothing) {
  Dice dice;
  for (const char* method : {"momentum", "adagrad", "rmsprop", "adam"}) {
    const OptimizationConfig settings = settingsFor(method);
    const ParameterConfig own = parameterConfig("w", 7, 2);
    const std::vector<float> start = dice.floats(14);
    TestUpdater test(settings, own, 2, start);
    ReferenceUpdater reference(settings, own, start);
    for (int batch = 0; batch < 12; ++batch) test.step(dice, batch % 5 == 4, &reference);
    EXPECT_THAT(test.parameter().values(), Pointwise(FloatNear(1e-5), reference.values(false)))
        << method;
  }
}

class EveryMethod : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Updater, EveryMethod,
                         testing::Values("momentum", "torch_momentum", "sparse_momentum", "adagrad",
                                         "decayed_adagrad", "rmsprop", "adadelta", "adam", "adamw",
                                         "adamax"));

TEST_P(EveryMethod, AgreesWithTheReference) {
  Dice dice;
  const bool allowsSparse = learningMethod(settingsFor(GetParam())).allowsSparse;
  for (const Form form : {Form::kDense, Form::kSparseGradientOnly, Form::kSparse}) {
    if (form == Form::kSparse && !allowsSparse) continue;
    for (const Averaging averaging : {Averaging::kNone, Averaging::kByPass, Averaging::kLimited}) {
      // A step on several threads costs time slices on a busy machine, so the thread count is not
      // one more factor: each kind of decay gets one, and they rotate. Each form thus meets every
      // count with every kind of averaging, and each kind of decay meets every count.
      int rotation = static_cast<int>(form) + static_cast<int>(averaging);
      for (const Decay decay : {Decay::kNone, Decay::kL2, Decay::kL1AndL2, Decay::kPeriodic}) {
        expectMatchesReference(GetParam(), form, averaging, decay, 1 + rotation++ % 4, dice);
        if (HasFailure()) return;
      }
    }
  }
}

TEST_P(EveryMethod, ResumesFromASnapshotBitForBit) {
  OptimizationConfig settings = settingsFor(GetParam());
  settings.set_average_window(0.5);
  settings.set_max_average_window(3);
  ParameterConfig own = parameterConfig("w", 7, 5);
  own.set_sparse_update(learningMethod(settings).allowsSparse);
  own.set_decay_rate(0.1);
  own.set_num_batches_regularization(4);
  own.add_update_hooks()->set_type("pruning");

  Dice dice;
  TestUpdater unbroken(settings, own, 2, dice.floats(35));
  for (int batch = 0; batch < 7; ++batch) unbroken.step(dice, false);
  const TemporaryFolder folder;
  File out = File::create(folder / "arrays");
  unbroken.updater->forEachArray([&](const Parameter& parameter, const auto& array) {
    writeArray(out, parameter.device(), array.data, array.bytes);
  });
  out.sync();

  TestUpdater resumed(settings, own, 2, dice.floats(35));
  File in = File::open(folder / "arrays");
  ASSERT_TRUE(resumed.updater->resume(unbroken.updater->snapshot(), in));
  for (TestUpdater* test : {&unbroken, &resumed}) {
    Dice same(5);
    test->updater->catchUp();
    for (int batch = 0; batch < 4; ++batch) test->step(same, false);
    test->updater->apply();
  }
  EXPECT_EQ(resumed.parameter().values(), unbroken.parameter().values());
}

std::vector<int> buffersAfterAStep(const OptimizationConfig& settings, const ParameterConfig& own) {
  Dice dice;
  TestUpdater test(settings, own, 2, dice.floats(own.size()));
  test.step(dice, !own.sparse_update());
  std::vector<int> types;
  for (int type = 0; type < NUM_PARAMETER_TYPES; ++type) {
    if (test.parameter().buffer(static_cast<ParameterType>(type))) types.push_back(type);
  }
  return types;
}

TEST(Updater, AllocatesOnlyWhatTheMethodNeeds) {
  ParameterConfig own = parameterConfig("w", 4, 3);
  EXPECT_THAT(buffersAfterAStep(settingsFor("momentum"), own), ElementsAre(0));
  EXPECT_THAT(buffersAfterAStep(settingsFor("adam"), own), ElementsAre(0, 2, 14));
  own.set_sparse_update(true);
  EXPECT_THAT(buffersAfterAStep(settingsFor("adagrad"), own), ElementsAre(0, 10));
  own.set_momentum(0.9);
  EXPECT_THAT(buffersAfterAStep(settingsFor("momentum"), own), ElementsAre(0, 2));
}

TEST(Updater, PrunedWeightsOfASparseParameterStayZero) {
  ParameterConfig own = parameterConfig("w", 4, 5);
  own.set_sparse_update(true);
  own.add_update_hooks()->set_type("pruning");
  Dice dice;
  TestUpdater test(settingsFor("adagrad"), own, 1, dice.floats(20));
  for (int batch = 0; batch < 20; ++batch) test.step(dice, false);
  EXPECT_EQ(std::ranges::count(test.parameter().values(), 0), 13);
}

TEST(Updater, ADenseGradientTouchesEveryRowOfASparseParameter) {
  ParameterConfig own = parameterConfig("w", 4, 5);
  own.set_sparse_update(true);
  own.set_decay_rate(0.3);
  Dice dice;
  const std::vector<float> start = dice.floats(20);
  TestUpdater test(settingsFor("momentum"), own, 2, start);
  ReferenceUpdater reference(settingsFor("momentum"), own, start);
  for (int batch = 0; batch < 3; ++batch) test.step(dice, true, &reference);
  EXPECT_THAT(test.parameter().values(), Pointwise(FloatNear(1e-6), reference.values(false)));
}

// Each replica has a dense part and rows, as for a table that is also an output layer's weight.
TEST(Updater, ClipsTheNormOfDenseAndSparsePartsTogether) {
  constexpr int kRows = 301;
  constexpr int kWidth = 67;  // Three chunks, of which the last is short.
  OptimizationConfig settings = settingsFor("momentum");
  settings.set_learning_rate(1);
  settings.set_max_gradient_norm(0.5);
  Dice dice;
  for (const float size : {1.F, 1e25F}) {  // The squares of the second overflow a float.
    for (const int replicas : {1, 3}) {
      TestUpdater test(settings, parameterConfig("w", kRows, kWidth), replicas, {});
      for (int worker = 0; worker < test.workers.size(); ++worker) {
        Device& device = test.workers.device(worker);
        Gradient& gradient = test.gradients[worker][0];
        const std::vector<float> dy = dice.floats(kRows * kWidth, -size, size);
        std::vector<int32_t> ids(kRows);
        for (int i = 0; i < kRows; ++i) ids[i] = i % 5 == 0 ? 7 : i;
        const ConstMatrix values{staged(device, dy), kRows, kWidth};
        device.run(kernel::Unary{.x = values, .y = gradient.denseOutput()});
        gradient.addRows({.rows = kRows, .nnz = kRows, .columnIndices = staged(device, ids)},
                         values);
      }
      test.updater->update(test.gradients, 6, 0);
      double squares = 0;
      for (const double w : test.parameter().values()) squares += w * w;
      EXPECT_NEAR(std::sqrt(squares), 0.5 * 6, 1e-5) << size << ", " << replicas;
    }
  }
}

TEST(ExactSum, DoesNotDependOnTheOrder) {
  std::vector<double> terms{1e70, 3, -1e70, 0.1, 1e-70, 0, -0.7};
  std::set<double> totals;
  std::ranges::sort(terms);
  do {
    ExactSum first;
    ExactSum second;
    for (size_t i = 0; i < terms.size(); ++i) (i < 3 ? first : second).add(terms[i]);
    first.add(second);
    totals.insert(first.total());
  } while (std::next_permutation(terms.begin(), terms.end()));
  ASSERT_EQ(totals.size(), 1);
  EXPECT_NEAR(*totals.begin(), 2.4, 1e-8);
}

TEST(Updater, AveragesAWindowLongerThanTheFlushPeriod) {
  OptimizationConfig settings = settingsFor("momentum");
  settings.set_average_window(2);
  settings.set_learning_rate(0);
  TestUpdater test(settings, parameterConfig("w", 1, 1), 1, {0.75});
  for (int batch = 0; batch < averaging::kFlushPeriod + 1000; ++batch)
    test.updater->update(test.gradients, 1, 0);
  ASSERT_NE(test.parameter().buffer(PARAMETER_SUM2), nullptr);
  test.updater->apply();
  EXPECT_FLOAT_EQ(test.parameter().values()[0], 0.75);
}

TEST(Updater, NamesAParameterThatStopsBeingFinite) {
  OptimizationConfig settings = settingsFor("momentum");
  settings.set_learning_rate(1e38);
  Dice dice;
  TestUpdater test(settings, parameterConfig("w", 3, 11), 3, dice.floats(33));
  EXPECT_FALSE(test.updater->divergence());
  for (int batch = 0; batch < 30; ++batch) test.step(dice, true);
  const auto divergence = test.updater->divergence().value();
  EXPECT_EQ(divergence.parameter, &test.parameter());
  EXPECT_GT(divergence.batchesAgo, 10);
}

TEST(Updater, NoticesStateThatOverflowsWhileTheValuesStayFinite) {
  const std::vector<std::pair<const char*, bool>> rules = {
      {"adam", false},   {"adadelta", false},      {"adagrad", false},
      {"adagrad", true}, {"rmsprop", false},       {"decayed_adagrad", false},
      {"rmsprop", true}, {"decayed_adagrad", true}};
  for (const auto& [method, isSparse] : rules) {
    ParameterConfig own = parameterConfig("w", 1, 19);
    own.set_sparse_update(isSparse);
    TestUpdater test(settingsFor(method), own, 1, std::vector<float>(19));
    std::vector<float> dy(19);
    // Under RMSProp the square of the mean stays finite, so that the step is 0 and not NaN.
    dy[isSparse ? 0 : 18] = method == std::string("adam") ? 1e21F : 5e19F;
    const std::vector<int32_t> ids{0};
    Device& device = test.workers.device();
    test.gradients[0][0].addRows({.rows = 1, .nnz = 1, .columnIndices = staged(device, ids)},
                                 {staged(device, dy), 1, 19});
    test.gradients[0][0].finish();
    test.updater->update(test.gradients, 1, 0);
    const auto divergence = test.updater->divergence();
    ASSERT_TRUE(divergence) << method;
    EXPECT_EQ(divergence.value().what(), "the optimizer state of parameter 'w'") << method;
  }
}

TEST(Updater, RefusesAtStartUpWhatCannotWork) {
  ParameterConfig own = parameterConfig("table", 2, 2);
  own.set_sparse_update(true);
  const auto refusal = [&](const OptimizationConfig& settings) {
    return refusalOf([&] { TestUpdater(settings, own, 1, {}); });
  };
  EXPECT_THAT(refusal(settingsFor("adamax")),
              AllOf(HasSubstr("'table'"), HasSubstr("sparse_update")));
  EXPECT_THAT(refusal(settingsFor("adamm")), HasSubstr("'adamm'"));
  for (const char* schedule : {"exp", "discexp", "manual", "cosine"}) {
    OptimizationConfig settings = settingsFor("momentum");
    settings.set_learning_rate_schedule(schedule);
    EXPECT_THAT(refusal(settings), HasSubstr(schedule));
  }
  own.set_momentum(0.9);
  own.set_decay_rate(0.1);
  EXPECT_THAT(refusal(settingsFor("momentum")), HasSubstr("momentum=0"));
}

}  // namespace
}  // namespace paddle
