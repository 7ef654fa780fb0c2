#include "ui/model/buffer_viewer.h"

#include "ui/model/memory_replay.h"

namespace launchlab {

BufferViewer::BufferViewer(const Documents& documents, const LiveCheck& check) : m_check(check) {
  connect(&documents, &Documents::opening, this, [this] {
    abandon();
    m_answer.reset();
  });
}

bool BufferViewer::isOf(const std::optional<Answer>& answer, const std::string& buffer) const {
  return answer && answer->buffer == buffer && !m_check.isStale(answer->run);
}

const BufferViewer::Answer* BufferViewer::answerFor(const std::string& buffer) const {
  return m_answer && isOf(m_answer, buffer) ? &*m_answer : nullptr;
}

void BufferViewer::abandon() {
  if (std::exchange(m_awaited, std::nullopt)) m_queue.stop();
  ++m_requests;
}

void BufferViewer::request(const std::string& buffer) {
  if (isOf(m_awaited, buffer)) return;
  abandon();
  if (isOf(m_answer, buffer)) return;
  m_awaited = {buffer, m_check.newRecord()};
  m_queue.start(
      [this, asked = *m_awaited, number = m_requests](engine::Executor& executor, const engine::Control& control) {
        Answer answer = asked;
        answer.run = replayed(asked.run, {.checks = false, .shownBuffer = asked.buffer}, executor, control);
        answer.contents = BufferContents::takenFrom(answer.run.result.execution, asked.buffer);
        return [this, answer, number] {
          if (number != m_requests) return;
          m_awaited.reset();
          m_answer = answer;
          emit answered();
        };
      });
}

}  // namespace launchlab
