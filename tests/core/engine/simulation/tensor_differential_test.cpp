#include <gtest/gtest.h>

#include "core/base/files.h"
#include "core/cuda/compile/cuda_install.h"
#include "core/cuda/compile/nvcc.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
namespace {

/// A program prints a digest of the answers of each form of mma, wmma, wgmma and the moves between them.
class TensorDifferential : public testing::Test {
 protected:
  void SetUp() override {
    if (!cuda::findNvcc(cuda::findCudaInstall().value_or(cuda::CudaInstall{.includeFolders = {""}})))
      GTEST_SKIP() << "Needs nvcc.";
  }

  static void expectTheRecording(const std::string& venue) {
    const nlohmann::json answer = askLaunchlab({"run", dataPath("arithmetic/tensor_forms.cu"), "--on", venue,
                                                "--option=-gencode=arch=compute_90a,code=sm_90a"});
    ASSERT_EQ(answer["status"], "ok") << answer.dump().substr(0, 4000);
    EXPECT_EQ(answer["program"]["output"].get<std::string>(), readFile(dataPath("arithmetic/tensor_h100.txt")));
  }
};

TEST_F(TensorDifferential, TheSimulatorAgreesWithARecordedH100) { expectTheRecording("sim"); }

TEST_F(TensorDifferential, TheRecordingAgreesWithTheGpu) {
  SKIP_WITHOUT_GPU();
  if (realGpus().gpus[0].architecture != 90) GTEST_SKIP() << "wgmma needs compute capability 9.0.";
  expectTheRecording("gpu");
}

}  // namespace
}  // namespace launchlab::test
