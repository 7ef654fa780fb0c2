#include "core/engine/run/data_files.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/experiment/contents.h"

namespace launchlab::engine {
namespace {

/// For a file that is missing, as one often is by the case of a letter.
std::string nearestFile(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return {};
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path.parent_path() / ".", ignored))
    names.push_back(entry.path().filename());
  return didYouMean(path.filename().string(), names);
}

}  // namespace

std::vector<std::pair<std::string, std::string>> dataFilesOf(const experiment::Plan& plan) {
  std::vector<std::pair<std::string, std::string>> files;
  const auto add = [&](const experiment::Init& init, const std::string& place) {
    for (const experiment::Init* part : experiment::partsOf(init))
      if (part->kind == experiment::Init::Kind::File) files.emplace_back(part->source, place);
  };
  for (const auto& [name, symbol] : plan.symbols) add(symbol.init, symbol.place);
  for (const experiment::BufferPlan& buffer : plan.buffers) {
    add(buffer.init, buffer.place);
    add(buffer.expect.values, buffer.place);
  }
  return files;
}

void readDataFiles(const experiment::Plan& plan, DataFiles& known, DataFiles& files) {
  for (const auto& [path, place] : dataFilesOf(plan)) {
    try {
      if (!known.contains(path)) {
        const auto contents = std::make_shared<std::string>(readFile(path));
        known[path] = {contentHash(*contents), contents};
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}{}", place, error.what(), nearestFile(path)));
    }
    files[path] = known[path];
  }
}

}  // namespace launchlab::engine
