#include "ui/file_actions.h"

#include <QFileDialog>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/experiment/sample_index.h"
#include "core/sweep/sweep_file.h"
#include "core/trace/recorded_experiment.h"
#include "ui/main_window.h"
#include "ui/model/file_keeper.h"
#include "ui/model/own_copy.h"
#include "ui/model/sweeper.h"
#include "ui/text.h"
#include "ui/trace_opening.h"
#include "ui/widgets/dialogs.h"

namespace launchlab {
namespace {

constexpr const char* experimentFilter = "Experiments (*.toml)";
constexpr const char* sweepFilter = "Saved sweeps (*.json)";

}  // namespace

bool isSweepFile(const QString& path) { return path.endsWith(".json", Qt::CaseInsensitive); }

void FileActions::open(QString pathOrName) {
  if (pathOrName.isEmpty())
    pathOrName = QFileDialog::getOpenFileName(
        m_window, "Open a program, an experiment or a saved sweep", {},
        "Programs, experiments and saved results (*.cu *.cuh *.ptx *.cpp *.toml *.json);;All files (*)");
  if (pathOrName.isEmpty()) return;
  attempt(m_window, "It was not opened", [&] {
    if (isTraceFile(pathOrName.toStdString()))
      openTrace(*m_window, pathOrName.toStdString());
    else if (isSweepFile(pathOrName))
      m_bench.sweeper().open(pathOrName.toStdString());
    else if (isSourceFile(pathOrName.toStdString()))
      m_bench.keeper().drafter().open(pathOrName.toStdString());
    else
      m_bench.open(loadExperiment(pathOrName.toStdString()));
  });
}

void FileActions::overlaySweep(QString path) {
  if (path.isEmpty()) path = QFileDialog::getOpenFileName(m_window, "Compare with a saved sweep", {}, sweepFilter);
  if (!path.isEmpty()) attempt(m_window, "It was not opened", [&] { m_bench.sweeper().overlay(path.toStdString()); });
}

void FileActions::saveSweep() {
  const SweepRecord* record = m_bench.sweeper().shown();
  if (record == nullptr) return;
  // The sweep may move on while the dialog is open.
  const std::shared_ptr<const SweepResult> sweep = record->result;
  const QStringList filters{sweepFilter, "CSV (*.csv)", "T4 autotuning results (*.t4.json)"};
  const QStringList endings{"json", "csv", "t4.json"};
  const bool besideExperiment = m_bench.sweeper().canLoad() && !m_bench.document()->isSample();
  const std::filesystem::path folder = besideExperiment ? record->experiment.parent_path() : "";
  QString name = qt(folder / std::filesystem::path(sweep->experiment).stem()) + ".sweep.json";
  QString filter = filters[0];
  const QString typed = QFileDialog::getSaveFileName(m_window, "Save the sweep", name, filters.join(";;"), &filter);
  if (typed.isEmpty()) return;
  // An ending that was typed decides the format, except that .json is also how a T4 file's name ends.
  const QString ending = endings.value(filters.indexOf(filter), "json");
  name = typed;
  if (ending == "t4.json" && isSweepFile(name) && !name.endsWith(".t4.json")) name.chop(5);
  if (!isSweepFile(name) && !name.endsWith(".csv")) name += "." + ending;
  if (!mayWriteTo(m_window, name, typed)) return;
  attempt(m_window, "It was not saved", [&] {
    launchlab::saveSweep(*sweep, name.toStdString());
    m_bench.sweeper().markSaved(*sweep);
  });
}

bool FileActions::save() {
  Document* document = m_bench.document();
  if (document == nullptr) return false;
  if (needsOwnCopy(*document)) return saveOwnCopy();
  m_bench.reloadFromDisk();
  for (const auto& [path, edited] : document->modifiedFiles()) {
    if (!edited.clashing) continue;
    const QString question = "Another program has changed lines of " + qt(path) +
                             " that you have edited too. Replace its version with yours?";
    if (QMessageBox::question(m_window, "The file has changed", plainToolTip(question)) != QMessageBox::Yes)
      return false;
    document->settleClash(path, Document::Keep::Mine);
  }
  const bool wasDraft = !document->draftedFrom().empty();
  const bool saved = attempt(m_window, "It was not saved", [&] { document->save(); });
  if (saved && wasDraft) document->setNotice("The experiment is saved as " + qt(document->file().path) + ".");
  m_bench.reloadFromDisk();
  return saved;
}

bool FileActions::saveOwnCopy() {
  const Document* document = m_bench.document();
  const std::filesystem::path& path = document->file().path;
  QFileDialog dialog(m_window, "Name a new folder for your copy",
                     qt(path.parent_path().filename()) + "-" + qt(path.stem()));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setOption(QFileDialog::DontConfirmOverwrite);
  dialog.setLabelText(QFileDialog::FileName, "Folder &name:");
  if (dialog.exec() != QDialog::Accepted) return false;
  return attempt(m_window, "It was not saved", [&] {
    const std::filesystem::path folder = dialog.selectedFiles().at(0).toStdString();
    const ExperimentFile copy = writeOwnCopy(*document, folder);
    revert();  // the changes now live in the copy, and Undo still brings them back here
    m_bench.open(copy);
    m_bench.document()->setNotice("Your copy is in " + qt(folder) + ".");
    m_bench.announce();
  });
}

void FileActions::saveAs() {
  const Document* document = m_bench.document();
  if (document == nullptr) return;
  if (needsOwnCopy(*document)) {
    saveOwnCopy();
    return;
  }
  QFileDialog dialog(m_window, "Save the experiment", qt(document->file().path), experimentFilter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix("toml");
  if (dialog.exec() != QDialog::Accepted) return;
  const std::string copy = dialog.selectedFiles().at(0).toStdString();
  attempt(m_window, "It was not saved", [&] {
    if (isBuiltIn(copy)) throw InputError(copy + ": is among the built-in samples. Choose another place.");
    const ExperimentFile file{copy, document->textForCopyAt(copy)};
    EditedFiles sources = document->modifiedFiles();
    sources.erase(document->file().path);
    writeFileAtomically(copy, file.text);
    revert();  // the changes now live in the copy, and Undo still brings them back here
    m_bench.open(file);
    m_bench.document()->adopt(sources, "the edits to the source");
    save();
  });
}

void FileActions::revert() {
  if (m_bench.document() == nullptr) return;
  m_bench.document()->revert();
  m_bench.announce();
}

bool FileActions::offerToSaveSweep(const Document& document) {
  Sweeper& sweeper = m_bench.sweeper();
  std::optional<SweepRecord> latest;
  for (const SweepRecord& record : sweeper.records())
    if (record.experiment == document.file().path && record.result->state == SweepState::Finished) latest = record;
  if (!latest || latest->saved) return true;
  const QString question = "Save the sweep of " + qt(document.origin().filename()) + ", with its " +
                           qt(counted(latest->result->points.size(), "point")) + "?";
  const auto answer = askToSave(m_window, "Unsaved sweep", question);
  if (answer != QMessageBox::Save) return answer == QMessageBox::Discard;
  m_bench.open(document.file());
  sweeper.show(latest->number);
  saveSweep();
  return sweeper.shown() != nullptr && sweeper.shown()->saved;
}

bool FileActions::confirmClosing() {
  std::vector<Document*> discarded;
  for (Document* document : m_bench.documents()) {
    if (isRecordedExperiment(document->file().path)) continue;
    // Moving a sample's controls is not work to be asked about.
    if (document->isSample() ? document->unsavedSources().empty() : !document->isModified()) continue;
    QStringList names;
    for (const auto& [path, edited] : document->modifiedFiles()) names << QFileInfo(qt(path)).fileName();
    const QString whose = document->isSample() ? "your copy of the sample" : qt(document->file().path.parent_path());
    const auto answer =
        askToSave(m_window, "Unsaved changes", "Save the changes to " + names.join(", ") + " in " + whose + "?");
    if (answer == QMessageBox::Cancel) return false;
    if (answer == QMessageBox::Discard) {
      discarded.push_back(document);
      continue;
    }
    m_bench.open(document->file());
    if (!save()) return false;
  }
  for (const Document* document : m_bench.documents())
    if (!document->isSample() && !offerToSaveSweep(*document)) return false;
  for (Document* document : discarded) document->revert();
  return true;
}

}  // namespace launchlab
