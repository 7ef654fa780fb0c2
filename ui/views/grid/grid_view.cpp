#include "ui/views/grid/grid_view.h"

#include "core/base/text.h"
#include "core/cuda/launch/rules.h"
#include "ui/text.h"
#include "ui/views/grid/grid_scene.h"

namespace launchlab {
namespace {

std::array<std::string, 3> formulasOf(const experiment::Axes& axes) {
  std::array<std::string, 3> texts;
  for (size_t axis = 0; axis < 3; ++axis)
    if (!axes.at(axis).literal) texts.at(axis) = axes.at(axis).text();
  return texts;
}

}  // namespace

GridView::GridView(const Subject& subject) : View(subject) {
  markTelling();
  layOut(m_choosers, makeRow({makeLabel("Over"), {m_buffers, 1}, makeLabel("assuming"), {m_mappings, 1}}),
         {3, 0, 0, 0});
  content()->setSpacing(3);
  addCells(content(), {m_choosers, {m_picture, 1}});

  connect(m_buffers, &QComboBox::activated, this, [this] {
    m_buffer = m_buffers->currentData().toString().toStdString();
    m_mapping.reset();
    redrawSoon();
  });
  connect(m_mappings, &QComboBox::activated, this, [this] {
    m_mapping = static_cast<report::Mapping>(m_mappings->currentData().toInt());
    redrawSoon();
  });
  connect(&m_documents, &Documents::opened, this, [this] { m_filledFor.clear(); });
  redrawOn(m_check, &LiveCheck::checked);
  redrawOn(m_selection, &Selection::launchChosen);
}

std::optional<report::Coverage> GridView::chosenCoverage(const experiment::Plan& plan,
                                                         const experiment::CheckedLaunch& launch) {
  const experiment::LaunchPlan& planned = *plan.findLaunch(launch.index);
  const std::vector<std::string> names = planned.buffers();
  const std::string subject = std::to_string(launch.index) + launch.kernel + joined(names, " ");
  if (std::exchange(m_filledFor, subject) != subject) {
    const std::optional<report::Coverage> guess = report::likeliestCoverage(plan, planned, launch.config);
    m_buffer = guess ? guess->buffer : "";
    m_mapping.reset();
  }
  const experiment::BufferPlan* buffer = plan.findBuffer(m_buffer);
  m_choosers->setVisible(buffer != nullptr);
  if (buffer == nullptr) return std::nullopt;
  const std::vector<report::Mapping> mappings = report::mappingsFor(*buffer);
  if (!m_mapping || std::count(mappings.begin(), mappings.end(), *m_mapping) == 0)
    m_mapping = report::likeliestCoverage(*buffer, launch.config).mapping;

  Choices buffers;
  for (const std::string& name : names)
    buffers.emplace_back(qt(name + " " + experiment::formatShape(plan.findBuffer(name)->shape)), qt(name));
  offer(m_buffers, buffers, qt(m_buffer));
  Choices assumptions;
  for (const report::Mapping mapping : mappings)
    assumptions.emplace_back(report::nameOf(mapping), static_cast<int>(mapping));
  offer(m_mappings, assumptions, static_cast<int>(*m_mapping));
  return report::coverageOf(*buffer, launch.config, *m_mapping);
}

const report::SharedParts& GridView::staticArrays(const std::string& kernel) {
  if (std::exchange(m_program, m_check.program()) != m_check.program()) m_arrays.clear();
  const auto [entry, isNew] = m_arrays.try_emplace(kernel);
  if (isNew && m_program && m_program->kernels.contains(kernel))
    if (const cuda::Kernel& compiled = m_program->kernels.at(kernel); compiled.facts.staticShared != 0)
      entry->second = report::staticSharedArrays(m_program->ptx, compiled.symbol);
  return entry->second;
}

QString GridView::redraw() {
  const experiment::CheckedLaunch* launch = m_selection.launch();
  if (launch == nullptr || !m_check.plan() || !m_check.experiment())
    return "Mend the mistake named below, and the launch is drawn here.";
  GridScene scene{m_check.setup().device, launch->config, launch->facts};
  scene.broken = cuda::brokenRules(scene.launch());
  scene.coverage = chosenCoverage(*m_check.plan(), *launch);
  scene.shared = report::sharedPartsOf(
      scene.launch(), staticArrays(launch->kernel),
      report::dynamicSharedTerms(*m_check.experiment(), *m_check.plan(), launch->index, scene.launch()));
  const experiment::LaunchSpec& written = m_check.experiment()->launches.at(launch->index);
  scene.gridFormulas = formulasOf(written.grid);
  scene.blockFormulas = formulasOf(written.block);
  m_picture->display([scene = std::move(scene)](Drawing& drawing) { drawGridScene(drawing, scene); });
  return {};
}

}  // namespace launchlab
