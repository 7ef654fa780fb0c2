#include "ui/widgets/code_pane.h"

#include <Qsci/qscicommandset.h>
#include <Qsci/qsciscintilla.h>
#include <Qsci/qscistyle.h>

#include <QMenu>
#include <QResizeEvent>
#include <QScopedValueRollback>

#include "core/base/text.h"
#include "ui/model/line_diff.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

using Sci = QsciScintilla;

/// Scintilla's styles from here up are not used by the lexers.
constexpr int firstNoteStyle = 120;

/// Scintilla does not wrap annotations.
QString wrapped(const QString& text, int columns) {
  QString lines;
  for (const QString& word : text.split(' ')) {
    if (!lines.isEmpty() && lines.size() - lines.lastIndexOf('\n') + word.size() > columns) lines += '\n';
    lines += word + ' ';
  }
  return lines;
}

bool belongsToWindow(int key) {
  const int plain = key & ~static_cast<int>(Qt::KeyboardModifierMask);
  const bool edits = key == (Qt::ControlModifier | static_cast<Qt::Key>(plain)).toCombined() &&
                     (plain == Qt::Key_A || plain == Qt::Key_C || plain == Qt::Key_V || plain == Qt::Key_X);
  return key == Qt::Key_Escape || ((key & Qt::ControlModifier) != 0 && plain <= Qt::Key_AsciiTilde && !edits);
}

}  // namespace

CodePane::CodePane() : m_editor(new QsciScintilla), m_margin(new CodeMargin(*m_editor)) {
  m_editor->setAccessibleName("Code");
  m_editor->setUtf8(true);
  m_editor->setFrameShape(QFrame::NoFrame);
  m_editor->setMarginLineNumbers(0, true);
  m_editor->setMarginWidth(1, 14);  // for the arrow
  m_editor->setAnnotationDisplay(Sci::AnnotationBoxed);
  m_editor->setExtraDescent(2);  // or a note's box covers its underscores
  m_editor->setWrapMode(Sci::WrapWord);
  m_editor->setWrapIndentMode(Sci::WrapIndentIndented);
  m_editor->setAutoIndent(true);
  m_editor->setTabWidth(4);
  m_editor->setIndentationWidth(2);
  m_editor->setCaretLineVisible(true);
  m_editor->setAcceptDrops(false);  // a dropped file is the window's to open
  m_editor->viewport()->setAcceptDrops(false);
  m_editor->setContextMenuPolicy(Qt::CustomContextMenu);
  m_editor->SendScintilla(Sci::SCI_SETCARETLINEVISIBLEALWAYS, 1);
  m_editor->SendScintilla(Sci::SCI_SETENDATLASTLINE, 0UL);
  m_editor->SendScintilla(Sci::SCI_SETUNDOCOLLECTION, 0UL);
  releaseShortcuts();
  setFocusProxy(m_editor);
  layOut(this, makeRow({m_margin, m_editor}, 0));

  connect(m_editor, &Sci::textChanged, this, [this] {
    m_notesMoved = true;
    if (!m_replacing) emit edited();
  });
  connect(m_editor, &Sci::cursorPositionChanged, this, &CodePane::cursorMoved);
  connect(m_editor, &QWidget::customContextMenuRequested, this, &CodePane::showMenu);
}

void CodePane::releaseShortcuts() {
  for (QsciCommand* command : m_editor->standardCommands()->commands()) {
    if (belongsToWindow(command->key())) command->setKey(0);
    if (belongsToWindow(command->alternateKey())) command->setAlternateKey(0);
  }
}

void CodePane::showMenu(QPoint at) {
  QMenu menu;
  const bool editable = !m_editor->isReadOnly();
  menu.addAction("Cu&t", m_editor, &Sci::cut)->setEnabled(editable && m_editor->hasSelectedText());
  menu.addAction("&Copy", m_editor, &Sci::copy)->setEnabled(m_editor->hasSelectedText());
  menu.addAction("&Paste", m_editor, &Sci::paste)->setEnabled(editable);
  menu.addAction("Select &all", m_editor, [this] { m_editor->selectAll(); });
  menu.exec(m_editor->mapToGlobal(at));
}

long CodePane::ask(unsigned message, long first, long second) const {
  return m_editor->SendScintilla(message, static_cast<unsigned long>(first), second);
}

std::string CodePane::bytes() const { return m_file.encode(shownText()); }

std::string CodePane::shownText() const {
  const auto* start = static_cast<const char*>(m_editor->SendScintillaPtrResult(Sci::SCI_GETCHARACTERPOINTER));
  return m_byteOrderMark + std::string(start, m_editor->length());
}

QString CodePane::selection() const { return m_editor->selectedText(); }

int CodePane::cursorLine() const { return place().line + 1; }

QPoint CodePane::cursorPoint() const {
  const long position = ask(Sci::SCI_GETCURRENTPOS);
  return {static_cast<int>(ask(Sci::SCI_POINTXFROMPOSITION, 0, position)),
          static_cast<int>(ask(Sci::SCI_POINTYFROMPOSITION, 0, position))};
}

CodePane::Place CodePane::place() const {
  const long position = ask(Sci::SCI_GETCURRENTPOS);
  return {static_cast<int>(ask(Sci::SCI_LINEFROMPOSITION, position)),
          static_cast<int>(ask(Sci::SCI_GETCOLUMN, position)),
          static_cast<int>(ask(Sci::SCI_DOCLINEFROMVISIBLE, m_editor->firstVisibleLine()))};
}

void CodePane::restore(const Place& place) {
  const int line = std::clamp(place.line, 0, m_editor->lines() - 1);
  m_editor->SendScintilla(Sci::SCI_SETEMPTYSELECTION, ask(Sci::SCI_FINDCOLUMN, line, place.column));
  m_editor->SendScintilla(Sci::SCI_ENSUREVISIBLE, line);  // finishes wrapping, which the next step counts on
  m_editor->setFirstVisibleLine(
      static_cast<int>(ask(Sci::SCI_VISIBLEFROMDOCLINE, std::min(place.topLine, m_editor->lines() - 1))));
}

void CodePane::restyle(Language language) {
  const QString style = QString::number(static_cast<int>(language)) + colors().base.name() + codeFont().toString() +
                        (m_veilsComments ? "veiled" : "");
  if (std::exchange(m_style, style) != style) {
    styleEditor(*m_editor, language, m_veilsComments);
    m_notesMoved = true;
  }
  m_editor->setMarginWidth(0, QString::number(std::max(m_editor->lines(), 10) * 10));
}

void CodePane::replaceText(const std::string& fileBytes) {
  m_file = EditableText(fileBytes);
  const std::string& bytes = m_file.text;
  const QScopedValueRollback replacing(m_replacing, true);
  const std::string before = shownText().substr(m_byteOrderMark.size());
  const std::string_view after = withoutByteOrderMark(bytes);
  m_byteOrderMark = bytes.substr(0, bytes.size() - after.size());
  const long same = std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first - before.begin();
  const long sameAtEnd =
      std::mismatch(before.rbegin(), before.rend() - same, after.rbegin(), after.rend() - same).first - before.rbegin();
  m_endOfChange = std::ssize(after) - sameAtEnd;
  m_editor->setReadOnly(false);
  m_editor->SendScintilla(Sci::SCI_SETTARGETSTART, same);
  m_editor->SendScintilla(Sci::SCI_SETTARGETEND, std::ssize(before) - sameAtEnd);
  m_editor->SendScintilla(Sci::SCI_REPLACETARGET, static_cast<uintptr_t>(m_endOfChange - same),
                          bytes.c_str() + m_byteOrderMark.size() + same);
  m_editor->setEolMode(contains(after, "\r\n") ? Sci::EolWindows : Sci::EolUnix);
  m_editor->setIndentationsUseTabs(contains(after, "\n\t"));
  m_editor->setIndentationWidth(m_editor->indentationsUseTabs() ? 0 : 2);
}

bool CodePane::display(const QString& page, const std::string& bytes, Language language, bool editable) {
  if (!m_page.isEmpty()) m_places[m_page] = place();
  const bool known = m_places.contains(page);
  Place next = m_places.value(page);
  const std::string before = this->bytes();
  const bool turns = std::exchange(m_page, page) != page;
  if (!turns && before != bytes) {
    const LineMap moved(before, bytes);
    for (int* line : {&next.line, &next.topLine})
      if (moved(*line + 1) != 0) *line = moved(*line + 1) - 1;
  }
  if (turns) annotate({}, {});
  if (before != bytes) replaceText(bytes);
  restyle(language);
  if (turns || before != bytes) restore(next);
  m_editor->setReadOnly(!editable);
  return known;
}

void CodePane::annotate(const QList<LineNote>& notes, const QList<LineBar>& bars) {
  const bool differ = notes != m_margin->notes();
  m_margin->display(notes, bars);
  layout()->activate();
  if (differ || m_notesMoved) writeNotes();
}

void CodePane::keepToTheCode() {
  m_hasBoxes = false;
  m_editor->SendScintilla(Sci::SCI_SETCARETLINEVISIBLEALWAYS, 0UL);
}

void CodePane::writeNotes() {
  m_notesMoved = false;
  if (!m_hasBoxes) return;
  const int line = place().line;
  const long row = ask(Sci::SCI_VISIBLEFROMDOCLINE, line) - m_editor->firstVisibleLine();
  const bool cursorShows = row >= 0 && row <= ask(Sci::SCI_LINESONSCREEN);
  const int topLine = place().topLine;
  const long rowsIntoTop = m_editor->firstVisibleLine() - ask(Sci::SCI_VISIBLEFROMDOCLINE, topLine);

  const int room = m_editor->viewport()->width() - m_editor->marginWidth(0);
  const int columns = std::max(24, (room / QFontMetrics(codeFont()).horizontalAdvance('0')) - 4);
  QMap<int, std::pair<QStringList, Mark>> boxes;
  for (const LineNote& note : notes()) {
    if (!boxes.contains(note.line - 1)) boxes[note.line - 1].second = note.stale ? Mark::Waiting : note.mark;
    boxes[note.line - 1].first << wrapped(note.text, columns - m_editor->indentation(note.line - 1));
  }
  // Clearing them all at once would leave their rows behind.
  for (int other = 0; other < m_editor->lines(); ++other)
    if (!boxes.contains(other) && ask(Sci::SCI_ANNOTATIONGETLINES, other) != 0) m_editor->clearAnnotations(other);
  const Colors theme = colors();
  for (auto box = boxes.begin(); box != boxes.end(); ++box) {
    const auto& [texts, mark] = *box;
    m_editor->annotate(
        box.key(), texts.join('\n'),
        QsciStyle(firstNoteStyle + static_cast<int>(mark), "note", mark == Mark::Waiting ? theme.muted : theme.text,
                  blend(theme.of(mark), theme.base, 0.85), codeFont()));
  }
  m_editor->SendScintilla(Sci::SCI_ENSUREVISIBLE, line);
  const long top = cursorShows ? ask(Sci::SCI_VISIBLEFROMDOCLINE, line) - row
                               : ask(Sci::SCI_VISIBLEFROMDOCLINE, topLine) + rowsIntoTop;
  m_editor->setFirstVisibleLine(static_cast<int>(std::max(0L, top)));
}

void CodePane::resizeEvent(QResizeEvent* event) {
  QWidget::resizeEvent(event);
  if (!notes().isEmpty()) writeNotes();
  // Text that appears under the pane must not cover the line being typed.
  if (const int y = cursorPoint().y(); hasFocus() && y >= 0 && y < event->oldSize().height())
    m_editor->SendScintilla(Sci::SCI_SCROLLCARET);
}

void CodePane::goTo(int line) {
  restore({line - 1, m_editor->indentation(std::max(0, line - 1)), std::max(0, line - 5)});
  const long lastPage = ask(Sci::SCI_VISIBLEFROMDOCLINE, m_editor->lines()) - ask(Sci::SCI_LINESONSCREEN);
  m_editor->setFirstVisibleLine(std::clamp(static_cast<int>(lastPage), 0, m_editor->firstVisibleLine()));
  m_editor->SendScintilla(Sci::SCI_SCROLLCARET);
}

void CodePane::pointAt(int line, bool scrolls) {
  constexpr int arrow = 0;
  constexpr int band = 1;
  const Colors theme = colors();
  m_editor->markerDeleteAll();
  if (line == 0) return;
  m_editor->markerDefine(Sci::RightArrow, arrow);
  m_editor->markerDefine(Sci::Background, band);
  m_editor->setMarkerBackgroundColor(theme.warning, arrow);
  m_editor->setMarkerBackgroundColor(blend(theme.warning, theme.base, 0.7), band);
  for (const int marker : {arrow, band}) m_editor->markerAdd(line - 1, marker);
  if (!scrolls) return;
  m_editor->SendScintilla(Sci::SCI_ENSUREVISIBLE, line - 1);
  const long row = ask(Sci::SCI_VISIBLEFROMDOCLINE, line - 1);
  const long rows = ask(Sci::SCI_LINESONSCREEN);
  if (row <= m_editor->firstVisibleLine() || row + 2 > m_editor->firstVisibleLine() + rows)
    m_editor->setFirstVisibleLine(static_cast<int>(std::max(0L, row - (rows / 2))));
}

void CodePane::goToChange() { m_editor->SendScintilla(Sci::SCI_GOTOPOS, m_endOfChange); }

bool CodePane::find(const QString& words, Search search) {
  const long from = ask(search == Search::Next ? Sci::SCI_GETSELECTIONEND : Sci::SCI_GETSELECTIONSTART);
  const long end = search == Search::Previous ? 0 : m_editor->length();
  const QByteArray sought = words.toUtf8();
  for (const long start : {from, m_editor->length() - end}) {
    m_editor->SendScintilla(Sci::SCI_SETTARGETSTART, start);
    m_editor->SendScintilla(Sci::SCI_SETTARGETEND, end);
    if (m_editor->SendScintilla(Sci::SCI_SEARCHINTARGET, static_cast<uintptr_t>(sought.size()), sought.constData()) < 0)
      continue;
    m_editor->SendScintilla(Sci::SCI_SETSEL, static_cast<unsigned long>(ask(Sci::SCI_GETTARGETSTART)),
                            ask(Sci::SCI_GETTARGETEND));
    return true;
  }
  return false;
}

}  // namespace launchlab
