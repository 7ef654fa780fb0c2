#include "ui/paste/explanation_view.h"

#include "core/report/explanation_report.h"
#include "ui/findings.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

QLabel* paragraph(const std::string& text, LabelStyle style = LabelStyle::Plain, const QString& name = {}) {
  QLabel* label = named(name, selectable(makeLabel(qt(text), style)));
  label->setMinimumWidth(1);  // a long name must not widen the column
  return label;
}

}  // namespace

ExplanationView::ExplanationView(Actions actions, std::function<bool(const std::string&)> isOpen)
    : m_actions(std::move(actions)), m_isOpen(std::move(isOpen)), m_rows(new QVBoxLayout) {
  setAccessibleName("What was recognised");
  scrollOver(this, m_rows);
  setFrameShape(QFrame::NoFrame);
  m_rows->setSpacing(3);
  m_rows->setContentsMargins(8, 0, 8, 0);
}

void ExplanationView::display(const engine::Explanation& found, const std::string& complaint) {
  clearLayout(m_rows);
  if (!complaint.empty()) addRow(paragraph(complaint, LabelStyle::Plain, "Complaint"), Mark::Bad);
  const cuda::OwnCards own = cuda::loadOwnCards();
  if (!found.findings.empty()) showMemory(found.findings);
  if (!found.source.empty()) {
    addHeading("A whole kernel", Button{"Save and open…", "the kernel", m_actions.saveKernel});
    addRow(paragraph("Save it as a .cu file to check and run the kernel itself.", LabelStyle::Muted));
  }
  for (const engine::PastedLaunch& launch : found.launches)
    if (found.leadsWith(launch)) showLaunch(launch, found);
  for (const cuda::OwnCard& card : found.query.cards) showCard(card, own);
  for (const std::string& problem : found.query.problems) addRow(paragraph(problem), Mark::Warning);
  for (const experiment::KnownError& error : found.errors) showError(error);
  for (const engine::PastedLaunch& launch : found.launches)
    if (!found.leadsWith(launch)) showLaunch(launch, found);
  if (found.findings.empty() && found.memoryCalls != 0) showMemory({});
  if (found.isEmpty()) {
    addHeading("What you can paste");
    for (const char* line :
         {"A launch such as k<<<256, 1024>>>(...), with the lines that set its sizes, fills the controls.",
          "Numba's, CuPy's and PyCUDA's launches work too.",
          "Lines with cudaMalloc and cudaMemcpy have their sizes and pointers judged.",
          "A CUDA error message lists its possible causes, each with a sample.",
          "The output of deviceQuery becomes a card of your own.", "A whole __global__ function can be saved and run."})
      addRow(paragraph(line), Mark::Info);
  }
  showOwnCards(own);
  m_rows->addStretch();
}

void ExplanationView::addRow(QLabel* label, Mark mark, const std::optional<Button>& button) {
  QBoxLayout* row = makeRow({}, 6);
  if (mark != Mark::None) row->addWidget(showMark(new QLabel, mark), 0, Qt::AlignTop);
  row->addWidget(label, 1);
  if (button)
    row->addWidget(makeFormButton(button->text, button->text + ": " + button->subject,
                                  [this, action = button->action] { attempt(this, "It was not done", action); }));
  m_rows->addLayout(row);
}

void ExplanationView::addHeading(const QString& text, const std::optional<Button>& button) {
  if (m_rows->count() > 0) {
    auto* rule = new QFrame;
    rule->setFrameShape(QFrame::HLine);
    rule->setForegroundRole(QPalette::Mid);
    rule->setMinimumHeight(fontMetrics().height());
    m_rows->addWidget(rule);
  }
  addRow(paragraph(text.toStdString(), LabelStyle::Bold), Mark::None, button);
}

void ExplanationView::showMemory(const Findings& findings) {
  addHeading("Allocations and copies");
  if (findings.empty()) addRow(paragraph(report::memoryShowsNoMistake, LabelStyle::Plain, "Pasted memory"), Mark::Info);
  for (const Finding& finding : findings) {
    addRow(paragraph(finding.message, LabelStyle::Plain, "Pasted " + qt(nameOf(finding.kind))),
           markOf(finding.severity));
    for (const Fix& fix : finding.fixes) {
      addRow(paragraph("Fix: " + fix.label));
      if (!fix.code.empty()) addRow(paragraph(fix.code, LabelStyle::Code));
    }
  }
}

void ExplanationView::showLaunch(const engine::PastedLaunch& launch, const engine::Explanation& found) {
  const QString heading = "Launch of " + qt(launch.kernel);
  if (!launch.config) {
    addHeading(heading);
    return addRow(paragraph(launch.problem, LabelStyle::Plain, "Pasted verdict"), Mark::Warning);
  }
  addHeading(heading,
             Button{"Fill the controls", qt(launch.kernel), [this, launch] { m_actions.fillControls(launch); }});
  addRow(paragraph(launchAsCode(launch.kernel, *launch.config), LabelStyle::Code, "Pasted launch"));
  const std::string& card = found.device.name;
  const Mark passed = found.showsTrouble() ? Mark::Info : Mark::Good;
  addRow(
      paragraph(report::launchHeadline(launch, found) + " on " + (card.starts_with("My ") ? "" : "the ") + card + ".",
                LabelStyle::Plain, "Pasted verdict"),
      launch.passes() ? passed : Mark::Bad);
  for (const Finding& finding : launch.prediction.findings)
    if (finding.isError()) addRow(paragraph(finding.message));
  addRow(paragraph(m_isOpen(launch.kernel)
                       ? "The open experiment has a kernel of this name, and the controls will use it."
                       : "The controls will use an empty kernel, so your kernel's registers and shared arrays are "
                         "not counted.",
                   LabelStyle::Muted, "Pasted kernel"));
}

void ExplanationView::showError(const experiment::KnownError& error) {
  addHeading(qt(error.heading()));
  if (!error.note.empty()) addRow(paragraph(error.note));
  if (error.causes.empty() || !error.causes[0].sample.empty())
    addRow(paragraph(std::string(error.causes.size() > 1 ? "The likeliest causes come first. " : "") +
                         "To find yours, open your .cu file here, or run: launchlab watch -- ./program",
                     LabelStyle::Muted));
  for (int number = 1; const experiment::Cause& cause : error.causes) {
    m_rows->addSpacing(6);
    std::optional<Button> button;
    if (!cause.sample.empty())
      button = {"Show a sample", qt(cause.sample), [this, cause] { m_actions.openSample(cause); }};
    const std::string when = cause.runtime != 0 ? " (" + cause.runtimeNote() + ")" : "";
    addRow(paragraph(std::to_string(number) + ". " + cause.title + when, LabelStyle::Bold,
                     QString("Cause %1").arg(number)),
           Mark::None, button);
    ++number;
    if (!cause.evidence.empty()) addRow(paragraph(cause.evidence), Mark::Warning);
    addRow(paragraph("How to tell: " + cause.howToTell + "\nFix: " + cause.fix));
  }
}

void ExplanationView::showCard(const cuda::OwnCard& card, const cuda::OwnCards& own) {
  const auto kept = std::find_if(own.cards.begin(), own.cards.end(),
                                 [&](const cuda::OwnCard& other) { return other.name == card.name; });
  const auto keep = [this, card] { m_actions.keepCard(card); };
  const bool isKept = kept != own.cards.end() && *kept == card;
  const Button button{kept == own.cards.end() ? "Keep this card" : "Replace your card", qt(card.name), keep};
  addHeading("Card: " + qt(card.name), isKept ? std::nullopt : std::optional(button));
  addRow(paragraph(report::describeCard(card.device()) + (isKept ? ". It is in the list of cards." : "."),
                   LabelStyle::Plain, "Pasted card"),
         isKept ? Mark::Good : Mark::None);
  for (const std::string& note : card.notes()) addRow(paragraph(note, LabelStyle::Muted));
}

void ExplanationView::showOwnCards(const cuda::OwnCards& own) {
  if (own.cards.empty() && own.problems.empty()) return;
  addHeading("Your cards");
  for (const cuda::OwnCard& card : own.cards)
    addRow(paragraph(card.name + ". " + report::describeCard(card.device()) + "."), Mark::None,
           Button{"Remove", qt(card.name), [this, card] { m_actions.removeCard(card); }});
  for (const std::string& problem : own.problems)
    addRow(paragraph(problem, LabelStyle::Plain, "Card problem"), Mark::Warning);
}

}  // namespace launchlab
