#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/cuda/device/card_name.h"
#include "core/cuda/device/device.h"

namespace launchlab::cuda {

/// A card as its owner described it. What is not among `values` comes from the catalogue each time it is used.
struct OwnCard {
  /// Starts with "My ", so that it is never a catalogue card's.
  std::string name;
  int architecture = 0;
  /// By the keys in docs/devices.md.
  std::map<std::string, uint64_t> values;

  [[nodiscard]] Device device() const;
  /// What was taken from the catalogue, in sentences.
  [[nodiscard]] std::vector<std::string> notes() const;

  bool operator==(const OwnCard&) const = default;
};

/// Whether a GPU could have this value. It tells a number that was cut short or mistyped.
bool isPlausible(const std::string& key, uint64_t value);

struct OwnCards {
  /// In order of name.
  std::vector<OwnCard> cards;
  /// One for each file that could not be used.
  std::vector<std::string> problems;

  [[nodiscard]] std::vector<Device> devices() const;
};

/// Reads the user's folder afresh. Never throws.
OwnCards loadOwnCards();

/// Replaces any card of that name, and returns its file. Throws an InputError.
std::filesystem::path saveOwnCard(const OwnCard& card);

/// Takes any unambiguous part of a name, and returns the whole. Throws an InputError.
std::string removeOwnCard(std::string_view name);

/// Those that `name` could mean: the one with just that name, or else all that it is a part of, with or without "my".
std::vector<Device> ownCardsNamed(std::string_view name);

}  // namespace launchlab::cuda
