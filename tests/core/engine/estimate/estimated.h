#pragma once

#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {

/// Estimates kernels that take `(int* a, int* b, int n)`, where each buffer has `n` elements.
class Estimated : public testing::Test {
 protected:
  static std::string kernel(const std::string& body, const std::string& name = "k") {
    return "__global__ void " + name + "(int* a, int* b, int n) {\n" +
           "const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n" + body + "\n}\n";
  }

  static std::string launch(const std::string& grid, const std::string& block = "256", const std::string& more = "",
                            const std::string& name = "k") {
    return "[[launch]]\nkernel = '" + name + "'\ngrid = '" + grid + "'\nblock = " + block +
           "\nargs = ['a', 'b', 'n']\n" + more + "\n";
  }

  [[nodiscard]] std::string experiment(const std::string& source, const std::string& tables) const {
    folder.write("k.cu", source);
    return folder.write("e.toml", "format = 1\nsource = 'k.cu'\n[params]\nn = " + std::to_string(elements) +
                                      "\n[buffers.a]\ntype = 'int32'\nshape = 'n'\ninit = '" + initial +
                                      "'\n[buffers.b]\ntype = 'int32'\nshape = 'n'\ninit = 'none'\n" + tables);
  }

  [[nodiscard]] nlohmann::json estimate(const std::string& source, const std::string& tables,
                                        std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"run", experiment(source, tables), "--estimate", "--device", device});
    return askLaunchlab(flags);
  }

  static double timeOf(const nlohmann::json& answer, size_t launch = 0) {
    EXPECT_EQ(answer["status"], "partial") << answer["findings"] << answer["message"];
    return answer["launches"][launch].value("time_us", 0.0);
  }

  /// Less the launch's fixed cost.
  [[nodiscard]] double workOf(const nlohmann::json& answer, size_t launch = 0) const {
    return timeOf(answer, launch) - timeOf(estimate(kernel(""), Estimated::launch("1", "32")));
  }

  TemporaryFolder folder;
  uint64_t elements = 1 << 25;
  std::string initial = "zeros";
  std::string device = "h100sxm";
};

}  // namespace launchlab::test
