#pragma once

#include <dlfcn.h>

/// Defines one of libc's functions to do something first.
// NOLINTBEGIN(bugprone-macro-parentheses): they are lists
#define WRAP(Result, name, parameters, arguments, announcement)                                \
  extern "C" Result wrap##name parameters __asm__(#name);                                      \
  Result wrap##name parameters {                                                               \
    static const auto next = reinterpret_cast<decltype(&wrap##name)>(dlsym(RTLD_NEXT, #name)); \
    announcement;                                                                              \
    return next arguments;                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
