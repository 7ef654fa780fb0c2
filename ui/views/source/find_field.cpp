#include "ui/views/source/find_field.h"

#include <QAction>
#include <QKeyEvent>
#include <QShortcut>

namespace launchlab {

using Search = CodePane::Search;

FindField::FindField(CodePane& pane) : m_pane(pane), m_notFound(addAction(QIcon(), TrailingPosition)) {
  setAccessibleName("Find");
  setPlaceholderText("Find (Ctrl+F)");
  m_notFound->setToolTip("Not found");
  m_notFound->setVisible(false);
  connect(this, &QLineEdit::textEdited, this, [this] { search(Search::FromHere); });
  new QShortcut(Qt::CTRL | Qt::Key_F, this, this, [this] {
    if (const QString selected = m_pane.selection(); !selected.isEmpty() && !selected.contains('\n')) setText(selected);
    setFocus();
    selectAll();
  });
  new QShortcut(Qt::Key_F3, this, this, [this] { search(Search::Next); });
  new QShortcut(Qt::SHIFT | Qt::Key_F3, this, this, [this] { search(Search::Previous); });
}

void FindField::search(Search direction) {
  const bool found = m_pane.find(text(), direction) || text().isEmpty();
  m_notFound->setIcon(markIcon(Mark::Bad));
  m_notFound->setVisible(!found);
  setAccessibleDescription(found ? "" : m_notFound->toolTip());
}

void FindField::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
    search(event->modifiers().testFlag(Qt::ShiftModifier) ? Search::Previous : Search::Next);
  else if (event->key() == Qt::Key_Escape)
    m_pane.setFocus();
  else
    QLineEdit::keyPressEvent(event);
}

}  // namespace launchlab
