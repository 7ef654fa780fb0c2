#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/program/capture/launch_editor.h"

namespace launchlab::program::capture {
namespace {

constexpr std::string_view optInAttribute = "cudaFuncAttributeMaxDynamicSharedMemorySize";

/// The size in the last opt-in for this kernel that stands before the launch.
std::optional<Term> optInBefore(const WrittenLaunch& launch) {
  const SourceUnit& unit = *launch.unit;
  for (size_t at = launch.syntax->whole.first; at-- > 0;) {
    if (unit.text(at) != optInAttribute || unit.text(unit.bracketAround(at) - 1) != "cudaFuncSetAttribute") continue;
    const std::vector<Range> items = unit.itemsIn(unit.inside(unit.bracketAround(at)));
    for (size_t word = items[0].first; word < at; ++word)
      if (unit.text(word) == unit.text(launch.syntax->name)) return readTerm(unit, items.back());
  }
  return std::nullopt;
}

}  // namespace

void LaunchEditor::setShared(uint64_t bytes) {
  if (sharedNow() == bytes) return;
  const auto differs = [&](const LaunchConfig& other) { return other.shared != m_asRun.config.shared; };
  if (std::ranges::any_of(m_asRun.others, differs))
    throw InputError("That line launches with several shared sizes, and one would replace them all.");
  const std::vector<Range>& configuration = m_launch.syntax->configuration;
  const Term& place = *placeOfValue(m_launch.shared);
  const Span span = configuration.size() > 2 ? place.span : m_launch.unit->spanOf(configuration[1]);
  requireReplaceable(place, span);
  if (configuration.size() > 2)
    apply({{span, std::to_string(bytes)}});
  else
    apply({{{span.file, span.end, span.end}, fmt::format(", {}", bytes)}});
  if (sharedNow() != bytes) throw InputError("What the shared size is made from cannot be told.");
}

bool LaunchEditor::optsIn(uint64_t bytes) const {
  const std::optional<Term> now = optInBefore(m_launch);
  const std::optional<Term> before = optInBefore(m_asRun.written);
  const bool isAsItRan = now ? before && formulaOf(*now) == formulaOf(*before) : !before;
  if (isAsItRan && !m_asRun.config.optIn) return false;
  if (now && formulaOf(*now) == formulaOf(m_launch.shared)) return true;
  if (const auto limit = now ? valueOf(*now, m_asRun.known) : std::nullopt)
    return *limit >= static_cast<int64_t>(bytes);
  return isAsItRan && bytes <= m_asRun.config.shared;
}

void LaunchEditor::optIn(uint64_t bytes) {
  const SourceUnit& unit = *m_launch.unit;
  const LaunchSyntax& syntax = *m_launch.syntax;
  const Span statement = unit.spanOf({syntax.whole.first, syntax.whole.end + 1});
  const std::string_view before = unit.text(syntax.whole.first - 1);
  if (!statement.exists() || !unit.spanOf(syntax.kernel).exists() || unit.text(syntax.whole.end) != ";" ||
      !isOneOf(before, {";", "{", "}", ")", "else", ":"}))
    throw InputError("The launch is not a statement of its own, so the opt-in cannot be put before it.");
  const auto kernels = unit.functionsNamed(unit.text(syntax.name));
  const bool deducesArguments =
      contains(m_asRun.kernel, "<") && syntax.kernel.end == syntax.name + 1 && !kernels.empty();
  if (kernels.size() > 1 || (deducesArguments && (!m_asRun.others.empty() || contains(m_asRun.kernel, "anonymous"))))
    throw InputError("Several kernels have that name, and the opt-in must say which.");
  const std::string kernel = deducesArguments ? m_asRun.kernel : unit.bytesOf(unit.spanOf(syntax.kernel));
  std::string size = unit.bytesOf(unit.spanOf(syntax.configuration.size() < 3 ? Range{} : syntax.configuration[2]));
  if (size.empty() || contains(size, "\n") || mayHaveEffects(m_launch.shared)) size = std::to_string(bytes);
  const std::string call = fmt::format("cudaFuncSetAttribute({}, {}, {});",
                                       replacedAll(replacedAll(kernel, "\n", " "), "\r", ""), optInAttribute, size);
  const Span start{statement.file, statement.begin, statement.begin};
  if (before == ")" || before == "else")
    apply({{start, "{ " + call + " "}, {{statement.file, statement.end, statement.end}, " }"}});
  else
    apply({{start, call + std::string(SourceTexts::lineBreak)}});
}

}  // namespace launchlab::program::capture
