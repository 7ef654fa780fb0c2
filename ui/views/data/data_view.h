#pragma once

#include "ui/model/buffer_viewer.h"
#include "ui/plots/plot.h"
#include "ui/views/data/numbers_model.h"
#include "ui/views/view.h"
#include "ui/widgets/choosers.h"

namespace launchlab {

/// What any buffer holds after the launches, as numbers, a curve or an image, beside its reference.
class DataView : public View {
 public:
  DataView(const Subject& subject, BufferViewer& viewer);

  void choosePlot(const QString& plot) override;

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  enum class Form : uint8_t { Numbers, Curve, Image };
  /// For one of BufferContents' sides.
  struct Pane {
    QWidget* box = nullptr;
    QLabel* title = nullptr;
    QTableView* table = nullptr;
    NumbersModel* numbers = nullptr;
    Plot* plot = nullptr;
    /// A long curve is slow to work out again.
    std::pair<DataSlice, Form> charted;
    Chart chart;
  };

  Pane makePane(const QString& name);
  void followChange();
  QString redraw() override;
  void showPane(Pane& pane, const DataSlice& slice, Form form);
  void chooseCell(uint64_t cell);
  [[nodiscard]] std::optional<uint64_t> chosenCell() const;

  BufferViewer& m_viewer;
  std::string m_buffer;
  std::shared_ptr<const BufferContents> m_contents;
  /// Until then it follows the buffer's shape.
  bool m_choseForm = false;
  QComboBox* m_buffers = makeNarrowChooser("Buffer", 10);
  QComboBox* m_channels = makeChooser("Channel");
  QComboBox* m_form = makeChooser("Show the data as", {"Numbers", "Curve", "Image"});
  QLabel* m_status = named("Data status", makeLabel({}, LabelStyle::Muted));
  QBoxLayout* m_sides = makeRow({});
  std::array<Pane, 3> m_panes;
};

}  // namespace launchlab
