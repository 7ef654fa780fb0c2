#include <algorithm>
#include <atomic>
#include <thread>
#include <unordered_set>
#include <utility>

#include "core/program/runtime/context.h"
#include "core/program/runtime/graphs/capture.h"
#include "core/program/runtime/graphs/operations.h"
#include "core/program/runtime/queries/devices.h"

namespace launchlab::runtime {
namespace {

thread_local cudaStreamCaptureMode threadsCaptureMode = cudaStreamCaptureModeGlobal;
std::atomic<unsigned long long> capturesBegun = 0;

class GraphCapture final : public Capture {
 public:
  /// With no `owned` graph, it adds to the program's own.
  GraphCapture(const Stream& origin, cudaStreamCaptureMode mode, cudaGraph_t graph, std::shared_ptr<Graph> owned)
      : m_origin(origin.number), m_mode(mode), m_graph(graph), m_owned(std::move(owned)) {}

  void add(Stream& stream, Work work) override { addOperation(stream, capturedOperation(std::move(work))); }
  void addOperation(Stream& stream, Operation operation) {
    Graph* graph = Graph::find(m_graph);
    require(!m_isSpoilt && graph != nullptr, cudaErrorStreamCaptureInvalidated);
    endsOf(stream) = {graph->add(std::move(operation), liveNodes(endsOf(stream))).handle()};
  }
  std::vector<cudaGraphNode_t> frontier(Stream& stream) override { return endsOf(stream); }
  void join(Stream& stream, const std::vector<cudaGraphNode_t>& nodes) override {
    std::vector<cudaGraphNode_t>& ends = endsOf(stream);
    for (cudaGraphNode_t node : nodes)
      if (std::ranges::count(ends, node) == 0) ends.push_back(node);
  }
  void invalidate() override { m_isSpoilt = true; }
  [[nodiscard]] bool isOpen() const override { return m_graph != nullptr; }
  [[nodiscard]] bool forbidsUnsafeCalls() const override {
    if (threadsCaptureMode == cudaStreamCaptureModeRelaxed || m_mode == cudaStreamCaptureModeRelaxed) return false;
    return m_thread == std::this_thread::get_id() ||
           (m_mode == cudaStreamCaptureModeGlobal && threadsCaptureMode == cudaStreamCaptureModeGlobal);
  }

  [[nodiscard]] cudaStreamCaptureStatus status() const {
    return m_isSpoilt ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  }
  [[nodiscard]] unsigned long long id() const { return m_id; }
  [[nodiscard]] cudaGraph_t graph() const { return m_graph; }
  std::vector<cudaGraphNode_t>& endsOf(const Stream& stream) { return m_ends[stream.number]; }

  cudaGraph_t end(Call& call, const Stream& stream) {
    if (stream.number != m_origin) {
      invalidate();
      refuseForGraph(call, cudaErrorStreamCaptureUnmatched, "is given a stream that only joined the capture",
                     "End it in the stream where it began");
    }
    const bool isOtherThread = m_mode != cudaStreamCaptureModeRelaxed && m_thread != std::this_thread::get_id();
    const bool isWhole = isJoined();
    call.context.streams.endCapture(*this);
    cudaGraph_t graph = std::exchange(m_graph, nullptr);
    std::shared_ptr<Graph> owned = std::move(m_owned);
    if (isOtherThread)
      refuseForGraph(call, cudaErrorStreamCaptureWrongThread, "is called by another thread than began the capture",
                     "End it in that thread, or begin it with cudaStreamCaptureModeRelaxed");
    require(!m_isSpoilt, cudaErrorStreamCaptureInvalidated);
    if (!isWhole)
      refuseForGraph(
          call, cudaErrorStreamCaptureUnjoined,
          "gives no graph, because this stream has not waited for the work of another that joined the capture",
          "Record an event in that stream, and have this one wait for it with cudaStreamWaitEvent");
    return owned ? handOver(call, std::move(owned)) : graph;
  }

 private:
  /// The program may have destroyed some.
  static std::vector<Node*> liveNodes(const std::vector<cudaGraphNode_t>& handles) {
    std::vector<Node*> nodes;
    for (cudaGraphNode_t handle : handles)
      if (Node* node = Graph::find(handle)) nodes.push_back(node);
    return nodes;
  }

  bool isJoined() {
    std::unordered_set<const Node*> awaited;
    for (std::vector<Node*> open = liveNodes(m_ends[m_origin]); !open.empty();) {
      const Node* node = open.back();
      open.pop_back();
      if (awaited.insert(node).second) open.insert(open.end(), node->dependencies.begin(), node->dependencies.end());
    }
    return std::ranges::all_of(m_ends, [&](const auto& entry) {
      return std::ranges::all_of(liveNodes(entry.second), [&](const Node* node) { return awaited.contains(node); });
    });
  }

  uint64_t m_origin;
  cudaStreamCaptureMode m_mode;
  cudaGraph_t m_graph;
  std::shared_ptr<Graph> m_owned;
  std::thread::id m_thread = std::this_thread::get_id();
  unsigned long long m_id = ++capturesBegun;
  bool m_isSpoilt = false;
  /// By stream number: what its next work will depend on.
  std::map<uint64_t, std::vector<cudaGraphNode_t>> m_ends;
};

std::shared_ptr<GraphCapture> captureOf(const Stream& stream) {
  return std::static_pointer_cast<GraphCapture>(stream.capture);
}

Stream& beginCapture(Call& call, cudaStream_t handle, cudaStreamCaptureMode mode, cudaGraph_t graph,
                     std::shared_ptr<Graph> owned) {
  require(static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed);
  Stream& stream = call.context.streams.resolve(call, handle);
  if (stream.number == 0)
    refuseForGraph(call, cudaErrorStreamCaptureUnsupported, "cannot capture the default stream",
                   "Capture a stream from cudaStreamCreate, and give the work to that");
  if (stream.capture)
    refuseForGraph(call, cudaErrorIllegalState, "is given a stream that is already being captured",
                   "End that capture first");
  stream.capture = std::make_shared<GraphCapture>(stream, mode, graph, std::move(owned));
  return stream;
}

void changeCaptureDependencies(Call& call, Stream& stream, const cudaGraphNode_t* nodes, size_t count, bool replaces) {
  require(stream.capture != nullptr, cudaErrorIllegalState);
  GraphCapture& capture = *captureOf(stream);
  nodesOf(call, graphOf(call, capture.graph()), nodes, count);
  if (replaces) capture.endsOf(stream).clear();
  capture.join(stream, {nodes, nodes + count});
}

}  // namespace

void captureOperation(Stream& stream, Operation operation) {
  captureOf(stream)->addOperation(stream, std::move(operation));
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's
extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    const auto graph = std::make_shared<Graph>();
    beginCapture(call, stream, mode, graph->handle(), graph);
  });
}
LAUNCHLAB_PTSZ(cudaStreamBeginCapture)

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* /*edges*/, size_t count,
                                          cudaStreamCaptureMode mode) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    nodesOf(call, graphOf(call, graph), dependencies, count);
    changeCaptureDependencies(call, beginCapture(call, stream, mode, graph, nullptr), dependencies, count, true);
  });
}
LAUNCHLAB_PTSZ(cudaStreamBeginCaptureToGraph)

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    const Stream& stream = call.context.streams.resolve(call, handle);
    if (graph != nullptr) *graph = nullptr;
    if (!stream.capture)
      refuseForGraph(call, cudaErrorIllegalState, "is given a stream that is not being captured",
                     "Call cudaStreamBeginCapture on it first, and check its answer");
    cudaGraph_t made = captureOf(stream)->end(call, stream);
    if (graph != nullptr) *graph = made;
  });
}
LAUNCHLAB_PTSZ(cudaStreamEndCapture)

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return enter({__func__}, [&](Call& call) {
    const auto capture = captureOf(call.context.streams.resolve(call, stream));
    answer(status, capture ? capture->status() : cudaStreamCaptureStatusNone);
  });
}
LAUNCHLAB_PTSZ(cudaStreamIsCapturing)

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** edges, size_t* count) {
  return enter({__func__}, [&](Call& call) {
    const Stream& stream = call.context.streams.resolve(call, handle);
    const auto capture = captureOf(stream);
    answer(status, capture ? capture->status() : cudaStreamCaptureStatusNone);
    if (*status != cudaStreamCaptureStatusActive) return;
    const std::vector<cudaGraphNode_t>& ends = capture->endsOf(stream);
    static std::vector<cudaGraphEdgeData> plainEdges;
    plainEdges.resize(std::max(plainEdges.size(), ends.size()));
    if (id != nullptr) *id = capture->id();
    if (graph != nullptr) *graph = capture->graph();
    if (dependencies != nullptr) *dependencies = ends.data();
    if (edges != nullptr) *edges = plainEdges.data();
    if (count != nullptr) *count = ends.size();
  });
}
LAUNCHLAB_PTSZ(cudaStreamGetCaptureInfo)

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                const cudaGraphEdgeData* /*edges*/, size_t count, unsigned flags) {
  return enter({__func__}, [&](Call& call) {
    require(flags <= cudaStreamSetCaptureDependencies);
    // They may be the very list that cudaStreamGetCaptureInfo gave.
    const std::vector<cudaGraphNode_t> nodes(dependencies, dependencies + (dependencies != nullptr ? count : 0));
    changeCaptureDependencies(call, call.context.streams.resolve(call, stream), nodes.data(), count,
                              flags == cudaStreamSetCaptureDependencies);
  });
}
LAUNCHLAB_PTSZ(cudaStreamUpdateCaptureDependencies)

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return enter(query(__func__), [&](Call&) {
    require(mode != nullptr && static_cast<unsigned>(*mode) <= cudaStreamCaptureModeRelaxed);
    std::swap(*mode, threadsCaptureMode);
  });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
