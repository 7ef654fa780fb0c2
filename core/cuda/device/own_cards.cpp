#include "core/cuda/device/own_cards.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/json_input.h"
#include "core/base/json_output.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"

namespace launchlab::cuda {
namespace fs = std::filesystem;
namespace {

constexpr uint64_t formatVersion = 1;

struct Key {
  std::string_view name;
  /// How a note names it when it is missing.
  std::string_view topic;
  uint64_t least;
  uint64_t most;
  uint64_t unit;
  void (*apply)(Device&, uint64_t);
};

constexpr auto keys = std::to_array<Key>({
    {"sms", "the SM count", 1, 4096, 1, [](Device& d, uint64_t v) { d.sms = v; }},
    {"memory_bytes", "the memory size", 1 << 24, 1ULL << 46, 1, [](Device& d, uint64_t v) { d.memoryBytes = v; }},
    {"l2_bytes", "the L2 size", 1 << 14, 1ULL << 34, 1, [](Device& d, uint64_t v) { d.l2Bytes = v; }},
    {"clock_mhz", "the clock", 50, 20'000, 1, [](Device& d, uint64_t v) { d.clockMhz = static_cast<double>(v); }},
    {"bandwidth_mb_s", "the bandwidth", 1000, 100'000'000, 1,
     [](Device& d, uint64_t v) { d.bandwidthGbPerSecond = static_cast<double>(v) / 1000; }},
    {"max_threads_per_block", "threads per block", 512, 4096, 256,
     [](Device& d, uint64_t v) { d.limits.threadsPerBlock = v; }},
    {"max_threads_per_sm", "threads per SM", 768, 8192, 256, [](Device& d, uint64_t v) { d.limits.threadsPerSm = v; }},
    {"max_block_x", "block dimensions", 512, 4096, 256, [](Device& d, uint64_t v) { d.limits.block[0] = v; }},
    {"max_block_y", "block dimensions", 512, 4096, 256, [](Device& d, uint64_t v) { d.limits.block[1] = v; }},
    {"max_block_z", "block dimensions", 64, 4096, 64, [](Device& d, uint64_t v) { d.limits.block[2] = v; }},
    {"max_grid_x", "grid dimensions", 65'535, UINT32_MAX, 1, [](Device& d, uint64_t v) { d.limits.grid[0] = v; }},
    {"max_grid_y", "grid dimensions", 65'535, UINT32_MAX, 1, [](Device& d, uint64_t v) { d.limits.grid[1] = v; }},
    {"max_grid_z", "grid dimensions", 1, UINT32_MAX, 1, [](Device& d, uint64_t v) { d.limits.grid[2] = v; }},
    {"registers_per_block", "registers per block", 8192, 1 << 20, 8192,
     [](Device& d, uint64_t v) { d.limits.registersPerBlock = v; }},
    {"shared_per_block", "shared memory per block", 1 << 14, 1 << 22, 1024,
     [](Device& d, uint64_t v) { d.limits.sharedPerBlock = v; }},
    {"shared_per_sm", "shared memory per SM", 1 << 14, 1 << 22, 1024,
     [](Device& d, uint64_t v) { d.limits.sharedPerSm = v; }},
    {"cooperative_launch", "cooperative launch", 0, 1, 1, [](Device& d, uint64_t v) { d.limits.cooperative = v != 0; }},
});

const Key* findKey(std::string_view name) {
  const auto* found = std::ranges::find_if(keys, [&](const Key& key) { return key.name == name; });
  return found != keys.end() ? found : nullptr;
}

/// Empty when the user has no home.
fs::path cardFolder() {
  const fs::path folder = userDirectory("XDG_CONFIG_HOME", ".config");
  return folder.empty() ? folder : folder / "cards";
}

std::vector<fs::path> cardFiles() {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(cardFolder(), error); !error && entry != fs::directory_iterator();
       entry.increment(error))
    if (entry->path().extension() == ".json") files.push_back(entry->path());
  std::sort(files.begin(), files.end());
  return files;
}

int readCapability(const JsonValue& place) {
  const auto text = place.as<std::string>();
  const std::vector<std::string_view> parts = split(text, '.');
  const int major = parseNumber<int>(parts[0]).value_or(0);
  const int minor = parts.size() == 2 ? parseNumber<int>(parts[1]).value_or(-1) : -1;
  if (major < 1 || major > 99 || minor < 0 || minor > 9) place.fail("expected a compute capability such as \"8.6\"");
  return (major * 10) + minor;
}

OwnCard readCard(const fs::path& file) {
  const JsonValue json = JsonValue::parse(file, readFile(file, textLimit));
  OwnCard card;
  uint64_t format = 0;
  json.read("format", format);
  if (format > formatVersion) json.at("format").fail("a newer launchlab wrote this card");
  json.read("name", card.name);
  if (const auto capability = json.find("compute_capability")) card.architecture = readCapability(*capability);
  for (const auto& [key, value] : json.members()) {
    if (findKey(key) == nullptr) continue;
    const std::string known(key);
    value.read(card.values[known]);
    if (!isPlausible(known, card.values[known])) value.fail(fmt::format("no GPU has this value of '{}'", known));
  }
  if (format == 0 || card.name.empty() || card.architecture == 0)
    throw InputError(file.string() + ": a card needs 'format', 'name' and 'compute_capability'.");
  if (!card.name.starts_with("My ")) card.name.insert(0, "My ");
  return card;
}

/// A file that was renamed by hand is still its card's.
std::vector<fs::path> filesOf(const std::string& name) {
  std::vector<fs::path> files = cardFiles();
  std::erase_if(files, [&](const fs::path& file) {
    try {
      return comparableName(readCard(file).name) != comparableName(name);
    } catch (const InputError&) {
      return true;
    }
  });
  return files;
}

}  // namespace

bool isPlausible(const std::string& key, uint64_t value) {
  const Key* rule = findKey(key);
  if (key == "max_grid_z" && value != 1 && value < 65'535) return false;
  return rule != nullptr && value >= rule->least && value <= rule->most && value % rule->unit == 0;
}

Device OwnCard::device() const {
  const Device& row = nearestArchitecture(architecture);
  Device card = row;
  card.name = name;
  card.architecture = architecture;
  for (const auto& [key, value] : values) findKey(key)->apply(card, value);
  Limits& limits = card.limits;
  // Where a block can opt in, it can have all of the SM but the system's share.
  if (row.limits.sharedPerBlockOptIn > row.limits.sharedPerBlock)
    limits.sharedPerBlockOptIn = limits.sharedPerSm - limits.sharedReserved;
  limits.sharedPerBlockOptIn = std::max(limits.sharedPerBlockOptIn, limits.sharedPerBlock);
  limits.sharedPerSm = std::max(limits.sharedPerSm, limits.sharedPerBlockOptIn + limits.sharedReserved);
  limits.threadsPerSm = std::max(limits.threadsPerSm, limits.threadsPerBlock);
  limits.registersPerSm = std::max(limits.registersPerSm, limits.registersPerBlock);
  return card;
}

std::vector<std::string> OwnCard::notes() const {
  const Device& row = nearestArchitecture(architecture);
  std::vector<std::string> notes;
  if (row.architecture != architecture)
    notes.push_back(fmt::format("Compute capability {} is not in the catalogue, so {} stands in for it.",
                                device().capability(), row.capability()));
  notes.push_back(fmt::format(
      "deviceQuery does not print blocks and registers per SM, the opt-in limit on shared memory or allocation units; "
      "they are the catalogue's for {}.",
      row.capability()));
  std::vector<std::string> missing;
  for (const Key& key : keys)
    if (!values.contains(std::string(key.name)) && (missing.empty() || missing.back() != key.topic))
      missing.emplace_back(key.topic);
  if (!missing.empty())
    notes.push_back(
        fmt::format("Not in the text, and so assumed from a similar catalogue card: {}.", joined(missing, ", ")));
  return notes;
}

std::vector<Device> OwnCards::devices() const {
  std::vector<Device> all;
  all.reserve(cards.size());
  for (const OwnCard& card : cards) all.push_back(card.device());
  return all;
}

OwnCards loadOwnCards() {
  OwnCards own;
  for (const fs::path& file : cardFiles()) {
    try {
      own.cards.push_back(readCard(file));
    } catch (const InputError& error) {
      own.problems.push_back(fmt::format("{} This card is left out: add it again, or delete the file.", error.what()));
    }
  }
  std::ranges::stable_sort(own.cards, {}, &OwnCard::name);
  return own;
}

fs::path saveOwnCard(const OwnCard& card) {
  if (cardFolder().empty()) throw InputError("There is nowhere to keep a card: set HOME or XDG_CONFIG_HOME.");
  Json json{{"format", formatVersion}, {"name", card.name}, {"compute_capability", card.device().capability()}};
  json.update(card.values);
  const std::vector<fs::path> earlier = filesOf(card.name);
  fs::path file = earlier.empty() ? cardFolder() / (comparableName(card.name) + ".json") : earlier[0];
  writeFileAtomically(file, dumpByLines(json));
  return file;
}

std::vector<Device> ownCardsNamed(std::string_view name) {
  const std::string wanted = comparableName(name);
  const std::string part = wanted.starts_with("my") ? wanted.substr(2) : wanted;
  std::vector<Device> matches;
  for (const Device& card : loadOwnCards().devices()) {
    if (comparableName(card.name) == "my" + part) return {card};
    if (matchCardName(name, card.name) != NameMatch::None) matches.push_back(card);
  }
  return matches;
}

std::string removeOwnCard(std::string_view name) {
  std::vector<std::string> names;
  for (const Device& card : ownCardsNamed(name)) names.push_back(card.name);
  if (names.size() > 1)
    throw InputError(fmt::format("'{}' could be any of these cards: {}.", name, joined(names, ", ")));
  if (names.empty()) {
    for (const OwnCard& card : loadOwnCards().cards) names.push_back(card.name);
    throw InputError(fmt::format("None of your own cards is named '{}'.{} 'launchlab devices' lists them.", name,
                                 didYouMean(name, names)));
  }
  for (const fs::path& file : filesOf(names[0]))
    if (std::error_code error; !fs::remove(file, error) && error)
      throw InputError(fmt::format("{}: cannot be removed: {}.", file.string(), error.message()));
  return names[0];
}

}  // namespace launchlab::cuda
