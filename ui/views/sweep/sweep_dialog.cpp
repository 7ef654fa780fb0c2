#include "ui/views/sweep/sweep_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QSpinBox>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/sweep/edits.h"
#include "core/engine/sweep/space.h"
#include "ui/model/sweep_edits.h"
#include "ui/model/sweeper.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

enum class Limit : uint8_t { None, Seconds, Points };

QString countText(const engine::SweepSpace& space) {
  constexpr uint64_t mostCounted = 20'000;
  const uint64_t all = space.combinations();
  if (space.where().empty()) return qt(counted(all, "point"));
  if (all > mostCounted) return "Up to " + qt(counted(all, "point"));
  uint64_t allowed = 0;
  for (uint64_t number = 0; number < all; ++number) allowed += space.allows(number) ? 1 : 0;
  if (allowed == 0) throw InputError("The conditions leave no points.");
  return qt(counted(allowed, "point")) + (allowed < all ? "; the conditions drop " + commas(all - allowed) : "");
}

class SweepDialog : public QDialog {
 public:
  SweepDialog(Documents& documents, Sweeper& sweeper, QWidget* parent)
      : QDialog(parent), m_documents(documents), m_sweeper(sweeper) {
    setWindowTitle("Sweep settings");
    setAttribute(Qt::WA_DeleteOnClose);
    QLabel* hint = makeLabel("32, 64, 96  or in steps, 32..1024:32  or doubling, 32..1024*2", LabelStyle::Muted);
    QBoxLayout* column = makeColumn({makeLabel("Try every combination of", LabelStyle::Bold), m_rows});
    setLayout(column);
    addCells(column, {makeRow({makeFormButton("Add an axis", {}, [this] { addUnusedAxis(); }), {hint, 1}})});
    addCells(column, {spacing(8), makeLabel("Only where", LabelStyle::Bold), m_where});
    addCells(column, {spacing(8), makeLabel("Stop", LabelStyle::Bold), budgetRow()});
    offerAllGpus(column);
    addCells(column, {spring(), spacing(8), m_count, buttons()});
    m_sweep->setDefault(true);
    m_where->setPlaceholderText("Conditions, separated by semicolons: block.x * block.y <= 1024");
    m_count->setMinimumSize(fontMetrics().height() * 36, fontMetrics().lineSpacing() * 2);

    readTable();
    for (const TypedAxis& axis : m_shown.axes) addRow(axis);
    m_where->setText(qt(joined(m_shown.where, "; ")));
    connect(m_where, &QLineEdit::textEdited, this, &SweepDialog::recount);
    recount();
  }

 private:
  struct Row {
    QComboBox* name;
    QLineEdit* values;
  };

  void readTable() {
    try {
      m_names = engine::sweepableNames(m_setup.experiment());
      const engine::SweepSpace space(m_setup, m_sweeper.launch());
      for (const engine::SweepAxis& axis : space.axes()) m_shown.axes.push_back({axis.name, typedValues(axis.values)});
      m_shown.where = space.where();
      m_commonEdits = space.commonEdits();
    } catch (const InputError&) {
      m_shown = {};  // recount() reports the mistake, and any axis that is added replaces the table
    }
  }

  QLayout* budgetRow() {
    const Budget& budget = m_sweeper.budget();
    m_limit->addItems({"when every point is tried", "after this many seconds", "after this many points"});
    m_amount->setRange(1, 1'000'000);
    m_amount->setValue(budget.points != 0 ? static_cast<int>(budget.points) : 30);
    if (budget.seconds > 0) m_amount->setValue(qRound(budget.seconds));
    const Limit limit = budget.seconds > 0 ? Limit::Seconds : (budget.points != 0 ? Limit::Points : Limit::None);
    m_limit->setCurrentIndex(static_cast<int>(limit));
    m_amount->setEnabled(limit != Limit::None);
    connect(m_limit, &QComboBox::activated, m_amount, [this](int index) { m_amount->setEnabled(index != 0); });
    return makeRow({m_limit, m_amount, {makeLabel("Given a limit, it searches.", LabelStyle::Muted), 1}});
  }

  void offerAllGpus(QBoxLayout* column) {
    const std::vector<cuda::Device> others = m_sweeper.otherGpus();
    if (others.empty()) return;
    m_allGpus = named("Use all GPUs", new QCheckBox(QString("Use all %1 GPUs of this model").arg(others.size() + 1)));
    m_allGpus->setChecked(m_sweeper.usesAllGpus());
    QStringList ids{qt(m_setup.device.id())};
    for (const cuda::Device& gpu : others) ids << qt(gpu.id());
    m_allGpus->setToolTip(
        plainToolTip(ids.join(", ") + " share the points. The leaders are timed again on one of them."));
    addCells(column, {spacing(8), m_allGpus});
  }

  QWidget* buttons() {
    auto* box = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_sweep = named("Apply and sweep", box->addButton("Sweep", QDialogButtonBox::AcceptRole));
    m_apply = named("Apply", box->addButton("Apply", QDialogButtonBox::AcceptRole));
    connect(box, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_apply, &QPushButton::clicked, this, &SweepDialog::apply);
    connect(m_sweep, &QPushButton::clicked, this, [this] {
      apply();
      m_sweeper.start();
    });
    return box;
  }

  void addRow(const TypedAxis& axis) {
    const QString number = QString::number(++m_added);
    const Row row{named("Axis " + number, new QComboBox), named("Values " + number, new QLineEdit(qt(axis.values)))};
    for (const std::string& name : m_names) row.name->addItem(qt(name));
    if (row.name->findText(qt(axis.name)) < 0) row.name->addItem(qt(axis.name));
    row.name->setCurrentText(qt(axis.name));
    row.name->setMaxVisibleItems(24);
    row.values->setCursorPosition(0);
    QPushButton* remove = makeFormButton("Remove", "Remove axis " + number, {});
    QLayout* line = makeRow({row.name, {row.values, 1}, remove});
    m_rows->addLayout(line);
    m_axes.push_back(row);
    connect(row.name, &QComboBox::activated, this, &SweepDialog::recount);
    connect(row.values, &QLineEdit::textEdited, this, &SweepDialog::recount);
    connect(remove, &QPushButton::clicked, this, [this, row, line] {
      std::erase_if(m_axes, [&](const Row& other) { return other.name == row.name; });
      clearLayout(line);
      delete line;
      recount();
    });
  }

  void addUnusedAxis() {
    const auto unused = std::find_if(m_names.begin(), m_names.end(), [this](const std::string& name) {
      return std::none_of(m_axes.begin(), m_axes.end(),
                          [&](const Row& row) { return row.name->currentText() == qt(name); });
    });
    if (unused == m_names.end()) return;
    addRow({*unused, ""});
    m_axes.back().values->setFocus();
    recount();
  }

  [[nodiscard]] SweepTable wanted() const {
    SweepTable table;
    for (const Row& row : m_axes)
      table.axes.push_back({row.name->currentText().toStdString(), row.values->text().trimmed().toStdString()});
    for (const QString& condition : m_where->text().split(';'))
      if (!condition.trimmed().isEmpty()) table.where.push_back(condition.trimmed().toStdString());
    return table;
  }

  /// Throws an InputError.
  [[nodiscard]] std::string edited(const std::string& text) const {
    const SweepTable table = wanted();
    if (table == m_shown) return text;
    // Default block shapes that are now written out still need the grid to follow them.
    const bool keepsShapes = std::ranges::find_first_of(table.axes, m_shown.axes, {}, &TypedAxis::name,
                                                        &TypedAxis::name) != table.axes.end();
    return experiment::withEdits(experiment::withEdits(text, keepsShapes ? m_commonEdits : Edits{}),
                                 sweepTableEdits(text, m_shown, table));
  }

  void recount() {
    bool valid = true;
    try {
      for (const TypedAxis& axis : wanted().axes)
        if (axis.values.empty()) throw InputError("Type the values for " + axis.name + ".");
      experiment::Setup setup = m_setup;
      setup.file.text = edited(setup.file.text);
      m_count->setText((m_axes.empty() ? "With no axis it sweeps sensible block shapes: " : "") +
                       countText(engine::SweepSpace(setup, m_sweeper.launch())));
    } catch (const InputError& error) {
      valid = false;
      m_count->setText("⚠ " + qt(error.what()));
    }
    m_apply->setEnabled(valid);
    m_sweep->setEnabled(valid && m_sweeper.canStart());
  }

  void apply() {
    const auto limit = static_cast<Limit>(m_limit->currentIndex());
    m_sweeper.setBudget({.points = limit == Limit::Points ? static_cast<uint64_t>(m_amount->value()) : 0,
                         .seconds = limit == Limit::Seconds ? m_amount->value() : 0.0});
    if (m_allGpus != nullptr) m_sweeper.setUsesAllGpus(m_allGpus->isChecked());
    try {
      m_documents.current()->setText(edited(m_documents.current()->file().text), "sweep settings");
      accept();
    } catch (const InputError& error) {
      m_count->setText("⚠ " + qt(error.what()));
    }
  }

  Documents& m_documents;
  Sweeper& m_sweeper;
  experiment::Setup m_setup = m_sweeper.setup();
  std::vector<std::string> m_names;
  SweepTable m_shown;
  Edits m_commonEdits;
  std::vector<Row> m_axes;
  int m_added = 0;
  QVBoxLayout* m_rows = new QVBoxLayout;
  QLineEdit* m_where = named("Conditions", new QLineEdit);
  QComboBox* m_limit = named("Budget", new QComboBox);
  QSpinBox* m_amount = named("Budget amount", new QSpinBox);
  QLabel* m_count = named("Number of points", makeLabel({}, LabelStyle::Bold));
  /// Null when there is only one.
  QCheckBox* m_allGpus = nullptr;
  QPushButton* m_sweep = nullptr;
  QPushButton* m_apply = nullptr;
};

}  // namespace

void showSweepSettings(Documents& documents, Sweeper& sweeper, QWidget* parent) {
  if (documents.current() != nullptr) (new SweepDialog(documents, sweeper, parent))->open();
}

}  // namespace launchlab
