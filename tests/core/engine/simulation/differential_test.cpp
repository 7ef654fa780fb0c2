#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <map>
#include <sstream>

#include "core/base/files.h"
#include "core/experiment/data/npy.h"
#include "tests/core/engine/simulation/arithmetic_forms.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using namespace experiment;
namespace {

using Answers = std::span<const uint64_t>;

constexpr size_t formsPerKernel = 64;

/// An experiment that applies every form to its operands.
class Differential : public testing::Test {
 protected:
  Differential() {
    for (const Form& form : m_forms) {
      for (const std::string& type : form.inputs) {
        if (!m_starts.try_emplace(type, m_operands.size()).second) continue;
        const std::vector<uint64_t> values = operandsOf(type);
        m_operands.insert(m_operands.end(), values.begin(), values.end());
      }
    }
  }

  /// One row of answers for each form.
  [[nodiscard]] Array run(std::vector<std::string> flags) const {
    const TemporaryFolder folder;
    flags.insert(flags.begin(), {"run", writeExperiment(folder), "--save-outputs", folder.path() / "saved"});
    const nlohmann::json answer = askLaunchlab(flags);
    if (answer["exit"] != 0) throw std::runtime_error(answer.dump().substr(0, 4000));
    return parseNpy(readFile(folder.path() / "saved/out.npy"));
  }
  [[nodiscard]] Array simulate() const { return run({"--on", "sim", "--device", "sm_90", "--no-checks"}); }

  [[nodiscard]] const std::vector<Form>& forms() const { return m_forms; }
  [[nodiscard]] Answers answersOf(const Array& all, size_t form) const {
    return all.as<uint64_t>(m_forms.size() * operandCount).subspan(form * operandCount, operandCount);
  }

  /// A few lines, or nothing where they agree. `real` may stop short.
  [[nodiscard]] std::string differences(const Form& form, Answers simulated, Answers real) const {
    std::string examples;
    size_t count = 0;
    for (size_t row = 0; row < real.size(); ++row) {
      if (agree(form, simulated[row], real[row]) || ++count > 2) continue;
      std::vector<uint64_t> inputs(form.inputs.size());
      for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = m_operands[startOf(form, i) + row];
      examples += fmt::format("    {:x}: sim {:x}, GPU {:x}\n", fmt::join(inputs, " "), simulated[row], real[row]);
    }
    return count == 0 ? "" : fmt::format("{} differs in {} of {}\n{}", form.code, count, real.size(), examples);
  }

 private:
  [[nodiscard]] size_t startOf(const Form& form, size_t input) const {
    return m_starts.at(form.inputs[input]) + input * operandCount;
  }

  [[nodiscard]] std::string statement(size_t index) const {
    const Form& form = m_forms[index];
    const auto letter = [](const std::string& type) { return "hrl"[registerBits(type) / 32]; };
    std::vector<std::string> inputs(form.inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i)
      inputs[i] = form.inputs[i] == "cell"
                      ? fmt::format(R"("l"(out + {}))", index * operandCount)
                      : fmt::format(R"("{0}"(({0})in[{1}]))", letter(form.inputs[i]), startOf(form, i));
    return fmt::format(R"(  {{ {0} d; asm volatile("{{ .reg .pred p, q, r; .reg .b32 t; {1} }}" : "={0}"(d) : {2}); )"
                       "out[{3}] = d; }}\n",
                       letter(form.result), form.code, fmt::join(inputs, ", "), index * operandCount);
  }

  [[nodiscard]] std::string writeExperiment(const TemporaryFolder& folder) const {
    Array operands(ElementType::UInt64, {m_operands.size()});
    std::ranges::copy(m_operands, operands.as<uint64_t>(m_operands.size()).begin());
    folder.write("in.npy", toNpy(operands));
    std::string source = "using h = unsigned short;\nusing r = unsigned;\nusing l = unsigned long long;\n";
    std::string experiment = fmt::format(
        "format = 1\ntitle = 'Arithmetic'\nsource = 'forms.cu'\n"
        "[buffers.operands]\ntype = 'uint64'\nshape = {}\ninit = 'in.npy'\n"
        "[buffers.out]\ntype = 'uint64'\nshape = {}\ninit = 'zeros'\n",
        m_operands.size(), m_forms.size() * operandCount);
    for (size_t first = 0; first < m_forms.size(); first += formsPerKernel) {
      source += fmt::format(
          "__global__ void from{}(const l* in, l* out) {{\n"
          "  const r row = blockIdx.x * blockDim.x + threadIdx.x;\n  in += row;\n  out += row;\n",
          first);
      for (size_t i = first; i < std::min(first + formsPerKernel, m_forms.size()); ++i) source += statement(i);
      source += "}\n";
      experiment += fmt::format("[[launch]]\nkernel = 'from{}'\nblock = 128\ngrid = {}\nargs = ['operands', 'out']\n",
                                first, operandCount / 128);
    }
    folder.write("forms.cu", source);
    return folder.write("forms.toml", experiment);
  }

  std::vector<Form> m_forms = arithmeticForms();
  std::vector<uint64_t> m_operands;
  /// Where each type's operands begin.
  std::map<std::string, size_t> m_starts;
};

std::string digestOf(Answers answers) {
  return contentHash({reinterpret_cast<const char*>(answers.data()), answers.size_bytes()}).substr(0, 16);
}

/// The form, a tab, a digest of all its answers, and the first answers. Approximate forms have only those to go by.
std::string recordOf(const Form& form, Answers answers) {
  return fmt::format("{}\t{} {:x}\n", form.code, digestOf(answers),
                     fmt::join(answers.first(form.bound ? 512 : 32), " "));
}

TEST_F(Differential, TheSimulatorAgreesWithTheGpu) {
  SKIP_WITHOUT_GPU();
  const Array real = run({"--on", "gpu", "--no-timing"});
  const Array simulated = simulate();
  std::string report;
  std::string recording;
  for (size_t i = 0; i < forms().size(); ++i) {
    report += differences(forms()[i], answersOf(simulated, i), answersOf(real, i));
    recording += recordOf(forms()[i], answersOf(real, i));
  }
  if (const std::string file = environmentVariable("LAUNCHLAB_RECORD"); !file.empty())
    writeFileAtomically(file, recording);
  EXPECT_TRUE(report.empty()) << report;
}

TEST_F(Differential, TheSimulatorAgreesWithARecordedH100) {
  const Array simulated = simulate();
  std::istringstream recording(readFile(dataPath("arithmetic/h100.txt")));
  std::string report;
  for (size_t i = 0; i < forms().size(); ++i) {
    const Form& form = forms()[i];
    std::string code;
    std::string rest;
    std::getline(std::getline(recording, code, '\t'), rest);
    ASSERT_EQ(code, form.code) << "The forms have changed: see tests/data/arithmetic/README.md";
    std::istringstream words(rest);
    std::string digest;
    words >> digest >> std::hex;
    std::vector<uint64_t> real;
    for (uint64_t answer = 0; words >> answer;) real.push_back(answer);
    ASSERT_FALSE(real.empty()) << code;
    const std::string found = differences(form, answersOf(simulated, i), real);
    report += found;
    if (found.empty() && !form.bound && digest != digestOf(answersOf(simulated, i)))
      report += code + " differs beyond the answers that are listed\n";
  }
  EXPECT_TRUE(report.empty()) << report;
}

}  // namespace
}  // namespace launchlab::test
