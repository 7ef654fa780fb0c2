#include "core/report/block_needs.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/scope.h"
#include "core/sim/decode/loaded_module.h"
#include "core/sim/ptx/module.h"

namespace launchlab::report {
namespace {

void collectArrays(const sim::ptx::Module& module, std::string_view symbol, SharedParts& arrays) {
  std::set<std::string_view> seen{symbol};
  const auto add = [&](const sim::ptx::Variable& variable) {
    if (variable.space == "shared" && variable.bytes != 0)
      arrays.push_back({SharedPart::Kind::Static, sim::sourceNameOf(variable.name), variable.bytes});
  };
  for (std::vector<std::string_view> waiting{symbol}; !waiting.empty();) {
    const auto function = module.functions().find(waiting.back());
    waiting.pop_back();
    if (function == module.functions().end()) continue;
    for (sim::ptx::Cursor cursor(function->second.body); !cursor.done();) {
      if (cursor.peek() == ".shared") {
        const sim::ptx::Variable declared = sim::ptx::parseVariable(cursor);
        seen.insert(declared.name);
        add(declared);
        continue;
      }
      const std::string_view word = cursor.next();
      const auto variable = module.variables().find(word);
      if (variable != module.variables().end() && seen.insert(word).second) add(variable->second);
      if (module.functions().contains(word) && seen.insert(word).second) waiting.push_back(word);
    }
  }
}

/// Splits at each plus sign outside brackets, unless a weaker operator makes the whole something other than a sum.
std::vector<std::string> termsOf(const std::string& formula) {
  std::vector<std::string> terms(1);
  int depth = 0;
  for (const char letter : formula) {
    depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    if (depth == 0 && contains("?<>=|&", std::string_view(&letter, 1))) return {formula};
    if (depth == 0 && letter == '+')
      terms.emplace_back();
    else
      terms.back() += letter;
  }
  return terms;
}

experiment::Scope scopeOf(const experiment::Plan& plan, const cuda::LaunchOnCard& launch) {
  experiment::Scope scope(*launch.device);
  for (const auto& [name, value] : plan.parameters) scope.set(name, value);
  for (size_t axis = 0; axis < 3; ++axis) {
    scope.set(fmt::format("block.{}", axisNames[axis]), static_cast<int64_t>(launch.config.block[axis]));
    scope.set(fmt::format("grid.{}", axisNames[axis]), static_cast<int64_t>(launch.config.grid[axis]));
  }
  return scope;
}

}  // namespace

SharedParts staticSharedArrays(const std::string& ptx, const std::string& kernelSymbol) {
  SharedParts arrays;
  try {
    collectArrays(sim::ptx::Module(ptx), kernelSymbol, arrays);
  } catch (const InputError&) {
    return {};  // the compiler's total is then shown without names
  }
  return arrays;
}

SharedParts dynamicSharedTerms(const experiment::Experiment& experiment, const experiment::Plan& plan, int index,
                               const cuda::LaunchOnCard& launch) {
  const experiment::Formula* formula = &experiment.launches.at(index).shared;
  if (!formula->expression) return {{SharedPart::Kind::Dynamic, "dynamic", launch.config.shared}};
  SharedParts whole{{SharedPart::Kind::Dynamic, formula->text(), launch.config.shared}};
  if (const std::optional<std::string> name = formula->expression->soleName())
    if (const experiment::Formula* named = experiment::findFormula(experiment.params, *name)) formula = named;

  SharedParts terms;
  experiment::Scope scope = scopeOf(plan, launch);
  try {
    for (const std::string& term : termsOf(formula->text())) {
      const std::string_view name = parseNumber<int64_t>(trimmed(term)) ? "constant" : trimmed(term);
      terms.push_back(
          {SharedPart::Kind::Dynamic, std::string(name), scope.size({.expression = experiment::Expression(term)})});
    }
  } catch (const InputError&) {
    return whole;  // a term is negative, or depends on the iteration
  }
  return terms.size() > 1 && totalBytes(terms) == launch.config.shared ? terms : whole;
}

SharedParts sharedPartsOf(const cuda::LaunchOnCard& launch, const SharedParts& arrays, const SharedParts& terms) {
  const uint64_t compiled = launch.facts.staticShared;
  // The assembler may drop an array that the PTX still declares, and does not say which.
  SharedParts parts = totalBytes(arrays) <= compiled ? arrays : SharedParts{};
  parts.push_back(
      {SharedPart::Kind::Static, parts.empty() ? "static arrays" : "padding", compiled - totalBytes(parts)});
  if (launch.device->architecture < 20)
    parts.push_back({SharedPart::Kind::Static, "parameters", launch.facts.parameterBytes});
  parts.insert(parts.end(), terms.begin(), terms.end());
  parts.push_back({SharedPart::Kind::Reserve, "system reserve", launch.limits().sharedReserved});
  const uint64_t exact = totalBytes(parts);
  parts.push_back({SharedPart::Kind::Rounding, "rounding", roundUp(exact, launch.limits().sharedUnit) - exact});
  std::erase_if(parts, [](const SharedPart& part) { return part.bytes == 0; });
  return parts;
}

uint64_t totalBytes(const SharedParts& parts) {
  uint64_t total = 0;
  for (const SharedPart& part : parts) total = saturatingAdd(total, part.bytes);
  return total;
}

uint64_t registersOfBlock(const cuda::LaunchOnCard& launch) {
  const cuda::Limits& limits = launch.limits();
  const uint64_t each = cuda::registersOn(launch.facts, limits);
  const uint64_t warps = ceilDiv(launch.threads(), warpSize);
  if (launch.device->architecture < 20)
    return roundUp(saturatingMultiply(roundUp(warps, limits.warpGranularity), warpSize * each), limits.registerUnit);
  // A block is refused when its fullest partition overflows, as if all were that full.
  const bool refused = launch.threads() > cuda::threadsAllowedByRegisters(launch.facts, *launch.device);
  const uint64_t partitions = refused ? cuda::registerPartitions(*launch.device) : 1;
  return saturatingMultiply(roundUp(warpSize * each, limits.registerUnit), roundUp(warps, partitions));
}

}  // namespace launchlab::report
