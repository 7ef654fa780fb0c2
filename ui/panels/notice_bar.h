#pragma once

#include "ui/model/drafter.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"

namespace launchlab {

/// Says what happened to the files without the user, and offers both versions of one that was changed twice.
class NoticeBar : public QWidget {
 public:
  NoticeBar(Documents& documents, const LiveCheck& check, Drafter& drafter);

 private:
  void refresh();

  Documents& m_documents;
  Drafter& m_drafter;
  QLabel* m_words = named("Notice", makeLabel());
  QWidget* m_choices = new QWidget;
  QPushButton* m_offer = new QPushButton;
  QPushButton* m_dismiss = named("Dismiss the notice", new QPushButton("OK"));
  std::string m_clashingPath;
};

}  // namespace launchlab
