#pragma once

#include "core/engine/run/pipeline.h"
#include "core/engine/sweep/executor_pool.h"

namespace launchlab::engine {

/// A point that is worked out, and whose programs are on their way.
struct PreparedPoint {
  SweepPoint row;
  Candidate candidate;
  int launch = 0;
  /// Not valid when the row is settled already, as for a launch that no kernel could make.
  std::shared_future<cuda::Program> program;
  std::shared_future<cuda::Program> smallerProgram;

  /// It waits for the programs.
  [[nodiscard]] Candidate compiled() const;
};

struct PointOutcome {
  SweepPoint row;
  /// It passed the launch check, and was given to a device.
  bool launched = false;
  /// Of an estimate: the work of simulating all of it.
  double warpInstructions = 0;
  /// Equal for points that ask a device for the same; zero when that is not known.
  size_t work = 0;
  /// The key and the name of the baseline that it was compared with, and whether that was the point itself.
  std::string baseline;
  std::string baselineName;
  bool isBaseline = false;
  /// A sentence on why its agreement with the baseline shows nothing.
  std::string caveat;
  Findings waived;
};

/// What cannot be prepared or compiled fails its points, which is where that is told.
template <class Answer, class Work>
Answer unlessItFails(const Work& work) {
  try {
    return work();
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception&) {
    return {};
  }
}

/// A sweep is saved, moved and shared, so it names source files without their folders.
Profile withoutFolders(Profile profile);

/// Gives a row the status of a result that is not ok, and the reason.
void noteFailure(SweepPoint& row, const Result& result);

/// Takes points of a sweep through the pipeline, from their values to their rows. What goes wrong goes into the row.
class PointRunner {
 public:
  PointRunner(const SweepRequest& request, experiment::Setup setup, std::vector<SweepAxis> axes);

  /// For the sweep's own thread. Points with the same defines and kernels share one compilation in the pool.
  PreparedPoint prepare(const std::vector<experiment::Scalar>& values, experiment::ProblemSize size,
                        ExecutorPool& pool);
  /// For any thread. It waits for the program, tries again after a lost worker, and throws only when it is stopped.
  PointOutcome run(const PreparedPoint& point, const RunOptions& options, Executor& executor, const Control& control);
  std::shared_future<PointOutcome> runIn(ExecutorPool& pool, PreparedPoint point, RunOptions options);
  /// One try, on any GPU of the setup's model. It also throws a WorkerLost or a NoWorkerLeft, which say nothing of the
  /// point.
  PointOutcome runOn(const cuda::Device& device, const PreparedPoint& point, RunOptions options, Executor& executor,
                     const Control& control);

  [[nodiscard]] Edits editsAt(const std::vector<experiment::Scalar>& values) const;
  [[nodiscard]] int sweptLaunch(const experiment::Plan& plan) const;
  Pipeline& pipeline() { return m_pipeline; }
  /// Empty until there is one.
  [[nodiscard]] std::string compiler() const;

 private:
  std::shared_future<cuda::Program> compile(const cuda::CompileRequest& request, ExecutorPool& pool);
  Result execute(const cuda::Device& device, const PreparedPoint& point, const RunOptions& options, Executor& executor,
                 const Control& control, PointOutcome& outcome);

  Pipeline m_pipeline;
  SweepOptions m_options;
  std::vector<SweepAxis> m_axes;
  std::map<std::string, std::shared_future<cuda::Program>> m_programs;
  std::deque<std::string> m_oldestPrograms;

  mutable std::mutex m_mutex;
  std::string m_compiler;
};

}  // namespace launchlab::engine
