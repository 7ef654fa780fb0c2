#include "core/engine/estimate/lowered_kernel.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/engine/estimate/constants.h"
#include "core/sim/decode/decoder.h"
#include "core/sim/instructions/families.h"
#include "core/sim/textures/instructions.h"

namespace launchlab::engine::estimate {
namespace {

bool isFloatType(std::string_view type) { return type.starts_with('f') || type.starts_with("bf") || type == "tf32"; }

/// Prices one statement.
class Pricer {
 public:
  Pricer(const sim::ptx::Statement& statement, const cuda::Rates& rates)
      : m_statement(statement), m_opcode(statement.opcode), m_types(statement.types()), m_rates(rates) {
    if (m_types.empty()) m_types.emplace_back("b32");
  }

  [[nodiscard]] Operation price() const {
    if (m_opcode == "mbarrier" || m_statement.has("mbarrier"))
      return {.pipe = LoadStore,
              .instructions = 1,
              .busy = 1,
              .latency = m_rates.sharedLatency,
              .followsCopies = m_opcode == "cp"};
    if (m_opcode == "barrier" && m_statement.has("cluster"))
      return {.instructions = 1, .latency = m_statement.has("arrive") ? m_rates.l2Latency : 0};
    if (m_opcode == "fence" && !m_statement.oneOf({"async", "mbarrier_init"}).empty())
      return {.role = Role::Jump, .instructions = 1, .latency = m_rates.sharedLatency};
    if (isOneOf(m_opcode, {"ld", "ldu", "st", "atom", "red", "cp"})) return access();
    if (isOneOf(m_opcode, {"mma", "wmma", "wgmma", "ldmatrix", "stmatrix", "movmatrix"}))
      return priceMatrixInstruction(m_statement, m_rates);
    if (sim::texture::usesObject(m_statement.text)) return textureAccess();
    if (isOneOf(m_opcode, {"bra", "brx", "call", "ret", "exit"}))
      return {.role = Role::Jump, .instructions = 1, .latency = constants::branchLatency};
    if (isOneOf(m_opcode, {"bar", "barrier"}))
      return {.role = m_statement.has("warp") ? Role::Compute : Role::Barrier, .instructions = 1};
    if (isOneOf(m_opcode, {"membar", "fence"}))
      return {.role = Role::Jump,
              .instructions = 1,
              .latency = m_statement.has("cta") ? m_rates.l1Latency : constants::fenceLatencies * m_rates.l2Latency,
              .acquires = !m_statement.has("cta")};
    if (isOneOf(m_opcode, {"shfl", "match", "redux"}))
      return {.pipe = LoadStore, .instructions = 1, .busy = 1, .latency = m_rates.sharedLatency};
    if (isOneOf(m_opcode, {"mov", "cvta"})) return {.form = Form::Copy, .isFloat = isFloatType(m_types[0])};
    if (m_opcode == "cvt") return conversion();
    Operation operation = isFloatType(m_types.back()) ? floating() : integer();
    operation.isFloat = isFloatType(m_types.back());
    operation.bytes = sim::ptx::typeBytes(m_types.back());
    countArithmetic(operation);
    return operation;
  }

 private:
  void countArithmetic(Operation& operation) const {
    if (operation.isFloat) operation.arithmetic = m_types.back() == "f64" ? Float64Operations : Float32Operations;
    if (isOneOf(m_opcode, {"setp", "set", "selp", "abs", "neg", "min", "max", "copysign", "testp"}) &&
        operation.isFloat)
      return;
    operation.operations = isOneOf(m_opcode, {"fma", "mad"}) && operation.isFloat ? 2 : 1;
  }

  /// `count` instructions for `pipe`, one after another, among `others` that only need issuing.
  [[nodiscard]] Operation on(Counter pipe, double count, Form form = Form::Other, double others = 0) const {
    double lanes = pipe == Float32 ? m_rates.fp32Lanes : m_rates.integerLanes;
    if (pipe == Float64 && m_rates.fp64Lanes > 0) lanes = m_rates.fp64Lanes;
    if (pipe == Special) lanes = m_rates.specialLanes;
    const double busy = sim::laneCount / lanes;
    const double latency = pipe == Float64 || pipe == Special
                               ? std::max(m_rates.arithmeticLatency * (pipe == Special ? 4.5 : 2), 3 * busy)
                               : m_rates.arithmeticLatency;
    return {.form = form,
            .pipe = pipe,
            .instructions = count + others,
            .busy = count * busy,
            .latency = (count * latency) + (others * m_rates.arithmeticLatency * 0.75)};
  }

  [[nodiscard]] Operation access() const {
    Operation operation{.pipe = LoadStore, .instructions = 1};
    if (m_opcode == "cp" && m_statement.has("bulk") && !m_statement.has("wait_group")) {
      if (m_statement.has("bulk_group")) operation.role = Role::BulkStore;
      if (m_statement.has("mbarrier::complete_tx::bytes")) operation.role = Role::BulkLoad;
      return operation;
    }
    if (m_opcode == "cp") {
      if (m_statement.oneOf({"ca", "cg"}).empty())
        return {.role = m_statement.has("commit_group") ? Role::Compute : Role::AsyncWait, .instructions = 1};
      operation.role = Role::AsyncCopy;
      operation.bytes = m_statement.operands.at(2).bits;
      return operation;
    }
    if (m_statement.has("param")) return {.form = Form::Other, .isFloat = isFloatType(m_types.back())};
    const bool atomic = m_opcode == "atom" || m_opcode == "red";
    operation.role = m_opcode == "st" ? Role::Store : Role::Load;
    operation.bytes = sim::ptx::typeBytes(m_types.back());
    if (atomic)
      operation.role = Role::Atomic;
    else
      operation.bytes *= sim::itemsOf(m_statement.operands.at(m_opcode == "st" ? 1 : 0)).size();
    operation.isFloat = isFloatType(m_types.back());
    operation.isShared = sim::spaceOf(m_statement) == sim::Space::Shared;
    operation.isLocal = m_statement.has("local");
    operation.isStrong = atomic || !m_statement.oneOf({"volatile", "relaxed", "acquire", "release"}).empty();
    if (!operation.isShared && !m_statement.oneOf({"gpu", "sys"}).empty()) {
      operation.releases = !m_statement.oneOf({"release", "acq_rel"}).empty();
      operation.acquires = !m_statement.oneOf({"acquire", "acq_rel"}).empty();
    }
    operation.isReadOnly = m_statement.has("nc") || m_statement.has("const");
    operation.isCombinable = atomic && !operation.isFloat && m_statement.oneOf({"cas", "exch", "inc", "dec"}).empty();
    const sim::ptx::Operand& value = m_statement.operands.back();
    operation.addsOne = operation.isCombinable && m_statement.has("add") && operation.bytes == 4 &&
                        value.kind == sim::ptx::Operand::Kind::Integer && value.bits == 1 && m_rates.architecture >= 80;
    return operation;
  }

  [[nodiscard]] Operation textureAccess() const {
    if (isOneOf(m_opcode, {"txq", "suq"}))
      return {.pipe = LoadStore, .instructions = 1, .busy = 1, .latency = m_rates.l1Latency};
    const bool isSurface = m_opcode.starts_with("su");
    Role role = m_opcode == "sust" ? Role::Store : Role::Load;
    if (m_opcode == "sured") role = Role::Atomic;
    return {.role = role,
            .pipe = LoadStore,
            .instructions = 1,
            .isTexture = !isSurface,
            .isSurface = isSurface,
            .isStrong = role == Role::Atomic,
            .isReadOnly = !isSurface};
  }

  [[nodiscard]] Operation conversion() const {
    const std::string_view to = m_types.front();
    const std::string_view from = m_types.back();
    if (!isFloatType(to) && !isFloatType(from)) return {.form = Form::Copy};
    const bool isNarrow = sim::ptx::typeBytes(to) < 8 && sim::ptx::typeBytes(from) < 8;
    const bool isPlain = isNarrow && isFloatType(to) && (isFloatType(from) ? to != from : m_rates.architecture >= 86);
    Operation operation = on(isPlain ? Integer : Special, 1);
    if (!isNarrow && m_rates.fp64Lanes < m_rates.specialLanes) operation = on(Float64, 1);
    operation.isFloat = isFloatType(to);
    operation.convertsDouble = operation.pipe == Special && (to == "f64" || from == "f64");
    return operation;
  }

  [[nodiscard]] Operation floating() const {
    const bool isDouble = m_types.back() == "f64";
    const bool isRough = !m_statement.oneOf({"approx", "full"}).empty();
    if (isOneOf(m_opcode, {"abs", "neg"})) return {};  // they become an operand's modifier
    if (isOneOf(m_opcode, {"div", "rcp", "sqrt", "rsqrt", "sin", "cos", "ex2", "lg2", "tanh"})) {
      if (isDouble && !m_statement.has("ftz")) return on(Float64, 8, Form::Other, 9);
      return on(Special, 1, Form::Other, isRough ? (m_statement.has("ftz") ? 0.5 : 2) : 9);
    }
    if (m_opcode == "selp") return on(Integer, isDouble ? 2 : 1);
    if (isOneOf(m_opcode, {"min", "max"}) && isDouble) return on(Float64, 1, Form::Other, 3);
    if (isOneOf(m_opcode, {"min", "max", "setp", "set", "copysign", "testp"}) && !isDouble) return on(Integer, 1);
    Form form = Form::Other;
    if (!m_statement.has("rn") && isOneOf(m_opcode, {"add", "sub"})) form = Form::FloatAdd;
    if (!m_statement.has("rn") && m_opcode == "mul") form = Form::FloatMultiply;
    return on(isDouble ? Float64 : Float32, 1, form);
  }

  [[nodiscard]] Operation integer() const {
    const double words = sim::ptx::typeBytes(m_types.back()) == 8 ? 2 : 1;
    if (m_types.back() == "pred") return on(Integer, 1, Form::PredicateLogic);
    if (isOneOf(m_opcode, {"div", "rem"})) {
      if (m_statement.operands.back().kind != sim::ptx::Operand::Kind::Name) return on(Integer, 4 * words);
      Operation operation = on(Special, 3, Form::Other, words == 2 ? 60 : 16);
      operation.divides = true;
      return operation;
    }
    if (isOneOf(m_opcode, {"popc", "clz", "brev", "bfind"})) return on(Special, words);
    // Multiplying is done beside the floats, which leaves the integer pipe free. So can half of the adding be.
    if (isOneOf(m_opcode, {"mul", "mad"})) {
      const Form form = m_opcode == "mul" ? Form::Multiply : Form::MultiplyAdd;
      Operation operation = on(Float32, words == 2 ? 3 : 1, m_statement.has("hi") ? Form::Other : form);
      operation.busy *= m_rates.fp32Lanes / m_rates.integerLanes;
      return operation;
    }
    if (isOneOf(m_opcode, {"add", "sub", "shl"})) {
      Operation operation = on(Integer, words, m_opcode == "shl" ? Form::ShiftLeft : Form::Add);
      operation.busy /= 2;
      return operation;
    }
    if (m_opcode == "and") return on(Integer, words, Form::And);
    if (isOneOf(m_opcode, {"or", "xor", "not"})) return on(Integer, words, Form::Logic);
    return on(Integer, words, m_opcode == "setp" && m_statement.operands.size() == 3 ? Form::Compare : Form::Other);
  }

  const sim::ptx::Statement& m_statement;
  std::string_view m_opcode;
  std::vector<std::string_view> m_types;
  const cuda::Rates& m_rates;
};

/// The decoder adds instructions of its own around a statement's, to widen operands and the like. They cost nothing.
bool isStatementsOwn(const sim::Instruction& instruction, const Operation& operation, bool isLast) {
  if (operation.role == Role::AsyncCopy) return instruction.in.size() == 3;
  if (operation.role == Role::MatrixLoad || operation.role == Role::MatrixStore)
    return instruction.flow == sim::Flow::WarpSync;
  return operation.reads() || operation.writes() ? instruction.taint == sim::Taint::ByHandler : isLast;
}

}  // namespace

LoweredKernel::LoweredKernel(sim::LoadedModule& module, const std::string& symbol, const cuda::Rates& rates,
                             const std::string& cubin) {
  const auto entry = module.ptx().functions().find(symbol);
  const sim::ptx::Tokens body = entry != module.ptx().functions().end() ? entry->second.body : sim::ptx::Tokens();
  std::map<int, uint32_t> pcOfLine;
  sim::decodeKernel(module, symbol, code, [&](const sim::ptx::Statement& statement, uint32_t first) {
    const Operation operation = Pricer(statement, rates).price();
    const auto token = std::ranges::lower_bound(body, statement.text.data(), {},
                                                [](const sim::ptx::Token& each) { return each.text.data(); });
    const bool isKernels = token != body.end() && token->text.data() == statement.text.data();
    operations.resize(code.instructions.size());
    for (size_t pc = first; pc < operations.size(); ++pc) {
      if (!isStatementsOwn(code.instructions[pc], operation, pc + 1 == operations.size())) continue;
      operations[pc] = operation;
      if (isKernels) pcOfLine[token->line] = pc;
    }
  });
  operations.resize(code.instructions.size());
  widths.resize(code.initialRegisters.size());
  for (const auto& [address, function] : code.functions)
    for (const sim::RegisterSlot& slot : function.registers) widths[numberOf(slot.slot)] = slot.bytes;
  // The decoder tags a load or store whose shared address is in a 64-bit register.
  for (size_t pc = 0; pc < operations.size(); ++pc)
    operations[pc].hasNarrowAddress =
        operations[pc].isShared && (code.instructions[pc].offset + (uint64_t{1} << 32)) >> 33 == 0;
  foldInstructions(*this);
  for (Operation& operation : operations) operation.issues = operation.instructions * constants::unseenInstructions;
  findLoops(*this);
  markSteeringLoads(*this);
  fitToMachineCode(*this, cubin, pcOfLine);
}

}  // namespace launchlab::engine::estimate
