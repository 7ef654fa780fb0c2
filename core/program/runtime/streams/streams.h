#pragma once

#include <map>
#include <memory>

#include "core/program/runtime/call.h"
#include "core/program/runtime/streams/work.h"

namespace launchlab::runtime {

struct Stream;
struct Queued;
class Scheduler;

/// A point in a stream: all that was given to it until then. Null is one that has passed.
using Mark = std::shared_ptr<Queued>;

/// Takes the work of the streams that are being captured into one graph. graphs/ implements it, and sets and clears
/// Stream::capture. Streams refuses what CUDA forbids meanwhile.
class Capture {
 public:
  virtual ~Capture() = default;

  virtual void add(Stream& stream, Work work) = 0;
  /// cudaEventRecord: the nodes that the stream's next work would depend on.
  virtual std::vector<cudaGraphNode_t> frontier(Stream& stream) = 0;
  /// cudaStreamWaitEvent on such an event. The stream's `capture` has just been set to this, if it was not before.
  virtual void join(Stream& stream, const std::vector<cudaGraphNode_t>& nodes) = 0;
  /// The program did what is not allowed during a capture.
  virtual void invalidate() = 0;
  /// False once it has ended.
  [[nodiscard]] virtual bool isOpen() const = 0;
  /// Whether its mode, and this thread's, forbid calls such as cudaMalloc on this thread.
  [[nodiscard]] virtual bool forbidsUnsafeCalls() const = 0;
};

struct Stream {
  /// As Step::stream. Zero is the legacy default stream.
  uint64_t number = 0;
  unsigned flags = cudaStreamDefault;
  int priority = 0;
  std::shared_ptr<Capture> capture;
  std::map<cudaStreamAttrID, cudaStreamAttrValue> attributes;
  /// Its latest work, and what else its next must wait for.
  Mark last;
  std::vector<Mark> awaited;

  /// It waits for the legacy stream, and that for it.
  [[nodiscard]] bool isBlocking() const { return (flags & cudaStreamNonBlocking) == 0; }
  [[nodiscard]] cudaStream_t handle() { return number == 0 ? cudaStreamLegacy : reinterpret_cast<cudaStream_t>(this); }
};

/// The device's queues. Work runs only when the host waits for it, or for something after it.
class Streams {
 public:
  explicit Streams(Context& context);
  ~Streams();

  /// Refuses the call for a handle that is no stream's. Sets the step's stream.
  Stream& resolve(Call& call, cudaStream_t handle);
  Stream& create(unsigned flags, int priority = 0);
  /// Its work still runs.
  void destroy(Stream& stream);

  /// Queues it, or gives it to the stream's capture. Without a site or label it gets the call's.
  void submit(Call& call, Stream& stream, Work work);
  /// As recording an event does, and as waiting for that in another stream does. Not for a stream being captured.
  Mark mark(Call& call, Stream& stream);
  static void await(Stream& stream, const Mark& mark);

  /// The host waits. Each refuses the call if a kernel has faulted, or a capture forbids it. The lock may be let go
  /// meanwhile.
  void wait(Call& call, const Mark& mark);
  void wait(Call& call, Stream& stream);
  void waitForAll(Call& call);
  /// cudaStreamQuery and cudaEventQuery. Work is not done when first asked about, and is the next time.
  [[nodiscard]] cudaError_t query(Call& call, const std::vector<Mark>& marks);
  /// All that the stream's work so far ends with.
  [[nodiscard]] std::vector<Mark> ends(Call& call, Stream& stream);
  /// For a call such as cudaMalloc: refuses it, and spoils the capture, where one forbids it.
  void requireNoCapture(Call& call);
  /// All its streams run their work again.
  void endCapture(const Capture& capture);

  Scheduler& scheduler() { return *m_scheduler; }
  void reset();

 private:
  void requireLegacyIsUsable(Call& call);
  Mark enqueue(Stream& stream, Work work);

  Context& m_context;
  Stream m_legacy;
  std::map<cudaStream_t, std::unique_ptr<Stream>> m_streams;
  uint64_t m_made = 0;
  uint64_t m_resets = 0;
  /// CUDA_LAUNCH_BLOCKING
  bool m_launchesBlock;
  std::unique_ptr<Scheduler> m_scheduler;
};

/// All that cudaEventRecord and cudaStreamWaitEvent do, for a graph's nodes too.
void recordEvent(Call& call, cudaEvent_t event, Stream& stream);
void awaitEvent(Call& call, Stream& stream, cudaEvent_t event);
Work hostFunctionWork(cudaHostFn_t function, void* data);

}  // namespace launchlab::runtime
