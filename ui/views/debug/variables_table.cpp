#include "ui/views/debug/variables_table.h"

#include <QHeaderView>

#include "core/engine/debug/guilty_values.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/number_grid.h"

namespace launchlab {
namespace {

constexpr int mostLettersInACell = 11;

}  // namespace

void VariablesModel::display(const Debugger& debugger) {
  beginResetModel();
  m_playback = debugger.run()->playback;
  m_step = m_playback->steps()[debugger.step()];
  m_lane = debugger.lane();
  m_rows = m_playback->variablesAt(debugger.step());
  m_guilty.clear();
  const std::optional<engine::Moment>& moment = debugger.momentOfFinding();
  if (const std::optional<Finding>& finding = debugger.finding();
      finding && finding->kind != FindingKind::None && moment && moment->step == debugger.step())
    for (const engine::VariableValues& values :
         guiltyVariables(*m_playback, *moment, *finding, debugger.run()->sources))
      m_guilty.push_back(values.variable);
  // What is to blame comes first, and arrays last, since they are long.
  std::ranges::stable_sort(m_rows, {}, [&](const engine::VariableValues& values) {
    return std::tuple(std::ranges::count(m_guilty, values.variable) == 0, values.variable->isPointer,
                      values.variable->name.ends_with(']'));
  });
  endResetModel();
}

bool VariablesModel::isGuilty(int row) const { return std::ranges::count(m_guilty, m_rows[row].variable) != 0; }

int VariablesModel::rowOfInterest() const {
  if (!m_guilty.empty()) return 0;
  const auto changed =
      std::ranges::find_if(m_rows, [](const engine::VariableValues& values) { return values.changed != 0; });
  return changed != m_rows.end() ? static_cast<int>(changed - m_rows.begin()) : -1;
}

QString VariablesModel::textAt(int row, uint32_t lane) const {
  const engine::VariableValues& values = m_rows[row];
  if (!m_step.isActive(lane)) return {};
  return values.isSet(lane) ? qt(m_playback->textOf(*values.variable, values.bits[lane])) : "unset";
}

int VariablesModel::letters() const {
  qsizetype longest = 4;
  for (int row = 0; row < rowCount(); ++row)
    for (const uint32_t lane : {m_lane, static_cast<uint32_t>(std::bit_width(m_step.lanes) - 1)})
      if (!m_rows[row].variable->isPointer)
        longest = std::max(longest, shortNumber(textAt(row, lane).toStdString()).size() + 1);
  return std::min(static_cast<int>(longest), mostLettersInACell);
}

QVariant VariablesModel::data(const QModelIndex& index, int role) const {
  const uint32_t lane = index.column();
  const engine::VariableValues& values = m_rows[index.row()];
  const bool hasChanged = ((values.changed >> lane) & 1) != 0;
  switch (role) {
    case Qt::DisplayRole: return shortNumber(textAt(index.row(), lane).toStdString());
    case Qt::TextAlignmentRole: return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    case Qt::ToolTipRole:
      return plainToolTip(m_step.isActive(lane) ? qt(values.variable->name) + " = " + textAt(index.row(), lane) +
                                                      (hasChanged ? ", just changed" : "")
                                                : "This lane is idle: it does not run this line now.");
    case Qt::ForegroundRole: return values.isSet(lane) ? QVariant() : colors().muted;
    case Qt::FontRole: {
      QFont font;
      font.setBold(hasChanged);
      return font;
    }
    case Qt::BackgroundRole: break;
    default: return {};
  }
  const Colors theme = colors();
  if (!m_step.isActive(lane)) return blend(theme.muted, theme.base, 0.75);
  if (lane == m_lane && isGuilty(index.row())) return blend(theme.bad, theme.base, 0.65);
  if (hasChanged) return blend(theme.warning, theme.base, 0.7);
  return lane == m_lane ? blend(theme.accent, theme.base, 0.85) : QVariant();
}

QVariant VariablesModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation == Qt::Vertical) {
    const engine::DebugVariable& variable = *m_rows[section].variable;
    if (role == Qt::DisplayRole) return qt(variable.type + " " + variable.name) + " = " + textAt(section, m_lane);
    return role == Qt::ForegroundRole && isGuilty(section) ? colors().bad : QVariant();
  }
  if (role == Qt::DisplayRole) return QString("L%1").arg(section);
  if (role == Qt::ForegroundRole) return std::cmp_equal(section, m_lane) ? colors().accent : colors().muted;
  if (role != Qt::ToolTipRole) return {};
  const auto [x, y, z] = coordinatesOf((m_step.warp * warpSize) + section, m_playback->recording().block);
  return QString("Lane %1: threadIdx is (%2, %3, %4)").arg(section).arg(x).arg(y).arg(z);
}

VariablesTable::VariablesTable(Debugger& debugger) : m_debugger(debugger) {
  named("Variables", this);
  setModel(m_model);
  makeGridOfNumbers(*this);
  const auto choose = [this](int lane) {
    const engine::Playback* playback = m_debugger.playback();
    if (playback != nullptr && playback->steps()[m_debugger.step()].isActive(lane))
      m_debugger.goTo({m_debugger.step(), lane});
  };
  connect(this, &QTableView::clicked, this, [choose](const QModelIndex& cell) { choose(cell.column()); });
  connect(horizontalHeader(), &QHeaderView::sectionClicked, this, choose);
}

void VariablesTable::display() {
  const int topRow = std::max(rowAt(0), 0);
  m_model->display(m_debugger);
  fitCells(*this, m_model->letters());
  updateGeometries();
  const int row = m_model->rowOfInterest();
  scrollTo(m_model->index(row >= 0 ? row : topRow, static_cast<int>(m_debugger.lane())));
}

}  // namespace launchlab
