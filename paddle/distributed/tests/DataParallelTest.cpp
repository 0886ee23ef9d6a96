#include "paddle/distributed/CollectiveFile.h"
#include "paddle/distributed/DistributedDataParallel.h"
#include "paddle/distributed/LocalSgd.h"
#include "paddle/distributed/tests/ThreadTransport.h"
#include "paddle/machine/tests/TestMachine.h"
#include "paddle/parameter/ParameterFile.h"

namespace paddle {
namespace {

constexpr const char* kSharded = "sparse_remote_update: true";

/// The elements of an unsharded array that `parameter` holds.
std::vector<float> shardOf(const std::vector<float>& whole, const Parameter& parameter) {
  if (!parameter.isSharded()) return whole;
  std::vector<float> shard(parameter.size());
  for (int64_t i = 0; i < parameter.size(); ++i) shard[i] = whole[parameter.globalIndex(i)];
  return shard;
}

std::map<std::string, Partition> embeddingShard(const ModelConfig& model, Partition rank) {
  if (!model.parameters(0).sparse_remote_update()) return {};
  return {{model.parameters(0).name(), rank}};
}

/// One rank's machine, connected to those of the others.
struct Rank : TestMachine {
  Rank(Communicator communicator, const ModelConfig& config, int replicas)
      : TestMachine(config, kEmbeddingSlots, replicas, {},
                    embeddingShard(config, communicator.partition())) {
    machine.setPeers(
        std::make_unique<DistributedDataParallel>(communicator, machine.program(), parameters,
                                                  workers, DistributedDataParallel::Backend::kMpi));
  }
};

/// Checks that ranks which divide each batch get the results and gradients of a single machine.
/// The last batch leaves ranks without a sample. Returns the number of its all-reduces.
int expectRanksMatchOneMachine(const ModelConfig& model, int worldSize, int replicas) {
  struct Step {
    std::vector<HostTensor> inputs;
    EvalResults results;
    std::vector<std::vector<float>> gradients;
  };
  std::vector<Step> steps;
  Dice dice;
  TestMachine one(model, kEmbeddingSlots, 1);
  for (const int samples : {17, 12, 1}) {
    Step& step = steps.emplace_back(Step{embeddingInputs(samples, dice)});
    one.machine.forwardBackward(batchOf(step.inputs), {});
    step.results = one.machine.takeResults();
    for (size_t i = 0; i < one.parameters.size(); ++i) step.gradients.push_back(one.gradient(i));
  }

  int allReduces = 0;
  runRanks(worldSize, [&](Communicator communicator, ThreadTransport& transport) {
    Rank rank(communicator, model, replicas);
    for (const Step& step : steps) {
      transport.allReduces = 0;
      const Range samples = communicator.partition().of(step.results.samples);
      rank.machine.forwardBackward(batchOf(step.inputs, samples), {});
      for (size_t i = 0; i < rank.parameters.size(); ++i) {
        const std::vector<float> expected = shardOf(step.gradients[i], rank.parameters[i]);
        const std::vector<float> gradient = rank.gradient(i);
        EXPECT_TRUE(gradient == expected || relativeError(gradient, expected) < 1e-4)
            << rank.parameters[i].name() << " on " << step.results.samples << " samples";
      }
      const EvalResults results = rank.machine.takeResults();
      EXPECT_EQ(results.samples, step.results.samples);
      EXPECT_NEAR(results.cost, step.results.cost, 1e-4);
      EXPECT_NEAR(results.metricStates[0].sum(0), step.results.metricStates[0].sum(0), 1e-5);
    }
    if (communicator.isRoot()) allReduces = transport.allReduces;
  });
  return allReduces;
}

TEST(AllReduce, ASmallModelIsOneBucket) {
  EXPECT_EQ(expectRanksMatchOneMachine(embeddingModel(8), 3, 1), 1);
}

// Each hidden layer fills a bucket, so the background thread sends during the backward pass.
TEST(AllReduce, ALargerModelIsSentInBuckets) {
  EXPECT_EQ(expectRanksMatchOneMachine(embeddingModel(256), 2, 2), 2);
  EXPECT_EQ(expectRanksMatchOneMachine(embeddingModel(256), 3, 1), 2);
}

TEST(SparseGradExchange, EveryRankGetsAllRowsOfAnUnshardedParameter) {
  expectRanksMatchOneMachine(embeddingModel(8, "sparse_update: true"), 3, 2);
}

TEST(SparseGradExchange, EachOwnerGetsItsRowsOfAShardedParameter) {
  expectRanksMatchOneMachine(embeddingModel(8, kSharded), 2, 2);
  expectRanksMatchOneMachine(embeddingModel(8, kSharded), 3, 1);
}

TEST(Sharding, EachRankFetchesOnlyTheRowsThatItReads) {
  const ModelConfig model = embeddingModel(2, kSharded);
  const std::vector<float> whole = TestMachine(model, kEmbeddingSlots, 1).parameters[0].values();
  runRanks(3, [&](Communicator communicator, ThreadTransport&) {
    Rank rank(communicator, model, 1);
    EXPECT_EQ(rank.parameters[0].rows(), communicator.isRoot() ? 3 : 2);
    const int32_t row = 2 - communicator.rank();
    rank.machine.forward(batchOf({{.type = kEmbeddingSlots[0], .ids = {6, row, 6}},
                                  {.type = kEmbeddingSlots[1], .values = {0, 0, 0}}}),
                         {});
    const FetchedRows& fetched = rank.parameters[0].fetched();
    EXPECT_THAT(fetched.rows, ElementsAre(6, row));
    EXPECT_THAT(fetched.values,
                ElementsAre(whole[12], whole[13], whole[2L * row], whole[2L * row + 1]));
  });
}

TEST(Sharding, IsOnlyForParametersWhoseRowsTheSlotsName) {
  ModelConfig model = embeddingModel(8, kSharded);
  model.mutable_parameters(1)->set_sparse_remote_update(true);  // It multiplies a hidden layer.
  EXPECT_THAT(chooseShards(model, {1, 2}), ElementsAre(testing::Key("embedding.w")));
  EXPECT_TRUE(chooseShards(model, {0, 1}).empty());
  EXPECT_TRUE(chooseShards(model, {0, kVocabulary + 1}).empty());
}

TEST(Sharding, ShardsAreSavedAsOneProcessSavesTheWhole) {
  const ModelConfig model = embeddingModel(2, kSharded);
  const TemporaryFolder folder;
  File whole = File::create(folder / "whole");
  writeValues(whole, TestMachine(model, kEmbeddingSlots, 1).parameters[0]);
  whole.flush();
  runRanks(3, [&](Communicator communicator, ThreadTransport&) {
    CollectiveFile file(communicator, folder / "shards");
    file.writeValues(Rank(communicator, model, 1).parameters[0]);
    file.sync();
  });
  EXPECT_EQ(readFile(folder / "shards"), readFile(folder / "whole"));
}

TEST(DistributedDataParallel, BroadcastsAllParametersButShardedOnes) {
  const ModelConfig model = embeddingModel(1, kSharded);
  runRanks(2, [&](Communicator communicator, ThreadTransport&) {
    Rank rank(communicator, model, 1);
    const std::vector<float> own{10.F + static_cast<float>(communicator.rank())};
    for (Parameter& parameter : rank.parameters) parameter.setValues(own);
    broadcastParameters(communicator, rank.parameters);
    EXPECT_EQ(rank.parameters[0].values()[0], own[0]);
    EXPECT_THAT(rank.parameters[1].values(), ElementsAre(10));
  });
}

TEST(LocalSgd, MovesTheCenterAndTheRanksByTheFormulas) {
  // The center is 1 and the ranks have 3 and 7, so d is 2 and 6. α is 0.25.
  const ModelConfig model = embeddingModel(1);
  for (const bool isElastic : {false, true}) {
    runRanks(2, [&](Communicator communicator, ThreadTransport&) {
      OptimizationConfig config;
      config.set_algorithm("sgd");
      config.set_num_batches_per_send_parameter(2);
      config.set_center_parameter_update_method(isElastic ? "elastic_average" : "average");
      config.set_delta_add_rate(0.5);
      TestMachine test(model, kEmbeddingSlots, 1);
      Parameter& weight = test.parameters[1];
      weight.setValues(std::vector<float>{1});
      SgdThreadUpdater updater(perRankConfig(config, communicator), test.parameters, test.workers);
      LocalSgd localSgd(communicator, config, test.parameters, updater);

      const std::vector<float> local{communicator.isRoot() ? 3.F : 7.F};
      weight.setValues(local);
      localSgd.afterBatch(1);
      EXPECT_EQ(weight.values(), local);
      localSgd.afterBatch(2);
      {
        const CenterValues center(&localSgd);
        EXPECT_THAT(weight.values(), ElementsAre(3));
      }
      const float pulled = communicator.isRoot() ? 2.5 : 5.5;
      EXPECT_THAT(weight.values(), ElementsAre(isElastic ? pulled : 3));
    });
  }
}

}  // namespace
}  // namespace paddle
