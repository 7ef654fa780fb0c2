#include "core/program/runtime/libraries/blas/blas_call.h"

#include <fmt/core.h>

#include <map>

#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/kernels/kernel_budget.h"

namespace launchlab::runtime {
namespace {

struct BlasLibrary : Part {
  explicit BlasLibrary(Context& context) : rates(cuda::ratesOf(context.device)) {}

  cuda::Rates rates;
  std::map<cublasHandle_t, std::unique_ptr<BlasHandle>> handles;
};

BlasHandle& blasHandleOf(Call& call, cublasHandle_t handle) {
  const auto& handles = call.context.part<BlasLibrary>().handles;
  if (const auto found = handles.find(handle); found != handles.end()) return *found->second;
  call.refuse(
      cudaErrorInitializationError,
      Finding{.kind = FindingKind::Refused,
              .message = fmt::format("{}'s handle is not from cublasCreate, or has been destroyed.", call.name()),
              .fixes = {{.label = "Create the handle first", .code = "cublasCreate(&handle);"}}});
}

/// The slower of arithmetic and memory, each at the card's peak.
double blasMicroseconds(const cuda::Rates& rates, BlasCall::Cost cost, double bytes) {
  constexpr double launchMicroseconds = 2;
  double lanes = realTypeOf(cost.type) == CUDA_R_64F ? rates.fp64Lanes : rates.fp32Lanes;
  if (bytesOf(cost.type) <= 2) lanes = std::max(lanes, rates.tensorFmas);
  const double multiplyAdds = cost.multiplyAdds * (realTypeOf(cost.type) != cost.type ? 4 : 1);
  return launchMicroseconds + std::max(multiplyAdds / (std::max(lanes, 1.0) * rates.sms * rates.clockMhz),
                                       bytes / (rates.bandwidthGbPerSecond * 1e3));
}

[[noreturn]] void endForTime(Context& context, const char* name, const Site& site) {
  context.record.setLeftOut(
      fmt::format("The GPU's work would take this machine more than {:g} s, so the program was ended at {} on {}. All "
                  "before it was checked. Give the program a smaller size, or allow longer with --timeout.",
                  context.settings.budgetSeconds, name, site.lineAsSeenFrom(site)));
  context.end();
}

}  // namespace

cublasHandle_t createBlasHandle(Call& call) {
  auto made = std::make_unique<BlasHandle>();
  auto* handle = reinterpret_cast<cublasHandle_t>(made.get());
  call.context.part<BlasLibrary>().handles.emplace(handle, std::move(made));
  return handle;
}

void destroyBlasHandle(Call& call, cublasHandle_t handle) { call.context.part<BlasLibrary>().handles.erase(handle); }

BlasCall::BlasCall(Call& entered, cublasHandle_t given) : call(entered), handle(blasHandleOf(entered, given)) {}

void BlasCall::refuse(const std::string& why, const std::string& fix, cudaError_t error) {
  call.refuse(error, Finding{.kind = FindingKind::Refused,
                             .message = fmt::format("{} does nothing and answers {}: {}.", call.name(),
                                                    blasStatusName(error), why),
                             .fixes = {{.label = fix}}});
}

void BlasCall::requireSizes(std::initializer_list<std::pair<const char*, int>> sizes) {
  for (const auto& [name, size] : sizes)
    if (size < 0) refuse(fmt::format("{} is {}", name, size), "Give a size that is not negative");
}

int BlasCall::option(const char* name, int value, int first, int count) {
  if (value < 0 || value >= count)
    refuse(fmt::format("{} cannot be {}", name, value), "Pass one of cuBLAS's constants for it");
  return first + value;
}

Operand BlasCall::matrix(const char* name, const MatrixArgument& given, int rows, int columns, Role role,
                         cublasOperation_t operation) {
  if (operation != CUBLAS_OP_N) std::swap(rows, columns);
  if (given.leading < std::max(rows, 1))
    refuse(fmt::format("ld{} is {}, but {} is stored with {} rows", lowerCase(name), given.leading, name, rows),
           fmt::format("Make ld{} at least {}: cuBLAS stores a matrix column by column", lowerCase(name),
                       std::max(rows, 1)));
  return {name,
          reinterpret_cast<uint64_t>(given.pointer),
          given.type,
          static_cast<uint64_t>(rows),
          static_cast<uint64_t>(columns),
          static_cast<uint64_t>(given.leading),
          role};
}

void BlasCall::requireOnHost(const char* name, const void* pointer) {
  if (!Allocations::isDeviceAddress(reinterpret_cast<uint64_t>(pointer))) return;
  const Allocation* allocation = call.context.memory.find(pointer);
  if (allocation != nullptr && allocation->isHostVisible()) return;
  call.report({.kind = FindingKind::DevicePointer,
               .message = fmt::format("{}'s {} is in device memory, but the handle's pointer mode says that it is on "
                                      "the host. On a GPU the program would crash here.",
                                      call.name(), name),
               .fixes = {{.label = "Pass a host variable's address, or change the mode",
                          .code = "cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);"}},
               .buffer = allocation != nullptr ? allocation->name : ""});
  call.context.end();
}

Scalar BlasCall::scalar(const char* name, const void* pointer, cudaDataType type) {
  if (pointer == nullptr) refuse(fmt::format("{} is a null pointer", name), "Pass a variable's address");
  const Operand place = vectorOperand(name, pointer, type, 1, 1, Role::Reads);
  if (handle.pointerMode == CUBLAS_POINTER_MODE_DEVICE) return {m_deviceScalars.emplace_back(place)};
  requireOnHost(name, pointer);
  const char* known = call.context.memory.contents(place.address, bytesOf(type), false);
  return {place, loadElement(type, known != nullptr ? known : static_cast<const char*>(pointer))};
}

void BlasCall::submit(const std::vector<Operand>& operands, Cost cost, Computation compute) {
  Work work{.kind = Work::Kind::Library};
  const auto addUse = [&](const Operand& operand) {
    const Allocation* allocation = call.context.memory.find(operand.address);
    if (allocation == nullptr || operand.span() == 0) return;
    call.step.bytes += operand.rows * operand.columns * bytesOf(operand.type);
    if (operand.isWritten()) call.step.buffer = allocation->name;
    if (allocation->holds(operand.address, saturatingMultiply(operand.span(), bytesOf(operand.type))))
      work.uses.push_back(operand.use());
  };
  std::ranges::for_each(m_deviceScalars, addUse);
  std::ranges::for_each(operands, addUse);
  const double time =
      blasMicroseconds(call.context.part<BlasLibrary>().rates, cost, static_cast<double>(call.step.bytes));
  work.run = [&context = call.context, name = call.name(), &site = call.site(), time,
              compute = std::move(compute)](Running& running) {
    const KernelBudget budget(context);
    if (budget.isSpent()) endForTime(context, name, site);
    running.microseconds = time;
    try {
      OperandAccess access(context, name, site);
      compute(access);
    } catch (const OperandAccess::Fault& fault) {
      running.fault = fault.error;
    }
  };
  call.context.streams.submit(call, call.context.streams.resolve(call, handle.stream), std::move(work));
}

void BlasCall::submitForResult(std::vector<Operand> operands, Cost cost, void* result, cudaDataType type,
                               const std::function<Number(OperandAccess&)>& compute) {
  if (result == nullptr) refuse("the result's place is a null pointer", "Pass a variable's address");
  const Operand place = vectorOperand("result", result, type, 1, 1, Role::Writes);
  if (handle.pointerMode == CUBLAS_POINTER_MODE_DEVICE) {
    operands.push_back(place);
    submit(operands, cost, [=](OperandAccess& access) {
      const Number value = compute(access);
      storeElement(type, access.bytes(place), value);
    });
    return;
  }
  requireOnHost("result", result);
  const auto value = std::make_shared<Number>();
  submit(operands, cost, [=](OperandAccess& access) { *value = compute(access); });
  call.context.streams.wait(call, call.context.streams.resolve(call, handle.stream));
  char* known = call.context.memory.contents(place.address, bytesOf(type), true);
  storeElement(type, known != nullptr ? known : static_cast<char*>(result), *value);
}

const char* blasStatusName(cudaError_t error) { return cublasGetStatusName(blasStatusOf(error)); }

cublasStatus_t blasStatusOf(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return CUBLAS_STATUS_SUCCESS;
    case cudaErrorInitializationError: return CUBLAS_STATUS_NOT_INITIALIZED;
    case cudaErrorMemoryAllocation: return CUBLAS_STATUS_ALLOC_FAILED;
    case cudaErrorInvalidValue: return CUBLAS_STATUS_INVALID_VALUE;
    case cudaErrorNotSupported: return CUBLAS_STATUS_NOT_SUPPORTED;
    default: return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

}  // namespace launchlab::runtime
