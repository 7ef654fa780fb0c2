#pragma once

#include <poll.h>

#include "core/program/confine/process_group.h"

namespace launchlab::program {

/// Hands a command its standard input a page at a time, and never waits. A file or a pipe loses only what the command
/// read, so that a shell's loop around launchlab keeps its own lines.
class InputFeed {
 public:
  explicit InputFeed(const Input& input);

  /// The command's end of it.
  [[nodiscard]] int stream() const { return m_pipe.reader.get(); }
  /// What must be ready before `advance`.
  [[nodiscard]] pollfd awaited() const;
  void advance();

  /// Whether the command has had all that there is so far, and more may come.
  [[nodiscard]] bool isStarved() const { return m_isStarved; }
  [[nodiscard]] bool isTerminal() const { return m_isTerminal; }

  /// Once the command has ended.
  void finish(Ending& ending);

 private:
  /// Empty at the end, and nothing if there is none yet.
  std::optional<std::string> peek();
  void take(size_t bytes);
  void hand(std::string_view page);

  std::string_view m_text;
  int m_source;
  bool m_isTerminal;
  Pipe m_pipe;
  Pipe m_peeked;
  /// Handed on, but still in the source.
  size_t m_untaken = 0;
  bool m_isStarved = false;
  std::string m_handed;
  bool m_isWhole = true;
};

}  // namespace launchlab::program
