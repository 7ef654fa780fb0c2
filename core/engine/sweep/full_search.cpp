#include <unordered_set>

#include "core/engine/sweep/search.h"

namespace launchlab::engine {
namespace {

class FullSearch final : public Search {
 public:
  FullSearch(uint64_t combinations, PointFilter allows, std::vector<uint64_t> first)
      : m_combinations(combinations), m_allows(std::move(allows)), m_first(std::move(first)) {}

  std::optional<uint64_t> propose() override {
    while (m_firstTaken < m_first.size())
      if (const uint64_t point = m_first[m_firstTaken++]; m_recordedAhead.insert(point).second && m_allows(point))
        return point;
    while (m_next < m_combinations) {
      const uint64_t point = m_next++;
      if (m_recordedAhead.erase(point) == 0 && m_allows(point)) return point;
    }
    return std::nullopt;
  }

  void record(uint64_t point, std::optional<double> /*microseconds*/) override {
    if (point >= m_next) m_recordedAhead.insert(point);
  }

 private:
  uint64_t m_combinations;
  PointFilter m_allows;
  std::vector<uint64_t> m_first;
  size_t m_firstTaken = 0;
  uint64_t m_next = 0;
  std::unordered_set<uint64_t> m_recordedAhead;
};

}  // namespace

std::unique_ptr<Search> makeFullSearch(uint64_t combinations, PointFilter allows, std::vector<uint64_t> first) {
  return std::make_unique<FullSearch>(combinations, std::move(allows), std::move(first));
}

}  // namespace launchlab::engine
