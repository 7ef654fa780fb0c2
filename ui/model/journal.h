#pragma once

#include <QLockFile>
#include <QString>
#include <functional>

#include "ui/model/document.h"

namespace launchlab {

/// Unsaved texts, kept in the user's state folder. Each window has its own entries, and holds a lock while it lives.
class Journal {
 public:
  Journal();

  /// With no edits, it removes the experiment's entry. Throws an InputError.
  void write(const std::string& experiment, const EditedFiles& edits, const std::string& draftedFrom = {});
  /// Offers the entries that ended windows left for an experiment, oldest first, and deletes each once `take` has
  /// returned. Throws an InputError for one that is damaged, after setting it aside.
  void claim(const std::string& experiment, const std::function<void(const EditedFiles&)>& take) const;
  /// The experiment of the latest such entry; empty when there is none.
  [[nodiscard]] QString lastInterrupted() const;
  /// Removes this window's entries.
  void clear();

 private:
  [[nodiscard]] QString entryFor(const std::string& experiment) const;
  /// Visits each under its owner's lock, so that two windows cannot both take it.
  void forEachOrphan(const QString& pattern, const std::function<void(const QString&)>& visit) const;

  QString m_folder;
  QString m_owner;
  QLockFile m_lock;
  std::map<std::string, EditedFiles> m_written;
  /// A drafted experiment has no file, so it is found again through its program.
  std::map<std::string, std::string> m_programs;
};

}  // namespace launchlab
