#include "ui/form/form_field.h"

#include <QKeyEvent>
#include <QScopedValueRollback>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/restructure.h"
#include "ui/form/typed_values.h"
#include "ui/text.h"
#include "ui/widgets/choosers.h"

namespace launchlab {

FormNote::FormNote(const FormModel& model, const QString& name)
    : m_model(model),
      m_words(named(name + " note", makeLabel())),
      m_accept(makeFormButton("Accept", "Accept " + name, [this] { m_model.accept({m_guess}); })) {
  m_words->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  m_accept->setToolTip("The guess is right");
  layOut(this, makeRow({m_icon, {m_words, 1}, m_accept}));
  hide();
}

void FormNote::say(Mark mark, const QString& words) {
  m_icon->setVisible(mark != Mark::None);
  showMark(m_icon, mark);
  m_words->setForegroundRole(mark == Mark::None ? QPalette::PlaceholderText : QPalette::WindowText);
  setProse(*m_words, words);
  m_accept->setVisible(mark == Mark::Warning);
  setVisible(!words.isEmpty());
}

void FormNote::describe(const experiment::KeyPath& path, const QString& remark) {
  if (const QString problem = m_model.problemAt(path); !problem.isEmpty()) return say(Mark::Bad, problem);
  const experiment::Written* guess = m_model.guessAt(path);
  if (guess == nullptr) return say(Mark::None, remark);
  m_guess = guess->key;
  say(Mark::Warning, "Guessed: " + qt(guess->text));
}

FormField::FormField(FormModel& model, experiment::KeyPath page, Binding binding)
    : m_model(model), m_page(std::move(page)), m_binding(std::move(binding)) {
  if (!m_binding.read) m_binding.read = [this] { return typedForm(m_binding.path, m_model.at(m_binding.path)); };
  QWidget* editor = nullptr;
  if (m_binding.choices.isEmpty()) {
    editor = m_line = new QLineEdit;
  } else {
    QComboBox* box = makeNarrowChooser({});
    box->setEditable(true);
    box->setCompleter(nullptr);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setMaxVisibleItems(16);
    box->addItems(m_binding.choices);
    box->setCurrentIndex(box->findText(qt(m_binding.read())));
    connect(box, &QComboBox::textActivated, this, &FormField::enter);
    m_line = box->lineEdit();
    editor = box;
  }
  editor->setAccessibleName(m_binding.name);
  editor->installEventFilter(this);
  setFocusProxy(editor);
  m_line->setPlaceholderText(m_binding.hint);
  m_row->addWidget(editor, 1);
  layOut(this, makeColumn({m_row, m_note}, 2));
  layout()->setAlignment(Qt::AlignTop);

  m_value = m_binding.read();
  m_line->setText(qt(m_value));
  m_line->setCursorPosition(0);
  if (const auto kept = m_model.unapplied.find({m_page, m_binding.name}); kept != m_model.unapplied.end()) {
    m_line->setText(kept->second);
    object(m_model.objectionTo(change(), false));
  }
  connect(m_line, &QLineEdit::textEdited, this, &FormField::typed);
  connect(m_line, &QLineEdit::editingFinished, this, &FormField::finish);
  refresh();
}

TextChange FormField::change() const {
  return [this, typing = m_line->text().trimmed().toStdString()](const std::string& text) {
    if (typing.empty() && m_binding.required) throw InputError("This cannot be left empty.");
    if (m_binding.write) return m_binding.write(text, typing);
    const experiment::KeyPath& path = m_binding.path;
    const std::string changed = experiment::withValue(text, path, tomlOfTyped(path, typing));
    // As among the controls, a parameter's new value holds on the simulator too.
    return path[0] == "params" ? experiment::withValue(changed, {"simulator", path[1]}, "") : changed;
  };
}

void FormField::typed() {
  m_waiting = true;
  // An empty field is usually on its way to a new value, and removing the key would lose its place and comment.
  if (m_line->text().trimmed().isEmpty()) return;
  if (m_binding.applies == Binding::Applies::AsTyped) return apply();
  object(m_model.objectionTo(change(), m_binding.applies == Binding::Applies::WhenFinishedAndValid));
}

void FormField::enter(const QString& text) {
  m_line->setText(text);
  m_waiting = true;
  finish();
}

void FormField::finish() {
  if (!m_waiting) return;
  if (m_binding.applies == Binding::Applies::WhenFinishedAndValid)
    if (const QString objection = m_model.objectionTo(change(), true); !objection.isEmpty()) return object(objection);
  apply();
}

void FormField::apply() {
  m_waiting = false;
  QString objection;
  {
    const QScopedValueRollback applying(m_applying, true);
    const QString label = "change " + (m_page.size() > 1 ? qt(m_page[1]) + ": " : "") + m_binding.name;
    objection = m_model.change(label, change(), m_binding.applies == Binding::Applies::AsTyped);
  }
  m_value = m_binding.read();
  object(objection);
}

void FormField::object(const QString& objection) {
  m_objection = objection;
  if (objection.isEmpty())
    m_model.unapplied.erase({m_page, m_binding.name});
  else
    m_model.unapplied[{m_page, m_binding.name}] = m_line->text();
  refresh();
}

void FormField::forgetUnapplied() {
  m_value = m_binding.read();
  m_line->setText(qt(m_value));
  m_line->setCursorPosition(0);
  m_waiting = false;
  object({});
}

void FormField::refresh() {
  if (m_applying) return;
  if (m_binding.read() != m_value) return forgetUnapplied();
  const QString remark = m_binding.remark ? m_binding.remark() : QString();
  if (!m_objection.isEmpty())
    m_note->say(Mark::Bad, m_objection);
  else if (m_binding.showsGuess)
    m_note->describe(m_binding.path, remark);
  else
    m_note->say(Mark::None, remark);
}

bool FormField::eventFilter(QObject* watched, QEvent* event) {
  // Undo belongs to the experiment, not to one field's text.
  if (event->type() == QEvent::ShortcutOverride && !m_waiting && m_objection.isEmpty()) {
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) return true;
  }
  if (event->type() == QEvent::Wheel) {
    event->ignore();  // it scrolls the page, and never changes a value on the way
    return true;
  }
  return QWidget::eventFilter(watched, event);
}

}  // namespace launchlab
