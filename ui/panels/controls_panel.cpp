#include "ui/panels/controls_panel.h"

#include <QFormLayout>

#include "ui/classroom/backstage.h"
#include "ui/panels/parameters_form.h"
#include "ui/panels/readings.h"
#include "ui/text.h"
#include "ui/widgets/events.h"

namespace launchlab {

ControlsPanel::ControlsPanel(const Subject& subject) : m_subject(subject) {
  m_code->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  m_shared->addBesideFields(m_optIn);
  m_layout->setVerticalSpacing(3);
  m_layout->setColumnStretch(1, 1);
  m_indicators = {addSetting("&Block", "Block", m_block),        addSetting("&Grid", "Grid", m_grid),
                  addSetting("&Shared", "Shared", m_shared),     addSetting("Registers", "Registers", nullptr),
                  addSetting("Occupancy", "Occupancy", nullptr), addSetting("Memory", "Memory", nullptr)};

  scrollOver(this,
             makeColumn({m_chooser, m_code, m_layout, new ParametersForm(subject), makeRareSettings(), spring()}));
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::NoFocus);
  widget()->setEnabled(false);

  connectExtent(m_block, Extent::Block, "change the block");
  connectExtent(m_grid, Extent::Grid, "change the grid");
  connectExtent(m_cluster, Extent::Cluster, "change the cluster");
  connect(m_shared, &SettingRow::edited, this, [this](const std::vector<std::string>& formulas, bool merges) {
    edit("shared", experiment::tomlFormula(formulas[0]), "change shared memory", merges);
  });
  connectSwitch(m_optIn, "opt_in");
  connectSwitch(m_cooperative, "cooperative");
  connect(m_carveout, &QSpinBox::valueChanged, this, [this](int percent) {
    edit("carveout", percent < 0 ? "" : std::to_string(percent), "change the carve-out", true);
  });
  connect(m_chooser, &QComboBox::activated, this,
          [this](int row) { m_subject.selection.chooseLaunch(m_chooser->itemData(row).toInt()); });
  connect(&subject.verdict, &CurrentVerdict::changed, this, &ControlsPanel::refresh);
  connect(&subject.selection, &Selection::launchChosen, this, &ControlsPanel::refresh);
  onRestyle(this, [this] { refreshChooser(); });
}

QSize ControlsPanel::sizeHint() const { return {widget()->minimumSizeHint().width() + fontMetrics().height(), 0}; }

Indicator* ControlsPanel::addSetting(const QString& title, const QString& name, SettingRow* row) {
  QLabel* label = unwrapped(makeLabel(title, LabelStyle::Bold));
  const int top = m_layout->rowCount();
  QBoxLayout* titles = makeColumn({label}, 0);
  m_layout->addLayout(titles, top, 0, row != nullptr ? 2 : 1, 1, Qt::AlignTop);
  auto* indicator = new Indicator(name + " indicator");
  if (row != nullptr) {
    label->setBuddy(row);
    label->setContentsMargins(0, 4, 0, 0);
    m_layout->addWidget(row, top, 1);
    titles->addWidget(makeGuessMark(m_subject, name, [this, name] {
      return QString("launch.%1.%2").arg(m_subject.selection.launchIndex()).arg(name.toLower()).toStdString();
    }));
  }
  m_layout->addWidget(indicator, top + (row != nullptr ? 1 : 0), 1);
  m_layout->setRowMinimumHeight(m_layout->rowCount(), row != nullptr ? 6 : 1);
  return indicator;
}

QWidget* ControlsPanel::makeRareSettings() {
  m_carveout->setRange(-1, 100);
  m_carveout->setSpecialValueText("default");
  m_carveout->setSuffix("%");
  auto* settings = new QWidget;
  auto* form = new QFormLayout(settings);
  form->setContentsMargins({});
  form->addRow("Cluster", m_cluster);
  form->addRow("Carve-out", m_carveout);
  form->addRow(m_cooperative);

  QToolButton* toggle = makeToolButton("More launch settings", "More launch settings");
  toggle->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  toggle->setArrowType(Qt::RightArrow);
  toggle->setAutoRaise(true);
  connect(toggle, &QToolButton::clicked, settings, [toggle, settings] {
    settings->setVisible(settings->isHidden());
    toggle->setArrowType(settings->isHidden() ? Qt::RightArrow : Qt::DownArrow);
  });
  QWidget* section = layOut(new QWidget, makeColumn({toggle, settings}));
  section->setObjectName(backstage);
  settings->hide();
  return section;
}

void ControlsPanel::edit(const char* key, const std::string& toml, const QString& label, bool merges) {
  m_subject.documents.edit({experiment::launchEdit(m_subject.selection.launchIndex(), key, toml)}, label, merges);
}

void ControlsPanel::connectExtent(SettingRow* row, Extent extent, const QString& label) {
  connect(row, &SettingRow::edited, this, [this, extent, label](const std::vector<std::string>& formulas, bool merges) {
    m_subject.documents.edit({extentEdit(m_subject.selection.launchIndex(), extent, formulas)}, label, merges);
  });
}

void ControlsPanel::connectSwitch(QCheckBox* box, const char* key) {
  connect(box, &QCheckBox::clicked, this,
          [this, box, key](bool on) { edit(key, on ? "true" : "false", "switch " + box->text().toLower(), false); });
}

void ControlsPanel::refresh() {
  const std::optional<experiment::Plan>& plan = m_subject.check.plan();
  widget()->setEnabled(plan.has_value());
  widget()->setVisible(!m_subject.programs.lacksDraft());
  refreshChooser();
  if (m_subject.check.isOutOfDate())
    m_code->setText(" \n ");
  else
    refreshSettings(*plan->findLaunch(m_subject.selection.launchIndex()));
  const Readings readings = takeReadings(m_subject);
  for (size_t i = 0; const Reading* reading : {&readings.block, &readings.grid, &readings.shared, &readings.registers,
                                               &readings.occupancy, &readings.memory})
    m_indicators[i++]->setReading(*reading);
}

void ControlsPanel::refreshChooser() {
  const std::optional<experiment::Plan>& plan = m_subject.check.plan();
  m_chooser->setVisible(plan && plan->launches.size() > 1);
  if (m_chooser->isHidden()) return;
  m_chooser->clear();
  const Findings& findings = m_subject.verdict.ofExperiment().findings;
  for (const experiment::LaunchPlan& launch : plan->launches) {
    const bool fails = std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
      return finding.isError() && finding.launch == launch.index;
    });
    const Mark mark = fails ? Mark::Bad : Mark::Good;
    m_chooser->addItem(
        markIcon(m_subject.verdict.hidesDiagnosis() ? Mark::None : mark),
        QString("Launch %1 of %2: %3").arg(m_chooser->count() + 1).arg(plan->launches.size()).arg(qt(launch.kernel)),
        launch.index);
  }
  m_chooser->setCurrentIndex(m_chooser->findData(m_subject.selection.launchIndex()));
}

void ControlsPanel::refreshSettings(const experiment::LaunchPlan& launch) {
  const LaunchConfig& config = launch.config();
  const experiment::LaunchSpec& spec = *specOf(m_subject.check.experiment(), launch.index);
  const experiment::LaunchSpec* saved = specOf(m_subject.documents.current()->savedExperiment(), launch.index);
  const experiment::LaunchSpec& asWritten = saved != nullptr ? *saved : spec;
  const cuda::Limits& limits = m_subject.check.setup().device.limits;

  // Always two lines, so that the controls stay put as the numbers grow.
  const QString code = qt(launchAsCode(launch.kernel, config));
  m_code->setText(code.left(code.lastIndexOf("<<<")) + "\n" + code.mid(code.lastIndexOf("<<<")));
  m_code->setToolTip(plainToolTip(code));
  // Every slider runs past its limit, since crossing it is the lesson.
  m_block->setScale({warpSize, 1, limits.threadsPerBlock * 5 / 4});
  m_grid->setScale({0, 1, limits.grid[0] * 2});
  m_shared->setScale({1024, 0, limits.sharedPerBlockOptIn * 9 / 8});
  m_block->display(config.block, spec.block, formulasOf(asWritten, Extent::Block));
  m_grid->display(config.grid, spec.grid, formulasOf(asWritten, Extent::Grid));
  m_cluster->display(config.cluster.value_or(Dim3{1, 1, 1}), spec.cluster.value_or(experiment::unitAxes()),
                     formulasOf(asWritten, Extent::Cluster));
  m_shared->display({&config.shared, 1}, {&spec.shared, 1}, {asWritten.shared.text()});
  m_optIn->setChecked(config.optIn);
  m_cooperative->setChecked(config.cooperative);
  const QSignalBlocker quiet(m_carveout);
  if (m_carveout->value() != config.carveout.value_or(-1)) m_carveout->setValue(config.carveout.value_or(-1));
}

}  // namespace launchlab
