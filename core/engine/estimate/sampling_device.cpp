#include "core/engine/estimate/sampling_device.h"

#include <sys/mman.h>

#include <algorithm>

#include "core/sim/address.h"

namespace launchlab::estimate {
namespace {

constexpr size_t smallestImage = 256 << 10;

RunOptions withoutChecks(RunOptions options) {
  options.checks = options.partial = false;
  return options;
}

}  // namespace

void InputImages::keepOnly(const std::vector<std::shared_ptr<const Array>>& arrays) {
  std::erase_if(m_files, [&](const auto& file) { return std::count(arrays.begin(), arrays.end(), file.first) == 0; });
  for (const std::shared_ptr<const Array>& array : arrays) {
    const std::span<const char> bytes = array->bytes();
    if (bytes.size() < smallestImage || m_files.contains(array)) continue;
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
    : Simulator(job.device, withoutChecks(job.options), std::move(report)), m_images(images) {}

sim::Region* SamplingDevice::wholeRegion(Address address, uint64_t bytes) {
  sim::Region* region = memory().near(address);
  const bool isStart = address == sim::address::ofGlobal(sim::address::globalRegion(address));
  return region != nullptr && isStart && region->bytes == bytes ? region : nullptr;
}

double SamplingDevice::upload(Address to, std::span<const char> bytes, bool pinned) {
  sim::Region* region = wholeRegion(to, bytes.size());
  const Descriptor* file = region != nullptr ? m_images.find(bytes) : nullptr;
  void* pages =
      file != nullptr ? mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE, file->get(), 0) : MAP_FAILED;
  if (pages == MAP_FAILED) return Simulator::upload(to, bytes, pinned);
  m_mappings.emplace_back(pages, [size = bytes.size()](void* mapped) { munmap(mapped, size); });
  region->data = Zeroed<char>::borrowing(static_cast<char*>(pages));
  return 0;
}

void SamplingDevice::fill(Address to, uint64_t bytes, uint32_t word) {
  sim::Region* region = wholeRegion(to, bytes);
  if (region == nullptr || word != 0) return Simulator::fill(to, bytes, word);
  region->data = Zeroed<char>(bytes);
}

}  // namespace launchlab::estimate
