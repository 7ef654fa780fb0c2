#include "core/engine/worker/hosts.h"

#include <fmt/core.h>

#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab::engine {
namespace {

constexpr size_t mostNodes = 1024;

[[noreturn]] void refuseNodeList(std::string_view list, std::string_view cause) {
  throw InputError(fmt::format("SLURM_JOB_NODELIST: '{}' {}.", list, cause));
}

void requireFewNodes(uint64_t count, std::string_view list) {
  if (count > mostNodes) refuseNodeList(list, fmt::format("has more than {} nodes, which is the limit", mostNodes));
}

/// "08-10,12" is 08, 09, 10 and 12.
std::vector<std::string> numbersIn(std::string_view ranges, std::string_view list) {
  std::vector<std::string> numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const size_t dash = range.find('-');
    const std::string_view lowest = range.substr(0, dash);
    const auto first = parseNumber<uint32_t>(lowest);
    const auto last = dash == notFound ? first : parseNumber<uint32_t>(range.substr(dash + 1));
    if (!first || !last || *first > *last) refuseNodeList(list, "has a range that is not like [1-4]");
    requireFewNodes(numbers.size() + 1 + (*last - *first), list);
    for (uint64_t number = *first; number <= *last; ++number)
      numbers.push_back(fmt::format("{:0{}}", number, lowest.size()));
  }
  if (numbers.empty()) refuseNodeList(list, "has an empty range");
  return numbers;
}

}  // namespace

std::vector<std::string> expandNodeList(std::string_view list) {
  std::vector<std::string> nodes;
  std::vector<std::string> stems{""};
  for (size_t at = 0; at <= list.size(); ++at) {
    if (at == list.size() || list[at] == ',') {
      if (stems[0].empty()) refuseNodeList(list, "has an empty name");
      nodes.insert(nodes.end(), stems.begin(), stems.end());
      requireFewNodes(nodes.size(), list);
      stems = {""};
    } else if (list[at] == '[') {
      const size_t close = list.find(']', at);
      if (close == notFound) refuseNodeList(list, "has a '[' without its ']'");
      const std::vector<std::string> numbers = numbersIn(list.substr(at + 1, close - at - 1), list);
      requireFewNodes(stems.size() * numbers.size(), list);
      for (const std::string& stem : std::exchange(stems, {}))
        for (const std::string& number : numbers) stems.push_back(stem + number);
      at = close;
    } else {
      for (std::string& stem : stems) stem += list[at];
    }
  }
  return nodes;
}

}  // namespace launchlab::engine
