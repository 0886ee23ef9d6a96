#include "paddle/backend/cuda/Convolution.h"
#include "paddle/base/Error.h"

#if __has_include(<cudnn.h>)

#include <cudnn.h>

#include <functional>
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
using Held = std::unique_ptr<std::remove_pointer_t<Handle>, cudnnStatus_t (*)(Handle)>;

template <class Handle>
Held<Handle> hold(cudnnStatus_t (*create)(Handle*), cudnnStatus_t (*destroy)(Handle)) {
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

/// `dims` are the images, the channels and the axes. In memory the channels come last.
Held<cudnnTensorDescriptor_t> describeImages(const std::vector<int>& dims) {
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

/// A convolution of a fixed number of images, and the algorithms that have been chosen for it.
struct Problem {
  Problem(const ConvolutionShape& shape, int64_t images)
      : x(describeImages(alongAxes({images, shape.channels}, shape.window, &WindowAxis::input))),
        y(describeImages(alongAxes({images, shape.filters}, shape.window, &WindowAxis::output))) {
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
    // The default math would allow TF32.
    PADDLE_CUDNN(cudnnSetConvolutionMathType, convolution.get(), CUDNN_FMA_MATH);
  }

  Held<cudnnTensorDescriptor_t> x;
  Held<cudnnTensorDescriptor_t> y;
  Held<cudnnFilterDescriptor_t> w = PADDLE_CUDNN_NEW(FilterDescriptor);
  Held<cudnnConvolutionDescriptor_t> convolution = PADDLE_CUDNN_NEW(ConvolutionDescriptor);
  std::optional<Choice<cudnnConvolutionFwdAlgo_t>> forward;
  std::optional<Choice<cudnnConvolutionBwdDataAlgo_t>> transposed;
  std::optional<Choice<cudnnConvolutionBwdFilterAlgo_t>> weightGradient;
};

/// A workspace that captured kernels may point to, so outgrown buffers are kept. It never grows
/// during a capture, since kernels are captured only after they have run once.
class LastingMemory {
 public:
  void* reserve(size_t bytes) {
    if (bytes > bytes_) {
      void* memory = nullptr;
      PADDLE_CUDA(cudaMalloc(&memory, std::max(bytes, 2 * bytes_)));
      blocks_.emplace_back(memory);
      bytes_ = std::max(bytes, 2 * bytes_);
    }
    return blocks_.empty() ? nullptr : blocks_.back().get();
  }

 private:
  std::vector<Owned<void*, cudaFree>> blocks_;
  size_t bytes_ = 0;
};

class Cudnn : public Convolver {
 public:
  Cudnn(StreamContext& context, size_t workspaceLimit)
      : context_(context), workspaceLimit_(workspaceLimit) {
    PADDLE_CUDNN(cudnnSetStream, handle_.get(), context.stream());
  }

  void run(const kernel::Convolve& k) override {
    if (k.x.rows == 0) return;
    Problem& p = problemFor(k.shape, k.x.rows, k.requiresDirect);
    const Matrix w = filtersFor(k.shape);
    launch({kernel::BatchedTranspose{
               {k.weights, w.rows, w.cols}, k.shape.channels / k.shape.groups, storeIn(w)}},
           context_);

    const float* kept = k.y.accumulates ? &kOne : &kZero;
    if (k.isTransposed) {
      if (!p.transposed) {
        p.transposed = choose<cudnnConvolutionBwdDataAlgoPerf_t>(
            k.requiresDirect, PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionBackwardDataAlgorithm_v7),
            PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionBackwardDataWorkspaceSize), p.w.get(),
            p.y.get(), p.convolution.get(), p.x.get());
      }
      const auto [algorithm, bytes] = *p.transposed;
      PADDLE_CUDNN(cudnnConvolutionBackwardData, handle_.get(), &kOne, p.w.get(), w.data, p.y.get(),
                   k.x.data, p.convolution.get(), algorithm, workspace_.reserve(bytes), bytes, kept,
                   p.x.get(), k.y.data);
    } else {
      if (!p.forward) {
        p.forward = choose<cudnnConvolutionFwdAlgoPerf_t>(
            k.requiresDirect, PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionForwardAlgorithm_v7),
            PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionForwardWorkspaceSize), p.x.get(), p.w.get(),
            p.convolution.get(), p.y.get());
      }
      const auto [algorithm, bytes] = *p.forward;
      PADDLE_CUDNN(cudnnConvolutionForward, handle_.get(), &kOne, p.x.get(), k.x.data, p.w.get(),
                   w.data, p.convolution.get(), algorithm, workspace_.reserve(bytes), bytes, kept,
                   p.y.get(), k.y.data);
    }

    if (!k.hasEpilogue()) return;
    const Matrix pixels{k.y.data, k.y.size() / k.outputChannels(), k.outputChannels()};
    launch({kernel::Unary{k.function, pixels, k.bias, storeIn(pixels)}}, context_);
  }

  void run(const kernel::ConvolutionWeightGradient& k) override {
    if (k.x.rows == 0) return launch({kernel::Fill{0, k.dw}}, context_);
    Problem& p = problemFor(k.shape, k.x.rows);
    if (!p.weightGradient) {
      p.weightGradient = choose<cudnnConvolutionBwdFilterAlgoPerf_t>(
          /*requiresDirect=*/false,
          PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionBackwardFilterAlgorithm_v7),
          PADDLE_CUDNN_FUNCTION(cudnnGetConvolutionBackwardFilterWorkspaceSize), p.x.get(),
          p.y.get(), p.convolution.get(), p.w.get());
    }
    const auto [algorithm, bytes] = *p.weightGradient;
    const Matrix dw = filtersFor(k.shape);
    PADDLE_CUDNN(cudnnConvolutionBackwardFilter, handle_.get(), &kOne, p.x.get(), k.x.data,
                 p.y.get(), k.dy.data, p.convolution.get(), algorithm, workspace_.reserve(bytes),
                 bytes, &kZero, p.w.get(), dw.data);
    launch({kernel::BatchedTranspose{
               dw, k.shape.window.volume(), {{k.dw.data, dw.rows, dw.cols}, k.dw.accumulates}}},
           context_);
  }

 private:
  static constexpr float kOne = 1;
  static constexpr float kZero = 0;

  Problem& problemFor(const ConvolutionShape& shape, int64_t images, bool requiresDirect = false) {
    constexpr int64_t kMostNumbers = std::numeric_limits<int>::max();
    if (images * std::max(shape.inputSize(), shape.outputSize()) > kMostNumbers)
      fail("cuDNN takes at most {} numbers at once; use a smaller batch_size", kMostNumbers);
    return problems_.try_emplace({shape, images, requiresDirect}, shape, images).first->second;
  }

  /// Room for the weights with their channels last, as they must be if those of the images are.
  Matrix filtersFor(const ConvolutionShape& shape) {
    return {static_cast<float*>(filters_.reserve(shape.weightCount() * sizeof(float))),
            shape.filters, shape.weightCount() / shape.filters};
  }

  /// The first in cuDNN's own ranking that repeats its results and fits the limit. Nothing is
  /// timed, since the choice, and with it the rounding, would then differ from run to run.
  template <class Entry, class Rank, class MetricValue, class... Descriptors>
  Choice<decltype(Entry::algo)> choose(bool requiresDirect, Rank rank, MetricValue measure,
                                       Descriptors... descriptors) {
    std::array<Entry, 32> ranking{};
    int count = 0;
    checkCudnn(rank(handle_.get(), descriptors..., static_cast<int>(ranking.size()), &count,
                    ranking.data()),
               "ranking the algorithms");
    for (const Entry& entry : std::span(ranking).first(count)) {
      size_t bytes = 0;
      if (entry.status == CUDNN_STATUS_SUCCESS && entry.determinism == CUDNN_DETERMINISTIC &&
          (!requiresDirect || isDirect(entry.algo)) &&
          measure(handle_.get(), descriptors..., entry.algo, &bytes) == CUDNN_STATUS_SUCCESS &&
          bytes <= workspaceLimit_) {
        return {entry.algo, bytes};
      }
    }
    fail(
        "cuDNN has no repeatable algorithm for a convolution within "
        "--cudnn_conv_workspace_limit_in_mb={}",
        workspaceLimit_ >> 20);
  }

  StreamContext& context_;
  size_t workspaceLimit_;
  Held<cudnnHandle_t> handle_ = PADDLE_CUDNN_NEW();
  std::map<std::tuple<ConvolutionShape, int64_t, bool>, Problem> problems_;
  LastingMemory workspace_;
  LastingMemory filters_;
};

}  // namespace

std::unique_ptr<Convolver> convolveWithCudnn(StreamContext& context, size_t workspaceLimit) {
  return std::make_unique<Cudnn>(context, workspaceLimit);
}

}  // namespace paddle::cuda

#else

std::unique_ptr<paddle::cuda::Convolver> paddle::cuda::convolveWithCudnn(
    StreamContext& /*context*/, size_t /*workspaceLimit*/) {
  fail("a convolution on a GPU needs cuDNN, whose header was not found when this was built");
}

#endif
