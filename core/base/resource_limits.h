#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

// docs/limits.md lists these with the others.

namespace launchlab::inline base {

struct FileLimit {
  /// "an experiment"
  std::string_view kind;
  uint64_t bytes = 0;
};

inline constexpr FileLimit experimentLimit{"an experiment", uint64_t{64} << 20};
inline constexpr FileLimit textLimit{"a story, a card or a pasted text", uint64_t{16} << 20};
/// Also for a source and its headers together.
inline constexpr FileLimit sourceLimit{"source code", uint64_t{64} << 20};
inline constexpr FileLimit traceLimit{"a trace", uint64_t{256} << 20};
inline constexpr FileLimit savedSweepLimit{"a saved sweep", uint64_t{2} << 30};
inline constexpr FileLimit dataLimit{"a data file", uint64_t{64} << 30};

/// Throws an InputError that names the file and the cause. One that is too large is refused before it is read.
std::string readFile(const std::filesystem::path& path, const FileLimit& limit);

/// What this process could still take, within its container's or job's share. LAUNCHLAB_MEMORY_MIB replaces it.
uint64_t freeHostMemory();

/// What it has taken.
uint64_t residentMemory();

/// Throws an UnsupportedError that starts with `what`. Linux would grant the memory, and kill whoever touched it.
void requireHostMemory(uint64_t bytes, std::string_view what);

}  // namespace launchlab::inline base
