#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/dim3.h"
#include "core/engine/debug/recording.h"
#include "core/engine/run/placement.h"

namespace launchlab {

enum class Command : uint8_t {
  Open,
  Devices,
  Samples,
  Check,
  Run,
  Sweep,
  Compare,
  Debug,
  New,
  Watch,
  Doctor,
  Explain,
  Worker,
  FetchCuda
};

/// Flags that replace part of a launch.
struct LaunchFlags {
  std::optional<int> index;
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  std::optional<Dim3> cluster;
  std::optional<uint64_t> shared;
  std::optional<int> carveout;
  bool optIn = false;
  bool cooperative = false;
  bool nonPortableCluster = false;
};

/// Flags that describe a kernel by hand.
struct KernelFlags {
  std::optional<uint64_t> registers;
  std::optional<uint64_t> staticShared;
  std::optional<uint64_t> launchBounds;
  std::optional<uint64_t> parameterBytes;
};

struct RunFlags {
  double timeoutSeconds = 60;
  bool coldCache = false;
  bool untimed = false;
  bool unchecked = false;
  bool partial = false;
  bool findsCause = false;
  bool estimates = false;
  int runs = 1;
  std::string outputFolder;
};

struct SweepFlags {
  /// NAME=VALUES
  std::vector<std::string> axes;
  std::vector<std::string> outputs;
  uint64_t budgetPoints = 0;
  double budgetSeconds = 0;
  uint64_t seed = 1;
  double timeoutSeconds = 10;
  bool resumes = false;
  bool verifiesAll = false;
  bool profilesAll = false;
  /// "all", or the ids of those to share the points.
  std::vector<std::string> gpus;
  bool usesSlurm = false;
};

/// For a source file given in place of an experiment.
struct DraftFlags {
  std::string kernel;
  std::string output;
  std::vector<std::string> includeFolders;
  std::vector<std::string> compilerOptions;
};

/// For a source file that has `main`.
struct ProgramFlags {
  std::vector<std::string> moreSources;
  /// The words after "--".
  std::vector<std::string> arguments;
  bool trusted = false;
  /// Read its host code, and run none of it.
  bool drafts = false;
  /// Each source is a program of its own.
  bool each = false;
  std::string table;
  std::string expectedOutput;
};

struct DebugFlags {
  engine::LineVisit stop;
  std::optional<Dim3> block;
};

struct WatchFlags {
  std::string output;
  /// The program and its arguments.
  std::vector<std::string> command;
  /// The kernel to capture, if any; which of its launches, from 1; where to; and what it is compiled from.
  std::string capture;
  uint64_t visit = 1;
  std::string captureTo;
  std::vector<std::string> sources;
};

struct CompareFlags {
  std::string first;
  std::string second;
  /// In percent.
  std::optional<double> mostSlowdown;
};

struct PasteFlags {
  /// The text, a file's name, or "-".
  std::vector<std::string> words;
  /// A file of deviceQuery's output, or "-".
  std::optional<std::string> cardsToAdd;
  std::optional<std::string> cardToRemove;
};

struct FetchFlags {
  /// 12 or 13; zero suits this machine.
  int major = 0;
  std::string folder;
};

struct WindowFlags {
  bool run = false;
  bool sweep = false;
  bool presents = false;
  bool hidesDiagnosis = false;
  /// Of the story, from 1; zero applies none.
  int step = 0;
  std::string view;
  std::string theme;
  int width = 0;
  int height = 0;
  std::string screenshot;
};

struct Arguments {
  Command command = Command::Open;
  std::string experiment;
  bool json = false;
  /// Where to save a report; empty for none.
  std::string report;
  engine::RunOn on = engine::RunOn::Auto;
  std::string device;
  std::vector<std::string> remotes;
  /// 12 or 13; zero follows NVRTC.
  int runtime = 0;
  /// NAME=VALUE
  std::vector<std::string> parameters;
  LaunchFlags launch;
  KernelFlags kernel;
  RunFlags run;
  SweepFlags sweep;
  DebugFlags debug;
  DraftFlags draft;
  ProgramFlags program;
  WatchFlags watch;
  CompareFlags compare;
  PasteFlags paste;
  FetchFlags fetch;
  WindowFlags window;
};

/// Nothing after --help or --version, which it prints. Throws an InputError for bad arguments.
std::optional<Arguments> parseArguments(const std::vector<std::string>& words);

}  // namespace launchlab
