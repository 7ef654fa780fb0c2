#include "core/program/capture/written_launch.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/data/array.h"
#include "core/experiment/draft/draft.h"

namespace launchlab::program::capture {
namespace {

/// Numbers alone cannot be misread.
bool isContradicted(const Term& term, uint64_t real) {
  return term.kind == Term::Kind::Number && static_cast<uint64_t>(term.number) != real;
}

bool isContradicted(const WrittenLaunch& written, const LaunchConfig& config) {
  for (size_t axis = 0; axis < 3; ++axis)
    if (isContradicted(written.grid[axis], config.grid[axis]) ||
        isContradicted(written.block[axis], config.block[axis]))
      return true;
  return isContradicted(written.shared, config.shared);
}

std::vector<WrittenLaunch> launchesLike(const ProgramLaunch& launch, const std::shared_ptr<const SourceUnit>& unit) {
  const std::string file = launch.place.file.empty() ? "" : canonicalName(launch.place.file);
  std::vector<WrittenLaunch> named;
  std::vector<WrittenLaunch> throughPointers;
  for (const LaunchSyntax& syntax : unit->launches()) {
    if (!file.empty() && !unit->isOnLine(syntax.whole, file, launch.place.line)) continue;
    const bool isNamed = unit->text(syntax.name) == plainNameOf(launch.kernel);
    if (!isNamed && (file.empty() || !unit->functionsNamed(unit->text(syntax.name)).empty())) continue;
    WrittenLaunch written = readLaunch(unit, syntax);
    if (!isContradicted(written, launch.config)) (isNamed ? named : throughPointers).push_back(std::move(written));
  }
  return named.empty() ? throughPointers : named;
}

/// The outermost parts that have no value, but for those that divide, which may follow the block.
void addUnsettled(std::set<std::string>& names, const Term& term, const KnownValues& known) {
  if (valueOf(term, known)) return;
  if (term.kind == Term::Kind::Unknown || (term.isReference() && !anyPart(term, &Term::divides))) {
    names.insert(term.text);
    return;
  }
  for (const Term& operand : term.operands) addUnsettled(names, operand, known);
}

/// Gives a term's one unsettled part the first of the candidates with which it comes to `real`.
void solve(KnownValues& known, const Term& term, uint64_t real, const std::vector<int64_t>& candidates) {
  std::set<std::string> names;
  addUnsettled(names, term, known);
  if (names.size() != 1) return;
  for (const int64_t candidate : candidates) {
    known[*names.begin()] = candidate;
    if (valueOf(term, known) == static_cast<int64_t>(real)) return;
  }
  known.erase(*names.begin());
}

void learn(KnownValues& known, const Term& term, int64_t value) {
  for (const Term* part = &term; !valueOf(*part, {}) && part->kind != Term::Kind::Operation;
       part = part->operands.data()) {
    known[part->text] = value;
    if (!part->isReference()) return;
  }
}

}  // namespace

bool WrittenLaunch::dividesGridBy(const Term& reference) const {
  const auto isIt = [&](const Term& part) { return part.isReference() && part.text == reference.text; };
  return std::ranges::any_of(grid, [&](const Term& axis) {
    return anyPart(axis, [&](const Term& part) { return part.divides() && anyPart(part.operands[1], isIt); });
  });
}

WrittenLaunch readLaunch(std::shared_ptr<const SourceUnit> unit, const LaunchSyntax& syntax) {
  WrittenLaunch written{std::move(unit), &syntax};
  const SourceUnit& source = *written.unit;
  for (size_t axis = 0; axis < 3; ++axis) {
    written.grid[axis] = readAxis(source, syntax.configuration[0], axis);
    written.block[axis] = readAxis(source, syntax.configuration[1], axis);
  }
  written.shared = syntax.configuration.size() > 2 ? readTerm(source, syntax.configuration[2]) : numberTerm(0);
  for (const Range& argument : syntax.arguments) written.arguments.push_back(readTerm(source, argument));
  for (const Range& argument : source.itemsIn({syntax.name + 2, syntax.kernel.end - 1}))
    written.templateArguments.push_back(readTerm(source, argument));
  return written;
}

std::optional<WrittenLaunch> findLaunch(const ProgramSources& sources, const ProgramLaunch& launch) {
  for (const std::filesystem::path& file : sources.files) {
    if (!experiment::isSourceFile(file)) continue;
    try {
      std::vector<WrittenLaunch> found = launchesLike(launch, std::make_shared<SourceUnit>(sources, file));
      if (!found.empty()) return found.size() == 1 ? std::optional(std::move(found[0])) : std::nullopt;
    } catch (const InputError&) {
      continue;  // another source may have it
    }
  }
  return std::nullopt;
}

std::string withoutUnnamedScopes(const std::string& name) { return replacedAll(name, "(anonymous namespace)::", ""); }

std::string plainNameOf(const std::string& kernel) {
  std::string name = withoutUnnamedScopes(kernel);
  name.erase(std::min(name.find_first_of("<("), name.size()));
  return name.substr(name.rfind(':') + 1);
}

std::vector<std::optional<int64_t>> integerArguments(const cuda::Launch& launch) {
  std::vector<std::optional<int64_t>> values;
  if (!launch.arguments || !launch.code || !launch.code->kernels.contains(launch.kernel)) return values;
  const std::vector<cuda::KernelParameter>& parameters = launch.code->kernels.at(launch.kernel).parameters;
  for (size_t i = 0; i < std::min(parameters.size(), launch.arguments->size()); ++i) {
    const std::optional<ElementType>& type = parameters[i].element;
    const std::string& bytes = (*launch.arguments)[i];
    std::optional<int64_t>& value = values.emplace_back();
    if (parameters[i].kind != cuda::KernelParameter::Kind::Arithmetic || !type || isFloat(*type) ||
        bytes.size() != sizeOf(*type))
      continue;
    experiment::Array cell(*type, {1});
    std::ranges::copy(bytes, cell.bytes().begin());
    if (experiment::fits(cell.at(0), ElementType::Int64)) value = static_cast<int64_t>(cell.at(0));
  }
  return values;
}

KnownValues valuesShownBy(const cuda::Launch& launch, const WrittenLaunch& written) {
  constexpr size_t mostSizes = 16;
  constexpr int64_t largestElement = 1024;
  KnownValues known;
  std::vector<int64_t> sizes;
  const std::vector<std::optional<int64_t>> values = integerArguments(launch);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] && values.size() == written.arguments.size()) learn(known, written.arguments[i], *values[i]);
    if (values[i] > 1 && values[i] <= INT32_MAX && sizes.size() < mostSizes) sizes.push_back(*values[i]);
  }
  for (size_t i = 0, count = sizes.size(); i < count; ++i)
    for (size_t j = 0; j <= i; ++j) sizes.push_back(sizes[i] * sizes[j]);
  const LaunchConfig& config = launch.config;
  for (size_t axis = 0; axis < 3; ++axis) learn(known, written.block[axis], static_cast<int64_t>(config.block[axis]));
  for (size_t axis = 0; axis < 3; ++axis) {
    std::vector<int64_t> candidates = sizes;
    // Failing those, a size for which the grid has no thread to spare.
    for (const uint64_t size : {config.grid[axis], saturatingMultiply(config.grid[axis], config.block[axis])})
      candidates.push_back(static_cast<int64_t>(std::min<uint64_t>(size, INT64_MAX)));
    solve(known, written.grid[axis], config.grid[axis], candidates);
  }
  std::vector<int64_t> factors{static_cast<int64_t>(config.shared)};
  for (int64_t bytes = 1; bytes <= largestElement; ++bytes) factors.push_back(bytes);
  solve(known, written.shared, config.shared, factors);
  return known;
}

}  // namespace launchlab::program::capture
