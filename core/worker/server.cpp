#include "core/worker/server.h"

#include <poll.h>
#include <unistd.h>

#include <thread>

#include "core/compile/compiler.h"
#include "core/gpu/detect.h"
#include "core/gpu/gpu_backend.h"
#include "core/run/job_json.h"
#include "core/run/result.h"
#include "core/run/runner.h"
#include "core/sim/simulator.h"
#include "core/worker/protocol.h"

namespace launchlab {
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
  explicit Server(const Registry& registry) : m_runner(registry) {
    // Whatever else prints to standard output must stay off the channel.
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }

  void serve() {
    std::thread(exitWhenClosed, m_input.get()).detach();
    send(m_output, {MessageType::Hello, protocolVersion});
    while (const std::optional<Message> request = receive(m_input)) send(m_output, reply(*request));
  }

 private:
  Message reply(const Message& request) {
    try {
      return {MessageType::Answer, answer(request)};
    } catch (const std::exception&) {
      const Result failure = resultOfException();
      return {failure.status == Status::Invalid ? MessageType::BadInput : MessageType::Unsupported, failure.message};
    }
  }

  nlohmann::json answer(const Message& request) {
    if (request.type == MessageType::Detect) return detectGpus();
    if (request.type == MessageType::Compile) {
      Program program = compileProgram(request.body);
      program.cubin.clear();
      return program;
    }
    const Job job = request.body;
    const auto report = [&](const Progress& progress) { send(m_output, {MessageType::Progress, progress}); };
    if (!job.device.detected()) return m_runner.execute(job, *makeSimulator(job.device, job.options, report), report);
    if (!m_backend || m_device != job.device) {
      report({"Starting the GPU"});
      m_backend.reset();
      m_backend = makeGpuBackend(job.device);
      m_device = job.device;
    }
    return m_runner.execute(job, *m_backend, report);
  }

  Descriptor m_input{dup(STDIN_FILENO)};
  Descriptor m_output{dup(STDOUT_FILENO)};
  Runner m_runner;
  Device m_device;
  std::unique_ptr<Backend> m_backend;
};

}  // namespace

void serveAsWorker(const Registry& registry) {
  Server server(registry);
  server.serve();
  _exit(0);
}

}  // namespace launchlab
