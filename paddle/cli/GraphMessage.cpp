#include "paddle/cli/GraphMessage.h"

#include "paddle/ops/recurrent/Loop.h"

namespace paddle {
namespace {

/// In the order of the variant.
constexpr std::array kFunctionNames{
    "identity",  "linear", "sigmoid", "tanh",       "scaled_tanh", "relu", "bounded_relu",
    "soft_relu", "exp",    "sqrt",    "reciprocal", "soft_sign",   "abs",  "square",
    "log",       "clamp",  "gelu",    "gelu_tanh",  "silu"};
static_assert(kFunctionNames.size() == std::variant_size_v<Function>);

struct SettingWriter {
  void operator()(int64_t x) const { setting.set_integer(x); }
  void operator()(float x) const { setting.set_real(x); }
  void operator()(const std::string& x) const { setting.set_text(x); }
  void operator()(const std::vector<int64_t>& x) const {
    setting.mutable_integers()->mutable_items()->Add(x.begin(), x.end());
  }
  void operator()(const std::vector<float>& x) const {
    setting.mutable_reals()->mutable_items()->Add(x.begin(), x.end());
  }
  void operator()(const Function& f) const {
    setting.mutable_function()->set_name(kFunctionNames[f.index()]);
    std::vector<float> arguments;
    if (const auto* line = std::get_if<fn::Linear>(&f)) arguments = {line->slope, line->intercept};
    if (const auto* clamp = std::get_if<fn::Clamp>(&f)) arguments = {clamp->low, clamp->high};
    setting.mutable_function()->mutable_arguments()->Add(arguments.begin(), arguments.end());
  }
  void operator()(const Window& window) const {
    const auto axes = window.axes();
    for (const WindowAxis& axis : std::span(axes).subspan(window.is2d() ? 1 : 0)) {
      exported::WindowAxis& message = *setting.mutable_window()->add_items();
      message.set_input(axis.input);
      message.set_output(axis.output);
      message.set_size(axis.size);
      message.set_stride(axis.stride);
      message.set_padding(axis.padding);
      message.set_dilation(axis.dilation);
    }
  }

  exported::Setting& setting;
};

exported::Graph stepMessage(const Step& step, const Parameters& parameters) {
  exported::Graph message = graphMessage(step.graph, parameters);
  for (const Step::Input& input : step.inputs) {
    exported::Port& port = *message.add_inputs();
    port.set_name(input.name);
    port.set_value(input.value);
    port.set_is_stepped(input.feed == Step::Feed::kStepped);
    if (input.feed == Step::Feed::kMemory) port.set_source(input.source);
  }
  for (const Step::Output& output : step.outputs) message.add_outputs()->set_value(output.value);
  return message;
}

exported::Node nodeMessage(const Node& node, const Parameters& parameters) {
  exported::Node message;
  const OpAttributes form = node.op->attributes();
  message.set_op(form.name);
  for (const auto& [name, value] : form.settings) {
    exported::Setting& setting = *message.add_settings();
    setting.set_name(name);
    std::visit(SettingWriter{setting}, value);
  }
  message.mutable_inputs()->Add(node.inputs.begin(), node.inputs.end());
  message.mutable_outputs()->Add(node.outputs.begin(), node.outputs.end());
  message.set_origin(node.location.describe());
  message.set_layer(node.location.name);
  if (const auto* loop = node.as<LoopOp>())
    *message.mutable_step() = stepMessage(loop->step, parameters);
  return message;
}

}  // namespace

exported::Graph graphMessage(const Graph& graph, const Parameters& parameters) {
  exported::Graph message;
  for (const ValueInfo& info : graph.values) {
    exported::Value& value = *message.add_values();
    value.set_kind(static_cast<int>(info.type.kind));
    value.set_level(static_cast<int>(info.type.level));
    value.set_width(info.type.width);
    if (info.parameter != ValueInfo::kNone) value.set_parameter(parameters[info.parameter].name());
  }
  for (const Node& node : graph.nodes) *message.add_nodes() = nodeMessage(node, parameters);
  return message;
}

}  // namespace paddle
