#pragma once

#include <set>

#include "core/cuda/device/device.h"
#include "core/experiment/experiment.h"

namespace launchlab::experiment {

/// Works out formulas that may refer to one another in any order.
class Scope {
 public:
  explicit Scope(const cuda::Device& device);

  /// The formula must outlive the scope. A later definition replaces an earlier one.
  void define(const std::string& name, const Formula& formula);
  void define(const NamedFormulas& formulas);
  void set(const std::string& name, Scalar value) { m_values[name] = value; }
  /// A name that is no number, but may be what a misspelt one meant.
  void suggest(const std::string& name) { m_suggestions.push_back(name); }
  void noteDefine(const std::string& name) { m_defines.insert(name); }

  Scalar valueOf(const std::string& name);
  Scalar scalar(const Formula& formula);
  int64_t integer(const Formula& formula);
  /// Refuses a negative result.
  uint64_t size(const Formula& formula);

 private:
  Scalar evaluate(const Formula& formula, bool wantsInteger);

  std::map<std::string, const Formula*> m_formulas;
  Parameters m_values;
  std::vector<std::string> m_suggestions;
  std::set<std::string> m_defines;
  std::vector<std::string> m_beingWorkedOut;
};

/// `names` and every parameter that their formulas use, however indirectly.
std::set<std::string> withDependencies(const Experiment& experiment, std::vector<std::string> names);

}  // namespace launchlab::experiment
