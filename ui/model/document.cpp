#include "ui/model/document.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/experiment/sample_index.h"

namespace launchlab {

class Document::Change : public QUndoCommand {
 public:
  Change(std::string& target, std::string after, const QString& label, bool merges)
      : QUndoCommand(label), m_target(target), m_before(target), m_after(std::move(after)), m_merges(merges) {}

  void redo() override { m_target = m_after; }
  void undo() override { m_target = m_before; }
  [[nodiscard]] int id() const override { return m_merges ? 1 : -1; }

  bool mergeWith(const QUndoCommand* next) override {
    if (next->text() != text()) return false;
    m_after = static_cast<const Change*>(next)->m_after;
    return true;
  }

 private:
  std::string& m_target;
  std::string m_before;
  std::string m_after;
  bool m_merges;
};

bool Document::isSample() const {
  for (const Sample& sample : builtInSamples())
    for (const Scenario& scenario : sample.scenarios)
      if (scenario.path == m_file.path) return true;
  return false;
}

void Document::setText(std::string text, const QString& label, bool merges) {
  if (text != m_file.text) m_history.push(new Change(m_file.text, std::move(text), label, merges));
}

void Document::setSaved(const ExperimentFile& file) {
  m_saved = file;
  try {
    m_savedExperiment = parseExperiment(file);
  } catch (const InputError&) {
    m_savedExperiment.reset();
  }
}

void Document::reload(const ExperimentFile& file) {
  setSaved(file);
  setText(file.text, "reload from disk");
}

void Document::save() {
  writeFileAtomically(m_file.path, m_file.text);
  setSaved(m_file);
}

std::string Document::textForCopyAt(const std::filesystem::path& path) const {
  const auto moved = [&](const std::filesystem::path& target) {
    return tomlString(std::filesystem::proximate(target, path.parent_path()).string());
  };
  const Experiment experiment = parseExperiment(m_file);
  Edits edits{{{}, "source", moved(experiment.source)}};
  if (!experiment.story.empty()) edits.push_back({{}, "story", moved(experiment.story)});
  for (const auto& [name, file] : experiment.symbols) edits.push_back({{"symbols"}, name, moved(file)});
  for (const BufferSpec& spec : experiment.buffers) {
    const BufferPlan& buffer = spec.fixed;
    if (buffer.init.kind == Init::Kind::File)
      edits.push_back({{"buffers", buffer.name}, "init", moved(buffer.init.source)});
    if (buffer.expect.kind == Expect::Kind::File)
      edits.push_back({{"buffers", buffer.name}, "expect", moved(buffer.expect.source)});
  }
  std::vector<std::string> folders;
  folders.reserve(experiment.includeFolders.size());
  for (const std::filesystem::path& folder : experiment.includeFolders) folders.push_back(moved(folder));
  if (!folders.empty()) edits.push_back({{"compiler"}, "include", "[" + joined(folders, ", ") + "]"});
  return withEdits(m_file.text, edits);
}

}  // namespace launchlab
