#include "core/engine/worker/worker.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/cuda/compile/cuda_install.h"
#include "core/engine/run/job_json.h"
#include "core/engine/worker/connection.h"
#include "core/engine/worker/login_pause.h"
#include "core/engine/worker/message_contents.h"
#include "core/engine/worker/route.h"

namespace launchlab::engine {
namespace {

/// Simulations stay on this machine.
std::string hostThatRuns(const Job& job) { return job.venue == cuda::Venue::Gpu ? job.device.host : ""; }

}  // namespace

/// The way to one host's worker, which outlasts its connections.
class Worker::Link {
 public:
  Link(std::string host, std::vector<std::string> localCommand)
      : m_host(std::move(host)), m_localCommand(std::move(localCommand)) {}

  /// The request is made once there is a connection, because a job leaves out the files that its worker holds.
  Message ask(const std::function<Message(Connection&)>& makeRequest, const Control& control,
              double timeoutSeconds = 0) {
    Message reply;
    try {
      Connection& connection = connect(control);
      Message request = makeRequest(connection);
      const bool isRealWork = request.type == MessageType::Compile || request.type == MessageType::Execute;
      reply = connection.ask(std::move(request), control, timeoutSeconds);
      if (isRealWork && reply.type == MessageType::Answer) m_pause.noteSuccess();
    } catch (const UnsupportedError&) {
      close();
      m_pause.noteLoss();
      throw;
    } catch (...) {
      close();
      throw;
    }
    if (reply.type == MessageType::GaveUp) close();
    if (reply.type == MessageType::BadInput || reply.type == MessageType::GaveUp) throw InputError(textIn(reply));
    if (reply.type == MessageType::Unsupported)
      throw UnsupportedError((m_host.empty() ? "" : "On " + m_host + ": ") + textIn(reply));
    return reply;
  }

  void close() { m_connection.reset(); }

 private:
  Connection& connect(const Control& control) {
    if (m_connection && m_connection->isAlive()) return *m_connection;
    close();
    if (!m_host.empty()) m_pause.wait(control);
    m_connection =
        std::make_unique<Connection>(m_host, m_host.empty() ? m_localCommand : commandForHost(m_host), control);
    return *m_connection;
  }

  std::string m_host;
  std::vector<std::string> m_localCommand;
  std::unique_ptr<Connection> m_connection;
  LoginPause m_pause;
};

Worker::Worker(std::vector<std::string> command) : m_command(std::move(command)) {
  if (m_command.empty()) m_command = {programDirectory() / "launchlab", "worker"};
}

Worker::~Worker() = default;

Worker::Link& Worker::linkTo(const std::string& host) {
  std::unique_ptr<Link>& link = m_links[host];
  if (!link) link = std::make_unique<Link>(host, m_command);
  return *link;
}

void Worker::aimAt(const cuda::Device& device) {
  // Without a compiler here, a remote GPU's kernels can still be simulated from what its host compiles.
  m_compilesOn = device.detected() || (!device.host.empty() && !cuda::findCudaInstall()) ? device.host : "";
}

cuda::Environment Worker::describeHost(const std::string& host, const Control& control) {
  return environmentIn(linkTo(host).ask([](Connection&) { return Message{MessageType::Detect}; }, control));
}

cuda::GpuReport Worker::detect(const Control& control) { return describeHost({}, control).driver; }

cuda::Program Worker::compile(const cuda::CompileRequest& request, const Control& control) {
  const auto asMessage = [&](Connection&) { return Message{MessageType::Compile, request}; };
  return programIn(linkTo(m_compilesOn).ask(asMessage, control), request);
}

Message Worker::sendJob(MessageType type, Job job, const Control& control) {
  const std::string host = hostThatRuns(job);
  if (type == MessageType::Execute && host.empty() && !m_compilesOn.empty()) {
    if (!job.subject.program) job.subject.program = compile(job.subject.request, control);
    if (job.baseline) job.baseline->program = compile(job.baseline->request, control);
  }
  const auto asMessage = [&](Connection& connection) {
    const std::set<std::string> held = std::exchange(connection.filesSent, {});
    for (auto& [path, file] : job.dataFiles) {
      connection.filesSent.insert(file.hash);
      if (held.contains(file.hash)) file.contents.reset();
    }
    return Message{type, job};
  };
  // The simulator keeps its own time, so that it can say where the threads are.
  return linkTo(host).ask(asMessage, control, job.venue == cuda::Venue::Gpu ? job.options.timeoutSeconds : 0);
}

void Worker::prepare(const Job& job, const Control& control) { sendJob(MessageType::Prepare, job, control); }

Execution Worker::execute(const Job& job, const Control& control) {
  Execution execution = executionIn(sendJob(MessageType::Execute, job, control), job);
  if (execution.contextLost) linkTo(hostThatRuns(job)).close();
  return execution;
}

}  // namespace launchlab::engine
