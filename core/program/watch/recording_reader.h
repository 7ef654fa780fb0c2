#pragma once

#include "core/base/descriptor.h"
#include "core/program/watch/call_sites.h"
#include "core/program/watch/trace.h"

namespace launchlab::program {

namespace recording {
struct Recording;
}

/// Owns the memory that a watched program records into, and reads it at any time.
class RecordingReader {
 public:
  RecordingReader();
  RecordingReader(const RecordingReader&) = delete;
  RecordingReader& operator=(const RecordingReader&) = delete;
  ~RecordingReader();

  /// NAME=VALUE, for each variable that makes a program and its children record here. None when there is no
  /// memory to share, and the trace then says why.
  [[nodiscard]] std::vector<std::string> environment() const;

  /// Cheap. It grows when there is a new incident or problem.
  [[nodiscard]] uint64_t news() const;

  /// `exitStatus` is nothing while the program runs. The command and the ending are left for the caller.
  Trace read(std::optional<int> exitStatus);

 private:
  Descriptor m_file;
  recording::Recording* m_shared = nullptr;
  CallSites m_sites;
};

}  // namespace launchlab::program
