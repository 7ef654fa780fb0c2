#include "ui/model/judgement.h"

#include "core/cuda/device/catalogue.h"
#include "core/engine/run/placement.h"
#include "core/engine/run/single_run.h"
#include "core/experiment/recorded.h"
#include "core/experiment/sources.h"

namespace launchlab {

void Judgement::update(const Setup& setup, const std::vector<Device>& gpus, Document& document, ProgramStore& programs,
                       bool mayCompile) {
  program.reset();
  compiling = false;
  outOfDate = true;
  try {
    Experiment parsed = setup.experiment();
    if (!parsed.device.empty()) findDevice(parsed.device, gpus);
    plan = setup.plan(parsed);
    if (experiment && experiment->includeFolders != parsed.includeFolders) sources.reset();
    experiment = std::move(parsed);
    outOfDate = false;

    if (!sources || sources->path != experiment->source) {
      sources = loadSources(*experiment, setup.unsaved);
      document.useSources(*sources);
    }
    const CompileRequest request = compileRequest(*experiment, *plan, *sources, setup.device.architecture);
    if (const std::optional<Program> recorded = recordedProgram(*experiment, request))
      program = std::make_shared<Program>(*recorded);
    const ProgramStore::Entry* entry = program ? nullptr : programs.find(setup.device, request, mayCompile);
    if (entry != nullptr) program = entry->program;
    compiling = entry == nullptr && !program;

    prediction = judgeCompiled(setup, *experiment, *plan, program.get());
    if (compiling || program) return;
    prediction.message = entry->problem;
    if (prediction.status == Status::Ok) prediction.status = Status::Unsupported;
  } catch (const std::exception&) {
    prediction = resultOfException();
  }
}

}  // namespace launchlab
