#pragma once

#include <set>

#include "core/engine/run/host_data.h"
#include "core/engine/run/isolation.h"
#include "core/engine/run/job.h"
#include "core/engine/run/relocation.h"
#include "core/engine/run/resident_memory.h"

namespace launchlab::engine {

/// What `init = "previous"` buffers held at the end of the last run, by name.
using Leftovers = std::map<std::string, experiment::Array>;

/// What one job runs on.
struct Bench {
  Backend& backend;
  const ProgressSink& report;
  /// Null unless it is a trial on a GPU.
  ResidentMemory* resident;
};

/// One plan set up on a back end: the steps of a CUDA program, which can be repeated. Frees its memory when destroyed.
class StagedRun {
 public:
  /// With `resident`, its memory comes from there and stays there.
  StagedRun(Backend& backend, const experiment::Plan& plan, const cuda::Program& program, ProgressSink report,
            ResidentMemory* resident = nullptr);
  StagedRun(const StagedRun&) = delete;
  StagedRun& operator=(const StagedRun&) = delete;
  ~StagedRun();

  /// Loads the program, allocates, and uploads or poisons every buffer.
  Transfer stage(HostData& data, const Leftovers& leftovers);
  /// Keeps a copy of the inputs that kernels may change, so that the launches can be repeated. Call it before the
  /// first.
  void rememberInputs();
  void restoreInputs();
  void poisonOutputs(bool secondWord);

  /// Until it is called with none, launchAll makes this pass instead of the whole one.
  void setIsolation(std::optional<Isolation> isolation) { m_isolation = std::move(isolation); }
  void launchAll();
  /// The same from the start, with the inputs that were remembered.
  void launchAgain(bool withSecondPoison = false);
  /// The simulator ran out of time, so what memory holds means nothing.
  [[nodiscard]] bool isCutShort() const { return m_backend.isCutShort(); }
  /// One sample for each launch: the mean over its repeats.
  std::vector<TimeSample> timeAll(CacheState cache);
  experiment::Array download(const experiment::BufferPlan& buffer, Transfer* tally = nullptr);
  /// Replaces what a buffer holds now.
  void overwrite(const experiment::BufferPlan& buffer, const experiment::Array& contents);
  /// Compares on the device, which needs resident memory. Nothing unless every element is seen to pass.
  std::optional<uint64_t> countIfAllPass(const experiment::BufferPlan& buffer,
                                         const std::shared_ptr<const experiment::Expected>& expected,
                                         const experiment::Tolerance& tolerance);

  /// For the launch at this position in the plan, one for each step.
  [[nodiscard]] const std::vector<KernelCall>& boundSteps(size_t position) const { return m_bound.at(position); }
  [[nodiscard]] Address addressOf(const std::string& buffer) const { return m_addresses.at(buffer); }
  [[nodiscard]] bool mayBeWritten(const std::string& buffer) const { return m_written.contains(buffer); }
  [[nodiscard]] bool isPoisoned(const std::string& buffer) const {
    return m_poisoned.contains(buffer) || (m_isolation && m_isolation->cleared.contains(buffer));
  }
  /// What was being done when a DeviceError was thrown.
  [[nodiscard]] DeviceFailure failure(const DeviceError& error) const;

 private:
  using Stage = DeviceFailure::Stage;

  struct Snapshot {
    Address original;
    uint64_t bytes;
    /// Where the device had no room for a copy, the host holds it.
    Address onDevice = 0;
    std::string onHost;
  };

  void enter(Stage stage, std::string buffer = {}, std::optional<int> launch = {});
  Address allocate(const std::string& name, uint64_t bytes);
  Transfer upload(const experiment::BufferPlan& buffer, const std::shared_ptr<const experiment::Array>& array);
  void placeLinkedMemory();
  void uploadSymbols(HostData& data);
  void remember(Address address, uint64_t bytes);
  void poison(const std::string& buffer);
  void forEachLaunch(size_t position, const std::function<void(const KernelCall&)>& run);

  Backend& m_backend;
  const experiment::Plan& m_plan;
  const cuda::Program& m_program;
  ProgressSink m_report;
  ResidentMemory* m_resident;
  DeviceFailure m_doing;
  std::map<std::string, Address> m_addresses;
  Relocation m_relocation;
  std::vector<Address> m_allocations;
  std::vector<Snapshot> m_snapshots;
  std::set<std::string> m_written;
  std::set<std::string> m_poisoned;
  std::optional<Isolation> m_isolation;
  bool m_hasSecondPoison = false;
  /// For each of the plan's launches, one for each step.
  std::vector<std::vector<KernelCall>> m_bound;
};

}  // namespace launchlab::engine
