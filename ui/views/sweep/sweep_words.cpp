#include "ui/views/sweep/sweep_words.h"

#include <QStringList>

#include "core/engine/sweep/summary.h"
#include "ui/text.h"

namespace launchlab {
namespace {

QString failureName(engine::Status status, const engine::SweepResult& sweep) {
  switch (status) {
    case engine::Status::Rejected: return "Cannot launch";
    case engine::Status::Fault: return "Faulted";
    case engine::Status::Timeout: return "Timed out";
    case engine::Status::WrongResult: return sweep.baseline.empty() ? "Wrong output" : "Differing output";
    case engine::Status::Hazard: return "Has a hazard";
    case engine::Status::Invalid: return "Invalid";
    default: return "Not timed";
  }
}

/// An estimate has no noise.
QString withTheBest(const engine::SweepResult& sweep) {
  return sweep.origin.estimated ? " with the best" : " with the best within noise";
}

QString parameterText(const std::string& name, const experiment::Scalar& value) {
  return qt(name + " = " + experiment::formatScalar(value));
}

}  // namespace

QString timeText(double microseconds, bool estimated) { return (estimated ? "≈ " : "") + qt(formatTime(microseconds)); }

QString outcomeOf(const engine::SweepResult& sweep, size_t point) {
  const engine::SweepPoint& tried = sweep.points[point];
  if (!tried.microseconds)
    return failureName(tried.status, sweep) + (tried.reason.empty() ? "" : ": " + qt(tried.reason));
  QStringList parts;
  if (sweep.best == point)
    parts << "best";
  else if (tried.tiesWithBest)
    parts << "ties" + withTheBest(sweep);
  if (!tried.bottleneck.empty()) parts << "limited by " + qt(tried.bottleneck);
  if (tried.verified == engine::Verified::None) parts << "not verified";
  if (!parts.isEmpty()) return parts.join("; ");
  const QString extent = tried.verified == engine::Verified::Subset ? "partly " : "";
  return extent + (sweep.baseline.empty() ? "verified" : "the same as " + qt(sweep.baseline));
}

QString pointNote(const engine::SweepResult& sweep, size_t point) {
  const engine::SweepPoint& tried = sweep.points[point];
  QStringList lines{qt(engine::describePoint(sweep.axes, tried))};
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

QString sweepSummary(const engine::SweepResult& sweep) {
  const bool running = sweep.state == engine::SweepState::Running;
  if (!sweep.best) return running ? "No point has a time yet" : "No point worked. The table says why.";
  const engine::SweepPoint& best = sweep.points[*sweep.best];
  return QString("%1%2: %3 with %4%5")
      .arg(sweep.origin.estimated ? "Estimated best" : "Best",
           sweep.state == engine::SweepState::Finished ? "" : " so far",
           timeText(best.microseconds.value_or(0), sweep.origin.estimated), qt(engine::describePoint(sweep.axes, best)),
           best.bottleneck.empty() ? "" : ", limited by " + qt(best.bottleneck));
}

QString sweepTally(const engine::SweepResult& sweep) {
  uint64_t failed = 0;
  uint64_t ties = 0;
  for (size_t i = 0; i < sweep.points.size(); ++i) {
    if (!sweep.points[i].microseconds) ++failed;
    if (sweep.points[i].tiesWithBest && sweep.best != i) ++ties;
  }
  QString text = sweep.state == engine::SweepState::Finished
                     ? qt(counted(sweep.points.size(), "point"))
                     : commas(sweep.points.size()) + " of " + qt(counted(sweep.pointsInSpace, "point"));
  if (sweep.state == engine::SweepState::Stopped) text.prepend("Stopped after ");
  if (sweep.state == engine::SweepState::OutOfBudget) text.prepend("The budget ran out after ");
  if (const size_t gpus = engine::gpusOf(sweep).size(); gpus > 1) text += QString(" from %1 GPUs").arg(gpus);
  if (failed != 0) text += ", of which " + commas(failed) + " failed";
  if (ties != 0) text += "; " + commas(ties) + (ties == 1 ? " ties" : " tie") + withTheBest(sweep);
  return text + ".";
}

QString originText(const engine::SweepResult& sweep, bool namesParameters) {
  constexpr qsizetype mostNamed = 5;
  const engine::SweepOrigin& origin = sweep.origin;
  QStringList tools{origin.driver.empty() ? "" : "driver " + qt(origin.driver), qt(origin.compiler),
                    origin.cache == engine::CacheState::Cold ? "cold cache" : ""};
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
         qt(engine::describeTimedLaunches(sweep));
}

QString differenceText(const engine::SweepResult& other, const engine::SweepResult& sweep) {
  QStringList differing;
  for (const auto& [name, value] : other.parameters)
    if (const auto own = sweep.parameters.find(name); own != sweep.parameters.end() && own->second != value)
      differing << parameterText(name, value) + " against " + qt(experiment::formatScalar(own->second));
  const bool sameSource = other.origin.sourceHash == sweep.origin.sourceHash;
  if (differing.isEmpty()) return sameSource ? "Same source and size." : "Its source differs.";
  return (sameSource ? "Its size differs: " : "Its source and size differ: ") + differing.join(", ") + ".";
}

}  // namespace launchlab
