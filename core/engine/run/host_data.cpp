#include "core/engine/run/host_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/experiment/contents.h"
#include "core/experiment/data/data_file.h"

namespace launchlab::engine {
namespace {

constexpr size_t deepestDependency = 32;

template <class Functions, class Output>
void callRegistered(const Functions& functions, const std::string& name, experiment::DataContext& context,
                    Output& output, const std::string& place) {
  const auto found = functions.find(name);
  if (found == functions.end())
    throw InputError(fmt::format("{}: '{}' is not built in.{}", place, name, didYouMean(name, keysOf(functions))));
  try {
    found->second(context, output);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}: {}", place, name, error.what()));
  }
}

std::string describe(const experiment::Init& init, const DataFiles& files) {
  const auto file = files.find(init.source);
  const experiment::FileOptions& options = init.file;
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {} [{}|{}|{}|{}|{}|{}|{}|{}]", init.field, static_cast<int>(init.kind),
                  init.source, file != files.end() ? file->second.hash : "", experiment::formatScalar(init.low),
                  experiment::formatScalar(init.high), init.seed, init.scale.value_or(NAN), options.decimal,
                  options.separator, options.skip.value_or(UINT64_MAX), fmt::join(options.columns, "\n"), options.array,
                  options.stored ? nameOf(*options.stored) : "", options.bigEndian,
                  options.transpose ? fmt::to_string(*options.transpose) : "");
  for (const experiment::Scalar& value : init.values) text += " " + experiment::formatScalar(value);
  for (const experiment::Init& field : init.fields) text += "{" + describe(field, files) + "}";
  return text;
}

/// Both have one shape, and `member` has some of the fields of `array`.
void copyFields(experiment::Array& array, const experiment::Array& member) {
  const size_t stride = array.type().bytes;
  for (const experiment::Field& field : member.type().fields)
    for (size_t at = field.offset; at < array.bytes().size(); at += stride)
      std::memcpy(&array.bytes()[at], &member.bytes()[at], sizeOf(field.type));
}

std::optional<experiment::BufferType> typeOf(const experiment::SymbolPlan& symbol,
                                             const cuda::DeviceVariable& variable) {
  if (symbol.type) return symbol.type;
  std::string_view name = trimmed(std::string_view(variable.typeName).substr(0, variable.typeName.find('[')));
  name = name.substr(0, name.find(' '));  // "float4 const"
  if (variable.element && name != "bool") return *variable.element;
  return experiment::bufferTypeNamed(name);
}

}  // namespace

void HostData::use(const experiment::Plan& plan, const DataFiles& dataFiles) {
  m_plan = &plan;
  m_dataFiles = &dataFiles;
  m_beingMade.clear();
  for (auto& [key, entry] : m_entries) entry.used = false;
}

void HostData::forgetUnused() {
  std::erase_if(m_entries, [](const auto& entry) { return !entry.second.used; });
}

void HostData::dependOn(const std::function<std::string()>& fingerprint) {
  if (!m_beingMade.empty()) m_beingMade.back()->dependencies.emplace_back(fingerprint, fingerprint());
}

HostData::Remembered HostData::remember(const std::string& key, const std::function<Remembered()>& compute) {
  if (m_beingMade.size() == deepestDependency) throw InputError("it depends on its own result.");
  const auto found = m_entries.find(key);
  const bool isCurrent = found != m_entries.end() &&
                         std::all_of(found->second.dependencies.begin(), found->second.dependencies.end(),
                                     [](const auto& dependency) { return dependency.first() == dependency.second; });
  if (!isCurrent) {
    m_entries.erase(key);
    Entry made;
    m_beingMade.push_back(&made);
    made.value = compute();
    m_beingMade.pop_back();
    m_entries[key] = std::move(made);
  }
  Entry& entry = m_entries[key];
  entry.used = true;
  if (!m_beingMade.empty()) {
    auto& outer = m_beingMade.back()->dependencies;
    outer.insert(outer.end(), entry.dependencies.begin(), entry.dependencies.end());
  }
  return entry.value;
}

std::optional<int64_t> HostData::findParam(const std::string& name) {
  const auto read = [this, name]() -> std::optional<int64_t> {
    const auto found = m_plan->parameters.find(name);
    return found != m_plan->parameters.end() ? experiment::wholeNumber(found->second) : std::nullopt;
  };
  dependOn([read] { return read() ? std::to_string(*read()) : ""; });
  return read();
}

const experiment::Array& HostData::input(const std::string& buffer) {
  const experiment::BufferPlan* plan = m_plan->findBuffer(buffer);
  if (plan == nullptr || !plan->init.hasContents())
    throw InputError(fmt::format("it needs an input buffer named '{}'.", buffer));
  dependOn([this, buffer] {
    const experiment::BufferPlan* current = m_plan->findBuffer(buffer);
    return current != nullptr ? keyOf(*current, current->init) : "";
  });
  return *contents(*plan);
}

std::string HostData::keyOf(const experiment::BufferPlan& buffer, const experiment::Init& init) const {
  return fmt::format("{} {} {} {}", buffer.name, experiment::nameOf(buffer.type), experiment::formatShape(buffer.shape),
                     contentHash(describe(init, *m_dataFiles)));
}

std::shared_ptr<const experiment::Array> HostData::contents(const experiment::BufferPlan& buffer) {
  return shared("init " + keyOf(buffer, buffer.init),
                [&] { return make(buffer.init, buffer, buffer.place + ".init"); });
}

std::shared_ptr<const experiment::Expected> HostData::expected(const experiment::BufferPlan& buffer) {
  return shared("expect " + buffer.expect.source + keyOf(buffer, buffer.expect.values),
                [&] { return makeExpected(buffer); });
}

experiment::Array HostData::symbolContents(const std::string& name, const experiment::SymbolPlan& symbol,
                                           const cuda::DeviceVariable& variable) {
  using Kind = experiment::Init::Kind;
  experiment::Init init = symbol.init;
  const std::optional<experiment::BufferType> type = typeOf(symbol, variable);
  const auto refuse = [&](const std::string& cause) { return InputError(symbol.place + ": " + cause); };
  if (!init.hasContents()) return {};
  if (!type && init.kind == Kind::Zeros) return {ElementType::UInt8, {variable.bytes}};
  if (type && variable.bytes % type->bytes != 0)
    throw refuse(fmt::format("'{}' has {}, which is not a whole number of elements of {}.", name,
                             counted(variable.bytes, "byte"), counted(type->bytes, "byte")));
  if (init.kind == Kind::File)
    return experiment::parseStartOfArray(init.source, *m_dataFiles->at(init.source).contents, type, variable.bytes,
                                         init.file);
  if (!type)
    throw refuse(fmt::format(
        R"(say what '{0}' holds, as in {0} = {{ type = {{ x = "float32", id = "int32" }}, init = … }}.)", name));
  const uint64_t room = variable.bytes / type->bytes;
  if (init.kind != Kind::List) return make(init, {.name = name, .type = *type, .shape = {room}}, symbol.place);
  // As in C, the rest of a list's last element is zero.
  const uint64_t elements = ceilDiv(init.values.size(), type->fields.size());
  if (elements > room)
    throw refuse(fmt::format("the list has {}, but '{}' has room for {}.", counted(init.values.size(), "number"), name,
                             withCommas(room * type->fields.size())));
  init.values.resize(elements * type->fields.size());
  return make(init, {.name = name, .type = *type, .shape = {elements}}, symbol.place);
}

experiment::Array HostData::make(const experiment::Init& init, const experiment::BufferPlan& buffer,
                                 const std::string& place) {
  using Kind = experiment::Init::Kind;
  if (init.kind == Kind::File)
    return experiment::parseDataFile(init.source, *m_dataFiles->at(init.source).contents, buffer.type, buffer.shape,
                                     init.file);
  requireHostMemory(buffer.bytes(), place);
  experiment::Array array(buffer.type, buffer.shape);
  if (init.kind == Kind::Generator) callRegistered(m_registry.generators, init.source, *this, array, place);
  try {
    experiment::fillArray(array, init, buffer.name,
                          [&](const std::string& name) { return param(name, INT64_MIN, INT64_MAX); });
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", place, error.what()));
  }
  for (const experiment::Init& field : init.fields) {
    const experiment::BufferPlan member{.name = buffer.name + "." + field.field,
                                        .type = experiment::memberOf(buffer.type, field.field),
                                        .shape = buffer.shape};
    copyFields(array, make(field, member, place + ".fields." + field.field));
  }
  return array;
}

experiment::Expected HostData::makeExpected(const experiment::BufferPlan& buffer) {
  if (buffer.expect.kind != experiment::Expect::Kind::Reference)
    return {make(buffer.expect.values, buffer, buffer.place + ".expect")};
  requireHostMemory(buffer.bytes(), buffer.place + ".expect");
  experiment::Expected expected{experiment::Array(buffer.type, buffer.shape)};
  callRegistered(m_registry.references, buffer.expect.source, *this, expected, buffer.place + ".expect");
  return expected;
}

}  // namespace launchlab::engine
