#include "core/program/watch/recording_reader.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <span>
#include <utility>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/compile/cuda_install.h"
#include "core/cuda/compile/signature.h"
#include "core/cuda/device/detect.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/program/watch/recording_rows.h"

namespace launchlab::program {
namespace {
namespace fs = std::filesystem;
using recording::errorNameOf;
using recording::indexInto;
using recording::Recording;
using recording::textOf;

Dim3 widened(const auto& size) {
  return {static_cast<uint32_t>(size[0]), static_cast<uint32_t>(size[1]), static_cast<uint32_t>(size[2])};
}

TracedLaunch describeLaunch(const recording::LaunchRow& row, const recording::Kernel& kernel, const cuda::Device& gpu) {
  TracedLaunch launch{{.config = {.grid = widened(row.shape.grid),
                                  .block = widened(row.shape.block),
                                  .shared = row.shape.shared,
                                  .cooperative = row.shape.cooperative != 0},
                       .facts = {.registers = static_cast<uint32_t>(kernel.registers),
                                 .staticShared = static_cast<uint32_t>(kernel.staticShared)}}};
  launch.gpu = kernel.gpu;
  launch.count = row.count;
  launch.error = errorNameOf(row.error, {});
  if (row.shape.cluster[0] != 0) launch.config.cluster = widened(row.shape.cluster);
  if (kernel.carveout >= 0) launch.config.carveout = kernel.carveout;
  if (kernel.requiredCluster[0] > 0) launch.facts.requiredCluster = widened(kernel.requiredCluster);
  launch.facts.localBytes = static_cast<uint32_t>(kernel.localBytes);
  // The program may have opted in since the kernel was first seen.
  const uint64_t clusterBlocks = volume(launch.config.cluster.value_or(widened(kernel.requiredCluster)));
  launch.config.nonPortableCluster =
      kernel.nonPortableCluster != 0 || (row.error == 0 && clusterBlocks > gpu.limits.clusterBlocks);
  // The driver gives one limit, for registers and launch bounds together.
  if (std::cmp_less(kernel.maxThreads, cuda::threadsAllowedByRegisters(launch.facts, gpu)))
    launch.facts.maxThreads = static_cast<uint32_t>(kernel.maxThreads);
  if (kernel.dynamicSharedLimit >= 0) launch.dynamicSharedLimit = kernel.dynamicSharedLimit;
  const bool wasAllowed = row.error == 0 || launch.dynamicSharedLimit >= launch.config.shared;
  launch.config.optIn = wasAllowed && launch.config.shared + launch.facts.staticShared > gpu.limits.sharedPerBlock;
  return launch;
}

void noteDeath(const Recording& shared, int exitStatus, const std::map<int32_t, size_t>& incidentOfEvent,
               Trace& trace) {
  const bool crashed = exitStatus == 128 + SIGSEGV || exitStatus == 128 + SIGBUS;
  const bool wasStopped = exitStatus > 128 && !crashed;
  std::optional<MemoryCopy> unforeseen;
  for (const recording::Flight& flight : shared.flights) {
    if (!flight.taken) continue;
    if (const auto found = incidentOfEvent.find(flight.event); found == incidentOfEvent.end())
      unforeseen = flight.transfer;
    else if (!wasStopped)
      trace.incidents[found->second].sequel = Incident::Sequel::Died;
  }
  if (crashed && unforeseen && std::ranges::count(trace.incidents, Incident::Sequel::Died, &Incident::sequel) == 0)
    trace.incidents.push_back(
        {.type = Incident::Type::Overrun, .call = "A copy", .sequel = Incident::Sequel::Died, .transfer = *unforeseen});
}

/// Returns why not, or nothing. `ulimit -f` counts even a file in memory, so its soft limit is lifted meanwhile.
std::string makeRoom(const Descriptor& file) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  if (before.rlim_max < sizeof(Recording))
    return fmt::format("it takes {}, and 'ulimit -f' allows {}.", formatBytes(sizeof(Recording)),
                       formatBytes(before.rlim_max));
  const rlimit lifted{before.rlim_max, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &lifted);
  const int cause = ftruncate(file.get(), sizeof(Recording)) == 0 ? 0 : errno;
  setrlimit(RLIMIT_FSIZE, &before);
  return cause == 0 ? "" : fmt::format("{}.", std::strerror(cause));
}

bool isSound(const recording::Event& event) {
  const MemoryCopy& transfer = event.transfer;
  return event.type <= Incident::Type::Pitch && event.sequel <= Incident::Sequel::Died &&
         transfer.direction <= MemoryCopy::Direction::OnDevice && event.suspectCount <= event.suspects.size() &&
         std::max(transfer.source.place, transfer.destination.place) <= Pointee::Place::Nowhere;
}

/// Counting from 1: the first of these arguments that the kernel declares as a pointer, or zero.
uint64_t firstPointerAmong(uint32_t arguments, const std::string& symbol) {
  const std::string declaration = demangle(symbol);
  const size_t start = cuda::parameterListOf(declaration);
  uint64_t argument = 1;
  int depth = 0;
  for (size_t at = start; at < declaration.size() && arguments != 0; ++at) {
    const std::string_view letter(&declaration[at], 1);
    depth += (contains("(<[", letter) ? 1 : 0) - (contains(")>]", letter) ? 1 : 0);
    if (depth != 0 && (depth != 1 || letter != ",")) continue;
    if ((arguments & 1U) != 0 && at > 0 && declaration[at - 1] == '*') return argument;
    arguments >>= 1U;
    ++argument;
  }
  return 0;
}

}  // namespace

/// The runtime and the driver number their errors alike, but the runtime has more.
std::string recording::errorNameOf(int number, const std::string& driverName) {
  static const std::map<int, const char*> names{{0, ""},
                                                {1, cuda::cuda_error::invalidValue},
                                                {3, "cudaErrorInitializationError"},
                                                {9, cuda::cuda_error::invalidConfiguration},
                                                {12, "cudaErrorInvalidPitchValue"},
                                                {13, "cudaErrorInvalidSymbol"},
                                                {21, "cudaErrorInvalidMemcpyDirection"},
                                                {35, "cudaErrorInsufficientDriver"},
                                                {46, "cudaErrorDevicesUnavailable"},
                                                {52, "cudaErrorMissingConfiguration"},
                                                {98, "cudaErrorInvalidDeviceFunction"},
                                                {201, "cudaErrorDeviceUninitialized"},
                                                {701, cuda::cuda_error::outOfResources}};
  if (const auto found = names.find(number); found != names.end()) return found->second;
  return driverName.empty() ? fmt::format("CUDA error {}", number) : cuda::runtimeErrorFor(driverName);
}

RecordingReader::RecordingReader(fs::path file, CallSites sites)
    : m_path(std::move(file)),
      m_file(m_path.empty() ? memfd_create("launchlab-recording", MFD_CLOEXEC)
                            : open(m_path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)),
      m_sites(std::move(sites)) {
  const std::string problem = m_file ? makeRoom(m_file) : fmt::format("{}.", std::strerror(errno));
  if (!problem.empty()) m_file = Descriptor();
  // With no file to share, the program still runs, and a recording of our own holds the reason.
  void* memory = mmap(nullptr, sizeof(Recording), PROT_READ | PROT_WRITE,
                      m_file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, m_file.get(), 0);
  if (memory == MAP_FAILED)
    throw UnsupportedError(fmt::format("Memory to record into could not be made: {}.", std::strerror(errno)));
  m_shared = static_cast<Recording*>(memory);
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);  // a crash may come while it is held
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&m_shared->lock, &attributes);
  pthread_mutexattr_destroy(&attributes);
  m_shared->isOwnRun = !m_path.empty();
  m_shared->signature = recording::magic;
  if (m_file) return;
  const std::string said = "Memory to record into could not be made: " + problem;
  m_shared->problem = {0, static_cast<uint32_t>(said.copy(m_shared->texts.rows.data(), said.size()))};
}

RecordingReader::~RecordingReader() { munmap(m_shared, sizeof(Recording)); }

fs::path RecordingReader::library() {
  return programDirectory().parent_path() / "lib/launchlab/liblaunchlab-inject.so";
}

std::vector<std::string> RecordingReader::environment() const {
  if (!m_file) return {};
  if (!fs::exists(library())) throw UnsupportedError(library().string() + " is missing, so nothing can be watched.");
  // A path rather than an inherited descriptor, which launchers close.
  const std::string path = m_path.empty()
                               ? fmt::format("/proc/{}/fd/{}", fs::read_symlink("/proc/self").string(), m_file.get())
                               : m_path.string();
  return {"CUDA_INJECTION64_PATH=" + library().string(), fmt::format("{}={}", recording::pathVariable, path),
          fmt::format("{}={}", recording::cuptiFoldersVariable, joined(cuda::cuptiFolders(), ":"))};
}

std::optional<uint64_t> RecordingReader::launchOf(int32_t row) const {
  return indexInto(m_listedAs.size(), row) ? m_listedAs[row] : std::nullopt;
}

Incident RecordingReader::incidentOf(const recording::Event& event, const Trace& trace) {
  const Recording& shared = *m_shared;
  Incident incident{.type = event.type,
                    .call = textOf(event.call),
                    .error = errorNameOf(event.error, textOf(event.errorName)),
                    .count = event.count,
                    .sequel = event.sequel,
                    .gpu = indexInto(trace.gpus.size(), event.gpu),
                    .launch = launchOf(event.launch),
                    .transfer = event.transfer,
                    .freeBytes = event.freeBytes,
                    .heldBytes = event.heldBytes,
                    .hasOtherSuspects = event.hasMoreSuspects,
                    .value = event.value,
                    .pitch = event.pitch};
  for (const int32_t suspect :
       std::span(event.suspects).first(std::min<size_t>(event.suspectCount, event.suspects.size()))) {
    const std::optional<uint64_t> launch = launchOf(suspect);
    if (!launch) incident.hasOtherSuspects = true;
    if (launch && std::ranges::count(incident.suspects, *launch) == 0) incident.suspects.push_back(*launch);
  }
  if (const int32_t first = event.suspects[0]; !incident.suspects.empty() && launchOf(first)) {
    const recording::Kernel& kernel =
        shared.kernels.rows[shared.launches.rows[first].kernel % shared.kernels.rows.size()];
    incident.argument =
        event.argument != 0 ? event.argument : firstPointerAmong(event.zeroArguments, textOf(shared, kernel.symbol));
    incident.isInsideArgument = event.isInsideArgument;
  }
  // A blocking launch reports its own kernel's fault.
  const auto launched = incident.suspects.empty() ? incident.launch : incident.suspects.front();
  const std::string launchCallers = incident.argument != 0 ? callersAt(shared, event.launchSite) : "";
  const engine::SourceLine site = m_sites.find(launchCallers.empty() ? textOf(shared, event.callers) : launchCallers,
                                               launched ? trace.launches[*launched].kernel : "");
  incident.file = site.file;
  incident.line = site.line;
  return incident;
}

uint64_t RecordingReader::news() const { return uint64_t{m_shared->events.size} + m_shared->problem.size; }

Trace RecordingReader::read(std::optional<int> exitStatus) {
  // Were the program to shorten the file, reading its memory would crash launchlab.
  if (m_file && !m_path.empty() && !makeRoom(m_file).empty())
    throw UnsupportedError("The program's recording was lost.");
  const Recording& shared = *m_shared;
  // Rows refer only to earlier ones of the tables after them here.
  const auto events = rowsOf(shared.events);
  const auto launches = rowsOf(shared.launches);
  const auto kernels = rowsOf(shared.kernels);
  Trace trace{.processes = shared.processes,
              .problem = textOf(shared, shared.problem),
              .driverVersion = static_cast<uint32_t>(shared.driverVersion),
              .runtimeMajor = static_cast<uint32_t>(shared.runtimeMajor),
              .copies = shared.copies,
              .allocations = shared.allocations,
              .graphLaunches = shared.graphLaunches,
              .unlistedLaunches = shared.unlistedLaunches,
              .unlistedIncidents = shared.unlistedEvents};
  for (const recording::Gpu& gpu : rowsOf(shared.gpus))
    trace.gpus.push_back(cuda::deviceFromAttributes(textOf(gpu.name), gpu.memoryBytes, [&](int which) {
      return indexInto(gpu.attributes.size(), which) ? gpu.attributes[which] : 0;
    }));

  std::vector<std::string> names;
  for (const recording::Kernel& kernel : kernels) names.push_back(cuda::kernelNameOf(textOf(shared, kernel.symbol)));
  m_listedAs.clear();
  for (const recording::LaunchRow& row : launches) {
    m_listedAs.emplace_back();
    if (!indexInto(kernels.size(), row.kernel) || !indexInto(trace.gpus.size(), kernels[row.kernel].gpu)) {
      trace.unlistedLaunches += row.count;
      continue;
    }
    m_listedAs.back() = trace.launches.size();
    trace.launches.push_back(describeLaunch(row, kernels[row.kernel], trace.gpus[kernels[row.kernel].gpu]));
    TracedLaunch& launch = trace.launches.back();
    launch.kernel = names[row.kernel];
    launch.timed = row.timed;
    if (launch.timed != 0)
      launch.microseconds = static_cast<double>(row.nanoseconds) / 1000 / static_cast<double>(launch.timed);
  }

  std::vector<std::string> callerLists;
  for (const recording::Event& event : events) callerLists.push_back(textOf(shared, event.callers));
  m_sites.lookUp(callerLists);
  std::map<int32_t, size_t> incidentOfEvent;
  for (const recording::Event& event : events) {
    // Whether a short copy is followed by the rest is known only at the end.
    if (event.withdrawn || !isSound(event) || (!exitStatus && event.type == Incident::Type::ShortCopy)) continue;
    Incident incident = incidentOf(event, trace);
    if (incident.launch) trace.launches[*incident.launch].error = incident.error;
    incidentOfEvent[static_cast<int32_t>(&event - events.data())] = trace.incidents.size();
    trace.incidents.push_back(std::move(incident));
  }
  if (!exitStatus) return trace;
  noteDeath(shared, *exitStatus, incidentOfEvent, trace);
  // A test may expect a process of its own to crash, and a program that fails seldom stops to free.
  *exitStatus != 0 ? addCrash(trace) : addLeaks(trace);
  return trace;
}

}  // namespace launchlab::program
