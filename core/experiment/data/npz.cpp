#include "core/experiment/data/npz.h"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <map>
#include <memory>

#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace launchlab::experiment {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using ZipEntry = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;

[[noreturn]] void refuseZip(std::string_view cause) {
  throw InputError(fmt::format("it is a zip archive that is damaged or cannot be read ({}).", cause));
}

Archive openZip(std::string_view contents) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(contents.data(), contents.size(), 0, &error);
  Archive archive(source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr, zip_discard);
  const std::string cause =
      zip_error_code_zip(&error) == ZIP_ER_NOZIP ? "its end is missing" : zip_error_strerror(&error);
  zip_error_fini(&error);
  if (archive) return archive;
  zip_source_free(source);
  refuseZip(cause);
}

zip_stat_t findArray(zip_t* archive, const std::string& wanted) {
  std::map<std::string, zip_stat_t> arrays;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); ++i) {
    zip_stat_t entry;
    if (zip_stat_index(archive, i, 0, &entry) != 0) refuseZip(zip_strerror(archive));
    if (const std::string_view name = entry.name; name.ends_with(".npy") && !name.starts_with("__MACOSX/"))
      arrays.emplace(name.substr(0, name.size() - 4), entry);
  }
  if (arrays.empty())
    throw InputError(
        "it is a zip archive with no .npy in it. Save a spreadsheet as CSV, and a tensor with numpy.save.");
  const auto found = wanted.empty() && arrays.size() == 1 ? arrays.begin() : arrays.find(wanted);
  if (found == arrays.end())
    throw InputError(fmt::format(R"(its arrays are {}. Choose one with {{ file = …, array = "{}" }}.{})",
                                 joined(keysOf(arrays), ", "), arrays.begin()->first,
                                 wanted.empty() ? "" : didYouMean(wanted, keysOf(arrays))));
  return found->second;
}

void unpackUpTo(zip_file_t* entry, std::string& contents, uint64_t bytes) {
  size_t filled = contents.size();
  contents.resize(bytes);
  while (filled < bytes) {
    const zip_int64_t count = zip_fread(entry, &contents[filled], std::min<uint64_t>(bytes - filled, 1 << 30));
    if (count <= 0) refuseZip(count < 0 ? zip_file_strerror(entry) : "an array ends early");
    filled += count;
  }
}

}  // namespace

bool isZip(std::string_view contents) { return contents.starts_with("PK\3\4"); }

std::string npyInZip(std::string_view zip, const std::string& wanted, const Preview& preview) {
  const Archive archive = openZip(zip);
  const zip_stat_t array = findArray(archive.get(), wanted);
  if (array.size > dataLimit.bytes)
    throw InputError(fmt::format("it unpacks to {}, and the limit for {} is {}.", formatBytes(array.size),
                                 dataLimit.kind, formatBytes(dataLimit.bytes)));
  const ZipEntry entry(zip_fopen_index(archive.get(), array.index, 0), zip_fclose);
  if (!entry) refuseZip(zip_strerror(archive.get()));
  constexpr uint64_t previewed = 4 << 20;
  std::string contents;
  unpackUpTo(entry.get(), contents, std::min(array.size, previewed));
  if (array.size > previewed) preview(contents, array.size);
  requireHostMemory(2 * array.size, "An array in a .npz");
  unpackUpTo(entry.get(), contents, array.size);
  // The checksum is compared only by a read that meets the end.
  if (char beyond = 0; zip_fread(entry.get(), &beyond, 1) != 0) refuseZip("an array does not match its checksum");
  return contents;
}

}  // namespace launchlab::experiment
