#pragma once

#include <QWidget>

#include "ui/theme.h"

class QsciScintilla;

namespace launchlab {

struct LineNote {
  /// From 1.
  int line = 0;
  Mark mark = Mark::Info;
  QString text;

  bool operator==(const LineNote&) const = default;
};

/// Read-only text with line numbers, CUDA highlighting, and notes under their lines.
class CodePane : public QWidget {
  Q_OBJECT

 public:
  CodePane();

  /// Keeps the scroll position while the text is the same.
  void display(const QString& text, bool highlighted, const QList<LineNote>& notes = {});
  void scrollTo(int line);
  [[nodiscard]] const QString& text() const { return m_text; }
  [[nodiscard]] const QList<LineNote>& notes() const { return m_notes; }

 private:
  void applyStyle(bool highlighted);

  QsciScintilla* m_editor;
  QString m_text;
  QList<LineNote> m_notes;
};

}  // namespace launchlab
