#include "app/inject/calls.h"

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "app/inject/capture.h"
#include "app/inject/copies.h"
#include "app/inject/doubts.h"
#include "app/inject/faults.h"
#include "app/inject/kernel_times.h"
#include "app/inject/loaded_code.h"
#include "app/inject/recorder.h"
#include "app/inject/roles.h"
#include "app/inject/sites.h"

namespace launchlab::inject {
namespace {
using namespace program::recording;
using Type = program::Incident::Type;
using Sequel = program::Incident::Sequel;
using Place = program::Pointee::Place;
using Direction = program::MemoryCopy::Direction;

std::atomic<bool> listening = true;

struct Thread {
  /// The driver reports the recorder's own questions too.
  bool isAsking = false;
  /// The runtime's function that the driver's calls are part of, if any.
  const char* runtimeCall = nullptr;
  /// A failure of the driver, held until the runtime has said what it makes of it.
  std::optional<Event> failure;
  /// The program's own call, as far as the calls inside it have told.
  StepKey step{};
  Flight* flight = nullptr;
  uint64_t clockAtEntry = 0;
  /// The latest refused launches, in a ring, counting from 1.
  std::array<int32_t, 8> unchecked{};
  size_t refusals = 0;
  int32_t refusedAllocation = none;
};
thread_local Thread thread;

class Heard {
 public:
  Heard(Role role, const cupti::Call& call) : m_role(role), m_call(call) {}

  void enter() const {
    if (!isInsideRuntime()) thread.step = {};
    if (m_role >= Role::RuntimeOther) {
      thread.runtimeCall = m_call.name;
      thread.failure.reset();
      return;
    }
    thread.clockAtEntry = launchClock();
    if (isCopy()) thread.flight = beginCopy(transfer(), name());
    if (isLaunch() && isCaptureAhead())
      if (const auto request = launchRequestOf(m_role, m_call.parameters)) beginCapture(*request, m_call.symbol);
  }

  void leave() const {
    const int error = m_call.result != nullptr ? *static_cast<const int*>(m_call.result) : 0;
    if (isCopy()) endCopy(std::exchange(thread.flight, nullptr));
    describeStep();
    if (error == 0)
      succeeded();
    else if (m_role == Role::LastError && !isFault(error))
      noteChecked(error);
    else if (!isHarmless(error) && m_role != Role::Unload)
      failed(error);
    if (isLaunch() && isCaptureWanted()) endCapture(thread.step.launch, error == 0);
    if (!isInsideRuntime() && m_role != Role::LastError && m_role != Role::Unload)
      finishStep(isHarmless(error) ? 0 : error);
    if (m_role >= Role::RuntimeOther) thread.runtimeCall = nullptr;
    if (error == 0 && (m_role == Role::SyncContext || m_role == Role::SyncStream || m_role == Role::Download))
      collectTimes();
  }

 private:
  template <class Parameters>
  [[nodiscard]] const Parameters& as() const {
    return *static_cast<const Parameters*>(m_call.parameters);
  }

  /// As the program knows it.
  [[nodiscard]] std::string_view name() const {
    return plainName(thread.runtimeCall != nullptr ? thread.runtimeCall : m_call.name);
  }

  [[nodiscard]] bool isInsideRuntime() const { return m_role < Role::RuntimeOther && thread.runtimeCall != nullptr; }
  [[nodiscard]] bool isAsync() const { return std::string_view(m_call.name).find("Async") != std::string_view::npos; }
  [[nodiscard]] bool isCopy() const { return m_role >= Role::Upload && m_role <= Role::AnyCopy; }
  [[nodiscard]] bool isLaunch() const { return m_role >= Role::Launch && m_role <= Role::LaunchEx; }

  static bool isHarmless(int error) {
    return error == CUDA_ERROR_NOT_READY || error == CUDA_ERROR_DEINITIALIZED ||
           error == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  }

  [[nodiscard]] uintptr_t streamKey(CUstream stream) const {
    const bool isOwn = stream == CU_STREAM_PER_THREAD ||
                       (stream == nullptr && std::string_view(m_call.name).find("_pt") != std::string_view::npos);
    if (isOwn) return reinterpret_cast<uintptr_t>(&thread);
    return stream == CU_STREAM_LEGACY ? 0 : reinterpret_cast<uintptr_t>(stream);
  }

  [[nodiscard]] program::MemoryCopy transfer() const {
    const auto& copy = as<cupti::Copy>();
    program::MemoryCopy result{
        Direction::Unstated, copy.bytes, {.address = copy.destination}, {.address = copy.source}};
    const uint32_t kind = m_role == Role::RuntimeCopy ? as<cupti::RuntimeCopy>().kind : 0;
    if (m_role == Role::Upload || m_role == Role::RuntimeToSymbol || kind == 1) result.direction = Direction::Upload;
    if (m_role == Role::Download || m_role == Role::AsyncDownload || m_role == Role::RuntimeFromSymbol || kind == 2)
      result.direction = Direction::Download;
    if (m_role == Role::DeviceCopy || m_role == Role::RuntimeMemset || kind == 3)
      result.direction = Direction::OnDevice;
    return result;
  }

  [[nodiscard]] Event failedCopy() const {
    program::MemoryCopy copy = transfer();
    copy.destination = describePointer(copy.destination.address);
    copy.source = m_role == Role::RuntimeMemset ? program::Pointee{} : describePointer(copy.source.address);
    if (m_role == Role::RuntimeToSymbol) copy.destination = {Place::Variable};
    if (m_role == Role::RuntimeFromSymbol) copy.source = {Place::Variable};
    return {.type = Type::Copy, .transfer = copy};
  }

  static int32_t site() {
    if (thread.step.site == none) thread.step.site = currentSite();
    return thread.step.site;
  }

  static void describeTransfer(const program::MemoryCopy& copy) {
    const NewAllocation to = allocationHolding(copy.destination.address);
    const NewAllocation from = allocationHolding(copy.source.address);
    const bool toDevice = to.place == Place::Device;
    Direction direction = copy.direction;
    if (direction == Direction::Unstated && toDevice != (from.place == Place::Device))
      direction = toDevice ? Direction::Upload : Direction::Download;
    thread.step.direction = static_cast<int32_t>(direction);
    thread.step.bytes = copy.bytes;
    thread.step.bufferSite = direction == Direction::Download ? from.site : to.site;
  }

  void describeStep() const {
    StepKey& step = thread.step;
    if (m_role == Role::RuntimeCopy2D) {
      const auto& copy = as<cupti::Copy2D>();
      describeTransfer(
          {Direction::Unstated, copy.width * copy.height, {.address = copy.destination}, {.address = copy.source}});
      if (isAsync()) step.stream = streamKey(copy.stream);
    } else if (isCopy() || (m_role >= Role::RuntimeCopy && m_role <= Role::RuntimeMemset)) {
      describeTransfer(transfer());
      if ((isCopy() || m_role == Role::RuntimeMemset) && isAsync())
        step.stream = streamKey(as<cupti::AsyncCopy>().stream);
    } else if (m_role == Role::Free) {
      const NewAllocation freed = allocationHolding(as<uint64_t>());
      step.bytes = freed.bytes;
      step.bufferSite = freed.site;
    } else if (m_role >= Role::Allocate && m_role <= Role::AllocatePinned) {
      step.bytes = allocatedBytes(false);
    } else if (m_role == Role::SyncStream) {
      step.stream = streamKey(as<CUstream>());
    }
  }

  void finishStep(int error) const {
    int32_t step = none;
    if (!isPython()) {
      site();
      thread.step.error = error;
      step = recordStep(thread.step, name());
    }
    if (thread.step.launch != none) expectTime(m_call.correlation, thread.step.launch, step);
  }

  /// Gives its place in the recording.
  int32_t launch(int error) const {
    const std::optional<LaunchRequest> request = launchRequestOf(m_role, m_call.parameters);
    if (!request) return none;
    const int32_t index = recordLaunch(request->function, m_call.context, m_call.symbol, request->shape, error);
    thread.step.launch = index;
    thread.step.stream = streamKey(request->stream);
    if (error != 0) return index;
    const ArgumentWords words(index, request->arguments);
    doubtArguments(words, index, name());
    notePending(index, m_call.context, thread.step.stream, site(), words);
    return index;
  }

  /// Launches then wait for their kernel, and return its fault.
  static bool launchesBlock() {
    static const char* const setting = std::getenv("CUDA_LAUNCH_BLOCKING");
    return setting != nullptr && *setting == '1';
  }

  [[nodiscard]] uint64_t allocatedBytes(bool succeeded) const {
    if (m_role != Role::AllocatePitch) return as<cupti::Allocate>().bytes;
    const auto& given = as<cupti::AllocatePitch>();
    return (succeeded ? *given.pitch : given.width) * given.height;
  }

  void allocated(Place place) const {
    const uint64_t bytes = allocatedBytes(true);
    NewAllocation allocation{place, bytes, site()};
    if (m_role == Role::AllocatePitch) {
      allocation.rowBytes = as<cupti::AllocatePitch>().width;
      allocation.pitch = *as<cupti::AllocatePitch>().pitch;
    }
    if (bytes != 0) noteAllocation(*as<cupti::Allocate>().address, allocation);
    thread.step.bytes = bytes;
    thread.step.bufferSite = allocation.site;
    if (thread.refusedAllocation == none) return;
    const Lock lock;
    Event& refusal = shared().events.rows[thread.refusedAllocation];
    if (refusal.transfer.bytes == bytes) refusal.sequel = Sequel::Recovered;
  }

  void succeeded() const {
    switch (m_role) {
      case Role::Launch:
      case Role::CooperativeLaunch:
      case Role::LaunchEx:
        launch(0);
        if (launchesBlock()) noteFinished(launchClock(), m_call.context, std::nullopt);
        return;
      case Role::GraphLaunch:
        ++shared().graphLaunches;
        return notePending(none, m_call.context, streamKey(as<cupti::GraphLaunch>().stream));
      case Role::LoadModule:
      case Role::LoadModuleFile:
      case Role::LoadLibrary:
      case Role::LoadLibraryFile:
        if (isCaptureAhead()) noteLoad(m_role, as<cupti::LoadCode>());
        return;
      case Role::Unload: return noteUnload(as<void*>());
      case Role::Allocate:
      case Role::AllocatePitch: currentGpu(); return allocated(Place::Device);
      case Role::AllocateManaged: return allocated(Place::Managed);
      case Role::AllocatePinned: return allocated(Place::Pinned);
      case Role::Free: return noteFree(as<uint64_t>());
      case Role::Download: return noteFinished(thread.clockAtEntry, m_call.context, streamKey(nullptr));
      case Role::SyncStream: return noteFinished(thread.clockAtEntry, m_call.context, streamKey(as<CUstream>()));
      case Role::SyncContext: return noteFinished(thread.clockAtEntry, m_call.context, std::nullopt);
      case Role::EndContext: forgetAllocations(); return forgetFault();
      case Role::RuntimeMemset: return doubtMemset(as<cupti::Memset>(), name());
      case Role::RuntimeCopy2D: return doubtPitches(as<cupti::Copy2D>(), name());
      default: return;
    }
  }

  static Event failedAttribute(CUfunction_attribute attribute, int value) {
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0) return {};
    return {.type = Type::OptIn, .transfer = {.bytes = static_cast<uint64_t>(value)}};
  }

  [[nodiscard]] Event failedAllocation() const {
    Event event{.type = Type::Allocation, .transfer = {.bytes = allocatedBytes(false)}, .heldBytes = heldBytes()};
    size_t total = 0;
    LAUNCHLAB_ASK(cuMemGetInfo_v2, &event.freeBytes, &total);
    return event;
  }

  [[nodiscard]] Event describeFailure(int error) const {
    if (isLaunch() || (m_role >= Role::RuntimeLaunch && m_role <= Role::RuntimeLaunchEx))
      return {.type = Type::Launch, .launch = launch(error)};
    if (isCopy() || (m_role >= Role::RuntimeCopy && m_role <= Role::RuntimeMemset)) return failedCopy();
    if (m_role >= Role::Allocate && m_role <= Role::AllocateManaged && error == CUDA_ERROR_OUT_OF_MEMORY)
      return failedAllocation();
    if (m_role == Role::RuntimeCopy2D) return refusedPitch(as<cupti::Copy2D>());
    if (m_role == Role::Free) return {.type = Type::Free, .transfer = {.destination = describePointer(as<uint64_t>())}};
    if (m_role == Role::FunctionAttribute)
      return failedAttribute(as<cupti::FunctionAttribute>().attribute, as<cupti::FunctionAttribute>().value);
    if (m_role == Role::KernelAttribute)
      return failedAttribute(as<cupti::KernelAttribute>().attribute, as<cupti::KernelAttribute>().value);
    return {};
  }

  void failed(int error) const {
    if (isFault(error)) {
      if (isLaunch() && launchesBlock()) launch(0);
      if (!isInsideRuntime()) recordFault(error, name());
      return;
    }
    const std::optional<Event> held = std::exchange(thread.failure, std::nullopt);
    Event event = m_role >= Role::RuntimeOther && held && held->type != Type::Call ? *held : describeFailure(error);
    if (isInsideRuntime()) {
      thread.failure = event;
      return;
    }
    event.error = error;
    // <<<>>> returns nothing, while the other ways to launch return their error.
    if (m_role == Role::RuntimeLaunch) event.sequel = Sequel::Unchecked;
    const int32_t index = recordEvent(event, name());
    if (index == none) return;
    if (m_role == Role::RuntimeLaunch) thread.unchecked[thread.refusals++ % thread.unchecked.size()] = index + 1;
    if (event.type != Type::Allocation) return;
    thread.refusedAllocation = index;
    // The latest refusal from one place is the one that matters.
    const Lock lock;
    Event& row = shared().events.rows[index];
    row.sequel = Sequel::None;
    row.transfer = event.transfer;
    row.freeBytes = event.freeBytes;
    row.heldBytes = event.heldBytes;
  }

  static void noteChecked(int error) {
    const Lock lock;
    for (int32_t& entry : thread.unchecked)
      if (const int32_t index = std::exchange(entry, 0) - 1;
          index != none && shared().events.rows[index].error == error)
        shared().events.rows[index].sequel = Sequel::None;
  }

  Role m_role;
  const cupti::Call& m_call;
};

Role rememberedRole(cupti::Domain domain, uint32_t id, const char* name) {
  static std::array<std::array<std::atomic<Role>, 2048>, 2> roles;
  auto& known = roles[domain == cupti::RuntimeApi ? 1 : 0];
  if (id >= known.size()) return roleOf(name);
  if (known[id] == Role::Unseen) known[id] = roleOf(name);
  return known[id];
}

/// Not inlined, because a thread's first use of `thread` allocates, and so must come after errno is saved.
[[gnu::noinline]] void hear(cupti::Domain domain, uint32_t id, const cupti::Call* call) {
  if (domain == cupti::Resource && id == cupti::moduleLoaded) {
    const cupti::LoadedModule& module = *reinterpret_cast<const cupti::ResourceEvent*>(call)->module;
    return noteCubin({module.cubin, module.bytes}, wordOfWantedKernel());
  }
  if ((domain != cupti::DriverApi && domain != cupti::RuntimeApi) || call->name == nullptr || !listening) return;
  const Role role = rememberedRole(domain, id, call->name);
  if (role == Role::Ignored || thread.isAsking) return;
  thread.isAsking = true;
  try {
    const Heard heard(role, *call);
    call->isExit != 0 ? heard.leave() : heard.enter();
  } catch (const std::exception&) {
    ++shared().unlistedEvents;  // out of memory
  }
  thread.isAsking = false;
}

}  // namespace

void onCall(void* /*user*/, cupti::Domain domain, uint32_t id, const cupti::Call* call) noexcept {
  const int programsErrno = errno;
  hear(domain, id, call);
  errno = programsErrno;
}

void stopListening() { listening = false; }

}  // namespace launchlab::inject
