#pragma once

#include <QFileSystemWatcher>

#include "ui/model/journal.h"
#include "ui/model/live_check.h"

namespace launchlab {

/// Looks after the documents' files: notices what other programs do to them, and journals what is not yet saved.
class FileKeeper : public QObject {
 public:
  FileKeeper(Documents& documents, const LiveCheck& check);

  /// Until this is called nothing is journalled or recovered.
  void startJournal();
  /// For an orderly close, once the user has said what becomes of their edits.
  void endJournal();
  /// Brings back edits that an interrupted window left, and has the document say so.
  void recover(Document& document);
  /// The experiment that was last being edited in such a window; empty when there is none.
  [[nodiscard]] QString lastInterrupted() const;

 private:
  void watch();
  void lookAtDisk();
  void writeJournal();
  [[nodiscard]] bool differsFromDisk(const Document& document) const;

  Documents& m_documents;
  const LiveCheck& m_check;
  QFileSystemWatcher m_watcher;
  /// Another program's save is several steps: empty or rename the file, then write it.
  Delay m_diskSettles{80, [this] { lookAtDisk(); }};
  Delay m_journalDue{500, [this] { writeJournal(); }};
  std::optional<Journal> m_journal;
  bool m_journalFailed = false;
};

}  // namespace launchlab
