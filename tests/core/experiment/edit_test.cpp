#include "core/cuda/device/catalogue.h"
#include "core/experiment/resolve.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
namespace {

/// One experiment, in the ways that TOML lets people write it.
const std::vector<std::string> layouts{
    "format = 1\nsource = \"k.cu\"\n\n[params]\nn = 4  # größe\n\n[buffers.a]\ntype = \"int8\"\nshape = [\n  "
    "\"n\",\n]\n\n"
    "# the launch\n[[launch]]\nkernel = \"k\"\nblock = [2, 2]\ngrid = 1 # kept\n",
    "\xEF\xBB\xBF"
    "format = 1\r\nsource = 'é.cu' # kept\r\nparams.n = 4\r\n[buffers]\r\na = { type = 'int8', shape = ['n'] }\r\n"
    "[[launch]]\r\nkernel = 'k'\r\ngrid = 1\r\nblock = [2, 2]",
    "format = 1 # kept\nsource = 'k.cu'\nparams = {n = 4}\nlaunch = [{ kernel = 'ké', block = [2, 2], grid = 1 }]\n"
    "[buffers]\na.type = 'int8'\na.shape = ['n']\n"};

const std::vector<Edit> someEdits{{{"params"}, "n", "9"},
                                  {{"params"}, "m", "\"n + 1\""},
                                  {{"buffers", "a"}, "copy_bytes", "2"},
                                  {{"buffers", "a"}, "copy_bytes", ""},
                                  {{"buffers", "a"}, "init", "{ random = [1, 3] }"},
                                  {{"buffers", "a"}, "init", ""},
                                  {{"compiler"}, "max_registers", "32"},
                                  {{}, "device", "\"T4\""},
                                  launchEdit(0, "block", "128"),
                                  launchEdit(0, "grid", "[\"n\", 3]"),
                                  launchEdit(0, "opt_in", "true"),
                                  launchEdit(0, "opt_in", ""),
                                  launchEdit(0, "shared", "64"),
                                  launchEdit(0, "shared", "")};

}  // namespace

TEST(Edit, ChangesOnlyTheValue) {
  EXPECT_EQ(withEdits("[params]\nn = 4  # four\nm = 1\n", {{{"params"}, "n", "1024"}}),
            "[params]\nn = 1024  # four\nm = 1\n");
  EXPECT_EQ(withEdits("[[launch]]\na = 1 # one\n\n# next\n[[launch]]\n", {launchEdit(0, "b", "2")}),
            "[[launch]]\na = 1 # one\nb = 2\n\n# next\n[[launch]]\n");
  EXPECT_EQ(tomlAxes({"n / 2", "4", "1"}), "[\"n / 2\", 4]");
  EXPECT_EQ(tomlString("a\"\\\n"), R"("a\"\\\u000A")");
}

RC_GTEST_PROP(Edit, SplicingTheTextMeansTheSameAsEditingTheValues, ()) {
  const std::string text = *rc::gen::elementOf(layouts);
  Edits edits;
  for (const size_t i :
       *rc::gen::container<std::vector<size_t>>(*rc::gen::inRange(1, 8), rc::gen::inRange<size_t>(0, someEdits.size())))
    edits.push_back(someEdits[i]);
  const std::string spliced = withEdits(text, edits);
  RC_LOG() << spliced;
  const Experiment viaText = parseExperiment({"e.toml", spliced});
  const Experiment viaValues = parseExperiment({"e.toml", text}, edits);
  const Plan a = resolve(viaText, defaultCard());
  const Plan b = resolve(viaValues, defaultCard());
  RC_ASSERT(viaText.device == viaValues.device);
  RC_ASSERT((a.parameters == b.parameters && a.maxRegisters == b.maxRegisters &&
             a.launches[0].config() == b.launches[0].config()));
  RC_ASSERT((a.buffers[0].copyBytes == b.buffers[0].copyBytes && a.buffers[0].init == b.buffers[0].init));
  RC_ASSERT(spliced.find("# kept") != std::string::npos);
  if (text.find('\r') != std::string::npos)
    RC_ASSERT(std::count(spliced.begin(), spliced.end(), '\n') == std::count(spliced.begin(), spliced.end(), '\r'));
}

}  // namespace launchlab::test
