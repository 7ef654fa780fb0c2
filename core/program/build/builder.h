#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "core/base/finding.h"
#include "core/cuda/compile/program.h"
#include "core/cuda/device/device.h"
#include "core/experiment/sources.h"

namespace launchlab::program {

struct ProgramSources {
  /// The first one's folder is the program's own.
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> includeFolders;
  /// As nvcc takes them.
  std::vector<std::string> options;
  experiment::UnsavedFiles unsaved;

  bool operator==(const ProgramSources&) const = default;
};

struct BuiltProgram {
  /// Why it did not build, with the place; empty when it did.
  std::string failure;
  std::string log;
  std::vector<cuda::Diagnostic> diagnostics;
  /// Calls that CUDA has removed, with their modern form, and limits that the compiler itself enforces.
  Findings findings;
  /// In the cache. It has debug information and PTX, and links the runtime as a shared library.
  std::filesystem::path executable;
  /// Where NVIDIA's libraries for it are.
  std::vector<std::filesystem::path> libraryFolders;
  /// The sources, and then the user's own headers.
  std::vector<std::string> userFiles;
  /// "nvcc 13.0"
  std::string compiler;
  bool wasCached = false;
  /// Sentences on where the build departed from the options: "It needs -lcublas, which was added."
  std::vector<std::string> notes;
  /// Owns the executable when the cache could not take it.
  std::shared_ptr<const void> scratch;
};

/// Whether one of the files defines `main`. Nothing is compiled.
bool isWholeProgram(const ProgramSources& sources);

/// Confined unless `trusted`. Throws an UnsupportedError where there is no nvcc, no host compiler or no confinement,
/// an InputError for a file that cannot be read or an option that is refused, and an engine::Interrupted on request.
BuiltProgram buildProgram(const ProgramSources& sources, const cuda::Device& device, bool trusted,
                          const std::stop_token& stop);

}  // namespace launchlab::program
