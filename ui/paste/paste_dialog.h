#pragma once

#include <QDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

#include "ui/delay.h"
#include "ui/paste/explanation_view.h"
#include "ui/widgets/labels.h"

namespace launchlab {

class MainWindow;

/// Says what it recognises in some text, and offers what can be done with each part. It keeps the text when closed.
class PasteDialog : public QDialog {
 public:
  explicit PasteDialog(MainWindow& window);

  /// With the last text when this is empty.
  void openWith(const QString& text);

 private:
  void readText();
  void refresh();
  [[nodiscard]] engine::ExplainOptions options() const;
  void askFor(const std::vector<engine::PastedLaunch>& launches);

  ExplanationView::Actions viewActions();
  void fillControls(const engine::PastedLaunch& launch);
  void openSample(const experiment::Cause& cause);
  void saveKernel();
  void keepCard(const cuda::OwnCard& card);
  void removeCard(const cuda::OwnCard& card);

  MainWindow& m_window;
  QPlainTextEdit* m_text = named("Fragment", new QPlainTextEdit);
  QLabel* m_summary = named("Recognised", makeLabel({}, LabelStyle::Bold));
  QScrollArea* m_questions = new QScrollArea;
  QFormLayout* m_names = new QFormLayout;
  ExplanationView* m_view;
  Delay m_pause{80, [this] { readText(); }};
  std::map<std::string, QLineEdit*> m_fields;
  /// What was typed for each name, which outlives its field.
  std::map<std::string, QString> m_answers;
  engine::Explanation m_found;
};

}  // namespace launchlab
