#pragma once

#include "core/engine/explain.h"

namespace launchlab::report {

std::string explanationAsText(const engine::Explanation& explanation);
std::string explanationAsJson(const engine::Explanation& explanation);

/// That of a mistake with memory, else Invalid when a launch or a card could not be read, else the worst launch's.
engine::Status statusOf(const engine::Explanation& explanation);

/// Of a launch whose numbers are all known. It has no full stop, and never promises that the launch will work.
std::string launchHeadline(const engine::PastedLaunch& launch, const engine::Explanation& explanation);

/// For allocations and copies with no finding.
inline constexpr const char* memoryShowsNoMistake =
    "No mistake shows in them. Sizes and pointers that the text leaves out were not judged.";

/// "Compute capability 8.6, 46 SMs, 7.8 GiB"
std::string describeCard(const cuda::Device& card);

/// What adding these cards, or removing that one, did.
std::string cardChangesAsJson(const std::vector<cuda::OwnCard>& added, const std::vector<std::string>& problems,
                              const std::string& removed);

}  // namespace launchlab::report
