#include "core/worker/worker.h"

#include <fmt/core.h>

#include "core/base/disk_cache.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/stopwatch.h"
#include "core/compile/cuda_install.h"
#include "core/run/job_json.h"
#include "core/worker/protocol.h"

namespace launchlab {
namespace {

constexpr int stopPollMilliseconds = 10;

/// Changes whenever the set of visible GPUs may have.
std::string machineState() {
  namespace fs = std::filesystem;
  std::string state = std::to_string(protocolVersion);
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "LD_LIBRARY_PATH"})
    state += fmt::format("\n{}={}", name, std::getenv(name) != nullptr ? std::getenv(name) : "unset");
  std::error_code ignored;
  for (const char* file : {"/proc/sys/kernel/random/boot_id", "/proc/driver/nvidia/version"})
    if (fs::is_regular_file(file, ignored)) state += readFile(file);
  for (const char* folder : {"/dev", "/dev/nvidia-caps"})
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
      if (const std::string name = entry.path().filename(); name.starts_with("nvidia") || name == "dxg") state += name;
  return state;
}

}  // namespace

Worker::Worker(std::vector<std::string> command) : m_command(std::move(command)) {
  if (m_command.empty()) m_command = {programDirectory() / "launchlab", "worker"};
}

Worker::~Worker() = default;

GpuReport Worker::detect(const Control& control) { return ask({MessageType::Detect}, control).body; }

Program Worker::compile(const CompileRequest& request, const Control& control) {
  return ask({MessageType::Compile, request}, control).body;
}

Message Worker::sendJob(MessageType type, Job job, const Control& control) {
  start(control);
  const std::set<std::string> held = std::exchange(m_filesSent, {});
  for (auto& [path, file] : job.dataFiles) {
    m_filesSent.insert(file.hash);
    if (held.contains(file.hash)) file.contents.reset();
  }
  // The simulator keeps its own time, so that it can say where the threads are.
  return ask({type, job}, control, job.device.detected() ? job.options.timeoutSeconds : 0);
}

void Worker::prepare(const Job& job, const Control& control) { sendJob(MessageType::Prepare, job, control); }

Execution Worker::execute(const Job& job, const Control& control) {
  Message answer = sendJob(MessageType::Execute, job, control);
  Execution execution = answer.body;
  for (size_t part = 0; std::string * bytes : bulkOf(execution)) *bytes = std::move(answer.attachments.at(part++));
  if (execution.contextLost) m_process.reset();
  return execution;
}

void Worker::start(const Control& control) {
  if (m_process && !m_process->channel().waitReadable(0)) return;  // an idle one is readable only if it has died
  m_filesSent.clear();
  m_process = std::make_unique<ChildProcess>(m_command);
  try {
    if (const Message hello = awaitReply(control, 0); hello.body != protocolVersion)
      throw UnsupportedError(
          fmt::format("The worker speaks protocol {}, not {}. Use one version of launchlab for both.",
                      hello.body.dump(), protocolVersion));
  } catch (...) {
    m_process.reset();
    throw;
  }
}

Message Worker::ask(const Message& request, const Control& control, double timeoutSeconds) {
  start(control);
  Message reply;
  try {
    send(m_process->channel(), request);
    reply = awaitReply(control, timeoutSeconds);
  } catch (...) {
    m_process.reset();
    throw;
  }
  if (reply.type == MessageType::BadInput) throw InputError(reply.body.get<std::string>());
  if (reply.type == MessageType::Unsupported) throw UnsupportedError(reply.body.get<std::string>());
  return reply;
}

Message Worker::awaitReply(const Control& control, double timeoutSeconds) {
  Progress last{"Starting"};
  Stopwatch sinceLast;
  while (true) {
    if (control.stop.stop_requested()) throw Interrupted(false, last);
    if (!m_process->channel().waitReadable(stopPollMilliseconds)) {
      if (last.kernelsRunning && timeoutSeconds > 0 && sinceLast.seconds() > timeoutSeconds)
        throw Interrupted(true, last);
      continue;
    }
    std::optional<Message> message = receive(m_process->channel());
    if (!message)
      throw UnsupportedError(
          fmt::format("The worker process ended unexpectedly ({}) at: {}. The next run starts a new one.",
                      m_process->end(), last.activity));
    if (message->type != MessageType::Progress) return std::move(*message);
    const std::string before = last.activity;
    last = message->body;
    sinceLast = {};
    if (control.report && last.activity != before) control.report(last);
  }
}

Environment detectEnvironment(Executor& executor, bool allowCached, const Control& control) {
  Environment environment;
  const std::string state = machineState();
  if (const auto cached = allowCached ? readCacheEntry("gpus", state) : std::nullopt) {
    environment.driver = fromBinary(*cached);
  } else {
    environment.driver = executor.detect(control);
    // Finding no driver is quick, and may be mended at any moment.
    if (!environment.driver.gpus.empty()) writeCacheEntry("gpus", state, toBinary(environment.driver));
  }
  const std::optional<CudaInstall> install = findCudaInstall();
  const int driverMajor = environment.driver.driverVersion / 1000;
  environment.nvrtcMajor = install ? install->major : 0;
  if (!install) environment.compilerProblem = missingNvrtcAdvice();
  if (install && !environment.driver.gpus.empty() && install->major > driverMajor)
    environment.compilerProblem = fmt::format(
        "The driver supports CUDA {0}, so it cannot run what NVRTC {1} compiles. Update it to 580 or newer, or run "
        "scripts/fetch-cuda --major {0}.",
        driverMajor, install->major);
  return environment;
}

}  // namespace launchlab
