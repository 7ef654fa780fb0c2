#pragma once

#include "app/arguments.h"
#include "core/base/json_output.h"
#include "core/cuda/compile/scratch_folder.h"
#include "core/program/watch/recording_reader.h"

namespace launchlab {

/// What `watch --capture` adds to watching a program.
class WatchCapture {
 public:
  struct Outcome {
    bool isSaved = false;
    std::string text;
    Json json;
  };

  /// Throws an InputError when the experiment could not be saved, so make it before the program starts.
  explicit WatchCapture(const Arguments& arguments);

  /// NAME=VALUE, for the program.
  [[nodiscard]] std::vector<std::string> environment() const;
  /// Once the program has ended: replays the launch, and saves it.
  [[nodiscard]] Outcome finish(const program::Trace& trace, const program::RecordingReader& reader) const;

 private:
  [[nodiscard]] Outcome save(const program::Trace& trace, const program::RecordingReader& reader) const;

  const Arguments& m_arguments;
  std::filesystem::path m_output;
  cuda::ScratchFolder m_folder;
};

}  // namespace launchlab
