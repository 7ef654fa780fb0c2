#include "ui/views/host/host_view.h"

#include <QVBoxLayout>

#include "ui/text.h"
#include "ui/views/host/host_pictures.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/drawing_pane.h"
#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

struct HostScene {
  HostSteps host;
  std::optional<BufferPlan> buffer;
  /// Filled only when they do not fit.
  std::vector<BufferPlan> allocations;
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

HostView::HostView(Workbench& bench)
    : View(bench),
      m_chooser(new QWidget),
      m_buffers(makeChooser("Buffer to scale", "The buffer whose host array, copy and device memory are drawn")),
      m_picture(new DrawingPane("Picture of the host's steps")) {
  markTelling();
  auto* row = new QHBoxLayout(m_chooser);
  row->setContentsMargins(3, 0, 0, 0);
  row->addWidget(makeLabel("Buffer"));
  row->addWidget(m_buffers, 1);
  content()->setSpacing(3);
  content()->addWidget(m_picture, 1);
  content()->addWidget(m_chooser);

  connect(m_buffers, &QComboBox::activated, this, [this] {
    m_buffer = m_buffers->currentData().toString().toStdString();
    redrawSoon();
  });
  const auto follow = [this](std::optional<Finding> finding) {
    m_finding = std::move(finding);
    m_named.clear();
    redrawSoon();
  };
  connect(&bench, &Workbench::findingChosen, this, follow);
  connect(&bench, &Workbench::opened, this, [follow] { follow(std::nullopt); });
}

const Finding* HostView::findingToShow(const Result& result) const {
  const Finding* first = nullptr;
  for (const Finding& finding : result.findings) {
    if (!isProgramsMistake(finding)) continue;
    if (m_finding && std::tie(finding.kind, finding.buffer, finding.launch) ==
                         std::tie(m_finding->kind, m_finding->buffer, m_finding->launch))
      return &finding;
    if (first == nullptr) first = &finding;
  }
  return first;
}

const BufferPlan* HostView::chosenBuffer(const Plan& plan, const Finding* finding) {
  m_chooser->setVisible(!plan.buffers.empty());
  if (plan.buffers.empty()) return nullptr;
  if (finding != nullptr && plan.findBuffer(finding->buffer) != nullptr && finding->buffer != m_named)
    m_buffer = m_named = finding->buffer;
  if (plan.findBuffer(m_buffer) == nullptr) m_buffer = plan.buffers.front().name;
  Choices choices;
  for (const BufferPlan& buffer : plan.buffers)
    choices.emplace_back(qt(buffer.name + " " + formatShape(buffer.shape) + ", " + formatBytes(buffer.bytes())),
                         qt(buffer.name));
  offer(m_buffers, choices, qt(m_buffer));
  return plan.findBuffer(m_buffer);
}

QString HostView::redraw() {
  const Judgement& judgement = bench().judgement();
  if (!judgement.plan || judgement.prediction.status == Status::Invalid)
    return "Mend the mistake named below, and the host's steps are drawn here.";
  const Plan& plan = *judgement.plan;
  // A run that was stopped or could not start says nothing about the program.
  const Result& result = bench().verdict().status > Status::Stopped ? bench().verdict() : judgement.prediction;
  const Finding* finding = findingToShow(result);
  HostScene scene{hostStepsOf(plan, result, finding)};
  if (const BufferPlan* buffer = chosenBuffer(plan, finding)) scene.buffer = *buffer;
  const FindingKind kind = finding != nullptr ? finding->kind : FindingKind::None;
  scene.copyIsTheCause = isOfHostMemory(kind) && kind != FindingKind::DeviceMemory;
  if (kind == FindingKind::DeviceMemory) {
    scene.allocations = plan.buffers;
    scene.memoryBytes = bench().device().memoryBytes;
  }
  m_picture->display([scene = std::move(scene)](Drawing& drawing) { drawHostScene(drawing, scene); });
  return {};
}

}  // namespace launchlab
