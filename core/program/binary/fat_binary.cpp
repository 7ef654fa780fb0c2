#include "core/program/binary/fat_binary.h"

#include <lz4.h>
#include <zstd.h>

#include <cstring>

#include "core/base/error.h"

// NVIDIA does not document this format. These are the fields that nvcc 11 to 13 agree on.
namespace launchlab::program {
namespace {

struct FatHeader {
  static constexpr uint32_t expectedMagic = 0xBA55ED50;

  uint32_t magic;
  uint16_t version;
  uint16_t headerBytes;
  uint64_t bodyBytes;
};

struct ImageHeader {
  static constexpr uint16_t ptx = 1;
  static constexpr uint16_t cubin = 2;
  static constexpr uint64_t lz4 = 0x2000;
  static constexpr uint64_t zstd = 0x8000;
  static constexpr uint64_t ofArchitecture = 0x100000;
  static constexpr uint64_t ofFamily = 0x200000;

  uint16_t kind;
  uint16_t version;
  uint32_t headerBytes;
  /// With its padding.
  uint64_t bodyBytes;
  uint32_t packedBytes;
  uint32_t optionsOffset;
  uint32_t codeVersion;
  uint32_t architecture;
  uint64_t name;
  uint64_t flags;
  uint64_t reserved;
  uint64_t unpackedBytes;
};

constexpr uint64_t largestImage = 1 << 30;

void requireIntact(bool holds) {
  if (!holds) throw InputError("The program's device code is damaged, or in a format that launchlab does not know.");
}

/// Takes the header and its body off the front, and gives both.
template <class Header>
std::pair<Header, std::string_view> takePart(std::string_view& rest) {
  Header header{};
  requireIntact(rest.size() >= sizeof header);
  rest.copy(reinterpret_cast<char*>(&header), sizeof header);
  requireIntact(header.headerBytes >= sizeof header && header.headerBytes <= rest.size() &&
                header.bodyBytes <= rest.size() - header.headerBytes);
  const std::string_view body = rest.substr(header.headerBytes, header.bodyBytes);
  rest.remove_prefix(header.headerBytes + header.bodyBytes);
  return {header, body};
}

CodeImage imageOf(const ImageHeader& header, std::string_view body) {
  using cuda::CodeTarget;
  CodeImage image{.target = {static_cast<uint16_t>(header.architecture)}, .stored = body};
  if (header.kind == ImageHeader::ptx) image.target.form = CodeTarget::Form::Ptx;
  if ((header.flags & ImageHeader::ofArchitecture) != 0) image.target.features = CodeTarget::Features::OfArchitecture;
  if ((header.flags & ImageHeader::ofFamily) != 0) image.target.features = CodeTarget::Features::OfFamily;
  if ((header.flags & (ImageHeader::lz4 | ImageHeader::zstd)) == 0) return image;
  image.packing = (header.flags & ImageHeader::zstd) != 0 ? CodeImage::Packing::Zstd : CodeImage::Packing::Lz4;
  image.stored = body.substr(0, header.packedBytes);
  image.unpackedBytes = header.unpackedBytes;
  return image;
}

}  // namespace

std::string CodeImage::contents() const {
  requireIntact(stored.size() <= largestImage && unpackedBytes <= largestImage);
  std::string bytes = packing == Packing::None ? std::string(stored) : std::string(unpackedBytes, '\0');
  if (packing == Packing::Zstd)
    requireIntact(ZSTD_decompress(bytes.data(), bytes.size(), stored.data(), stored.size()) == bytes.size());
  if (const auto size = static_cast<int>(bytes.size()); packing == Packing::Lz4)
    requireIntact(LZ4_decompress_safe(stored.data(), bytes.data(), static_cast<int>(stored.size()), size) == size);
  if (isPtx()) bytes.resize(std::strlen(bytes.c_str()));
  return bytes;
}

std::string_view fatBinaryAt(const void* start) {
  FatHeader header{};
  std::memcpy(&header, start, sizeof header);
  requireIntact(header.magic == FatHeader::expectedMagic);
  return {static_cast<const char*>(start), header.headerBytes + header.bodyBytes};
}

std::vector<CodeImage> imagesIn(std::string_view fatBinary) {
  auto [whole, rest] = takePart<FatHeader>(fatBinary);
  requireIntact(whole.magic == FatHeader::expectedMagic);
  std::vector<CodeImage> images;
  while (!rest.empty()) {
    const auto [header, body] = takePart<ImageHeader>(rest);
    if (header.kind == ImageHeader::ptx || header.kind == ImageHeader::cubin) images.push_back(imageOf(header, body));
  }
  return images;
}

}  // namespace launchlab::program
