#include <gtest/gtest.h>
#include <lz4.h>
#include <rapidcheck/gtest.h>
#include <zstd.h>

#include <cstring>

#include "core/cuda/binary/cubin.h"
#include "core/program/binary/card_code.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
namespace {
using Packing = program::CodeImage::Packing;

template <class Number>
void putAt(std::string& bytes, size_t offset, Number number) {
  std::memcpy(&bytes[offset], &number, sizeof number);
}

std::string packedAs(Packing packing, const std::string& contents) {
  if (packing == Packing::None) return contents;
  std::string packed(contents.size() + 100, '\0');
  packed.resize(packing == Packing::Zstd
                    ? ZSTD_compress(packed.data(), packed.size(), contents.data(), contents.size(), 1)
                    : LZ4_compress_default(contents.data(), packed.data(), static_cast<int>(contents.size()),
                                           static_cast<int>(packed.size())));
  return packed;
}

/// As nvcc lays one out. Its contents are its own name.
std::string imageFor(const std::string& name, Packing packing = Packing::None) {
  const cuda::CodeTarget target = cuda::parseCodeTarget(name).value();
  const std::string contents = name + '\0';
  const std::string body = packedAs(packing, contents);
  std::string image(64, '\0');
  putAt<uint16_t>(image, 0, target.form == cuda::CodeTarget::Form::Ptx ? 1 : 2);
  putAt<uint32_t>(image, 4, 64);
  putAt<uint64_t>(image, 8, body.size() + 3);
  putAt<uint32_t>(image, 16, body.size());
  putAt<uint32_t>(image, 28, target.architecture);
  const uint64_t features = name.ends_with('a') ? 0x100000 : 0;
  putAt<uint64_t>(image, 40, features | std::array{0U, 0x2000U, 0x8000U}.at(static_cast<size_t>(packing)));
  putAt<uint64_t>(image, 56, contents.size());
  return image + body + std::string(3, '\0');
}

std::string fatBinaryOf(const std::string& images) {
  std::string header(16, '\0');
  putAt<uint32_t>(header, 0, 0xBA55ED50);
  putAt<uint16_t>(header, 6, 16);
  putAt<uint64_t>(header, 8, images.size());
  return header + images;
}

program::CardCode codeOn(int card, std::initializer_list<const char*> names) {
  std::string images;
  for (const char* name : names) images += imageFor(name);
  const std::string binary = fatBinaryOf(images);
  return program::codeForCard(card, program::imagesIn(program::fatBinaryAt(binary.data())));
}

TEST(FatBinary, GivesPtxHoweverItIsPacked) {
  for (const Packing packing : {Packing::None, Packing::Lz4, Packing::Zstd}) {
    const std::string binary = fatBinaryOf(imageFor("sm_80", packing) + imageFor("compute_80", packing));
    EXPECT_EQ(program::codeForCard(86, program::imagesIn(binary)).ptx, "compute_80");
  }
}

TEST(FatBinary, GivesThePtxNearestToWhatTheCardRuns) {
  EXPECT_EQ(codeOn(90, {"compute_75", "compute_86", "compute_120"}).ptx, "compute_86");
  EXPECT_EQ(codeOn(86, {"sm_80", "compute_80", "compute_86"}).ptx, "compute_80");
  EXPECT_EQ(codeOn(90, {"sm_90a", "compute_90", "compute_90a"}).ptx, "compute_90a");
  const program::CardCode onlyNewer = codeOn(86, {"sm_86", "sm_120", "compute_120"});
  EXPECT_TRUE(onlyNewer.runs);
  EXPECT_EQ(onlyNewer.ptxArchitecture, 120);
}

TEST(FatBinary, TellsWhatACardCannotRunFromWhatHasNoPtx) {
  EXPECT_FALSE(codeOn(90, {"sm_100", "compute_100"}).runs);
  EXPECT_FALSE(codeOn(100, {"sm_90a", "compute_90a"}).runs);
  EXPECT_TRUE(codeOn(90, {"sm_90"}).runs);
  EXPECT_THAT(codeOn(90, {"sm_90"}).ptx, IsEmpty());
}

TEST(FatBinary, LetsTheOldestBuildStandInOnOlderCards) {
  EXPECT_TRUE(codeOn(61, {"sm_75", "compute_75"}).runs);
  EXPECT_FALSE(codeOn(61, {"sm_80", "compute_80"}).runs);
}

RC_GTEST_PROP(FatBinary, IsReadOrRefusedHoweverItIsDamaged, (const std::vector<std::pair<uint8_t, uint8_t>>& changes)) {
  std::string binary = fatBinaryOf(imageFor("sm_80") + imageFor("compute_80", Packing::Zstd));
  for (const auto& [place, byte] : changes) binary[place % binary.size()] = static_cast<char>(byte);
  try {
    for (const program::CodeImage& image : program::imagesIn(binary))
      RC_ASSERT(image.stored.data() + image.stored.size() <= binary.data() + binary.size());
  } catch (const InputError& error) {
    RC_ASSERT(std::string_view(error.what()).starts_with("The program's device code is damaged"));
  }
  RC_ASSERT(cuda::readCubin(binary).facts.empty());
}

}  // namespace
}  // namespace launchlab::test
