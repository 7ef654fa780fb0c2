#include "ui/paste/paste_dialog.h"

#include <QDialogButtonBox>
#include <QPushButton>
#include <QScrollBar>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/experiment/sample_index.h"
#include "ui/main_window.h"
#include "ui/panels/run_bar.h"
#include "ui/text.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

QString summaryOf(const engine::Explanation& found) {
  QStringList parts;
  if (const size_t count = found.launches.size())
    parts << (count == 1 ? "1 launch" : QString("%1 launches").arg(count));
  if (const size_t count = found.memoryCalls)
    parts << (count == 1 ? "1 allocation or copy" : QString("%1 allocations and copies").arg(count));
  if (!found.errors.empty()) parts << qt(counted(found.errors.size(), "error"));
  if (!found.query.cards.empty()) parts << qt(counted(found.query.cards.size(), "card"));
  if (found.query.cards.empty() && !found.query.problems.empty()) parts << "part of deviceQuery's output";
  if (!found.source.empty()) parts << "a whole kernel";
  return parts.isEmpty() ? "Nothing recognised yet." : "Recognised: " + parts.join(", ") + ".";
}

/// The open experiment's launch of that kernel, whatever its template arguments.
std::optional<int> launchOf(const Workbench& bench, const std::string& kernel) {
  if (!bench.check.plan()) return std::nullopt;
  std::optional<int> found;
  for (const experiment::LaunchPlan& launch : bench.check.plan()->launches)
    if (launch.kernel.substr(0, launch.kernel.find('<')) == kernel.substr(0, kernel.find('<')) &&
        (!found || launch.index == bench.selection.launchIndex()))
      found = launch.index;
  return found;
}

}  // namespace

PasteDialog::PasteDialog(MainWindow& window)
    : QDialog(&window),
      m_window(window),
      m_view(new ExplanationView(viewActions(), [&window](const std::string& kernel) {
        return launchOf(window.bench(), kernel).has_value();
      })) {
  setWindowTitle("Paste a fragment");
  m_text->setPlaceholderText(QString("Paste %1.").arg(engine::whatCanBePasted));
  m_text->setTabChangesFocus(true);
  m_summary->setMinimumWidth(1);
  scrollOver(m_questions, m_names);
  m_questions->setFrameShape(QFrame::NoFrame);
  m_names->setContentsMargins({});
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  buttons->button(QDialogButtonBox::Close)->setAutoDefault(false);

  auto* grid = new QGridLayout(this);
  grid->addLayout(makeColumn({{m_text, 2}, {m_questions, 1}}), 0, 0);
  grid->addWidget(m_view, 0, 1);
  grid->addWidget(m_summary, 1, 0);
  grid->addWidget(buttons, 1, 1);
  grid->setColumnStretch(0, 2);
  grid->setColumnStretch(1, 3);
  resize(window.size() * 0.88);

  connect(m_text, &QPlainTextEdit::textChanged, &m_pause, qOverload<>(&QTimer::start));
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

ExplanationView::Actions PasteDialog::viewActions() {
  return {.fillControls = std::bind_front(&PasteDialog::fillControls, this),
          .openSample = std::bind_front(&PasteDialog::openSample, this),
          .saveKernel = std::bind_front(&PasteDialog::saveKernel, this),
          .keepCard = std::bind_front(&PasteDialog::keepCard, this),
          .removeCard = std::bind_front(&PasteDialog::removeCard, this)};
}

void PasteDialog::openWith(const QString& text) {
  if (!text.isEmpty() && text != m_text->toPlainText()) {
    m_answers.clear();
    m_text->setPlainText(text);
    m_view->verticalScrollBar()->setValue(0);
  }
  m_text->setFont(codeFont());
  readText();
  open();
  activateWindow();
  if (m_fields.empty())
    m_text->setFocus();
  else
    m_names->itemAt(1, QFormLayout::FieldRole)->widget()->setFocus();
}

engine::ExplainOptions PasteDialog::options() const {
  const Workbench& bench = m_window.bench();
  const std::optional<experiment::Experiment>& experiment = bench.check.experiment();
  // A sample's old card has nothing to do with the user's launch.
  const bool isSamples = experiment && !experiment->device.empty() && bench.documents.current()->isSample() &&
                         !bench.machine.device().name.starts_with("My ");
  return {.device = isSamples ? bench.machine.usualDevice() : bench.machine.device(),
          .runtime = bench.machine.runtime()};
}

void PasteDialog::readText() {
  m_pause.stop();
  m_fields.clear();
  while (m_names->rowCount() > 0) m_names->removeRow(0);
  refresh();
}

void PasteDialog::askFor(const std::vector<engine::PastedLaunch>& launches) {
  for (const engine::PastedLaunch& launch : launches) {
    for (const std::string& name : launch.unknownNames) {
      if (m_fields.contains(name)) continue;
      if (m_fields.empty()) m_names->addRow(makeLabel("What are these in your program?", LabelStyle::Bold));
      QLineEdit* field = m_fields[name] = named("Value of " + qt(name), new QLineEdit(m_answers[name]));
      field->setPlaceholderText("A number, or 32, 8 for a dim3");
      m_names->addRow(makeLabel(qt(name), LabelStyle::Code), field);
      connect(field, &QLineEdit::textEdited, this, [this, name](const QString& answer) {
        m_answers[name] = answer;
        refresh();
      });
    }
  }
}

void PasteDialog::refresh() {
  const std::string text = m_text->toPlainText().toStdString();
  engine::ExplainOptions asked = options();
  m_found = {};
  std::string complaint;
  try {
    m_found = engine::explain(text, asked);
    askFor(m_found.launches);
    for (const auto& [name, field] : m_fields)
      if (!field->text().isEmpty()) asked.given[name] = engine::parseGivenValue(name, field->text().toStdString());
    if (!asked.given.empty()) m_found = engine::explain(text, asked);
    askFor(m_found.launches);
  } catch (const InputError& error) {
    complaint = error.what();
  }
  m_questions->setVisible(!m_fields.empty());
  m_summary->setText(summaryOf(m_found));
  m_view->display(m_found, complaint);
}

void PasteDialog::fillControls(const engine::PastedLaunch& launch) {
  Workbench& bench = m_window.bench();
  const std::optional<int> own = launchOf(bench, launch.kernel);
  Edits edits = launch.editsFor(own.value_or(0));
  if (own) {
    bench.selection.chooseLaunch(own);
  } else {
    bench.documents.open(experiment::loadExperiment(engine::emptyExperiment));
    edits.push_back({{}, "title", experiment::tomlString("Your launch of " + launch.kernel + ", on an empty kernel")});
    for (const char* key : {"cluster", "non_portable_cluster", "cooperative", "carveout"})
      edits.push_back(experiment::launchEdit(0, key, ""));
  }
  bench.machine.tryDevice(m_found.device);
  bench.machine.setRuntime(m_found.runtime);
  bench.documents.edit(edits, "paste a launch");
  accept();
}

void PasteDialog::openSample(const experiment::Cause& cause) {
  Workbench& bench = m_window.bench();
  accept();
  if (cause.runtime != 0) bench.machine.setRuntime(cause.runtime);
  bench.documents.open(experiment::loadExperiment(cause.sample));
  m_window.files().revert();  // a fix that was tried earlier would hide the mistake; Undo brings it back
  if (cause.needsRun) bench.runs.run();
}

void PasteDialog::saveKernel() {
  const QString path = askWhereToSave(this, "Save the kernel", "pasted.cu", {"CUDA source (*.cu)"}, "cu");
  if (path.isEmpty()) return;
  requireNotBuiltIn(path.toStdString());
  if (!saveIfAgreed(this, {path.toStdString(), OutputKind::Source, m_window.inputs()}, [&] { return m_found.source; }))
    return;
  accept();
  m_window.files().open(path);
}

void PasteDialog::keepCard(const cuda::OwnCard& card) {
  cuda::saveOwnCard(card);
  m_window.bench().machine.chooseDevice(card.device());
  refresh();
}

void PasteDialog::removeCard(const cuda::OwnCard& card) {
  Workbench& bench = m_window.bench();
  cuda::removeOwnCard(card.name);
  if (bench.machine.device().name == card.name) bench.machine.chooseDevice(bench.machine.usualDevice());
  m_window.runBar().refresh();
  refresh();
}

}  // namespace launchlab
