#include "core/cuda/device/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cuda/device/own_cards.h"

namespace launchlab::cuda {
namespace {

constexpr std::string_view architecturesCsv =
#include "architectures.csv.inc"
    ;
constexpr std::string_view cardsCsv =
#include "cards.csv.inc"
    ;

struct Row {
  std::span<const std::string_view> header;
  std::vector<std::string_view> cells;

  [[nodiscard]] std::string_view text(std::string_view column) const {
    return cells.at(std::find(header.begin(), header.end(), column) - header.begin());
  }
  [[nodiscard]] double real(std::string_view column) const { return parseNumber<double>(text(column)).value_or(0); }
  uint64_t operator[](std::string_view column) const { return parseNumber<uint64_t>(text(column)).value_or(0); }
  [[nodiscard]] int architecture() const { return static_cast<int>(std::lround(real("compute_capability") * 10)); }
};

template <class Read>
auto readRows(std::string_view csv, const Read& read) {
  const std::vector<std::string_view> lines = split(trimmed(csv), '\n');
  const std::vector<std::string_view> header = split(trimmed(lines[0]), ',');
  std::vector<decltype(read(Row{}))> rows;
  for (size_t i = 1; i < lines.size(); ++i) rows.push_back(read(Row{header, split(trimmed(lines[i]), ',')}));
  return rows;
}

Device readArchitecture(const Row& row) {
  return {.name = fmt::format("sm_{}", row.architecture()),
          .architecture = row.architecture(),
          .family = std::string(row.text("family")),
          .limits = {.threadsPerBlock = row["max_threads_per_block"],
                     .block = {row["max_block_x"], row["max_block_y"], row["max_block_z"]},
                     .grid = {row["max_grid_x"], row["max_grid_y"], row["max_grid_z"]},
                     .threadsPerSm = row["max_threads_per_sm"],
                     .blocksPerSm = row["max_blocks_per_sm"],
                     .registersPerSm = row["registers_per_sm"],
                     .registersPerBlock = row["registers_per_block"],
                     .registersPerThread = row["registers_per_thread"],
                     .registerUnit = row["register_allocation_unit"],
                     .warpGranularity = row["warp_allocation_granularity"],
                     .sharedPerSm = row["shared_per_sm"],
                     .sharedPerBlock = row["shared_per_block"],
                     .sharedPerBlockOptIn = row["shared_per_block_optin"],
                     .sharedReserved = row["shared_reserved_per_block"],
                     .sharedUnit = row["shared_allocation_unit"],
                     .parameterBytes = row["kernel_parameter_bytes"],
                     .clusterBlocks = row["max_portable_cluster_size"],
                     .cooperative = row["cooperative_launch"] != 0}};
}

Rates readRates(const Row& row) {
  return {.architecture = row.architecture(),
          .schedulers = row.real("schedulers_per_sm"),
          .fp32Lanes = row.real("fp32_lanes_per_sm"),
          .integerLanes = row.real("integer_lanes_per_sm"),
          .fp64Lanes = row.real("fp64_lanes_per_sm"),
          .specialLanes = row.real("special_lanes_per_sm"),
          .tensorFmas = row.real("tensor_fma_per_sm"),
          .sharedBytesPerClock = row.real("shared_bytes_per_clock"),
          .l2BytesPerSmClock = row.real("l2_bytes_per_sm_clock"),
          .l1Bytes = row.real("l1_bytes"),
          .l1HoldsShared = row["l1_holds_shared"] != 0,
          .arithmeticLatency = row.real("arithmetic_latency"),
          .sharedLatency = row.real("shared_latency"),
          .l1Latency = row.real("l1_latency"),
          .l2Latency = row.real("l2_latency"),
          .memoryNanoseconds = row.real("memory_latency_ns")};
}

template <class Entry>
const Entry& newestUpTo(const std::vector<Entry>& entries, int architecture) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(),
                                  [&](const Entry& entry) { return entry.architecture <= architecture; });
  return found != entries.rend() ? *found : entries.front();
}

const std::vector<Device>& bareArchitectures() {
  static const std::vector<Device> architectures = readRows(architecturesCsv, readArchitecture);
  return architectures;
}

struct CatalogueEntry {
  Device card;
  /// Its own, and then those that the driver or people give it.
  std::vector<std::string_view> names;
  /// It stands for its compute capability.
  bool isTypical = false;
};

CatalogueEntry readEntry(const Row& row) {
  Device card = newestUpTo(bareArchitectures(), row.architecture());
  card.name = row.text("name");
  card.sms = row["sms"];
  card.memoryBytes = row["memory_mib"] << 20;
  card.l2Bytes = row["l2_bytes"];
  card.bandwidthGbPerSecond = row.real("bandwidth_gb_s");
  card.clockMhz = row.real("boost_mhz");
  std::vector<std::string_view> names = split(row.text("other_names"), ';');
  std::erase(names, "");
  names.insert(names.begin(), row.text("name"));
  return {std::move(card), std::move(names), row["typical"] != 0};
}

const std::vector<CatalogueEntry>& catalogueEntries() {
  static const std::vector<CatalogueEntry> entries = readRows(cardsCsv, readEntry);
  return entries;
}

std::vector<Device> cardsWhere(bool (*isWanted)(const CatalogueEntry&)) {
  std::vector<Device> cards;
  for (const CatalogueEntry& entry : catalogueEntries())
    if (isWanted(entry)) cards.push_back(entry.card);
  return cards;
}

/// People leave the brand out, so the name is also set beside each run of a card's words.
std::string nearestCard(std::string_view name, const std::vector<std::string>& known) {
  if (std::string hint = didYouMean(name, known); !hint.empty()) return hint;
  std::vector<std::string> parts;
  for (const Device& card : catalogueCards()) {
    const std::vector<std::string_view> words = split(card.name, ' ');
    for (size_t first = 0; first < words.size(); ++first) {
      std::string part;
      for (size_t last = first; last < words.size(); ++last)
        parts.push_back(part += (last == first ? "" : " ") + std::string(words[last]));
    }
  }
  return didYouMean(name, parts);
}

std::vector<const Device*> cardsMatching(std::string_view asked, NameMatch match) {
  std::vector<const Device*> cards;
  for (const CatalogueEntry& entry : catalogueEntries())
    if (std::ranges::any_of(entry.names, [&](std::string_view name) { return matchCardName(asked, name) == match; }))
      cards.push_back(&entry.card);
  return cards;
}

}  // namespace

const std::vector<Device>& catalogueCards() {
  static const std::vector<Device> cards = cardsWhere([](const CatalogueEntry&) { return true; });
  return cards;
}

const std::vector<Device>& catalogueArchitectures() {
  static const std::vector<Device> architectures = [] {
    const std::vector<Device> typical = cardsWhere([](const CatalogueEntry& entry) { return entry.isTypical; });
    std::vector<Device> sized = bareArchitectures();
    for (Device& device : sized) {
      const Device& card = newestUpTo(typical, device.architecture);
      device.sms = card.sms;
      device.memoryBytes = card.memoryBytes;
    }
    return sized;
  }();
  return architectures;
}

const Device& nearestArchitecture(int architecture) { return newestUpTo(catalogueArchitectures(), architecture); }

const Device& defaultCard() {
  static const Device& card = *std::ranges::find(catalogueCards(), "H100 SXM 80GB", &Device::name);
  return card;
}

Device findDevice(std::string_view name, std::span<const Device> detected) {
  const std::string wanted = comparableName(name);
  std::vector<std::string> known;
  for (const std::span<const Device> list :
       {detected, std::span(catalogueCards()), std::span(catalogueArchitectures())}) {
    for (const Device& device : list) {
      if (comparableName(device.id()) == wanted) return device;
      known.push_back(device.id());
    }
  }
  if (wanted.starts_with("gpu") && parseNumber<int>(wanted.substr(3)))
    throw InputError(
        fmt::format("There is no {}: {} detected.", wanted,
                    detected.empty() ? "no GPU was" : fmt::format("only up to {} was", detected.back().id())));

  if (const size_t colon = name.rfind(":gpu"); colon != notFound && parseNumber<int>(name.substr(colon + 4)))
    throw InputError(
        fmt::format("There is no {0}. 'launchlab devices --remote {1}' lists that host's GPUs, and other commands need "
                    "--remote {1} too.",
                    name, name.substr(0, colon)));

  std::vector<const Device*> cards;
  for (const NameMatch match : {NameMatch::Whole, NameMatch::Part}) {
    for (const Device& gpu : detected)
      if (matchCardName(name, gpu.name) == match) return gpu;
    cards = cardsMatching(name, match);
    if (!cards.empty()) break;
  }
  if (cards.size() == 1) return *cards[0];
  // The user's cards come last, so that adding one changes the meaning of no name.
  const std::vector<Device> own = cards.empty() ? ownCardsNamed(name) : std::vector<Device>{};
  if (own.size() == 1) return own[0];
  if (cards.empty() && own.empty()) {
    const OwnCards stored = loadOwnCards();
    for (const OwnCard& card : stored.cards) known.push_back(card.name);
    throw InputError(fmt::format("No card is named '{}'.{} 'launchlab devices' lists them.{}{}", name,
                                 nearestCard(name, known), stored.problems.empty() ? "" : "\n",
                                 joined(stored.problems, "\n")));
  }
  known.clear();
  for (const Device& card : own) known.push_back(card.name);
  for (const Device* card : cards) known.push_back(card->name);
  throw InputError(fmt::format("'{}' could be any of these cards: {}.", name, joined(known, ", ")));
}

Rates ratesOf(const Device& device) {
  static const std::vector<Rates> architectures = readRows(architecturesCsv, readRates);
  Rates rates = newestUpTo(architectures, device.architecture);
  static const std::vector<Device> cards =
      cardsWhere([](const CatalogueEntry& entry) { return entry.isTypical && entry.card.bandwidthGbPerSecond > 0; });
  const Device& similar = newestUpTo(cards, device.architecture);
  rates.sms = static_cast<double>(device.sms != 0 ? device.sms : similar.sms);
  const double scale = rates.sms / static_cast<double>(similar.sms);
  rates.clockMhz = device.clockMhz > 0 ? device.clockMhz : similar.clockMhz;
  rates.bandwidthGbPerSecond =
      device.bandwidthGbPerSecond > 0 ? device.bandwidthGbPerSecond : similar.bandwidthGbPerSecond * scale;
  rates.l2Bytes =
      device.l2Bytes != 0 ? static_cast<double>(device.l2Bytes) : static_cast<double>(similar.l2Bytes) * scale;
  // No card's L2 is much slower than this, whatever its architecture's others have.
  rates.l2BytesPerSmClock =
      std::max(rates.l2BytesPerSmClock, 1.5 * rates.bandwidthGbPerSecond * 1000 / rates.clockMhz / rates.sms);
  return rates;
}

bool isSameModel(const Device& a, const Device& b) {
  // Reported memory moves by a few percent with the driver and ECC.
  const auto [less, more] = std::minmax(a.memoryBytes, b.memoryBytes);
  if (a.architecture != b.architecture || a.sms != b.sms || more - less > more / 10) return false;
  // A desktop RTX 4060 and a laptop's agree in all of these.
  const std::vector<const Device*> first = cardsMatching(a.name, NameMatch::Whole);
  const std::vector<const Device*> second = cardsMatching(b.name, NameMatch::Whole);
  return first.empty() || second.empty() || std::ranges::find_first_of(first, second) != first.end();
}

}  // namespace launchlab::cuda
