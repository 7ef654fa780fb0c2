#include "ui/model/program_store.h"

#include "core/run/result.h"

namespace launchlab {

const ProgramStore::Entry* ProgramStore::find(const CompileRequest& request, bool mayCompile) {
  constexpr size_t mostKept = 32;
  for (const Entry& entry : m_entries)
    if (entry.request == request) return &entry;
  if (!mayCompile || m_awaited == request) return nullptr;
  m_awaited = request;
  m_lane.start([this, request](Executor& executor, const Control& control) {
    Entry entry{request};
    try {
      entry.program = std::make_shared<Program>(executor.compile(request, control));
    } catch (const std::exception&) {
      const Result failure = resultOfException();
      if (failure.status == Status::Invalid) entry.program = std::make_shared<Program>(Program{failure.message});
      entry.problem = failure.message;
    }
    return [this, entry] {
      if (m_awaited == entry.request) m_awaited.reset();
      m_entries.push_front(entry);
      if (m_entries.size() > mostKept) m_entries.pop_back();
      m_onCompiled();
    };
  });
  return nullptr;
}

}  // namespace launchlab
