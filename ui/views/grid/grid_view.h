#pragma once

#include "core/report/block_needs.h"
#include "core/report/coverage.h"
#include "ui/views/view.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/drawing_pane.h"

namespace launchlab {

/// The chosen launch as a picture: its blocks over the data, the warps of a block, and the blocks on one SM.
class GridView : public View {
 public:
  explicit GridView(const Subject& subject);

 private:
  QString redraw() override;
  /// Follows the choosers, and fills them when the launch is another.
  std::optional<report::Coverage> chosenCoverage(const experiment::Plan& plan, const experiment::CheckedLaunch& launch);
  const report::SharedParts& staticArrays(const std::string& kernel);

  QWidget* m_choosers = new QWidget;
  QComboBox* m_buffers = makeNarrowChooser("Buffer under the grid", 4, "The buffer that the blocks are laid over");
  QComboBox* m_mappings = makeNarrowChooser(
      "Assumed mapping", 4,
      "A guess from the sizes. A kernel that loops covers more; the Memory view shows what each thread really touched");
  DrawingPane* m_picture = new DrawingPane("Picture of the grid");
  /// The choosers' launch. The guess is kept while the controls move, so that the picture holds still.
  std::string m_filledFor;
  std::string m_buffer;
  std::optional<report::Mapping> m_mapping;
  std::shared_ptr<const cuda::Program> m_program;
  std::map<std::string, report::SharedParts> m_arrays;
};

}  // namespace launchlab
