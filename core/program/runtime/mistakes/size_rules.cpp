#include "core/program/runtime/mistakes/size_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/runtime/mistakes/suspicions.h"

namespace launchlab::runtime {
namespace {

/// What a size takes for an element's, where that is too little.
struct WrongUnit {
  uint64_t bytes = 1;
  /// "sizeof(float)"; empty where there is none.
  std::string text;
  bool isOfPointer = false;
  /// A std::vector, which like a pointer keeps its elements elsewhere.
  bool isOfVector = false;

  [[nodiscard]] std::string cause(const HostType& element) const {
    if (isOfVector) return fmt::format("{} is the size of the vector object, and not of its elements", text);
    if (isOfPointer) return fmt::format("{} is the size of the pointer, and not of what it points to", text);
    return fmt::format("{}, but each {} takes {}",
                       text.empty() ? "the size has no sizeof" : fmt::format("{} is {}", text, bytes), element.name,
                       counted(element.bytes, "byte"));
  }
};

std::optional<WrongUnit> wrongUnitOf(const SizeFormula& formula, const HostType& element) {
  if (formula.sizeofs.size() > 1 || element.kind == HostType::Kind::Unknown) return std::nullopt;
  if (formula.sizeofs.empty())
    return element.bytes > 1 && !formula.factors.contains(element.bytes) ? std::optional(WrongUnit{}) : std::nullopt;
  const auto& [type, text] = formula.sizeofs[0];
  const bool isOfVector = type.name.starts_with("vector<") && type.name != element.name;
  const bool isOfPointer =
      isOfVector || (type.kind == HostType::Kind::Pointer && element.kind != HostType::Kind::Pointer);
  if (type.kind == HostType::Kind::Unknown || (type.bytes >= element.bytes && !isOfPointer)) return std::nullopt;
  if (element.bytes % type.bytes == 0 && formula.factors.contains(element.bytes / type.bytes)) return std::nullopt;
  return WrongUnit{type.bytes, fmt::format("sizeof({})", text), isOfPointer, isOfVector};
}

Fix rightUnitFix(const CallSource& source, size_t position, const WrongUnit& unit, const HostType& element) {
  const Argument& size = source[position];
  const bool isNameable = element.kind != HostType::Kind::Pointer && element.name != "struct";
  const std::string right = isNameable ? fmt::format("sizeof({})", element.name) : std::to_string(element.bytes);
  if (unit.text.empty()) {
    const bool needsBrackets = size.text.find_first_of("+-<>?|&") != notFound;
    return source.withArguments(
        "Multiply by " + right,
        {{position, fmt::format("{} * {}", needsBrackets ? "(" + size.text + ")" : size.text, right)}}, "");
  }
  if (!contains(size.text, unit.text)) return {fmt::format("Use {} for {}", right, unit.text)};
  return source.withArguments("Use " + right, {{position, replacedAll(size.text, unit.text, right)}}, "");
}

const Argument& sizeArgumentOf(const Allocation& allocation) {
  static const CallSource unknown;
  const bool takesSizeSecond = isOneOf(
      allocation.madeBy, {"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cudaHostAlloc", "cudaMallocAsync"});
  const size_t position = std::string_view(allocation.madeBy) == "cudaMallocPitch" ? 2 : 1;
  return allocation.history.source != nullptr && (takesSizeSecond || position == 2)
             ? (*allocation.history.source)[position]
             : unknown[0];
}

HostType elementOf(const Allocation& allocation) {
  return allocation.history.source != nullptr ? (*allocation.history.source)[0].pointee.inner : HostType{};
}

/// Whether the size, with the right unit, is just that of the allocation or of its rows.
bool isShortByItsUnit(const DeviceTransfer& transfer, const Argument& size, const WrongUnit& unit, uint64_t whole) {
  const uint64_t bytes = transfer.extent.width;
  const HostType& element = transfer.element;
  const Pointee* other = transfer.otherSide;
  if (other != nullptr && ((other->room && *other->room < whole) ||
                           (other->type.kind != HostType::Kind::Unknown && other->type.bytes != element.bytes)))
    return false;
  if (unit.isOfPointer) return bytes == unit.bytes && element.bytes != unit.bytes;
  if (bytes % unit.bytes != 0 || bytes / unit.bytes * element.bytes != whole) return false;
  if (!unit.text.empty()) return bytes > unit.bytes;
  const SizeFormula& allocated = sizeArgumentOf(transfer.allocation).formula;
  // A literal may well be a number of bytes.
  if (size.formula.names.empty()) return allocated.names.empty() && allocated.factors.contains(bytes);
  return size.formula.isComplete ||
         (!allocated.sizeofs.empty() && std::ranges::includes(allocated.names, size.formula.names));
}

bool isFloatLiteral(const cuda::source::Token& token) {
  return token.kind == cuda::source::Token::Kind::Number && !lowerCase(token.text).starts_with("0x") &&
         token.text.find_first_of(".eE") != notFound && token.text.find_first_of("123456789") != notFound;
}

std::string valueOfRepeated(uint8_t byte, const HostType& element) {
  const uint64_t bits = byte * 0x0101010101010101ULL;
  if (element.kind == HostType::Kind::Float)
    return fmt::format("{:.3g}", element.bytes == sizeof(float) ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                                                : std::bit_cast<double>(bits));
  return byte == 0xFF ? "all ones" : withCommas(bits >> (64 - (8 * element.bytes)));
}

}  // namespace

void checkShortTransfer(Call& call, const DeviceTransfer& transfer) {
  Allocation& allocation = transfer.allocation;
  AllocationHistory& history = allocation.history;
  std::optional<uint64_t>& earlier = history.shortTransfer.at(transfer.kind);
  bool& wasTakenInParts = history.wasTakenInParts.at(transfer.kind);
  if (transfer.place.address != allocation.address && !std::exchange(wasTakenInParts, true) && earlier)
    call.context.record.withdraw(*earlier);
  const bool hasRows = transfer.extent.rows > 1;
  const uint64_t whole = hasRows ? allocation.rowBytes : allocation.bytes;
  if (wasTakenInParts || earlier || transfer.extent.width >= whole) return;

  DeviceTransfer typed = transfer;
  if (typed.element.kind == HostType::Kind::Unknown) typed.element = elementOf(allocation);
  const CallSource& source = sourceOf(call);
  const Argument& size = source[transfer.sizePosition];
  const std::optional<WrongUnit> unit = size.text.empty() ? std::nullopt : wrongUnitOf(size.formula, typed.element);
  if (!unit || !isShortByItsUnit(typed, size, *unit, whole)) return;
  earlier = call.context.record.report(call.site().cite(
      {.kind = FindingKind::CopySize,
       .message = fmt::format("{} {} only {} of the {} {}'{}': {}.", call.name(),
                              std::array{"uploads", "downloads", "sets"}.at(transfer.kind),
                              withCommas(transfer.extent.width), counted(whole, "byte"),
                              hasRows ? "in each row of " : "of ", allocation.name, unit->cause(typed.element)),
       .value = transfer.extent.width,
       .limit = whole,
       .fixes = {unit->isOfPointer ? Fix{fmt::format("Give all {}", counted(whole, "byte"))}
                                   : rightUnitFix(source, transfer.sizePosition, *unit, typed.element)},
       .buffer = allocation.name}));
}

std::optional<Finding> shortAllocation(const Allocation& allocation) {
  const Argument& size = sizeArgumentOf(allocation);
  const HostType element = elementOf(allocation);
  const std::optional<WrongUnit> unit = size.text.empty() ? std::nullopt : wrongUnitOf(size.formula, element);
  if (!unit || allocation.pitch != 0 || (unit->text.empty() && !size.formula.isComplete)) return std::nullopt;
  if (unit->isOfPointer && allocation.bytes != unit->bytes && element.bytes <= unit->bytes) return std::nullopt;
  const bool isOnlyPointer = unit->isOfPointer && allocation.bytes == unit->bytes;
  return allocation.site->cite(
      {.kind = FindingKind::CopySize,
       .message = fmt::format("{} on {} gives '{}' only {}: {}.", allocation.madeBy,
                              allocation.site->lineAsSeenFrom(*allocation.site), allocation.name,
                              counted(allocation.bytes, "byte"), unit->cause(element)),
       .value = allocation.bytes,
       .limit = isOnlyPointer ? saturated : allocation.bytes / unit->bytes * element.bytes,
       .fixes = {isOnlyPointer ? Fix{fmt::format("Give the number of elements times sizeof({})", element.name)}
                               : rightUnitFix(*allocation.history.source, 1, *unit, element)},
       .buffer = allocation.name});
}

void checkElementTypes(Call& call, const Argument& device, const Argument& host) {
  using enum HostType::Kind;
  const HostType& wanted = device.pointee.type;
  const HostType& given = host.pointee.type;
  const auto isNumber = [](const HostType& type) {
    return (type.kind == Integer || type.kind == Float) && type.bytes > 1;
  };
  if (!isNumber(wanted) || (given.kind == wanted.kind && given.bytes == wanted.bytes)) return;
  const bool isTable = (given.kind == Pointer && wanted.bytes != given.bytes) || given.name.starts_with("vector<");
  if (!isTable && (!isNumber(given) || (given.kind == Integer && wanted.kind == Integer))) return;
  Finding finding = call.site().cite(
      {.kind = FindingKind::CopyPointer,
       .severity = Severity::Warning,
       .message = isTable ? fmt::format("'{}' points to {} values, but '{}' only to where the host keeps its own.",
                                        device.text, wanted.name, host.text)
                          : fmt::format("'{}' points to {} values and '{}' to {} values, and {} converts nothing.",
                                        device.text, wanted.name, host.text, given.name, call.name()),
       .fixes = {{isTable ? "Give it one flat array of the values, or copy row by row"
                          : "Use the same type on both sides"}}});
  // Programs do look at a float's bits as an integer's.
  if (isTable || given.kind == wanted.kind)
    call.context.part<Suspicions>().warn(std::move(finding));
  else
    call.context.part<Suspicions>().keepForFailure(std::move(finding));
}

void checkPitch(Call& call, Allocation& allocation, const Pitched& place, const Extent& extent) {
  if (allocation.pitch <= allocation.rowBytes || allocation.bytes == allocation.pitch) return;
  AllocationHistory& history = allocation.history;
  Suspicions& suspicions = call.context.part<Suspicions>();
  const uint64_t rows = allocation.bytes / allocation.pitch;
  const bool hasRows = extent.rows > 1;
  const bool ignoresPitch = hasRows ? place.pitch % allocation.pitch != 0 && place.pitch >= allocation.rowBytes
                                    : extent.width == allocation.rowBytes * rows;
  history.heededPitch = history.heededPitch || (hasRows && place.pitch == allocation.pitch);
  if (ignoresPitch)
    history.ignoredPitch = suspicions.warn(call.site().cite(
        {.kind = FindingKind::Pitch,
         .message = fmt::format("{} takes the rows of '{}' to lie {} apart, but {} put them {} apart.", call.name(),
                                allocation.name, counted(hasRows ? place.pitch : allocation.rowBytes, "byte"),
                                allocation.madeBy, withCommas(allocation.pitch)),
         .value = hasRows ? place.pitch : allocation.rowBytes,
         .limit = allocation.pitch,
         .fixes = {{fmt::format("Give the pitch that {} returned", allocation.madeBy),
                    call.step.kind == Step::Kind::Fill
                        ? "cudaMemset2D(d_x, pitch, value, widthInBytes, rows);"
                        : "cudaMemcpy2D(to, toPitch, from, fromPitch, widthInBytes, rows, kind);"}},
         .buffer = allocation.name}));
  // A program that ignores the pitch everywhere gets the right answer.
  if (history.ignoredPitch && history.heededPitch) suspicions.confirm(*history.ignoredPitch);
}

void checkFillValue(Call& call, const Allocation& allocation, const Fill& fill, size_t position) {
  const CallSource& source = sourceOf(call);
  const Argument& argument = source[position];
  const bool isFraction = std::ranges::any_of(argument.tokens, isFloatLiteral);
  const auto value = static_cast<int32_t>(fill.value);
  if ((value == 0 || value == -1) && !isFraction) return;
  const HostType element =
      source[0].pointee.type.kind != HostType::Kind::Unknown ? source[0].pointee.type : elementOf(allocation);
  const bool isFloat = element.kind == HostType::Kind::Float;
  if ((!isFloat && element.kind != HostType::Kind::Integer) || element.bytes == 1 || element.bytes > sizeof(uint64_t))
    return;
  if (fill.extent.width < element.bytes) return;
  const auto byte = static_cast<uint8_t>(value);
  // Bytes that are written in hexadecimal, or that give a large or a least number, are chosen as bytes.
  const bool isPattern = contains(lowerCase(argument.text), "0x") || fill.value == byte * 0x01010101U ||
                         std::ranges::count(std::array{0x3F, 0x7F, 0x80, 0xFE, 0xFF}, value) != 0;
  if (isPattern && !isFraction) return;
  const bool isLiteral = argument.formula.names.empty() || value > UINT8_MAX || value < 0;
  Suspicions& suspicions = call.context.part<Suspicions>();
  const Recorder::FindingId id = suspicions.warn(call.site().cite(
      {.kind = FindingKind::MemsetValue,
       .message = fmt::format("{} sets bytes, so each {} of '{}' becomes {}, and not {}.", call.name(), element.name,
                              allocation.name, valueOfRepeated(byte, element),
                              isFraction ? argument.text : std::to_string(value)),
       .fixes = {{"Fill it with a kernel, or upload the values",
                  fmt::format("std::vector<{0}> values(n, {1});\ncudaMemcpy({2}, values.data(), n * sizeof({0}), "
                              "cudaMemcpyHostToDevice);",
                              element.name, argument.text, source[0].text)}},
       .buffer = allocation.name}));
  // A benchmark may want any data at all, and flags anything but zero.
  if (isLiteral && (isFloat || value != 1)) suspicions.confirmIfResultsAreFetched(id);
}

void checkEmptyFill(Call& call, const Fill& fill, size_t valuePosition) {
  const CallSource& source = sourceOf(call);
  const Argument& size = source[valuePosition + 1];
  if (size.text != "0" || fill.value == 0) return;
  call.report({.kind = FindingKind::MemsetValue,
               .message = fmt::format("{} sets no bytes at all: the value comes before the size.", call.name()),
               .fixes = {source.withArguments(
                   "Swap them", {{valuePosition, "0"}, {valuePosition + 1, source[valuePosition].text}}, "")}});
}

}  // namespace launchlab::runtime
