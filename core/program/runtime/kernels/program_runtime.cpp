#include "core/program/runtime/kernels/program_runtime.h"

#include "core/program/runtime/queries/card_attributes.h"

namespace launchlab::runtime {

ProgramRuntime::ProgramRuntime(Context& context, const Module& module)
    : ChildTimer(
          [&context, &module](const std::string& symbol) { return context.part<Modules>().childOn(module, symbol); },
          *module.loaded, context.device),
      m_context(context),
      m_code(module) {}

ProgramRuntime::KernelAttributes ProgramRuntime::attributesOf(const sim::Code& kernel) {
  KernelAttributes attributes = ChildTimer::attributesOf(kernel);
  attributes.constantBytes = m_code.constantBytes;
  attributes.ptxVersion = m_code.code.ptxArchitecture;
  attributes.binaryVersion = m_code.code.binaryArchitecture;
  return attributes;
}

std::optional<int> ProgramRuntime::attribute(int number) {
  const std::optional<CardAttribute> found = cardAttribute(m_context.device, number);
  return found ? std::optional(found->value) : std::nullopt;
}

std::optional<uint64_t> ProgramRuntime::limit(int number) {
  const auto found =
      std::ranges::find(m_context.limits, number, [](const auto& entry) { return static_cast<int>(entry.first); });
  return found != m_context.limits.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace launchlab::runtime
