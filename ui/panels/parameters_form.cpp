#include "ui/panels/parameters_form.h"

#include <QFormLayout>

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/widgets/events.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/value_field.h"

namespace launchlab {

QWidget* makeGuessMark(const Subject& subject, const QString& name, std::function<std::string()> key) {
  auto* icon = new QLabel;
  QWidget* mark = named(name + " is guessed", layOut(new QWidget, makeRow({icon, {new QLabel("guess"), 1}}, 3)));
  const auto refresh = [&check = subject.check, mark, icon, key = std::move(key)] {
    std::optional<QString> reason;
    if (const std::optional<experiment::Experiment>& experiment = check.experiment())
      for (const experiment::Guess& guess : experiment->guesses)
        if (guess.key == key()) reason = qt(guess.reason);
    if (reason) showMark(icon, Mark::Warning);
    mark->setToolTip(proseMarkup(reason.value_or("")));
    mark->setHidden(!reason);
  };
  QObject::connect(&subject.check, &LiveCheck::checked, mark, refresh);
  QObject::connect(&subject.selection, &Selection::launchChosen, mark, refresh);
  onRestyle(mark, refresh);
  mark->hide();
  QMetaObject::invokeMethod(mark, refresh, Qt::QueuedConnection);
  return mark;
}

ParametersForm::ParametersForm(const Subject& subject) : m_subject(subject), m_form(new QFormLayout(this)) {
  m_form->setContentsMargins({});
  m_form->setVerticalSpacing(3);
  m_form->setRowWrapPolicy(QFormLayout::WrapLongRows);
  connect(&subject.check, &LiveCheck::checked, this, &ParametersForm::refresh);
}

void ParametersForm::refresh() {
  const experiment::NamedFormulas params =
      m_subject.check.experiment() ? m_subject.check.experiment()->params : experiment::NamedFormulas{};
  if (keysOf(params) != m_names) {
    m_names = keysOf(params);
    m_fields.clear();
    while (m_form->rowCount() != 0) m_form->removeRow(0);
    if (!m_names.empty()) m_form->addRow(makeLabel("Parameters", LabelStyle::Bold));
    for (const std::string& name : m_names) {
      m_fields.push_back(new ValueField(qt(name)));
      QWidget* guess = makeGuessMark(m_subject, qt(name), [name] { return "params." + name; });
      m_form->addRow(unwrapped(makeLabel(qt(name))), makeRow({{m_fields.back(), 1}, guess}, 6));
      connect(m_fields.back(), &ValueField::entered, this,
              [this, name](const std::string& formula) { change(name, formula); });
    }
  }
  for (size_t i = 0; i < m_names.size() && !m_subject.check.isOutOfDate(); ++i)
    m_fields[i]->display(m_subject.check.plan()->parameters.at(m_names[i]), params[i].second);
}

void ParametersForm::change(const std::string& name, const std::string& formula) {
  std::string value = formula;
  if (formula == "auto") {
    const std::optional<experiment::Experiment>& saved = m_subject.documents.current()->savedExperiment();
    const experiment::Formula* asWritten = saved ? experiment::findFormula(saved->params, name) : nullptr;
    if (asWritten == nullptr) return;
    value = asWritten->text();
  }
  m_subject.documents.edit(experiment::parameterEdits(*m_subject.check.experiment(), name, value), "change " + qt(name),
                           true);
}

}  // namespace launchlab
