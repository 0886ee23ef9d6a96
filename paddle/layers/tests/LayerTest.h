#pragma once

#include <google/protobuf/text_format.h>

#include "paddle/backend/tests/TestDevices.h"
#include "paddle/base/tests/TestSupport.h"
#include "paddle/graph/Executor.h"
#include "paddle/layers/Lowering.h"
#include "paddle/parameter/tests/TestParameters.h"
#include "paddle/passes/Passes.h"

namespace paddle {

/// Lowers a model that is given as protobuf text, and runs it on one batch. A test declares data
/// layers and parameters, and then passes the fields of the layer under test, which is named "out":
///
///     data("x", dense(2, {1, 2}));
///     EXPECT_THAT(forward("type: 'maxid' inputs { input_layer_name: 'x' }").ids, ElementsAre(1));
class LayerTest : public testing::Test {
 protected:
  static HostTensor dense(int64_t width, std::vector<float> values) {
    return {.type = {TensorKind::kDense, width}, .values = std::move(values)};
  }

  static HostTensor ids(int64_t range, std::vector<int32_t> values) {
    return {.type = {TensorKind::kId, range}, .ids = std::move(values)};
  }

  static HostTensor sequences(HostTensor rows, std::vector<int32_t> starts) {
    rows.type.level = SequenceLevel::kSequence;
    rows.sequences.starts = std::move(starts);
    return rows;
  }

  /// Adds a data layer and its batch.
  LayerConfig& data(const std::string& name, HostTensor batch) {
    model_.add_input_layer_names(name);
    LayerConfig& layer = *model_.add_layers();
    layer.set_name(name);
    layer.set_type("data");
    layer.set_size(batch.type.width);
    slotTypes_.push_back(batch.type);
    slots_.push_back(std::move(batch));
    return layer;
  }

  void image(const std::string& name, int height, int width, const std::vector<float>& values) {
    LayerConfig& layer = data(name, dense(std::ssize(values), values));
    layer.set_height(height);
    layer.set_width(width);
  }

  void parameter(const std::string& name, int64_t rows, const std::vector<float>& values) {
    parameters_.emplace_back(parameterConfig(name, rows, std::ssize(values) / rows), *device_)
        .setValues(values);
  }

  /// Adds the text of a ModelConfig, whose layers come before "out".
  void merge(const std::string& text) { parse(text, model_); }

  /// The graph before any pass, with the value of "out" pinned.
  Graph lower(const std::string& fields) {
    ModelConfig model = model_;
    parse("layers { name: 'out' " + fields + "}", model);
    Lowering lowering(model, parameters_, slotTypes_, options);
    const Value out = lowering.layer("out");
    out.info().isPinned = true;
    out_ = out.id;
    return lowering.graph();
  }

  HostTensor forward(const std::string& fields) {
    const Plan plan = makePlan(lower(fields), options.mode, /*optimize=*/true);
    Executor executor(plan, parameters_, *device_);
    device_->enter();
    executor.setSlots(slots_);
    executor.forward({});
    return toHost(*device_, executor.value(out_));
  }

  std::vector<float> valuesOf(const std::string& fields) { return forward(fields).values; }

  /// The names under which the graph's ops are exported.
  std::vector<std::string> opsOf(const std::string& fields) {
    const Graph graph = lower(fields);
    std::vector<std::string> names;
    names.reserve(graph.nodes.size());
    for (const Node& node : graph.nodes) names.push_back(node.op->attributes().name);
    return names;
  }

  /// The message with which lowering refuses the layer.
  std::string errorOf(const std::string& fields) {
    return refusalOf([&] { lower(fields); });
  }

  static auto near(const std::vector<float>& expected) {
    return Pointwise(FloatNear(1e-5), expected);
  }

  LoweringOptions options;

 private:
  /// Required fields that lowering does not read may be left out.
  static void parse(const std::string& text, ModelConfig& model) {
    google::protobuf::TextFormat::Parser parser;
    parser.AllowPartialMessage(true);
    ASSERT_TRUE(parser.MergeFromString(text, &model)) << text;
  }

  std::unique_ptr<Device> device_ = deviceUnderTest();
  ModelConfig model_;
  Parameters parameters_;
  std::vector<TensorType> slotTypes_;
  std::vector<HostTensor> slots_;
  ValueId out_ = 0;
};

}  // namespace paddle
