#include "core/report/coverage.h"

#include <algorithm>
#include <cmath>

namespace launchlab::report {
namespace {

/// Zero when the grid is just the data's size, and larger the further it is from that.
double misfit(const Coverage& coverage) {
  double total = 0;
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t perBlock = std::max<uint64_t>(coverage.perBlock[axis], 1);
    const uint64_t data = std::max<uint64_t>(coverage.data[axis], 1);
    const double reach = std::max(static_cast<double>(coverage.grid[axis]), 0.5) * static_cast<double>(perBlock);
    // A grid that is the quotient, rounded either way, was very likely worked out from this size.
    const bool isQuotient = coverage.grid[axis] == ceilDiv(data, perBlock) || coverage.grid[axis] == data / perBlock;
    total += std::abs(std::log(reach / static_cast<double>(data))) * (isQuotient ? 0.25 : 1);
  }
  // One block fits any buffer of one element, which says nothing.
  const double triviality = volume(coverage.data) <= 1 ? 2 : 0;
  return total + triviality + (0.01 * static_cast<int>(coverage.mapping));
}

Dim3 extentsOf(const experiment::Shape& shape) {
  Dim3 extents{1, 1, 1};
  for (size_t inner = 0; inner < shape.size(); ++inner) {
    uint64_t& extent = extents.at(std::min<size_t>(inner, 2));
    extent = saturatingMultiply(extent, shape[shape.size() - 1 - inner]);
  }
  return extents;
}

}  // namespace

const char* nameOf(Mapping mapping) {
  constexpr std::array names{"a thread for each element", "a thread for each row", "a block for each element",
                             "a block for each row"};
  return names.at(static_cast<size_t>(mapping));
}

std::vector<Mapping> mappingsFor(const experiment::BufferPlan& buffer) {
  if (buffer.shape.size() < 2) return {Mapping::ThreadPerElement, Mapping::BlockPerElement};
  return {Mapping::ThreadPerElement, Mapping::ThreadPerRow, Mapping::BlockPerElement, Mapping::BlockPerRow};
}

Dim3 Coverage::reach() const {
  return {saturatingMultiply(grid[0], perBlock[0]), saturatingMultiply(grid[1], perBlock[1]),
          saturatingMultiply(grid[2], perBlock[2])};
}

uint64_t Coverage::covered() const {
  const Dim3 far = reach();
  return volume({std::min(far[0], data[0]), std::min(far[1], data[1]), std::min(far[2], data[2])});
}

uint64_t Coverage::overhang() const { return volume(reach()) == saturated ? saturated : volume(reach()) - covered(); }

Coverage coverageOf(const experiment::BufferPlan& buffer, const LaunchConfig& config, Mapping mapping) {
  Coverage shaped{buffer.name, mapping, extentsOf(buffer.shape), config.block, config.grid};
  if (shaped.byBlocks()) shaped.perBlock = {1, 1, 1};
  if (shaped.byRows() && !buffer.shape.empty()) shaped.data = {buffer.shape.front(), 1, 1};
  Coverage flat{
      buffer.name, mapping, {volume(shaped.data), 1, 1}, {volume(shaped.perBlock), 1, 1}, {volume(config.grid), 1, 1},
      true};
  if (axesUsed(shaped.reach()) == 1 || axesUsed(shaped.data) == 1) return flat;
  // A launch with several axes is taken to follow the data's, unless counting in one line fits far better.
  return volume(config.grid) != 0 && misfit(flat) + 1 < misfit(shaped) ? flat : shaped;
}

Coverage likeliestCoverage(const experiment::BufferPlan& buffer, const LaunchConfig& config) {
  Coverage best = coverageOf(buffer, config, Mapping::ThreadPerElement);
  for (const Mapping mapping : mappingsFor(buffer))
    if (Coverage other = coverageOf(buffer, config, mapping); misfit(other) < misfit(best)) best = std::move(other);
  return best;
}

std::optional<Coverage> likeliestCoverage(const experiment::Plan& plan, const experiment::LaunchPlan& launch,
                                          const LaunchConfig& config) {
  std::optional<Coverage> best;
  double least = 0;
  for (const std::string& name : launch.buffers()) {
    const experiment::BufferPlan& buffer = *plan.findBuffer(name);
    Coverage coverage = likeliestCoverage(buffer, config);
    // Threads usually follow the output.
    const bool isOutput = buffer.expect.kind != experiment::Expect::Kind::Nothing || !buffer.init.hasContents();
    if (const double score = misfit(coverage) + (isOutput ? 0 : 0.1); !best || score < least) {
      least = score;
      best = std::move(coverage);
    }
  }
  return best;
}

}  // namespace launchlab::report
