#include "core/experiment/scope.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/contents.h"

namespace launchlab::experiment {
namespace {

constexpr size_t longestChain = 100;

/// Already names the innermost formula, which is the one to mend.
class PlacedError : public InputError {
 public:
  PlacedError(const Formula& formula, std::string_view cause)
      : InputError(fmt::format("{} = {}: {}", formula.place, formula.text(), cause)) {}
};

}  // namespace

Scope::Scope(const cuda::Device& device) {
  set("device.sms", static_cast<int64_t>(device.sms));
  set("device.threads_per_sm", static_cast<int64_t>(device.limits.threadsPerSm));
}

void Scope::define(const std::string& name, const Formula& formula) {
  m_formulas[name] = &formula;
  m_values.erase(name);
}

void Scope::define(const NamedFormulas& formulas) {
  for (const auto& [name, formula] : formulas) define(name, formula);
}

Scalar Scope::valueOf(const std::string& name) {
  if (const auto known = m_values.find(name); known != m_values.end()) return known->second;
  const auto formula = m_formulas.find(name);
  if (formula == m_formulas.end()) {
    std::vector<std::string> names = m_suggestions;
    if (std::count(names.begin(), names.end(), name) != 0)
      throw InputError(
          fmt::format("'{0}' is a buffer. It can only be an argument, as \"{0}\" or \"{0} + offset\".", name));
    if (m_defines.contains(name))
      throw InputError(fmt::format(
          "'{0}' is a define, which only the source sees. Make it a parameter: give {0} its value in [params], and "
          "write {0} = \"{0}\" in [defines].",
          name));
    for (const auto& more : {keysOf(m_formulas), keysOf(m_values)}) names.insert(names.end(), more.begin(), more.end());
    throw InputError(fmt::format("'{}' is not defined.{}", name, didYouMean(name, names)));
  }
  if (const auto first = std::find(m_beingWorkedOut.begin(), m_beingWorkedOut.end(), name);
      first != m_beingWorkedOut.end())
    throw InputError(
        fmt::format("it is part of a cycle: {} → {}.", joined({first, m_beingWorkedOut.end()}, " → "), name));
  if (m_beingWorkedOut.size() == longestChain)
    throw InputError(fmt::format("it ends a chain of more than {} parameters.", longestChain));
  m_beingWorkedOut.push_back(name);
  const Scalar value = scalar(*formula->second);
  m_beingWorkedOut.pop_back();
  return m_values[name] = value;
}

Scalar Scope::scalar(const Formula& formula) { return evaluate(formula, false); }

Scalar Scope::evaluate(const Formula& formula, bool wantsInteger) {
  if (formula.literal) return *formula.literal;
  try {
    if (const auto name = formula.expression->soleName()) return valueOf(*name);
    return formula.expression->evaluate([&](const std::string& name) {
      const Scalar value = valueOf(name);
      const std::optional<int64_t> whole = wholeNumber(value);
      // A float such as 1e6 can stand for its integer, except where a division would silently drop a fraction.
      if (whole && (std::holds_alternative<int64_t>(value) || wantsInteger || !contains(formula.text(), "/")))
        return *whole;
      throw InputError(fmt::format("'{}' is a float, and expressions work on integers.{}", name,
                                   whole ? fmt::format(" Write it as {}.", *whole) : ""));
    });
  } catch (const PlacedError&) {
    throw;
  } catch (const InputError& error) {
    throw PlacedError(formula, error.what());
  }
}

int64_t Scope::integer(const Formula& formula) {
  const std::optional<int64_t> value = wholeNumber(evaluate(formula, true));
  if (!value) throw PlacedError(formula, "it must be an integer.");
  return *value;
}

uint64_t Scope::size(const Formula& formula) {
  const int64_t value = integer(formula);
  if (value < 0) throw PlacedError(formula, fmt::format("it comes to {}, and cannot be negative.", value));
  return value;
}

std::set<std::string> withDependencies(const Experiment& experiment, std::vector<std::string> names) {
  std::set<std::string> found;
  while (!names.empty()) {
    const std::string name = std::move(names.back());
    names.pop_back();
    const Formula* formula = findFormula(experiment.params, name);
    if (formula == nullptr || !found.insert(name).second) continue;
    for (std::string& used : formula->names()) names.push_back(std::move(used));
  }
  return found;
}

}  // namespace launchlab::experiment
