#pragma once

#include "ui/file_actions.h"
#include "ui/views/source/source_marks.h"
#include "ui/views/view.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/code_pane.h"

namespace launchlab {

/// Edits the kernel, its headers and the experiment, with messages, findings and cost on their lines. Also shows the
/// PTX, the compiler's log and printf output.
class SourceView : public View {
 public:
  /// Beside another view it is the code alone, with the file's name as its title.
  enum class Shape : uint8_t { Whole, Beside };

  SourceView(const Subject& subject, const Runs& runs, FileActions& files, Shape shape);

 private:
  struct Page {
    /// A file's path, or the name of an output.
    std::string key;
    std::string_view text;
    Language language = Language::Plain;
    bool isFile = false;
  };

  void addControls(FileActions& files);
  QString redraw() override;
  [[nodiscard]] std::vector<Page> pages() const;
  void listPages(const std::vector<Page>& all, const std::vector<FileMarks>& marks, size_t shown);
  bool showPage(const Page& page);
  /// Keeps the pane's text the document's at every moment, so that no key lands on an older one.
  void followDocument();
  void follow(const Finding& finding, const QString& view);
  void followSpot();
  void lightSpot(bool scrolls);
  void countCost();
  void updateStatus();
  [[nodiscard]] int lineOfKernel(const Page& page) const;

  const Runs& m_runs;
  Shape m_shape;
  SourceMarks m_marks;
  FileMarks m_shownMarks;
  QComboBox* m_chooser = makeNarrowChooser("Show", 8);
  CodePane* m_pane = new CodePane;
  QPushButton* m_count =
      makeButton("Count the cost", "Simulate a spread of the blocks, and show each line's cost in the margin");
  QPushButton* m_save = named("Save the files", new QPushButton("Save"));
  QPushButton* m_revert = named("Revert the files", new QPushButton("Revert"),
                                "Drop every unsaved change to the source and the experiment. Undo brings them back");
  QLabel* m_status = named("Source status", makeLabel({}, LabelStyle::Muted));
  const Document* m_document = nullptr;
  std::string m_page;
  /// Until then the view goes to the first note by itself.
  bool m_chosenByUser = false;
  int m_lineWanted = 0;
  bool m_focusWanted = false;
  bool m_seeksSpot = false;
  bool m_couldRedo = false;
};

}  // namespace launchlab
