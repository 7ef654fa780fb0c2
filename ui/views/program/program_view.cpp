#include "ui/views/program/program_view.h"

#include <QScrollBar>
#include <QSplitter>

#include "core/program/judge_program.h"
#include "core/report/safe_text.h"
#include "ui/typed_words.h"

namespace launchlab {
namespace {

QLabel* makeTitleOf(QWidget* field, const QString& text) {
  QLabel* title = unwrapped(makeLabel(text, LabelStyle::Bold));
  title->setBuddy(field);
  return title;
}

/// What is being typed keeps its blanks and quotes.
void showWords(QLineEdit& field, const std::vector<std::string>& words) {
  if (wordsIn(field.text()) != words) field.setText(lineOfWords(words));
}

}  // namespace

ProgramView::ProgramView(const Subject& subject)
    : View(subject),
      m_runs(subject.programRuns),
      m_launches(subject.launches),
      m_steps(new StepList({[this](int launch) { m_launches.choose(launch); },
                            [this](const engine::SourceLine& place) { showLine(place); }})) {
  doWithoutDraft();
  arrange();
  connect(m_arguments, &QLineEdit::textEdited, this,
          [this](const QString& text) { changeSetup([&](ProgramSetup& setup) { setup.arguments = wordsIn(text); }); });
  connect(m_options, &QLineEdit::textEdited, this,
          [this](const QString& text) { changeSetup([&](ProgramSetup& setup) { setup.options = wordsIn(text); }); });
  connect(m_input, &QPlainTextEdit::textChanged, this,
          [this] { changeSetup([this](ProgramSetup& setup) { setup.input = m_input->toPlainText().toStdString(); }); });
  // At once, so that no key lands on another program's text.
  connect(&m_documents, &Documents::opened, this, &ProgramView::showSetup);
  connect(&m_programs, &Programs::changed, this, &ProgramView::showSetup);
  redrawOn(m_verdict, &CurrentVerdict::changed);
  redrawOn(m_runs, &ProgramRuns::printed);
}

void ProgramView::arrange() {
  setBackgroundRole(QPalette::Window);  // in the dark theme a field has no frame to set it off
  m_arguments->setPlaceholderText("none");
  m_options->setPlaceholderText("none");
  m_input->setPlaceholderText("What scanf reads");
  m_input->setTabChangesFocus(true);
  m_output->setReadOnly(true);
  m_output->setUndoRedoEnabled(false);
  m_noSteps->setAlignment(Qt::AlignCenter);
  m_noSteps->setMargin(12);
  m_ending->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  for (QPlainTextEdit* text : {m_input, m_output}) text->setLineWrapMode(QPlainTextEdit::NoWrap);
  for (QWidget* part : std::initializer_list<QWidget*>{m_input, m_output, m_steps})
    part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

  QLayout* output = makeColumn({makeRow({m_outputTitle, {m_ending, 1}}, 8), {m_output, 1}}, 2);
  QLayout* input = makeColumn({makeTitleOf(m_input, "Input"), {m_input, 1}}, 2);
  auto* halves = new QSplitter(Qt::Vertical);
  halves->addWidget(layOut(m_upperHalf, makeColumn({{m_steps, 1}, {m_noSteps, 1}})));
  halves->addWidget(layOut(new QWidget, makeRow({{output, 7}, {input, 2}}, 6)));
  halves->setChildrenCollapsible(false);
  halves->setSizes({1100, 900});
  QLayout* fields = makeRow({makeTitleOf(m_arguments, "Arguments"),
                             {m_arguments, 1},
                             spacing(6),
                             makeTitleOf(m_options, "Compiler options"),
                             {m_options, 1}});
  // The notice is under the fields, so that they stay put when typing makes the run stale.
  addCells(content(), {fields, m_staleRun, {halves, 1}, m_files});
}

void ProgramView::changeSetup(const std::function<void(ProgramSetup&)>& change) {
  ProgramSetup setup = *m_programs.setup();
  change(setup);
  m_programs.change(setup);
}

void ProgramView::showSetup() {
  const ProgramSetup* setup = m_programs.setup();
  if (setup == nullptr) return;
  showWords(*m_arguments, setup->arguments);
  showWords(*m_options, setup->options);
  const QSignalBlocker quiet(m_input);
  if (m_input->toPlainText() != qt(setup->input)) m_input->setPlainText(qt(setup->input));
}

void ProgramView::showLine(const engine::SourceLine& place) {
  if (const int line = m_runs.lineNow(place); line != 0)
    m_selection.chooseFinding({.file = place.file, .line = line}, "Source");
}

QString ProgramView::stepsHint() const {
  if (m_runs.isRunning()) return "Its steps are listed here when it ends.";
  if (const program::ProgramRun* run = m_runs.latestRun()) {
    if (run->ending) return run->record.steps.empty() ? "It made no call of CUDA." : "";
    return "It was not started, so it has no steps.";
  }
  QStringList names;
  for (const std::filesystem::path& file : m_programs.setup()->files) names << qt(file.filename());
  const bool isWhole = m_programs.scope() == Programs::Scope::Whole;
  return QString("%1 to build and run %2.\nIts allocations, copies, launches and waits are then listed here.")
      .arg(isWhole ? "Press Run program" : "Go back to the whole program", names.join(", "));
}

QString ProgramView::ending() const {
  const program::ProgramRun* run = m_runs.latestRun();
  if (run == nullptr) return m_runs.isRunning() ? "Running…" : "";
  if (!run->ending) return {};
  QStringList sentences;
  if (!program::endedByItself(*run))
    sentences << "Ended by launchlab.";
  else if (run->ending->signal != 0)
    sentences << QString("Crashed with signal %1.").arg(run->ending->signal);
  else
    sentences << QString("Exit status %1.").arg(run->ending->exitStatus);
  if (run->record.readEstimatedTimes) sentences << "Its event times are estimates.";
  if (!run->wasConfined) sentences << "It was not confined.";
  return sentences.join(' ');
}

void ProgramView::showOutput() {
  const program::ProgramRun* run = m_runs.latestRun();
  const bool showsLog = run != nullptr && !run->build.failure.empty();
  std::string text = m_runs.latest() != nullptr ? m_runs.latest()->output->text() : "";
  if (showsLog) {
    const QString log = qt(report::printable(std::string_view(run->build.log).substr(0, OutputTail::mostBytes)));
    text = m_programs.withoutFolder(log).toStdString();
  }
  m_upperHalf->setVisible(!showsLog);
  m_outputTitle->setText(showsLog ? "Compiler's messages" : "Output");
  m_ending->setText(ending());
  m_ending->setToolTip(plainToolTip(m_ending->text()));
  m_output->setPlaceholderText(run != nullptr && run->ending ? "It printed nothing." : "What it prints appears here.");
  if (text == m_outputShown) return;
  QScrollBar* bar = m_output->verticalScrollBar();
  const bool followsEnd = !showsLog && (m_outputShown.empty() || bar->value() == bar->maximum());
  const int place = showsLog ? 0 : bar->value();
  m_outputShown = std::move(text);
  m_output->setPlainText(
      qt(m_outputShown.ends_with('\n') ? m_outputShown.substr(0, m_outputShown.size() - 1) : m_outputShown));
  if (followsEnd) m_output->moveCursor(QTextCursor::End);
  if (followsEnd) m_output->moveCursor(QTextCursor::StartOfBlock);
  bar->setValue(followsEnd ? bar->maximum() : place);
}

QString ProgramView::redraw() {
  if (m_programs.setup() == nullptr) return "Open a source file that has a main function.";
  for (QPlainTextEdit* text : {m_input, m_output}) text->setFont(codeFont());
  const ProgramRecord* record = m_runs.latest();
  const std::shared_ptr<const program::ProgramRun> run = record != nullptr ? record->run : nullptr;
  const ChosenLaunch* chosen = m_launches.chosen();
  const bool isListed = chosen != nullptr && chosen->run == record->number;
  setOrHide(m_noSteps, stepsHint());
  m_steps->setVisible(m_noSteps->isHidden());
  m_steps->display(run, isListed ? std::optional(chosen->index) : std::nullopt, m_verdict.hidesDiagnosis());
  m_files->display(run);
  showOutput();
  const QString changed = m_runs.haveFilesChanged() ? "the source has" : "its card, arguments, input or options have";
  setOrHide(m_staleRun, run && m_runs.isStale() ? "Stale: " + changed + " changed since the program ran." : "");
  return {};
}

}  // namespace launchlab
