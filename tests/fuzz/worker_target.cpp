#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cmath>

#include "core/cuda/device/catalogue.h"
#include "core/engine/run/interpret.h"
#include "core/engine/run/job_json.h"
#include "core/engine/worker/message_contents.h"
#include "core/experiment/resolve.h"
#include "core/report/verdict.h"
#include "tests/fuzz/targets.h"

namespace launchlab::fuzz {
using namespace cuda;
using namespace experiment;
using namespace engine;
using namespace report;
namespace {

enum class Subject : uint8_t { Gpus, Program, Execution, Simulation, Job, Progress };
constexpr size_t subjects = 6;

constexpr const char* askedExperiment = R"(format = 1
source = "a.cu"
[buffers]
x = { type = "float2", shape = [4, 8], expect = "baseline" }
[[launch]]
kernel = "k"
grid = 2
block = 256
shared = 60000
args = ["x", 3]
)";

Job askedJob(bool onGpu) {
  Job job{.device = defaultCard()};
  job.device.ordinal = onGpu ? 0 : -1;
  job.subject.plan = resolve(parseExperiment({"a.toml", askedExperiment}), job.device);
  job.subject.request.kernels = {"k"};
  job.dataFiles["a.csv"] = {"hash", std::make_shared<std::string>("1")};
  if (!onGpu) job.options.mode = AccessQuery{};
  return job;
}

const Job& jobFor(Subject subject) {
  static const std::array jobs{askedJob(true), askedJob(false)};
  return jobs[subject == Subject::Simulation ? 1 : 0];
}

Program soundProgram() {
  const Kernel kernel{"k",
                      {.registers = 32, .requiredCluster = Dim3{1, 1, 1}},
                      {{KernelParameter::Kind::Pointer, "float*", 8, ElementType::Float32},
                       {KernelParameter::Kind::Arithmetic, "int", 4, ElementType::Int32}}};
  return {.diagnostics = {{"a.cu", 1, true, "too much shared data"}}, .kernels = {{"k", kernel}}, .variables = {{}}};
}

Message soundExecution(const Job& job) {
  const BufferPlan& buffer = job.subject.plan.buffers[0];
  Execution execution{.failure = DeviceFailure{DeviceFailure::Stage::Kernel, "CUDA_ERROR_ASSERT", 0},
                      .outputs = {{buffer.name, buffer.type, buffer.shape}},
                      .timings = {{0, {}}},
                      .estimates = {{0, {}}},
                      .printed = "a.cu:3: k: block: [0,0,0], thread: [1,0,0] Assertion `x` failed.",
                      .observed = {{{.kind = FindingKind::SharedRace, .launch = 0, .line = 1}}, {{}}},
                      .keptOutputs = {{"x", ""}}};
  execution.outputs[0].comparison = {.wrong = 1, .unwritten = 1, .firstWrong = ComparedElement{}, .worst = {{}}};
  if (job.options.is<AccessQuery>())
    execution.accessLog = {.arrays = {{}}, .lines = {{}}, .overruns = {{}}, .accesses = {{.bytes = 4}}};
  return {MessageType::Answer, execution, std::vector<std::string>(bulkOf(execution).size())};
}

const Message& soundMessage(Subject subject) {
  static const std::array<Message, subjects> messages{
      Message{MessageType::Answer, Environment{GpuReport{{jobFor(Subject::Gpus).device}}, 13}},
      Message{MessageType::Answer, soundProgram()},
      soundExecution(jobFor(Subject::Execution)),
      soundExecution(jobFor(Subject::Simulation)),
      Message{MessageType::Execute, jobFor(Subject::Job)},
      Message{MessageType::Progress, Progress{.launch = 0}}};
  return messages.at(static_cast<size_t>(subject));
}

void collect(Wire& value, std::vector<Wire*>& all) {
  all.push_back(&value);
  if (value.is_structured())
    for (Wire& child : value) collect(child, all);
}

/// Each four bytes choose a value in the body, and what becomes of it. Changed bytes alone seldom get past the keys.
void damageValues(Message& message, std::string_view steps) {
  static const Wire oddities{nullptr, -1, INT64_MIN, UINT64_MAX, INT32_MAX, 1e300,
                             NAN,     "", "x",       "../x",     true,      Wire::array()};
  for (steps = steps.substr(0, 40); steps.size() >= 4; steps.remove_prefix(4)) {
    const auto byte = [&](size_t at) -> size_t { return static_cast<uint8_t>(steps[at]); };
    std::vector<Wire*> all;
    collect(message.body, all);
    Wire& value = *all[(byte(0) + (256 * byte(1))) % all.size()];
    switch (byte(2) % 6) {
      case 0: value = byte(3); break;
      case 1: value = uint64_t{1} << (byte(3) % 64); break;
      case 2: value = oddities[byte(3) % oddities.size()]; break;
      case 3: message.attachments.resize(byte(3) % 6); break;
      case 4:
        if (value.is_structured() && !value.empty()) value.erase(value.begin());
        break;
      default:
        if (value.is_array() && !value.empty()) value.push_back(Wire(value.back()));
    }
  }
}

/// Each three bytes overwrite one of the frame's.
void damageBytes(const Descriptor& channel, std::string_view steps) {
  const off_t size = lseek(channel.get(), 0, SEEK_CUR);
  for (; steps.size() >= 3; steps.remove_prefix(3)) {
    const off_t at = (static_cast<uint8_t>(steps[0]) + (256 * static_cast<uint8_t>(steps[1]))) % size;
    if (pwrite(channel.get(), &steps[2], 1, at) != 1) throw std::runtime_error("The frame cannot be changed.");
  }
}

void useExecution(Message message, const Job& job) {
  Result result = predictedResult(checkPlan(job.subject.plan, nullptr, job.device, 13), job.device);
  interpret(result, executionIn(std::move(message), job), job.subject.plan);
  headline(result);
  verificationSummary(result);
  for (const auto& [index, timing] : result.execution.timings) describeTiming(timing);
  for (const auto& [index, estimate] : result.execution.estimates) describeEstimate(estimate, ProblemSize::Full);
}

/// As the parent does, or for a job the worker.
void use(Message message, Subject subject) {
  const Job& job = jobFor(subject);
  const Plan& plan = job.subject.plan;
  if (message.type >= MessageType::BadInput) {
    textIn(message);
  } else if (subject == Subject::Gpus) {
    const Program program = soundProgram();
    for (const Device& gpu : environmentIn(message).driver.gpus) checkPlan(plan, &program, gpu, 12);
  } else if (subject == Subject::Program) {
    const Program program = programIn(message, job.subject.request);
    findingsOfFailedCompile(program);
    if (program.failure.empty()) checkPlan(plan, &program, job.device, 13);
  } else if (subject == Subject::Job) {
    jobIn(message);
  } else if (subject == Subject::Progress) {
    progressIn(message);
  } else {
    useExecution(std::move(message), job);
  }
}

}  // namespace

void worker(std::string_view input) {
  if (input.empty()) return;
  const auto choice = static_cast<uint8_t>(input[0]);
  const auto subject = static_cast<Subject>(choice % subjects);
  const size_t way = choice / subjects % 4;
  input.remove_prefix(1);
  const Descriptor channel(memfd_create("frame", MFD_CLOEXEC));
  Message message = soundMessage(subject);
  if (way <= 1) damageValues(message, input);
  if (way == 0) return static_cast<void>(accepts([&] { use(std::move(message), subject); }));
  if (!(way == 3 ? channel.writeAll(input) : send(channel, message))) throw std::runtime_error("It cannot be sent.");
  if (way == 2) damageBytes(channel, input);
  lseek(channel.get(), 0, SEEK_SET);
  const bool accepted = accepts([&] {
    while (std::optional<Message> arrived = receive(channel)) use(std::move(*arrived), subject);
  });
  if (input.empty() && !accepted) throw std::logic_error("A sound message was refused.");
}

}  // namespace launchlab::fuzz
