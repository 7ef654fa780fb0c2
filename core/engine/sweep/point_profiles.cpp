#include "core/engine/sweep/point_profiles.h"

#include "core/base/parallel.h"

namespace launchlab::engine {
namespace {

constexpr size_t mostProfilers = 4;

}  // namespace

PointProfiles::PointProfiles(Ledger& ledger, PointRunner& runner, ExecutorPool& compilers,
                             const ExecutorFactory& makeExecutor)
    : m_ledger(ledger),
      m_runner(runner),
      m_compilers(compilers),
      m_pool(std::min(coreCount(), mostProfilers), simulatorsOf(runner.pipeline().setup().device, makeExecutor)) {}

const std::shared_future<std::vector<Profile>>& PointProfiles::profilesOf(size_t point) {
  std::shared_future<std::vector<Profile>>& profiles = m_profiles[point];
  if (profiles.valid()) return profiles;
  const SweepResult& sweep = m_ledger.result();
  const PreparedPoint prepared = m_runner.prepare(sweep.points[point].values, sweep.origin.size(), m_compilers);
  return profiles = m_pool.submit<std::vector<Profile>>(
             [&pipeline = m_runner.pipeline(), prepared, cache = sweep.origin.cache](Executor& executor,
                                                                                     const Control& control) {
               return unlessItFails<std::vector<Profile>>(
                   [&] { return pipeline.profile(prepared.compiled(), cache, executor, control); });
             });
}

void PointProfiles::anticipate() {
  const std::vector<size_t> order = m_ledger.ranking();
  for (size_t place = 0; place < std::min(order.size(), m_pool.size()); ++place) profilesOf(order[place]);
}

void PointProfiles::settle(bool ofAll) {
  SweepResult& sweep = m_ledger.result();
  if (!sweep.best) return;
  std::vector<size_t> points = ofAll ? m_ledger.ranking() : std::vector{*sweep.best};
  std::erase_if(points, [&](size_t point) { return !sweep.points[point].profiles.empty(); });
  for (size_t place = 0; place < points.size(); ++place) {
    for (size_t ahead = place; ahead < std::min(points.size(), place + (2 * m_pool.size())); ++ahead)
      profilesOf(points[ahead]);
    const std::shared_future<std::vector<Profile>> profiles = m_profiles.extract(points[place]).mapped();
    m_ledger.await(profiles, "Working out why it takes that time");
    std::ranges::transform(profiles.get(), std::back_inserter(sweep.points[points[place]].profiles), withoutFolders);
  }
}

}  // namespace launchlab::engine
