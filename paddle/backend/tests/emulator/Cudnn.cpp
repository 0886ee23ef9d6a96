// cuDNN's convolutions, from their definition. Under the setting CUDNN it is `missing`, or
// `refusing` shapes at random in any of the calls in which the real one may.

#if __has_include(<cudnn.h>)

#include <cudnn.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "paddle/backend/tests/emulator/Emulator.h"

using namespace paddle::emulator;

/// The images or filters, the channels, z, y and x.
struct Dimensions {
  int64_t size() const { return dims[0] * strides[0]; }
  int64_t pixels() const { return dims[2] * dims[3] * dims[4]; }

  std::array<int64_t, 5> dims{1, 1, 1, 1, 1};
  std::array<int64_t, 5> strides{};
};

struct cudnnContext {
  cudaStream_t stream = nullptr;
};
struct cudnnTensorStruct : Dimensions {};
struct cudnnFilterStruct : Dimensions {};
struct cudnnActivationStruct {
  bool isRelu = false;
};
struct cudnnConvolutionStruct {
  std::array<int64_t, 5> padding{};  // Like the others, indexed as Dimensions are.
  std::array<int64_t, 5> stride{1, 1, 1, 1, 1};
  std::array<int64_t, 5> dilation{1, 1, 1, 1, 1};
  int64_t groups = 1;
};

namespace {

// In all three directions, 0 is not deterministic, 1 is direct, and 4 is neither of those.
constexpr int kNondeterministic = 0;
constexpr int kDirect = 1;
constexpr int kTransformed = 4;

enum Result { kY, kX, kW };

bool refuses(std::string_view call, const Dimensions& x, int variant = 0) {
  return setting("CUDNN") == "refusing" &&
         std::hash<std::string>()(fmt::format("{} {} {} {}", call, x.size(), x.pixels(), variant)) %
                 4 ==
             0;
}

/// The setting CUDNN_MB for each 1024 pixels, in the algorithm that it ranks highest.
size_t workspaceOf(int algorithm, const Dimensions& x) {
  if (algorithm != kTransformed) return 1024;
  return 2048 + std::stoull(setting("CUDNN_MB", "0").data()) * 1024 * x.dims[0] * x.pixels();
}

struct Convolution {
  bool isValid() const {
    for (int i = 2; i < 5; ++i) {
      const int64_t room =
          x.dims[i] + 2 * settings.padding[i] - (w.dims[i] - 1) * settings.dilation[i] - 1;
      if (room < 0 || y.dims[i] != 1 + room / settings.stride[i]) return false;
    }
    return x.dims[0] == y.dims[0] && x.dims[1] == w.dims[1] * settings.groups &&
           y.dims[1] == w.dims[0];
  }

  /// Calls `body(offsets)` with those in y, x and w of each product.
  template <class Body>
  void forEachProduct(const Body& body) const {
    const int64_t filtersInGroup = w.dims[0] / settings.groups;
    for (int64_t index = 0; index < y.dims[0] * y.pixels() * w.pixels(); ++index) {
      int64_t pixel = index / w.pixels();
      int64_t tap = index % w.pixels();
      std::array<int64_t, 3> first{};
      bool isInside = true;
      for (int i = 4; i > 1; pixel /= y.dims[i], tap /= w.dims[i], --i) {
        const int64_t input = pixel % y.dims[i] * settings.stride[i] - settings.padding[i] +
                              tap % w.dims[i] * settings.dilation[i];
        isInside = isInside && input >= 0 && input < x.dims[i];
        first = {first[kY] + pixel % y.dims[i] * y.strides[i], first[kX] + input * x.strides[i],
                 first[kW] + tap % w.dims[i] * w.strides[i]};
      }
      for (int64_t f = 0; f < w.dims[0] && isInside; ++f) {
        for (int64_t c = 0; c < w.dims[1]; ++c) {
          body({first[kY] + pixel * y.strides[0] + f * y.strides[1],
                first[kX] + pixel * x.strides[0] +
                    (f / filtersInGroup * w.dims[1] + c) * x.strides[1],
                first[kW] + f * w.strides[0] + c * w.strides[1]});
        }
      }
    }
  }

  /// `data` holds y, x and w. The one that is the result is the sum of products of the other two.
  cudnnStatus_t run(
      Result result, std::array<const void*, 3> data, int algorithm, void* workspace, size_t bytes,
      const void* beta, cudnnHandle_t handle, const Work& epilogue = [] {}) const {
    const auto held = lock();
    if (!isValid()) return CUDNN_STATUS_BAD_PARAM;
    if (refuses("run", x, 8 * result + algorithm)) return CUDNN_STATUS_NOT_SUPPORTED;
    require(algorithm != kNondeterministic, "a convolution that is not deterministic");
    require(bytes >= workspaceOf(algorithm, x), "cuDNN's workspace is too small");
    requireOnGpu(workspace, bytes, "cuDNN's workspace");
    const std::array<int64_t, 3> sizes{y.size(), x.size(), w.size()};
    for (int i = 0; i < 3; ++i)
      requireOnGpu(data[i], sizes[i] * sizeof(float), "an operand of a convolution");

    enqueueLaunch("cuDNN", handle->stream, [=, *this, kept = *static_cast<const float*>(beta)] {
      static_cast<char*>(workspace)[0] = static_cast<char*>(workspace)[bytes - 1] = 0;
      const int first = (result + 1) % 3;
      const int second = (result + 2) % 3;
      const auto* a = static_cast<const float*>(data[first]);
      const auto* b = static_cast<const float*>(data[second]);
      std::vector<double> sums(sizes[result]);
      forEachProduct([&](std::array<int64_t, 3> at) {
        sums[at[result]] += double{a[at[first]]} * b[at[second]];
      });
      auto* out = static_cast<float*>(const_cast<void*>(data[result]));
      for (size_t i = 0; i < sums.size(); ++i)
        out[i] = static_cast<float>(kept == 0 ? sums[i] : kept * out[i] + sums[i]);
      epilogue();
    });
    return CUDNN_STATUS_SUCCESS;
  }

  Dimensions x;
  Dimensions w;
  cudnnConvolutionStruct settings;
  Dimensions y;
};

template <class Entry>
cudnnStatus_t rank(const Dimensions& x, int* count, Entry* entries) {
  if (refuses(typeid(Entry).name(), x)) return CUDNN_STATUS_NOT_SUPPORTED;
  *count = 0;
  for (const int algorithm : {kNondeterministic, kTransformed, kDirect}) {
    entries[(*count)++] = {.algo = decltype(Entry::algo)(algorithm),
                           .determinism = algorithm == kNondeterministic ? CUDNN_NON_DETERMINISTIC
                                                                         : CUDNN_DETERMINISTIC};
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t measure(int algorithm, const Dimensions& x, size_t* bytes) {
  *bytes = workspaceOf(algorithm, x);
  return CUDNN_STATUS_SUCCESS;
}

/// Where dimension i of `rank` goes among five.
int placeOf(int i, int rank) { return i < 2 ? i : i + 5 - rank; }

using Tensor = cudnnTensorDescriptor_t;
using Filter = cudnnFilterDescriptor_t;
using Settings = cudnnConvolutionDescriptor_t;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

#define PADDLE_EMULATED_HANDLE(Name, Type)                                  \
  cudnnStatus_t cudnnCreate##Name(Type** handle) {                          \
    if (setting("CUDNN") == "missing") return CUDNN_STATUS_NOT_INITIALIZED; \
    *handle = new Type;                                                     \
    return CUDNN_STATUS_SUCCESS;                                            \
  }                                                                         \
  cudnnStatus_t cudnnDestroy##Name(Type* handle) {                          \
    delete handle;                                                          \
    return CUDNN_STATUS_SUCCESS;                                            \
  }

PADDLE_EMULATED_HANDLE(, cudnnContext)
PADDLE_EMULATED_HANDLE(TensorDescriptor, cudnnTensorStruct)
PADDLE_EMULATED_HANDLE(FilterDescriptor, cudnnFilterStruct)
PADDLE_EMULATED_HANDLE(ConvolutionDescriptor, cudnnConvolutionStruct)
PADDLE_EMULATED_HANDLE(ActivationDescriptor, cudnnActivationStruct)

const char* cudnnGetErrorString(cudnnStatus_t) { return "an emulated error"; }

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetTensorNdDescriptor(Tensor tensor, cudnnDataType_t, int rank, const int dims[],
                                         const int strides[]) {
  for (int i = 0; i < rank; ++i) {
    if (dims[i] <= 0 || strides[i] <= 0) return CUDNN_STATUS_BAD_PARAM;
    tensor->dims[placeOf(i, rank)] = dims[i];
    tensor->strides[placeOf(i, rank)] = strides[i];
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetFilterNdDescriptor(Filter filter, cudnnDataType_t, cudnnTensorFormat_t format,
                                         int rank, const int dims[]) {
  require(format == CUDNN_TENSOR_NHWC, "only NHWC filters are emulated");
  for (int i = 0; i < rank; ++i) filter->dims[placeOf(i, rank)] = dims[i];
  int64_t stride = 1;
  for (const int i : {1, 4, 3, 2, 0})
    filter->strides[i] = std::exchange(stride, stride * filter->dims[i]);
  return refuses("describe", *filter) ? CUDNN_STATUS_NOT_SUPPORTED : CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(Settings settings, int axes, const int padding[],
                                              const int stride[], const int dilation[],
                                              cudnnConvolutionMode_t mode, cudnnDataType_t) {
  require(mode == CUDNN_CROSS_CORRELATION, "only cross-correlation is emulated");
  for (int i = 0; i < axes; ++i) {
    if (padding[i] < 0) return CUDNN_STATUS_BAD_PARAM;
    settings->padding[5 - axes + i] = padding[i];
    settings->stride[5 - axes + i] = stride[i];
    settings->dilation[5 - axes + i] = dilation[i];
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionGroupCount(Settings settings, int groups) {
  settings->groups = groups;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionMathType(Settings, cudnnMathType_t type) {
  trace(type == CUDNN_FMA_MATH ? "cuDNN in float32" : "cuDNN on tensor cores");
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetActivationDescriptor(cudnnActivationDescriptor_t activation,
                                           cudnnActivationMode_t mode, cudnnNanPropagation_t,
                                           double) {
  activation->isRelu = mode == CUDNN_ACTIVATION_RELU;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(cudnnHandle_t, Tensor x, Filter, Settings,
                                                     Tensor, int, int* count,
                                                     cudnnConvolutionFwdAlgoPerf_t* entries) {
  return rank(*x, count, entries);
}
cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    cudnnHandle_t, Filter, Tensor, Settings, Tensor x, int, int* count,
    cudnnConvolutionBwdDataAlgoPerf_t* entries) {
  return rank(*x, count, entries);
}
cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(
    cudnnHandle_t, Tensor x, Tensor, Settings, Filter, int, int* count,
    cudnnConvolutionBwdFilterAlgoPerf_t* entries) {
  return rank(*x, count, entries);
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t, Tensor x, Filter, Settings,
                                                      Tensor, cudnnConvolutionFwdAlgo_t algorithm,
                                                      size_t* bytes) {
  return measure(algorithm, *x, bytes);
}
cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(cudnnHandle_t, Filter, Tensor, Settings,
                                                           Tensor x,
                                                           cudnnConvolutionBwdDataAlgo_t algorithm,
                                                           size_t* bytes) {
  return measure(algorithm, *x, bytes);
}
cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(
    cudnnHandle_t, Tensor x, Tensor, Settings, Filter, cudnnConvolutionBwdFilterAlgo_t algorithm,
    size_t* bytes) {
  return measure(algorithm, *x, bytes);
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void*, Tensor xShape,
                                      const void* x, Filter wShape, const void* w,
                                      Settings settings, cudnnConvolutionFwdAlgo_t algorithm,
                                      void* workspace, size_t bytes, const void* beta,
                                      Tensor yShape, void* y) {
  return Convolution{*xShape, *wShape, *settings, *yShape}.run(kY, {y, x, w}, algorithm, workspace,
                                                               bytes, beta, handle);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void*, Filter wShape,
                                           const void* w, Tensor yShape, const void* y,
                                           Settings settings,
                                           cudnnConvolutionBwdDataAlgo_t algorithm, void* workspace,
                                           size_t bytes, const void* beta, Tensor xShape, void* x) {
  return Convolution{*xShape, *wShape, *settings, *yShape}.run(kX, {y, x, w}, algorithm, workspace,
                                                               bytes, beta, handle);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void*, Tensor xShape,
                                             const void* x, Tensor yShape, const void* y,
                                             Settings settings,
                                             cudnnConvolutionBwdFilterAlgo_t algorithm,
                                             void* workspace, size_t bytes, const void* beta,
                                             Filter wShape, void* w) {
  return Convolution{*xShape, *wShape, *settings, *yShape}.run(kW, {y, x, w}, algorithm, workspace,
                                                               bytes, beta, handle);
}

cudnnStatus_t cudnnConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void*, Tensor xShape, const void* x, Filter wShape, const void* w,
    Settings settings, cudnnConvolutionFwdAlgo_t algorithm, void* workspace, size_t bytes,
    const void* zScale, Tensor, const void* z, Tensor biasShape, const void* bias,
    cudnnActivationDescriptor_t activation, Tensor yShape, void* y) {
  require(z == y, "only z = y is emulated");
  if (biasShape->size() != yShape->dims[1]) return CUDNN_STATUS_BAD_PARAM;
  if (refuses("epilogue", *xShape) || (!activation->isRelu && algorithm != kDirect))
    return CUDNN_STATUS_NOT_SUPPORTED;
  const auto epilogue = [=, shape = *yShape, isRelu = activation->isRelu] {
    for (int64_t i = 0; i < shape.size(); ++i) {
      float& element = static_cast<float*>(y)[i];
      element += static_cast<const float*>(bias)[i / shape.strides[1] % shape.dims[1]];
      if (isRelu && element < 0) element = 0;
    }
  };
  return Convolution{*xShape, *wShape, *settings, *yShape}.run(kY, {y, x, w}, algorithm, workspace,
                                                               bytes, zScale, handle, epilogue);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#endif
