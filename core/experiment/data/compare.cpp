#include "core/experiment/data/compare.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/base/parallel.h"
#include "core/experiment/data/judge.h"

namespace launchlab::experiment {
namespace {

/// A multiple of eight, so that threads never share a byte of the map.
constexpr size_t bandLength = 1 << 16;
constexpr size_t worstKept = 20;

bool isKnown(const Expected& expected, size_t number) {
  return expected.checked.empty() || expected.checked[number] != 0;
}

bool isWorse(const ComparedElement& a, const ComparedElement& b) {
  if ((a.state == ElementState::Right) != (b.state == ElementState::Right)) return b.state == ElementState::Right;
  return a.error != b.error ? a.error > b.error : a.index < b.index;
}

void keepIfAmongWorst(std::vector<ComparedElement>& worst, const ComparedElement& element) {
  if (worst.size() == worstKept && !isWorse(element, worst.back())) return;
  worst.insert(std::upper_bound(worst.begin(), worst.end(), element, isWorse), element);
  if (worst.size() > worstKept) worst.pop_back();
}

void count(Comparison& tally, const ComparedElement& element) {
  if (element.state == ElementState::Unwritten) {
    if (tally.unwritten++ == 0) tally.firstUnwritten = element.index;
    tally.lastUnwritten = element.index;
  } else {
    if (element.state == ElementState::Right) ++tally.right;
    if (element.state == ElementState::Wrong && tally.wrong++ == 0) tally.firstWrong = element;
    if (element.error == 0) {
      ++tally.exact;
      return;
    }
    if (std::isfinite(element.error)) {
      const int decade = static_cast<int>(std::floor(std::log10(element.error))) - Comparison::lowestDecade;
      const int column = std::clamp(decade, 0, Comparison::decades - 1);
      ++tally.errorsByDecade[column];
      if (element.state == ElementState::Wrong) ++tally.wrongByDecade[column];
    } else {
      ++tally.notFinite;
    }
  }
  keepIfAmongWorst(tally.worst, element);
}

/// `part` covers later elements than `total`.
void append(Comparison& total, const Comparison& part) {
  if (!total.firstWrong) total.firstWrong = part.firstWrong;
  if (total.unwritten == 0) total.firstUnwritten = part.firstUnwritten;
  if (part.unwritten != 0) total.lastUnwritten = part.lastUnwritten;
  total.right += part.right;
  total.wrong += part.wrong;
  total.unwritten += part.unwritten;
  total.exact += part.exact;
  total.notFinite += part.notFinite;
  for (int i = 0; i < Comparison::decades; ++i) {
    total.errorsByDecade[i] += part.errorsByDecade[i];
    total.wrongByDecade[i] += part.wrongByDecade[i];
  }
  for (const ComparedElement& element : part.worst) keepIfAmongWorst(total.worst, element);
}

/// `Judge` is a FieldJudge for numbers, and a RecordJudge for vectors and structs.
template <class Judge>
class Comparer {
 public:
  Comparer(const Evidence& evidence, Judge judge) : m_evidence(evidence), m_judge(std::move(judge)) {}

  Comparison compareBand(ElementStates& map, size_t begin, size_t end) const {
    Comparison tally;
    if (isIdentical(begin, end)) {
      tally.right = tally.exact = end - begin;
      return tally;
    }
    for (size_t i = begin; i < end; ++i) {
      const ComparedElement element = judge(i);
      if (element.state == ElementState::Wrong) map.wrong.set(i);
      if (element.state == ElementState::Unwritten) map.unwritten.set(i);
      if (element.state == ElementState::Unchecked)
        map.unchecked.set(i);
      else
        count(tally, element);
    }
    return tally;
  }

  [[nodiscard]] ComparedElement sampleOf(size_t begin, size_t end, bool seekFailure) const {
    ComparedElement sample = judge(begin);
    if (isIdentical(begin, seekFailure ? end : begin)) return sample;
    const ElementState enough = seekFailure ? ElementState::Wrong : ElementState::Right;
    for (size_t i = begin + 1; i < end && sample.state < enough; ++i)
      if (ComparedElement next = judge(i); next.state > sample.state) sample = std::move(next);
    return sample;
  }

 private:
  [[nodiscard]] bool isIdentical(size_t begin, size_t end) const {
    const size_t stride = m_evidence.got.type().bytes;
    return m_evidence.expected.checked.empty() && m_evidence.poisoning.secondRun == nullptr &&
           std::memcmp(&m_evidence.got.bytes()[begin * stride], &m_evidence.expected.values.bytes()[begin * stride],
                       (end - begin) * stride) == 0;
  }

  [[nodiscard]] ComparedElement judge(size_t i) const {
    const JudgedElement found = m_judge(i);
    const size_t number = (i * m_evidence.got.type().fields.size()) + found.field;
    return {.index = i,
            .state = found.state,
            .got = found.got,
            .want = isKnown(m_evidence.expected, number) ? found.want : NAN,
            .error = found.error,
            .field = m_evidence.got.type().fields[found.field].name};
  }

  const Evidence& m_evidence;
  Judge m_judge;
};

bool isAllNan(const Expected& expected) {
  bool anyChecked = false;
  for (size_t i = 0; i < expected.values.numbers(); ++i) {
    if (!isKnown(expected, i)) continue;
    if (!std::isnan(expected.values.at(i))) return false;
    anyChecked = true;
  }
  return anyChecked;
}

bool holdsPoison(const Array& array, size_t widestField) {
  std::atomic<bool> found = false;
  for (const Field& field : array.type().fields) {
    if (sizeOf(field.type) > widestField) continue;
    withType(field.type, [&]<class T>(T) {
      const FieldView<T> view(array, field);
      parallelFor(array.size(), 1 << 20, [&](size_t begin, size_t end) {
        bool any = false;
        for (size_t i = begin; i < end; ++i) any |= view.isPoison(i);
        if (any) found = true;
      });
    });
  }
  return found;
}

template <class Judge>
Comparison compareAs(const Array& got, const Comparer<Judge>& comparer, size_t mostShown) {
  Comparison total;
  ElementStates& map = total.map;
  map.wrong = map.unwritten = map.unchecked = BitSet::ofSize(got.size());
  std::vector<Comparison> bands(ceilDiv(got.size(), bandLength));
  parallelFor(got.size(), bandLength,
              [&](size_t begin, size_t end) { bands[begin / bandLength] = comparer.compareBand(map, begin, end); });
  for (const Comparison& band : bands) append(total, band);
  if (total.worst.size() > mostShown) total.worst.resize(mostShown);
  total.unchecked = got.size() - total.right - total.wrong - total.unwritten;
  if (total.wrong == 0) map.wrong = {};
  if (total.unwritten == 0) map.unwritten = {};
  if (total.unchecked == 0) map.unchecked = {};

  // An odd stretch does not land on the same column of every row.
  const size_t stretch = ceilDiv(got.size(), mostShown) | 1;
  for (size_t begin = 0; begin < got.size(); begin += stretch) {
    ComparedElement sample = comparer.sampleOf(begin, std::min(got.size(), begin + stretch), !total.passed());
    if (sample.state != ElementState::Unchecked) total.samples.push_back(std::move(sample));
  }
  return total;
}

}  // namespace

bool containsNarrowPoison(const Array& array) { return holdsPoison(array, 2); }

Expected whereWritten(Array values) {
  Expected expected{std::move(values)};
  Array& array = expected.values;
  if (!holdsPoison(array, 8)) return expected;
  const std::vector<Field>& fields = array.type().fields;
  for (size_t position = 0; position < fields.size(); ++position) {
    if (sizeOf(fields[position].type) < 4) continue;
    withType(fields[position].type, [&]<class T>(T) {
      const FieldView<T> view(array, fields[position]);
      for (size_t i = 0, count = array.size(); i < count; ++i) {
        if (!view.isPoison(i)) continue;
        if (expected.checked.empty()) expected.checked.resize(array.numbers(), 1);
        expected.checked[(i * fields.size()) + position] = 0;
        array.set((i * fields.size()) + position, 0);
      }
    });
  }
  if (!expected.checked.empty()) expected.subset = Expected::whereTheBaselineWrote;
  return expected;
}

Comparison compare(const Array& got, const Expected& expected, const Tolerance& tolerance, Poisoning poisoning,
                   size_t mostShown) {
  const Evidence evidence{got, expected, tolerance, poisoning};
  const std::vector<Field>& fields = got.type().fields;
  const RecordJudge record(evidence);
  Comparison comparison = fields.size() > 1
                              ? compareAs(got, Comparer(evidence, record), mostShown)
                              : withType(fields[0].type, [&]<class T>(T) {
                                  return compareAs(got, Comparer(evidence, FieldJudge<T>(evidence, 0)), mostShown);
                                });
  comparison.expectedAllNan = isAllNan(expected);
  if (comparison.unwritten != 0 && record.isPartlyWritten(comparison.firstUnwritten))
    comparison.unwrittenField = fields[record(comparison.firstUnwritten).field].name;
  const auto spellOut = [&](ComparedElement& element) {
    const size_t position = record(element.index).field;
    const size_t number = (element.index * fields.size()) + position;
    element.gotText = formatElement(got.at(number), fields[position].type);
    element.wantText =
        isKnown(expected, number) ? formatElement(expected.values.at(number), fields[position].type) : "not known";
  };
  for (ComparedElement& element : comparison.worst) spellOut(element);
  if (comparison.firstWrong) spellOut(*comparison.firstWrong);
  return comparison;
}

}  // namespace launchlab::experiment
