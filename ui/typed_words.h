#pragma once

#include <QProcess>
#include <vector>

#include "ui/text.h"

namespace launchlab {

/// Words with blanks between them. Double quotes hold one together, and three of them stand for one.
inline std::vector<std::string> wordsIn(const QString& line) {
  std::vector<std::string> words;
  for (const QString& word : QProcess::splitCommand(line)) words.push_back(word.toStdString());
  return words;
}

inline QString lineOfWords(const std::vector<std::string>& words) {
  QStringList parts;
  for (const std::string& word : words) {
    const bool needsQuotes = word.find_first_of(" \t\"") != std::string::npos;
    parts << (needsQuotes ? '"' + qt(word).replace("\"", "\"\"\"") + '"' : qt(word));
  }
  return parts.join(' ');
}

}  // namespace launchlab
