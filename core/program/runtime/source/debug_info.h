#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <string>
#include <vector>

#include "core/engine/run/access_log.h"

namespace launchlab::runtime {

/// Where an instruction is, in one function.
struct SourceFrame {
  std::string function;
  engine::SourceLine place;
  /// The blocks around it, from the innermost to the function, and then its compilation unit.
  std::vector<Dwarf_Die> scopes;
};

/// Calls `visit` with each entry directly under this one.
template <class Visit>
void forEachChild(Dwarf_Die parent, const Visit& visit) {
  Dwarf_Die child;
  for (int ended = dwarf_child(&parent, &child); ended == 0; ended = dwarf_siblingof(&child, &child)) visit(child);
}

inline std::string_view nameOfEntry(Dwarf_Die entry) {
  const char* name = dwarf_diename(&entry);
  return name != nullptr ? name : "";
}

/// The DWARF of this process's own program and libraries, each read when first asked about.
class DebugInfo {
 public:
  /// The function that holds the instruction comes last, after those that were inlined into it. Empty without debug
  /// information, and for installed libraries.
  std::vector<SourceFrame> framesAt(uintptr_t address);

 private:
  struct Module {
    Dwarf* dwarf = nullptr;
    /// By unit, and then by where each stretch of a function starts.
    std::map<Dwarf_Off, std::map<Dwarf_Addr, Dwarf_Die>> functions;
  };

  /// By the address that it was loaded at.
  std::map<uintptr_t, Module> m_modules;
};

}  // namespace launchlab::runtime
