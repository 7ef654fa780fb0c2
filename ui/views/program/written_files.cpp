#include "ui/views/program/written_files.h"

#include <QFileDialog>

#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/report/safe_text.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

QString listOfFiles(const std::vector<program::WrittenFile>& files, size_t most) {
  QStringList names;
  for (const program::WrittenFile& file : std::span(files).first(std::min(most, files.size())))
    names << qt(report::printable(file.name) + " (" + formatBytes(file.bytes) + ")").simplified();
  return names.join(", ") + (files.size() > most ? " and " + commas(files.size() - most) + " more" : "");
}

std::string firstRefusals(std::vector<std::string> refusals) {
  constexpr size_t most = 5;
  const size_t all = refusals.size();
  refusals.resize(std::min(all, most));
  return report::printable(joined(refusals, "\n")) + (all > most ? "\n… and " + withCommas(all - most) + " more" : "");
}

}  // namespace

WrittenFiles::WrittenFiles() {
  m_words->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  QPushButton* button = makeButton(
      "Keep the files…", "They are in a scratch folder, which goes with the next run. Copy them to a folder of yours",
      [this] { keep(); });
  layOut(this, makeRow({{m_words, 1}, button}));
  hide();
}

void WrittenFiles::display(std::shared_ptr<const program::ProgramRun> run) {
  if (run == m_run) return;
  m_run = std::move(run);
  setVisible(m_run && !m_run->files.empty());
  if (isHidden()) return;
  m_words->setText("It wrote " + listOfFiles(m_run->files, 3) + ". Not kept yet.");
  m_words->setToolTip(plainToolTip(listOfFiles(m_run->files, 50)));
}

void WrittenFiles::keep() {
  const std::shared_ptr<const program::ProgramRun> run = m_run;  // another may end while the dialog is open
  const std::vector<std::string>& sources = run->build.userFiles;
  const QString beside = sources.empty() ? "" : qt(std::filesystem::path(sources.front()).parent_path());
  const std::filesystem::path folder =
      QFileDialog::getExistingDirectory(this, "Keep the program's files in", beside).toStdString();
  if (folder.empty()) return;
  const Paths inputs = inputsAround(this);
  size_t kept = 0;
  std::vector<std::string> refusals;
  for (const program::WrittenFile& file : run->files) {
    try {
      kept += saveIfAgreed(this, file.keptIn(folder, inputs), [&] { return readFile(file.path, dataLimit); });
    } catch (const InputError& error) {
      refusals.emplace_back(error.what());
    }
  }
  if (run == m_run && kept != 0) m_words->setText(qt("Kept " + counted(kept, "file") + " in " + folder.string() + "."));
  if (!refusals.empty()) attempt(this, "Not all were kept", [&] { throw InputError(firstRefusals(refusals)); });
}

}  // namespace launchlab
