#pragma once

#include <cstdint>
#include <string_view>

// How a watched program hands one launch to launchlab. It is not a stored format: both sides come from one build.
namespace launchlab::program::capture_files {

/// The folder to fill, the kernel as the user names it, and which of a process's launches of it to take, from 1.
inline constexpr const char* folderVariable = "LAUNCHLAB_CAPTURE_FOLDER";
inline constexpr const char* kernelVariable = "LAUNCHLAB_CAPTURE_KERNEL";
inline constexpr const char* visitVariable = "LAUNCHLAB_CAPTURE_VISIT";

inline constexpr uint64_t mostBytes = uint64_t{4} << 30;

/// The process that makes this one has the launch.
inline constexpr const char* symbol = "symbol";
/// Why it could not be taken, as a sentence.
inline constexpr const char* problem = "problem";
/// As it was given to the driver: a fat binary, a cubin or PTX.
inline constexpr const char* code = "code";
/// The path of the program or library that holds the code, if one does.
inline constexpr const char* owner = "owner";
/// TRITON_CACHE_DIR, which a program may set for itself.
inline constexpr const char* tritonCache = "triton-cache";
/// The launch's place in the recording. It is written last.
inline constexpr const char* row = "row";
/// It is there when the kernel ended without a fault.
inline constexpr const char* finished = "finished";

/// Followed by the parameter's position.
inline constexpr std::string_view argument = "argument-";
/// Followed by an address in decimal: the memory there before and after the launch, and a variable's symbol.
inline constexpr std::string_view before = "before-";
inline constexpr std::string_view after = "after-";
inline constexpr std::string_view variable = "variable-";

}  // namespace launchlab::program::capture_files
