#pragma once

#include <filesystem>

#include "core/base/descriptor.h"
#include "core/program/watch/call_sites.h"
#include "core/program/watch/trace.h"

namespace launchlab::program {

namespace recording {
struct Event;
struct Recording;
}  // namespace recording

/// One of the program's calls, however often it was repeated through the same callers with the same sizes.
struct RecordedStep {
  std::string call;
  std::string error;
  /// The one of NVIDIA's that made it.
  std::string_view library;
  engine::SourceLine place;
  /// Where the device's side of it was allocated.
  engine::SourceLine bufferPlace;
  uint64_t count = 0;
  uint64_t bytes = 0;
  /// Zero for the default one.
  uint64_t stream = 0;
  MemoryCopy::Direction direction = MemoryCopy::Direction::Unstated;
  /// A place in the trace's list.
  std::optional<uint64_t> launch;
  /// The latest times of its kernel.
  std::vector<double> microseconds;
};

/// Owns the memory that a watched program records into, and reads it at any time.
class RecordingReader {
 public:
  /// The file is for a program that launchlab runs itself, confined.
  explicit RecordingReader(std::filesystem::path file = {}, CallSites sites = {});
  RecordingReader(const RecordingReader&) = delete;
  RecordingReader& operator=(const RecordingReader&) = delete;
  ~RecordingReader();

  /// NAME=VALUE, for each variable that makes a program and its children record here. None when there is no
  /// memory to share, and the trace then says why.
  [[nodiscard]] std::vector<std::string> environment() const;

  /// The one that is loaded into the program.
  [[nodiscard]] static std::filesystem::path library();

  /// Cheap. It grows when there is a new incident or problem.
  [[nodiscard]] uint64_t news() const;

  /// `exitStatus` is nothing while the program runs. The command and the ending are left for the caller.
  Trace read(std::optional<int> exitStatus);

  /// In order of first appearance, for the trace that was last read.
  std::vector<RecordedStep> steps(const Trace& trace);
  [[nodiscard]] uint64_t unlistedSteps() const;
  /// The place in that trace of one of the recording's launches.
  [[nodiscard]] std::optional<uint64_t> launchOf(int32_t row) const;

 private:
  Incident incidentOf(const recording::Event& event, const Trace& trace);
  void addLeaks(Trace& trace);
  void addCrash(Trace& trace);

  std::filesystem::path m_path;
  Descriptor m_file;
  recording::Recording* m_shared = nullptr;
  CallSites m_sites;
  /// The place in the trace of each of the recording's launches.
  std::vector<std::optional<uint64_t>> m_listedAs;
};

}  // namespace launchlab::program
