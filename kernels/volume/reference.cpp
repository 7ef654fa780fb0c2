#include <algorithm>

#include "core/base/parallel.h"
#include "kernels/volume/volume.h"

namespace launchlab::volume_sample {

void referenceSmoothed(experiment::DataContext& context, experiment::Expected& expected) {
  const int64_t width = context.param("width");
  const int64_t height = context.param("height");
  const int64_t depth = context.param("depth");
  const size_t voxels = experiment::elementCount({uint64_t(depth), uint64_t(height), uint64_t(width)});
  const auto in = context.input("volume").as<float>(voxels);
  const auto out = expected.values.as<float>(voxels);

  const auto clamped = [](int64_t index, int64_t extent) { return std::clamp<int64_t>(index, 0, extent - 1); };
  const auto at = [=](int64_t x, int64_t y, int64_t z) -> double {
    return in[(((clamped(z, depth) * height) + clamped(y, height)) * width) + clamped(x, width)];
  };

  // Always in full: this takes little longer than making the volume.
  parallelFor(depth * height, 256, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      const int64_t y = static_cast<int64_t>(row) % height;
      const int64_t z = static_cast<int64_t>(row) / height;
      for (int64_t x = 0; x < width; ++x) {
        const double neighbours =
            at(x - 1, y, z) + at(x + 1, y, z) + at(x, y - 1, z) + at(x, y + 1, z) + at(x, y, z - 1) + at(x, y, z + 1);
        out[(row * width) + x] = static_cast<float>(((2 * at(x, y, z)) + neighbours) / 8);
      }
    }
  });
}

}  // namespace launchlab::volume_sample
