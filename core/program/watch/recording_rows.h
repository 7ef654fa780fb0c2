#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "core/program/watch/recording.h"

// The program can write over the recording like any of its memory, so no size or index in it is trusted.
namespace launchlab::program::recording {

template <class Row, uint32_t Capacity>
std::span<const Row> rowsOf(const Table<Row, Capacity>& table) {
  return {table.rows.data(), std::min<uint32_t>(table.size, Capacity)};
}

template <size_t Size>
std::string textOf(const std::array<char, Size>& field) {
  return {field.data(), strnlen(field.data(), Size)};
}

inline std::string textOf(const Recording& shared, Text text) {
  const std::string_view all(shared.texts.rows.data(), shared.texts.rows.size());
  return std::string(
      all.substr(std::min<size_t>(text.start, all.size()), std::min<size_t>(text.size, mostCallerBytes * 8)));
}

inline std::optional<uint64_t> indexInto(size_t size, int32_t index) {
  return index >= 0 && static_cast<size_t>(index) < size ? std::optional<uint64_t>(index) : std::nullopt;
}

inline std::string callersAt(const Recording& shared, int32_t site) {
  const std::span sites = rowsOf(shared.sites);
  return indexInto(sites.size(), site) ? textOf(shared, sites[site].callers) : "";
}

/// The runtime's name for an error's number; empty for success.
std::string errorNameOf(int number, const std::string& driverName);

}  // namespace launchlab::program::recording
