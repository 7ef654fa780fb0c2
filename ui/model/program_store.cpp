#include "ui/model/program_store.h"

#include "core/engine/run/result.h"

namespace launchlab {
namespace {

constexpr size_t mostProgramsKept = 32;

/// Never throws: whatever went wrong is in the entry.
ProgramStore::Entry compiled(ProgramStore::Entry entry, engine::Executor& executor, const engine::Control& control) {
  try {
    executor.aimAt(entry.place);
    entry.program = std::make_shared<cuda::Program>(executor.compile(entry.request, control));
  } catch (const std::exception&) {
    const engine::Result failure = engine::resultOfException();
    if (failure.status == engine::Status::Invalid)
      entry.program = std::make_shared<cuda::Program>(cuda::Program{failure.message});
    entry.problem = failure.message;
  }
  return entry;
}

bool isForSameRequest(const ProgramStore::Entry& a, const ProgramStore::Entry& b) {
  return a.place == b.place && a.request == b.request;
}

/// Here, every card of one architecture shares a program.
ProgramStore::Entry entryFor(const cuda::Device& device, const cuda::CompileRequest& request) {
  return {device.host.empty() ? cuda::Device{} : device, request};
}

}  // namespace

const ProgramStore::Entry* ProgramStore::find(const cuda::Device& device, const cuda::CompileRequest& request) const {
  const Entry wanted = entryFor(device, request);
  for (const Entry& entry : m_entries)
    if (isForSameRequest(entry, wanted)) return &entry;
  return nullptr;
}

void ProgramStore::compile(const cuda::Device& device, const cuda::CompileRequest& request) {
  const Entry wanted = entryFor(device, request);
  Compiler& compiler = device.host.empty() ? m_local : m_remote;
  if (compiler.awaited && isForSameRequest(*compiler.awaited, wanted)) return;
  compiler.awaited = wanted;
  compiler.queue.start([this, &compiler, wanted](engine::Executor& executor, const engine::Control& control) {
    return [this, &compiler, entry = compiled(wanted, executor, control)] {
      if (compiler.awaited && isForSameRequest(*compiler.awaited, entry)) compiler.awaited.reset();
      m_entries.push_front(entry);
      if (m_entries.size() > mostProgramsKept) m_entries.pop_back();
      m_onCompiled();
    };
  });
}

bool ProgramStore::forgetRemoteFailures() {
  return std::erase_if(m_entries, [](const Entry& entry) { return !entry.place.host.empty() && !entry.program; }) != 0;
}

}  // namespace launchlab
