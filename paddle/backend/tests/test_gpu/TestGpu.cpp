// A GPU back end for tests, which computes on the CPU. It is as strict as a GPU: its memory faults
// when anything but its own kernels and copies touches it, and work on the side stream is done as
// late as possible. It says nothing about speed. $PADDLE_TEST_GPUS sets how many there are (4).

#include <glog/logging.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include <unistd.h>
#include <set>
#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/backend/gpu/Gpu.h"
#include "paddle/kernels/Kernel.h"

namespace paddle {
namespace {

constexpr size_t kCapacity = size_t{2} << 30;
constexpr size_t kAddressSpace = size_t{64} << 30;  // No address is handed out twice.
constexpr size_t kAlignment = 256;
constexpr size_t kPage = 4096;
constexpr size_t kHugePage = 2 << 20;

/// A GPU keeps no order among the calls, so a kernel that relies on the CPU's goes wrong here.
void runBackwards(const kernel::Portable auto& work) {
  for (int64_t row = work.rows(); row-- > 0;) {
    for (int64_t column = work.cols(); column-- > 0;) work(row, column);
  }
}

// In these kernels the CPU joins the rows of contiguous matrices, and so needs only equal sizes.

void requireShapeOf(const Matrix& result, const ConstMatrix& operand) {
  CHECK(result.size() == 0 || (operand.rows == result.rows && operand.cols == result.cols))
      << "an operand differs in shape from the result";
}
void requireEqualShapes(const auto& /*work*/) {}
void requireEqualShapes(const kernel::Unary& work) { requireShapeOf(work.y, work.x); }
void requireEqualShapes(const kernel::UnaryGradient& work) {
  if (gradientNeedsInput(work.function)) requireShapeOf(work.dx, work.x);
  requireShapeOf(work.dx, work.y);
  requireShapeOf(work.dx, work.dy);
}

class TestGpu : public Gpu {
 public:
  explicit TestGpu(int ordinal)
      : ordinal_(ordinal),
        base_(static_cast<char*>(mmap(nullptr, kAddressSpace, PROT_NONE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    PCHECK(base_ != MAP_FAILED);
    madvise(base_, kAddressSpace, MADV_HUGEPAGE);  // There are then few pages to protect.
  }
  ~TestGpu() override { munmap(base_, kAddressSpace); }

  std::string name() const override { return "test device"; }
  /// Under $PADDLE_TEST_GPUS_ARE_PRIVATE each process has its own, as a task of Slurm does.
  std::string uuid() const override {
    return fmt::format("{} of {}", ordinal_,
                       std::getenv("PADDLE_TEST_GPUS_ARE_PRIVATE") ? getpid() : 0);
  }
  bool hasReducedPrecision() const override { return false; }

  void* allocate(size_t bytes, Memory where) override {
    if (where == Memory::kDevice && bytes > kCapacity - inUse_) {
      throw OutOfMemory(fmt::format("there is no room for {} bytes on the test GPU", bytes));
    }
    if (where == Memory::kDevice) inUse_ += bytes;
    CHECK_LT(end_ + bytes, kAddressSpace);
    return base_ + std::exchange(end_, end_ + (bytes / kAlignment + 1) * kAlignment);
  }

  void release(void* memory, size_t bytes, Memory where) override {
    for (const Kernel& kernel : std::exchange(sideStream_, {})) launch(kernel);
    requireOwn(memory);
    if (where == Memory::kDevice) inUse_ -= bytes;
    if (bytes < kHugePage) return;
    const size_t toPage = kPage - reinterpret_cast<uintptr_t>(memory) % kPage;
    madvise(static_cast<char*>(memory) + toPage, (bytes - toPage) / kPage * kPage, MADV_DONTNEED);
  }

  void upload(const void* host, void* device, size_t bytes) override {
    requireOwn(device);
    unlocked([&] { std::memcpy(device, host, bytes); });
  }
  void download(const void* device, void* host, size_t bytes) override {
    requireOwn(device);
    unlocked([&] { std::memcpy(host, device, bytes); });
  }
  void copy(const void* from, void* to, size_t bytes) override {
    requireOwn(from);
    upload(from, to, bytes);
  }

  void launch(std::span<const Kernel> kernels) override {
    for (const Kernel& kernel : kernels) launch(kernel);
  }
  int64_t workspaceVersion() const override { return 0; }

  void launch(const Kernel& kernel) {
    cpu_.enter();
    std::visit(
        [&]<class K>(const K& work) {
          requireOwnOperands(work);
          requireEqualShapes(work);
          if constexpr (kernel::Portable<K>) {
            unlocked([&] { runBackwards(work); });
          } else {
            unlocked([&] { cpu_.launch(kernel); });
          }
        },
        kernel.work);
  }

  std::unique_ptr<CapturedGraph> capture(std::span<const Kernel> kernels) override {
    struct List : CapturedGraph {
      List(TestGpu& owner, std::span<const Kernel> captured)
          : gpu(owner), kernels(captured.begin(), captured.end()) {}
      void replay() override {
        for (const Kernel& kernel : kernels) gpu.launch(kernel);
      }
      TestGpu& gpu;
      std::vector<Kernel> kernels;
    };
    return std::make_unique<List>(*this, kernels);
  }

  void addAsync(const float* from, float* to, int64_t count) override {
    sideStream_.push_back({kernel::Unary{.x = {from, 1, count}, .y = addTo({to, 1, count})}});
  }
  void startAsync() override {}
  void waitForAsync() override {
    if (beforeWaiting) beforeWaiting();
    for (const Kernel& kernel : std::exchange(sideStream_, {})) launch(kernel);
    for (const std::span<float> array : std::exchange(unsummed_, {})) sumOverRanks(array);
  }

  void joinRanks(const GpuRanks& ranks) override {
    ranks_ = ranks;
    const std::vector<std::vector<char>> uuids = ranks.allGather(uuid());
    CHECK_EQ(std::set(uuids.begin(), uuids.end()).size(), uuids.size()) << "ranks share a GPU";
  }
  void allReduceAsync(float* array, int64_t count) override {
    unsummed_.emplace_back(array, count);
  }

  std::function<void()> beforeWaiting;

 private:
  void sumOverRanks(std::span<float> array) {
    std::vector<char> own(array.size_bytes());
    download(array.data(), own.data(), own.size());
    std::vector<float> total(array.size());
    for (const std::vector<char>& part : ranks_.allGather(own)) {
      const auto* numbers = reinterpret_cast<const float*>(part.data());
      for (size_t i = 0; i < total.size(); ++i) total[i] += numbers[i];
    }
    upload(total.data(), array.data(), array.size_bytes());
  }

  template <class Work>
  void unlocked(const Work& work) {
    const auto end = reinterpret_cast<uintptr_t>(base_ + end_);
    const size_t extent = end_ + (kHugePage - end % kHugePage);
    PCHECK(mprotect(base_, extent, PROT_READ | PROT_WRITE) == 0);
    work();
    PCHECK(mprotect(base_, extent, PROT_NONE) == 0);
  }

  void requireOwn(const void* memory) const {
    CHECK(memory >= base_ && memory < base_ + end_) << "this is not the GPU's own memory";
  }

  /// Host memory does not fault for these kernels as it would on a GPU. So each word of a kernel,
  /// or of an item in its host lists, that points into the stack or the heap is taken for a
  /// mistake.
  template <class K>
  void requireOwnOperands(const K& work) const {
    if constexpr (std::is_same_v<K, kernel::UpdateDense>) {
      for (const DenseUpdate& parameter : work.parameters) requireNoHostPointer(parameter);
      for (const float* gradient : work.gradients) requireOwn(gradient);
    } else if constexpr (std::is_same_v<K, kernel::SquareDense>) {
      for (const float* gradient : work.gradients) requireOwn(gradient);
      requireOwn(work.sums);
    } else if constexpr (kernel::HasHostLists<K>) {
      for (const SparseRowGrad& grad : work.grads) requireNoHostPointer(grad);
      K rest = work;
      rest.grads = {};
      requireNoHostPointer(rest);
    } else {
      requireNoHostPointer(work);
    }
  }

  template <class T>
  void requireNoHostPointer([[maybe_unused]] T item) const {
#if __has_builtin(__builtin_clear_padding)
    // These hold no pointers, but stray bytes or pairs of small numbers that may look like one.
    const auto clear = [](auto& part) { std::memset(static_cast<void*>(&part), 0, sizeof(part)); };
    if constexpr (requires { item.function; }) clear(item.function);
    if constexpr (requires { item.step; }) clear(item.step);
    if constexpr (requires { item.partition; }) clear(item.partition);
    __builtin_clear_padding(&item);
    for (size_t at = 0; at + sizeof(char*) <= sizeof(T); at += sizeof(char*)) {
      char* word = nullptr;
      std::memcpy(&word, reinterpret_cast<char*>(&item) + at, sizeof(word));
      // A float looks like an address in the heap of a program such as Python, which lies low.
      if (reinterpret_cast<uintptr_t>(word) <= UINT32_MAX ||
          (word >= base_ && word < base_ + kAddressSpace))
        continue;
      unsigned char resident = 0;
      const bool isMapped =
          mincore(word - reinterpret_cast<uintptr_t>(word) % kPage, 1, &resident) == 0;
      CHECK(!isMapped) << typeid(T).name() << " points outside the GPU's memory, at offset " << at;
    }
#endif
  }

  CpuDevice cpu_;
  int ordinal_;
  char* base_;
  size_t end_ = 0;
  size_t inUse_ = 0;
  std::vector<Kernel> sideStream_;
  GpuRanks ranks_;
  std::vector<std::span<float>> unsummed_;
};

class TestInterconnect : public Interconnect {
 public:
  explicit TestInterconnect(std::vector<std::shared_ptr<Gpu>> gpus) : gpus_(std::move(gpus)) {
    for (const auto& gpu : gpus_) {
      static_cast<TestGpu&>(*gpu).beforeWaiting = [this] {
        for (const auto& [arrays, count] : std::exchange(queued_, {})) allReduce(arrays, count);
      };
    }
  }
  ~TestInterconnect() override {
    for (const auto& gpu : gpus_) static_cast<TestGpu&>(*gpu).beforeWaiting = nullptr;
  }

  void allReduceAsync(std::span<float* const> arrays, int64_t count) override {
    queued_.emplace_back(std::vector(arrays.begin(), arrays.end()), count);
  }

  void allReduce(std::span<float* const> arrays, int64_t count) override {
    std::vector<float> total(count);
    std::vector<float> part(count);
    for (size_t i = 0; i < gpus_.size(); ++i) {
      gpus_[i]->download(arrays[i], part.data(), count * sizeof(float));
      for (int64_t j = 0; j < count; ++j) total[j] += part[j];
    }
    for (size_t i = 0; i < gpus_.size(); ++i)
      gpus_[i]->upload(total.data(), arrays[i], count * sizeof(float));
  }

  void broadcast(std::span<const Broadcast> broadcasts) override {
    for (const auto& [source, arrays, bytes] : broadcasts) {
      std::vector<char> data(bytes);
      gpus_[source]->download(arrays[source], data.data(), bytes);
      for (size_t i = 0; i < gpus_.size(); ++i) gpus_[i]->upload(data.data(), arrays[i], bytes);
    }
  }

 private:
  std::vector<std::shared_ptr<Gpu>> gpus_;
  std::vector<std::pair<std::vector<float*>, int64_t>> queued_;
};

class TestBackend : public GpuBackend {
 public:
  int gpuCount() override {
    const char* given = std::getenv("PADDLE_TEST_GPUS");
    return given ? std::stoi(given) : 4;
  }
  std::shared_ptr<Gpu> open(int ordinal, size_t /*convolutionWorkspace*/) override {
    return std::make_shared<TestGpu>(ordinal);
  }
  std::unique_ptr<Interconnect> connect(const std::vector<std::shared_ptr<Gpu>>& gpus) override {
    return std::make_unique<TestInterconnect>(gpus);
  }
};

}  // namespace
}  // namespace paddle

paddle::GpuBackend* paddleGpuBackend() {
  static paddle::TestBackend backend;
  return &backend;
}
