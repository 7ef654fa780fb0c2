#include "ui/views/host/host_view.h"

#include "ui/text.h"
#include "ui/views/host/host_pictures.h"

namespace launchlab {
namespace {

struct HostScene {
  report::HostSteps host;
  std::optional<experiment::BufferPlan> buffer;
  /// Filled only when they do not fit.
  std::vector<experiment::BufferPlan> allocations;
  uint64_t memoryBytes = 0;
  bool copyIsTheCause = false;
};

void drawHostScene(Drawing& drawing, const HostScene& scene) {
  const auto append = [&](bool isTheCause, const auto& draw) {
    Drawing part = drawing.blank();
    draw(part);
    if (isTheCause) part.pointAt({0, 0, drawing.room().width(), part.bottom()});
    drawing.place(part, drawing.bottom() + drawing.line());
  };
  drawStrip(drawing, scene.host);
  if (!scene.allocations.empty())
    append(true, [&](Drawing& part) { drawAllocations(part, scene.allocations, scene.memoryBytes); });
  if (scene.buffer) append(scene.copyIsTheCause, [&](Drawing& part) { drawCopy(part, *scene.buffer); });
}

}  // namespace

HostView::HostView(const Subject& subject) : View(subject) {
  markTelling();
  layOut(m_chooser, makeRow({makeLabel("Buffer"), {m_buffers, 1}}), {3, 0, 0, 0});
  content()->setSpacing(3);
  addCells(content(), {{m_picture, 1}, m_chooser});

  connect(m_buffers, &QComboBox::activated, this, [this] {
    m_buffer = m_buffers->currentData().toString().toStdString();
    redrawSoon();
  });
  const auto follow = [this](std::optional<Finding> finding) {
    m_finding = std::move(finding);
    m_named.clear();
    redrawSoon();
  };
  connect(&m_selection, &Selection::findingChosen, this, follow);
  connect(&m_documents, &Documents::opened, this, [follow] { follow(std::nullopt); });
  redrawOn(m_verdict, &CurrentVerdict::changed);
  redrawOn(m_selection, &Selection::launchChosen);
}

const Finding* HostView::findingToShow(const engine::Result& result) const {
  const Finding* first = nullptr;
  for (const Finding& finding : result.findings) {
    if (!report::isProgramsMistake(finding)) continue;
    if (m_finding && std::tie(finding.kind, finding.buffer, finding.launch) ==
                         std::tie(m_finding->kind, m_finding->buffer, m_finding->launch))
      return &finding;
    if (first == nullptr) first = &finding;
  }
  return first;
}

const experiment::BufferPlan* HostView::chosenBuffer(const experiment::Plan& plan, const Finding* finding) {
  m_chooser->setVisible(!plan.buffers.empty());
  if (plan.buffers.empty()) return nullptr;
  if (finding != nullptr && plan.findBuffer(finding->buffer) != nullptr && finding->buffer != m_named)
    m_buffer = m_named = finding->buffer;
  if (plan.findBuffer(m_buffer) == nullptr) m_buffer = plan.buffers.front().name;
  Choices choices;
  for (const experiment::BufferPlan& buffer : plan.buffers)
    choices.emplace_back(
        qt(buffer.name + " " + experiment::formatShape(buffer.shape) + ", " + formatBytes(buffer.bytes())),
        qt(buffer.name));
  offer(m_buffers, choices, qt(m_buffer));
  return plan.findBuffer(m_buffer);
}

QString HostView::redraw() {
  if (!m_check.plan() || m_check.prediction().status == engine::Status::Invalid)
    return "Mend the mistake named below, and the host's steps are drawn here.";
  const experiment::Plan& plan = *m_check.plan();
  // A run that was stopped or could not start says nothing about the program.
  const engine::Result& result =
      m_verdict.ofExperiment().status > engine::Status::Stopped ? m_verdict.ofExperiment() : m_check.prediction();
  const Finding* finding = findingToShow(result);
  HostScene scene{report::hostStepsOf(plan, result, finding)};
  if (const experiment::BufferPlan* buffer = chosenBuffer(plan, finding)) scene.buffer = *buffer;
  const FindingKind kind = finding != nullptr ? finding->kind : FindingKind::None;
  scene.copyIsTheCause = isOfHostMemory(kind) && kind != FindingKind::DeviceMemory;
  if (kind == FindingKind::DeviceMemory) {
    scene.allocations = plan.buffers;
    scene.memoryBytes = m_check.setup().device.memoryBytes;
  }
  m_picture->display([scene = std::move(scene)](Drawing& drawing) { drawHostScene(drawing, scene); });
  return {};
}

}  // namespace launchlab
