#pragma once

#include <map>

#include "core/base/dim3.h"
#include "core/sim/ptx/cursor.h"

namespace launchlab::sim::ptx {

struct Variable {
  std::string_view name;
  /// Without their dots: "global", "f32".
  std::string_view space;
  std::string_view type;
  uint64_t alignment = 1;
  /// Zero for an array of unstated size.
  uint64_t bytes = 0;
  bool isArray = false;
  /// A kernel's parameter that is marked .ptr.
  bool isPointer = false;
  Tokens initializer;
};

struct Function {
  std::string_view name;
  bool isKernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  /// From .maxntid, .reqntid and .reqnctapercluster.
  std::optional<Dim3> largestBlock;
  std::optional<Dim3> requiredBlock;
  std::optional<Dim3> requiredCluster;
  Tokens body;
  /// From .maxclusterrank, .explicitcluster and .blocksareclusters.
  uint64_t largestCluster = 0;
  bool needsCluster = false;
  bool gridCountsClusters = false;
};

/// The declarations of a PTX file. Functions' bodies are left as tokens.
class Module {
 public:
  explicit Module(std::string text);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  /// Only those with a body.
  [[nodiscard]] const std::map<std::string_view, Function>& functions() const { return m_functions; }
  [[nodiscard]] const std::map<std::string_view, Variable>& variables() const { return m_variables; }

  /// The source files that .loc directives refer to.
  [[nodiscard]] const std::map<uint64_t, std::string_view>& files() const { return m_files; }

  /// The architecture that .target names, such as "sm_90a".
  [[nodiscard]] std::string_view target() const { return m_target; }

  /// What follows one of its tokens on the same line, comments included.
  [[nodiscard]] std::string_view textAfter(const Token& token) const;

 private:
  void parseDirective(Cursor& cursor);

  std::string m_text;
  std::vector<Token> m_tokens;
  std::string_view m_target;
  std::map<std::string_view, Function> m_functions;
  std::map<std::string_view, Variable> m_variables;
  std::map<uint64_t, std::string_view> m_files;
};

/// Reads ".shared .align 4 .b8 name[64]", up to any initializer.
Variable parseVariable(Cursor& cursor);

/// The size of a type such as "f32" or "bf16x2"; zero for other words.
uint64_t typeBytes(std::string_view type);

}  // namespace launchlab::sim::ptx
