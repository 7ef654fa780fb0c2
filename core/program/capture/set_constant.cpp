#include "core/program/capture/set_constant.h"

#include <algorithm>

#include "core/experiment/contents.h"
#include "core/experiment/draft/draft.h"
#include "core/program/capture/source_constants.h"
#include "core/program/capture/source_texts.h"
#include "core/program/capture/source_variables.h"

namespace launchlab::program {
namespace {
using namespace capture;

struct FoundConstant {
  std::shared_ptr<const SourceUnit> unit;
  size_t word = 0;
  Span value;
  bool isReal = false;
};

void addConstantsNamed(std::vector<FoundConstant>& found, const std::shared_ptr<const SourceUnit>& unit,
                       const std::string& name) {
  const auto add = [&](size_t word, const Span& value, bool isReal) {
    const auto isTheSame = [&](const FoundConstant& other) {
      return other.value.exists() && value.exists() && other.value.begin == value.begin &&
             other.unit->pathOf(other.value.file) == unit->pathOf(value.file);
    };
    if (std::ranges::none_of(found, isTheSame)) found.push_back({unit, word, value, isReal});
  };
  if (const std::optional<Term> macro = findMacro(*unit, name)) add(macro->word, macro->operands[0].span, false);
  for (size_t at = 0; at < unit->size(); ++at) {
    const auto variable = unit->text(at) == name ? declaredAt(*unit, at) : std::nullopt;
    if (!variable || variable->isParameter || variable->initializer.empty() || unit->deviceCodeAt(at) != nullptr ||
        variable->type == Variable::Type::Other || variable->type == Variable::Type::Dim3)
      continue;
    add(at, unit->spanOf(variable->initializer), variable->type == Variable::Type::Real);
  }
}

bool dividesAGrid(const FoundConstant& constant, const std::string& name) {
  return std::ranges::any_of(constant.unit->launches(), [&](const LaunchSyntax& syntax) {
    return readLaunch(constant.unit, syntax).dividesGridBy({.kind = Term::Kind::Reference, .text = name});
  });
}

}  // namespace

std::optional<SetConstant> setHostConstant(ProgramSources& sources, const std::string& name, experiment::Scalar value) {
  std::vector<FoundConstant> found;
  for (const std::filesystem::path& file : sources.files)
    if (experiment::isSourceFile(file)) addConstantsNamed(found, std::make_shared<SourceUnit>(sources, file), name);
  if (found.size() != 1 || !found[0].value.exists()) return std::nullopt;
  const FoundConstant& constant = found[0];
  const std::optional<int64_t> whole = experiment::wholeNumber(value);
  const Reach reach = reachOf(*constant.unit, constant.word, nullptr);
  if (!reach.host || dividesAGrid(constant, name) || (!constant.isReal && !whole)) return std::nullopt;
  if (!constant.isReal) value = *whole;
  const bool isMacro = !constant.unit->macroAt(constant.word).empty();
  const std::string text = experiment::formatScalar(value);
  SourceTexts texts(sources);
  texts.apply(*constant.unit, {{constant.value, isMacro && text.starts_with('-') ? "(" + text + ")" : text}});
  sources = texts.sources();
  return SetConstant{name, value, isMacro && !constant.unit->isRigid(name), reach.deviceCode};
}

}  // namespace launchlab::program
