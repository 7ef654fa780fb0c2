#pragma once

#include <memory>

#include "core/engine/run/executor.h"
#include "core/experiment/registry.h"

namespace launchlab::engine {

struct Message;
enum class MessageType : uint8_t;

/// Does the work in a child process, so that a fault, a hang or Stop costs only that process. The next call starts
/// another. It keeps a process on each host that it has been aimed at, and throws WorkerLost when one goes.
/// Use it from one thread at a time.
class Worker final : public Executor {
 public:
  /// The default is the `launchlab worker` beside this program.
  explicit Worker(std::vector<std::string> command = {});
  ~Worker() override;

  /// Chooses where to compile. A job runs where its own device is.
  void aimAt(const cuda::Device& device) override;
  /// Always of this machine.
  cuda::GpuReport detect(const Control& control) override;
  /// As that host sees itself.
  cuda::Environment describeHost(const std::string& host, const Control& control);
  cuda::Program compile(const cuda::CompileRequest& request, const Control& control) override;
  void prepare(const Job& job, const Control& control) override;
  Execution execute(const Job& job, const Control& control) override;

 private:
  class Link;

  Link& linkTo(const std::string& host);
  Message sendJob(MessageType type, Job job, const Control& control);

  std::vector<std::string> m_command;
  /// By host, which is empty for this machine.
  std::map<std::string, std::unique_ptr<Link>> m_links;
  std::string m_compilesOn;
};

/// Answers requests on standard input and output, and ends the process as soon as they close.
[[noreturn]] void serveAsWorker(const experiment::Registry& registry);

}  // namespace launchlab::engine
