#include <fmt/core.h>

#include <algorithm>

#include "core/program/runtime/queries/devices.h"
#include "core/program/runtime/textures/array_rules.h"
#include "core/program/runtime/textures/descriptions.h"
#include "core/program/runtime/textures/texture_objects.h"

namespace launchlab::runtime {
namespace {

const TextureObjects::Made& madeObject(Call& call, uint64_t handle, bool isSurface) {
  const TextureObjects::Made* made = call.context.part<TextureObjects>().find(handle, isSurface);
  if (made == nullptr)
    refuseBecause(call,
                  fmt::format("{} is given {:#x}, which is no {} object, or one that has been destroyed.", call.name(),
                              handle, isSurface ? "surface" : "texture"),
                  {"Ask before destroying it, and check that it was made"});
  return *made;
}

}  // namespace

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* pTexObject, const cudaResourceDesc* pResDesc,
                                    const cudaTextureDesc* pTexDesc, const cudaResourceViewDesc* pResViewDesc) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    require(pTexObject != nullptr && pResDesc != nullptr);
    require(pTexDesc != nullptr, cudaErrorInvalidResourceHandle);
    const sim::texture::Object object = describedTexture(call, *pResDesc, *pTexDesc, pResViewDesc);
    TextureObjects::Made made{false, *pResDesc, *pTexDesc, {}, &call.site()};
    if (pResViewDesc != nullptr) made.view = *pResViewDesc;
    if (std::ranges::count(object.sampler.edges, sim::texture::Edge::Border) == 0)
      std::ranges::fill(made.sampling.borderColor, 0.0F);
    *pTexObject = call.context.part<TextureObjects>().add(object, made);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* pSurfObject, const cudaResourceDesc* pResDesc) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    require(pSurfObject != nullptr && pResDesc != nullptr);
    *pSurfObject = call.context.part<TextureObjects>().add(describedSurface(call, *pResDesc),
                                                           {true, *pResDesc, {}, {}, &call.site()});
  });
}

// CUDA lets both pass for any number at all.
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texObject) {
  return enter({__func__, Step::Kind::Other},
               [&](Call& call) { call.context.part<TextureObjects>().destroy(texObject, call.site()); });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surfObject) {
  return enter({__func__, Step::Kind::Other},
               [&](Call& call) { call.context.part<TextureObjects>().destroy(surfObject, call.site()); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* pResDesc, cudaTextureObject_t texObject) {
  return enter({__func__}, [&](Call& call) { answer(pResDesc, madeObject(call, texObject, false).resource); });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* pTexDesc, cudaTextureObject_t texObject) {
  return enter({__func__}, [&](Call& call) { answer(pTexDesc, madeObject(call, texObject, false).sampling); });
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* pResViewDesc, cudaTextureObject_t texObject) {
  return enter({__func__}, [&](Call& call) { answer(pResViewDesc, madeObject(call, texObject, false).view); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* pResDesc, cudaSurfaceObject_t surfObject) {
  return enter({__func__}, [&](Call& call) { answer(pResDesc, madeObject(call, surfObject, true).resource); });
}

}  // extern "C"

}  // namespace launchlab::runtime
