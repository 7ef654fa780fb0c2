#include "core/program/runtime/libraries/blas/operands.h"

#include <fmt/core.h>

#include <cstdlib>

#include "core/base/units.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/error_names.h"

namespace launchlab::runtime {
namespace {

std::string shapeOf(const Operand& operand) {
  if (!operand.isVector)
    return fmt::format("{} rows and {} columns with a leading dimension of {}", withCommas(operand.rows),
                       withCommas(operand.columns), withCommas(operand.leading));
  return fmt::format("{} element{}{}", withCommas(operand.columns), operand.columns == 1 ? "" : "s",
                     operand.leading > 1 ? fmt::format(", {} apart", withCommas(operand.leading)) : "");
}

}  // namespace

Use Operand::use() const {
  const uint64_t size = bytesOf(type);
  const bool reads = role != Role::Writes;
  if (leading <= rows) return {address, saturatingMultiply(span(), size), reads, isWritten()};
  return {address, rows * size, reads, isWritten(), columns, leading * size};
}

Operand Operand::in(Role other) const {
  Operand changed = *this;
  changed.role = other;
  return changed;
}

Operand vectorOperand(const char* name, const void* pointer, cudaDataType type, int count, int increment, Role role) {
  return {.name = name,
          .address = reinterpret_cast<uint64_t>(pointer),
          .type = type,
          .columns = static_cast<uint64_t>(std::max(count, 0)),
          .leading = static_cast<uint64_t>(std::abs(int64_t{increment})),
          .role = role,
          .isVector = true};
}

char* OperandAccess::bytes(const Operand& operand) {
  const uint64_t size = bytesOf(operand.type);
  const uint64_t wanted = saturatingMultiply(operand.span(), size);
  if (wanted == 0) return nullptr;
  const Allocation* allocation = m_context.memory.find(operand.address);
  if (allocation == nullptr || !allocation->holds(operand.address, wanted)) explainMiss(operand, wanted);
  if (operand.address % size != 0)
    fail({.kind = FindingKind::Misaligned,
          .message = fmt::format("{}'s {} starts {} bytes into '{}', which is no multiple of its {}-byte elements.",
                                 m_call, operand.name, operand.address - allocation->address, allocation->name, size),
          .buffer = allocation->name},
         cudaErrorMisalignedAddress);
  if (m_context.settings.checks && (operand.role == Role::Reads || operand.role == Role::Updates))
    checkWritten(operand);
  return m_context.memory.contents(operand.address, wanted, operand.isWritten());
}

Number OperandAccess::valueOf(const Scalar& scalar) {
  return scalar.value ? *scalar.value : loadElement(scalar.place.type, bytes(scalar.place));
}

void OperandAccess::explainMiss(const Operand& operand, uint64_t wanted) {
  if (const Allocation* held = m_context.memory.find(operand.address)) {
    const uint64_t room = held->address + held->bytes - operand.address;
    fail({.kind = FindingKind::OutOfBounds,
          .message = fmt::format("{} takes {} as {}, which needs {} bytes, but '{}' has {} from there.", m_call,
                                 operand.name, shapeOf(operand), withCommas(wanted), held->name, withCommas(room)),
          .value = wanted,
          .limit = room,
          .fixes = {{.label = operand.isVector ? "Check the count and the increment against the allocation"
                                               : "Check the sizes: cuBLAS stores a matrix column by column"}},
          .buffer = held->name});
  }
  if (const Allocation* freed = m_context.memory.findFreed(operand.address))
    fail({.kind = FindingKind::UseAfterFree,
          .message = fmt::format("{}'s {} is '{}', which has been freed.", m_call, operand.name, freed->name),
          .fixes = {{.label = "Free it after its last use"}},
          .buffer = freed->name});
  if (operand.address == 0 || Allocations::isDeviceAddress(operand.address))
    fail({.kind = FindingKind::OutOfBounds,
          .message = fmt::format("{}'s {} {}.", m_call, operand.name,
                                 operand.address == 0 ? "is a null pointer" : "points outside every allocation"),
          .fixes = {{.label = "Pass memory from cudaMalloc"}}});
  fail({.kind = FindingKind::HostPointer,
        .message = fmt::format("{}'s {} points to host memory, which the GPU cannot reach.", m_call, operand.name),
        .fixes = {{.label = "Copy it to memory from cudaMalloc, and pass that"}}});
}

void OperandAccess::fail(Finding finding, cudaError_t error) {
  finding.cudaError = errorName(error);
  m_context.record.report(m_site.cite(std::move(finding)));
  throw Fault{error};
}

void OperandAccess::checkWritten(const Operand& operand) {
  const sim::Region* region = m_context.gpu.memory().near(operand.address);
  if (region == nullptr || region->undefinedBytes == 0) return;
  uint64_t unwritten = 0;
  operand.forEachIndex([&, size = bytesOf(operand.type)](uint64_t index) {
    unwritten += region->stateAt(operand.address - region->address + (index * size)) == sim::neverWritten ? 1 : 0;
  });
  if (unwritten == 0) return;
  m_context.record.report(m_site.cite(
      {.kind = FindingKind::UninitializedRead,
       .severity = Severity::Warning,
       .message =
           fmt::format("{} reads {} from '{}', but nothing has written {} of its {} elements.", m_call, operand.name,
                       region->name, withCommas(unwritten), withCommas(operand.rows * operand.columns)),
       .fixes = {{.label = operand.isWritten() ? "Fill it first, since the call adds to it" : "Fill it first"}},
       .buffer = region->name}));
}

}  // namespace launchlab::runtime
