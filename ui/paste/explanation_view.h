#pragma once

#include <QScrollArea>

#include "core/engine/explain.h"
#include "ui/theme.h"

class QLabel;
class QVBoxLayout;

namespace launchlab {

/// Lists what was recognised in pasted text, and the user's own cards, with a button for what can be done with each.
class ExplanationView : public QScrollArea {
 public:
  /// An InputError from one of these is shown in a message box.
  struct Actions {
    std::function<void(const engine::PastedLaunch&)> fillControls;
    std::function<void(const experiment::Cause&)> openSample;
    std::function<void()> saveKernel;
    std::function<void(const cuda::OwnCard&)> keepCard;
    std::function<void(const cuda::OwnCard&)> removeCard;
  };

  /// `isOpen` tells whether the open experiment has a kernel of that name.
  ExplanationView(Actions actions, std::function<bool(const std::string& kernel)> isOpen);

  /// A `complaint` about the text or an answer comes first.
  void display(const engine::Explanation& found, const std::string& complaint);

 private:
  struct Button {
    QString text;
    /// Tells it from the other buttons with the same text.
    QString subject;
    std::function<void()> action;
  };

  void showMemory(const Findings& findings);
  void showLaunch(const engine::PastedLaunch& launch, const engine::Explanation& found);
  void showError(const experiment::KnownError& error);
  void showCard(const cuda::OwnCard& card, const cuda::OwnCards& own);
  void showOwnCards(const cuda::OwnCards& own);
  void addHeading(const QString& text, const std::optional<Button>& button = {});
  void addRow(QLabel* label, Mark mark = Mark::None, const std::optional<Button>& button = {});

  Actions m_actions;
  std::function<bool(const std::string&)> m_isOpen;
  QVBoxLayout* m_rows;
};

}  // namespace launchlab
