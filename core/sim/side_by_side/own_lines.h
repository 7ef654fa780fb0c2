#pragma once

#include "core/sim/side_by_side/touch.h"

namespace launchlab::sim {

/// The lines of global memory that the running block has claimed parts of. Past a limit it forgets the older half,
/// which then pass for another block's.
class OwnLines {
 public:
  struct Line {
    alignas(32) std::array<touch::Tag, laneCount> tags{};
    uint64_t address = 0;
    Mask touched = 0;
    Mask written = 0;
    uint32_t place = 0;
  };

  /// It holds until the next call.
  Line& at(uint64_t address) {
    uint32_t place = placeOf(address);
    for (; m_index[place] != 0; place = (place + 1) & (m_index.size() - 1))
      if (Line& line = m_lines[m_index[place] - 1]; line.address == address) return line;
    if (m_count == m_lines.size()) return makeRoomFor(address);
    // The tags that an earlier block left are from before this one's barriers.
    Line& line = m_lines[m_count];
    line.address = address;
    line.touched = line.written = 0;
    line.place = place;
    m_index[place] = ++m_count;
    return line;
  }

  void clear() {
    for (; m_count != 0; --m_count) m_index[m_lines[m_count - 1].place] = 0;
  }

 private:
  static constexpr size_t fewestLines = 16;
  static constexpr size_t mostLines = 1 << 15;

  [[nodiscard]] uint32_t placeOf(uint64_t address) const {
    return ((address * 0x9E3779B97F4A7C15) >> 40) & (m_index.size() - 1);
  }

  [[gnu::noinline]] Line& makeRoomFor(uint64_t address) {
    if (m_lines.size() == mostLines) m_lines.erase(m_lines.begin(), m_lines.begin() + (mostLines / 2));
    m_count = m_lines.size();
    m_lines.resize(std::max(2 * m_lines.size(), fewestLines));
    m_index.assign(2 * m_lines.size(), 0);
    for (uint32_t number = 0; number < m_count; ++number) {
      uint32_t& place = m_lines[number].place = placeOf(m_lines[number].address);
      while (m_index[place] != 0) place = (place + 1) & (m_index.size() - 1);
      m_index[place] = number + 1;
    }
    return at(address);
  }

  std::vector<Line> m_lines;
  uint32_t m_count = 0;
  /// One more than a line's number, or zero.
  std::vector<uint32_t> m_index{0};
};

}  // namespace launchlab::sim
