#include "core/engine/run/measure.h"

#include "core/base/stopwatch.h"

namespace launchlab::engine {

bool timedEnough(const experiment::Spread& totals, double seconds) {
  // A click should be answered in about a tenth of a second; slow kernels trade samples for time.
  if (totals.count >= 15 && seconds >= 0.01 && totals.relativeWidth() < 0.01) return true;
  if (totals.count >= 7 && seconds >= 0.06) return true;
  if (totals.count >= 3 && seconds >= 0.5) return true;
  return totals.count >= 500 || seconds >= 2;
}

bool trialTimedEnough(const Trial& trial, const experiment::Spread& totals, double seconds) {
  if (trial.samples != 0) return totals.count >= trial.samples;
  // Noise only ever adds time, so a point is judged by its quickest sample. One short sample may be all noise.
  const double behind = trial.best > 0 ? totals.least / trial.best : 0;
  if (behind > 1.5 && (totals.count >= 2 || totals.least - trial.best > 500)) return true;
  if (totals.count >= 3 && (behind > 1.1 || seconds >= 0.02)) return true;
  return totals.count >= 7 || seconds >= 0.5;
}

std::vector<Timing> measure(const std::function<std::vector<TimeSample>()>& pass, const std::vector<uint64_t>& counts,
                            const std::function<bool(const experiment::Spread&, double)>& enough) {
  std::vector<std::vector<TimeSample>> passes;
  std::vector<double> totals;
  const Stopwatch watch;
  do {
    passes.push_back(pass());
    totals.push_back(0);
    for (size_t launch = 0; launch < counts.size(); ++launch)
      totals.back() += passes.back()[launch].microseconds * static_cast<double>(counts[launch]);
  } while (!enough(experiment::spreadOf(totals), watch.seconds()));

  std::vector<Timing> timings(passes[0].size());
  for (size_t launch = 0; launch < timings.size(); ++launch) {
    Timing& timing = timings[launch];
    std::vector<double> steady;
    std::vector<double> throttled;
    for (const std::vector<TimeSample>& samples : passes) {
      (samples[launch].throttled ? throttled : steady).push_back(samples[launch].microseconds);
      timing.gated = timing.gated && samples[launch].gated;
    }
    timing.throttled = steady.empty();
    timing.spread = experiment::spreadOf(timing.throttled ? throttled : steady);
  }
  return timings;
}

}  // namespace launchlab::engine
