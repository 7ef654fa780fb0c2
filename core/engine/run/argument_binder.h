#pragma once

#include <functional>

#include "core/engine/run/backend.h"
#include "core/engine/run/relocation.h"
#include "core/experiment/plan.h"

namespace launchlab::engine {

/// Turns a launch's arguments into the bytes that its kernel takes. The program must be loaded, because a struct is
/// built by a generated kernel.
class ArgumentBinder {
 public:
  /// Gives device memory that lasts as long as the run.
  using Allocate = std::function<Address(const char* name, uint64_t bytes)>;

  /// `addresses` has each buffer's, by name.
  ArgumentBinder(Backend& backend, const experiment::Plan& plan, const cuda::Program& program,
                 const std::map<std::string, Address>& addresses, const Relocation& relocation, Allocate allocate)
      : m_backend(backend),
        m_plan(plan),
        m_program(program),
        m_addresses(addresses),
        m_relocation(relocation),
        m_allocate(std::move(allocate)) {}

  [[nodiscard]] KernelCall bind(const experiment::LaunchPlan& launch, const experiment::Step& step) const;

 private:
  [[nodiscard]] Address addressOf(const experiment::Argument& argument) const;
  [[nodiscard]] std::string packRecord(const experiment::LaunchPlan& launch, size_t position,
                                       const experiment::Argument& argument) const;
  [[nodiscard]] std::string packTensorMap(const experiment::Argument& argument) const;
  [[nodiscard]] std::shared_ptr<const Texture> makeTexture(const experiment::Argument& argument) const;

  Backend& m_backend;
  const experiment::Plan& m_plan;
  const cuda::Program& m_program;
  const std::map<std::string, Address>& m_addresses;
  const Relocation& m_relocation;
  Allocate m_allocate;
};

}  // namespace launchlab::engine
