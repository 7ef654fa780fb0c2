#include "core/program/capture/experiment_text.h"

#include <fmt/core.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/experiment/edit.h"
#include "core/program/capture/capture_cache.h"

namespace launchlab::program::capture {
namespace {

std::string listAsToml(const char* key, const auto& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.push_back(experiment::tomlString(std::string(item)));
  return texts.empty() ? "" : fmt::format("{} = [{}]\n", key, joined(texts, ", "));
}

}  // namespace

std::string sourceLines(const experiment::Experiment& compiled) {
  const std::string options =
      listAsToml("include", compiled.includeFolders) + listAsToml("options", compiled.compilerOptions);
  return fmt::format("source = {}\n{}{}", experiment::tomlString(compiled.source.string()),
                     options.empty() ? "" : "\n[compiler]\n", options);
}

std::string experimentText(const ProgramLaunch& launch, const std::string& sourceLines, const ExperimentWriter& writer,
                           const std::string& note) {
  const std::string file = std::filesystem::path(launch.place.file).filename();
  const std::string title =
      plainNameOf(launch.kernel) + (launch.place.line == 0 ? "" : fmt::format(", from {}:{}", file, launch.place.line));
  std::string text = "# One launch of a program's run, with the data that it found.\n";
  for (const std::string& own : writer.notes()) text += "# " + own + "\n";
  if (!note.empty()) text += "# " + note.substr(0, std::min(note.find(". "), note.size() - 1) + 1) + "\n";
  return fmt::format("{}format = 1\ntitle = {}\n{}{}", text, experiment::tomlString(title), sourceLines,
                     writer.tables());
}

experiment::ExperimentFile writeToCache(const std::string& stem, const std::string& text,
                                        const ExperimentWriter& writer) {
  const std::filesystem::path folder = folderForCapture(text);
  experiment::ExperimentFile file{folder / (stem + ".toml"), text};
  writer.writeDataTo(folder);
  writeFileAtomically(file.path, text);
  return file;
}

std::string nameForCode(const std::string& stem, std::string_view code, std::string_view extension) {
  return fmt::format("{}-{}.{}", stem, contentHash(code).substr(0, 8), extension);
}

}  // namespace launchlab::program::capture
