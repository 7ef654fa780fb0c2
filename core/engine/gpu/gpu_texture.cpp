#include "core/engine/gpu/gpu_texture.h"

#include <bit>

#include "core/cuda/device/driver.h"
#include "core/sim/textures/texture.h"

namespace launchlab::engine {
namespace {

using sim::texture::Format;
using sim::texture::Geometry;

CUarray_format arrayFormatOf(const Format& format) {
  if (format.kind == Format::Kind::Float) return format.channelBytes == 2 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
  const CUarray_format narrowest =
      format.kind == Format::Kind::Signed ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8;
  return static_cast<CUarray_format>(narrowest + std::countr_zero(format.channelBytes));
}

CUDA_ARRAY3D_DESCRIPTOR arrayFor(const sim::texture::Object& object) {
  const Geometry geometry = object.geometry;
  unsigned flags = object.isSurface ? CUDA_ARRAY3D_SURFACE_LDST : 0;
  if (isLayered(geometry)) flags |= CUDA_ARRAY3D_LAYERED;
  if (isCube(geometry)) flags |= CUDA_ARRAY3D_CUBEMAP;
  return {object.size[0],
          axesOf(geometry) > 1 ? object.size[1] : 0,
          geometry >= Geometry::Volume ? object.size[2] : 0,
          arrayFormatOf(object.format),
          object.format.channels,
          flags};
}

CUDA_TEXTURE_DESC samplingOf(const sim::texture::Object& object) {
  const sim::texture::Sampler& sampler = object.sampler;
  CUDA_TEXTURE_DESC sampling{};
  for (size_t axis = 0; axis < sampler.edges.size(); ++axis)
    sampling.addressMode[axis] = static_cast<CUaddress_mode>(sampler.edges.at(axis));
  sampling.filterMode = sampler.isLinear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  sampling.flags = (sampler.isNormalised ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                   (sampler.scalesIntegers ? 0 : CU_TRSF_READ_AS_INTEGER);
  return sampling;
}

class GpuTexture final : public Texture {
 public:
  explicit GpuTexture(const sim::texture::Object& object) : m_object(object) {
    if (object.isArray) {
      const CUDA_ARRAY3D_DESCRIPTOR shape = arrayFor(object);
      CUarray array = nullptr;
      cuda::require(m_api.cuArray3DCreate(&array, &shape));
      m_array.reset(array);
    }
    const CUDA_RESOURCE_DESC source = resource();
    const CUDA_TEXTURE_DESC sampling = samplingOf(object);
    cuda::require(object.isSurface ? m_api.cuSurfObjectCreate(&m_handle, &source)
                                   : m_api.cuTexObjectCreate(&m_handle, &source, &sampling, nullptr));
  }
  GpuTexture(const GpuTexture&) = delete;
  GpuTexture& operator=(const GpuTexture&) = delete;
  ~GpuTexture() override { (m_object.isSurface ? m_api.cuSurfObjectDestroy : m_api.cuTexObjectDestroy)(m_handle); }

  [[nodiscard]] uint64_t handle() const override { return m_handle; }

  void beforeLaunch() const override {
    if (!m_array) return;
    CUDA_MEMCPY3D copy = wholeCopy();
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = m_object.addresses[0];
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = m_array.get();
    cuda::require(m_api.cuMemcpy3D(&copy));
  }

  void afterLaunch() const override {
    if (!m_object.isSurface) return;
    CUDA_MEMCPY3D copy = wholeCopy();
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = m_array.get();
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = m_object.addresses[0];
    m_api.cuMemcpy3D(&copy);  // a kernel's fault is for synchronize() to tell
  }

 private:
  [[nodiscard]] CUDA_RESOURCE_DESC resource() const {
    const CUarray_format format = arrayFormatOf(m_object.format);
    const auto [width, height, depth] = m_object.size;
    CUDA_RESOURCE_DESC source{};
    if (m_array) {
      source.resType = CU_RESOURCE_TYPE_ARRAY;
      source.res.array.hArray = m_array.get();
    } else if (m_object.pitch != 0) {
      source.resType = CU_RESOURCE_TYPE_PITCH2D;
      source.res.pitch2D = {m_object.addresses[0], format, m_object.format.channels, width, height, m_object.pitch};
    } else {
      source.resType = CU_RESOURCE_TYPE_LINEAR;
      source.res.linear = {m_object.addresses[0], format, m_object.format.channels,
                           size_t{width} * m_object.format.bytes()};
    }
    return source;
  }

  [[nodiscard]] CUDA_MEMCPY3D wholeCopy() const {
    CUDA_MEMCPY3D copy{};
    copy.srcPitch = copy.dstPitch = copy.WidthInBytes = m_object.pitchOf(0);
    copy.srcHeight = copy.dstHeight = copy.Height = m_object.size[1];
    copy.Depth = m_object.size[2];
    return copy;
  }

  const cuda::Driver& m_api = cuda::driver();
  sim::texture::Object m_object;
  std::unique_ptr<CUarray_st, decltype(cuda::Driver::cuArrayDestroy)> m_array{nullptr, m_api.cuArrayDestroy};
  CUtexObject m_handle = 0;
};

}  // namespace

std::shared_ptr<const Texture> makeGpuTexture(const sim::texture::Object& object) {
  return std::make_shared<GpuTexture>(object);
}

}  // namespace launchlab::engine
