#include "core/sim/textures/levels.h"

#include <bit>
#include <cmath>

#include "core/base/error.h"
#include "core/sim/textures/cube.h"

namespace launchlab::sim::texture {
namespace {

using Step = std::array<double, 3>;

constexpr float farthestLevel = 64;

int partsOf(float levels) {
  return static_cast<int>(std::clamp(tamed(levels), -farthestLevel, farthestLevel) * wholeWeight);
}

/// The hardware takes no square root.
double roughLength(Step step) {
  for (double& part : step) part = std::abs(part);
  std::ranges::sort(step);
  return step[2] + (step[1] * 11 / 32) + (step[0] / 4);
}

/// Its table is indexed by the first 8 bits of the fraction, and four of its entries stray from the rule.
int roughLog2(double length) {
  if (!std::isnormal(length)) return partsOf(std::isinf(length) ? farthestLevel : -farthestLevel);
  int exponent = 0;
  const int index = static_cast<int>(std::frexp(length, &exponent) * 2 * wholeWeight) - wholeWeight;
  int entry = static_cast<int>((std::log2(1 + ((index + 0.5) / wholeWeight)) * wholeWeight) + 0.467);
  if (index == 0 || index == 255) --entry;
  if (index == 114 || index == 177) ++entry;
  return ((exponent - 1) * wholeWeight) + entry;
}

double inTenBits(float value) { return std::bit_cast<float>(std::bit_cast<uint32_t>(tamed(value)) & 0xFFFFC000); }

/// From one point of the cube to another, with the second's face folded out beside the first's.
Vector stepOnCube(const Vector& position, const Vector& gradient) {
  const Vector from = ontoCube(position);
  const uint32_t face = faceOf(from);
  const Vector start = onFace(face, from);
  Vector end =
      onFace(face, ontoCube({position[0] + gradient[0], position[1] + gradient[1], position[2] + gradient[2]}));
  float& crossing = std::abs(end[0]) > std::abs(end[1]) ? end[0] : end[1];
  crossing += std::copysign(start[2] - end[2], crossing);
  return {(end[0] - start[0]) / 2, (end[1] - start[1]) / 2, 0};
}

}  // namespace

void refuseAnisotropy() {
  throw UnsupportedError("The simulator lacks anisotropic filtering, which the texture's maxAnisotropy asks for.");
}

int givenLevel(const Object& object, float level) { return partsOf(level) + partsOf(object.sampler.levelBias); }

int levelFromGradients(const Object& object, const Vector& position, const std::array<Vector, 2>& gradients) {
  if (object.sampler.isAnisotropic && object.geometry != Geometry::Volume) refuseAnisotropy();
  std::array<Step, 2> steps{};
  Step sum{};
  Step difference{};
  for (size_t i = 0; i < steps.size(); ++i) {
    const Vector gradient = isCube(object.geometry) ? stepOnCube(position, gradients[i]) : gradients[i];
    for (size_t axis = 0; axis < gradient.size(); ++axis) {
      steps[i][axis] = inTenBits(gradient[axis]) * object.size[axis];
      sum[axis] += steps[i][axis];
      difference[axis] = steps[i][axis] - difference[axis];
    }
  }
  // The diagonals count too, shortened by about the root of 2.
  const double diagonal = std::fmax(roughLength(sum), roughLength(difference)) * 11 / 16;
  return roughLog2(std::fmax(std::fmax(roughLength(steps[0]), roughLength(steps[1])), diagonal)) +
         partsOf(object.sampler.levelBias);
}

int boundedLevel(const Object& object, int level) {
  const Sampler& sampler = object.sampler;
  level = std::max(std::min(level, partsOf(sampler.mostLevel)), partsOf(sampler.leastLevel));
  level = std::clamp(level, 0, static_cast<int>(object.levels - 1) * wholeWeight);
  return sampler.blendsLevels ? level : (level + (wholeWeight / 2)) / wholeWeight * wholeWeight;
}

}  // namespace launchlab::sim::texture
