#pragma once

#include "ui/model/buffer_contents.h"
#include "ui/model/live_check.h"

namespace launchlab {

/// Simulates the open experiment, to learn what one of its buffers ends up holding.
class BufferViewer : public QObject {
  Q_OBJECT

 public:
  BufferViewer(const Documents& documents, const LiveCheck& check);

  struct Answer {
    std::string buffer;
    RunRecord run;
    /// Null when the run did not get that far.
    std::shared_ptr<const BufferContents> contents;
  };

  /// Does nothing when that is known or under way.
  void request(const std::string& buffer);
  /// Null unless it is of this buffer, in the experiment as it stands.
  [[nodiscard]] const Answer* answerFor(const std::string& buffer) const;
  [[nodiscard]] bool isBusy() const { return m_awaited.has_value(); }

 signals:
  void answered();

 private:
  [[nodiscard]] bool isOf(const std::optional<Answer>& answer, const std::string& buffer) const;
  void abandon();

  const LiveCheck& m_check;
  std::optional<Answer> m_answer;
  std::optional<Answer> m_awaited;
  int m_requests = 0;
  WorkQueue m_queue;
};

}  // namespace launchlab
