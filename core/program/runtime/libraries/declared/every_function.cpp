// Every function that CUDA's headers declare, so that no program fails to link or to load. The linker prefers a real
// definition to these weak ones. Those headers must stay out of this unit, since the signatures differ.
#include "core/program/runtime/libraries/lacking.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it is a declarator
#define LAUNCHLAB_DECLARED(name) \
  extern "C" __attribute__((weak)) void name() { launchlab::runtime::endForLackOf(#name, __builtin_return_address(0)); }
// NOLINTEND(bugprone-macro-parentheses)

#include "declared_functions.inc"
