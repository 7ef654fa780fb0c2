#pragma once

#include "core/run/baseline.h"
#include "core/sweep/executor_pool.h"

namespace launchlab {

/// A point that is worked out, and whose program is on its way.
struct PreparedPoint {
  SweepPoint row;
  ProblemSize size = ProblemSize::Full;
  Variant subject;
  int launch = 0;
  /// Not valid when the row is settled already, as for a launch that no kernel could make.
  std::shared_future<Program> program;
};

struct PointOutcome {
  SweepPoint row;
  /// It passed the launch check, and was given to a device.
  bool launched = false;
  /// Of an estimate: the work of simulating all of it.
  double warpInstructions = 0;
  /// Names the baseline that it was compared with, and whether that was the point itself.
  std::string baseline;
  bool isBaseline = false;
};

/// Takes points of a sweep from their values to their rows. What goes wrong with a point goes into its row.
class PointRunner {
 public:
  PointRunner(const SweepRequest& request, Setup setup, std::vector<SweepAxis> axes);

  /// For the sweep's own thread. Points with the same defines and kernels share one compilation in the pool.
  PreparedPoint prepare(const std::vector<Scalar>& values, ProblemSize size, ExecutorPool& pool);
  /// For any thread. It waits for the program, tries again after a lost worker, and throws only when it is stopped.
  PointOutcome run(const PreparedPoint& point, const RunOptions& options, Executor& executor, const Control& control);
  std::shared_future<PointOutcome> runIn(ExecutorPool& pool, PreparedPoint point, RunOptions options);
  /// One try, on any GPU of the setup's model. It also throws a WorkerLost or a NoWorkerLeft, which say nothing of the
  /// point.
  PointOutcome runOn(const Device& device, const PreparedPoint& point, RunOptions options, Executor& executor,
                     const Control& control);
  /// Has the executor start the GPU and make this point's data.
  void warmUp(const PreparedPoint& point, const Device& gpu, Executor& executor, const Control& control);

  /// The swept launch of a point, as CUDA C++.
  [[nodiscard]] std::string launchCode(const std::vector<Scalar>& values, ProblemSize size) const;
  [[nodiscard]] const Sources& sources() const { return m_sources; }
  /// Each is empty until there is one.
  [[nodiscard]] std::string compiler() const;
  [[nodiscard]] std::string baselineProblem() const;

 private:
  [[nodiscard]] Experiment experimentAt(const std::vector<Scalar>& values) const;
  [[nodiscard]] int sweptLaunch(const Plan& plan) const;
  std::shared_future<Program> compile(const CompileRequest& request, ExecutorPool& pool);
  const Baseline& baseline(Executor& executor, const Control& control);
  Result execute(const Device& device, const PreparedPoint& point, const RunOptions& options, Executor& executor,
                 const Control& control, PointOutcome& outcome);

  Setup m_setup;
  SweepOptions m_options;
  std::vector<SweepAxis> m_axes;
  Experiment m_experiment;
  Experiment m_asWritten;
  Sources m_sources;
  std::mutex m_choosingBaseline;
  std::optional<Baseline> m_baseline;
  std::map<std::string, std::shared_future<Program>> m_programs;
  std::deque<std::string> m_oldestPrograms;

  mutable std::mutex m_mutex;
  DataFiles m_dataFiles;
  std::string m_compiler;
  /// Why each failed. Trying one again could cost every point a fault or a timeout.
  std::map<std::string, std::string> m_failedBaselines;
};

}  // namespace launchlab
