#include "ui/panels/program_pane.h"

#include <QScrollArea>

#include "core/base/text.h"
#include "core/program/watch/recorded_experiment.h"
#include "ui/form/experiment_form.h"
#include "ui/form/form_field.h"
#include "ui/text.h"
#include "ui/widgets/events.h"

namespace launchlab {
namespace {

/// A label that wraps to the pane, however long its words.
QLabel* makeNarrowLabel(const QString& text, LabelStyle style) {
  QLabel* label = makeLabel(text, style);
  QSizePolicy policy = label->sizePolicy();
  policy.setHorizontalPolicy(QSizePolicy::Ignored);
  label->setSizePolicy(policy);
  return label;
}

class ProgramPane : public QScrollArea {
 public:
  ProgramPane(const Subject& subject, Drafter& drafter, QWidget* story)
      : m_subject(subject), m_drafter(drafter), m_story(story) {
    setAccessibleName("Your program");
    scrollOver(this, makeColumn({m_guesses, m_kernels, spring()}));
    widget()->layout()->setContentsMargins(8, 6, 8, 6);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    hide();
    connect(&subject.check, &LiveCheck::checked, this, &ProgramPane::refresh);
    onEvent(this, QEvent::PaletteChange, [this] { refresh(); });
  }

 private:
  void refresh() {
    const Document* document = m_subject.documents.current();
    if (document == nullptr) return;
    const std::optional<experiment::Experiment>& saved = document->savedExperiment();
    const bool isWanted = !document->isSample() && (!saved || saved->story.empty());
    m_story->setVisible(!isWanted);
    setVisible(isWanted);
    if (!isWanted) return;
    m_model.update();
    showGuesses();
    showKernels();
  }

  void showGuesses() {
    const std::vector<experiment::Written>& guesses = m_model.root()["guessed"].children;
    std::string shown = m_subject.documents.current()->file().path.string() + (isDarkTheme() ? " dark " : " light ");
    for (const experiment::Written& guess : guesses) shown += guess.key + guess.toml;
    if (std::exchange(m_guessesShown, shown) == shown) {
      for (FormField* field : m_fields) field->refresh();
      return;
    }
    const bool hadFocus = isAncestorOf(window()->focusWidget());
    for (FormField* field : std::exchange(m_fields, {})) field->forgetUnapplied();
    clearLayout(m_guesses);
    if (guesses.empty()) return;
    QLabel* title =
        makeNarrowLabel(guesses.size() == 1 ? "1 guess" : commas(guesses.size()) + " guesses", LabelStyle::Bold);
    QBoxLayout* heading = makeRow({showMark(new QLabel, Mark::Warning), {named("Guesses", title), 1}});
    std::vector<std::string> keys;
    keys.reserve(guesses.size());
    for (const experiment::Written& guess : guesses) keys.push_back(guess.key);
    if (keys.size() > 1) heading->addWidget(makeFormButton("Accept all", {}, [this, keys] { m_model.accept(keys); }));
    const bool isProgram = m_subject.programs.setup() != nullptr;
    const char* advice =
        isProgram ? "Only the draft guesses. A run of the program does not." : "Correct or accept each.";
    addCells(m_guesses, {heading, makeNarrowLabel(advice, LabelStyle::Muted)});
    for (const experiment::Written& guess : guesses) addGuess(guess);
    m_guesses->addSpacing(6);
    if (hadFocus && !m_fields.empty()) m_fields.front()->setFocus(Qt::TabFocusReason);
  }

  void addGuess(const experiment::Written& guess) {
    const experiment::KeyPath path = pathOfKey(guess.key);
    const QString name = describeKey(m_model.root(), path);
    QLabel* reason = named("Reason: " + name, makeNarrowLabel({}, LabelStyle::Plain));
    setProse(*reason, qt(guess.text));
    addCells(m_guesses, {spacing(4), makeNarrowLabel(name, LabelStyle::Bold), reason});
    QPushButton* accept =
        makeFormButton("Accept", "Accept: " + name, [this, key = guess.key] { m_model.accept({key}); });
    const bool needsForm = path.size() < 2 || path[0] == "symbols" || path.back() == "init" ||
                           path.back() == "expect" ||
                           (path.size() == 2 && (path[0] == "buffers" || path[0] == "launch"));
    if (needsForm) {
      const auto change = [this, key = guess.key] { showExperimentForm(m_subject, this, key); };
      return m_guesses->addLayout(makeRow({{makeFormButton("Change…", "Change: " + name, change), 1}, accept}));
    }
    FormField* field = m_fields.emplace_back(new FormField(m_model, {},
                                                           {.name = "Guess: " + name,
                                                            .path = path,
                                                            .applies = Binding::Applies::WhenFinishedAndValid,
                                                            .required = true,
                                                            .showsGuess = false}));
    field->line().setToolTip("Type the right value, and press Enter");
    field->addBeside(accept);
    m_guesses->addWidget(field);
  }

  void showKernels() {
    std::set<std::string> launched;
    for (const experiment::Written& launch : m_model.root()["launch"].children)
      if (const experiment::ListedKernel* kernel = m_model.kernelOf({"launch", launch.key}))
        launched.insert(kernel->name);
    const std::string source = std::filesystem::path(m_model.root()["source"].text).filename();
    std::string shown =
        m_subject.documents.current()->file().path.string() + source + (isDarkTheme() ? " dark " : " light ");
    for (const experiment::ListedKernel& kernel : m_model.kernels())
      shown += kernel.name + joined(kernel.parameters, ",") + std::to_string(kernel.line) +
               (launched.contains(kernel.name) ? "+" : "-");
    if (std::exchange(m_kernelsShown, shown) == shown) return;
    clearLayout(m_kernels);
    if (program::isRecordedExperiment(m_subject.documents.current()->file().path))
      m_kernels->addWidget(
          makeNarrowLabel("A trace has what each kernel needed, but not its code. To run a kernel, open its source.",
                          LabelStyle::Muted));
    if (m_model.kernels().empty()) return;
    m_kernels->addWidget(makeNarrowLabel("Kernels in " + qt(source), LabelStyle::Bold));
    const bool hasChoice = m_model.kernels().size() > 1 && !m_subject.documents.current()->showsLaunch();
    for (const experiment::ListedKernel& kernel : m_model.kernels())
      addKernel(kernel, launched.contains(kernel.name), hasChoice);
    if (!hasChoice) return;
    addCells(m_kernels, {spacing(4), makeDrafter("Draft for the whole program", {}, "")});
  }

  QPushButton* makeDrafter(const QString& text, const QString& name, const std::string& kernel) {
    QPushButton* button = makeFormButton(text, name, [this, kernel] {
      m_drafter.draftFor(kernel);
      if (!kernel.empty()) m_subject.programs.showDraft();
    });
    button->setToolTip(kernel.empty() ? "Draft an experiment with every launch that the program makes"
                                      : "Draft an experiment for this kernel alone");
    return button;
  }

  void addKernel(const experiment::ListedKernel& kernel, bool isLaunched, bool hasChoice) {
    const QString name = qt(kernel.name);
    QLabel* signature = makeNarrowLabel(name + "(" + qt(joined(kernel.parameters, ", ")) + ")", LabelStyle::Code);
    signature->setAccessibleName("Signature of " + name);
    signature->setToolTip(plainToolTip(signature->text()));
    const bool isInSource =
        canonicalName(kernel.file) == canonicalName(m_model.folder() / m_model.root()["source"].text);
    const QString place = isInSource ? "line " : qt(std::filesystem::path(kernel.file).filename()) + ":";
    auto* link = new QLabel(QString("<a href='line' style='color:%1'>%2%3</a>%4")
                                .arg(colors().accent.name(), place.toHtmlEscaped(), QString::number(kernel.line),
                                     isLaunched && hasChoice ? ", launched" : ""));
    link->setAccessibleName("Line of " + name);
    link->setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
    link->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    connect(link, &QLabel::linkActivated, this, [this, kernel] {
      m_subject.selection.chooseFinding({.file = kernel.file, .line = kernel.line}, "Source");
    });
    QBoxLayout* row = makeRow({{link, 1}});
    if (hasChoice) row->addWidget(makeDrafter("Only this", "Draft for " + name, kernel.name));
    addCells(m_kernels, {spacing(4), signature, row});
  }

  Subject m_subject;
  Drafter& m_drafter;
  FormModel m_model{m_subject.documents, m_subject.check};
  QWidget* m_story;
  QBoxLayout* m_guesses = makeColumn({}, 3);
  QBoxLayout* m_kernels = makeColumn({}, 3);
  std::vector<FormField*> m_fields;
  std::string m_guessesShown;
  std::string m_kernelsShown;
};

}  // namespace

QWidget* storyOrProgram(const Subject& subject, Drafter& drafter, QWidget* story) {
  return layOut(new QWidget, makeColumn({story, new ProgramPane(subject, drafter, story)}));
}

}  // namespace launchlab
