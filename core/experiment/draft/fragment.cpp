#include "core/experiment/draft/fragment.h"

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/experiment/draft/recording.h"

namespace launchlab::experiment {
namespace {

using namespace draft;

FragmentLaunch describe(const FoundLaunch& launch, const Recording& recording) {
  FragmentLaunch result{.kernel = launch.name[0].first, .optIn = launch.optIn};
  std::set<std::string> names;
  const auto valueOf = [&](const Term& term) {
    term.collectNames(names, names);
    return FragmentValue{term.isGuessed() ? std::nullopt : std::optional<uint64_t>(term.value()), term.text()};
  };
  for (size_t axis = 0; axis < 3; ++axis) {
    result.grid[axis] = valueOf(launch.grid[axis]);
    result.block[axis] = valueOf(launch.block[axis]);
  }
  result.shared = valueOf(launch.shared);
  for (const Parameter& parameter : recording.parameters)
    if (!parameter.doubt.empty() && names.contains(parameter.name)) result.unknownNames.push_back(parameter.name);
  return result;
}

bool usesMemory(const Function& function) {
  return anyPart(function.body, [](const Node& part) { return part.text.starts_with("cudaM"); });
}

}  // namespace

Fragment readFragment(std::string_view code, const GivenValues& given) {
  const bool launches = contains(code, "<<<");
  if (!launches && !contains(code, "cudaM")) return {};
  const std::unique_ptr<Unit> unit = parseUnit(preprocess({"the fragment", std::string(code)}, {}), true);
  constexpr size_t mostEntries = 40;
  std::vector<const Function*> entries{nullptr};
  for (const Function& function : std::views::reverse(unit->functions))
    if (!function.isOnDevice && entries.size() < mostEntries) entries.push_back(&function);
  std::ranges::stable_partition(entries, [](auto* f) { return f == nullptr || f->name == "main"; });
  Fragment found;
  bool hasReadMain = false;
  for (const Function* entry : entries) {
    const bool wantsLaunches = launches && found.launches.empty();
    // What main calls has been read with its true arguments.
    const bool wantsMemory = entry == nullptr || entry->name == "main" || (!hasReadMain && usesMemory(*entry));
    if (!wantsLaunches && !wantsMemory) continue;
    const Recording recording =
        readProgram(*unit, {.entry = entry, .forcesBranches = true, .isFragment = true, .given = given});
    std::set<std::string> seen;
    for (const FoundLaunch& launch : recording.launches)
      if (wantsLaunches && seen.insert(launch.written).second) found.launches.push_back(describe(launch, recording));
    for (const MemoryCall& call : recording.memoryCalls)
      if (std::ranges::count(found.memoryCalls, call) == 0) found.memoryCalls.push_back(call);
    hasReadMain = hasReadMain || (entry != nullptr && entry->name == "main" && !recording.memoryCalls.empty());
  }
  return found;
}

}  // namespace launchlab::experiment
