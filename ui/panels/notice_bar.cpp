#include "ui/panels/notice_bar.h"

#include <QBoxLayout>

#include "ui/model/file_keeper.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"

namespace launchlab {

NoticeBar::NoticeBar(Workbench& bench)
    : m_bench(bench),
      m_words(makeLabel()),
      m_choices(new QWidget),
      m_offer(new QPushButton),
      m_dismiss(new QPushButton("OK")) {
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Highlight);
  m_words->setAccessibleName("Notice");
  m_dismiss->setAccessibleName("Dismiss the notice");
  auto* choices = new QHBoxLayout(m_choices);
  choices->setContentsMargins({});
  const auto offer = [&](const QString& name, const QString& tip, Document::Keep keep) {
    QPushButton* button = makeButton(name, tip);
    choices->addWidget(button);
    connect(button, &QPushButton::clicked, this, [this, keep] {
      m_bench.document()->settleClash(std::string(m_clashingPath), keep);
      m_bench.announce();
    });
  };
  offer("Keep mine", "Undo then shows the version on disk", Document::Keep::Mine);
  offer("Use the one on disk", "Undo brings yours back", Document::Keep::Theirs);
  offer("Show both", "Puts both versions of those lines in the text, between markers", Document::Keep::Both);
  choices->addStretch();

  auto* top = new QHBoxLayout;
  top->addWidget(m_words, 1);
  top->addWidget(m_offer);
  top->addWidget(m_dismiss);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 4, 6, 4);
  column->addLayout(top);
  column->addWidget(m_choices);
  hide();

  connect(m_dismiss, &QPushButton::clicked, this, [this] {
    m_bench.document()->setNotice({});
    if (m_offer->isVisible()) m_bench.keeper().drafter().declineOffer();
    refresh();
  });
  connect(m_offer, &QPushButton::clicked, this, [this] {
    m_bench.document()->setNotice({});
    m_bench.keeper().drafter().acceptOffer();
  });
  connect(&bench, &Workbench::changed, this, &NoticeBar::refresh);
}

QWidget* underNotices(Workbench& bench, QWidget* widget) {
  auto* both = new QWidget;
  auto* column = new QVBoxLayout(both);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(new NoticeBar(bench));
  column->addWidget(widget, 1);
  return both;
}

void NoticeBar::refresh() {
  const Document* document = m_bench.document();
  if (document == nullptr) return;
  m_clashingPath.clear();
  for (const auto& [path, edited] : document->modifiedFiles())
    if (edited.clashing) m_clashingPath = path;
  const bool clashes = !m_clashingPath.empty();
  QStringList sentences{document->notice()};
  if (clashes)
    sentences << "Another program changed lines of " + qt(std::filesystem::path(m_clashingPath).filename()) +
                     " that you have edited too. Your version is still in use.";
  const Drafter::Offer offer = clashes ? Drafter::Offer::Nothing : m_bench.keeper().drafter().offer();
  if (offer == Drafter::Offer::ReadAgain) sentences << "The launch in the source has changed.";
  if (offer == Drafter::Offer::DraftAfresh)
    sentences << "Opened " + qt(document->file().path.filename()) + ", the saved experiment for this program.";
  m_offer->setText(offer == Drafter::Offer::ReadAgain ? "Read the launch from the source again" : "Draft afresh");
  m_offer->setAccessibleName(m_offer->text());
  m_offer->setVisible(offer != Drafter::Offer::Nothing);
  m_dismiss->setText(offer == Drafter::Offer::ReadAgain ? "Ignore" : "OK");
  m_words->setText(sentences.join(' ').trimmed());
  m_choices->setVisible(clashes);
  m_dismiss->setVisible(!clashes);
  setVisible(!m_words->text().isEmpty());
}

}  // namespace launchlab
