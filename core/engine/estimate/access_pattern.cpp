#include "core/engine/estimate/access_pattern.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace launchlab::estimate {

void sortIfNeeded(std::span<uint64_t> addresses) {
  if (!std::is_sorted(addresses.begin(), addresses.end())) std::sort(addresses.begin(), addresses.end());
}

unsigned deepestBank(std::span<const uint64_t> addresses, uint32_t bytes, bool countsRepeats) {
  const int shift = std::countr_zero(std::max(bytes, 4U));
  std::array<uint8_t, bankCount> depths{};
  uint8_t deepest = 1;
  uint64_t last = UINT64_MAX;
  for (const uint64_t at : addresses)
    if (std::exchange(last, at >> shift) != at >> shift || countsRepeats)
      deepest = std::max(deepest, ++depths[(at % lineBytes) >> shift]);
  return deepest;
}

unsigned mostRepeats(std::span<const uint64_t> sorted) {
  unsigned most = 1;
  for (size_t i = 1, run = 1; i < sorted.size(); ++i) {
    run = sorted[i] == sorted[i - 1] ? run + 1 : 1;
    most = std::max<unsigned>(most, run);
  }
  return most;
}

bool isScattered(std::span<const uint64_t> addresses, double span) {
  size_t jumps = 0;
  for (size_t i = 2; i < addresses.size(); ++i) {
    const uint64_t stride = addresses[i] - addresses[i - 1];
    const auto length = static_cast<double>(std::min(stride, -stride));
    jumps += stride != addresses[i - 1] - addresses[i - 2] && length > span ? 1 : 0;
  }
  return jumps * 2 > addresses.size();
}

}  // namespace launchlab::estimate
