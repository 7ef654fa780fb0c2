#include "core/program/runtime/textures/texture_objects.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/runtime/streams/scheduler.h"

namespace launchlab::runtime {
namespace {

constexpr size_t mostGoneRemembered = 256;

}  // namespace

uint64_t TextureObjects::add(const sim::texture::Object& object, const Made& made) {
  require(m_next - sim::texture::firstHandle < sim::texture::mostHandles, cudaErrorMemoryAllocation);
  addObject(m_context.gpu.memory(), m_next, object);
  m_live[m_next] = made;
  return m_next++;
}

const TextureObjects::Made* TextureObjects::find(uint64_t handle, bool isSurface) const {
  const auto found = m_live.find(handle);
  return found != m_live.end() && found->second.isSurface == isSurface ? &found->second : nullptr;
}

void TextureObjects::destroy(uint64_t handle, const Site& site) {
  if (m_live.erase(handle) == 0) return;
  m_going.push_back({handle, &site, m_context.streams.scheduler().workQueued()});
  removeDestroyed();
}

void TextureObjects::reset() {
  for (const auto& [handle, made] : std::exchange(m_live, {})) m_going.push_back({handle});
  removeDestroyed();
}

uint64_t TextureObjects::removeDestroyed() {
  const Pending& pending = m_context.streams.scheduler().pending();
  for (; !m_going.empty() && (pending.empty() || pending.begin()->first > m_going.front().sequence); ++m_removed) {
    m_context.gpu.memory().release(sim::texture::addressOfObject(m_going.front().handle));
    m_gone.push_back(m_going.front());
    m_going.pop_front();
    if (m_gone.size() > mostGoneRemembered) m_gone.pop_front();
  }
  return m_removed;
}

std::set<uint64_t> TextureObjects::arraysOnlyRead() const {
  std::set<uint64_t> read;
  std::vector<uint64_t> written;
  const auto note = [&](uint64_t handle) {
    const sim::texture::Object& object = *sim::texture::findObject(m_context.gpu.memory(), handle);
    if (object.isSurface) return written.push_back(object.addresses[0]);
    if (object.isArray) read.insert(object.addresses.begin(), object.addresses.begin() + object.levels);
  };
  for (const auto& [handle, made] : m_live)
    if (made.resource.resType <= cudaResourceTypeMipmappedArray) note(handle);
  for (const Destroyed& going : m_going) note(going.handle);
  for (const uint64_t address : written) read.erase(address);
  return read;
}

bool TextureObjects::explain(const sim::BadAccess& access, Finding& finding) const {
  using sim::texture::addressOfObject;
  const auto onLine = [&](const Site* site) {
    return site != nullptr && site->place.line != 0 ? " on " + site->lineAsSeenFrom({{finding.file}}) : "";
  };
  if (const Allocation* freed = access.region == nullptr ? m_context.memory.findFreed(access.address) : nullptr) {
    if (!contains(freed->madeBy, "Array")) return false;
    finding.kind = FindingKind::UseAfterFree;
    finding.buffer = freed->name;
    finding.message =
        fmt::format("The array '{}' was freed{}, but {} still {} it through a texture or surface object.", freed->name,
                    onLine(freed->freedAt), access.thread, access.writes ? "writes" : "reads");
    finding.fixes = {{fmt::format("Free '{}' only after the last launch that uses it", freed->name)}};
    return true;
  }
  if (access.address < addressOfObject(sim::texture::firstHandle) || access.address > addressOfObject(0)) return false;
  if (access.address >= addressOfObject(m_next)) return true;
  const auto gone =
      std::ranges::find(m_gone, access.address, [](const Destroyed& it) { return addressOfObject(it.handle); });
  finding.kind = FindingKind::UseAfterFree;
  finding.message = fmt::format("A texture or surface object that was destroyed{} is used by {}.",
                                onLine(gone != m_gone.end() ? gone->site : nullptr), access.thread);
  finding.fixes = {{"Destroy it only after the last launch that uses it"}};
  return true;
}

void TextureObjects::reportLeaks() const {
  if (m_live.empty()) return;
  const Made& first = m_live.begin()->second;
  m_context.record.report(first.site->cite(
      {.kind = FindingKind::Leak,
       .severity = Severity::Advice,
       .message = fmt::format("The program ends without destroying the {} object that this makes{}.",
                              first.isSurface ? "surface" : "texture",
                              m_live.size() > 1 ? fmt::format(", and {} more", withCommas(m_live.size() - 1)) : ""),
       .value = m_live.size(),
       .fixes = {{"Destroy each after its last use",
                  first.isSurface ? "cudaDestroySurfaceObject(surface);" : "cudaDestroyTextureObject(texture);"}}}));
}

}  // namespace launchlab::runtime
