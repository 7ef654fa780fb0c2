#include "core/experiment/fragment/device_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/experiment/fragment/pasted_text.h"

namespace launchlab::experiment {
namespace {

using Labels = std::initializer_list<std::string_view>;

/// Reads on from a label, in lower-case text on one line.
class CardReader {
 public:
  explicit CardReader(std::string_view text) : m_rest(text) {}

  /// Passes over what may stand between a label and its value.
  void skipMarks() { m_rest.remove_prefix(std::min(m_rest.find_first_not_of(" :=|*("), m_rest.size())); }

  bool accept(std::string_view word) {
    skipMarks();
    if (!m_rest.starts_with(word)) return false;
    m_rest.remove_prefix(word.size());
    return true;
  }

  /// Each of `separators` may stand between groups of three digits.
  std::optional<uint64_t> whole(std::string_view separators = ",.' ") {
    skipMarks();
    std::string digits = takeDigits();
    const bool mayGroup = !digits.empty() && digits.size() <= 3;
    while (mayGroup && m_rest.size() >= 4 && contains(separators, m_rest.substr(0, 1)) &&
           m_rest.substr(1, 4).find_first_not_of("0123456789") == (m_rest.size() == 4 ? notFound : 3)) {
      m_rest.remove_prefix(1);
      digits += takeDigits();
    }
    return parseNumber<uint64_t>(digits);
  }

  /// "1.35" or "1,35"
  std::optional<double> decimal() {
    skipMarks();
    std::string digits = takeDigits();
    if (!digits.empty() && (accept(".") || accept(","))) digits += "." + takeDigits();
    return parseNumber<double>(digits);
  }

  /// A number with a unit; one whose unit was cut off may have lost digits too.
  std::optional<uint64_t> measure(std::initializer_list<std::pair<std::string_view, double>> units) {
    for (const auto& [unit, size] : units) {
      CardReader attempt = *this;
      const std::optional<double> value = unit.starts_with('g') ? attempt.decimal() : attempt.wholeAsReal();
      if (!value || !attempt.accept(unit)) continue;
      *this = attempt;
      return static_cast<uint64_t>(std::round(std::min(*value * size, 1e18)));
    }
    return std::nullopt;
  }

  std::optional<uint64_t> bytes() {
    const auto rough = measure({{"bytes", 1}, {"kb", 1 << 10}, {"mb", 1 << 20}, {"gb", 1 << 30}});
    accept("ytes");
    const auto exact = rough ? measure({{"bytes", 1}}) : std::nullopt;
    return exact ? exact : rough;
  }

  std::optional<uint64_t> megahertz() { return measure({{"mhz", 1}, {"ghz", 1000}, {"khz", 0.001}}); }

  /// "(1024, 1024, 64)" or "512 x 512 x 64"
  std::optional<Dim3> axes() {
    accept("size");
    if (accept("x") && m_rest.find(')') < 8) m_rest.remove_prefix(m_rest.find(')') + 1);
    Dim3 size{};
    for (uint64_t& axis : size) {
      const std::optional<uint64_t> value = whole(",.'");
      if (!value) return std::nullopt;
      axis = *value;
      if (!accept(",")) accept("x");
    }
    return size;
  }

 private:
  std::optional<double> wholeAsReal() {
    CardReader attempt = *this;
    const std::optional<uint64_t> value = attempt.whole();
    if (!value || attempt.m_rest.starts_with('.')) return decimal();
    *this = attempt;
    return static_cast<double>(*value);
  }

  std::string takeDigits() {
    const std::string_view digits = m_rest.substr(0, m_rest.find_first_not_of("0123456789"));
    m_rest.remove_prefix(digits.size());
    return std::string(digits);
  }

  std::string_view m_rest;
};

/// What follows the first of the labels that the text has; nothing follows when it has none.
CardReader after(std::string_view text, Labels labels) {
  for (const std::string_view label : labels)
    if (const size_t at = text.find(label); at != notFound) return CardReader(text.substr(at + label.size()));
  return CardReader({});
}

/// Zero when it is not given, and -1 when it is no GPU's.
int architectureIn(std::string_view text) {
  CardReader both = after(text, {"major/minor version number", "major / minor version number"});
  constexpr uint64_t missing = UINT64_MAX;
  uint64_t major = both.whole("").value_or(missing);
  uint64_t minor = both.accept(".") || both.accept(",") ? both.whole("").value_or(missing) : missing;
  if (major == missing) {
    major = after(text, {"major revision number"}).whole("").value_or(missing);
    minor = after(text, {"minor revision number"}).whole("").value_or(missing);
  }
  if (major == missing || minor == missing) return 0;
  return major >= 1 && major <= 99 && minor <= 9 ? static_cast<int>((major * 10) + minor) : -1;
}

std::optional<uint64_t> multiprocessorsIn(std::string_view text) {
  if (const size_t close = text.find(") multiprocessors"); close != notFound)
    if (const size_t open = text.rfind('(', close); open != notFound) return CardReader(text.substr(open)).whole("");
  CardReader count = after(text, {"number of multiprocessors", "multiprocessors x cores/mp = cores"});
  const std::optional<uint64_t> value = count.whole("");
  CardReader next = count;
  return count.accept("mp") || next.accept("number") || next.accept("total") ? value : std::nullopt;
}

std::map<std::string, std::optional<uint64_t>> valuesIn(std::string_view text) {
  std::map<std::string, std::optional<uint64_t>> values{
      {"sms", multiprocessorsIn(text)},
      {"memory_bytes", after(text, {"amount of global memory"}).bytes()},
      {"l2_bytes", after(text, {"l2 cache size"}).bytes()},
      {"max_threads_per_block", after(text, {"number of threads per block"}).whole()},
      {"max_threads_per_sm", after(text, {"number of threads per multiprocessor"}).whole()},
      {"registers_per_block", after(text, {"registers available per block"}).whole()},
      {"shared_per_block", after(text, {"amount of shared memory per block"}).bytes()},
      {"shared_per_sm", after(text, {"shared memory per multiprocessor"}).bytes()}};
  CardReader clock = after(text, {"gpu max clock rate", "gpu clock rate", "gpu clock speed"});
  values["clock_mhz"] = clock.megahertz();
  if (!values["clock_mhz"] && !contains(text, "memory clock rate"))
    values["clock_mhz"] = after(text, {"clock rate"}).megahertz();

  const auto addAxes = [&](const std::string& key, Labels labels) {
    if (const std::optional<Dim3> size = after(text, labels).axes())
      for (size_t axis = 0; axis < 3; ++axis) values[key + axisNames[axis]] = (*size)[axis];
  };
  addAxes("max_block_", {"size of a thread block", "size of a block", "each dimension of a block"});
  addAxes("max_grid_", {"size of a grid", "each dimension of a grid"});

  if (CardReader answer = after(text, {"supports cooperative kernel launch"}); answer.accept("yes"))
    values["cooperative_launch"] = 1;
  else if (answer.accept("no"))
    values["cooperative_launch"] = 0;

  // An integrated GPU's memory clock and bus width are unreliable.
  const auto memoryClock = after(text, {"memory clock rate"}).megahertz();
  const auto width = after(text, {"memory bus width"}).measure({{"-bit", 1}, {"bit", 1}});
  if (memoryClock && width && !after(text, {"integrated gpu sharing host memory"}).accept("yes"))
    values["bandwidth_mb_s"] = saturatingMultiply(*memoryClock, *width) / 4;
  return values;
}

/// Where the name starts, if `Device 0: ` is at `at`.
size_t afterHeading(std::string_view lower, size_t at) {
  const size_t digits = at + std::string_view("device ").size();
  const size_t colon = lower.find_first_not_of("0123456789", digits);
  if (colon == notFound || colon == digits || lower[colon] != ':') return notFound;
  return lower.find_first_not_of(" *", colon + 1);
}

std::string nameAt(std::string_view text, std::string_view lower) {
  const size_t start = text.starts_with('"') ? 1 : 0;
  const size_t end = std::min({lower.find('"', start), lower.find(" cuda "), lower.find(" major "), size_t{60}});
  std::string name(trimmed(text.substr(start, end - start)));
  std::erase_if(name, [](char letter) { return letter < ' ' || letter > '~'; });
  return name.starts_with("NVIDIA ") ? name.substr(7) : name;
}

void addCard(DeviceQuery& query, const std::string& name, std::string_view text) {
  cuda::OwnCard card{.architecture = architectureIn(text)};
  const auto values = valuesIn(text);
  const std::string called = name.empty() ? "The device" : "\"" + name + "\"";
  if (card.architecture < 0) return query.problems.push_back(called + " has a compute capability that no GPU has.");
  if (card.architecture == 0) {
    if (contains(text, "cuda driver version /") ||
        std::ranges::any_of(values, [](const auto& entry) { return entry.second.has_value(); }))
      query.problems.push_back(
          called + " cannot become a card without its line \"CUDA Capability Major/Minor version number\".");
    return;
  }
  card.name = "My " + (cuda::comparableName(name).empty() ? fmt::format("sm_{} card", card.architecture) : name);
  for (const auto& [key, value] : values) {
    if (value && cuda::isPlausible(key, *value))
      card.values[key] = *value;
    else if (value)
      query.problems.push_back(fmt::format("{}: no GPU has {} for {}, so it was left out.", card.name, *value, key));
  }
  // The memory of twin cards differs a little when one drives a display, and a paste may stop within the last.
  const auto isTwin = [&](const cuda::OwnCard& other) {
    const auto agrees = [&](const auto& entry) {
      const auto theirs = other.values.find(entry.first);
      if (theirs == other.values.end()) return false;
      const auto [less, more] = std::minmax(entry.second, theirs->second);
      return more - less <= more / 20;
    };
    return other.name.starts_with(card.name) && other.architecture == card.architecture &&
           std::ranges::all_of(card.values, agrees);
  };
  if (std::ranges::any_of(query.cards, isTwin)) return;
  if (std::ranges::any_of(query.cards, [&](const cuda::OwnCard& other) { return other.name == card.name; }))
    card.name += fmt::format(" ({})", query.cards.size() + 1);
  query.cards.push_back(std::move(card));
}

}  // namespace

DeviceQuery readDeviceQuery(std::string_view text) {
  const std::string line = onOneLine(text);
  const std::string lowerLine = lowerCase(line);
  const std::string_view lower = lowerLine;
  DeviceQuery query;
  std::string name;
  size_t start = 0;
  for (size_t at = lower.find("device "); at != notFound; at = lower.find("device ", at + 1)) {
    const size_t next = afterHeading(lower, at);
    if (next == notFound) continue;
    addCard(query, name, lower.substr(start, at - std::min(start, at)));
    name = nameAt(std::string_view(line).substr(next, 80), lower.substr(next, 80));
    start = next;
  }
  addCard(query, name, lower.substr(start));

  CardReader versions = after(lower, {"driver version / runtime version"});
  if (!versions.decimal() || !versions.accept("/")) versions = after(lower, {"cuda runtime version"});
  const std::optional<uint64_t> major = versions.whole("");
  if (major && *major < 100 && versions.accept(".")) query.runtime = static_cast<int>(*major);
  return query;
}

}  // namespace launchlab::experiment
