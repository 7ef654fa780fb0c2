#include "core/data/npz.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab {
namespace {

std::string_view partOfZip(std::string_view zip, size_t at, size_t size) {
  // Past that size Python writes the ZIP64 format, whose sizes are kept elsewhere.
  if (at > zip.size() || size > zip.size() - at)
    throw InputError("it is a zip archive that is damaged, or over 2 GiB. Save a large array with numpy.save.");
  return zip.substr(at, size);
}

size_t numberInZip(std::string_view zip, size_t at, size_t size) {
  size_t value = 0;
  std::memcpy(&value, partOfZip(zip, at, size).data(), size);
  return value;
}

struct ZipEntry {
  bool isCompressed = false;
  size_t bytes = 0;
  /// Where its own header is, which its contents follow.
  size_t header = 0;
};

/// From the directory at the archive's end, by their names without ".npy".
std::map<std::string, ZipEntry> arraysInZip(std::string_view zip) {
  const size_t lastRecord = std::min(zip.rfind("PK\5\6"), zip.size());
  std::map<std::string, ZipEntry> arrays;
  for (size_t at = numberInZip(zip, lastRecord + 16, 4); partOfZip(zip, at, 4) == "PK\1\2";) {
    const auto field = [&](size_t offset, size_t size) { return numberInZip(zip, at + offset, size); };
    const std::string_view name = partOfZip(zip, at + 46, field(28, 2));
    const ZipEntry entry{.isCompressed = field(10, 2) != 0, .bytes = field(20, 4), .header = field(42, 4)};
    if (name.ends_with(".npy")) arrays.emplace(name.substr(0, name.size() - 4), entry);
    const size_t extrasAndComment = field(30, 2) + field(32, 2);
    at += 46 + name.size() + extrasAndComment;
  }
  return arrays;
}

}  // namespace

bool isZip(std::string_view contents) { return contents.starts_with("PK\3\4"); }

std::string_view npyInZip(std::string_view zip, const std::string& wanted) {
  const std::map<std::string, ZipEntry> arrays = arraysInZip(zip);
  if (arrays.empty())
    throw InputError(
        "it is a zip archive with no .npy in it. Save a spreadsheet as CSV, and a tensor with numpy.save.");
  const auto found = wanted.empty() && arrays.size() == 1 ? arrays.begin() : arrays.find(wanted);
  if (found == arrays.end())
    throw InputError(fmt::format(R"(its arrays are {}. Choose one with {{ file = …, array = "{}" }}.{})",
                                 joined(keysOf(arrays), ", "), arrays.begin()->first,
                                 wanted.empty() ? "" : didYouMean(wanted, keysOf(arrays))));
  const ZipEntry& entry = found->second;
  if (entry.isCompressed)
    throw InputError("it is compressed. Save it with numpy.savez or numpy.save, or unzip it and name the .npy.");
  const size_t nameAndExtras = numberInZip(zip, entry.header + 26, 2) + numberInZip(zip, entry.header + 28, 2);
  return partOfZip(zip, entry.header + 30 + nameAndExtras, entry.bytes);
}

}  // namespace launchlab
