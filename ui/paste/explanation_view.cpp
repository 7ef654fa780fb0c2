#include "ui/paste/explanation_view.h"

#include <QBoxLayout>
#include <QMessageBox>
#include <QPushButton>

#include "core/base/error.h"
#include "core/report/explanation_report.h"
#include "ui/findings.h"
#include "ui/text.h"
#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

QLabel* selectable(const std::string& text, LabelStyle style = LabelStyle::Plain, const QString& name = {}) {
  QLabel* label = makeLabel(qt(text), style);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setAccessibleName(name);
  label->setMinimumWidth(1);  // a long name must not widen the column
  return label;
}

}  // namespace

ExplanationView::ExplanationView(Actions actions, std::function<bool(const std::string&)> isOpen)
    : m_actions(std::move(actions)), m_isOpen(std::move(isOpen)), m_rows(new QVBoxLayout) {
  setAccessibleName("What was recognised");
  setWidget(new QWidget);
  widget()->setLayout(m_rows);
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);
  m_rows->setSpacing(3);
  m_rows->setContentsMargins(8, 0, 8, 0);
}

void ExplanationView::display(const Explanation& found, const std::string& complaint) {
  clearLayout(m_rows);
  if (!complaint.empty()) addRow(selectable(complaint, LabelStyle::Plain, "Complaint"), Mark::Bad);
  const OwnCards own = loadOwnCards();
  if (!found.findings.empty()) showMemory(found.findings);
  if (!found.source.empty()) {
    addHeading("A whole kernel", Button{"Save and open…", "the kernel", m_actions.saveKernel});
    addRow(selectable("Save it as a .cu file to check and run the kernel itself.", LabelStyle::Muted), Mark::None);
  }
  for (const PastedLaunch& launch : found.launches)
    if (found.leadsWith(launch)) showLaunch(launch, found);
  for (const OwnCard& card : found.query.cards) showCard(card, own);
  for (const std::string& problem : found.query.problems) addRow(selectable(problem), Mark::Warning);
  for (const KnownError& error : found.errors) showError(error);
  for (const PastedLaunch& launch : found.launches)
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
      addRow(selectable(line), Mark::Info);
  }
  showOwnCards(own);
  m_rows->addStretch();
}

void ExplanationView::addRow(QLabel* label, Mark mark, const std::optional<Button>& button) {
  auto* row = new QHBoxLayout;
  row->setSpacing(6);
  if (mark != Mark::None) {
    auto* icon = new QLabel;
    icon->setPixmap(markIcon(mark).pixmap(fontMetrics().height()));
    row->addWidget(icon, 0, Qt::AlignTop);
  }
  row->addWidget(label, 1);
  if (button) {
    auto* push = new QPushButton(button->text);
    push->setAccessibleName(button->text + ": " + button->subject);
    push->setAutoDefault(false);
    connect(push, &QPushButton::clicked, this, [this, action = button->action] {
      try {
        action();
      } catch (const InputError& error) {
        QMessageBox::warning(this, "It was not done", plainToolTip(error.what()));
      }
    });
    row->addWidget(push);
  }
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
  addRow(selectable(text.toStdString(), LabelStyle::Bold), Mark::None, button);
}

void ExplanationView::showMemory(const Findings& findings) {
  addHeading("Allocations and copies");
  if (findings.empty()) addRow(selectable(memoryShowsNoMistake, LabelStyle::Plain, "Pasted memory"), Mark::Info);
  for (const Finding& finding : findings) {
    addRow(selectable(finding.message, LabelStyle::Plain, "Pasted " + qt(nameOf(finding.kind))),
           markOf(finding.severity));
    for (const Fix& fix : finding.fixes) {
      addRow(selectable("Fix: " + fix.label), Mark::None);
      if (!fix.code.empty()) addRow(selectable(fix.code, LabelStyle::Code), Mark::None);
    }
  }
}

void ExplanationView::showLaunch(const PastedLaunch& launch, const Explanation& found) {
  const QString heading = "Launch of " + qt(launch.kernel);
  if (!launch.config) {
    addHeading(heading);
    return addRow(selectable(launch.problem, LabelStyle::Plain, "Pasted verdict"), Mark::Warning);
  }
  addHeading(heading,
             Button{"Fill the controls", qt(launch.kernel), [this, launch] { m_actions.fillControls(launch); }});
  addRow(selectable(launchAsCode(launch.kernel, *launch.config), LabelStyle::Code, "Pasted launch"), Mark::None);
  const std::string& card = found.device.name;
  const Mark passed = found.showsTrouble() ? Mark::Info : Mark::Good;
  addRow(selectable(launchHeadline(launch, found) + " on " + (card.starts_with("My ") ? "" : "the ") + card + ".",
                    LabelStyle::Plain, "Pasted verdict"),
         launch.passes() ? passed : Mark::Bad);
  for (const Finding& finding : launch.verdict.findings)
    if (finding.isError()) addRow(selectable(finding.message), Mark::None);
  addRow(selectable(m_isOpen(launch.kernel)
                        ? "The open experiment has a kernel of this name, and the controls will use it."
                        : "The controls will use an empty kernel, so your kernel's registers and shared arrays are "
                          "not counted.",
                    LabelStyle::Muted, "Pasted kernel"),
         Mark::None);
}

void ExplanationView::showError(const KnownError& error) {
  addHeading(qt(error.heading()));
  if (!error.note.empty()) addRow(selectable(error.note), Mark::None);
  if (error.causes.empty() || !error.causes[0].sample.empty())
    addRow(selectable(std::string(error.causes.size() > 1 ? "The likeliest causes come first. " : "") +
                          "To find yours, open your .cu file here, or run: launchlab watch -- ./program",
                      LabelStyle::Muted),
           Mark::None);
  for (int number = 1; const Cause& cause : error.causes) {
    m_rows->addSpacing(6);
    std::optional<Button> button;
    if (!cause.sample.empty())
      button = {"Show a sample", qt(cause.sample), [this, cause] { m_actions.openSample(cause); }};
    const std::string when = cause.runtime != 0 ? " (" + cause.runtimeNote() + ")" : "";
    addRow(selectable(std::to_string(number) + ". " + cause.title + when, LabelStyle::Bold,
                      QString("Cause %1").arg(number)),
           Mark::None, button);
    ++number;
    if (!cause.evidence.empty()) addRow(selectable(cause.evidence), Mark::Warning);
    addRow(selectable("How to tell: " + cause.howToTell + "\nFix: " + cause.fix), Mark::None);
  }
}

void ExplanationView::showCard(const OwnCard& card, const OwnCards& own) {
  const auto kept =
      std::find_if(own.cards.begin(), own.cards.end(), [&](const OwnCard& other) { return other.name == card.name; });
  const auto keep = [this, card] { m_actions.keepCard(card); };
  const bool isKept = kept != own.cards.end() && *kept == card;
  const Button button{kept == own.cards.end() ? "Keep this card" : "Replace your card", qt(card.name), keep};
  addHeading("Card: " + qt(card.name), isKept ? std::nullopt : std::optional(button));
  addRow(selectable(describeCard(card.device()) + (isKept ? ". It is in the list of cards." : "."), LabelStyle::Plain,
                    "Pasted card"),
         isKept ? Mark::Good : Mark::None);
  for (const std::string& note : card.notes()) addRow(selectable(note, LabelStyle::Muted), Mark::None);
}

void ExplanationView::showOwnCards(const OwnCards& own) {
  if (own.cards.empty() && own.problems.empty()) return;
  addHeading("Your cards");
  for (const OwnCard& card : own.cards)
    addRow(selectable(card.name + ". " + describeCard(card.device()) + "."), Mark::None,
           Button{"Remove", qt(card.name), [this, card] { m_actions.removeCard(card); }});
  for (const std::string& problem : own.problems)
    addRow(selectable(problem, LabelStyle::Plain, "Card problem"), Mark::Warning);
}

}  // namespace launchlab
