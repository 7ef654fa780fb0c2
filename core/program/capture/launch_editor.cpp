#include "core/program/capture/launch_editor.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/capture/source_constants.h"
#include "core/program/capture/source_variables.h"

namespace launchlab::program::capture {
namespace {

std::vector<const LaunchSyntax*> launchesNamed(const SourceUnit& unit, std::string_view name) {
  std::vector<const LaunchSyntax*> found;
  for (const LaunchSyntax& launch : unit.launches())
    if (unit.text(launch.name) == name) found.push_back(&launch);
  return found;
}

}  // namespace

LaunchAsRun::LaunchAsRun(ProgramSources itsSources, const DeviceRecord& record, const ProgramLaunch& launch,
                         WrittenLaunch found)
    : sources(std::move(itsSources)),
      written(std::move(found)),
      known(valuesShownBy(launch, written)),
      kernel(launch.kernel),
      config(launch.config),
      integers(integerArguments(launch)) {
  for (const ProgramLaunch& other : record.launches)
    if (&other != &launch && other.place.file == launch.place.file && other.place.line == launch.place.line &&
        plainNameOf(other.kernel) == plainNameOf(kernel))
      others.push_back(other.config);
}

LaunchEditor::LaunchEditor(const LaunchAsRun& asRun, const experiment::UnsavedFiles& now)
    : m_asRun(asRun), m_texts({asRun.sources.files, asRun.sources.includeFolders, asRun.sources.options, now}) {
  read();
}

void LaunchEditor::read() {
  const SourceUnit& old = *m_asRun.written.unit;
  const std::string_view name = old.text(m_asRun.written.syntax->name);
  const auto unit = std::make_shared<SourceUnit>(m_texts.sources(), old.pathOf(0));
  const std::vector<const LaunchSyntax*> before = launchesNamed(old, name);
  const std::vector<const LaunchSyntax*> now = launchesNamed(*unit, name);
  if (now.size() != before.size())
    throw InputError(fmt::format("The launches of {} have changed since the program ran. Run it again.", name));
  m_launch = readLaunch(unit, *now[std::ranges::find(before, m_asRun.written.syntax) - before.begin()]);
}

void LaunchEditor::apply(const std::vector<Splice>& splices) {
  m_texts.apply(*m_launch.unit, splices);
  read();
}

std::optional<uint64_t> LaunchEditor::valueNow(const Term& now, const Term& before, uint64_t ran) const {
  if (formulaOf(now) == formulaOf(before)) return ran;
  // A reading that did not give what ran has missed something, and is good only for plain numbers.
  const bool wasUnderstood = valueOf(before, m_asRun.known) == static_cast<int64_t>(ran);
  if (!wasUnderstood && anyPart(now, &Term::isReference)) return std::nullopt;
  return valueOf(now, m_asRun.known);
}

std::optional<uint64_t> LaunchEditor::sizeNow(Part part, size_t axis) const {
  return part == Part::Grid ? valueNow(m_launch.grid[axis], m_asRun.written.grid[axis], m_asRun.config.grid[axis])
                            : valueNow(m_launch.block[axis], m_asRun.written.block[axis], m_asRun.config.block[axis]);
}

std::optional<uint64_t> LaunchEditor::sharedNow() const {
  return valueNow(m_launch.shared, m_asRun.written.shared, m_asRun.config.shared);
}

void LaunchEditor::setConstants(const experiment::Parameters& parameters) {
  for (const auto& [name, scalar] : parameters) {
    const auto* value = std::get_if<int64_t>(&scalar);
    if (value == nullptr) continue;
    if (const std::optional<Term> constant = constantOfKernel(m_launch, name)) {
      m_settled.insert(name);
      if (valueOf(*constant, {}) == *value) continue;
      if (!constant->operands[0].span.exists())
        throw InputError(fmt::format("{} is not defined at one place in the source.", name));
      apply({{constant->operands[0].span, std::to_string(*value)}});
      continue;
    }
    const std::vector<Term>& arguments = m_launch.arguments;
    for (size_t i = 0; i < std::min(arguments.size(), m_asRun.integers.size()); ++i)
      if (arguments[i].text == name && m_asRun.integers[i] != *value && !m_launch.dividesGridBy(arguments[i]))
        throw InputError(fmt::format("The argument {} is not the program's own, and only a launch is edited.", name));
  }
}

void LaunchEditor::configure(const LaunchConfig& wanted) {
  const LaunchConfig& ran = m_asRun.config;
  if (wanted.cluster != ran.cluster || wanted.cooperative != ran.cooperative || wanted.carveout != ran.carveout ||
      wanted.nonPortableCluster != ran.nonPortableCluster)
    throw InputError("Only the grid, the block, the shared size and its opt-in are edited in the source.");
  Dim3 before{};
  for (size_t axis = 0; axis < 3; ++axis) {
    before[axis] = sizeNow(Part::Block, axis).value_or(ran.block[axis]);
    if (const Term& term = m_launch.block[axis]; term.kind != Term::Kind::Number)
      m_blockNames[axis] = m_launch.unit->bytesOf(term.span);
  }
  setBlock(wanted.block);
  setGrid(wanted, before);
  setShared(wanted.shared);
  if (wanted.optIn && !optsIn(wanted.shared)) optIn(wanted.shared);
  for (size_t axis = 0; axis < 3; ++axis)
    if (sizeNow(Part::Block, axis) != wanted.block[axis] || sizeNow(Part::Grid, axis) != wanted.grid[axis])
      throw InputError("The grid and the block are written so that one cannot be changed without the other.");
}

std::optional<LaunchConfig> LaunchEditor::followBlock(const Dim3& block) {
  const LaunchConfig& ran = m_asRun.config;
  LaunchConfig config = ran;
  config.block = block;
  setBlock(block);
  for (size_t axis = 0; axis < 3; ++axis) {
    if (block[axis] == ran.block[axis]) continue;
    const Term& grid = m_asRun.written.grid[axis];
    const auto isOldBlock = [&](const Term& term) {
      return valueOf(term, m_asRun.known) == static_cast<int64_t>(ran.block[axis]);
    };
    if (block[axis] == 0 || valueOf(grid, m_asRun.known) != static_cast<int64_t>(ran.grid[axis])) return std::nullopt;
    if (const auto division = asRoundedUp(meaningOf(grid), m_asRun.known); division && isOldBlock(*division->divisor)) {
      int64_t size = 0;
      for (const auto& [sign, summand] : division->dividend)
        size += sign * valueOf(*summand, m_asRun.known).value_or(0);
      config.grid[axis] = ceilDiv(std::max<int64_t>(size, 0), block[axis]);
    } else if (formulaOf(m_launch.grid[axis]) != formulaOf(grid)) {
      config.grid[axis] = sizeNow(Part::Grid, axis).value_or(0);
    } else {
      return std::nullopt;
    }
  }
  config.shared = sharedNow().value_or(ran.shared);
  return volume(config.grid) != 0 ? std::optional(config) : std::nullopt;
}

Fix LaunchEditor::shrinkTile(uint64_t mostThreads) {
  const std::vector<const Term*> parts = partsOf(m_launch.block[0]);
  const auto tile = std::ranges::find_if(parts, [&](const Term* part) {
    return part->isReference() && constantOfKernel(m_launch, part->text).has_value();
  });
  if (tile == parts.end()) throw InputError("The block is not made from a constant of the kernel.");
  const std::string name = (*tile)->text;
  for (int64_t value = valueOf(**tile, {}).value_or(0); value > 1;) {
    value = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(value - 1)));
    setConstants({{name, value}});
    LaunchConfig config = m_asRun.config;
    for (size_t axis = 0; axis < 3; ++axis) {
      config.block[axis] = sizeNow(Part::Block, axis).value_or(0);
      config.grid[axis] = sizeNow(Part::Grid, axis).value_or(0);
    }
    config.shared = sharedNow().value_or(config.shared);
    if (volume(config.grid) != 0 && volume(config.block) != 0 && volume(config.block) <= mostThreads)
      return {.label = fmt::format("Set {} to {}", name, withCommas(value)),
              .code = fmt::format("{} = {};", name, value),
              .launch = config,
              .sourceEdits = edits()};
  }
  throw InputError(fmt::format("No smaller {} gives a block that fits.", name));
}

void LaunchEditor::requireReplaceable(const Term& term, const Span& span) {
  if (!span.exists()) throw InputError("A macro makes the launch, so it cannot be edited in place.");
  if (!term.isReference() && mayHaveEffects(term))
    throw InputError("The launch's configuration changes a variable, so it cannot simply be replaced.");
}

void LaunchEditor::requireOneSize(Part part, size_t axis) const {
  const auto sizeOfPart = [&](const LaunchConfig& config) {
    return (part == Part::Grid ? config.grid : config.block)[axis];
  };
  for (const LaunchConfig& other : m_asRun.others)
    if (sizeOfPart(other) != sizeOfPart(m_asRun.config))
      throw InputError(fmt::format("That line launches with several {}s, and one would replace them all.",
                                   part == Part::Grid ? "grid" : "block"));
}

void LaunchEditor::replaceWhole(Part part, const Dim3& size) {
  const Span span = m_launch.unit->spanOf(m_launch.syntax->configuration[part == Part::Grid ? 0 : 1]);
  for (size_t axis = 0; axis < 3; ++axis) {
    requireOneSize(part, axis);
    requireReplaceable((part == Part::Grid ? m_launch.grid : m_launch.block)[axis], span);
  }
  apply({{span, dimAsCode(size)}});
}

bool LaunchEditor::mayRedefineForBlock(const Term& reference, size_t axis, const Dim3& block) const {
  const auto isIt = [&](const Term& part) { return part.isReference() && part.text == reference.text; };
  for (size_t other = 0; other < 3; ++other)
    if (other != axis && anyPart(m_launch.block[other], isIt) &&
        (block[other] != block[axis] || formulaOf(m_launch.block[other]) != formulaOf(reference)))
      return false;
  // There is no telling what would become of a grid that is worked out from it in an unknown way.
  const auto hidesIt = [&](const Term& part) {
    const cuda::source::Tokens words = cuda::source::tokenize(part.text);
    return part.kind == Term::Kind::Unknown &&
           std::ranges::count(words, m_launch.unit->text(reference.word), &cuda::source::Token::text) != 0 &&
           m_launch.unit->isName(reference.word);
  };
  if (m_settled.contains(reference.text) || mayHaveEffects(reference) || anyPart(m_launch.shared, hidesIt) ||
      std::ranges::any_of(m_launch.grid, [&](const Term& term) { return anyPart(term, hidesIt); }))
    return false;
  const Reach reach = reachOf(*m_launch.unit, reference.word, m_launch.syntax);
  return (!reach.host || m_launch.dividesGridBy(reference)) &&
         (!reach.otherLaunches || reach.isCompiledIn() || reach.host);
}

void LaunchEditor::setBlock(const Dim3& block) {
  for (size_t axis = 0; axis < 3; ++axis) {
    if (sizeNow(Part::Block, axis) == block[axis]) continue;
    requireOneSize(Part::Block, axis);
    const bool isUnderstood = valueOf(m_launch.block[axis], m_asRun.known) == sizeNow(Part::Block, axis);
    const Term* place = &m_launch.block[axis];
    for (const Term* term = place; isUnderstood && term->isReference() && mayRedefineForBlock(*term, axis, block);)
      if (term = term->operands.data(); term->span.exists()) place = term;
    for (const Term* part : partsOf(*place))
      if (part->isReference() && !m_settled.contains(part->text) && constantOfKernel(m_launch, part->text))
        throw InputError(fmt::format(
            "The kernel is compiled with {0}, and the block is made from it. Change {0} instead.", part->text));
    if (!place->span.exists()) return replaceWhole(Part::Block, block);
    requireReplaceable(*place, place->span);
    apply({{place->span, std::to_string(block[axis])}});
  }
}

bool LaunchEditor::tryForGrid(const std::vector<Splice>& splices, size_t axis, uint64_t size) {
  if (splices.empty() || !std::ranges::all_of(splices, &Span::exists, &Splice::span)) return false;
  const std::pair before(m_texts, m_launch);
  apply(splices);
  if (sizeNow(Part::Grid, axis) == size) return true;
  std::tie(m_texts, m_launch) = before;
  return false;
}

/// For a grid that was divided by the block's old size: (n + 255) / 256.
std::vector<Splice> LaunchEditor::respeltDivision(size_t axis, uint64_t before, uint64_t after) const {
  const Term* term = &m_launch.grid[axis];
  for (; term->isReference(); term = term->operands.data()) {
    const Reach reach = reachOf(*m_launch.unit, term->word, m_launch.syntax);
    if (reach.otherLaunches || reach.isCompiledIn()) return {};
  }
  const std::optional<RoundedUp> rounded = asRoundedUp(*term, m_asRun.known);
  const Term* divisor = rounded ? rounded->divisor : nullptr;
  if (!rounded && term->is("/")) divisor = &term->operands[1];
  if (divisor == nullptr || valueOf(*divisor, m_asRun.known) != static_cast<int64_t>(before)) return {};
  const bool isWrittenAsReal = divisor->kind == Term::Kind::Number && contains(divisor->text, ".");
  std::vector<Splice> splices{
      {divisor->span, std::to_string(after) + (isWrittenAsReal ? divisor->text.substr(divisor->text.find('.')) : "")}};
  if (const Term* padding = rounded ? rounded->padding : nullptr)
    splices.push_back({padding->span, std::to_string(formulaOf(*padding) == formulaOf(*divisor) ? after : after - 1)});
  return splices;
}

/// The innermost definition that only this launch depends on, or else the term itself.
const Term* LaunchEditor::placeOfValue(const Term& term) const {
  const Term* place = &term;
  for (const Term* part = place; part->isReference() && !mayHaveEffects(*part);) {
    const Reach reach = reachOf(*m_launch.unit, part->word, m_launch.syntax);
    const auto isIt = [&](const Term& other) { return other.isReference() && other.text == part->text; };
    size_t uses = anyPart(m_launch.shared, isIt) ? 1 : 0;
    for (const auto* axes : {&m_launch.grid, &m_launch.block})
      uses += std::ranges::count_if(*axes, [&](const Term& axis) { return anyPart(axis, isIt); });
    if (reach.host || reach.otherLaunches || reach.isCompiledIn() || uses > 1) break;
    if (part = part->operands.data(); part->span.exists()) place = part;
  }
  return place;
}

/// A name at the launch for the number of threads that the program needs, so that other sizes go on working.
std::string LaunchEditor::sizeToCover(size_t axis, const LaunchConfig& wanted) const {
  const LaunchConfig& ran = m_asRun.config;
  const auto suits = [&](int64_t size) {
    return size > 0 && ran.block[axis] != 0 && wanted.block[axis] != 0 &&
           ceilDiv(size, wanted.block[axis]) == wanted.grid[axis] &&
           (ceilDiv(size, ran.block[axis]) == ran.grid[axis] || size / ran.block[axis] == ran.grid[axis]);
  };
  const auto isPlain = [](const std::string& name) { return !name.empty() && std::ranges::all_of(name, isNameLetter); };
  if (ran.grid[axis] == 1 && isPlain(m_blockNames[axis]) && suits(static_cast<int64_t>(ran.block[axis])) &&
      formulaOf(m_launch.block[axis]) == m_launch.block[axis].text)
    return m_blockNames[axis];
  for (const Term& argument : m_launch.arguments)
    if (const std::string name = m_launch.unit->bytesOf(argument.span);
        argument.kind != Term::Kind::Number && isPlain(name) && suits(valueOf(argument, m_asRun.known).value_or(0)))
      return name;
  return {};
}

void LaunchEditor::setGrid(const LaunchConfig& wanted, const Dim3& blockBefore) {
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t blocks = wanted.grid[axis];
    const uint64_t threads = wanted.block[axis];
    const bool followsBlock = blockBefore[axis] != threads;
    // Even where it comes to the same, since for another size it would not.
    if (followsBlock && tryForGrid(respeltDivision(axis, blockBefore[axis], threads), axis, blocks)) continue;
    if (sizeNow(Part::Grid, axis) == blocks) continue;
    for (const Term* part = &m_launch.grid[axis]; part->isReference(); part = part->operands.data())
      if (anyPart(*part, &Term::divides) && reachOf(*m_launch.unit, part->word, m_launch.syntax).host)
        throw InputError(
            fmt::format("The program uses {} for more than the grid, so the launch alone cannot change.", part->text));
    const std::string size = followsBlock || m_asRun.config.grid[axis] == 0 ? sizeToCover(axis, wanted) : "";
    const Splice formula{placeOfValue(m_launch.grid[axis])->span,
                         fmt::format("({} + {}) / {}", size, threads - 1, threads)};
    if (!size.empty() && isSeenAt(size, *placeOfValue(m_launch.grid[axis])) && tryForGrid({formula}, axis, blocks))
      continue;
    if (followsBlock && !valueOf(m_launch.grid[axis], {}) && anyPart(m_launch.grid[axis], &Term::divides))
      throw InputError(
          "The grid is worked out while the program runs, in a way that cannot be made to follow the block.");
    requireOneSize(Part::Grid, axis);
    const Term& place = *placeOfValue(m_launch.grid[axis]);
    if (place.span.exists()) requireReplaceable(place, place.span);
    if (!tryForGrid({{place.span, std::to_string(blocks)}}, axis, blocks)) return replaceWhole(Part::Grid, wanted.grid);
  }
}

/// Whether a name means there what it means at the launch.
bool LaunchEditor::isSeenAt(const std::string& name, const Term& place) const {
  const SourceUnit& unit = *m_launch.unit;
  if (m_launch.syntax->whole.has(place.word)) return true;
  const auto there = variableNamed(unit, name, place.word);
  const auto here = variableNamed(unit, name, m_launch.syntax->name);
  if (!here) return findMacro(unit, name).has_value() && findMacro(unit, name)->word <= place.word;
  return there && there->name == here->name && definitionOf(unit, *here, place.word, 0).has_value();
}

}  // namespace launchlab::program::capture
