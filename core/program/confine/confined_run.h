#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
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
  uint64_t processes = 1024;
};

struct Input {
  std::string text;
  /// What follows the text, read only as the program asks for it; -1 for nothing.
  int descriptor = -1;
};

/// What a command is about to do with a path.
enum class FileUse : uint8_t { Look, Read, Enter, MakeOrRemove, Change, Overwrite };

struct ConfinedCommand {
  std::vector<std::string> words;
  /// NAME=VALUE. A confined command inherits only the few that hold no secret, and its HOME and TMPDIR are the first
  /// writable folder unless they are given here.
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
  /// A confined command waits for this, which hears the absolute path. It hears of looks and reads only if it asks to.
  std::function<void(const std::filesystem::path&, FileUse)> beforeFileUse;
  bool announcesReads = false;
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
  /// Its text and what it took from its descriptor, so that another run can be given the same and then the rest.
  std::string input;
  /// False when that was too much to keep.
  bool inputIsWhole = true;
  /// The first few things that confinement kept it from: "write /tmp/out.txt", "use the network". Reads are not among
  /// them, and writes only for a command with `beforeFileUse`.
  std::vector<std::string> refusals;
  double seconds = 0;
};

/// Why this machine cannot confine a program; nothing when it can.
std::optional<std::string> confinementProblem();

/// Returns once all of its processes have ended. Throws an UnsupportedError if it is not trusted and cannot be
/// confined, or cannot be started.
Ending runConfined(const ConfinedCommand& command, const std::stop_token& stop);

}  // namespace launchlab::program
