#include "ui/form/form_page.h"

#include <QGridLayout>

#include "core/experiment/rename.h"
#include "core/experiment/restructure.h"
#include "ui/form/new_entries.h"
#include "ui/text.h"
#include "ui/widgets/choosers.h"

namespace launchlab {

FormPage::FormPage(FormModel& model, experiment::KeyPath path, GoTo goTo)
    : m_model(model), m_path(std::move(path)), m_goTo(std::move(goTo)), m_grid(new QGridLayout) {
  setLayout(makeColumn({m_grid, spring()}));
  m_grid->setColumnStretch(1, 1);
  m_grid->setVerticalSpacing(5);
}

void FormPage::refresh() {
  for (const std::function<void()>& refresher : m_refreshers) refresher();
  for (FormField* field : m_fields) field->refresh();
}

void FormPage::finishTyping() {
  for (FormField* field : m_fields) field->finish();
}

void FormPage::addGap() { m_grid->setRowMinimumHeight(m_grid->rowCount(), 4); }

void FormPage::addHeading(const QString& title, const QString& explanation, QWidget* beside) {
  if (m_grid->count() != 0) addGap();
  QBoxLayout* row = makeRow({{makeLabel(title, LabelStyle::Bold), 1}});
  if (beside != nullptr) row->addWidget(beside);
  m_grid->addLayout(row, m_grid->rowCount(), 0, 1, 2);
  if (!explanation.isEmpty()) m_grid->addWidget(makeLabel(explanation, LabelStyle::Muted), m_grid->rowCount(), 0, 1, 2);
}

QLabel* FormPage::addRow(const QString& label, QWidget* editor) {
  QLabel* words = makeLabel(label);
  words->setWordWrap(label.size() > 36);
  words->setContentsMargins(0, 4, 0, 0);
  addPair(words, editor, Qt::AlignTop);
  return words;
}

void FormPage::addPair(QWidget* left, QWidget* right, Qt::Alignment alignment) {
  const int row = m_grid->rowCount();
  m_grid->addWidget(left, row, 0, alignment);
  m_grid->addWidget(right, row, 1);
}

FormField* FormPage::makeField(Binding binding) {
  return m_fields.emplace_back(new FormField(m_model, m_path, std::move(binding)));
}

FormField* FormPage::addField(Binding binding) {
  const QString name = binding.name;
  FormField* field = makeField(std::move(binding));
  addRow(name, field);
  return field;
}

void FormPage::addChoice(const QString& name, const std::string& key,
                         const std::vector<std::pair<QString, std::string>>& choices) {
  QComboBox* chooser = makeNarrowChooser(name);
  for (const auto& [words, toml] : choices) chooser->addItem(words);
  addRow(name, chooser);
  connect(chooser, &QComboBox::activated, this, [=, this](int row) {
    m_model.change("change " + name.toLower(), [&](const std::string& text) {
      return experiment::withValue(text, m_path / key, choices[row].second);
    });
  });
  onRefresh([=, this] {
    const experiment::Written& value = m_model.at(m_path / key);
    int shown = value.exists() ? -1 : 0;
    for (int row = 0; row < chooser->count(); ++row)
      if (choices[row].second == value.text || choices[row].second == experiment::tomlString(value.text)) shown = row;
    chooser->setCurrentIndex(shown);
  });
}

FormField* FormPage::makeNameField(const QString& name, const experiment::KeyPath& entry) {
  return makeField(
      {.name = name,
       .applies = Binding::Applies::WhenFinished,
       .showsGuess = false,
       .read = [entry] { return entry[1]; },
       .write = [entry](const std::string& text,
                        const std::string& typed) { return experiment::withRenamed(text, entry, typed); }});
}

QPushButton* FormPage::makeRemover(const QString& text, const QString& name, const experiment::KeyPath& path) {
  return makeFormButton(text, name, [this, path] {
    m_model.change("remove " + describeKey(m_model.root(), path).toLower(), [&](std::string changed) {
      if (path[0] == "params")
        for (const char* table : {"simulator", "baseline", "sweep"})
          changed = experiment::withValue(changed, {table, path[1]}, "");
      return experiment::withValue(changed, path, "");
    });
  });
}

void FormPage::addAdder(const QString& noun, const std::string& stem, const std::string& toml) {
  const auto add = [=, this] {
    const std::string name = freeName(m_model.root(), m_path[0], stem);
    m_model.change("add a " + noun,
                   [&](const std::string& text) { return experiment::withValue(text, m_path / name, toml); });
    m_goTo(m_path, "Name of " + qt(name));
  };
  m_grid->addWidget(makeFormButton("Add a " + noun, {}, add), m_grid->rowCount(), 0, 1, 2, Qt::AlignLeft);
}

}  // namespace launchlab
