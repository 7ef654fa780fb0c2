#pragma once

#include <QSplitter>

#include "ui/model/current_verdict.h"

class QTreeWidget;
class QTreeWidgetItem;

namespace launchlab {

/// The samples and the user's own files, with the open one's story beneath.
class LibraryPanel : public QSplitter {
  Q_OBJECT

 public:
  LibraryPanel(const Documents& documents, const CurrentVerdict& verdict);

  void addStory(QWidget* story);
  [[nodiscard]] QStringList userFiles() const;
  void addUserFile(const QString& path);

 signals:
  void chosen(const QString& path);

 private:
  void choose(QTreeWidgetItem* item);
  void followDocument();
  void drawMarks();

  const Documents& m_documents;
  const CurrentVerdict& m_verdict;
  QTreeWidget* m_tree;
  QTreeWidgetItem* m_userFiles = nullptr;
  QString m_followed;
};

}  // namespace launchlab
