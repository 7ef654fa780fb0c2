#include "ui/file_actions.h"

#include <QFileDialog>
#include <QMessageBox>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/experiment/sample_index.h"
#include "ui/text.h"

namespace launchlab {
namespace {

constexpr const char* experimentFilter = "Experiments (*.toml)";

}  // namespace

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
    pathOrName = QFileDialog::getOpenFileName(m_window, "Open an experiment", {}, experimentFilter);
  if (!pathOrName.isEmpty())
    attempt("It was not opened", [&] { m_bench.open(loadExperiment(pathOrName.toStdString())); });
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
