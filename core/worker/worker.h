#pragma once

#include <memory>

#include "core/run/executor.h"

namespace launchlab {

class ChildProcess;
struct Message;
enum class MessageType : uint8_t;

/// Does the work in a child process, so that a fault, a hang or Stop costs only that process. The next call starts
/// another. Use it from one thread at a time.
class Worker final : public Executor {
 public:
  /// The default is the `launchlab worker` beside this program.
  explicit Worker(std::vector<std::string> command = {});
  ~Worker() override;

  GpuReport detect(const Control& control) override;
  Program compile(const CompileRequest& request, const Control& control) override;
  void prepare(const Job& job, const Control& control) override;
  Execution execute(const Job& job, const Control& control) override;

 private:
  Message ask(const Message& request, const Control& control, double timeoutSeconds = 0);
  void start(const Control& control);
  Message sendJob(MessageType type, Job job, const Control& control);
  Message awaitReply(const Control& control, double timeoutSeconds);

  std::vector<std::string> m_command;
  std::unique_ptr<ChildProcess> m_process;
  /// The hashes of the data files that the process holds.
  std::set<std::string> m_filesSent;
};

/// The GPUs and the compiler. With `allowCached`, an answer from since the last boot saves starting the driver.
Environment detectEnvironment(Executor& executor, bool allowCached, const Control& control = {});

}  // namespace launchlab
