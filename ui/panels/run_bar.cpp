#include "ui/panels/run_bar.h"

#include <QLayout>
#include <QToolButton>

#include "core/cuda/device/catalogue.h"
#include "core/cuda/device/environment.h"
#include "core/cuda/device/own_cards.h"
#include "core/program/watch/recorded_experiment.h"
#include "ui/panels/hosts_dialog.h"
#include "ui/text.h"

namespace launchlab {

RunBar::RunBar(Workbench& bench) : m_bench(bench) {
  setObjectName("Run bar");
  setMovable(false);
  setContextMenuPolicy(Qt::PreventContextMenu);
  layout()->setSpacing(8);
  layout()->setContentsMargins(4, 4, 4, 4);
  m_chooser->setMaxVisibleItems(32);
  m_card = addWidget(m_chooser);

  const auto addCommand = [this](const QString& symbol, const QString& name, const QList<QKeySequence>& keys) {
    QAction* action = addButton("&" + name, keys);
    action->setIconText(" " + symbol + " " + name + " ");
    return action;
  };
  m_run = addCommand("▶", "Run", {Qt::CTRL | Qt::Key_R, Qt::Key_F5});
  m_sweep = addCommand("▦", "Sweep", {Qt::CTRL | Qt::SHIFT | Qt::Key_R, Qt::Key_F6});
  m_sweep->setText("S&weep");
  m_stop = addCommand("■", "Stop", {Qt::Key_Escape});
  m_bar->setMaximumWidth(90);
  m_progress = addWidget(m_bar);
  m_note->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
  addWidget(m_note);

  connect(m_run, &QAction::triggered, this, [&bench] { bench.run(); });
  connect(m_sweep, &QAction::triggered, this, [&bench] { bench.sweep(); });
  connect(&bench.sweeper, &Sweeper::changed, this, &RunBar::refresh);
  connect(m_stop, &QAction::triggered, &bench.runner, &Runner::stop);
  connect(m_chooser, &QComboBox::activated, this, [this](size_t row) {
    if (row < m_devices.size()) return m_bench.machine.chooseDevice(cuda::Device(m_devices[row]));
    listDevices();
    showHostsDialog(m_bench.hosts, m_bench.machine, window());
  });
  connect(&bench.programs, &Programs::changed, this, &RunBar::refresh);
  connect(&bench.hosts, &GpuHosts::changed, this, &RunBar::refresh);
  connect(&bench.machine, &Machine::changed, this, &RunBar::refresh);
  connect(&bench.check, &LiveCheck::checked, this, &RunBar::refresh);
  connect(&bench.runner, &Runner::runningChanged, this, &RunBar::refresh);
  connect(&bench.runner, &Runner::activityChanged, this, &RunBar::refresh);
  refresh();
}

void RunBar::showCard(bool shown) {
  m_card->setVisible(shown);
  refresh();
}

QAction* RunBar::addButton(const QString& text, const QList<QKeySequence>& keys) {
  const QString name = QString(text).remove('&');
  QAction* action = addAction(text);
  action->setShortcuts(keys);
  action->setToolTip(name + " (" + keys[0].toString() + ")");
  auto* button = static_cast<QToolButton*>(widgetForAction(action));
  button->setAccessibleName(name);
  button->setAutoRaise(false);
  button->setFocusPolicy(Qt::TabFocus);
  return action;
}

void RunBar::listDevices() {
  std::vector<cuda::Device> devices = m_bench.machine.environment().driver.gpus;
  for (const cuda::Device& card : cuda::loadOwnCards().devices()) devices.push_back(card);
  devices.insert(devices.end(), cuda::catalogueCards().rbegin(), cuda::catalogueCards().rend());
  if (std::count(devices.begin(), devices.end(), m_bench.machine.device()) == 0)
    devices.push_back(m_bench.machine.device());
  if (devices != m_devices) {
    m_devices = std::move(devices);
    m_chooser->clear();
    for (const cuda::Device& device : m_devices)
      m_chooser->addItem(qt(device.name) + (!device.detected()    ? ""
                                            : device.host.empty() ? ", detected"
                                                                  : ", " + qt(device.id())));
    m_chooser->insertSeparator(m_chooser->count());
    m_chooser->addItem("Add a GPU host…");
  }
  m_chooser->setCurrentIndex(
      static_cast<int>(std::find(m_devices.begin(), m_devices.end(), m_bench.machine.device()) - m_devices.begin()));
}

QString RunBar::note() const {
  const cuda::Device& device = m_bench.machine.device();
  const cuda::Environment environment = cuda::environmentFor(m_bench.machine.environment(), device);
  if (m_bench.runner.isRunning() || m_bench.documents.current() == nullptr) return qt(m_bench.runner.activity()) + "…";
  if (!m_card->isVisible()) return "This is the record of a watched program.";
  if (program::isRecordedExperiment(m_bench.documents.current()->file().path))
    return "This launch was recorded from a watched program. It is checked against this card, and not run.";
  if (!environment.compilerProblem.empty()) return qt(environment.compilerProblem);
  if (const cuda::OwnCards own = cuda::loadOwnCards(); !own.problems.empty()) return qt(own.problems[0]);
  if (device.detected())
    return QString("Compute capability %1, %2 SMs, %3")
        .arg(qt(device.capability()))
        .arg(device.sms)
        .arg(qt(formatBytes(device.memoryBytes)));
  const std::optional<experiment::Experiment>& experiment = m_bench.check.experiment();
  const bool shrunk = experiment && !experiment->simulatorParams.empty();
  QString why = environment.driver.gpus.empty() ? qt(environment.driver.problem) : "";
  for (const GpuHosts::Host& host : m_bench.hosts.all()) {
    if (host.isConnecting) why = qt("Connecting to " + host.name + "…");
    if (!host.problem.empty()) why = qt(host.name + " cannot be used: Run ▸ Add a GPU host says why.");
  }
  return QString("This card is simulated%1. ").arg(shrunk ? ", on a smaller problem" : "") + why;
}

void RunBar::nameRun() {
  // In the order of the scopes.
  constexpr std::array<std::pair<const char*, const char*>, 4> names{
      {{"", "Run"},
       {" program", "Build and run the whole program"},
       {" draft", "Run the launches in the controls, and no host code"},
       {" launch", "Run this launch alone, on the data that the program gave it"}}};
  const auto& [object, tip] = names.at(static_cast<size_t>(m_bench.programs.scope()));
  m_run->setText(QString("&Run") + object);
  m_run->setIconText(QString(" ▶ Run%1 ").arg(object));
  m_run->setToolTip(tip + (" (" + m_run->shortcut().toString() + ")"));
}

void RunBar::refresh() {
  listDevices();
  nameRun();
  m_run->setEnabled(m_bench.documents.current() != nullptr && !m_bench.runner.isRunning() && m_card->isVisible());
  m_sweep->setEnabled(m_run->isEnabled());
  const std::optional<double> done = m_bench.sweeper.progress();
  m_bar->setRange(0, done ? 100 : 0);
  m_bar->setValue(static_cast<int>(done.value_or(0) * 100));
  m_stop->setEnabled(m_bench.runner.isRunning());
  m_progress->setVisible(m_bench.runner.isRunning());
  // In large type there is room only for the start of it.
  QString words = note();
  m_note->setToolTip(plainToolTip(words));
  const auto fits = [&] {
    return fontMetrics().boundingRect({0, 0, m_note->width(), 0}, Qt::TextWordWrap, words).height() <
           fontMetrics().lineSpacing() * 5 / 2;
  };
  while (isVisible() && !fits() && words.contains(". ")) words = words.section(". ", 0, -2) + ".";
  m_note->setText(words);
  m_note->setMinimumHeight(fontMetrics().lineSpacing() * 2);
}

}  // namespace launchlab
