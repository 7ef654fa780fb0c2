#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/program/build/toolchain.h"

namespace launchlab::program {

/// What a user's options ask of a whole program's build. Paths are as they were written.
struct BuildOptions {
  /// For nvcc as they are. None holds a character that its shell would read.
  std::vector<std::string> passed;
  /// "N=16" or "NDEBUG"
  std::vector<std::string> definitions;
  std::vector<std::string> includeFolders;
  std::vector<std::string> firstHeaders;
  std::vector<std::string> libraries;
  std::vector<std::string> libraryFolders;
  /// The sources and objects of a whole command line.
  std::vector<std::string> files;
  std::string arch;
  std::string code;
  std::vector<std::string> gencodes;
  bool allAreCuda = false;
  bool relocatable = false;
  bool debugsDevice = false;
};

/// Each item is one option or a whole command line. What names another machine's compiler, an output or a phase is
/// dropped. An option that could run a command is an InputError.
BuildOptions parseBuildOptions(const std::vector<std::string>& items);

/// Whether nvcc's shell leaves it as it is, and nvcc does not part it.
bool isSafeForNvcc(std::string_view word);

struct BuildTarget {
  /// What __CUDA_ARCH__ follows.
  int architecture = 0;
  /// As -gencode takes it.
  std::string gencode;
  /// For the user, when their options name code that this nvcc cannot make.
  std::string note;
};

/// Only the code that this card would take, since each architecture is a compile of its own. When the options name
/// nothing that it runs, so does this. `ownFeatures` asks for sm_90a in place of sm_90, unless the options decide.
BuildTarget chooseTarget(const BuildOptions& options, const Nvcc& nvcc, int card, bool ownFeatures);

}  // namespace launchlab::program
