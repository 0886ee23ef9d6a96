#include "paddle/backend/cuda/Cudnn.h"

#include "paddle/base/Error.h"

#if __has_include(<cudnn.h>)

#include <cudnn.h>

#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "paddle/backend/cuda/Kernels.h"
#include "paddle/base/Library.h"
#include "paddle/kernels/Kernel.h"

// The library is loaded at the first convolution, so that other models run where it is missing.
#define PADDLE_CUDNN_FUNCTION(name)                                                              \
  ([] {                                                                                          \
    static auto* const function =                                                                \
        loadFunction<decltype(name)>(fmt::format("libcudnn.so.{}", CUDNN_MAJOR).c_str(), #name); \
    return function;                                                                             \
  }())
#define PADDLE_CUDNN(name, ...) checkCudnn(PADDLE_CUDNN_FUNCTION(name)(__VA_ARGS__), #name)

namespace paddle::cuda {
namespace {

void checkCudnn(cudnnStatus_t status, const char* call) {
  if (status != CUDNN_STATUS_SUCCESS)
    fail("cuDNN failed: {}, in {}", PADDLE_CUDNN_FUNCTION(cudnnGetErrorString)(status), call);
}

template <class Handle>
using Descriptor = Held<Handle, cudnnStatus_t>;

template <class Handle>
Descriptor<Handle> hold(cudnnStatus_t (*create)(Handle*), cudnnStatus_t (*destroy)(Handle)) {
  Handle handle = nullptr;
  checkCudnn(create(&handle), "creating a handle");
  return {handle, destroy};
}

#define PADDLE_CUDNN_NEW(What) \
  hold(PADDLE_CUDNN_FUNCTION(cudnnCreate##What), PADDLE_CUDNN_FUNCTION(cudnnDestroy##What))

/// `leading`, and then a field of each axis that the window has.
std::vector<int> alongAxes(std::vector<int64_t> leading, const Window& window,
                           int64_t WindowAxis::*field) {
  if (!window.is2d()) leading.push_back(window.z.*field);
  leading.insert(leading.end(), {window.y.*field, window.x.*field});
  return {leading.begin(), leading.end()};
}

std::vector<int> onePixel(const ConvolutionShape& shape) {
  std::vector<int> dims(shape.window.is2d() ? 4 : 5, 1);
  dims[1] = static_cast<int>(shape.filters);
  return dims;
}

/// `dims` are the images, the channels and the axes. In memory the channels come last.
Descriptor<cudnnTensorDescriptor_t> describeImages(const std::vector<int>& dims) {
  std::vector<int> strides(dims.size(), 1);
  int stride = dims[1];
  for (size_t axis = dims.size() - 1; axis > 1; stride *= dims[axis--]) strides[axis] = stride;
  strides[0] = stride;
  auto images = PADDLE_CUDNN_NEW(TensorDescriptor);
  PADDLE_CUDNN(cudnnSetTensorNdDescriptor, images.get(), CUDNN_DATA_FLOAT,
               static_cast<int>(dims.size()), dims.data(), strides.data());
  return images;
}

/// Whether equal windows give bitwise equal results. Winograd and FFT algorithms transform whole
/// tiles, and round each pixel of a tile differently.
bool isDirect(cudnnConvolutionFwdAlgo_t algorithm) {
  return algorithm <= CUDNN_CONVOLUTION_FWD_ALGO_DIRECT;
}
bool isDirect(cudnnConvolutionBwdDataAlgo_t algorithm) {
  return algorithm == CUDNN_CONVOLUTION_BWD_DATA_ALGO_1;
}
bool isDirect(cudnnConvolutionBwdFilterAlgo_t algorithm) {
  return algorithm == CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1;
}

template <class Algorithm>
struct Choice {
  Algorithm algorithm;
  size_t workspaceBytes;
};

/// The algorithms that have not failed yet, the best first. Unset until cuDNN has been asked.
template <class Algorithm>
using Choices = std::optional<std::deque<Choice<Algorithm>>>;

/// A convolution of a fixed number of images, and its algorithms.
struct Problem {
  Problem(const ConvolutionShape& shape, int64_t images, Precision precision)
      : x(describeImages(alongAxes({images, shape.channels}, shape.window, &WindowAxis::input))),
        y(describeImages(alongAxes({images, shape.filters}, shape.window, &WindowAxis::output))),
        bias(describeImages(onePixel(shape))) {
    const Window& window = shape.window;
    const std::vector<int> dims =
        alongAxes({shape.filters, shape.channels / shape.groups}, window, &WindowAxis::size);
    const auto rank = static_cast<int>(dims.size());
    PADDLE_CUDNN(cudnnSetFilterNdDescriptor, w.get(), CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC, rank,
                 dims.data());
    PADDLE_CUDNN(cudnnSetConvolutionNdDescriptor, convolution.get(), rank - 2,
                 alongAxes({}, window, &WindowAxis::padding).data(),
                 alongAxes({}, window, &WindowAxis::stride).data(),
                 alongAxes({}, window, &WindowAxis::dilation).data(), CUDNN_CROSS_CORRELATION,
                 CUDNN_DATA_FLOAT);
    PADDLE_CUDNN(cudnnSetConvolutionGroupCount, convolution.get(), static_cast<int>(shape.groups));
    // Tensor ops round float32 tensors to TF32. The only other conversion is to half, which
    // overflows.
    PADDLE_CUDNN(cudnnSetConvolutionMathType, convolution.get(),
                 precision == Precision::kFloat32 ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH);
  }

  Descriptor<cudnnTensorDescriptor_t> x;
  Descriptor<cudnnTensorDescriptor_t> y;
  Descriptor<cudnnTensorDescriptor_t> bias;
  Descriptor<cudnnFilterDescriptor_t> w = PADDLE_CUDNN_NEW(FilterDescriptor);
  Descriptor<cudnnConvolutionDescriptor_t> convolution = PADDLE_CUDNN_NEW(ConvolutionDescriptor);
  Choices<cudnnConvolutionFwdAlgo_t> forward;
  Choices<cudnnConvolutionBwdDataAlgo_t> transposed;
  Choices<cudnnConvolutionBwdFilterAlgo_t> weightGradient;
  bool refusesEpilogue = false;
};

class LoadedCudnn : public Cudnn {
 public:
  LoadedCudnn(StreamContext& context, ConvolutionWorkspace& workspace)
      : context_(context), workspace_(workspace) {
    PADDLE_CUDNN(cudnnSetStream, handle_.get(), context.stream());
    PADDLE_CUDNN(cudnnSetActivationDescriptor, relu_.get(), CUDNN_ACTIVATION_RELU,
                 CUDNN_PROPAGATE_NAN, 0);
    PADDLE_CUDNN(cudnnSetActivationDescriptor, identity_.get(), CUDNN_ACTIVATION_IDENTITY,
                 CUDNN_PROPAGATE_NAN, 0);
  }

  bool tryWithEpilogue(const kernel::Convolve& k) override {
    const bool hasRelu = std::holds_alternative<fn::Relu>(k.function);
    if (k.isTransposed || !k.bias || (!hasRelu && !isIdentity(k.function))) return false;
    Problem* p = problemFor(k.shape, k.x.rows, k.precision, k.requiresDirect);
    if (!p || p->refusesEpilogue) return false;
    auto& choices = forwardChoices(*p, k.requiresDirect);
    if (!reserveForFirst(choices)) return false;
    const auto [algorithm, bytes] = choices.front();
    if (!hasRelu && algorithm != CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM) return false;
    // y stands in for the summand z, which is scaled by 0.
    p->refusesEpilogue =
        PADDLE_CUDNN_FUNCTION(cudnnConvolutionBiasActivationForward)(
            handle_.get(), &kOne, p->x.get(), k.x.data, p->w.get(), nhwcWeights(k),
            p->convolution.get(), algorithm, workspace_.data(), bytes, &kZero, p->y.get(), k.y.data,
            p->bias.get(), k.bias, hasRelu ? relu_.get() : identity_.get(), p->y.get(),
            k.y.data) != CUDNN_STATUS_SUCCESS;
    return !p->refusesEpilogue;
  }

  bool tryRun(const kernel::Convolve& k) override {
    Problem* p = problemFor(k.shape, k.x.rows, k.precision, k.requiresDirect);
    if (!p) return false;
    const float* kept = k.y.accumulates ? &kOne : &kZero;
    if (!k.isTransposed) {
      return runFirstThatWorks(forwardChoices(*p, k.requiresDirect), [&](auto algorithm,
                                                                         size_t bytes) {
        return PADDLE_CUDNN_FUNCTION(cudnnConvolutionForward)(
            handle_.get(), &kOne, p->x.get(), k.x.data, p->w.get(), nhwcWeights(k),
            p->convolution.get(), algorithm, workspace_.data(), bytes, kept, p->y.get(), k.y.data);
      });
    }
    if (!p->transposed) {
      p->transposed = rank<cudnnConvolutionBwdDataAlgoPerf_t>(
          k.requiresDirect, PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionBackwardDataAlgorithm_v7),
          PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionBackwardDataWorkspaceSize), p->w.get(),
          p->y.get(), p->convolution.get(), p->x.get());
    }
    return runFirstThatWorks(*p->transposed, [&](auto algorithm, size_t bytes) {
      return PADDLE_CUDNN_FUNCTION(cudnnConvolutionBackwardData)(
          handle_.get(), &kOne, p->w.get(), nhwcWeights(k), p->y.get(), k.x.data,
          p->convolution.get(), algorithm, workspace_.data(), bytes, kept, p->x.get(), k.y.data);
    });
  }

  bool tryRun(const kernel::ConvolutionWeightGradient& k) override {
    Problem* p = problemFor(k.shape, k.x.rows, k.precision, /*requiresDirect=*/false);
    if (!p) return false;
    if (!p->weightGradient) {
      p->weightGradient = rank<cudnnConvolutionBwdFilterAlgoPerf_t>(
          /*requiresDirect=*/false,
          PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionBackwardFilterAlgorithm_v7),
          PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionBackwardFilterWorkspaceSize), p->x.get(),
          p->y.get(), p->convolution.get(), p->w.get());
    }
    const OutputView stored{{k.dw.data, k.shape.filters, k.shape.weightCount() / k.shape.filters},
                            k.dw.accumulates};
    const OutputView dw = k.shape.hasNhwcWeights()
                              ? stored
                              : storeIn({scratchFilters(k.shape), stored.rows, stored.cols});
    const bool hasRun = runFirstThatWorks(*p->weightGradient, [&](auto algorithm, size_t bytes) {
      return PADDLE_CUDNN_FUNCTION(cudnnConvolutionBackwardFilter)(
          handle_.get(), &kOne, p->x.get(), k.x.data, p->y.get(), k.dy.data, p->convolution.get(),
          algorithm, workspace_.data(), bytes, dw.accumulates ? &kOne : &kZero, p->w.get(),
          dw.data);
    });
    if (hasRun && dw.data != stored.data)
      launch({kernel::BatchedTranspose{dw, k.shape.window.volume(), stored}}, context_);
    return hasRun;
  }

 private:
  static constexpr float kOne = 1;
  static constexpr float kZero = 0;

  /// Null if cuDNN cannot describe it.
  Problem* problemFor(const ConvolutionShape& shape, int64_t images, Precision precision,
                      bool requiresDirect) {
    if (images * std::max(shape.inputSize(), shape.outputSize()) > std::numeric_limits<int>::max())
      return nullptr;
    const auto [entry, isNew] = problems_.try_emplace({shape, images, precision, requiresDirect});
    try {
      if (isNew) entry->second = std::make_unique<Problem>(shape, images, precision);
    } catch (const Error&) {
      return nullptr;
    }
    return entry->second.get();
  }

  float* scratchFilters(const ConvolutionShape& shape) {
    return reinterpret_cast<float*>(context_.scratch(shape.weightCount() * sizeof(float)));
  }

  /// The weights must have their channels last, since the images do.
  const float* nhwcWeights(const kernel::Convolve& k) {
    if (k.nhwcWeights) return k.nhwcWeights;
    if (k.shape.hasNhwcWeights()) return k.weights;
    float* copy = scratchFilters(k.shape);
    launch({kernel::filtersToNhwc(k.weights, k.shape, copy)}, context_);
    return copy;
  }

  std::deque<Choice<cudnnConvolutionFwdAlgo_t>>& forwardChoices(Problem& p, bool requiresDirect) {
    if (!p.forward) {
      p.forward = rank<cudnnConvolutionFwdAlgoPerf_t>(
          requiresDirect, PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionForwardAlgorithm_v7),
          PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionForwardWorkspaceSize), p.x.get(), p.w.get(),
          p.convolution.get(), p.y.get());
    }
    return *p.forward;
  }

  /// The deterministic algorithms, in cuDNN's own ranking. Nothing is timed, since the choice, and
  /// with it the rounding, would then differ from run to run.
  template <class Entry, class List, class Measure, class... Descriptors>
  std::deque<Choice<decltype(Entry::algo)>> rank(bool requiresDirect, List list, Measure measure,
                                                 Descriptors... descriptors) {
    std::array<Entry, 32> ranking{};
    int count = 0;
    if (list(handle_.get(), descriptors..., static_cast<int>(ranking.size()), &count,
             ranking.data()) != CUDNN_STATUS_SUCCESS)
      return {};
    std::deque<Choice<decltype(Entry::algo)>> choices;
    for (const Entry& entry : std::span(ranking).first(count)) {
      size_t bytes = 0;
      if (entry.status == CUDNN_STATUS_SUCCESS && entry.determinism == CUDNN_DETERMINISTIC &&
          (!requiresDirect || isDirect(entry.algo)) &&
          measure(handle_.get(), descriptors..., entry.algo, &bytes) == CUDNN_STATUS_SUCCESS) {
        choices.push_back({entry.algo, bytes});
      }
    }
    return choices;
  }

  /// Drops choices until the first has its workspace. False if none is left.
  template <class Algorithm>
  bool reserveForFirst(std::deque<Choice<Algorithm>>& choices) {
    while (!choices.empty() && !workspace_.tryReserve(choices.front().workspaceBytes))
      choices.pop_front();
    return !choices.empty();
  }

  /// cuDNN may refuse to run an algorithm that it has listed.
  template <class Algorithm, class Run>
  bool runFirstThatWorks(std::deque<Choice<Algorithm>>& choices, const Run& run) {
    for (; reserveForFirst(choices); choices.pop_front()) {
      if (run(choices.front().algorithm, choices.front().workspaceBytes) == CUDNN_STATUS_SUCCESS)
        return true;
    }
    return false;
  }

  StreamContext& context_;
  ConvolutionWorkspace& workspace_;
  Descriptor<cudnnHandle_t> handle_ = PADDLE_CUDNN_NEW();
  Descriptor<cudnnActivationDescriptor_t> relu_ = PADDLE_CUDNN_NEW(ActivationDescriptor);
  Descriptor<cudnnActivationDescriptor_t> identity_ = PADDLE_CUDNN_NEW(ActivationDescriptor);
  std::map<std::tuple<ConvolutionShape, int64_t, Precision, bool>, std::unique_ptr<Problem>>
      problems_;
};

}  // namespace

std::unique_ptr<Cudnn> loadCudnn(StreamContext& context, ConvolutionWorkspace& workspace) {
  return std::make_unique<LoadedCudnn>(context, workspace);
}

}  // namespace paddle::cuda

#else

std::unique_ptr<paddle::cuda::Cudnn> paddle::cuda::loadCudnn(StreamContext& /*context*/,
                                                             ConvolutionWorkspace& /*workspace*/) {
  fail("its header was not found when this was built");
}

#endif
