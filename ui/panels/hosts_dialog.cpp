#include "ui/panels/hosts_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QProgressBar>
#include <QScrollArea>

#include "core/base/error.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

constexpr const char* hostsDialogName = "GPU hosts";

class HostsDialog : public QDialog {
 public:
  HostsDialog(GpuHosts& hosts, const Machine& machine, QWidget* window)
      : QDialog(window), m_hosts(hosts), m_machine(machine) {
    setWindowTitle(hostsDialogName);
    setObjectName(hostsDialogName);
    setAccessibleName(hostsDialogName);
    m_name->setPlaceholderText("user@host, or a name from ~/.ssh/config");
    m_complaint->hide();
    QPushButton* add = named("Add the host", new QPushButton("&Add"));
    add->setDefault(true);

    auto* list = new QScrollArea;
    scrollOver(list, makeColumn({m_rows, spring()}));
    list->widget()->layout()->setContentsMargins({});
    list->setFrameShape(QFrame::NoFrame);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->button(QDialogButtonBox::Close)->setAutoDefault(false);
    buttons->button(QDialogButtonBox::Close)->setAccessibleName("Close the hosts");

    QLabel* advice = makeLabel(
        "launchlab starts itself on the host through your ssh, so it must be installed there, and "
        "you need a key that works without a password. Only the host's name is remembered.",
        LabelStyle::Muted);
    setLayout(makeColumn({advice, makeRow({m_name, add}), m_complaint, {list, 1}, buttons}));
    resize(fontMetrics().height() * 36, fontMetrics().height() * 24);

    connect(add, &QPushButton::clicked, this, [this] {
      if (tryAdding(m_name->text().trimmed().toStdString())) m_name->clear();
    });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(&m_hosts, &GpuHosts::changed, this, &HostsDialog::listHosts);
    listHosts();
  }

 private:
  bool tryAdding(const std::string& name) {
    try {
      m_hosts.add(name);
      m_complaint->hide();
      return true;
    } catch (const InputError& error) {
      m_complaint->setText(name.empty() ? "Type the host's name first." : error.what());
      m_complaint->show();
      return false;
    }
  }

  void listHosts() {
    clearLayout(m_rows);
    for (const GpuHosts::Host& host : m_hosts.all()) m_rows->insertWidget(0, makeEntry(host));
  }

  [[nodiscard]] QString stateOf(const GpuHosts::Host& host) const {
    if (host.isConnecting) return "Connecting…";
    if (!host.problem.empty()) return qt(host.problem);
    QStringList gpus;
    for (const cuda::Device& gpu : m_machine.environment().driver.gpus)
      if (gpu.host == host.name) gpus << qt(gpu.id() + "  " + gpu.name + ", " + formatBytes(gpu.memoryBytes));
    return gpus.join('\n');
  }

  QWidget* makeEntry(const GpuHosts::Host& host) {
    const std::string name = host.name;
    QLabel* title = makeLabel(qt(name), LabelStyle::Bold);
    title->setMinimumWidth(1);
    QBoxLayout* heading = makeRow({{title, 1}});
    const auto addButton = [&](const QString& text, const std::function<void()>& action) {
      heading->addWidget(makeFormButton(text, text + " " + qt(name), action));
    };
    if (host.isConnecting) {
      QProgressBar* progress = named("Connecting to " + qt(name), new QProgressBar);
      progress->setRange(0, 0);
      progress->setMaximumWidth(90);
      heading->addWidget(progress);
      addButton("Cancel", [this, name] { m_hosts.cancel(name); });
    } else {
      if (!host.problem.empty()) addButton("Retry", [this, name] { tryAdding(name); });
      addButton("Remove", [this, name] { m_hosts.remove(name); });
    }
    QLabel* state = named("State of " + qt(name), selectable(makeLabel(stateOf(host))));
    state->setMinimumWidth(1);  // a long path must not widen the list

    return layOut(new QWidget, makeColumn({heading, state}, 2), {0, 8, 0, 0});
  }

  GpuHosts& m_hosts;
  const Machine& m_machine;
  QLineEdit* m_name = named("Host name", new QLineEdit);
  QLabel* m_complaint = named("Host name's problem", makeLabel({}, LabelStyle::Bold));
  QVBoxLayout* m_rows = new QVBoxLayout;
};

}  // namespace

void showHostsDialog(GpuHosts& hosts, const Machine& machine, QWidget* window) {
  auto* dialog = window->findChild<QDialog*>(hostsDialogName);
  if (dialog == nullptr) dialog = new HostsDialog(hosts, machine, window);
  dialog->show();
  dialog->raise();
  dialog->activateWindow();
}

}  // namespace launchlab
