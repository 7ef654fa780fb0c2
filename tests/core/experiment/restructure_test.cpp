#include "core/experiment/restructure.h"

#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"
#include "core/experiment/rename.h"
#include "core/experiment/resolve.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
namespace {

/// One experiment, in the ways that TOML lets people write it. Every comment starts "# kept".
const std::vector<std::string> writtenFiles{
    "# kept 1\nformat = 1\nsource = \"k.cu\"\n\n[params]\nn = 4  # kept größe\nnn = 'n * 2'\n\n# kept 2\n[buffers.a]\n"
    "type = \"int8\"\nshape = [\"n\"]\n[buffers.a.init]\nrandom = [1, 3]\n\n# kept 3\n[[launch]]\nkernel = \"n<{n}>\"\n"
    "block = 'nn'\ngrid = 1 # kept 4\nargs = [\n  'a + n', # kept 5\n  'n' # kept 6\n]\n\n[simulator]\nn = 2\n"
    "[guessed]\n'params.n' = 'n is argv[1]'\n\"buffers.a.shape\" = 'a'\n",
    "\xEF\xBB\xBF"
    "format = 1\r\nsource = 'é.cu' # kept\r\nparams.n = 4\r\nparams.nn = 'n * 2'\r\n[buffers]\r\n"
    "a = { type = 'int8', shape = ['n'] }\r\n[[launch]]\r\nkernel = 'n<{n}>'\r\ngrid = 1\r\nblock = 'nn'\r\n"
    "args = ['a + n', 'n']",
    "format = 1 # kept\nsource = 'k.cu'\nparams = {n = 4, nn = 'n * 2'}\n"
    "launch = [{ kernel = 'n<{n}>', block = 'nn', grid = 1, args = ['a + n', 'n',] }]\n"
    "[buffers]\na.type = 'int8'\n'a' . shape = ['n']\na.init.random = [1, 3]\n"};

std::vector<std::string> commentsOf(const std::string& text) {
  std::vector<std::string> comments;
  for (const std::string_view line : split(text, '\n'))
    if (contains(line, "# kept")) comments.emplace_back(trimmed(line.substr(line.find("# kept"))));
  return comments;
}

/// Makes changes that keep the experiment valid, and knows what they should come to.
struct Changer {
  std::string text;
  std::string parameter = "n";
  std::vector<std::string> buffers{"a"};
  size_t launches = 1;
  size_t arguments = 2;
  int names = 0;

  void set(const KeyPath& path, const std::string& toml) { text = withValue(text, path, toml); }
  void rename(const std::string& table, std::string& name) {
    const std::string fresh = "name" + std::to_string(++names);
    text = withRenamed(text, {table, name}, fresh);
    name = fresh;
  }

  void change(int choice) {
    if (choice == 0) rename("params", parameter);
    if (choice == 1) rename("buffers", buffers.front());
    if (choice == 2) {
      buffers.push_back("b" + std::to_string(++names));
      set({"buffers", buffers.back(), "type"}, "'float32'");
      set({"buffers", buffers.back(), "shape"}, "[3]");
    }
    if (choice == 3 && buffers.size() > 1) {
      set({"buffers", buffers[1]}, "");
      buffers.erase(buffers.begin() + 1);
    }
    if (choice == 4) {
      for (const char* key : {"block", "grid"}) set({"launch", std::to_string(launches), key}, "1");
      set({"launch", std::to_string(launches), "kernel"}, "'other'");
      set({"launch", std::to_string(launches++), "args", "0"}, "7");
    }
    if (choice == 5 && launches > 1) {
      set({"launch", "1"}, "");
      --launches;
    }
    if (choice == 6) set({"launch", "0", "args", std::to_string(arguments++)}, "[1, 2]");
    if (choice == 7 && arguments > 1) set({"launch", "0", "args", std::to_string(--arguments)}, "");
    if (choice == 8) set({"buffers", buffers.front(), "init"}, "'iota'");
    if (choice == 9) set({"defines", "D"}, "1");
  }
};

}  // namespace

RC_GTEST_PROP(Restructure, AnyChangesKeepTheCommentsAndMeanWhatTheySay, ()) {
  const std::string original = *rc::gen::elementOf(writtenFiles);
  Changer changer{original};
  for (const int choice :
       *rc::gen::container<std::vector<int>>(*rc::gen::inRange(1, 9), rc::gen::resize(100, rc::gen::inRange(0, 10))))
    changer.change(choice);
  const std::string& text = changer.text;
  RC_LOG() << text;
  const Plan plan = resolve(parseExperiment({"e.toml", text}), defaultCard());
  std::vector<std::string> buffers;
  buffers.reserve(plan.buffers.size());
  for (const BufferPlan& buffer : plan.buffers) buffers.push_back(buffer.name);
  RC_ASSERT(buffers == changer.buffers);
  RC_ASSERT(plan.launches.size() == changer.launches);
  const LaunchPlan& launch = plan.launches[0];
  RC_ASSERT((launch.kernel == "n<4>" && launch.config().block[0] == 8 && plan.buffers[0].shape == Shape{4}));
  RC_ASSERT(launch.steps[0].arguments.size() == changer.arguments);
  RC_ASSERT(launch.steps[0].arguments[0].buffer == buffers[0]);
  RC_ASSERT(commentsOf(text) == commentsOf(original));
  if (contains(original, "\r"))
    RC_ASSERT(std::count(text.begin(), text.end(), '\n') == std::count(text.begin(), text.end(), '\r'));
}

TEST(Restructure, RenamingThereAndBackChangesNoByte) {
  const std::string text =
      "[params]\nn = 4 # n\nm = 'n+min(n, nn)'\n[buffers.x]\nshape = ['n']\ninit = 'n.npy'\n"
      "[sweep]\nn = [1, 2]\nwhere = 'n > 1'\n[guessed]\n\"params.n\" = 'n'\n";
  const std::string renamed = withRenamed(text, {"params", "n"}, "size");
  EXPECT_EQ(renamed,
            "[params]\nsize = 4 # n\nm = 'size+min(size, nn)'\n[buffers.x]\nshape = ['size']\ninit = 'n.npy'\n"
            "[sweep]\nsize = [1, 2]\nwhere = 'size > 1'\n[guessed]\n\"params.size\" = 'n'\n");
  EXPECT_EQ(withRenamed(renamed, {"params", "size"}, "n"), text);
  for (const char* name : {"x", "m", "2n", "a b", "", "null"})
    EXPECT_THROW(withRenamed(text, {"params", "n"}, name), InputError) << name;
}

TEST(Restructure, AFileKeepsItsEncoding) {
  const std::string text = withValue(
      "# Gr\xF6\xDF"
      "e\n[params]\nn = 4\n",
      {"params", "n"}, "5");
  EXPECT_EQ(withRenamed(text, {"params", "n"}, "m"),
            "# Gr\xF6\xDF"
            "e\n[params]\nm = 5\n");
}

TEST(Restructure, ACharacterThatEndsInABackslashByteIsNoEscape) {
  const std::string title = "title = \"\x95\x5C\x8E\xA6\"\n[params]\n";
  EXPECT_EQ(withValue(title + "n = 4\n", {"params", "n"}, "5"), title + "n = 5\n");
}

TEST(Restructure, GuessesFollowTheirLaunch) {
  EXPECT_EQ(withValue("[[launch]]\ngrid = 1\n\n# two\n[[launch]]\ngrid = 2\n"
                      "[guessed]\n\"launch.0.grid\" = 'a'\n\"launch.1.grid\" = 'b'\n",
                      {"launch", "0"}, ""),
            "# two\n[[launch]]\ngrid = 2\n[guessed]\n\"launch.0.grid\" = 'b'\n");
}

TEST(Restructure, ANewBufferGoesAfterTheOthers) {
  EXPECT_EQ(withValue("[buffers.a]\nshape = 1 # one\n\n# launch\n[[launch]]\n", {"buffers", "b", "shape"}, "2"),
            "[buffers.a]\nshape = 1 # one\n\n[buffers.b]\nshape = 2\n\n# launch\n[[launch]]\n");
}

TEST(Restructure, ANewDraftChangesOnlyWhatDiffersFromTheOld) {
  const std::string before = "[params]\nn = 4\n[buffers.old]\nshape = 1\n[[launch]]\nblock = 2048\ngrid = 1\n";
  const std::string after = "[params]\nn = 4\n[[launch]]\nblock = 256\ngrid = 9\n[guessed]\n'launch.0.grid' = 'g'\n";
  EXPECT_EQ(withChangesBetween(withValue(before, {"params", "n"}, "99 # mine"), before, after),
            "[params]\nn = 99 # mine\n[[launch]]\nblock = 256\ngrid = 9\n\n[guessed]\n\"launch.0.grid\" = 'g'\n");
}

}  // namespace launchlab::test
