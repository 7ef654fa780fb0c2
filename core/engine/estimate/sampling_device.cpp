#include "core/engine/estimate/sampling_device.h"

#include <sys/mman.h>

#include <algorithm>

#include "core/base/resource_limits.h"

namespace launchlab::engine::estimate {
namespace {

constexpr size_t smallestImage = 256 << 10;

RunOptions withoutChecks(RunOptions options) {
  options.checks = options.partial = false;
  return options;
}

}  // namespace

void InputImages::keepOnly(const std::vector<std::shared_ptr<const experiment::Array>>& arrays) {
  std::erase_if(m_files, [&](const auto& file) { return std::count(arrays.begin(), arrays.end(), file.first) == 0; });
  for (const std::shared_ptr<const experiment::Array>& array : arrays) {
    const std::span<const char> bytes = array->bytes();
    if (bytes.size() < smallestImage || m_files.contains(array)) continue;
    requireHostMemory(bytes.size(), "The estimate's copy of an input");
    Descriptor file(memfd_create("launchlab-input", MFD_CLOEXEC));
    if (file && file.writeAll({bytes.data(), bytes.size()})) m_files.emplace(array, std::move(file));
  }
}

const Descriptor* InputImages::find(std::span<const char> bytes) const {
  for (const auto& [array, file] : m_files)
    if (array->bytes().data() == bytes.data() && array->bytes().size() == bytes.size()) return &file;
  return nullptr;
}

SamplingDevice::SamplingDevice(const Job& job, const InputImages& images, ProgressSink report)
    : SimulatedBackend(job.device, withoutChecks(job.options), std::move(report)), m_images(images) {}

void SamplingDevice::load(const cuda::Program& program) {
  SimulatedBackend::load(program);
  // Blocks are sampled again and again, and those that would free what they allocate may be left out.
  gpu().heap().limit = saturated;
}

double SamplingDevice::upload(Address to, std::span<const char> bytes, bool pinned) {
  sim::Region* region = memory().whole(to, bytes.size());
  const Descriptor* file = region != nullptr ? m_images.find(bytes) : nullptr;
  Zeroed<char> pages = file != nullptr ? Zeroed<char>::copyOf(file->get(), bytes.size()) : Zeroed<char>();
  if (!pages) return SimulatedBackend::upload(to, bytes, pinned);
  region->data = std::move(pages);
  return 0;
}

}  // namespace launchlab::engine::estimate
