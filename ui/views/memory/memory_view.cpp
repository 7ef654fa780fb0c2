#include "ui/views/memory/memory_view.h"

#include <QSpinBox>

#include "core/report/verdict.h"
#include "ui/classroom/backstage.h"
#include "ui/model/landing.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"

namespace launchlab {
namespace {

/// Up to this many elements, the whole array has room to show a finding.
constexpr int64_t mostShownWhole = 2048;

QSpinBox* makeSpinBox(const QString& name, const QString& toolTip) {
  QSpinBox* box = named(name, new QSpinBox, toolTip);
  box->setPrefix(name.toLower() + " ");
  box->setKeyboardTracking(false);
  return box;
}

void showValue(QSpinBox* box, uint64_t value, uint64_t count) {
  const QSignalBlocker quiet(box);
  const auto most = static_cast<int>(std::min<uint64_t>(count - 1, INT32_MAX));
  if (box->maximum() != most) box->setMaximum(most);
  if (box->value() != static_cast<int>(value)) box->setValue(static_cast<int>(value));
}

bool isSamePlace(const Finding& a, const Finding& b) {
  return std::tie(a.kind, a.buffer, a.index, a.block, a.thread) ==
         std::tie(b.kind, b.buffer, b.index, b.block, b.thread);
}

/// An output is likelier to be of interest than an input.
std::string likeliestArray(const experiment::Plan& plan, int launch) {
  const std::vector<std::string> buffers = plan.findLaunch(launch)->buffers();
  for (const std::string& name : buffers)
    if (plan.comparedBuffers().contains(name)) return name;
  return buffers.empty() ? "" : buffers.front();
}

}  // namespace

MemoryView::MemoryView(const Subject& subject, const Runs& runs, MemoryReplay& replay)
    : View(subject),
      m_replay(replay),
      m_slice(makeSpinBox("Slice", "Which plane of the array to show")),
      m_block(makeSpinBox("Block", "The chosen thread's block, counting x fastest. A click on an element chooses too")),
      m_thread(makeSpinBox("Thread", "The chosen thread, counting x fastest. A click on an element chooses too")) {
  markTelling();
  addControls();
  content()->setSpacing(3);
  addCells(content(), {{m_map, 1}, m_accesses});

  connect(m_map, &Plot::elementClicked, this, &MemoryView::chooseElement);
  connect(&m_verdict, &CurrentVerdict::changed, this, &MemoryView::followChange);
  connect(&m_selection, &Selection::launchChosen, this, &MemoryView::followChange);
  connect(&m_replay, &MemoryReplay::answered, this, [this] {
    findToucher();
    followChange();
    catchUp();
  });
  connect(&m_selection, &Selection::findingChosen, this, [this](const Finding& finding) {
    const std::optional<Finding> located = locatedInMemory(finding, m_verdict.ofExperiment());
    if (!located || m_selection.launch() == nullptr) return;
    m_query.launch = m_selection.launchIndex();
    follow(*located);
    m_userChose = true;
    followChange();
  });
  connect(&m_selection, &Selection::pointed, this, &MemoryView::followSpot);
  connect(&m_selection, &Selection::lineChosen, this, &MemoryView::followLine);
  connect(&m_documents, &Documents::changed, this, [this] { m_leads = false; });
  connect(m_accesses, &AccessPanel::pickedByUser, this, [this] {
    m_leads = true;
    redrawSoon();
  });
  connect(&m_documents, &Documents::opening, this, [this] {
    m_seeksToucher = m_leads = false;
    m_line.reset();
    m_query = {.launch = -1};
    m_picture = {};
  });
  connect(&runs, &Runs::finished, this, [this] {
    m_userChose = false;
    followChange();
  });
}

void MemoryView::addControls() {
  QPushButton* whole = makeButton("Show all", {}, [this] { m_map->resetZoom(); });
  whole->setObjectName(backstage);
  addCells(content(), {makeRow({m_arrays, m_side, m_colouring, m_slice, spring(), m_block, m_thread}),
                       makeRow({{m_status, 1}, whole})});

  const auto choosing = [this](auto change) {
    return [this, change](int value) {
      change(value);
      m_userChose = m_leads = true;
      followChange();
    };
  };
  connect(m_arrays, &QComboBox::activated, this, choosing([this](int row) {
            m_query.array = m_arrays->itemData(row).toString().toStdString();
            m_picture.slice = 0;
            m_element.reset();
            m_choseSide = false;
          }));
  connect(m_side, &QComboBox::activated, this, choosing([this](int row) {
            m_picture.showsWrites = row == 0;
            m_choseSide = true;
          }));
  connect(m_colouring, &QComboBox::activated, this,
          choosing([this](int row) { m_picture.colouring = static_cast<MemoryPicture::Colouring>(row); }));
  connect(m_slice, &QSpinBox::valueChanged, this, choosing([this](int slice) { m_picture.slice = slice; }));
  connect(m_block, &QSpinBox::valueChanged, this, choosing([this](int block) { m_query.block = block; }));
  connect(m_thread, &QSpinBox::valueChanged, this, choosing([this](int thread) { m_query.thread = thread; }));
}

void MemoryView::follow(const Finding& finding) {
  // A GPU's run may be larger than the one that is simulated, whose own shape then holds.
  const Replay* map = m_replay.mapOf(m_query.launch);
  const bool knowsShape = map != nullptr && map->log;
  const LaunchConfig& config = m_selection.launch()->config;
  m_query.array = finding.buffer;
  if (finding.block && finding.thread) {
    m_query.block = numberAt(*finding.block, knowsShape ? map->log->grid : config.grid);
    m_query.thread = numberAt(*finding.thread, knowsShape ? map->log->block : config.block);
  }
  m_element = finding.index;
  m_line = finding.line;
  m_leads = m_seeksToucher = false;
  m_picture.finding = finding;
  m_choseSide = false;
  m_zoomsNext = true;
}

void MemoryView::followTheFirstFinding(const experiment::CheckedLaunch& launch) {
  const Replay* map = m_replay.mapOf(launch.index);
  std::vector<Finding> candidates;
  for (const engine::Result* result : {map != nullptr ? &map->run.result : nullptr, &m_verdict.ofExperiment()})
    for (const Finding& finding : result != nullptr ? result->findings : Findings{})
      if (const auto located = locatedInMemory(finding, *result);
          located && located->launch.value_or(launch.index) == launch.index)
        candidates.push_back(*located);

  const auto isShown = [&](const Finding& finding) {
    return m_picture.finding && isSamePlace(finding, *m_picture.finding);
  };
  if (map != nullptr && std::none_of(candidates.begin(), candidates.end(), isShown)) m_picture.finding.reset();
  if (!m_userChose && !candidates.empty() && !isShown(candidates.front())) follow(candidates.front());
}

void MemoryView::chooseElement(int64_t element) {
  const engine::Touch touch = m_picture.log ? m_picture.touchAt(element) : engine::Touch{};
  if (!touch) return;
  m_query.block = touch.thread() / volume(m_picture.log->block);
  m_query.thread = touch.thread() % volume(m_picture.log->block);
  m_element = element;
  m_line.reset();
  m_userChose = m_leads = true;
  followChange();
}

void MemoryView::followSpot() {
  const Spot spot = m_selection.spot();
  if (!spot.isChosen || spot.view == this || !hasLaunch()) return;
  if (std::exchange(m_query.launch, m_selection.launchIndex()) != m_selection.launchIndex())
    m_query = {m_query.launch, likeliestArray(*m_check.plan(), m_query.launch)};
  const bool isAnotherArray = !spot.array.empty() && std::exchange(m_query.array, spot.array) != spot.array;
  if (spot.thread) std::tie(m_query.block, m_query.thread) = std::pair(spot.thread->block, spot.thread->thread);
  if (isAnotherArray || spot.element || spot.line != 0) m_element = spot.element;
  if (spot.line != 0 || spot.element) m_line = spot.line;
  m_userChose = true;
  m_leads = m_choseSide = false;
  m_seeksToucher = spot.element && !spot.thread;
  if (m_seeksToucher) requestReplay();
  findToucher();
  followChange();
}

void MemoryView::findToucher() {
  if (!m_seeksToucher || !m_replay.hasMapFor(m_query) || !m_replay.map()->log) return;
  m_seeksToucher = false;
  const engine::AccessLog& log = *m_replay.map()->log;
  const int64_t element = m_element.value_or(0);
  const engine::LoggedArray* array = log.findArray(m_query.array);
  if (array == nullptr || std::cmp_greater_equal(element, experiment::elementCount(array->shape))) return;
  const engine::Touch touch = log.writers.at(element) ? log.writers.at(element) : log.readers.at(element);
  if (!touch || touch.line >= log.lines.size()) return;
  m_query.block = touch.thread() / volume(log.block);
  m_query.thread = touch.thread() % volume(log.block);
  m_selection.point({log.lines[touch.line].file, log.lines[touch.line].line,
                     SpotThread{log.grid, log.block, m_query.block, m_query.thread}, m_query.array, element, true,
                     this});
}

void MemoryView::followLine() {
  const Replay* warp = m_replay.warpOf(m_query);
  if (!isVisible() || warp == nullptr || !warp->log) return;
  const engine::AccessLog& log = *warp->log;
  const engine::SourceLine& line = m_selection.chosenLine();
  std::vector<std::string> arrays;
  for (const engine::WarpAccess& access : log.accesses)
    if (access.isActive(m_query.thread % warpSize) && log.lines[access.line].line == line.line &&
        canonicalName(log.lines[access.line].file) == line.file)
      arrays.push_back(log.arrays[access.array].name);
  if (arrays.empty()) return;
  if (std::ranges::count(arrays, m_query.array) == 0) m_query.array = arrays.back();
  m_line = line.line;
  m_element.reset();
  m_userChose = m_leads = true;
  m_choseSide = false;
  followChange();
}

void MemoryView::pointAtAccess() {
  const engine::WarpAccess* access = m_accesses->picked();
  const Replay* warp = m_replay.warpOf(m_query);
  if (access == nullptr || warp == nullptr || !warp->log) return;
  const engine::AccessLog& log = *warp->log;
  const std::vector<int64_t> own = m_accesses->pickedElements(false);
  const SpotThread thread{log.grid, log.block, m_query.block, m_query.thread};
  const bool isChosen = m_leads || (m_selection.spot().isChosen && m_selection.spot().thread == thread);
  m_selection.point({log.lines[access->line].file, log.lines[access->line].line, thread, m_query.array,
                     own.empty() ? std::nullopt : std::optional(own.front()), isChosen, this});
}

void MemoryView::showEvent(QShowEvent* event) {
  requestReplay();
  View::showEvent(event);
}

void MemoryView::followChange() {
  if (isVisible()) requestReplay();
  redrawSoon();
}

bool MemoryView::requestReplay() {
  m_replay.withdraw();
  if (!hasLaunch() || m_check.isCompiling() || m_verdict.hidesDiagnosis()) return false;
  const experiment::CheckedLaunch* launch = m_selection.launch();
  if (m_query.launch != launch->index) {
    m_query = {launch->index, likeliestArray(*m_check.plan(), launch->index)};
    m_picture = {.colouring = m_picture.colouring};
    m_element.reset();
    m_line.reset();
    m_userChose = m_choseSide = false;
  }
  followTheFirstFinding(*launch);

  if (m_replay.hasMapFor(m_query) && m_replay.map()->log) {
    const engine::AccessLog& log = *m_replay.map()->log;
    if (log.arrays.empty()) return false;
    if (log.findArray(m_query.array) == nullptr) m_query.array = log.arrays.front().name;
    m_query.block = std::min(m_query.block, volume(log.grid) - 1);
    m_query.thread = std::min<uint64_t>(m_query.thread, volume(log.block) - 1);
  }
  return m_replay.request(m_query);
}

QString MemoryView::redraw() {
  if (!hasLaunch()) return "Mend the problem below to see who touches what.";
  if (m_check.isCompiling()) return m_picture.log ? "" : "Waiting for the compiler…";
  const Replay* map = m_replay.map();
  if (!m_replay.hasMapFor(m_query)) {
    m_status->setText("Simulating…");
    return m_picture.log ? "" : "Simulating, to see which thread touches each element…";
  }
  if (!map->log) {
    m_picture.log.reset();
    if (map->run.result.status == engine::Status::Unsupported) return "There is no map. " + qt(map->run.result.message);
    return "No thread of this launch runs, so there is nothing to map. " + qt(report::headline(map->run.result)) +
           ". " + qt(map->run.result.message);
  }
  if (map->log->arrays.empty()) return "This launch reads and writes no array.";
  showMap(*map, *map->log->findArray(m_query.array));
  return {};
}

void MemoryView::showControls(const engine::AccessLog& log) {
  m_arrays->clear();
  for (const engine::LoggedArray& array : log.arrays) {
    const bool isShared = array.space == engine::LoggedArray::Space::Shared && !qt(array.name).contains("shared");
    m_arrays->addItem(qt(array.name) + (isShared ? " (shared)" : ""), qt(array.name));
  }
  m_arrays->setCurrentIndex(m_arrays->findData(qt(m_query.array)));
  m_side->setCurrentIndex(m_picture.showsWrites ? 0 : 1);
  m_colouring->setCurrentIndex(static_cast<int>(m_picture.colouring));
  const ElementLayout layout = layoutOf(m_picture.array);
  m_slice->setVisible(layout.slices > 1);
  showValue(m_slice, m_picture.slice, layout.slices);
  showValue(m_block, m_query.block, volume(log.grid));
  showValue(m_thread, m_query.thread, volume(log.block));

  const Replay* map = m_replay.map();
  const bool isSmaller = map != nullptr && !map->run.result.smallerSize.empty();
  m_status->setText(QString("%1 %2, simulated%3%4. Chosen: %5.")
                        .arg(qt(m_picture.array.name), qt(experiment::formatShape(m_picture.array.shape)),
                             isSmaller ? " at a smaller size" : "", log.isCutShort ? " until the time ran out" : "",
                             nameOfThread(log, m_query.block, m_query.thread)));
}

void MemoryView::showMap(const Replay& map, const engine::LoggedArray& array) {
  const engine::AccessLog& log = *map.log;
  if (array.name != m_picture.array.name || array.space != m_picture.array.space) {
    // One block in one colour would say nothing.
    const bool isOneBlock = array.space != engine::LoggedArray::Space::Global || volume(log.grid) == 1;
    m_picture.colouring = isOneBlock ? MemoryPicture::Colouring::Warp : MemoryPicture::Colouring::Block;
  }
  m_picture.log = map.log;
  m_picture.array = array;
  if (!m_choseSide) m_picture.showsWrites = !log.writers.groups.empty() || log.readers.groups.empty();

  const ElementLayout layout = layoutOf(array);
  const bool showsFinding = m_picture.finding && m_picture.finding->buffer == array.name;
  if (m_zoomsNext && m_element) m_picture.slice = *m_element / (layout.rows * layout.columns);
  m_picture.slice = std::clamp<int64_t>(m_picture.slice, 0, layout.slices - 1);

  const Replay* warp = m_replay.warpOf(m_query);
  const std::shared_ptr<const engine::AccessLog> accesses = warp != nullptr ? warp->log : nullptr;
  m_accesses->display(accesses, m_query, m_element, m_line);
  if (const engine::WarpAccess* picked = m_accesses->picked();
      picked != nullptr && m_line > 0 && !m_choseSide && !showsFinding)
    m_picture.showsWrites = picked->writes;
  m_picture.chosenElements =
      accesses ? elementsOfThread(*accesses, m_query, m_picture.showsWrites) : std::vector<int64_t>{};
  m_picture.warpElements = m_accesses->pickedElements(true);
  pointAtAccess();
  MemoryPicture shown = m_picture;
  if (!showsFinding) shown.finding.reset();
  Chart chart = memoryChart(shown);
  chart.subject = qt(m_documents.current()->file().path.string() + array.name + experiment::formatShape(array.shape));
  m_map->setChart(std::move(chart));
  showControls(log);
  if (std::exchange(m_zoomsNext, false)) zoomToFinding();
}

void MemoryView::zoomToFinding() {
  const Chart& chart = m_map->chart();
  const ElementLayout layout = layoutOf(m_picture.array);
  const bool isOfOneElement = m_picture.finding && m_picture.finding->thread && !chart.callouts.isEmpty();
  if (!isOfOneElement || layout.rows * layout.columns <= mostShownWhole) return m_map->resetZoom();
  const auto columns = static_cast<double>(layout.columns);
  const double wide = std::min(columns, 48.0);
  const double left = std::clamp(chart.callouts[0].x - (wide / 2), 0.0, columns - wide);
  const double top = std::max(chart.callouts[0].y - 9, static_cast<double>(chart.raster.value().firstRow) - 1);
  m_map->zoomTo(QRectF(std::floor(left) - 0.5, top - 0.5, wide, 16));
}

}  // namespace launchlab
