// Direct convolution by oneDNN, 2.6 or 3.x. A batch is split into chunks that fit the cache, so
// that the epilogue costs no further trip to memory. Their sizes are powers of two, so that batches
// of any size need only a few primitives.

#include <bit>
#include <dnnl.hpp>
#include <functional>
#include <map>

#include "paddle/backend/cpu/Convolution.h"
#include "paddle/backend/cpu/Kernels.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle::cpu {
namespace {

using MemoryDesc = dnnl::memory::desc;
using Dims = dnnl::memory::dims;
using Tag = dnnl::memory::format_tag;

constexpr auto kFloat = dnnl::memory::data_type::f32;

/// The three passes of a convolution.
enum class Pass { kForward, kBackwardData, kBackwardWeights };

/// `leading`, and then `of(axis)` for each axis that the window has.
template <class Of>
Dims alongAxes(Dims leading, const Window& window, const Of& of) {
  if (!window.is2d()) leading.push_back(std::invoke(of, window.z));
  leading.insert(leading.end(), {std::invoke(of, window.y), std::invoke(of, window.x)});
  return leading;
}

MemoryDesc storedWeights(const ConvolutionShape& shape) {
  Dims leading{shape.filters / shape.groups, shape.channels / shape.groups};
  if (shape.groups > 1) leading.insert(leading.begin(), shape.groups);
  const Dims dims = alongAxes(leading, shape.window, &WindowAxis::size);
  return {dims, kFloat, dims.size() == 4 ? Tag::abcd : dims.size() == 5 ? Tag::abcde : Tag::abcdef};
}

dnnl::primitive_desc describe(const ConvolutionShape& shape, int64_t images, Pass pass,
                              const dnnl::engine& engine) {
  const Window& window = shape.window;
  const Tag channelsLast = window.is2d() ? Tag::nhwc : Tag::ndhwc;
  const MemoryDesc x(alongAxes({images, shape.channels}, window, &WindowAxis::input), kFloat,
                     channelsLast);
  const MemoryDesc y(alongAxes({images, shape.filters}, window, &WindowAxis::output), kFloat,
                     channelsLast);
#if DNNL_VERSION_MAJOR >= 3
  const MemoryDesc w(storedWeights(shape).get_dims(), kFloat, Tag::any);
#else
  const MemoryDesc w(storedWeights(shape).dims(), kFloat, Tag::any);
#endif
  const Dims strides = alongAxes({}, window, &WindowAxis::stride);
  const Dims gaps = alongAxes({}, window, [](const WindowAxis& axis) { return axis.dilation - 1; });
  const Dims padding = alongAxes({}, window, &WindowAxis::padding);
  constexpr auto kDirect = dnnl::algorithm::convolution_direct;
  constexpr auto kTraining = dnnl::prop_kind::forward_training;
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);

#if DNNL_VERSION_MAJOR >= 3
  dnnl::convolution_forward::primitive_desc forward(engine, kTraining, kDirect, x, w, y, strides,
                                                    gaps, padding, padding, attributes);
  const auto backward = [&]<class Backward>() {
    return typename Backward::primitive_desc(engine, kDirect, x, w, y, strides, gaps, padding,
                                             padding, forward, attributes);
  };
#else
  dnnl::convolution_forward::primitive_desc forward(
      {kTraining, kDirect, x, w, y, strides, gaps, padding, padding}, attributes, engine);
  const auto backward = [&]<class Backward>() {
    return typename Backward::primitive_desc({kDirect, x, w, y, strides, gaps, padding, padding},
                                             attributes, engine, forward);
  };
#endif
  if (pass == Pass::kForward) return forward;
  if (pass == Pass::kBackwardData) return backward.operator()<dnnl::convolution_backward_data>();
  return backward.operator()<dnnl::convolution_backward_weights>();
}

/// A primitive that is ready to run on any memory.
class Primitive {
 public:
  /// `names` are oneDNN's for the arguments that `operator()` takes.
  Primitive(const dnnl::primitive_desc& description, std::vector<int> names)
      : primitive_(description), names_(std::move(names)) {
    for (const int name : names_) {
      arguments_[name] = {description.query_md(dnnl::query::exec_arg_md, name),
                          description.get_engine(), DNNL_MEMORY_NONE};
    }
  }

  size_t bytesOf(int argument) const { return descriptionOf(argument).get_size(); }
  MemoryDesc descriptionOf(int argument) const {
    return arguments_.at(names_[argument]).get_desc();
  }

  void operator()(const dnnl::stream& stream, std::initializer_list<const void*> addresses) const {
    auto name = names_.begin();
    for (const void* address : addresses)
      arguments_.at(*name++).set_data_handle(const_cast<void*>(address));
    primitive_.execute(stream, arguments_);
  }

 private:
  dnnl::primitive primitive_;
  std::vector<int> names_;
  std::unordered_map<int, dnnl::memory> arguments_;
};

/// One thread's primitives, and their working memory.
class Convolver {
 public:
  void convolve(const kernel::Convolve& k) {
    const Pass pass = k.isTransposed ? Pass::kBackwardData : Pass::kForward;
    forEachChunkSize(k.shape, k.x.rows, pass, [&](const Chunk& chunk, Range images) {
      float* weights = packed_.reserve(chunk.packedCount);
      chunk.reorder.execute(stream_, chunk.bind(k.weights, weights));
      for (int64_t first = images.begin; first < images.end; first += chunk.images) {
        const Matrix y = k.y.rowRange({first, first + chunk.images});
        float* result = k.y.accumulates ? partial_.reserve(y.size()) : y.data;
        chunk.primitive(stream_, {k.x.row(first), weights, result, scratchFor(chunk)});
        if (!k.y.accumulates && !k.hasEpilogue()) continue;
        const int64_t channels = k.outputChannels();
        run(kernel::Unary{.function = k.function,
                          .x = {result, y.size() / channels, channels},
                          .bias = k.bias,
                          .y = {{y.data, y.size() / channels, channels}, k.y.accumulates}});
      }
    });
  }

  void weightGradient(const kernel::ConvolutionWeightGradient& k) {
    if (!k.dw.accumulates) run(kernel::Fill{0, k.dw});
    forEachChunkSize(
        k.shape, k.x.rows, Pass::kBackwardWeights, [&](const Chunk& chunk, Range images) {
          float* sum = packed_.reserve(chunk.packedCount);
          float* partial = partial_.reserve(chunk.packedCount);
          for (int64_t first = images.begin; first < images.end; first += chunk.images) {
            const bool isFirst = first == images.begin;
            chunk.primitive(stream_, {k.x.row(first), isFirst ? sum : partial, k.dy.row(first),
                                      scratchFor(chunk)});
            if (isFirst) continue;
            run(kernel::Unary{.x = {partial, 1, chunk.packedCount},
                              .y = addTo({sum, 1, chunk.packedCount})});
          }
          chunk.reorder.execute(stream_, chunk.bind(sum, partial));
          run(kernel::Unary{.x = {partial, 1, k.dw.cols}, .y = addTo(k.dw)});
        });
  }

 private:
  enum Argument { kKnownImages, kWeights, kOtherImages, kScratch };

  /// The primitives for a chunk of a fixed number of images.
  struct Chunk {
    Chunk(const ConvolutionShape& shape, int64_t count, Pass pass, const dnnl::engine& engine)
        : images(count),
          primitive(describe(shape, count, pass, engine), argumentsFor(pass)),
          packedCount(static_cast<int64_t>(primitive.bytesOf(kWeights) / sizeof(float))),
          scratchBytes(static_cast<int64_t>(primitive.bytesOf(kScratch))) {
      dnnl::memory from(storedWeights(shape), engine, DNNL_MEMORY_NONE);
      dnnl::memory to(primitive.descriptionOf(kWeights), engine, DNNL_MEMORY_NONE);
      if (pass == Pass::kBackwardWeights) std::swap(from, to);
      reorder = {from, to};
      reorderArguments = {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}};
    }

    const std::unordered_map<int, dnnl::memory>& bind(const float* from, float* to) const {
      reorderArguments.at(DNNL_ARG_FROM).set_data_handle(const_cast<float*>(from));
      reorderArguments.at(DNNL_ARG_TO).set_data_handle(to);
      return reorderArguments;
    }

    int64_t images;
    Primitive primitive;
    int64_t packedCount;  // Of the weights, in the layout that the primitive has chosen.
    int64_t scratchBytes;
    dnnl::reorder reorder;  // To that layout, or for a gradient from it.
    std::unordered_map<int, dnnl::memory> reorderArguments;
  };

  static std::vector<int> argumentsFor(Pass pass) {
    if (pass == Pass::kForward)
      return {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD};
    if (pass == Pass::kBackwardData)
      return {DNNL_ARG_DIFF_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_SRC, DNNL_ARG_SCRATCHPAD};
    return {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_DST, DNNL_ARG_SCRATCHPAD};
  }

  /// Calls `body(chunk, images)` for ranges of equal chunks that together make `count` images.
  template <class Body>
  void forEachChunkSize(const ConvolutionShape& shape, int64_t count, Pass pass, const Body& body) {
    // Every chunk reads or writes all the weights, so it should be a good deal larger than they
    // are.
    constexpr int64_t kCacheFloats = 64 << 10;
    const int64_t floats = std::max(kCacheFloats, 8 * shape.weightCount());
    const int64_t maxImages =
        std::max<int64_t>(1, floats / (shape.inputSize() + shape.outputSize()));
    try {
      for (int64_t done = 0; done < count;) {
        const auto size =
            static_cast<int64_t>(std::bit_floor<uint64_t>(std::min(maxImages, count - done)));
        const Range images{done, done + (count - done) / size * size};
        body(chunks_.try_emplace({shape, size, pass}, shape, size, pass, engine_).first->second,
             images);
        done = images.end;
      }
    } catch (const dnnl::error& error) {
      fail("oneDNN cannot run this convolution: {}", error.what());
    }
  }

  void* scratchFor(const Chunk& chunk) { return scratch_.reserve(chunk.scratchBytes); }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  std::map<std::tuple<ConvolutionShape, int64_t, Pass>, Chunk> chunks_;
  CpuDevice memory_;
  DeviceArray<float> packed_{memory_};
  DeviceArray<float> partial_{memory_};
  DeviceArray<std::byte> scratch_{memory_};
};

Convolver& threadConvolver() {
  thread_local Convolver convolver;
  return convolver;
}

}  // namespace

void onednn::run(const kernel::Convolve& kernel) { threadConvolver().convolve(kernel); }

void onednn::run(const kernel::ConvolutionWeightGradient& kernel) {
  threadConvolver().weightGradient(kernel);
}

}  // namespace paddle::cpu
