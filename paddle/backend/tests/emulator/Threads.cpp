// The threads of a kernel, as fibers. A thread runs until it waits for others, a warp until it
// waits for its block, and a block until it waits for the grid. So whoever comes first in the
// setting ORDER gets as far ahead as the rules allow, and a missing barrier shows in one order.

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <span>
#include <vector>

#include "paddle/backend/tests/emulator/Emulator.h"

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;

namespace paddle::emulator {
namespace {

using Fiber = boost::context::fiber;

constexpr unsigned kWarp = 32;

enum class State { kNew, kReady, kAtShuffle, kAtBlockBarrier, kAtGridBarrier, kDone };

struct Thread {
  unsigned index = 0;
  State state = State::kNew;
  Fiber* fiber = nullptr;
  uint64_t word = 0;  // What it gives to a shuffle, and then what it gets.
  int laneMask = 0;
};

const bool isBackward = setting("ORDER", "backward") == "backward";

const Work* kernel = nullptr;
Thread* running = nullptr;
std::span<Thread> runningWarp;
Fiber scheduler;
std::vector<Fiber*> idleFibers;  // They last as long as the process.

void enter(Thread& thread) {
  running = &thread;
  threadIdx = {thread.index, 0, 0};
}

void waitAt(State state) {
  running->state = state;
  scheduler = std::move(scheduler).resume();
}

/// A thread that ends hands its fiber to the next of its warp, so most kernels hardly switch.
Fiber runThreads(Fiber&& caller) {
  scheduler = std::move(caller);
#if defined(__x86_64__)
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
  for (;;) {
    (*kernel)();
    if (running != &runningWarp.back() && running[1].state == State::kNew) {
      running->state = State::kDone;
      running[1].fiber = running->fiber;
      enter(running[1]);
    } else {
      idleFibers.push_back(running->fiber);
      waitAt(State::kDone);
    }
  }
}

void resume(Thread& thread) {
  constexpr size_t kStackBytes = 64 << 10;
  if (thread.state == State::kNew) {
    if (idleFibers.empty())
      idleFibers.push_back(new Fiber(
          std::allocator_arg, boost::context::protected_fixedsize_stack(kStackBytes), runThreads));
    thread.fiber = idleFibers.back();
    idleFibers.pop_back();
  }
  enter(thread);
  Fiber& fiber = *thread.fiber;
  fiber = std::move(fiber).resume();
}

/// The state that all the threads must be in.
State commonState(std::span<const Thread> threads) {
  require(std::ranges::count(threads, threads[0].state, &Thread::state) == std::ssize(threads),
          "some threads miss a shuffle or a barrier that others wait at");
  return threads[0].state;
}

void release(std::span<Thread> threads) {
  for (Thread& thread : threads) thread.state = State::kReady;
}

void runWarp(std::span<Thread> warp) {
  for (runningWarp = warp;; release(warp)) {
    for (Thread& thread : warp) {
      if (thread.state == State::kNew || thread.state == State::kReady) resume(thread);
    }
    if (commonState(warp) != State::kAtShuffle) return;
    const int laneMask = warp[0].laneMask;
    require(std::ranges::count(warp, laneMask, &Thread::laneMask) == kWarp,
            "lanes are in different shuffles");
    for (unsigned lane = 0; lane < kWarp;
         ++lane) {  // In either order, partners differ by the mask.
      if (lane < (lane ^ laneMask)) std::swap(warp[lane].word, warp[lane ^ laneMask].word);
    }
  }
}

void runBlock(unsigned number, std::span<Thread> block) {
  blockIdx = {number % gridDim.x, number / gridDim.x % gridDim.y, number / gridDim.x / gridDim.y};
  for (;; release(block)) {
    for (size_t first = 0; first < block.size(); first += kWarp)
      runWarp(block.subspan(first, kWarp));
    if (commonState(block) != State::kAtBlockBarrier) return;
  }
}

unsigned inOrder(unsigned position, unsigned count) {
  return isBackward ? count - 1 - position : position;
}

/// Runs the blocks from `first` on until they are done, all resident at once.
void runBlocks(unsigned first, unsigned count, unsigned all, bool isCooperative) {
  std::vector<Thread> threads(size_t{count} * blockDim.x);
  for (unsigned i = 0; i < threads.size(); ++i)
    threads[i].index = inOrder(i % blockDim.x, blockDim.x);
  for (;; release(threads)) {
    for (unsigned i = 0; i < count; ++i)
      runBlock(inOrder(first + i, all),
               std::span(threads).subspan(size_t{i} * blockDim.x, blockDim.x));
    if (commonState(threads) == State::kDone) return;
    require(isCooperative, "a grid-wide barrier in a launch that is not cooperative");
  }
}

}  // namespace

cudaError_t launchKernel(std::string_view name, const cudaLaunchConfig_t& config, Work thread) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  const unsigned blocks = grid.x * grid.y * grid.z;
  if (blocks == 0 || grid.y > 65535 || grid.z > 65535 || block.x == 0 || block.x > 1024)
    return cudaErrorInvalidConfiguration;
  require(block.x % kWarp == 0 && block.y * block.z == 1, "only rows of whole warps are emulated");
  const bool isCooperative =
      config.numAttrs == 1 && config.attrs->id == cudaLaunchAttributeCooperative;
  if (isCooperative && (int64_t{blocks} > residentBlocks() || !setting("NO_COOPERATION").empty()))
    return cudaErrorCooperativeLaunchTooLarge;

  enqueueLaunch(name, config.stream, [=, thread = std::move(thread)] {
    gridDim = grid;
    blockDim = block;
    kernel = &thread;
    const unsigned resident = isCooperative ? blocks : 1;
    for (unsigned first = 0; first < blocks; first += resident)
      runBlocks(first, resident, blocks, isCooperative);
  });
  return cudaSuccess;
}

uint64_t shuffleXor(uint64_t word, int laneMask) {
  running->word = word;
  running->laneMask = laneMask;
  waitAt(State::kAtShuffle);
  return running->word;
}

void synchronizeBlock() { waitAt(State::kAtBlockBarrier); }
void synchronizeGrid() { waitAt(State::kAtGridBarrier); }

}  // namespace paddle::emulator
