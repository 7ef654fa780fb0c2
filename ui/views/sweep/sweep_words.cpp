#include "ui/views/sweep/sweep_words.h"

#include <QStringList>

#include "core/engine/sweep/summary.h"
#include "core/report/sweep_report.h"
#include "ui/text.h"

namespace launchlab {
namespace {

QString failureName(Status status, const SweepResult& sweep) {
  switch (status) {
    case Status::Rejected: return "Cannot launch";
    case Status::Fault: return "Faulted";
    case Status::Timeout: return "Timed out";
    case Status::WrongResult: return sweep.baseline.empty() ? "Wrong output" : "Differing output";
    case Status::Hazard: return "Has a hazard";
    case Status::Invalid: return "Invalid";
    default: return "Not timed";
  }
}

/// An estimate has no noise.
QString withTheBest(const SweepResult& sweep) {
  return sweep.origin.estimated ? " with the best" : " with the best within noise";
}

QString parameterText(const std::string& name, const Scalar& value) { return qt(name + " = " + formatScalar(value)); }

}  // namespace

QString timeText(double microseconds, bool estimated) { return (estimated ? "≈ " : "") + qt(formatTime(microseconds)); }

QString outcomeOf(const SweepResult& sweep, size_t point) {
  const SweepPoint& tried = sweep.points[point];
  if (!tried.microseconds)
    return failureName(tried.status, sweep) + (tried.reason.empty() ? "" : ": " + qt(tried.reason));
  QStringList parts;
  if (sweep.best == point)
    parts << "best";
  else if (tried.tiesWithBest)
    parts << "ties" + withTheBest(sweep);
  if (!tried.bottleneck.empty()) parts << "limited by " + qt(tried.bottleneck);
  if (tried.verified == Verified::None) parts << "not verified";
  if (!parts.isEmpty()) return parts.join("; ");
  const QString extent = tried.verified == Verified::Subset ? "partly " : "";
  return extent + (sweep.baseline.empty() ? "verified" : "the same as " + qt(sweep.baseline));
}

QString pointNote(const SweepResult& sweep, size_t point) {
  const SweepPoint& tried = sweep.points[point];
  QStringList lines{qt(describePoint(sweep.axes, tried))};
  if (!tried.kernel.empty()) lines << qt(launchAsCode(tried.kernel, {tried.grid, tried.block, tried.shared}));
  if (tried.microseconds) {
    lines << (sweep.origin.estimated ? "Estimated " : "Measured ") + qt(formatTime(*tried.microseconds));
    if (tried.samples > 1)
      lines.last() += QString(" (middle half %1 to %2)")
                          .arg(qt(formatTime(tried.lowerQuartile)), qt(formatTime(tried.upperQuartile)));
    if (tried.occupancy > 0)
      lines << QString("%1% occupancy, %2")
                   .arg(qRound(tried.occupancy * 100))
                   .arg(qt(counted(tried.registers, "register")));
  }
  if (!tried.gpu.empty()) lines << "On " + qt(tried.gpu);
  return (lines << outcomeOf(sweep, point)).join('\n');
}

QString sweepSummary(const SweepResult& sweep) {
  const bool running = sweep.state == SweepState::Running;
  if (!sweep.best) return running ? "No point has a time yet" : "No point worked. The table says why.";
  const SweepPoint& best = sweep.points[*sweep.best];
  return QString("%1%2: %3 with %4%5")
      .arg(sweep.origin.estimated ? "Estimated best" : "Best", sweep.state == SweepState::Finished ? "" : " so far",
           timeText(best.microseconds.value_or(0), sweep.origin.estimated), qt(describePoint(sweep.axes, best)),
           best.bottleneck.empty() ? "" : ", limited by " + qt(best.bottleneck));
}

QString sweepTally(const SweepResult& sweep) {
  uint64_t failed = 0;
  uint64_t ties = 0;
  for (size_t i = 0; i < sweep.points.size(); ++i) {
    if (!sweep.points[i].microseconds) ++failed;
    if (sweep.points[i].tiesWithBest && sweep.best != i) ++ties;
  }
  QString text = sweep.state == SweepState::Finished
                     ? qt(counted(sweep.points.size(), "point"))
                     : commas(sweep.points.size()) + " of " + qt(counted(sweep.pointsInSpace, "point"));
  if (sweep.state == SweepState::Stopped) text.prepend("Stopped after ");
  if (sweep.state == SweepState::OutOfBudget) text.prepend("The budget ran out after ");
  if (const size_t gpus = gpusOf(sweep).size(); gpus > 1) text += QString(" from %1 GPUs").arg(gpus);
  if (failed != 0) text += ", of which " + commas(failed) + " failed";
  if (ties != 0) text += "; " + commas(ties) + (ties == 1 ? " ties" : " tie") + withTheBest(sweep);
  return text + ".";
}

QString originText(const SweepResult& sweep, bool namesParameters) {
  constexpr qsizetype mostNamed = 5;
  const SweepOrigin& origin = sweep.origin;
  QStringList tools{origin.driver.empty() ? "" : "driver " + qt(origin.driver), qt(origin.compiler),
                    origin.cache == CacheState::Cold ? "cold cache" : ""};
  tools.removeAll("");
  QStringList size;
  for (const auto& [name, value] : sweep.parameters) size << parameterText(name, value);
  if (size.size() > mostNamed) size = size.first(mostNamed) << "…";
  return QString("%1 %2%3, at %4 size%5.")
             .arg(origin.estimated ? "Estimated for the" : "Measured on the", qt(origin.device),
                  tools.isEmpty() ? "" : " (" + tools.join(", ") + ")",
                  origin.simulatorSize ? "the simulator's small" : "full",
                  size.isEmpty() || !namesParameters ? "" : ": " + size.join(", "))
             .replace("….", "…") +
         qt(describeTimedLaunches(sweep));
}

QString differenceText(const SweepResult& other, const SweepResult& sweep) {
  QStringList differing;
  for (const auto& [name, value] : other.parameters)
    if (const auto own = sweep.parameters.find(name); own != sweep.parameters.end() && own->second != value)
      differing << parameterText(name, value) + " against " + qt(formatScalar(own->second));
  const bool sameSource = other.origin.sourceHash == sweep.origin.sourceHash;
  if (differing.isEmpty()) return sameSource ? "Same source and size." : "Its source differs.";
  return (sameSource ? "Its size differs: " : "Its source and size differ: ") + differing.join(", ") + ".";
}

}  // namespace launchlab
