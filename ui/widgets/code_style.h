#pragma once

#include <cstdint>

class QsciScintilla;

namespace launchlab {

enum class Language : uint8_t { Plain, Cuda, Toml };

/// Highlights it in the colours of the theme, at the current text size. Veiled comments are blank bars.
void styleEditor(QsciScintilla& editor, Language language, bool veilsComments);

}  // namespace launchlab
