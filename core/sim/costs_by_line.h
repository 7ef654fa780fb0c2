#pragma once

#include <map>
#include <utility>
#include <vector>

#include "core/sim/code.h"
#include "core/sim/line_cost.h"

namespace launchlab::sim {

inline LineCost& operator+=(LineCost& total, const LineCost& more) {
  for (const auto count : {&LineCost::instructions, &LineCost::lanes, &LineCost::sectors, &LineCost::idealSectors,
                           &LineCost::bankConflicts})
    total.*count += more.*count;
  return total;
}

/// Adds up the costs of several launches, whose kernels may share lines.
class CostsByLine {
 public:
  /// `costs` are by site.
  void add(const Code& code, const std::vector<LineCost>& costs) {
    for (size_t site = 1; site < costs.size(); ++site) {
      const auto& [file, line] = code.sites[site];
      if (costs[site].instructions != 0)
        m_lines.try_emplace({file, line}, LineCost{file, line}).first->second += costs[site];
    }
  }
  /// In order of file and line.
  std::vector<LineCost> take() {
    std::vector<LineCost> all;
    for (auto& [place, cost] : std::exchange(m_lines, {})) all.push_back(std::move(cost));
    return all;
  }

 private:
  std::map<std::pair<std::string, int>, LineCost> m_lines;
};

}  // namespace launchlab::sim
