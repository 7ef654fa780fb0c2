#pragma once

#include <linux/filter.h>

#include <array>
#include <vector>

#include "core/program/confine/confined_run.h"

namespace launchlab::program {

/// Where a system call has a path among its arguments, and the descriptor that the path starts from (-1 for none).
struct PathArgument {
  std::string_view call;
  int folder;
  int path;
  FileUse use;
};

/// Those that are announced to `beforeFileUse`, besides open and openat, whose use depends on their flags.
inline constexpr std::array<PathArgument, 24> announcedPaths{{
    {"creat", -1, 0, FileUse::Overwrite},
    {"chdir", -1, 0, FileUse::Enter},
    {"rmdir", -1, 0, FileUse::Enter},
    {"mkdir", -1, 0, FileUse::MakeOrRemove},
    {"mkdirat", 0, 1, FileUse::MakeOrRemove},
    {"unlink", -1, 0, FileUse::MakeOrRemove},
    {"unlinkat", 0, 1, FileUse::MakeOrRemove},
    {"symlink", -1, 1, FileUse::MakeOrRemove},
    {"symlinkat", 1, 2, FileUse::MakeOrRemove},
    {"rename", -1, 0, FileUse::Change},
    {"rename", -1, 1, FileUse::MakeOrRemove},
    {"renameat", 0, 1, FileUse::Change},
    {"renameat", 2, 3, FileUse::MakeOrRemove},
    {"renameat2", 0, 1, FileUse::Change},
    {"renameat2", 2, 3, FileUse::MakeOrRemove},
    {"stat", -1, 0, FileUse::Look},
    {"lstat", -1, 0, FileUse::Look},
    {"newfstatat", 0, 1, FileUse::Look},
    {"statx", 0, 1, FileUse::Look},
    {"access", -1, 0, FileUse::Look},
    {"faccessat", 0, 1, FileUse::Look},
    {"faccessat2", 0, 1, FileUse::Look},
    {"readlink", -1, 0, FileUse::Look},
    {"readlinkat", 0, 1, FileUse::Look},
}};

FileUse useOfOpening(uint64_t flags);

/// The seccomp program for a command. A call that it does not list fails as one that the kernel lacks, and those that
/// it cannot judge from their numbers alone wait for the CallReferee.
const std::vector<sock_filter>& callFilter(const ConfinedCommand& command);

}  // namespace launchlab::program
