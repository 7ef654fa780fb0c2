#pragma once

#include "ui/views/view.h"
#include "ui/widgets/code_pane.h"

class QComboBox;

namespace launchlab {

/// The kernel and its headers with findings and compiler messages on their lines; the experiment; PTX; printf output.
class SourceView : public View {
 public:
  explicit SourceView(Workbench& bench);

 private:
  struct Page {
    QString name;
    std::string text;
    bool isCode = false;
    QList<LineNote> notes;
  };

  QString redraw() override;
  [[nodiscard]] std::vector<Page> pages() const;
  [[nodiscard]] QList<LineNote> notesFor(const std::string& file) const;
  [[nodiscard]] int lineOfKernel(const Page& page) const;

  QComboBox* m_chooser;
  CodePane* m_pane;
  bool m_chosenByUser = false;
};

}  // namespace launchlab
