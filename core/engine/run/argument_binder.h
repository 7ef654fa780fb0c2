#pragma once

#include <functional>

#include "core/engine/run/backend.h"
#include "core/experiment/plan.h"

namespace launchlab {

/// Turns a launch's arguments into the bytes that its kernel takes. The program must be loaded, because a struct is
/// built by a generated kernel.
class ArgumentBinder {
 public:
  /// Gives device memory that lasts as long as the run.
  using Allocate = std::function<Address(uint64_t bytes)>;

  /// `addresses` has each buffer's, by name.
  ArgumentBinder(Backend& backend, const Plan& plan, const Program& program,
                 const std::map<std::string, Address>& addresses, Allocate allocate)
      : m_backend(backend), m_plan(plan), m_program(program), m_addresses(addresses), m_allocate(std::move(allocate)) {}

  [[nodiscard]] KernelCall bind(const LaunchPlan& launch, const Step& step) const;

 private:
  [[nodiscard]] Address addressOf(const Argument& argument) const;
  [[nodiscard]] std::string packRecord(const LaunchPlan& launch, size_t position, const Argument& argument) const;

  Backend& m_backend;
  const Plan& m_plan;
  const Program& m_program;
  const std::map<std::string, Address>& m_addresses;
  Allocate m_allocate;
};

}  // namespace launchlab
