#include <sstream>

#include "core/base/text.h"
#include "tests/core/program/simulated/simulating.h"

namespace launchlab::test {
namespace {

struct TextureMistake {
  const char* scenario;
  FindingKind kind;
  const char* says;
  /// What CUDA answers.
  const char* error = "";
  Severity severity = Severity::Error;
};

void PrintTo(const TextureMistake& mistake, std::ostream* out) { *out << mistake.scenario; }

class TextureMistakes : public Simulating, public testing::WithParamInterface<TextureMistake> {
 protected:
  /// The comment at the end of a line.
  [[nodiscard]] std::string remarkOn(int line) const {
    const std::string text = readFile(source);
    const std::string_view own = split(text, '\n').at(line - 1);
    return std::string(own.substr(std::min(own.find("//"), own.size())));
  }
};

TEST_P(TextureMistakes, AreNamedFirstOnTheirLineAndTheirTwinsAreNot) {
  const TextureMistake& mistake = GetParam();
  run("texture_mistakes.cu", {mistake.scenario});
  ASSERT_NE(complaints(), "") << ending.errorOutput;
  const Finding& first = *std::ranges::find_if(record.observed.findings,
                                               [](const Finding& it) { return it.severity != Severity::Advice; });
  EXPECT_EQ(nameOf(first.kind), nameOf(mistake.kind));
  EXPECT_EQ(first.severity, mistake.severity);
  EXPECT_THAT(first.message, HasSubstr(mistake.says));
  EXPECT_EQ(first.cudaError, mistake.error);
  EXPECT_THAT(remarkOn(first.line.value_or(1)), HasSubstr(mistake.scenario));

  run("texture_mistakes.cu", {mistake.scenario, "right"});
  EXPECT_EQ(complaints(), "");
  EXPECT_EQ(ending.exitStatus, 0) << ending.errorOutput;
}

std::vector<TextureMistake> textureMistakes() {
  using enum FindingKind;
  const char* invalidValue = "cudaErrorInvalidValue";
  return {
      {"destroyed", UseAfterFree, "object that was destroyed on line"},
      {"neverMade", OutOfBounds, "0x0 is used as a texture object"},
      {"otherKind", OutOfBounds, "The surface object over 'image' is used as a texture object", "", Severity::Warning},
      {"freedArray", UseAfterFree, "The array 'image' was freed on line"},
      {"unwritten", UninitializedRead, "image[224] is read by thread 0 of block 7"},
      {"floatsFromBytes", ArgumentType, "gives integers, but this reads their bits as floats", "", Severity::Warning},
      {"fetchFromArray", OutOfBounds, "uses tex1Dfetch, which is for linear memory"},
      {"pastAllocation", OutOfBounds, "values[256] is read"},
      {"xInElements", Misaligned, "at x = 1, y = 0 by thread 1", "cudaErrorMisalignedAddress"},
      {"pastSurface", OutOfBounds, "only 8 rows of 128 bytes", "cudaErrorIllegalAddress"},
      {"blocksOverlap", GlobalRace, "image[0] is written by thread 0 of block 1"},
      {"scrollsInPlace", GlobalRace, "with nothing to order them"},
      {"stale", GlobalRace, "A texture need not see such a write"},
      {"integersFiltered", Refused, "gives 16-bit integers", "cudaErrorInvalidFilterSetting"},
      {"floatsScaled", Refused, "this texture has floats", "cudaErrorInvalidNormSetting"},
      {"startMisaligned", Refused, "multiple of 512 bytes, and this starts 16 past one", invalidValue},
      {"oddPitch", Pitch, "multiple of 32 bytes, and this one is 40", invalidValue},
      {"widthInBytes", Pitch, "take 256 bytes, but its pitch is only 64", "", Severity::Warning},
      {"sizeInElements", CopySize, "covers only 256 of the 1,024 bytes"},
      {"missingFlag", Refused, "without cudaArraySurfaceLoadStore", "", Severity::Warning},
      {"surfaceOverPointer", Refused, "only be made from an array", invalid},
      {"threeChannels", Refused, "32, 32, 32 and 0 bits", "cudaErrorInvalidChannelDescriptor"},
      {"tooTall", Refused, "height of 65,537", invalid},
      {"extentInBytes", CopySize, "512 bytes of each row of 'image', which has 128", invalid},
      {"streamsRace", StreamRace, "'image'"},
  };
}

INSTANTIATE_TEST_SUITE_P(, TextureMistakes, testing::ValuesIn(textureMistakes()), testing::PrintToStringParamName());

using Textures = Simulating;

TEST_F(Textures, ARepeatedLaunchIsSparedOnlyWhileItsTexelsStayTheSame) {
  run("texture_mistakes.cu", {"repeats"});
  EXPECT_EQ(complaints(), "");
  EXPECT_EQ(ending.output, "1 1 2 2 1 1 2 2 ");
  EXPECT_GE(record.launchesReused, 4U);
}

TEST_F(Textures, LeaksAreAdvice) {
  run("texture_mistakes.cu", {"unwritten", "right"});
  EXPECT_THAT(findingOf(FindingKind::Leak).message, HasSubstr("without destroying the texture object"));
  EXPECT_EQ(complaints(), "");
}

TEST_F(Textures, DoubtfulCallsGetTheAnswersThatARealGpuGave) {
  run("texture_calls.cu", {});
  EXPECT_EQ(ending.output, readFile(dataPath("programs/texture_calls.txt")));
}

/// The same mode, with levels that differ by at most 2 parts in 256.
bool hasCloseLevels(std::string_view simulated, std::string_view real) {
  const size_t tab = real.find('\t');
  if (!real.starts_with('~') || simulated.substr(0, tab) != real.substr(0, tab)) return false;
  std::istringstream ours{std::string(simulated.substr(tab))};
  std::istringstream theirs{std::string(real.substr(tab))};
  for (int level = 0, own = 0; theirs >> level;)
    if (!(ours >> own) || std::abs(own - level) > 2) return false;
  return true;
}

TEST_F(Textures, EveryModeAgreesWithARecordedH100) {
  run("texture_modes.cu", {});
  const std::string recording = readFile(dataPath("arithmetic/h100-textures.txt"));
  const std::vector<std::string_view> real = split(recording, '\n');
  const std::vector<std::string_view> simulated = split(ending.output, '\n');
  ASSERT_EQ(simulated.size(), real.size()) << complaints();
  for (size_t i = 0; i < real.size(); ++i)
    EXPECT_TRUE(simulated[i] == real[i] || hasCloseLevels(simulated[i], real[i])) << simulated[i] << "\n" << real[i];
}

}  // namespace
}  // namespace launchlab::test
