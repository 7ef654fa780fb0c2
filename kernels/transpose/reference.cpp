#include "core/base/parallel.h"
#include "kernels/textbook.h"

namespace launchlab::textbook {

void referenceTransposed(experiment::DataContext& context, experiment::Expected& expected) {
  const size_t width = context.param("width");
  const size_t height = context.param("height");
  const size_t elements = experiment::elementCount({height, width});
  const auto in = context.input("in").as<float>(elements);
  const auto out = expected.values.as<float>(elements);
  parallelFor(height, 16, [&](size_t begin, size_t end) {
    for (size_t x = 0; x < width; ++x)
      for (size_t y = begin; y < end; ++y) out[(x * height) + y] = in[(y * width) + x];
  });
}

}  // namespace launchlab::textbook
