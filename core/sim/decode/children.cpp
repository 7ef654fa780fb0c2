#include <algorithm>
#include <set>

#include "core/sim/decode/decoder.h"

namespace launchlab::sim {
namespace {

/// In its functions, or in the tables that they mention.
std::set<std::string_view> kernelsNamedBy(LoadedModule& module, const Code& code) {
  const auto& functions = module.ptx().functions();
  std::vector<ptx::Tokens> texts;
  for (const auto& [name, function] : functions)
    if (code.functions.contains(module.addressOf(name).value())) texts.push_back(function.body);
  for (const std::string& variable : code.variables) texts.push_back(module.ptx().variables().at(variable).initializer);
  std::set<std::string_view> kernels;
  for (const ptx::Tokens text : texts)
    for (const ptx::Token& token : text)
      if (const auto found = functions.find(token.text); found != functions.end() && found->second.isKernel)
        kernels.insert(found->first);
  return kernels;
}

void takeInChild(Code& root, const Code& child) {
  root.sites = child.sites;
  root.usesHeap = root.usesHeap || child.usesHeap;
  if (!root.clockSite) root.clockSite = child.clockSite;
  for (const std::string& variable : child.variables)
    if (std::ranges::count(root.variables, variable) == 0) root.variables.push_back(variable);
}

}  // namespace

void decodeKernel(LoadedModule& module, std::string_view kernel, Code& code, const StatementSink& decoded) {
  decodeAlone(module, kernel, code, decoded);
  for (std::vector<const Code*> unread{&code}; !unread.empty();) {
    const Code& parent = *unread.back();
    unread.pop_back();
    if (!parent.usesRuntime) continue;
    for (const std::string_view name : kernelsNamedBy(module, parent)) {
      std::shared_ptr<Code>& child = code.children[module.addressOf(name).value()];
      if (child) continue;
      child = std::make_shared<Code>();
      child->sites = code.sites;
      decodeAlone(module, name, *child, {});
      takeInChild(code, *child);
      unread.push_back(child.get());
    }
  }
  for (const auto& [address, child] : code.children) child->sites = code.sites;
}

}  // namespace launchlab::sim
