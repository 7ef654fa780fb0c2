#include "core/base/parallel.h"
#include "kernels/sampling.h"
#include "kernels/volume/volume.h"

namespace launchlab::volume_sample {
namespace {

/// The squared distance of a voxel's centre from the middle of one axis, in semi-axes.
double squaredOffset(size_t index, size_t extent) {
  const double offset = (((static_cast<double>(index) + 0.5) / static_cast<double>(extent)) - 0.5) / 0.45;
  return offset * offset;
}

size_t densityAt(double squaredRadius) {
  if (squaredRadius > 1) return 0;
  return squaredRadius > 0.9 * 0.9 ? 2000 : 1000;
}

}  // namespace

void generatePhantom(experiment::DataContext& context, experiment::Array& array) {
  const size_t width = context.param("width");
  const size_t height = context.param("height");
  const size_t depth = context.param("depth");
  const auto voxels = array.as<float>(experiment::elementCount({depth, height, width}));
  std::vector<double> alongRow(width);
  for (size_t x = 0; x < width; ++x) alongRow[x] = squaredOffset(x, width);

  parallelFor(depth * height, 256, [&](size_t begin, size_t end) {
    SplitMix64 random = SplitMix64().skipped(begin * width);
    for (size_t row = begin; row < end; ++row) {
      const double acrossRows = squaredOffset(row % height, height) + squaredOffset(row / height, depth);
      for (size_t x = 0; x < width; ++x)
        voxels[(row * width) + x] = static_cast<float>(densityAt(alongRow[x] + acrossRows) + drawBelow(random, 32));
    }
  });
}

}  // namespace launchlab::volume_sample
