#include "ui/file_actions.h"

#include <QFileDialog>
#include <QMessageBox>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/experiment/sample_index.h"
#include "core/sweep/sweep_file.h"
#include "ui/model/sweeper.h"
#include "ui/text.h"

namespace launchlab {
namespace {

constexpr const char* experimentFilter = "Experiments (*.toml)";
constexpr const char* sweepFilter = "Saved sweeps (*.json)";

}  // namespace

bool isSweepFile(const QString& path) { return path.endsWith(".json", Qt::CaseInsensitive); }

bool FileActions::attempt(const QString& failure, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const InputError& error) {
    QMessageBox::warning(m_window, failure, plainToolTip(error.what()));
    return false;
  }
}

void FileActions::open(QString pathOrName) {
  if (pathOrName.isEmpty())
    pathOrName = QFileDialog::getOpenFileName(m_window, "Open an experiment or a saved sweep", {},
                                              "Experiments and saved sweeps (*.toml *.json)");
  if (pathOrName.isEmpty()) return;
  attempt("It was not opened", [&] {
    if (isSweepFile(pathOrName))
      m_bench.sweeper().open(pathOrName.toStdString());
    else
      m_bench.open(loadExperiment(pathOrName.toStdString()));
  });
}

void FileActions::overlaySweep(QString path) {
  if (path.isEmpty()) path = QFileDialog::getOpenFileName(m_window, "Compare with a saved sweep", {}, sweepFilter);
  if (!path.isEmpty()) attempt("It was not opened", [&] { m_bench.sweeper().overlay(path.toStdString()); });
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
  if (name != typed && QFile::exists(name) &&
      QMessageBox::question(m_window, "The file exists", plainToolTip("Replace " + name + "?")) != QMessageBox::Yes)
    return;
  attempt("It was not saved", [&] { launchlab::saveSweep(*sweep, name.toStdString()); });
}

void FileActions::save() {
  Document* document = m_bench.document();
  if (document == nullptr) return;
  if (document->isSample()) return saveAs();
  const ExperimentFile& saved = document->saved();
  attempt("It was not saved", [&] {
    const bool changedOutside = QFile::exists(qt(saved.path)) && readFile(saved.path) != saved.text;
    if (changedOutside &&
        QMessageBox::question(m_window, "The file has changed",
                              "Another program has changed this file. Replace its changes with yours?") !=
            QMessageBox::Yes)
      return;
    document->save();
  });
  m_bench.reloadFromDisk();
}

void FileActions::saveAs() {
  const Document* document = m_bench.document();
  if (document == nullptr) return;
  const std::filesystem::path& path = document->file().path;
  QFileDialog dialog(m_window, "Save the experiment", qt(document->isSample() ? path.filename() : path),
                     experimentFilter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix("toml");
  if (dialog.exec() != QDialog::Accepted) return;
  const std::string copy = dialog.selectedFiles().at(0).toStdString();
  attempt("It was not saved", [&] {
    const ExperimentFile file{copy, document->textForCopyAt(copy)};
    writeFileAtomically(copy, file.text);
    revert();  // the changes now live in the copy, and Undo still brings them back here
    m_bench.open(file);
  });
}

void FileActions::revert() {
  if (Document* document = m_bench.document()) document->setText(document->saved().text, "revert");
}

bool FileActions::confirmClosing() {
  for (Document* document : m_bench.documents()) {
    if (document->isSample() || !document->isModified()) continue;
    const auto answer = QMessageBox::question(m_window, "Unsaved changes",
                                              plainToolTip("Save the changes to " + qt(document->file().path) + "?"),
                                              QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    if (answer == QMessageBox::Cancel) return false;
    if (answer == QMessageBox::Discard) continue;
    m_bench.open(document->file());
    save();
    if (document->isModified()) return false;
  }
  return true;
}

}  // namespace launchlab
