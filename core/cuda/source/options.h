#pragma once

#include <string>
#include <vector>

#include "core/cuda/source/code_target.h"
#include "core/cuda/source/preprocessor.h"

namespace launchlab::cuda {

/// One option an item, each with its value: "-O3 -I", "dir" gives "-O3", "--include-path=dir". A -D becomes
/// --define-macro, since a request's -D is from [defines] and wins over the source.
std::vector<std::string> separateOptions(const std::vector<std::string>& pasted);

/// The folders that -I options name, as they are written.
std::vector<std::string> includeFoldersIn(const std::vector<std::string>& pasted);

/// The header that one of those options, -include, names. Empty for any other option.
std::string firstHeaderIn(const std::string& option);

struct CompilerOptions {
  std::vector<std::string> forNvrtc;
  /// Only known words and numbers, since nvcc hands its options to a shell.
  std::vector<std::string> forNvcc;
  source::Macros macros;
  std::vector<std::string> includeFolders;
  /// From -arch, -code and -gencode.
  CodeTargets targets;
  /// Such as "c++17".
  std::string standard = "c++17";
  bool allOnDevice = false;
};

/// Keeps what changes device code, and drops what is for the host or the linker. Any other option is an InputError,
/// since opening somebody's experiment must not write files or run commands.
CompilerOptions translateOptions(const std::vector<std::string>& options);

}  // namespace launchlab::cuda
