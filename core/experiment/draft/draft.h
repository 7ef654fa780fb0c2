#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/experiment/experiment.h"
#include "core/experiment/sources.h"

namespace launchlab::experiment {

struct DraftOptions {
  /// Empty takes every launch that the program makes, or else the file's first kernel.
  std::string kernel;
  /// Where the experiment will be, which its paths are relative to. Empty puts it beside the source.
  std::filesystem::path output;
  std::vector<std::filesystem::path> includeFolders;
  std::vector<std::string> compilerOptions;
  UnsavedFiles unsaved;
};

struct ListedKernel {
  /// With its namespaces, and without template arguments.
  std::string name;
  /// Each as the source declares it: "const float* x".
  std::vector<std::string> parameters;
  std::string file;
  int line = 0;
  /// The draft launches it.
  bool drafted = false;
};

struct DraftedExperiment {
  ExperimentFile file;
  std::vector<ListedKernel> kernels;
};

/// Whether it names source code (.cu, .cuh, .ptx, .cpp and the like) rather than an experiment.
bool isSourceFile(const std::filesystem::path& path);

/// The kernels that an experiment's source defines. Nothing is compiled.
std::vector<ListedKernel> listKernels(const Experiment& experiment, const UnsavedFiles& unsaved = {});

/// Reads a program, and writes down what it launches. None of its code is run, and nothing is compiled or saved.
/// Throws an InputError when the file cannot be read, or has no such kernel.
DraftedExperiment draftExperiment(const std::filesystem::path& source, const DraftOptions& options = {});

}  // namespace launchlab::experiment
