#include "core/engine/estimate/profiler.h"

#include <algorithm>
#include <cmath>

#include "core/base/memory_units.h"
#include "core/base/text.h"
#include "core/engine/estimate/constants.h"
#include "core/engine/estimate/suggestions.h"

namespace launchlab::engine::estimate {
namespace {

constexpr size_t mostLines = 12;
constexpr double leastShare = 0.005;
/// A part that is half as busy as the busiest is blamed for a sixteenth as much.
constexpr double blamePower = 4;

/// What a block, or a line, asks of a part.
double demandOn(GpuPart part, std::span<const double> counts) {
  switch (part) {
    case GpuPart::Memory: return counts[NewBytes] + counts[LocalRead] + counts[LocalWritten];
    case GpuPart::L2: return counts[L2Load];
    case GpuPart::L1: return counts[LoadStore];
    case GpuPart::Issue: return counts[Issue];
    case GpuPart::Integer: return counts[Integer];
    case GpuPart::Float32: return counts[Float32];
    case GpuPart::Float64: return counts[Float64];
    case GpuPart::Special: return counts[Special];
    default: return counts[Tensor];
  }
}

double fractionOf(double part, double whole) { return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0; }

/// The time is shared among the parts and the waiting, and each one's share among the lines that ask for it.
std::vector<CostlyLine> costlyLines(const Tally& block, const LaunchTime& time, const sim::Code& code) {
  const double waitingBlame = block[Waiting] > 0 ? std::pow(time.latencyMicroseconds, blamePower) : 0;
  const double contentionBlame = std::pow(time.contentionMicroseconds, blamePower);
  double allBlame = waitingBlame + contentionBlame;
  for (const double busy : time.busyMicroseconds) allBlame += std::pow(busy, blamePower);
  std::vector<CostlyLine> lines;
  for (size_t site = 1; site < block.sites.size(); ++site) {
    const Counts& own = block.sites[site];
    CostlyLine line{.file = code.sites[site].file, .line = code.sites[site].line};
    double largest = 0;
    const auto blame = [&](double amount, double ownPart, double whole, const char* cause) {
      const double share = fractionOf(amount, allBlame) * fractionOf(ownPart, whole);
      line.share += share;
      if (share > largest) line.cause = cause;
      largest = std::max(largest, share);
    };
    blame(waitingBlame, own[Waiting], block[Waiting], "latency");
    blame(contentionBlame, own[AtomicTurns], block[AtomicTurns], "atomic contention");
    for (size_t index = 0; index < gpuPartNames.size(); ++index) {
      const auto part = static_cast<GpuPart>(index);
      blame(std::pow(time.busyMicroseconds.at(index), blamePower), demandOn(part, own), demandOn(part, block.counts),
            causeIn(part, own));
    }
    if (line.share >= leastShare) lines.push_back(std::move(line));
  }
  std::ranges::stable_sort(lines, std::greater(), &CostlyLine::share);
  lines.resize(std::min(lines.size(), mostLines));
  return lines;
}

/// Floating-point work counts unless there is next to none: integers mostly work out addresses.
void chooseArithmetic(Profile& profile, const Tally& block, const cuda::Rates& rates, double blocks) {
  const double smClocks = rates.sms * rates.clockMhz;
  const double lanesIssued = std::max(rates.schedulers * sim::laneCount, rates.integerLanes);
  const double tensorRate = block[Tensor] > 0 ? block[TensorOperations] / block[Tensor] : 0;
  profile.operations = {block[IntegerOperations] * blocks, lanesIssued * smClocks};
  double nearest = profile.operations.amount / profile.operations.peakRate / 100;
  for (const auto& [part, counter, rate] : {std::tuple(GpuPart::Float32, Float32Operations, 2 * rates.fp32Lanes),
                                            std::tuple(GpuPart::Float64, Float64Operations, 2 * rates.fp64Lanes),
                                            std::tuple(GpuPart::Tensor, TensorOperations, tensorRate)}) {
    const Work work{block[counter] * blocks, std::round(rate * smClocks)};
    if (work.peakRate == 0 || work.amount / work.peakRate <= nearest) continue;
    nearest = work.amount / work.peakRate;
    profile.arithmetic = part;
    profile.operations = work;
  }
}

void forAmounts(Profile& total, const Profile& other, const auto& visit) {
  for (const auto member : {&Profile::microseconds, &Profile::sectors, &Profile::idealSectors, &Profile::bankConflicts,
                            &Profile::spillTraffic})
    visit(total.*member, other.*member);
  for (const auto member : {&Profile::operations, &Profile::memoryBytes, &Profile::l2Bytes})
    visit((total.*member).amount, (other.*member).amount);
  for (size_t part = 0; part < gpuPartNames.size(); ++part)
    visit(total.busyMicroseconds.at(part), other.busyMicroseconds.at(part));
}

}  // namespace

Profile profileOf(const SampledLaunch& sampled, const LoweredKernel& kernel) {
  const Tally& block = sampled.sample.mean;
  const cuda::Rates& rates = sampled.rates;
  const auto blocks = static_cast<double>(volume(sampled.launch.config.grid));
  const LaunchTime time = timeOf(sampled);
  Profile profile{
      .microseconds = time.microseconds,
      .bottleneck = time.bottleneck,
      .part = time.part,
      .busyMicroseconds = time.busyMicroseconds,
      .memoryBytes = {std::round(time.memoryBytes), std::round(rates.bandwidthGbPerSecond * 1000)},
      .l2Bytes = {std::round(block[L2Bytes] * blocks),
                  std::round(rates.l2BytesPerSmClock * rates.sms * rates.clockMhz)},
      .sectors = std::round(block[Sectors] * blocks),
      .idealSectors = std::round(block[IdealSectors] * blocks),
      .bankConflicts = std::round(block[BankConflicts] * blocks * rates.sharedBytesPerClock / (bankCount * bankBytes)),
      .spillTraffic = std::round(block[SpillBytes] * blocks),
      .lines = costlyLines(block, time, kernel.code),
      .suggestion = bestChange(sampled, kernel)};
  chooseArithmetic(profile, block, rates, blocks);
  // These two are told against the card's peak, without the model's allowance for what cannot be reached.
  profile.busyMicroseconds[static_cast<size_t>(GpuPart::Memory)] = time.memoryBytes / profile.memoryBytes.peakRate;
  profile.busyMicroseconds[static_cast<size_t>(GpuPart::Issue)] /= constants::issueCost;
  return profile;
}

Profile meanOf(const std::vector<std::pair<Profile, double>>& weighted, const std::string& bottleneck) {
  Profile mean = std::ranges::max(weighted, {}, [&](const auto& one) {
                   return std::pair(one.first.bottleneck == bottleneck, one.first.microseconds * one.second);
                 }).first;
  double weights = 0;
  for (const auto& [profile, weight] : weighted) weights += weight;
  if (weighted.size() == 1 || weights == 0) return mean;
  forAmounts(mean, mean, [](double& total, double /*own*/) { total = 0; });
  for (const auto& one : weighted)
    forAmounts(mean, one.first, [&](double& total, double amount) { total += amount * one.second / weights; });
  return mean;
}

void quoteLines(Profile& profile, const cuda::Sources& sources) {
  constexpr size_t mostQuoted = 200;
  for (CostlyLine& line : profile.lines) {
    const auto header = sources.headers.find(line.file);
    if (line.file != sources.path && header == sources.headers.end()) continue;
    const std::vector<std::string_view> texts = split(line.file == sources.path ? sources.text : header->second, '\n');
    if (line.line >= 1 && line.line <= std::ssize(texts))
      line.code = trimmed(texts[line.line - 1]).substr(0, mostQuoted);
  }
}

}  // namespace launchlab::engine::estimate
