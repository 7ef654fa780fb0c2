#include "ui/panels/parameters_form.h"

#include <QFormLayout>

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/value_field.h"

namespace launchlab {

QWidget* makeGuessMark(Workbench& bench, const QString& name, std::function<std::string()> key) {
  auto* mark = new QWidget;
  mark->setAccessibleName(name + " is guessed");
  auto* icon = new QLabel;
  auto* row = new QHBoxLayout(mark);
  row->setContentsMargins({});
  row->setSpacing(3);
  row->addWidget(icon);
  row->addWidget(new QLabel("guess"), 1);
  const auto refresh = [&bench, mark, icon, key = std::move(key)] {
    std::optional<QString> reason;
    if (const std::optional<Experiment>& experiment = bench.judgement().experiment)
      for (const Guess& guess : experiment->guesses)
        if (guess.key == key()) reason = qt(guess.reason);
    if (reason) icon->setPixmap(markIcon(Mark::Warning).pixmap(mark->fontMetrics().height()));
    mark->setToolTip(proseMarkup(reason.value_or("")));
    mark->setHidden(!reason);
  };
  QObject::connect(&bench, &Workbench::changed, mark, refresh);
  mark->hide();
  QMetaObject::invokeMethod(mark, refresh, Qt::QueuedConnection);
  return mark;
}

ParametersForm::ParametersForm(Workbench& bench) : m_bench(bench), m_form(new QFormLayout(this)) {
  m_form->setContentsMargins({});
  m_form->setVerticalSpacing(3);
  m_form->setRowWrapPolicy(QFormLayout::WrapLongRows);
  connect(&bench, &Workbench::changed, this, &ParametersForm::refresh);
}

void ParametersForm::refresh() {
  const Judgement& judgement = m_bench.judgement();
  const NamedFormulas params = judgement.experiment ? judgement.experiment->params : NamedFormulas{};
  if (keysOf(params) != m_names) {
    m_names = keysOf(params);
    m_fields.clear();
    while (m_form->rowCount() != 0) m_form->removeRow(0);
    if (!m_names.empty()) m_form->addRow(makeLabel("Parameters", LabelStyle::Bold));
    for (const std::string& name : m_names) {
      m_fields.push_back(new ValueField(qt(name)));
      QLabel* label = makeLabel(qt(name));
      label->setWordWrap(false);
      auto* row = new QHBoxLayout;
      row->setSpacing(6);
      row->addWidget(m_fields.back(), 1);
      row->addWidget(makeGuessMark(m_bench, qt(name), [name] { return "params." + name; }));
      m_form->addRow(label, row);
      connect(m_fields.back(), &ValueField::entered, this,
              [this, name](const std::string& formula) { change(name, formula); });
    }
  }
  for (size_t i = 0; i < m_names.size() && !judgement.outOfDate; ++i)
    m_fields[i]->display(judgement.plan->parameters.at(m_names[i]), params[i].second);
}

void ParametersForm::change(const std::string& name, const std::string& formula) {
  std::string value = formula;
  if (formula == "auto") {
    const std::optional<Experiment>& saved = m_bench.document()->savedExperiment();
    const Formula* asWritten = saved ? findFormula(saved->params, name) : nullptr;
    if (asWritten == nullptr) return;
    value = asWritten->text();
  }
  m_bench.edit(parameterEdits(*m_bench.judgement().experiment, name, value), "change " + qt(name), true);
}

}  // namespace launchlab
