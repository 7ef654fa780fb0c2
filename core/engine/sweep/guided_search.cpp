// Bayesian optimisation: a Gaussian process models the times so far, and of some random points and some near the
// leaders, the one with the greatest expected improvement goes next.
#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <span>
#include <unordered_set>

#include "core/engine/sweep/gaussian_process.h"
#include "core/engine/sweep/lattice.h"
#include "core/engine/sweep/search.h"

namespace launchlab::engine {
namespace {

/// Until this many times are known, points are random.
constexpr size_t firstTrials = 5;

// These bound the work of one proposal, however long the sweep has run.
constexpr size_t modelledTrials = 64;
constexpr size_t leadersKept = 24;
constexpr size_t latestModelled = 24;
constexpr size_t pendingModelled = 32;
constexpr size_t randomCandidates = 64;
constexpr size_t nearCandidates = 128;
constexpr size_t drawsPerProposal = 512;

/// With nothing else to propose, a space counts as spent once the filter drops this many random points in a row.
constexpr uint64_t mostDraws = uint64_t{1} << 24;

constexpr double usualLengthScale = 0.5;

// The search starts afresh after this many proposals that gain less than 1%.
constexpr size_t basePatience = 24;
constexpr size_t patiencePerDimension = 8;
constexpr double leastGain = 0.01;

struct Tried {
  uint64_t point = 0;
  /// Infinite for a failure.
  double logTime = 0;
};

/// Scores with a mean of 0 and a variance of 1. A second logarithm makes the differences among fast points matter more
/// than those among slow ones.
std::vector<double> scoresOf(const std::vector<Tried>& timed) {
  std::vector<double> scores(timed.size());
  std::ranges::transform(timed, scores.begin(), &Tried::logTime);
  std::vector<double> sorted = scores;
  std::ranges::sort(sorted);
  const double offset = std::max(sorted[sorted.size() / 2] - sorted.front(), 0.01);
  for (double& score : scores) score = std::log(score - sorted.front() + offset);

  const auto count = static_cast<double>(scores.size());
  const double mean = std::reduce(scores.begin(), scores.end()) / count;
  for (double& score : scores) score -= mean;
  const double deviation = std::sqrt(std::inner_product(scores.begin(), scores.end(), scores.begin(), 0.0) / count);
  for (double& score : scores) score /= std::max(deviation, 1e-6);
  return scores;
}

class GuidedSearch final : public Search {
 public:
  GuidedSearch(const std::vector<SweepAxis>& axes, PointFilter allows, uint64_t seed)
      : m_lattice(axes),
        m_allows(std::move(allows)),
        m_random(seed),
        m_shuffle(m_lattice.size(), m_random.next()),
        m_lengthScales(m_lattice.dimensions(), usualLengthScale),
        m_patience(basePatience + (patiencePerDimension * m_lattice.dimensions())) {}

  std::optional<uint64_t> propose() override {
    if (m_proposalsSinceGain++ > m_patience) startAfresh();
    const bool guided =
        m_trials.size() - m_forgotten >= firstTrials && !m_leaders.empty() && m_lattice.dimensions() != 0;
    std::vector<uint64_t> candidates = randomPoints(guided ? randomCandidates : 1, drawsPerProposal);
    if (guided || candidates.empty()) addNearPoints(candidates);
    // In a sparse space, an allowed point is far likelier near another than at random.
    for (uint64_t draws = 0; candidates.empty() && !m_shuffleSpent && draws < mostDraws;
         draws += 32 * drawsPerProposal) {
      candidates = randomPoints(1, 32 * drawsPerProposal);
      if (candidates.empty()) addNearPoints(candidates);
    }
    if (candidates.empty()) return std::nullopt;

    const uint64_t point = guided ? mostPromising(candidates) : candidates.front();
    m_taken.insert(point);
    m_pending.push_back(point);
    if (m_pending.size() > pendingModelled) m_pending.pop_front();
    return point;
  }

  void record(uint64_t point, std::optional<double> microseconds) override {
    m_taken.insert(point);
    std::erase(m_pending, point);
    const bool timed = microseconds && std::isfinite(*microseconds);
    const Tried trial{point, timed ? std::log(std::max(*microseconds, 1e-6)) : HUGE_VAL};
    m_trials.push_back(trial);
    if (!timed) return;
    if (trial.logTime < m_lastGain - leastGain) {
      m_lastGain = trial.logTime;
      m_proposalsSinceGain = 0;
    }
    m_leaders.insert(std::ranges::upper_bound(m_leaders, trial.logTime, {}, &Tried::logTime), trial);
    if (m_leaders.size() > leadersKept) m_leaders.pop_back();
  }

 private:
  /// The valley is spent, and there may be a deeper one that its times would hide. Each start is given longer.
  void startAfresh() {
    if (m_leaders.empty()) return;
    m_forgotten = m_trials.size();
    m_leaders.clear();
    std::ranges::fill(m_lengthScales, usualLengthScale);
    m_lastGain = HUGE_VAL;
    m_proposalsSinceGain = 0;
    m_patience += m_patience / 8;
  }

  /// Points that are drawn but not chosen stay in reserve, so that each allowed point has its turn.
  std::vector<uint64_t> randomPoints(size_t wanted, size_t draws) {
    std::vector<uint64_t> points;
    for (; draws > 0 && points.size() < wanted && !m_shuffleSpent; --draws) {
      const std::optional<uint64_t> point = m_shuffle.next();
      m_shuffleSpent = !point;
      if (point && isOpen(*point)) points.push_back(*point);
    }
    for (; points.size() < wanted && !m_reserve.empty(); m_reserve.pop_front())
      if (!m_taken.contains(m_reserve.front())) points.push_back(m_reserve.front());
    m_reserve.insert(m_reserve.end(), points.begin(), points.end());
    return points;
  }

  void addNearPoints(std::vector<uint64_t>& candidates) {
    if (m_trials.empty() && m_pending.empty()) return;
    const size_t wanted = candidates.size() + nearCandidates;
    for (size_t draw = 0; draw < drawsPerProposal && candidates.size() < wanted; ++draw) {
      const uint64_t point = m_lattice.near(startingPoint(), m_random);
      if (std::ranges::find(candidates, point) == candidates.end() && isOpen(point)) candidates.push_back(point);
    }
  }

  /// Mostly one of the very fastest, and now and then any known point.
  uint64_t startingPoint() {
    if (m_trials.empty()) return m_pending[m_random.next() % m_pending.size()];
    if (m_leaders.empty() || m_random.next() % 8 == 0) return m_trials[m_random.next() % m_trials.size()].point;
    const double skewed = std::pow(m_random.uniform(), 4);
    return m_leaders[static_cast<size_t>(skewed * static_cast<double>(m_leaders.size()))].point;
  }

  [[nodiscard]] bool isOpen(uint64_t point) const { return !m_taken.contains(point) && m_allows(point); }

  /// All of them while they are few; then the fastest, the latest and a sample of the rest.
  std::vector<Tried> trialsToModel() {
    const auto known = std::span(m_trials).subspan(m_forgotten);
    if (known.size() <= modelledTrials) return {known.begin(), known.end()};
    std::vector<Tried> trials = m_leaders;
    for (size_t i = 0; i < 2 * modelledTrials && trials.size() < modelledTrials; ++i) {
      const Tried& trial = known[i < latestModelled ? known.size() - 1 - i : m_random.next() % known.size()];
      if (std::ranges::find(trials, trial.point, &Tried::point) == trials.end()) trials.push_back(trial);
    }
    return trials;
  }

  /// Each fit tries to change one length scale, so that over a sweep they learn which axes matter.
  GaussianProcess fit(const std::vector<Tried>& trials, const std::vector<double>& scores) {
    const auto fitWith = [&](const std::vector<double>& lengthScales) {
      GaussianProcess model(lengthScales);
      for (size_t i = 0; i < trials.size(); ++i) model.add(m_lattice.positionOf(trials[i].point), scores[i]);
      return model;
    };
    const size_t dimension = m_fits++ % m_lengthScales.size();
    const auto logPrior = [&](const std::vector<double>& lengthScales) {
      return -std::pow(std::log(lengthScales[dimension] / usualLengthScale), 2);
    };
    std::vector<double> changed = m_lengthScales;
    changed[dimension] *= std::exp((2 * m_random.uniform()) - 1);
    GaussianProcess current = fitWith(m_lengthScales);
    GaussianProcess other = fitWith(changed);
    if (other.logLikelihood() + logPrior(changed) <= current.logLikelihood() + logPrior(m_lengthScales)) return current;
    m_lengthScales = changed;
    return other;
  }

  uint64_t mostPromising(const std::vector<uint64_t>& candidates) {
    std::vector<Tried> timed;
    std::vector<Tried> failed;
    for (const Tried& trial : trialsToModel()) (std::isfinite(trial.logTime) ? timed : failed).push_back(trial);
    const std::vector<double> scores = scoresOf(timed);
    GaussianProcess model = fit(timed, scores);
    // The fastest points often lie next to ones that fail, so a failure must not make its neighbours look slow.
    for (const Tried& trial : failed) {
      const GaussianProcess::Position position = m_lattice.positionOf(trial.point);
      model.add(position, model.predict(position).mean, 1);
    }
    double best = std::ranges::min(scores);
    // Believing the predictions for points still under way keeps the next ones from crowding them.
    for (const uint64_t point : m_pending) {
      const GaussianProcess::Position position = m_lattice.positionOf(point);
      const GaussianProcess::Prediction believed = model.predict(position);
      model.add(position, believed.mean, believed.failure);
      if (believed.failure < 0.5) best = std::min(best, believed.mean);
    }
    std::vector<double> promise(candidates.size());
    for (size_t i = 0; i < candidates.size(); ++i)
      promise[i] = model.predict(m_lattice.positionOf(candidates[i])).expectedImprovement(best);
    return candidates[std::ranges::max_element(promise) - promise.begin()];
  }

  Lattice m_lattice;
  PointFilter m_allows;
  SplitMix64 m_random;
  Shuffle m_shuffle;
  bool m_shuffleSpent = false;
  std::deque<uint64_t> m_reserve;
  /// Proposed or recorded.
  std::unordered_set<uint64_t> m_taken;
  std::deque<uint64_t> m_pending;
  std::vector<Tried> m_trials;
  /// How many of them came before the last fresh start.
  size_t m_forgotten = 0;
  /// Since that start, fastest first.
  std::vector<Tried> m_leaders;
  std::vector<double> m_lengthScales;
  size_t m_fits = 0;
  size_t m_patience;
  double m_lastGain = HUGE_VAL;
  size_t m_proposalsSinceGain = 0;
};

}  // namespace

std::unique_ptr<Search> makeGuidedSearch(const std::vector<SweepAxis>& axes, PointFilter allows, uint64_t seed) {
  return std::make_unique<GuidedSearch>(axes, std::move(allows), seed);
}

}  // namespace launchlab::engine
