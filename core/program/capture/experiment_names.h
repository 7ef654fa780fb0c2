#pragma once

#include <map>
#include <set>

#include "core/experiment/plan.h"

namespace launchlab::program::capture {

/// The names of an experiment that is being written. Its parameters and its buffers must all differ.
class ExperimentNames {
 public:
  /// The name that it got, which is `wanted` unless that has another value.
  std::string parameter(const std::string& wanted, const experiment::Scalar& value);
  /// A parameter that is also a macro of the source.
  std::string define(const std::string& macro, const experiment::Scalar& value);
  /// Any text gives a name.
  std::string buffer(const std::string& wanted);

  /// Nothing for any other name.
  [[nodiscard]] std::optional<int64_t> integerNamed(const std::string& name) const;
  /// [params] and [defines].
  [[nodiscard]] std::string tables() const;

 private:
  std::string unique(const std::string& wanted);

  std::vector<std::pair<std::string, experiment::Scalar>> m_parameters;
  /// What each parameter was meant to be called.
  std::map<std::string, std::string> m_firstNames;
  std::map<std::string, std::string> m_defines;
  std::set<std::string> m_taken{"", "null", "NULL", "nullptr", "iteration", "min", "max", "ceil_div"};
  std::map<std::string, int> m_repeats;
};

}  // namespace launchlab::program::capture
