#pragma once

#include <QWidget>

#include "ui/file_actions.h"

class QCheckBox;
class QMenu;

namespace launchlab {

/// Chooses the sweeps to lay over the one shown. The likeliest take one click, and a menu has the rest.
class CompareBar : public QWidget {
  Q_OBJECT

 public:
  CompareBar(Sweeper& sweeper, FileActions& files);

  void refresh();
  /// Whether to show each time as a multiple of its own sweep's best.
  [[nodiscard]] bool isRelative() const;

 signals:
  void relativeChanged();

 private:
  struct Choice {
    QString label;
    /// Zero for a file that has not been read.
    int number = 0;
    std::filesystem::path file;
    bool overlaid = false;
    /// It is of another experiment, so only the menu offers it.
    bool foreign = false;
  };

  void listChoices();
  void choose(const Choice& choice, bool overlaid);
  void fillMenu(QMenu& menu);

  Sweeper& m_sweeper;
  FileActions& m_files;
  std::vector<Choice> m_choices;
  std::array<QCheckBox*, 2> m_boxes;
  QCheckBox* m_relative;
};

}  // namespace launchlab
