#include "core/sim/textures/texture.h"

#include <cstring>

#include "core/sim/global_memory.h"

namespace launchlab::sim::texture {

void addObject(GlobalMemory& memory, uint64_t handle, const Object& object) {
  Region& region = memory.allocateAt("a texture object", addressOfObject(handle), sizeof object);
  region.readOnly = true;
  std::memcpy(&region.data[0], &object, sizeof object);
}

const Object* findObject(GlobalMemory& memory, uint64_t handle) {
  if (handle - firstHandle >= mostHandles) return nullptr;
  const Region* region = memory.whole(addressOfObject(handle), sizeof(Object));
  return region != nullptr ? reinterpret_cast<const Object*>(&region->data[0]) : nullptr;
}

}  // namespace launchlab::sim::texture
