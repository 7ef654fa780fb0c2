#include "core/engine/worker/worker.h"

#include <poll.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "core/base/error.h"
#include "core/cuda/compile/compile_clock.h"
#include "core/cuda/compile/compiler.h"
#include "core/cuda/device/detect.h"
#include "core/engine/debug/record_block.h"
#include "core/engine/estimate/estimator.h"
#include "core/engine/gpu/gpu_backend.h"
#include "core/engine/run/job_json.h"
#include "core/engine/run/result.h"
#include "core/engine/run/runner.h"
#include "core/engine/simulation/simulator.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/message_contents.h"
#include "core/engine/worker/protocol.h"

namespace launchlab::engine {
namespace {

/// A kernel may never return, so only another thread can notice that the parent has gone.
void exitWhenClosed(int input) {
  pollfd hangUp{.fd = input, .events = POLLRDHUP};
  while (poll(&hangUp, 1, -1) < 0) {
  }
  _exit(0);
}

class Server {
 public:
  explicit Server(const experiment::Registry& registry) : m_data(registry) {
    // Whatever else prints to standard output must stay off the channel.
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }

  void serve() {
    std::thread(exitWhenClosed, m_input.get()).detach();
    cuda::CompileClock::onOverrun([this](const std::string& message) {
      send(m_output, {MessageType::GaveUp, message});
      _exit(0);
    });
    send(m_output, {MessageType::Hello, {{"protocol", protocolVersion}, {"release", LAUNCHLAB_VERSION}}});
    while (std::optional<Message> request = receive(m_input)) send(m_output, reply(*request));
  }

 private:
  Message reply(Message& request) {
    try {
      return answer(request);
    } catch (const std::exception&) {
      const Result failure = resultOfException();
      return {failure.status == Status::Invalid ? MessageType::BadInput : MessageType::Unsupported, failure.message};
    }
  }

  Message answer(Message& request) {
    if (request.type == MessageType::Detect) return {MessageType::Answer, environmentWith(cuda::detectGpus())};
    if (request.type == MessageType::Compile) return {MessageType::Answer, cuda::compileProgram(request.body)};

    Job job = jobIn(request);
    request.body = nullptr;  // it is several times the size of the job
    completeDataFiles(job.dataFiles);
    m_data.use(job.subject.plan, job.dataFiles);
    bool wasRunning = false;
    const ProgressSink report = [&](const Progress& progress) {
      // Nobody watches a trial's steps, so only those that start or end its timeout are worth a message.
      const bool isNews = std::exchange(wasRunning, progress.kernelsRunning) || progress.kernelsRunning;
      if (isNews || !job.options.is<Trial>()) send(m_output, {MessageType::Progress, progress});
    };
    if (request.type == MessageType::Prepare) {
      prepare(job, report);
      return {MessageType::Answer};
    }
    Execution execution = execute(job, report);
    Message message{MessageType::Answer};
    for (std::string* bytes : bulkOf(execution)) message.attachments.push_back(std::exchange(*bytes, {}));
    message.body = execution;
    return message;
  }

  Execution execute(const Job& job, const ProgressSink& report) {
    if (job.options.is<EstimateOnly>()) return m_estimator.estimate(job, programOf(job.subject), report);
    if (job.options.is<AccessQuery>()) return logAccesses(job, m_data, report);
    if (job.options.is<DebugQuery>()) return recordBlock(job, m_data, report);
    if (const auto* spot = std::get_if<ChecksOnly>(&job.options.mode))
      return observeLaunches(job, m_data,
                             *makeSpotChecker(job.device, {spot->warpInstructions, job.options.timeoutSeconds}, report),
                             report);
    if (job.venue == cuda::Venue::Simulator)
      return m_runner.execute(job, *makeSimulator(job.device, job.options, report), report);
    startGpu(job.device, report);
    if (!job.options.is<Trial>()) m_resident->clear();
    return m_runner.execute(job, *m_backend, report, job.options.is<Trial>() ? &*m_resident : nullptr);
  }

  /// A job leaves out the contents of files that the one before it had.
  void completeDataFiles(DataFiles& files) {
    const auto held = std::exchange(m_filesByHash, {});
    for (auto& [path, file] : files) {
      if (!file.contents && !held.contains(file.hash))
        throw UnsupportedError("A job arrived without a data file that the worker does not hold.");
      if (!file.contents) file.contents = held.at(file.hash);
      m_filesByHash[file.hash] = file.contents;
    }
  }

  void startGpu(const cuda::Device& device, const ProgressSink& report) {
    if (m_backend && m_device == device) return;
    report({"Starting the GPU"});
    m_resident.reset();
    m_backend.reset();
    m_backend = makeGpuBackend(device);
    m_resident.emplace(*m_backend);
    m_device = device;
  }

  void prepare(const Job& job, const ProgressSink& report) {
    // A mistake in the data is left in the future, for the run to meet again and report.
    const std::future<void> made = std::async(std::launch::async, [&] {
      for (const experiment::BufferPlan& buffer : job.subject.plan.buffers)
        if (needsMaking(buffer)) m_data.contents(buffer);
    });
    if (job.venue == cuda::Venue::Gpu) {
      startGpu(job.device, report);
      m_resident->clear();
    }
    made.wait();
  }

  Descriptor m_input{dup(STDIN_FILENO)};
  Descriptor m_output{dup(STDOUT_FILENO)};
  std::map<std::string, std::shared_ptr<const std::string>> m_filesByHash;
  HostData m_data;
  Runner m_runner{m_data};
  Estimator m_estimator{m_data};
  cuda::Device m_device;
  std::unique_ptr<Backend> m_backend;
  std::optional<ResidentMemory> m_resident;
};

}  // namespace

void serveAsWorker(const experiment::Registry& registry) {
  Server server(registry);
  server.serve();
  _exit(0);
}

}  // namespace launchlab::engine
