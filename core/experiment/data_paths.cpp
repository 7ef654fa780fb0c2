#include "core/experiment/data_paths.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/experiment/toml_access.h"

namespace launchlab::experiment {

Edits sourcePathEdits(const Experiment& experiment,
                      const std::function<std::string(const std::filesystem::path&)>& place) {
  Edits edits;
  if (!experiment.source.empty()) edits.push_back({{}, "source", place(experiment.source)});
  std::vector<std::string> folders;
  folders.reserve(experiment.includeFolders.size());
  for (const std::filesystem::path& folder : experiment.includeFolders) folders.push_back(place(folder));
  if (!folders.empty()) edits.push_back({{"compiler"}, "include", "[" + joined(folders, ", ") + "]"});
  return edits;
}

Edits dataFileEdits(const ExperimentFile& file,
                    const std::function<std::string(const std::filesystem::path&)>& rename) {
  using Path = std::vector<std::string>;
  toml::table root = parseToml(file.text, file.path);
  Edits edits;
  const std::function<void(const Init&, Path)> visit = [&](const Init& init, Path path) {
    const toml::table* table = findTable(root, path);
    if (table != nullptr && table->contains("init")) {  // a symbol with a type
      path.emplace_back("init");
      table = findTable(root, path);
    }
    for (const Init& field : init.fields) {
      Path inner = path;
      inner.insert(inner.end(), {"fields", field.field});
      visit(field, inner);
    }
    if (init.kind != Init::Kind::File) return;
    if (table != nullptr) path.emplace_back("file");
    edits.push_back({{path.begin(), path.end() - 1}, path.back(), rename(init.source)});
  };
  const Experiment experiment = parseExperiment(file);
  for (const auto& [name, symbol] : experiment.symbols) visit(symbol.init, {"symbols", name});
  for (const BufferSpec& buffer : experiment.buffers) {
    visit(buffer.fixed.init, {"buffers", buffer.fixed.name, "init"});
    visit(buffer.fixed.expect.values, {"buffers", buffer.fixed.name, "expect"});
  }
  return edits;
}

void requireNoOtherExperiment(const ExperimentFile& file) {
  std::error_code ignored;
  const std::string old = std::filesystem::is_regular_file(file.path, ignored) ? readFile(file.path) : "";
  if (!old.empty() && old != file.text)
    throw InputError(file.path.string() +
                     ": it is already there. Name it with --output to replace it, or name another.");
}

}  // namespace launchlab::experiment
