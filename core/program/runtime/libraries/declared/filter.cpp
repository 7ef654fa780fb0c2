// Names for the linker. None of them runs, since the loader looks in the stand-in runtime first.

// NOLINTBEGIN(bugprone-macro-parentheses): it is a declarator
#define LAUNCHLAB_DECLARED(name) \
  extern "C" void name() { __builtin_trap(); }
// NOLINTEND(bugprone-macro-parentheses)

#include "declared_functions.inc"
