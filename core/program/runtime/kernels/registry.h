#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace launchlab::runtime {

/// What nvcc's stubs tell of one fat binary before `main`. It lasts as long as the process, and nothing in it is read
/// until a kernel or a variable of it is used.
struct RegisteredBinary {
  struct Variable {
    std::string symbol;
    uint64_t bytes = 0;
    /// Of a __managed__ one: where host code looks for its address.
    void** managedPointer = nullptr;
  };

  const void* fatBinary = nullptr;
  /// With -rdc, the fat binaries of the files that were linked.
  std::vector<const void*> parts;
  std::vector<Variable> variables;
};

struct RegisteredName {
  const RegisteredBinary* binary = nullptr;
  std::string symbol;
};

/// By the address that host code has for it. Null for any other address.
const RegisteredName* registeredKernel(const void* hostFunction);
const RegisteredName* registeredVariable(const void* hostAddress);

}  // namespace launchlab::runtime
