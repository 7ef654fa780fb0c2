#pragma once

#include <deque>
#include <set>

#include "core/program/runtime/context.h"
#include "core/sim/textures/texture.h"

namespace launchlab::runtime {

/// The program's texture and surface objects, each of which the simulator has in its memory.
class TextureObjects : public Part {
 public:
  /// What it was made from.
  struct Made {
    bool isSurface = false;
    cudaResourceDesc resource{};
    cudaTextureDesc sampling{};
    cudaResourceViewDesc view{};
    const Site* site = nullptr;
  };

  explicit TextureObjects(Context& context) : m_context(context) {}

  uint64_t add(const sim::texture::Object& object, const Made& made);
  /// Null unless it is alive and of that kind.
  [[nodiscard]] const Made* find(uint64_t handle, bool isSurface) const;
  /// Work that is already queued may still use it, as it can on a GPU.
  void destroy(uint64_t handle, const Site& site);
  void reset() override;

  /// Before a kernel runs: takes the destroyed objects that no earlier work waits for out of the simulator. Returns how
  /// many have ever gone, which a repeated launch depends on.
  uint64_t removeDestroyed();
  /// The addresses of the arrays that have a texture but no surface, so that no kernel can write them.
  [[nodiscard]] std::set<uint64_t> arraysOnlyRead() const;

  /// Rewrites the finding for an access through a destroyed object, or to a freed array. False for any other.
  bool explain(const sim::BadAccess& access, Finding& finding) const;
  void reportLeaks() const;

 private:
  struct Destroyed {
    uint64_t handle = 0;
    const Site* site = nullptr;
    /// How much work had been queued before.
    uint64_t sequence = 0;
  };

  Context& m_context;
  uint64_t m_next = sim::texture::firstHandle;
  std::map<uint64_t, Made> m_live;
  /// Both oldest first. Only the latest of those that are gone are remembered.
  std::deque<Destroyed> m_going;
  std::deque<Destroyed> m_gone;
  uint64_t m_removed = 0;
};

}  // namespace launchlab::runtime
