#include "paddle/cli/Jobs.h"
#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/layers/LayerContext.h"
#include "paddle/trainer/tests/TrainerTest.h"

namespace paddle {
namespace {

/// The identity, with its gradient multiplied by the layer's `slope`.
struct MisscaledOp : Op {
  explicit MisscaledOp(float factor) : slope(factor) {}
  void forward(OpContext& context) const override { context.aliasInput(); }
  bool aliasesInput() const override { return true; }
  void backward(OpContext& context) const override {
    context.run(kernel::Unary{.function = fn::Linear{slope},
                              .x = context.outputGradient(),
                              .y = context.inputGradient(0)});
  }
  float slope;
};

const LayerTypes kTypes = {{"misscaled", [](LayerContext& layer) {
                              return emit(MisscaledOp(static_cast<float>(layer.config().slope())),
                                          {layer.dense(0)}, layer.dense(0).type());
                            }}};

class CheckGrad : public TrainerTest {
 protected:
  /// Checks the dense test model, with a misscaled gradient between its two layers.
  void check(double slope) {
    TrainerConfig config = Session(optionsFor("dense_config.py")).config();
    auto& layers = *config.mutable_model_config()->mutable_layers();
    layers[2].mutable_inputs(0)->set_input_layer_name("between");
    LayerConfig& between = *layers.Add();
    between.set_name("between");
    between.set_type("misscaled");
    between.set_slope(slope);
    between.add_inputs()->set_input_layer_name("hidden");
    std::rotate(layers.pointer_begin() + 2, layers.pointer_end() - 1, layers.pointer_end());

    writeFile(saveDir / "config.pbtxt", config.DebugString());
    Session session(optionsFor(saveDir / "config.pbtxt"));
    runCheckGradJob(session);
  }
};

TEST_F(CheckGrad, PassesARightGradient) { EXPECT_NO_THROW(check(1)); }

TEST_F(CheckGrad, NamesTheParametersBehindAWrongOne) {
  for (const double slope : {1.03, 0.0, -1.0, 1e-6}) {
    EXPECT_THAT(refusalOf([&] { check(slope); }),
                testing::EndsWith("for: _hidden.w0, _hidden.wbias"))
        << slope;
  }
}

}  // namespace
}  // namespace paddle
