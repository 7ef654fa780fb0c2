#pragma once

#include <set>

#include "core/sim/code.h"
#include "core/sim/decode/loaded_module.h"

namespace launchlab::sim {

/// Compilers write a byte outside ASCII in octal, and a backslash twice.
std::string unescapedFileName(std::string_view written);

/// Follows .loc directives, through inlined library code, to lines of the user's own files.
class SourceMap {
 public:
  SourceMap(const LoadedModule& module, Code& code);

  /// Takes the rest of a .loc line.
  void follow(ptx::Tokens directive);
  void beginFunction(ptx::Tokens body);
  /// A .ptx source is its own map, unless it was made from Python.
  uint32_t siteAt(int ptxLine);
  /// False where code has only taken its neighbour's line.
  [[nodiscard]] bool isOnOwnLine() const { return m_isOnOwnLine || isOfPtx(); }

 private:
  [[nodiscard]] bool isOfPtx() const { return !m_userFiles.empty() && m_userFiles[0].ends_with(".ptx"); }
  uint32_t siteOf(const std::string& file, int line);
  /// Null for a library's.
  const std::string* userFileOf(uint64_t number);
  /// For a line of the user's; zero otherwise.
  uint32_t siteOf(const Dim3& location);
  /// LLVM gives the calls that were inlined only in a comment: "standard.py:191:40 @[ kernels.py:25:33 ]".
  uint32_t siteInComment(std::string_view comment);

  const LoadedModule& m_module;
  Code& m_code;
  std::vector<std::string> m_userFiles;
  std::map<std::pair<std::string, int>, uint32_t> m_sites;
  std::map<uint64_t, const std::string*> m_files;
  /// By file, line and column.
  std::map<Dim3, uint32_t> m_locations;
  /// The inlined functions that only wrap an instruction, so that their callers' lines say more.
  std::set<std::string_view> m_wrappers;
  uint32_t m_current = 0;
  bool m_isOnOwnLine = false;
  /// The function's first location.
  std::optional<Dim3> m_head;
};

}  // namespace launchlab::sim
