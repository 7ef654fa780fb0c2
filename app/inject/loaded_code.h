#pragma once

#include <optional>
#include <set>
#include <string>

#include "app/inject/cupti_abi.h"
#include "app/inject/roles.h"

// Remembers the device code that a program loads, since the driver does not give it back.
namespace launchlab::inject {

struct LoadedCode {
  std::string image;
  /// The program or library that it is part of; empty for code that was made while the program ran.
  std::string owner;
};

/// After a call that loaded a module or a library.
void noteLoad(Role role, const cupti::LoadCode& load);
void noteUnload(const void* handle);
/// Each cubin as the driver unpacks or compiles it. Only those that mention `word` are read.
void noteCubin(std::string_view cubin, std::string_view word);

/// `handle` is what the program launched: the function, or its CUkernel.
std::optional<LoadedCode> codeOf(CUfunction function, CUfunction handle, const char* symbol);
/// The symbols of the variables in the cubins that were noted.
std::set<std::string> variablesNoted();

}  // namespace launchlab::inject
