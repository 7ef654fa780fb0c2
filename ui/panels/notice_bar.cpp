#include "ui/panels/notice_bar.h"

#include "ui/text.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

NoticeBar::NoticeBar(Documents& documents, const LiveCheck& check, Drafter& drafter)
    : m_documents(documents), m_drafter(drafter) {
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Highlight);
  const auto choice = [this](const QString& name, const QString& tip, Document::Keep keep) {
    return makeButton(name, tip, [this, keep] {
      m_documents.current()->settleClash(std::string(m_clashingPath), keep);
      m_documents.announce();
    });
  };
  layOut(m_choices, makeRow({choice("Keep mine", "Undo then shows the version on disk", Document::Keep::Mine),
                             choice("Use the one on disk", "Undo brings yours back", Document::Keep::Theirs),
                             choice("Show both", "Puts both versions of those lines in the text, between markers",
                                    Document::Keep::Both),
                             spring()}));
  layOut(this, makeColumn({makeRow({{m_words, 1}, m_offer, m_dismiss}), m_choices}), {6, 4, 6, 4});
  hide();

  connect(m_dismiss, &QPushButton::clicked, this, [this] {
    m_documents.current()->setNotice({});
    if (m_offer->isVisible()) m_drafter.declineOffer();
    refresh();
  });
  connect(m_offer, &QPushButton::clicked, this, [this] {
    m_documents.current()->setNotice({});
    m_drafter.acceptOffer();
  });
  // A check follows every change of a document or the card, and either can end an offer.
  connect(&check, &LiveCheck::checked, this, &NoticeBar::refresh);
}

void NoticeBar::refresh() {
  const Document* document = m_documents.current();
  m_clashingPath.clear();
  for (const auto& [path, edited] : document->modifiedFiles())
    if (edited.clashing) m_clashingPath = path;
  const bool clashes = !m_clashingPath.empty();
  QStringList sentences{document->notice()};
  if (clashes)
    sentences << "Another program changed lines of " + qt(std::filesystem::path(m_clashingPath).filename()) +
                     " that you have edited too. Your version is still in use.";
  const Drafter::Offer offer = clashes ? Drafter::Offer::Nothing : m_drafter.offer();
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
