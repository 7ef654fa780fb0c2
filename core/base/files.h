#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace launchlab::inline base {

/// Throws an InputError that names the file and the cause.
std::string readFile(const std::filesystem::path& path);

/// Readers see the old contents or the new, never a part. Missing folders are made.
void writeFileAtomically(const std::filesystem::path& path, std::string_view contents);

/// The folder of the running program.
std::filesystem::path programDirectory();
/// share/launchlab beside it, which holds the samples.
std::filesystem::path resourceDirectory();
/// launchlab's folder under an XDG variable, or else under `inHome`, such as ".config". Empty when there is no home.
std::filesystem::path userDirectory(const char* variable, std::string_view inHome);
/// Holds only what can be made again.
std::filesystem::path cacheDirectory();

/// Relative folders on the PATH are passed over, since the current one may hold a stranger's files.
std::optional<std::filesystem::path> findOnPath(std::string_view program);

/// Empty when the variable is not set.
std::string environmentVariable(const char* name);

/// 32 hexadecimal digits that identify the contents. Not for security.
std::string contentHash(std::string_view contents);

/// One spelling for a file however it was reached, also when it does not exist.
std::string canonicalName(const std::filesystem::path& path);

}  // namespace launchlab::inline base
