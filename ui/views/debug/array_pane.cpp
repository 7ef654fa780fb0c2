#include "ui/views/debug/array_pane.h"

#include "core/base/memory_units.h"
#include "core/engine/debug/differences.h"
#include "ui/text.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/number_grid.h"

namespace launchlab {
namespace {

constexpr uint64_t elementsInAWrappedRow = 8;
constexpr uint64_t longestRow = 4096;
constexpr size_t mostUsesNamed = 2;

}  // namespace

void ArrayModel::display(const Debugger& debugger, size_t array) {
  const engine::DebugArray* shown = &debugger.playback()->recording().arrays[array];
  const bool isAnother = m_playback != debugger.run()->playback || shown != m_array;
  if (isAnother) beginResetModel();
  m_playback = debugger.run()->playback;
  m_array = shown;
  m_values = m_playback->arrayAt(array, debugger.step());
  const bool hasRows = m_array->shape.size() > 1 && m_array->shape.back() <= longestRow;
  m_perRow = std::max<uint64_t>(hasRows ? m_array->shape.back() : std::min(elementsInAWrappedRow, m_array->count()), 1);
  m_rows = static_cast<int>(ceilDiv((m_array->firstKept % m_perRow) + m_array->countKept(), m_perRow));
  m_columns = static_cast<int>(m_perRow) * fields();
  noteUses(debugger, array);
  if (isAnother)
    endResetModel();
  else
    emit dataChanged(index(0, 0), index(m_rows - 1, m_columns - 1));
}

void ArrayModel::noteUses(const Debugger& debugger, size_t array) {
  m_used.clear();
  m_own.clear();
  const engine::Recording& recording = m_playback->recording();
  for (const uint32_t index : m_playback->accessesOf(debugger.step())) {
    const engine::DebugAccess& access = recording.accesses[index];
    const engine::LaneValues offsets = recording.pool.valuesAt(access.offsets);
    for (uint32_t lane = 0; lane < warpSize && access.array == array; ++lane) {
      if (((access.lanes >> lane) & 1) == 0) continue;
      const auto offset = static_cast<int64_t>(offsets[lane]);
      const int64_t first = unitOf(offset, m_array->type.bytes);
      for (int64_t element = first; element <= unitOf(offset + access.bytes - 1, m_array->type.bytes); ++element)
        m_used[element] |= access.writes;
      if (lane == debugger.lane()) m_own.push_back({static_cast<uint64_t>(first), access.writes});
    }
  }
}

QModelIndex ArrayModel::cellOf(uint64_t element) const {
  if (element - m_array->firstKept >= m_array->countKept()) return {};
  return index(static_cast<int>((element / m_perRow) - (m_array->firstKept / m_perRow)),
               static_cast<int>(element % m_perRow) * fields());
}

uint64_t ArrayModel::elementAt(const QModelIndex& cell) const {
  return (((m_array->firstKept / m_perRow) + cell.row()) * m_perRow) + (cell.column() / fields());
}

int ArrayModel::letters() const {
  return isFloat(m_array->type.number()) || sizeOf(m_array->type.number()) > 2 ? 7 : 4;
}

QVariant ArrayModel::data(const QModelIndex& index, int role) const {
  const uint64_t element = elementAt(index);
  const uint64_t kept = element - m_array->firstKept;
  const size_t field = index.column() % fields();
  const Colors theme = role == Qt::BackgroundRole || role == Qt::ForegroundRole ? colors() : Colors{};
  if (kept >= m_array->countKept())
    return role == Qt::BackgroundRole ? blend(theme.muted, theme.base, 0.75) : QVariant();
  const bool isOwn = std::ranges::count(m_own, element, &OwnUse::element) != 0;
  switch (role) {
    case Qt::DisplayRole: return shortNumber(textOfElement(*m_array, m_values, kept, field).value_or("unset"));
    case Qt::TextAlignmentRole: return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    case Qt::ToolTipRole:
      return plainToolTip(qt(nameOfElement(*m_array, element) + m_array->type.fields[field].name + " = " +
                             textOfElement(*m_array, m_values, kept, field).value_or("nothing yet")));
    case Qt::ForegroundRole: return m_values.unwritten.has(kept) ? theme.muted : QVariant();
    case Qt::FontRole: {
      QFont font;
      font.setBold(isOwn);
      font.setUnderline(isOwn);
      return font;
    }
    case Qt::BackgroundRole: break;
    default: return {};
  }
  const auto used = m_used.find(element);
  return used != m_used.end() ? blend(used->second ? theme.warning : theme.accent, theme.base, isOwn ? 0.45 : 0.78)
                              : QVariant();
}

QVariant ArrayModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::ForegroundRole) return colors().muted;
  if (role != Qt::DisplayRole) return {};
  const bool hasRows = m_array->shape.size() > 1 && m_array->shape.back() == m_perRow;
  if (orientation == Qt::Horizontal)
    return QString(hasRows ? "[%1]" : "+%1").arg(section / fields()) +
           qt(m_array->type.fields[section % fields()].name);
  const std::string subscripts = nameOfElement(*m_array, elementAt(index(section, 0))).substr(m_array->name.size());
  return qt(hasRows ? subscripts.substr(0, subscripts.rfind('[')) : subscripts);
}

ArrayPane::ArrayPane(Debugger& debugger) : m_debugger(debugger) {
  m_table->setModel(m_model);
  makeGridOfNumbers(*m_table);
  m_table->setSelectionMode(QAbstractItemView::SingleSelection);
  m_uses->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  layOut(this, makeColumn({m_arrays, {m_table, 1}, m_uses}, 2));
  connect(m_arrays, &QComboBox::activated, this, [this] {
    m_isChosenByUser = true;
    display();
  });
  connect(m_table, &QTableView::clicked, this, [this](const QModelIndex& cell) {
    m_element = {m_arrays->currentIndex(), m_model->elementAt(cell)};
    m_isChosenByUser = true;
  });
}

std::optional<std::pair<size_t, uint64_t>> ArrayPane::chosenElement() const { return m_element; }

void ArrayPane::describeUse(Spot& spot) const {
  if (m_arrays->count() == 0 || m_model->ownUses().empty()) return;
  spot.array = m_debugger.playback()->recording().arrays[m_arrays->currentIndex()].name;
  spot.element = m_model->ownUses().back().element;
}

void ArrayPane::listArrays() {
  m_arrays->clear();
  m_isChosenByUser = false;
  m_element.reset();
  for (const engine::DebugArray& array : m_debugger.playback()->recording().arrays) {
    QString text = (array.isShared ? "shared " : "") + qt(array.name);
    for (const uint64_t extent : array.shape) text += QString("[%1]").arg(extent);
    m_arrays->addItem(text);
  }
}

/// The followed finding's, or else one that the line writes.
size_t ArrayPane::arrayOfTheLine() const {
  const engine::Playback& playback = *m_debugger.playback();
  const std::optional<Finding>& finding = m_debugger.finding();
  size_t array = m_arrays->currentIndex();
  for (const uint32_t index : playback.accessesOf(m_debugger.step())) {
    const std::string& name = playback.recording().arrays[playback.recording().accesses[index].array].name;
    if (name.starts_with("__") || name.starts_with('$')) continue;  // the compiler's strings
    array = playback.recording().accesses[index].array;
    // A buffer and a shared array may have one name.
    const std::optional<engine::RacePair>& race = m_debugger.race();
    if (race ? race->array == array : finding && finding->buffer == name) break;
  }
  return array;
}

void ArrayPane::display() {
  setVisible(m_arrays->count() != 0);
  if (m_arrays->count() == 0 || m_debugger.playback() == nullptr) return;
  if (!m_isChosenByUser) m_arrays->setCurrentIndex(static_cast<int>(arrayOfTheLine()));
  m_model->display(m_debugger, m_arrays->currentIndex());
  fitCells(*m_table, m_model->letters());
  const engine::DebugArray& array = m_debugger.playback()->recording().arrays[m_arrays->currentIndex()];
  QStringList uses;
  std::vector<ArrayModel::OwnUse> own = m_model->ownUses();
  const std::optional<engine::RacePair>& race = m_debugger.race();
  std::ranges::stable_partition(own, [&](const ArrayModel::OwnUse& use) {
    return use.element >= array.count() || (race && race->element == use.element);
  });
  for (const auto& [element, writes] : std::span(own).first(std::min(own.size(), mostUsesNamed)))
    uses << (writes ? "writes " : "reads ") + qt(nameOfElement(array, element)) +
                (element >= array.count()              ? ", outside the array"
                 : !m_model->cellOf(element).isValid() ? ", beyond the part shown"
                                                       : "");
  m_uses->setText(own.empty() ? QString("Lane %1 does not use it here.").arg(m_debugger.lane())
                              : QString("Lane %1 ").arg(m_debugger.lane()) + uses.join(", ") +
                                    (own.size() > mostUsesNamed ? ", …" : "."));
  if (own.empty()) return;
  const uint64_t nearest = static_cast<int64_t>(own[0].element) < 0 ? 0 : std::min(own[0].element, array.count() - 1);
  const QModelIndex cell = m_model->cellOf(nearest);
  if (!m_table->viewport()->rect().contains(m_table->visualRect(cell)))
    m_table->scrollTo(cell, QAbstractItemView::PositionAtCenter);
}

}  // namespace launchlab
