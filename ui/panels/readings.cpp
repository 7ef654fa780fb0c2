#include "ui/panels/readings.h"

#include "core/base/text.h"
#include "core/report/block_needs.h"
#include "core/report/verdict.h"
#include "ui/findings.h"
#include "ui/text.h"

namespace launchlab {
namespace {

Reading amountOf(uint64_t value, uint64_t limit, const QString& unit) {
  return {Mark::Good, QString("%1 of %2 %3").arg(commas(value), commas(limit), unit), static_cast<double>(value),
          static_cast<double>(limit)};
}

class Reader {
 public:
  Reader(const LiveCheck& check, const experiment::CheckedLaunch& checked)
      : m_check(check), m_checked(checked), m_launch{checked.config, checked.facts, &check.setup().device} {}

  /// The amounts that the programmer asked for, with no word of limits.
  [[nodiscard]] Readings amounts() const {
    const auto plain = [](const std::string& text) { return Reading{Mark::None, qt(text)}; };
    return {plain(counted(m_launch.threads(), "thread")),
            plain(counted(volume(m_launch.config.grid), "block")),
            plain(counted(m_launch.sharedBytes(), "byte")),
            plain("hidden"),
            plain("hidden"),
            plain(formatBytes(m_check.plan()->deviceBytes()))};
  }

  [[nodiscard]] Reading block() const {
    const uint64_t bounds = m_launch.facts.maxThreads != 0 ? m_launch.facts.maxThreads : saturated;
    const uint64_t limit = std::min(m_launch.limits().threadsPerBlock, bounds);
    const Reading reading = axisOver(m_launch.config.block, m_launch.limits().block, m_launch.threads() <= limit)
                                .value_or(amountOf(m_launch.threads(), limit, "threads"));
    return withFinding(
        reading, {FindingKind::BlockThreads, FindingKind::BlockDim, FindingKind::LaunchBounds,
                  FindingKind::RequiredBlock, m_launch.threads() == 0 ? FindingKind::ZeroDim : FindingKind::None});
  }

  [[nodiscard]] Reading grid() const {
    const uint64_t blocks = volume(m_launch.config.grid);
    const uint64_t widest = m_launch.limits().grid[0];
    const QString within =
        qt(counted(blocks, "block")) + "; x limit " + (widest == INT32_MAX ? "2³¹−1" : commas(widest));
    Reading reading =
        axisOver(m_launch.config.grid, m_launch.limits().grid, true).value_or(Reading{Mark::Good, within});
    if (const Finding* cooperative = find({FindingKind::Cooperative}))
      reading = amountOf(blocks, *cooperative->limit, "resident blocks");
    return withFinding(reading, {FindingKind::GridDim, FindingKind::Cluster, FindingKind::Cooperative,
                                 blocks == 0 ? FindingKind::ZeroDim : FindingKind::None});
  }

  [[nodiscard]] Reading shared() const {
    const Finding* overCard = find({FindingKind::SharedLimit});
    Reading reading = overCard != nullptr ? amountOf(*overCard->value, *overCard->limit, "bytes")
                                          : amountOf(m_launch.sharedBytes(), m_launch.sharedAllowed(), "bytes");
    if (const uint64_t fixed = m_launch.facts.staticShared; fixed != 0)
      reading.text.replace(" bytes",
                           fixed == m_launch.sharedBytes() ? " bytes, static" : "; " + commas(fixed) + " static");
    return withFinding(reading, {FindingKind::SharedLimit, FindingKind::SharedOptIn});
  }

  [[nodiscard]] Reading registers() const {
    const cuda::KernelFacts& facts = m_launch.facts;
    if (facts.registers == 0) return unknown();
    const uint64_t allowed = cuda::threadsAllowedByRegisters(facts, *m_launch.device);
    const uint64_t used = report::registersOfBlock(m_launch);
    Reading reading = amountOf(used, m_launch.limits().registersPerBlock, "");
    reading.text = QString("%1%2 each, %3")
                       .arg(facts.registersEstimated ? "about " : "")
                       .arg(facts.registers)
                       .arg(reading.text.trimmed());
    reading.detail = QString(
                         "%1 registers a thread%2, enough for blocks of up to %3 threads. The block's total is "
                         "rounded up, as the GPU hands them out.")
                         .arg(facts.registers)
                         .arg(facts.registersEstimated ? " (an estimate)" : "", commas(allowed));
    if (used > m_launch.limits().registersPerBlock)
      reading.mark = Mark::None;  // unless a finding says more, the block is at fault
    return withFinding(reading, {FindingKind::Registers, FindingKind::Spills});
  }

  [[nodiscard]] Reading occupancy() const {
    if (!m_check.program()) return unknown();
    const cuda::Occupancy& occupancy = m_checked.occupancy;
    if (occupancy.blocksPerSm == 0) return {Mark::None, "no block fits"};
    const QString limit =
        occupancy.fraction < 1 ? ", set by " + qt(occupancy.limitedBy().front()).remove(" memory") : " of warp slots";
    return {Mark::Info,
            QString("%1%2%")
                    .arg(m_launch.facts.registersEstimated ? "about " : "")
                    .arg(occupancy.fraction * 100, 0, 'f', 0) +
                limit,
            occupancy.fraction, 1, qt(report::describeOccupancy(m_checked))};
  }

  [[nodiscard]] Reading memory() const {
    const uint64_t bytes = m_check.plan()->deviceBytes();
    const uint64_t limit = m_launch.device->memoryBytes;
    Reading reading{Mark::Good, qt(formatBytes(bytes) + " of " + formatBytes(limit)), static_cast<double>(bytes),
                    static_cast<double>(limit)};
    if (const Finding* copy = find({FindingKind::HostOverrun, FindingKind::CopySize}))
      reading = {Mark::Good, qt("copies " + formatBytes(*copy->value) + "; holds " + formatBytes(*copy->limit)),
                 static_cast<double>(*copy->value), static_cast<double>(*copy->limit)};
    if (find({FindingKind::CopyPointer}) != nullptr) reading = {Mark::Good, "a host address is passed"};
    return withFinding(reading, {FindingKind::DeviceMemory, FindingKind::HostOverrun, FindingKind::CopySize,
                                 FindingKind::CopyPointer});
  }

 private:
  [[nodiscard]] Reading unknown() const {
    return m_check.isCompiling() ? Reading{Mark::Waiting, "waiting for the compiler"}
                                 : Reading{Mark::None, "not known"};
  }

  static std::optional<Reading> axisOver(const Dim3& size, const Dim3& limit, bool worthSaying) {
    for (size_t axis = 0; axis < 3 && worthSaying; ++axis) {
      const QString name(axisNames[axis]);
      if (size[axis] == 0) return Reading{Mark::Bad, name + " is 0; it must be at least 1"};
      if (size[axis] > limit[axis])
        return Reading{Mark::Bad, QString("%1 is %2; limit %3").arg(name, commas(size[axis]), commas(limit[axis])),
                       static_cast<double>(size[axis]), static_cast<double>(limit[axis])};
    }
    return std::nullopt;
  }

  [[nodiscard]] const Finding* find(std::initializer_list<FindingKind> kinds) const {
    for (const Finding& finding : m_check.prediction().findings)
      if (finding.launch.value_or(m_checked.index) == m_checked.index && isOneOf(finding.kind, kinds)) return &finding;
    return nullptr;
  }

  [[nodiscard]] Reading withFinding(Reading reading, std::initializer_list<FindingKind> kinds) const {
    if (const Finding* finding = find(kinds)) {
      reading.mark = markOf(finding->severity);
      reading.detail = qt(finding->message);
    }
    return reading;
  }

  const LiveCheck& m_check;
  const experiment::CheckedLaunch& m_checked;
  cuda::LaunchOnCard m_launch;
};

}  // namespace

Readings takeReadings(const Subject& subject) {
  if (subject.selection.launch() == nullptr) return {};
  const Reader reader(subject.check, *subject.selection.launch());
  if (subject.verdict.hidesDiagnosis()) return reader.amounts();
  return {reader.block(), reader.grid(), reader.shared(), reader.registers(), reader.occupancy(), reader.memory()};
}

}  // namespace launchlab
