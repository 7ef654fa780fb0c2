#include "core/engine/debug/debug_build.h"

#include <fmt/core.h>

#include <ranges>
#include <utility>

#include "core/base/text.h"
#include "core/cuda/source/lexer.h"
#include "core/engine/run/runner.h"

namespace launchlab::engine {
namespace {

using cuda::source::Token;

/// For each open brace, whether it is a function's body or inside one.
bool opensCode(std::span<const Token> before, const std::vector<bool>& open) {
  if (!open.empty() && open.back()) return true;
  for (const Token& token : std::views::reverse(before)) {
    if (token == ")") return true;
    if (isOneOf(token.text, {";", "{", "}", "namespace", "struct", "class"})) break;
  }
  return false;
}

/// Of a declaration that ends with its semicolon.
std::vector<std::string_view> namesDeclaredBy(std::span<const Token> declaration) {
  std::vector<std::string_view> names;
  int depth = 0;
  for (size_t at = 0; at + 1 < declaration.size(); ++at) {
    const Token& token = declaration[at];
    if (token == "(" || token == "[" || (token == "<" && names.empty())) ++depth;
    if (token == ")" || token == "]" || (token == ">" && names.empty())) --depth;
    if (depth == 0 && token.kind == Token::Kind::Name && isOneOf(declaration[at + 1].text, {"[", ",", ";"}))
      names.push_back(token.text);
  }
  return names;
}

}  // namespace

std::string withShapeHints(std::string_view source) {
  const cuda::source::Tokens tokens = cuda::source::tokenize(source);
  std::string hinted;
  const char* copied = source.data();
  std::vector<bool> open;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (*token == "{") open.push_back(opensCode({tokens.begin(), token}, open));
    if (*token == "}" && !open.empty()) open.pop_back();
    if (*token != "__shared__" || open.empty() || !open.back()) continue;
    const auto end = std::ranges::find(token, tokens.end(), ";", &Token::text);
    if (end == tokens.end()) break;
    hinted.append(std::exchange(copied, end->text.end()), end->text.end());
    for (const std::string_view name : namesDeclaredBy({token, end + 1}))
      hinted += fmt::format(" decltype(&{1}) {0}{1} = nullptr; (void){0}{1};", shapeHintPrefix, name);
    token = end;
  }
  return hinted.append(copied, source.end());
}

cuda::Program debugBuildOf(const Variant& variant) {
  cuda::Program usual = programOf(variant);
  if (cuda::isCompiledCode(variant.request.sources.path)) return usual;
  Variant plain{variant.request, variant.plan};
  plain.request.options.emplace_back("-G");
  Variant hinted = plain;
  hinted.request.sources.text = withShapeHints(hinted.request.sources.text);
  for (auto& [path, text] : hinted.request.sources.headers) text = withShapeHints(text);
  cuda::Program program;
  try {
    program = programOf(hinted);
  } catch (const InputError&) {
    program = programOf(plain);  // a hint may lie where a jump passes it
  }
  for (auto& [name, kernel] : program.kernels)
    if (const auto same = usual.kernels.find(name); same != usual.kernels.end()) kernel.facts = same->second.facts;
  // Frames are larger than in the build that would run.
  program.setsStackLimit = true;
  return program;
}

}  // namespace launchlab::engine
