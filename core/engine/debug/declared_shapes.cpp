#include "core/engine/debug/declared_shapes.h"

#include <set>

#include "core/base/text.h"
#include "core/engine/debug/debug_build.h"
#include "core/engine/debug/debug_types.h"
#include "core/engine/debug/ptx_dwarf.h"

namespace launchlab::engine {
namespace {

using ArraysByName = std::multimap<std::string, DeclaredArray, std::less<>>;

void collectHints(Dwarf_Die parent, ArraysByName& arrays, int depth) {
  for (const Dwarf_Die& entry : dwarf::childrenOf(parent)) {
    const std::string_view name = dwarf::textOfEntry(entry);
    const std::optional<Dwarf_Die> pointer =
        name.starts_with(shapeHintPrefix) ? dwarf::peeled(dwarf::typeOfEntry(entry)).entry : std::nullopt;
    if (const auto array = pointer ? declaredArrayOf(dwarf::typeOfEntry(*pointer)) : std::nullopt)
      arrays.emplace(name.substr(shapeHintPrefix.size()), *array);
    if (depth < dwarf::deepestType) collectHints(entry, arrays, depth + 1);
  }
}

bool mayDeclareATile(std::string_view source) {
  return std::ranges::any_of(split(source, ';'), [](std::string_view statement) {
    return contains(statement, "__shared__") && std::ranges::count(statement, '[') > 1;
  });
}

}  // namespace

void giveDeclaredShapes(AccessLog& log, const Variant& variant) {
  const cuda::Sources& sources = variant.request.sources;
  const bool hasTile = mayDeclareATile(sources.text) || std::ranges::any_of(sources.headers, [](const auto& file) {
                         return mayDeclareATile(file.second);
                       });
  if (!hasTile || std::ranges::count(log.arrays, LoggedArray::Space::Shared, &LoggedArray::space) == 0) return;
  ArraysByName declared;
  try {
    const PtxDwarf dwarf(debugBuildOf(variant).ptx, {});
    for (const Dwarf_Die& unit : dwarf.units()) collectHints(unit, declared, 0);
  } catch (const InputError&) {
    return;  // what builds only when optimised keeps flat arrays
  }
  for (LoggedArray& array : log.arrays) {
    if (array.space != LoggedArray::Space::Shared) continue;
    // Other kernels may have an array of this name.
    std::set<experiment::Shape> fitting;
    for (auto [same, end] = declared.equal_range(array.name); same != end; ++same)
      if (same->second.element.bytes == array.elementBytes &&
          experiment::elementCount(same->second.extents) == experiment::elementCount(array.shape))
        fitting.insert(same->second.extents);
    if (fitting.size() == 1) array.shape = *fitting.begin();
  }
}

}  // namespace launchlab::engine
