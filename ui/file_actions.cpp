#include "ui/file_actions.h"

#include <QFileDialog>

#include "core/base/error.h"
#include "core/engine/run/input_files.h"
#include "core/engine/sweep/sweep_file.h"
#include "core/experiment/sample_index.h"
#include "core/program/capture/captured_experiment.h"
#include "core/program/watch/recorded_experiment.h"
#include "ui/main_window.h"
#include "ui/model/own_copy.h"
#include "ui/text.h"
#include "ui/trace_opening.h"
#include "ui/widgets/dialogs.h"

namespace launchlab {
namespace {

constexpr const char* experimentFilter = "Experiments (*.toml)";
constexpr const char* sweepFilter = "Saved sweeps (*.json)";

}  // namespace

bool isSweepFile(const QString& path) { return engine::isJsonName(path.toStdString()); }

void FileActions::open(const QString& pathOrName) {
  if (pathOrName.isEmpty())
    return openTogether(QFileDialog::getOpenFileNames(
        m_window, "Open a program, an experiment or a saved sweep", {},
        "Programs, experiments and saved results (*.cu *.cuh *.ptx *.cpp *.toml *.json);;All files (*)"));
  attempt(m_window, "It was not opened", [&] {
    if (program::isTraceFile(pathOrName.toStdString()))
      openTrace(*m_window, pathOrName.toStdString());
    else if (isSweepFile(pathOrName))
      m_sweeper.open(pathOrName.toStdString());
    else if (experiment::isSourceFile(pathOrName.toStdString()))
      m_programs.open({.files = {pathOrName.toStdString()}});
    else
      m_documents.open(experiment::loadExperiment(pathOrName.toStdString()));
  });
}

void FileActions::openTogether(const QStringList& paths) {
  if (paths.isEmpty()) return;
  std::vector<std::filesystem::path> files;
  for (const QString& path : paths) files.emplace_back(path.toStdString());
  files = oneProgramOf(files);
  if (files.size() == 1) return open(qt(files.front()));
  openProgram({.files = files});
}

void FileActions::openProgram(const ProgramSetup& setup) {
  attempt(m_window, "It was not opened", [&] { m_programs.open(setup); });
}

void FileActions::overlaySweep(QString path) {
  if (path.isEmpty()) path = QFileDialog::getOpenFileName(m_window, "Compare with a saved sweep", {}, sweepFilter);
  if (!path.isEmpty()) attempt(m_window, "It was not opened", [&] { m_sweeper.overlay(path.toStdString()); });
}

void FileActions::saveSweep() {
  if (const SweepRecord* record = m_sweeper.shown()) saveSweepNumbered(record->number);
}

bool FileActions::saveSweepNumbered(int number) {
  const SweepRecord record = *m_sweeper.find(number);
  const QStringList filters{sweepFilter, "CSV (*.csv)", "T4 autotuning results (*.t4.json)"};
  const QStringList endings{"json", "csv", "t4.json"};
  const bool hasFolder = !isBuiltIn(record.experiment) && !program::isCapturedExperiment(record.experiment);
  const std::filesystem::path folder = hasFolder ? record.experiment.parent_path() : "";
  QString name = qt(folder / std::filesystem::path(record.result->experiment).stem()) + ".sweep.json";
  QString filter = filters[0];
  const QString typed = askWhereToSave(m_window, "Save the sweep", name, filters, {}, &filter);
  if (typed.isEmpty()) return false;
  // An ending that was typed decides the format, except that .json is also how a T4 file's name ends.
  const QString ending = endings.value(filters.indexOf(filter), "json");
  name = typed;
  if (ending == "t4.json" && isSweepFile(name) && !name.endsWith(".t4.json")) name.chop(5);
  if (!isSweepFile(name) && !name.endsWith(".csv")) name += "." + ending;
  const std::string path = name.toStdString();
  bool saved = false;
  attempt(m_window, "It was not saved", [&] {
    std::shared_ptr<const engine::SweepResult> sweep;
    saved = saveIfAgreed(m_window, {path, engine::kindOfSweepFile(path), m_window->inputs()}, [&] {
      // The sweep may have moved on while the dialogs were open.
      sweep = (m_sweeper.find(number) != nullptr ? *m_sweeper.find(number) : record).result;
      return engine::sweepFileContents(*sweep, path);
    });
    if (saved) m_sweeper.markSaved(*sweep);
  });
  return saved;
}

bool FileActions::save() {
  Document* document = m_documents.current();
  if (document == nullptr) return false;
  if (needsOwnCopy(*document)) return saveOwnCopy();
  m_documents.reloadFromDisk();
  for (const auto& [path, edited] : document->modifiedFiles()) {
    if (!edited.clashing) continue;
    const QString question = "Another program has changed lines of " + qt(path) +
                             " that you have edited too. Replace its version with yours?";
    if (QMessageBox::question(m_window, "The file has changed", plainToolTip(question)) != QMessageBox::Yes)
      return false;
    document->settleClash(path, Document::Keep::Mine);
  }
  const bool savesAll = m_programs.savesExperiment();
  const bool savesDraft = savesAll && !document->draftedFrom().empty();
  const bool saved =
      attempt(m_window, "It was not saved", [&] { savesAll ? document->save() : document->saveSources(); });
  if (saved && savesDraft) document->setNotice("The experiment is saved as " + qt(document->ownPath()) + ".");
  m_documents.reloadFromDisk();
  return saved;
}

bool FileActions::saveOwnCopy() {
  const Document* document = m_documents.current();
  const std::filesystem::path& path = document->file().path;
  QFileDialog dialog(m_window, "Name a new folder for your copy",
                     qt(path.parent_path().filename()) + "-" + qt(path.stem()));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setOption(QFileDialog::DontConfirmOverwrite);
  dialog.setLabelText(QFileDialog::FileName, "Folder &name:");
  if (dialog.exec() != QDialog::Accepted) return false;
  return attempt(m_window, "It was not saved", [&] {
    const std::filesystem::path folder = dialog.selectedFiles().at(0).toStdString();
    const experiment::ExperimentFile copy = writeOwnCopy(*document, folder);
    revert();  // the changes now live in the copy, and Undo still brings them back here
    m_documents.open(copy);
    m_documents.tell("Your copy is in " + qt(folder) + ".");
  });
}

void FileActions::saveAs() {
  const Document* document = m_documents.current();
  if (document == nullptr) return;
  if (needsOwnCopy(*document)) {
    saveOwnCopy();
    return;
  }
  const std::filesystem::path suggestion = document->ownPath().parent_path() / document->file().path.filename();
  const std::string copy =
      askWhereToSave(m_window, "Save the experiment", qt(suggestion), {experimentFilter}, "toml").toStdString();
  if (copy.empty()) return;
  if (document->showsLaunch()) return saveLaunchAs(copy);
  if (canonicalName(copy) == document->file().path) {
    m_programs.showDraft();
    save();
    return;
  }
  attempt(m_window, "It was not saved", [&] {
    requireNotBuiltIn(copy);
    const experiment::ExperimentFile file{copy, document->textForCopyAt(copy)};
    EditedFiles sources = document->modifiedFiles();
    sources.erase(document->file().path);
    // Another open experiment may be replaced, since that is kept and its document follows the disk.
    const Paths inputs = engine::inputsOf({.file = document->file(), .unsaved = document->unsavedSources()});
    if (!saveIfAgreed(m_window, {copy, OutputKind::Experiment, inputs}, [&] { return file.text; })) return;
    revert();  // the changes now live in the copy, and Undo still brings them back here
    m_documents.open(file);
    m_documents.current()->adopt(sources, "the edits to the source");
    save();
  });
}

void FileActions::saveLaunchAs(const std::string& path) {
  attempt(m_window, "It was not saved", [&] {
    requireNotBuiltIn(path);
    const program::SavedCapture saved = program::saveCaptured(m_documents.current()->file(), path);
    const QString earlier = saved.kept.empty() ? "" : " The earlier file is kept as " + qt(saved.kept) + ".";
    m_documents.tell("This launch and its data are saved as " + qt(saved.file.path) + "." + earlier);
  });
}

void FileActions::revert() {
  if (m_documents.current() == nullptr) return;
  m_documents.current()->revert();
  m_documents.announce();
}

bool FileActions::offerToSaveSweeps() {
  std::vector<SweepRecord> unsaved;
  std::ranges::copy_if(m_sweeper.records(), std::back_inserter(unsaved), &SweepRecord::isUnsaved);
  for (; !unsaved.empty(); unsaved.pop_back()) {
    const SweepRecord& record = unsaved.back();
    const bool isUnfinished = record.result->state != engine::SweepState::Finished;
    const QString question =
        QString("Save the %1sweep of %2 (%3), with its %4?")
            .arg(isUnfinished ? "unfinished " : "",
                 qt(isBuiltIn(record.experiment) ? record.result->experiment : record.experiment.filename().string()),
                 qt(record.label), qt(counted(record.result->points.size(), "point")));
    const auto answer = askToSave(m_window, "Unsaved sweep", question, unsaved.size() > 1);
    if (answer == QMessageBox::NoToAll) break;
    if (answer == QMessageBox::Save ? !saveSweepNumbered(record.number) : answer != QMessageBox::Discard) return false;
  }
  return true;
}

bool FileActions::confirmClosing() {
  std::vector<Document*> discarded;
  for (Document* document : m_documents.all()) {
    if (program::isRecordedExperiment(document->file().path)) continue;
    // Moving a sample's controls is not work to be asked about.
    if (document->isSample() ? document->unsavedSources().empty() : !document->isModified()) continue;
    QStringList names;
    for (const auto& [path, edited] : document->modifiedFiles()) names << QFileInfo(qt(path)).fileName();
    const QString whose = document->isSample() ? "your copy of the sample" : qt(document->ownPath().parent_path());
    const auto answer =
        askToSave(m_window, "Unsaved changes", "Save the changes to " + names.join(", ") + " in " + whose + "?");
    if (answer == QMessageBox::Cancel) return false;
    if (answer == QMessageBox::Discard) {
      discarded.push_back(document);
      continue;
    }
    m_documents.open({document->ownPath(), {}});
    if (!save()) return false;
  }
  if (!offerToSaveSweeps()) return false;
  for (Document* document : discarded) document->revert();
  return true;
}

}  // namespace launchlab
