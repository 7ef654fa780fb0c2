#include "ui/classroom/story_pane.h"

#include <QApplication>
#include <QGridLayout>
#include <QTextBlock>

#include "ui/text.h"
#include "ui/widgets/events.h"

namespace launchlab {
namespace {

/// A banner's text, in tenths of the window's size.
constexpr int largestText = 15;
constexpr int smallestText = 8;

/// Markdown's headings are sized for a page, and its code keeps one size whatever the zoom.
void restyle(QTextDocument* document, double gap) {
  for (QTextBlock block = document->begin(); block.isValid(); block = block.next()) {
    QTextBlockFormat spacing = block.blockFormat();
    spacing.setTopMargin(std::min(spacing.topMargin(), gap));
    spacing.setBottomMargin(std::min(spacing.bottomMargin(), gap));
    QTextCursor(block).setBlockFormat(spacing);
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
      QTextCharFormat format = range.format;
      for (const auto size : {QTextFormat::FontSizeAdjustment, QTextFormat::FontPointSize, QTextFormat::FontPixelSize})
        format.clearProperty(size);
      if (block.blockFormat().headingLevel() != 0) format.setFontWeight(QFont::Bold);
      QTextCursor cursor(block);
      cursor.setPosition(block.position() + range.start);
      cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
      cursor.setCharFormat(format);
    }
  }
}

}  // namespace

StoryPane::StoryPane(StoryPlayer& player, const Subject& subject, Shape shape)
    : m_player(player), m_documents(subject.documents), m_verdict(subject.verdict), m_shape(shape) {
  setFrameShape(QFrame::StyledPanel);
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Base);
  m_text->setFrameShape(QFrame::NoFrame);
  m_text->setOpenLinks(false);
  m_text->document()->setIndentWidth(shape == Shape::Banner ? 32 : 16);
  m_text->document()->setDocumentMargin(shape == Shape::Banner ? 4 : 8);
  onEvent(m_text, QEvent::Resize, [this] { fitText(); });
  onEvent(this, QEvent::FontChange, [this] { fitText(); });
  m_notice->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  m_place->setAlignment(Qt::AlignCenter);
  m_whole->setCheckable(true);
  arrange();

  connect(m_back, &QToolButton::clicked, this, [this] { m_player.goTo(m_player.position() - 1); });
  connect(m_next, &QToolButton::clicked, this,
          [this] { m_player.goTo((m_player.position() + 1) % std::max(m_player.stepCount(), 1)); });
  connect(m_apply, &QToolButton::clicked, this, [this] { m_player.goTo(m_player.position()); });
  connect(m_whole, &QToolButton::toggled, this, &StoryPane::refresh);
  connect(&player, &StoryPlayer::changed, this, [this] {
    if (m_player.isSettingUp()) m_whole->setChecked(false);
    refresh();
  });
  connect(&m_documents, &Documents::opened, m_whole, [this] { m_whole->setChecked(false); });
  connect(&m_verdict, &CurrentVerdict::diagnosisSwitched, this, &StoryPane::refresh);
  refresh();
}

void StoryPane::arrange() {
  for (QToolButton* button : {m_back, m_next, m_apply, m_whole}) {
    button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    // A click takes the focus from a field, so that Page Down then turns the page.
    button->setFocusPolicy(Qt::StrongFocus);
  }
  auto* buttons = new QGridLayout(m_controls);
  buttons->setContentsMargins(4, 4, 4, 4);
  buttons->setSpacing(4);
  buttons->addWidget(m_place, 0, 0, 1, 2);
  buttons->addWidget(m_back, 1, 0);
  buttons->addWidget(m_next, 1, 1);
  buttons->addWidget(m_whole, 2, 0);
  buttons->addWidget(m_apply, 2, 1);
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(m_shape == Shape::Banner ? 8 : 0, 0, 0, 0);
  grid->setSpacing(0);
  grid->addWidget(m_text, 0, 0);
  grid->addWidget(m_notice, 1, 0);
  grid->setRowStretch(0, 1);
  grid->setColumnStretch(0, 1);
  if (m_shape == Shape::Banner)
    grid->addWidget(m_controls, 0, 1, 2, 1, Qt::AlignVCenter);
  else
    grid->addWidget(m_controls, 2, 0);
  m_text->setMinimumSize(1, 1);
}

bool StoryPane::isCovered() const {
  if (!m_verdict.hidesDiagnosis() || !m_player.hasStory()) return false;
  if (m_player.stepCount() == 0) return true;
  return !m_player.isApplied() && m_player.story().steps[m_player.position()].hidesDiagnosis != true;
}

QString StoryPane::markdown() const {
  if (m_documents.current() == nullptr) return {};
  if (!m_player.hasStory()) return "This experiment has no story. To add one, write story = \"notes.md\" in its file.";
  if (isCovered()) return "## What is going on?\n\nThe story would give it away, so it waits for **Reveal**.";
  if (m_player.stepCount() == 0 || m_whole->isChecked()) return qt(m_player.story().text);
  const experiment::StoryStep& step = m_player.story().steps[m_player.position()];
  return qt("## " + step.title + "\n\n" + step.text);
}

void StoryPane::refresh() {
  const int steps = m_player.stepCount();
  if (m_verdict.hidesDiagnosis()) m_whole->setChecked(false);
  m_controls->setVisible(steps != 0);
  m_place->setText(QString("Step %1 of %2").arg(m_player.position() + 1).arg(steps));
  m_back->setEnabled(m_player.position() > 0);
  m_next->setText(m_player.position() + 1 < steps ? "Next ›" : "From step 1");
  m_whole->setEnabled(!m_verdict.hidesDiagnosis());
  m_apply->setText(m_player.isApplied() ? "Reset" : "Set up");
  const bool keepsCode = m_documents.current() != nullptr && !m_documents.current()->unsavedSources().empty();
  m_notice->setText(QString("Your %1 are set aside. Ctrl+Z brings them back.").arg(keepsCode ? "settings" : "edits"));
  m_notice->setVisible(m_player.setEditsAside());

  const QString problem = m_player.problem();
  const QString text = steps == 0 && !problem.isEmpty() ? "" : markdown();
  if (std::exchange(m_shown, problem + text) == problem + text) return;
  m_text->clear();
  m_text->setCurrentCharFormat({});
  m_text->document()->setMarkdown(
      text, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) | QTextDocument::MarkdownNoHTML);
  restyle(m_text->document(), m_shape == Shape::Banner ? 3 : 8);
  if (!problem.isEmpty()) {
    QTextCharFormat alarming;
    alarming.setForeground(colors().bad);
    QTextCursor(m_text->document()).insertText(problem + "\n", alarming);
  }
  m_text->moveCursor(QTextCursor::Start);
  fitText();
}

void StoryPane::fitText() {
  if (m_shape != Shape::Banner) return;
  const std::unique_ptr<QTextDocument> trial(m_text->document()->clone());
  trial->setTextWidth(m_text->width());
  QFont font = QApplication::font();
  for (int tenths = largestText; tenths >= smallestText; --tenths) {
    font.setPointSizeF(QApplication::font().pointSizeF() * tenths / 10);
    trial->setDefaultFont(font);
    if (trial->size().height() <= m_text->height()) break;
  }
  m_text->setFont(font);
  // A bar that showed for a moment would narrow the text, and so keep itself needed.
  const bool fits = trial->size().height() <= m_text->height();
  m_text->setVerticalScrollBarPolicy(fits ? Qt::ScrollBarAlwaysOff : Qt::ScrollBarAsNeeded);
}

}  // namespace launchlab
