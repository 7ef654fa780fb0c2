#include <algorithm>

#include "core/engine/estimate/constants.h"
#include "core/engine/estimate/lowered_kernel.h"
#include "core/sim/instructions/matrix/statements.h"

namespace launchlab::engine::estimate {
namespace {

using sim::matrix::Element;
using sim::matrix::Modifiers;

/// In half-precision multiply-adds: a tensor core takes as long over any type with as many bytes.
double sizeOfProduct(const sim::ptx::Statement& statement, const Modifiers& shape, Element factor) {
  const bool isSparse = !statement.oneOf({"sp", "sp::ordered_metadata"}).empty();
  return static_cast<double>(shape.m) * shape.n * shape.k * bitsOf(factor) / (isSparse ? 32 : 16);
}

Operation priceWarpProduct(const sim::ptx::Statement& statement, const Modifiers& shape, const cuda::Rates& rates) {
  // wmma leaves out the factors' type when it is f16.
  const Element factor = shape.types.size() == 2 ? Element::F16 : shape.types[1];
  const double size = sizeOfProduct(statement, shape, factor);
  double busy = size / std::max(rates.tensorFmas, rates.fp32Lanes);
  if (isEightBitFloat(factor) && rates.architecture == 90) busy *= 2;  // it works through halves
  if (factor == Element::F64) busy = size / 4 / std::max(rates.fp64Lanes * (rates.fp64Lanes >= 32 ? 2 : 1), 1.0);
  // Volta's m8n8k4 makes four products, which later cards do as floats.
  if (factor == Element::F16 && shape.k == 4)
    busy = 4 * size / (rates.architecture < 80 ? std::max(rates.tensorFmas, rates.fp32Lanes) : rates.fp32Lanes / 2);
  return {.pipe = Tensor,
          .instructions = statement.opcode == "wmma" ? 2.0 : 1.0,
          .arithmetic = TensorOperations,
          .operations = 2.0 * shape.m * shape.n * shape.k / sim::laneCount,
          .busy = busy,
          .latency = 8 * rates.arithmeticLatency,
          .matrixWork = size / 2048,
          .isFloat = true};
}

/// One warp's quarter. The warps share their reads of B, and a product can follow one on the same sums at once.
Operation priceGroupProduct(const sim::ptx::Statement& statement, const Modifiers& shape) {
  const double size = sizeOfProduct(statement, shape, shape.types[1]) / 4;
  const bool hasAInRegisters = statement.operands[1].kind == sim::ptx::Operand::Kind::List;
  const double bBytes = static_cast<double>(shape.n) * shape.k * bitsOf(shape.types[1]) / 8;
  return {.pipe = Tensor,
          .instructions = 1,
          .arithmetic = TensorOperations,
          .operations = 2.0 * shape.m * shape.n * shape.k / 4 / sim::laneCount,
          .busy = size / constants::wgmmaFmas,
          .sharedBytes = (bBytes / 4) + (hasAInRegisters ? 0 : 512),
          .matrixWork = size / 2048,
          .isFloat = true};
}

Operation priceFragmentMove(const sim::ptx::Statement& statement, const Modifiers& shape) {
  const unsigned rows = statement.has("b") ? shape.k : shape.m;
  const unsigned columns = statement.has("a") ? shape.k : shape.n;
  const unsigned bytes = rows * columns * bitsOf(shape.types[0]) / 8;
  return {.role = statement.has("store") ? Role::MatrixStore : Role::MatrixLoad,
          .pipe = LoadStore,
          .bytes = static_cast<uint16_t>(bytes),
          .instructions = bytes / 256.0,
          .matrixWork = 1,
          .isFloat = true,
          .isShared = sim::spaceOf(statement) == sim::Space::Shared};
}

Operation priceRowMove(const sim::ptx::Statement& statement) {
  return {.role = statement.opcode == "ldmatrix" ? Role::Load : Role::Store,
          .pipe = LoadStore,
          .bytes = 16,
          .rows = static_cast<uint8_t>(8 * (statement.oneOf({"x1", "x2", "x4"})[1] - '0')),
          .instructions = 1,
          .matrixWork = 0.5,
          .isFloat = true,
          .isShared = sim::spaceOf(statement) == sim::Space::Shared};
}

}  // namespace

Operation priceMatrixInstruction(const sim::ptx::Statement& statement, const cuda::Rates& rates) {
  const Modifiers shape = sim::matrix::modifiersOf(statement);
  if (statement.has("mma_async")) return priceGroupProduct(statement, shape);
  if (statement.has("wait_group"))
    return {.role = Role::Jump,
            .instructions = 1,
            .latency = statement.operands[0].bits == 0 ? constants::wgmmaLatency : 0};
  if (statement.opcode == "wgmma") return {.instructions = statement.has("fence") ? 1.0 : 0.0};
  if (statement.opcode == "mma" || statement.has("mma")) return priceWarpProduct(statement, shape, rates);
  if (statement.opcode == "wmma") return priceFragmentMove(statement, shape);
  if (statement.opcode != "movmatrix") return priceRowMove(statement);
  return {.pipe = LoadStore, .instructions = 1, .busy = 1, .latency = rates.sharedLatency, .isFloat = true};
}

}  // namespace launchlab::engine::estimate
