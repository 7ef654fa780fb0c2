#include "core/base/finding_kind.h"

#include <vector>

#include "core/base/text.h"

namespace launchlab::inline base {
namespace {

/// In the order of the enumeration, from the empty name of None.
const std::vector<std::string>& findingKindNames() {
  static const std::vector<std::string_view> words = split(
      " architecture zero-dim block-dim block-threads grid-dim required-block launch-bounds cluster cooperative "
      "shared-limit shared-opt-in registers param-size local-memory device-memory copy-pointer host-pointer "
      "copy-size host-overrun unchecked-error refused device-pointer use-after-free missing-wait stream-race "
      "lost-printf shared-size memset-value pitch leak removed-call program-failed crash program-limit "
      "argument-type grid-rounded-down guessed partial-warp "
      "small-grid tail-wave spills out-of-bounds misaligned assert device-fault timeout shared-race global-race "
      "uninitialized-read barrier-divergence warp-mask mismatch unwritten-output short-grid prediction baseline "
      "rough-estimate constant-reference noisy-reference nan-reference",
      ' ');
  static const std::vector<std::string> names(words.begin(), words.end());
  return names;
}

}  // namespace

const std::string& nameOf(FindingKind kind) { return findingKindNames().at(static_cast<size_t>(kind)); }

FindingKind findingKindNamed(std::string_view name) {
  const std::vector<std::string>& names = findingKindNames();
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? FindingKind::None : static_cast<FindingKind>(found - names.begin());
}

}  // namespace launchlab::inline base
