// Streams, events and graphs.

#include <deque>
#include <list>
#include <memory>
#include <vector>

#include "paddle/backend/tests/emulator/Emulator.h"

using namespace paddle::emulator;

struct CUgraph_st {
  std::vector<Work> nodes;
};

struct CUgraphExec_st {
  std::shared_ptr<const CUgraph_st> graph;
};

struct CUstream_st {
  void runUntil(int64_t count) {
    for (; done < count; ++done) {
      require(!isRunning, "streams wait for each other");
      const Work work = std::move(queue.front());
      queue.pop_front();
      isRunning = true;
      work();
      isRunning = false;
    }
  }

  int gpu = 0;
  std::deque<Work> queue;
  int64_t given = 0;
  int64_t done = 0;
  bool isRunning = false;
  std::unique_ptr<CUgraph_st> capture;
};

struct CUevent_st {
  int gpu = 0;
  Work completion = [] {};
};

namespace paddle::emulator {
namespace {

std::list<CUstream_st> streams;  // They are never removed, since queued work may refer to them.
thread_local bool isCapturing = false;

}  // namespace

void enqueue(cudaStream_t stream, Work work) {
  const auto held = lock();
  require(stream != nullptr, "work on the default stream");
  if (stream->capture) return stream->capture->nodes.push_back(std::move(work));
  stream->queue.push_back(std::move(work));
  ++stream->given;
}

void enqueueLaunch(std::string_view name, cudaStream_t stream, Work work) {
  static const bool isDry = !setting("DRY").empty();
  const auto held = lock();
  require(gpuOf(stream) == currentGpu(), "{} on the stream of another GPU", name);
  trace(fmt::format("{} {}", stream->capture ? "node" : "launch", name));
  if (!isDry) enqueue(stream, std::move(work));
}

Work completionOf(cudaStream_t stream) {
  require(!stream->capture, "a wait for a stream that is being captured");
  return [stream, count = stream->given] { stream->runUntil(count); };
}

void synchronizeGpu(int gpu) {
  for (CUstream_st& stream : streams) {
    if (stream.gpu == gpu) stream.runUntil(stream.given);
  }
}

int gpuOf(cudaStream_t stream) { return stream ? stream->gpu : currentGpu(); }

void requireNoCapture(std::string_view call) { require(!isCapturing, "{} during a capture", call); }

}  // namespace paddle::emulator

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned /*flags*/) {
  const auto held = lock();
  *pStream = &streams.emplace_back(CUstream_st{.gpu = currentGpu()});
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto held = lock();
  requireNoCapture("cudaStreamSynchronize");
  trace("wait");
  completionOf(stream)();
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st{.gpu = currentGpu()};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const auto held = lock();
  require(event->gpu == stream->gpu, "an event is recorded on another GPU");
  event->completion = completionOf(stream);
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const auto held = lock();
  requireNoCapture("cudaEventSynchronize");
  event->completion();
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  enqueue(stream, event->completion);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  const auto held = lock();
  requireNoCapture("a capture");
  trace("capture");
  stream->capture = std::make_unique<CUgraph_st>();
  isCapturing = true;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* pGraph) {
  const auto held = lock();
  *pGraph = stream->capture.release();
  isCapturing = false;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* pGraphExec, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  *pGraphExec = new CUgraphExec_st{std::make_shared<CUgraph_st>(*graph)};
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  delete graphExec;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  const auto held = lock();
  trace("replay");
  enqueue(stream, [graph = graphExec->graph] {
    for (const Work& node : graph->nodes) node();
  });
  return cudaSuccess;
}
