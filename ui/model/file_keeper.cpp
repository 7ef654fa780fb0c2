#include "ui/model/file_keeper.h"

#include <QFileInfo>

#include "core/base/error.h"
#include "core/base/files.h"
#include "ui/text.h"

namespace launchlab {

FileKeeper::FileKeeper(Documents& documents, const LiveCheck& check) : m_documents(documents), m_check(check) {
  connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_diskSettles, qOverload<>(&QTimer::start));
  connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_diskSettles, &Delay::startUnlessActive);
  connect(&check, &LiveCheck::checked, this, [this] {
    watch();
    if (m_journal) m_journalDue.startUnlessActive();
  });
}

void FileKeeper::watch() {
  // A file that is replaced by renaming stops being watched, and its folder then tells of the new one.
  QStringList wanted;
  for (const std::string& path : m_documents.current()->paths()) wanted << qt(path) << QFileInfo(qt(path)).path();
  wanted.removeDuplicates();
  for (const QString& watched : m_watcher.files() + m_watcher.directories())
    if (!wanted.removeOne(watched)) m_watcher.removePath(watched);
  for (const QString& path : wanted)
    if (QFileInfo::exists(path)) m_watcher.addPath(path);
}

bool FileKeeper::differsFromDisk(const Document& document) const {
  try {
    for (const std::string& path : document.paths()) {
      const bool isUnwritten = !document.draftedFrom().empty() && !QFileInfo::exists(qt(path));
      if (path == document.file().path && (isUnwritten || document.showsLaunch())) continue;
      const EditedFile& edited = document.editedFile(path);
      if (readFile(path) != edited.clashing.value_or(edited.saved)) return true;
    }
  } catch (const InputError&) {
    return true;
  }
  return m_check.prediction().status == engine::Status::Invalid;  // a missing file may have come
}

void FileKeeper::lookAtDisk() {
  if (const QStringList files = m_watcher.files(); !files.isEmpty()) m_watcher.removePaths(files);
  watch();
  if (differsFromDisk(*m_documents.current())) m_documents.reloadFromDisk();
}

void FileKeeper::startJournal() { m_journal.emplace(); }

void FileKeeper::endJournal() {
  if (m_journal) m_journal->clear();
  m_journal.reset();
}

void FileKeeper::writeJournal() {
  if (!m_journal) return;
  try {
    for (const Document* document : m_documents.all())
      m_journal->write(document->ownPath(), document->modifiedFiles(), document->draftedFrom());
  } catch (const InputError& error) {
    if (std::exchange(m_journalFailed, true)) return;
    m_documents.tell("Unsaved edits would not survive a crash. " + qt(error.what()));
  }
}

void FileKeeper::recover(Document& document) {
  if (!m_journal) return;
  try {
    m_journal->claim(document.ownPath(), [&](const EditedFiles& edits) {
      document.adopt(edits, "recover unsaved edits");
      QStringList names;
      for (const auto& [path, edited] : document.modifiedFiles()) names << QFileInfo(qt(path)).fileName();
      if (!names.isEmpty())
        document.setNotice("launchlab did not close properly. Your unsaved edits to " + names.join(", ") +
                           " were recovered. Save keeps them, and Revert drops them.");
      m_journal->write(document.ownPath(), document.modifiedFiles());
    });
  } catch (const InputError& error) {
    document.setNotice((document.notice() + " " + qt(error.what())).trimmed());
  }
}

QString FileKeeper::lastInterrupted() const { return m_journal ? m_journal->lastInterrupted() : QString(); }

}  // namespace launchlab
