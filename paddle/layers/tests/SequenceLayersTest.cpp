#include "paddle/layers/tests/LayerTest.h"

namespace paddle {
namespace {

using SequenceLayers = LayerTest;

TEST_F(SequenceLayers, PoolingGivesARowForEachSequence) {
  data("x", sequences(dense(1, {1, 6, 2, 4}), {0, 3, 3, 4}));
  const std::string x = R"pb(size: 1
                             inputs { input_layer_name: "x" })pb";
  EXPECT_THAT(valuesOf(x + " type: 'max'"), ElementsAre(6, 0, 4));
  EXPECT_THAT(valuesOf(x + " type: 'seqlastins'"), ElementsAre(2, 0, 4));
  EXPECT_THAT(valuesOf(x + " type: 'average' average_strategy: 'average'"), near({3, 0, 4}));
  EXPECT_EQ(forward(x + " type: 'max'").type.level, SequenceLevel::kRow);
  EXPECT_THAT(opsOf(x + " type: 'max'"), ElementsAre("segment_reduce"));
}

TEST_F(SequenceLayers, PoolingWithAStrideGivesShorterSequences) {
  data("x", sequences(dense(1, {1, 6, 2, 4}), {0, 3, 4}));
  const HostTensor y = forward(R"pb(type: "max"
                                    seq_pool_stride: 2
                                    inputs { input_layer_name: "x" })pb");
  EXPECT_THAT(y.values, ElementsAre(6, 2, 4));
  EXPECT_THAT(y.sequences.starts, ElementsAre(0, 2, 3));
}

TEST_F(SequenceLayers, AMissingSequenceIsTracedToItsDataLayer) {
  data("x", dense(1, {1}));
  merge(R"pb(layers {
               name: "hidden"
               type: "addto"
               size: 1
               inputs { input_layer_name: "x" }
             })pb");
  EXPECT_EQ(errorOf(R"pb(type: "max"
                         inputs { input_layer_name: "hidden" })pb"),
            "layer 'out': it needs a sequence, but layer 'hidden' gives dense_vector, made from "
            "the dense_vector of data layer 'x'");
}

TEST_F(SequenceLayers, AContextWindowIsPaddedAtTheEndsOfEachSequence) {
  data("x", sequences(dense(1, {1, 2, 3}), {0, 2, 3}));
  parameter("padding", 2, {-8, -9});
  EXPECT_THAT(valuesOf(R"pb(type: "mixed"
                            size: 3
                            inputs {
                              input_layer_name: "x"
                              input_parameter_name: "padding"
                              proj_conf {
                                type: "context"
                                context_start: -1
                                context_length: 3
                                output_size: 3
                                trainable_padding: true
                              }
                            })pb"),
              ElementsAre(-8, 1, 2, 1, 2, -9, -8, 3, -9));
}

TEST_F(SequenceLayers, SeqConcatJoinsTheSequencesOfEachSample) {
  data("a", sequences(dense(1, {1, 2, 3}), {0, 2, 3}));
  data("b", sequences(dense(1, {7, 8, 9}), {0, 1, 3}));
  const HostTensor y = forward(R"pb(type: "seqconcat"
                                    inputs { input_layer_name: "a" }
                                    inputs { input_layer_name: "b" })pb");
  EXPECT_THAT(y.values, ElementsAre(1, 2, 7, 3, 8, 9));
  EXPECT_THAT(y.sequences.starts, ElementsAre(0, 3, 6));
}

TEST_F(SequenceLayers, KmaxSeqScorePadsShortSequences) {
  data("x", sequences(dense(1, {1, 6, 2, 4}), {0, 3, 4}));
  EXPECT_THAT(valuesOf(R"pb(type: "kmax_seq_score"
                            beam_size: 2
                            inputs { input_layer_name: "x" })pb"),
              ElementsAre(1, 2, 0, -1));
}

}  // namespace
}  // namespace paddle
