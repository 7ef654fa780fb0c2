#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "core/program/device_record.h"
#include "core/program/runtime/source/site.h"
#include "core/program/simulated/simulation.h"
#include "core/program/simulated/totals.h"

namespace launchlab::runtime {

/// Writes this process's share of the DeviceRecord. Everything is in the folder as soon as its call returns.
class Recorder {
 public:
  using FindingId = uint64_t;

  explicit Recorder(const std::filesystem::path& folder);
  ~Recorder();
  static program::SimulationSettings settingsIn(const std::filesystem::path& folder);

  /// Shared by all the run's processes. Changing them costs no system call.
  [[nodiscard]] program::Totals& totals() const;

  /// It is blamed for what has been reported on its line since the last one.
  void addStep(const program::Step& step, const Site& site);

  /// A new entry, with a count of zero. The number is its place among the record's launches, for Step::launch,
  /// Finding::launch and launchToKeep. Nothing once the list is full. Its code is stored once for all that share it.
  std::optional<int> addLaunch(const program::ProgramLaunch& launch);
  /// Costs no system call.
  void countLaunch(int number) const;
  /// Replaces all but its count, arguments and memory. Each call grows the record, so not for every repeat.
  void updateLaunch(int number, const program::ProgramLaunch& launch);
  /// Replaces those kept earlier.
  void keepLaunch(int number, const std::vector<std::string>& arguments,
                  const std::optional<cuda::Launch::Memory>& memory);
  [[nodiscard]] std::string kernelOf(int launch) const;
  /// Replaces this process's.
  void setLineCosts(const std::vector<sim::LineCost>& costs);

  /// One with the kind, severity, launch, lines and buffer of an earlier one only adds to that one's count.
  FindingId report(const Finding& finding);
  /// Null once it is withdrawn, or if the list was full.
  [[nodiscard]] const Finding* finding(FindingId id) const;
  void revise(FindingId id, const Finding& finding);
  /// Takes back one report of it.
  void withdraw(FindingId id) const;
  /// See DeviceRecord::suspicions.
  void noteSuspicion(const Finding& finding);

  /// Whether any that this process reported, and that still stands, is an error.
  [[nodiscard]] bool hasError() const;
  /// Hears of each finding first, so that it can report the cause ahead of it.
  std::function<void(const Finding&)> beforeReport;

  /// See DeviceRecord. The first error and what is unsupported stay as first set.
  void setLeftOut(const std::string& sentence);
  void setUnsupported(const std::string& sentence);
  void noteError(const std::string& name);
  void notePrinted(const std::string& text);

 private:
  struct State;
  std::unique_ptr<State> m_state;
  size_t m_roomForPrinted = 1 << 20;
};

}  // namespace launchlab::runtime
