#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace launchlab::program {

struct ProcessLimits {
  /// Zero means none.
  double seconds = 0;
  /// Of all its processes together. Zero takes a share of what is free.
  uint64_t memoryBytes = 0;
  uint64_t printedBytes = uint64_t{16} << 20;
  uint64_t writtenBytes = uint64_t{4} << 30;
  /// With their threads.
  uint64_t processes = 512;
};

struct Input {
  std::string text;
  /// What follows the text, read only as the program asks for it; -1 for nothing.
  int descriptor = -1;
};

struct ConfinedCommand {
  std::vector<std::string> words;
  /// NAME=VALUE. A confined command inherits only the few that hold no secret.
  std::vector<std::string> variables;
  std::filesystem::path workingFolder;
  /// Files and folders, besides the system's libraries.
  std::vector<std::filesystem::path> readable;
  std::vector<std::filesystem::path> writable;
  bool usesGpu = false;
  /// Lifts the confinement, and every limit but that on time.
  bool trusted = false;
  ProcessLimits limits;
  Input input;
  /// Hears standard output and error as they come.
  std::function<void(std::string_view)> onOutput;
};

struct Ending {
  enum class Limit : uint8_t { None, Time, Memory, Printed, Written, Processes, Stopped };

  /// As a shell gives it: 128 and the signal's number, for one that was killed.
  int exitStatus = 0;
  int signal = 0;
  /// Why launchlab ended it.
  Limit limit = Limit::None;
  /// That, as a sentence for the user.
  std::string limitMessage;
  std::string output;
  std::string errorOutput;
  /// All that it was handed, so that another run can be given the same.
  std::string input;
  double seconds = 0;
};

/// Why this machine cannot confine a program; nothing when it can.
std::optional<std::string> confinementProblem();

/// Returns once all of its processes have ended. Throws an UnsupportedError if it is not trusted and cannot be
/// confined.
Ending runConfined(const ConfinedCommand& command, const std::stop_token& stop);

}  // namespace launchlab::program
