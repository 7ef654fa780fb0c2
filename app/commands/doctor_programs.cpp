#include "app/commands/doctor_programs.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"
#include "core/program/program_run.h"

namespace launchlab {
namespace {

constexpr const char* probeProgram = R"(#include <stdio.h>
__global__ void greet() { printf("%d threads\n", blockDim.x); }
int main() {
  greet<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
)";

}  // namespace

Checkup examineConfinement() {
  const std::optional<std::string> problem = program::confinementProblem();
  return {.name = "confinement",
          .detail = problem ? "" : "Landlock and seccomp",
          .problem = problem.value_or(""),
          .cost = "A whole program is built and run only with --trust.",
          .remedy = "Use a Linux kernel that has Landlock turned on"};
}

Checkup examineRuntime(bool canBuild) {
  Checkup checkup{.name = "runtime",
                  .path = programDirectory().parent_path() / "lib/launchlab/runtime",
                  .cost = "Whole programs do not run without a GPU."};
  if (!canBuild) {
    checkup.problem = "Not tried, for want of nvcc or g++.";
    return checkup;
  }
  const std::string source = canonicalName(programDirectory() / "doctor.cu");
  const program::ProgramRun run =
      program::runProgram({.sources = {.files = {source}, .unsaved = {{source, probeProgram}}},
                           .device = cuda::defaultCard(),
                           .trusted = program::confinementProblem().has_value()},
                          {});
  if (run.ending && run.ending->exitStatus == 0 && run.ending->output == "1 threads\n") {
    checkup.detail = "built a program and ran it on the simulator";
    return checkup;
  }
  const std::string said = run.ending ? run.ending->errorOutput : run.result.message;
  checkup.problem = said.empty() ? "A small program gave the wrong result." : split(trimmed(said), '\n')[0];
  checkup.remedy = run.build.failure.empty() ? "Install launchlab again, and keep bin/, lib/ and share/ together"
                                             : "launchlab fetch-cuda, or set NVCC_CCBIN to a g++ that this nvcc takes";
  return checkup;
}

}  // namespace launchlab
