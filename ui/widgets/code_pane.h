#pragma once

#include <QHash>

#include "core/base/decoding.h"
#include "ui/widgets/code_margin.h"
#include "ui/widgets/code_style.h"

namespace launchlab {

/// Edits a file's bytes, so line ends, a byte-order mark and what is not UTF-8 stay as they are. Undo is its owner's.
class CodePane : public QWidget {
  Q_OBJECT

 public:
  CodePane();

  /// Each `page` keeps its cursor and scroll position, also through a change to its text. False the first time.
  bool display(const QString& page, const std::string& bytes, Language language, bool editable);
  /// Adding or removing a note leaves the cursor's line where it is on screen.
  void annotate(const QList<LineNote>& notes, const QList<LineBar>& bars);
  /// From the next `display` on. Comments often say what is wrong with the code.
  void veilComments(bool veiled) { m_veilsComments = veiled; }
  /// For a narrow pane: notes are only marks in the margin, and the cursor's line is tinted only with the focus.
  void keepToTheCode();
  /// Lines count from 1.
  void goTo(int line);
  /// Lights a line, or with zero none, and leaves the cursor where it is.
  void pointAt(int line, bool scrolls);
  /// Puts the cursor after the last change that `display` made.
  void goToChange();
  enum class Search : uint8_t { FromHere, Next, Previous };
  /// Selects it, ignoring case and wrapping round. False when it is not there.
  bool find(const QString& words, Search search);

  [[nodiscard]] std::string bytes() const;
  [[nodiscard]] QString text() const { return QString::fromStdString(shownText()); }
  [[nodiscard]] QString selection() const;
  [[nodiscard]] int cursorLine() const;
  /// Where the cursor is drawn.
  [[nodiscard]] QPoint cursorPoint() const;
  [[nodiscard]] const QList<LineNote>& notes() const { return m_margin->notes(); }
  [[nodiscard]] CodeMargin& margin() const { return *m_margin; }

 signals:
  /// By the user.
  void edited();
  void cursorMoved();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  struct Place {
    int line = 0;
    int column = 0;
    int topLine = 0;
  };

  [[nodiscard]] long ask(unsigned message, long first = 0, long second = 0) const;
  [[nodiscard]] Place place() const;
  void restore(const Place& place);
  void releaseShortcuts();
  void showMenu(QPoint at);
  void restyle(Language language);
  [[nodiscard]] std::string shownText() const;
  void replaceText(const std::string& fileBytes);
  void writeNotes();

  QsciScintilla* m_editor;
  CodeMargin* m_margin;
  QString m_page;
  QHash<QString, Place> m_places;
  std::string m_byteOrderMark;
  /// The file as it was last put on display.
  EditableText m_file;
  QString m_style;
  long m_endOfChange = 0;
  bool m_veilsComments = false;
  bool m_hasBoxes = true;
  bool m_replacing = false;
  bool m_notesMoved = false;
};

}  // namespace launchlab
