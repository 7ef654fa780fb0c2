#pragma once

#include <optional>
#include <vector>

#include "core/program/runtime/libraries/blas/elements.h"
#include "core/program/runtime/streams/work.h"

namespace launchlab::runtime {

class Context;

/// `Moves` reads and `Scales` updates elements that need not all have been written: a copy's, or half a triangle.
enum class Role : uint8_t { Reads, Moves, Writes, Updates, Scales };

/// A column-major matrix that a library's call is given. A vector is one row, whose increment is `leading`.
struct Operand {
  /// As the library's manual calls it.
  const char* name = "";
  uint64_t address = 0;
  cudaDataType type = CUDA_R_32F;
  uint64_t rows = 1;
  uint64_t columns = 1;
  uint64_t leading = 1;
  Role role = Role::Reads;
  bool isVector = false;

  [[nodiscard]] bool isWritten() const { return role >= Role::Writes; }
  /// From its first element to its last, with the gaps.
  [[nodiscard]] uint64_t span() const { return rows == 0 || columns == 0 ? 0 : ((columns - 1) * leading) + rows; }
  [[nodiscard]] Use use() const;
  [[nodiscard]] Operand in(Role other) const;

  template <class Visit>
  void forEachIndex(const Visit& visit) const {
    for (uint64_t column = 0; column < columns; ++column)
      for (uint64_t row = 0; row < rows; ++row) visit((column * leading) + row);
  }
};

Operand vectorOperand(const char* name, const void* pointer, cudaDataType type, int count, int increment, Role role);

/// Alpha or beta. One in device memory is read when the work runs.
struct Scalar {
  Operand place;
  std::optional<Number> value;
};

/// An operand's elements as T, in its own layout: in place, or else converted, and stored again when this goes.
template <class T>
class Elements {
 public:
  Elements(const Operand& operand, char* stored) : m_operand(operand), m_stored(stored) {
    if (operand.type == typeOf<T>) return;
    m_converted.resize(operand.span());
    operand.forEachIndex([&, bytes = bytesOf(operand.type)](uint64_t index) {
      m_converted[index] = narrowed<T>(loadElement(operand.type, stored + (index * bytes)));
    });
  }
  Elements(const Elements&) = delete;
  Elements& operator=(const Elements&) = delete;
  ~Elements() {
    if (m_converted.empty() || !m_operand.isWritten()) return;
    m_operand.forEachIndex([&, bytes = bytesOf(m_operand.type)](uint64_t index) {
      storeElement(m_operand.type, m_stored + (index * bytes), m_converted[index]);
    });
  }

  T* data() { return m_converted.empty() ? reinterpret_cast<T*>(m_stored) : m_converted.data(); }

 private:
  Operand m_operand;
  char* m_stored;
  std::vector<T> m_converted;
};

/// How a library's running work gets at its operands. One that is not all in memory which the GPU can reach is
/// reported, and throws a Fault.
class OperandAccess {
 public:
  struct Fault {
    cudaError_t error;
  };

  OperandAccess(Context& context, std::string call, const Site& site)
      : m_context(context), m_call(std::move(call)), m_site(site) {}

  char* bytes(const Operand& operand);
  template <class T>
  Elements<T> elements(const Operand& operand) {
    return {operand, bytes(operand)};
  }
  Number valueOf(const Scalar& scalar);

 private:
  [[noreturn]] void explainMiss(const Operand& operand, uint64_t wanted);
  [[noreturn]] void fail(Finding finding, cudaError_t error = cudaErrorIllegalAddress);
  void checkWritten(const Operand& operand);

  Context& m_context;
  std::string m_call;
  const Site& m_site;
};

}  // namespace launchlab::runtime
