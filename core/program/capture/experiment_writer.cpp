#include "core/program/capture/experiment_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/text.h"
#include "core/experiment/data/npy.h"
#include "core/experiment/edit.h"
#include "core/experiment/written.h"
#include "core/program/capture/captured_texture.h"
#include "core/program/capture/captured_tolerance.h"

namespace launchlab::program::capture {
namespace {

using experiment::tomlString;

/// Nothing for what an experiment cannot write exactly.
std::optional<experiment::Scalar> scalarIn(std::string_view bytes, ElementType type) {
  if (bytes.size() != sizeOf(type)) return std::nullopt;
  experiment::Array cell(type, {1});
  std::ranges::copy(bytes, cell.bytes().begin());
  const experiment::Number number = cell.at(0);
  if (!isFloat(type))
    return experiment::fits(number, ElementType::Int64)
               ? std::optional<experiment::Scalar>(static_cast<int64_t>(number))
               : std::nullopt;
  if (!std::isfinite(number)) return std::nullopt;
  return parseNumber<double>(experiment::formatElement(number, type));
}

std::string scalarAsToml(const experiment::Scalar& value, const std::string& formula) {
  return formula == experiment::formatScalar(value) ? formula : tomlString(formula);
}

std::string bytesAsToml(std::string_view bytes, const std::vector<size_t>& pointers) {
  std::string digits;
  for (size_t at = 0; at < bytes.size(); ++at)
    digits += fmt::format("{}{:02x}", at != 0 && at % 8 == 0 ? " " : "", static_cast<uint8_t>(bytes[at]));
  return fmt::format("{{ bytes = \"{}\"{} }}", digits,
                     pointers.empty() ? "" : fmt::format(", pointers = [{}]", fmt::join(pointers, ", ")));
}

std::string typeAsToml(const experiment::BufferType& type) {
  return type.isStruct() ? type.name : tomlString(type.name);
}

std::vector<std::string> linksAsToml(const experiment::Links& links) {
  std::vector<std::string> lines;
  if (links.address != 0) lines.push_back(fmt::format("address = {:#x}", links.address));
  if (links.holdsPointers) lines.emplace_back("holds_pointers = true");
  return lines;
}

/// Reading NumPy's form back keeps every bit only for these.
bool suitsNpy(const experiment::BufferType& type) {
  return type.isUniform() && !type.isStruct() && !type.fields[0].isBool;
}

bool isAllZero(const Region& region) { return region.allocation->contents.find_first_not_of('\0') == notFound; }

bool namesARow(const std::string& name) {
  const std::string lower = lowerCase(name);
  return isListed(lower, "w nx") || lower.starts_with("ld") || contains(lower, "width") || contains(lower, "col");
}

}  // namespace

ExperimentWriter::ExperimentWriter(const CaptureSubject& subject, KernelForm form)
    : m_subject(subject),
      m_launch(subject.launch),
      m_kernel(m_launch.code->kernels.at(m_launch.kernel)),
      m_form(form),
      m_formulas(m_launch, subject.written ? &*subject.written : nullptr, form != KernelForm::Ptx, m_names,
                 subject.parameterNames),
      m_memory(m_launch, subject.types) {
  for (const SetConstant& constant : subject.constants)
    if (constant.isInDeviceCode && form != KernelForm::Ptx) m_names.define(constant.name, constant.value);
  const std::string kernel = form == KernelForm::Ptx ? subject.needs.nameInPtx : m_formulas.kernel();
  const std::string configuration = m_formulas.configuration();
  m_notes = m_formulas.notes();
  std::vector<std::string> arguments;
  arguments.reserve(m_kernel.parameters.size());
  for (size_t position = 0; position < m_kernel.parameters.size(); ++position) arguments.push_back(argument(position));
  for (const cuda::Launch::Allocation& allocation : *m_launch.memory)
    if (allocation.isVariable && subject.needs.variables.contains(allocation.name) && !allocation.contents.empty())
      m_memory.use(*m_memory.regionAt(allocation.address), false);
  m_memory.keepAddressesThatMayBeStored();

  std::string buffers;
  std::string symbols;
  for (Region* region : m_memory.used())
    (region->allocation->isVariable ? symbols : buffers) +=
        region->allocation->isVariable ? symbolLine(*region) : bufferTable(*region);
  m_tables = fmt::format("{}{}{}{}\n[[launch]]\nkernel = {}\n{}args = [{}]\n", m_names.tables(), buffers,
                         symbols.empty() ? "" : "\n[symbols]\n", symbols, tomlString(kernel), configuration,
                         joined(arguments, ", "));
}

void ExperimentWriter::nameBuffer(Region& region, const std::string& otherName) {
  const std::string& own = region.allocation->name;
  if (region.name.empty())
    region.name = m_names.buffer((own.empty() || contains(own, " ")) && !otherName.empty() ? otherName : own);
}

std::optional<std::string> ExperimentWriter::pointer(uint64_t address, bool mayBeWritten,
                                                     const std::string& otherName) {
  if (address == 0) return "\"null\"";
  Region* region = m_memory.regionAt(address);
  if (region == nullptr || region->allocation->isVariable) return std::nullopt;
  const uint64_t offset = address - region->allocation->address;
  if (offset % region->type().bytes != 0) return std::nullopt;
  m_memory.use(*region, mayBeWritten);
  region->isEnteredMidway = region->isEnteredMidway || offset != 0;
  nameBuffer(*region, otherName);
  return tomlString(offset == 0 ? region->name : fmt::format("{} + {}", region->name, offset / region->type().bytes));
}

std::optional<std::string> ExperimentWriter::fields(size_t position) {
  constexpr size_t mostFields = 64;
  const DebugType& type = m_subject.types.ofParameter(position);
  const std::string_view bytes = m_launch.arguments->at(position);
  if (m_form != KernelForm::Source || !type.layout || !type.isAggregate || type.bytes != bytes.size() ||
      type.layout->fields.size() > mostFields)
    return std::nullopt;
  std::vector<std::string> values;
  for (const experiment::Field& field : type.layout->fields) {
    std::optional<std::string> value;
    const std::string_view own = bytes.substr(field.offset, sizeOf(field.type));
    if (const auto held = std::ranges::find(type.pointers, field.offset, &DebugType::Pointer::offset);
        held != type.pointers.end())
      value = pointer(wordAt(own), !held->isToConst, field.name);
    else if (const auto number = scalarIn(own, field.type); number && m_memory.regionAt(wordAt(own)) == nullptr &&
                                                            !(field.isBool && experiment::numberOf(*number) > 1))
      value = experiment::formatScalar(*number);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return "[" + joined(values, ", ") + "]";
}

std::optional<std::string> ExperimentWriter::texture(size_t position) {
  const std::optional<sim::texture::Object> object = textureIn(m_launch, position);
  if (!object) return std::nullopt;
  const std::optional<std::string> start =
      pointer(object->addresses[0], object->isSurface, m_formulas.nameOfParameter(position));
  Region* region = m_memory.regionAt(object->addresses[0]);
  if (!start || region == nullptr) throw UnsupportedError("A texture's memory has been freed, or is a variable.");
  const uint64_t row = object->pitchOf(0) / region->type().bytes;
  const uint64_t rows = uint64_t{object->size[1]} * object->size[2];
  if (rows > 1 && row * rows == region->elements()) region->shape = {rows, row};
  return textureAsToml(*object, *start, region->type());
}

std::string ExperimentWriter::argument(size_t position) {
  if (std::optional<std::string> text = texture(position)) return *text;
  using Kind = cuda::KernelParameter::Kind;
  const cuda::KernelParameter& parameter = m_kernel.parameters[position];
  const DebugType& type = m_subject.types.ofParameter(position);
  const std::string& bytes = m_launch.arguments->at(position);
  std::optional<std::string> text;
  if (parameter.kind == Kind::Pointer || type.isPointer) {
    text = pointer(wordAt(bytes), parameter.mayWrite && m_subject.needs.writesThrough.at(position),
                   m_formulas.nameOfParameter(position));
  } else if (parameter.kind == Kind::Record) {
    text = fields(position);
  } else if (m_memory.regionAt(wordAt(bytes)) == nullptr) {
    // PTX alone does not say whether an integer is signed.
    const bool isUntyped = m_form != KernelForm::Ptx && m_kernel.symbol == m_launch.kernel && type.layout;
    const ElementType number = isUntyped ? type.layout->number() : parameter.element.value_or(ElementType::BFloat16);
    if (const std::optional<experiment::Scalar> value = scalarIn(bytes, number)) {
      const std::string formula = m_formulas.argument(position, *value);
      const auto* size = std::get_if<int64_t>(&*value);
      if (size != nullptr && *size > 1 && !isDigit(formula[0]) && !contains(formula, "."))
        m_sizes.emplace_back(formula, *size);
      text = scalarAsToml(*value, formula);
    }
  }
  if (text) return *text;
  const bool isLaidOut = type.layout && type.bytes == bytes.size();
  return bytesAsToml(
      bytes, m_memory.followPointersIn(bytes, isLaidOut ? *type.layout : experiment::BufferType(ElementType::UInt8)));
}

/// By the arguments where they give its size, so that they count as the problem's and not as something to tune.
std::string ExperimentWriter::shapeOf(const Region& region) {
  if (!region.shape.empty()) return fmt::format("[{}]", fmt::join(region.shape, ", "));
  const uint64_t count = region.elements();
  const uint64_t width = region.type().bytes;
  for (const auto& [name, size] : m_sizes)
    if (size == count) return fmt::format("[\"{}\"]", name);
  for (const auto& [rows, height] : m_sizes)
    for (const auto& [row, length] : m_sizes)
      if (contains(lowerCase(row), "pitch") && length % width == 0 &&
          saturatingMultiply(height, length) == count * width)
        return fmt::format(R"(["{}", "{}"])", rows, width == 1 ? row : fmt::format("{} / {}", row, width));
  std::string flat = fmt::format("[{}]", count);
  for (const auto& [rows, height] : m_sizes) {
    for (const auto& [row, length] : m_sizes) {
      if (saturatingMultiply(height, length) != count) continue;
      if ((namesARow(row) && !namesARow(rows)) || m_sizes.size() == 1) return fmt::format(R"(["{}", "{}"])", rows, row);
      if (rows != row || isDigit(flat[1])) flat = fmt::format(R"(["{} * {}"])", rows, row);
    }
  }
  return flat;
}

std::string ExperimentWriter::initOf(const Region& region) {
  if (isAllZero(region)) return "\"zeros\"";
  const std::string name = region.allocation->isVariable
                               ? m_names.buffer(plainNameOf(nameOfVariable(region.allocation->name)))
                               : region.name;
  return dataFile(region, name, region.allocation->contents);
}

std::string ExperimentWriter::dataFile(const Region& region, const std::string& name, const std::string& contents) {
  const experiment::BufferType type = region.type();
  const std::string hash = contentHash(type.name + contentHash(contents)).substr(0, 8);
  m_data.push_back({type, &contents, fmt::format("{}-{}.{}", name, hash, suitsNpy(type) ? "npy" : "bin")});
  return tomlString(m_data.back().fileName);
}

std::string ExperimentWriter::expectationOf(const Region& region, bool isPerBlock) {
  const bool isCompared = !isPerBlock && (region.knownType || !m_subject.needs.addsFloatsAtomically);
  if (m_subject.results == nullptr)
    return isCompared && region.mayBeWritten ? "expect = \"baseline\"\n" + usualTolerance(region.type()) : "";
  const auto result = m_subject.results->find(region.allocation->address);
  if (result == m_subject.results->end()) {
    // Unless an output changed beside it, a launch that did nothing would pass.
    const bool hasOutput = std::ranges::any_of(m_memory.used(), [&](const Region* other) {
      return !other->allocation->isVariable && m_subject.results->contains(other->allocation->address) &&
             (other->knownType || !m_subject.needs.addsFloatsAtomically);
    });
    return isCompared && region.mayBeWritten && hasOutput
               ? fmt::format("expect = {}\n{}", initOf(region), usualTolerance(region.type()))
               : "";
  }
  if (!isCompared) {
    m_notes.push_back(
        fmt::format("'{}' has no known type and is added to atomically, so it is not compared.", region.name));
    return {};
  }
  if (const uint64_t blocks = volume(m_launch.config.grid); blocks > 1 && region.elements() == blocks)
    m_notes.push_back(
        fmt::format("'{}' has an element for each block, so only this grid can give the same.", region.name));
  return fmt::format("expect = {}\n{}", dataFile(region, region.name + "-result", result->second),
                     toleranceBetween(region.type(), region.allocation->contents, result->second));
}

bool ExperimentWriter::hasAnElementPerBlock(const Region& region) const {
  const uint64_t blocks = volume(m_launch.config.grid);
  if (m_subject.failed || !region.mayBeWritten || region.links.address != 0 || blocks == 0 ||
      region.elements() % blocks != 0 || region.elements() / blocks >= volume(m_launch.config.block) ||
      !(isAllZero(region) || region.isUnwritten()))
    return false;
  return std::ranges::any_of(m_subject.steps, [&](const Step& step) {
    return step.kind == Step::Kind::Allocate && step.buffer == region.allocation->name &&
           m_formulas.isSizedByTheGrid(step.place);
  });
}

std::string ExperimentWriter::bufferTable(Region& region) {
  nameBuffer(region, "");
  const experiment::BufferType type = region.type();
  const bool isPerBlock = hasAnElementPerBlock(region);
  const std::string shape =
      isPerBlock ? fmt::format("[{}]", region.elements() * m_launch.config.block[0]) : shapeOf(region);
  // What the launch is not meant to fill would be reported as unwritten.
  const bool isPartlyMeant = region.isEnteredMidway || contains(lowerCase(shape), "pitch");
  const bool isUnwritten = region.isUnwritten();
  const std::string init = !isUnwritten                           ? initOf(region)
                           : isPartlyMeant && region.mayBeWritten ? "\"zeros\""
                                                                  : "\"none\"";
  std::string table =
      fmt::format("\n[buffers.{}]\ntype = {}\nshape = {}\ninit = {}\n", region.name, typeAsToml(type), shape, init);
  // Unless that was to blame, it would only be warned of as a short upload.
  if (const uint64_t tail = region.allocation->unwrittenTail;
      !isUnwritten && tail != 0 && m_subject.readUnwritten.contains(region.allocation->name))
    table += fmt::format("copy_bytes = {}\n", region.allocation->contents.size() - tail);
  for (const std::string& line : linksAsToml(region.links)) table += line + "\n";
  if (isPerBlock)
    m_notes.push_back(
        fmt::format("'{}' has a part for each block, so it has room for any grid and is not compared.", region.name));
  return table + expectationOf(region, isPerBlock);
}

std::string ExperimentWriter::symbolLine(const Region& region) {
  const std::string& symbol = region.allocation->name;
  std::vector<std::string> keys{"type = " + typeAsToml(region.type()), "init = " + initOf(region)};
  std::ranges::move(linksAsToml(region.links), std::back_inserter(keys));
  return fmt::format("{} = {{ {} }}\n",
                     experiment::tomlKey(m_form == KernelForm::Ptx ? symbol : nameOfVariable(symbol)),
                     joined(keys, ", "));
}

void ExperimentWriter::writeDataTo(const std::filesystem::path& folder) const {
  for (const auto& [type, contents, fileName] : m_data) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(folder / fileName, ignored)) continue;
    if (!suitsNpy(type)) {
      writeFileAtomically(folder / fileName, *contents);
      continue;
    }
    experiment::Array array(type, {contents->size() / type.bytes});
    std::memcpy(array.bytes().data(), contents->data(), contents->size());
    writeFileAtomically(folder / fileName, experiment::toNpy(array));
  }
}

}  // namespace launchlab::program::capture
