#include "paddle/base/Interrupt.h"
#include "paddle/distributed/ConfigFingerprint.h"
#include "paddle/distributed/DistributedSampler.h"
#include "paddle/distributed/tests/ThreadTransport.h"
#include "paddle/machine/tests/TestMachine.h"

namespace paddle {
namespace {

TEST(Communicator, GathersBytesOfAnyLengthOnTheRoot) {
  runRanks(3, [](Communicator communicator, ThreadTransport&) {
    const auto all = communicator.gatherBytes(std::string(communicator.rank(), 'x'));
    const std::vector<MessageBuffer> onRoot{{}, {'x'}, {'x', 'x'}};
    EXPECT_EQ(all, communicator.isRoot() ? onRoot : std::vector<MessageBuffer>());
  });
}

TEST(Communicator, AnErrorOnOneRankIsThrownOnAll) {
  runRanks(3, [](Communicator communicator, ThreadTransport&) {
    const auto failOnRank1 = [&] {
      if (communicator.rank() == 1) fail("the disk is full");
    };
    EXPECT_THAT(
        [&] { communicator.runOnAllRanks(failOnRank1); },
        testing::ThrowsMessage<CollectiveError>(testing::StrEq("rank 1: the disk is full")));
    EXPECT_EQ(refusalOf([&] { communicator.runOnAllRanks([] { fail("no such file"); }); }),
              "no such file");
    EXPECT_THAT(communicator.allGather(communicator.rank()), ElementsAre(0, 1, 2));
  });
}

TEST(Communicator, ASignalToOneRankInterruptsAll) {
  runRanks(2, [](Communicator communicator, ThreadTransport&) {
    const auto interruptRank1 = [&] {
      if (communicator.rank() == 1) throw Interrupted(SIGTERM);
    };
    EXPECT_THAT([&] { communicator.runOnAllRanks(interruptRank1); },
                testing::Throws<Interrupted>(testing::Field(&Interrupted::signal, SIGTERM)));
  });
}

TEST(Communicator, AnErrorThatEveryRankHasIsPrintedOnce) {
  testing::internal::CaptureStderr();
  runRanks(3, [](Communicator communicator, ThreadTransport& transport) {
    communicator.finalizeWithError(Error("bad config"));
    EXPECT_TRUE(transport.isFinalized);
  });
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "ERROR: bad config\n");
}

/// What `requireSame` says when only the last of three ranks has `other`. All must say the same.
std::string disagreement(const std::vector<std::string>& lines,
                         const std::vector<std::string>& other) {
  std::vector<std::string> errors(3);
  runRanks(3, [&](Communicator communicator, ThreadTransport&) {
    const int rank = communicator.rank();
    errors[rank] = refusalOf([&] { communicator.requireSame(rank == 2 ? other : lines); });
  });
  EXPECT_THAT(errors, testing::Each(errors[0]));
  return errors[0];
}

TEST(Communicator, NoticesALineTooFewOrTooMany) {
  EXPECT_THAT(disagreement({"a", "b"}, {"a"}), HasSubstr("this one has\n  nothing more"));
  EXPECT_THAT(disagreement({"a"}, {"a", "b"}), HasSubstr("rank 0 has\n  nothing more"));
}

TrainerConfig trainerConfig(int width, const std::string& path) {
  TrainerConfig config;
  *config.mutable_model_config() = embeddingModel(width);
  config.mutable_model_config()->mutable_layers(0)->set_source_line(path);
  config.mutable_data_config()->set_files(path);
  return config;
}

TEST(ConfigFingerprint, IgnoresWhereTheConfigAndTheDataAre) {
  EXPECT_EQ(
      disagreement(fingerprintOf(trainerConfig(4, "a")), fingerprintOf(trainerConfig(4, "b"))),
      refusalOf([] {}));
}

TEST(ConfigFingerprint, QuotesTheFirstDifference) {
  EXPECT_THAT(
      disagreement(fingerprintOf(trainerConfig(4, "a")), fingerprintOf(trainerConfig(5, "a"))),
      AllOf(HasSubstr("rank 2: "), HasSubstr("size: 5 in layer 'embedding'"),
            HasSubstr("size: 4 in layer 'embedding'")));

  const ModelConfig model = embeddingModel(4);
  std::vector<TensorType> slots = kEmbeddingSlots;
  slots[0].level = SequenceLevel::kSequence;
  EXPECT_THAT(disagreement(fingerprintOf(model, kEmbeddingSlots), fingerprintOf(model, slots)),
              HasSubstr("integer_value_sequence for data layer 'word'"));
}

TEST(DistributedSampler, PlacesEachRanksBatchInTheGlobalOne) {
  runRanks(3, [](Communicator communicator, ThreadTransport&) {
    const DistributedSampler sampler(communicator);
    const int rank = communicator.rank();
    const int samples = std::array{2, 0, 3}[rank];
    Batch batch;
    const auto read = [&] {
      batch = {.samples = std::vector<Sample>(samples), .size = 10L * samples};
    };
    EXPECT_TRUE(sampler.readOnAllRanks(read, batch));
    EXPECT_EQ(batch.firstSample, rank == 0 ? 0 : 2);
    EXPECT_EQ(batch.wholeSize(), 50);
    EXPECT_FALSE(sampler.readOnAllRanks([&] { batch = {}; }, batch));
  });
}

TEST(DistributedSampler, TellsWhetherAllRanksHaveTheSameFiles) {
  runRanks(3, [](Communicator communicator, ThreadTransport&) {
    const DistributedSampler sampler(communicator);
    EXPECT_TRUE(sampler.isSameOnAllRanks({"a", "b"}));
    EXPECT_FALSE(sampler.isSameOnAllRanks({"a", communicator.rank() == 2 ? "c" : "b"}));
  });
}

}  // namespace
}  // namespace paddle
