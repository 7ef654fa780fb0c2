#include "ui/panels/hosts_dialog.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QProgressBar>
#include <QScrollArea>

#include "core/base/error.h"
#include "ui/model/gpu_hosts.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

constexpr const char* hostsDialogName = "GPU hosts";

class HostsDialog : public QDialog {
 public:
  HostsDialog(Workbench& bench, QWidget* window) : QDialog(window), m_bench(bench), m_hosts(bench.hosts()) {
    setWindowTitle(hostsDialogName);
    setObjectName(hostsDialogName);
    setAccessibleName(hostsDialogName);
    m_name->setAccessibleName("Host name");
    m_name->setPlaceholderText("user@host, or a name from ~/.ssh/config");
    m_complaint->setAccessibleName("Host name's problem");
    m_complaint->hide();
    auto* add = new QPushButton("&Add");
    add->setAccessibleName("Add the host");
    add->setDefault(true);
    auto* entry = new QHBoxLayout;
    entry->addWidget(m_name);
    entry->addWidget(add);

    auto* list = new QScrollArea;
    list->setWidget(new QWidget);
    list->setWidgetResizable(true);
    list->setFrameShape(QFrame::NoFrame);
    auto* column = new QVBoxLayout(list->widget());
    column->setContentsMargins({});
    column->addLayout(m_rows);
    column->addStretch();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->button(QDialogButtonBox::Close)->setAutoDefault(false);
    buttons->button(QDialogButtonBox::Close)->setAccessibleName("Close the hosts");

    auto* page = new QVBoxLayout(this);
    page->addWidget(
        makeLabel("launchlab starts itself on the host through your ssh, so it must be installed there, and "
                  "you need a key that works without a password. Only the host's name is remembered.",
                  LabelStyle::Muted));
    page->addLayout(entry);
    page->addWidget(m_complaint);
    page->addWidget(list, 1);
    page->addWidget(buttons);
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
    for (const GpuHosts::Host& host : m_hosts.all()) m_rows->insertWidget(0, makeRow(host));
  }

  [[nodiscard]] QString stateOf(const GpuHosts::Host& host) const {
    if (host.isConnecting) return "Connecting…";
    if (!host.problem.empty()) return qt(host.problem);
    QStringList gpus;
    for (const Device& gpu : m_bench.environment().driver.gpus)
      if (gpu.host == host.name) gpus << qt(gpu.id() + "  " + gpu.name + ", " + formatBytes(gpu.memoryBytes));
    return gpus.join('\n');
  }

  QWidget* makeRow(const GpuHosts::Host& host) {
    const std::string name = host.name;
    QLabel* title = makeLabel(qt(name), LabelStyle::Bold);
    title->setMinimumWidth(1);
    auto* heading = new QHBoxLayout;
    heading->addWidget(title, 1);
    const auto addButton = [&](const QString& text, const std::function<void()>& action) {
      heading->addWidget(makeFormButton(text, text + " " + qt(name), action));
    };
    if (host.isConnecting) {
      auto* progress = new QProgressBar;
      progress->setAccessibleName("Connecting to " + qt(name));
      progress->setRange(0, 0);
      progress->setMaximumWidth(90);
      heading->addWidget(progress);
      addButton("Cancel", [this, name] { m_hosts.cancel(name); });
    } else {
      if (!host.problem.empty()) addButton("Retry", [this, name] { tryAdding(name); });
      addButton("Remove", [this, name] { m_hosts.remove(name); });
    }
    QLabel* state = makeLabel(stateOf(host));
    state->setAccessibleName("State of " + qt(name));
    state->setTextInteractionFlags(Qt::TextSelectableByMouse);
    state->setMinimumWidth(1);  // a long path must not widen the list

    auto* row = new QWidget;
    auto* lines = new QVBoxLayout(row);
    lines->setContentsMargins(0, 8, 0, 0);
    lines->setSpacing(2);
    lines->addLayout(heading);
    lines->addWidget(state);
    return row;
  }

  Workbench& m_bench;
  GpuHosts& m_hosts;
  QLineEdit* m_name = new QLineEdit;
  QLabel* m_complaint = makeLabel({}, LabelStyle::Bold);
  QVBoxLayout* m_rows = new QVBoxLayout;
};

}  // namespace

void showHostsDialog(Workbench& bench, QWidget* window) {
  auto* dialog = window->findChild<QDialog*>(hostsDialogName);
  if (dialog == nullptr) dialog = new HostsDialog(bench, window);
  dialog->show();
  dialog->raise();
  dialog->activateWindow();
}

}  // namespace launchlab
