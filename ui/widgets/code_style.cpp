#include "ui/widgets/code_style.h"

#include <Qsci/qscilexercpp.h>
#include <Qsci/qscilexerproperties.h>
#include <Qsci/qsciscintilla.h>

#include "core/base/decoding.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

class CudaLexer : public QsciLexerCPP {
 public:
  explicit CudaLexer(QObject* parent) : QsciLexerCPP(parent) {}

  [[nodiscard]] const char* keywords(int set) const override {
    if (set != 2) return QsciLexerCPP::keywords(set);
    return "__global__ __device__ __host__ __shared__ __constant__ __restrict__ __launch_bounds__ __syncthreads "
           "__syncwarp __threadfence threadIdx blockIdx blockDim gridDim warpSize";
  }
};

std::vector<std::pair<int, QColor>> highlights(Language language, const Colors& theme) {
  using Cpp = QsciLexerCPP;
  using Toml = QsciLexerProperties;
  if (language == Language::Plain) return {};
  if (language == Language::Toml)
    return {{Toml::Comment, theme.muted}, {Toml::Section, theme.purple}, {Toml::Key, theme.accent}};
  return {{Cpp::Keyword, theme.accent},    {Cpp::KeywordSet2, theme.purple},      {Cpp::Number, theme.good},
          {Cpp::Comment, theme.muted},     {Cpp::DoubleQuotedString, theme.good}, {Cpp::PreProcessor, theme.purple},
          {Cpp::CommentLine, theme.muted}, {Cpp::CommentDoc, theme.muted},        {Cpp::CommentLineDoc, theme.muted}};
}

void veilComments(QsciLexer& lexer, Language language, const QColor& color) {
  using Cpp = QsciLexerCPP;
  std::vector<int> styles{Cpp::Comment, Cpp::CommentLine, Cpp::CommentDoc, Cpp::CommentLineDoc};
  if (language == Language::Toml) styles = {QsciLexerProperties::Comment};
  if (language == Language::Plain) styles.clear();
  for (const int style : styles) {
    lexer.setColor(color, style);
    lexer.setPaper(color, style);
  }
}

}  // namespace

void styleEditor(QsciScintilla& editor, Language language, bool veilsComments) {
  const Colors theme = colors();
  const std::unique_ptr<QsciLexer> old(editor.lexer());
  QsciLexer* lexer =
      language == Language::Toml ? static_cast<QsciLexer*>(new QsciLexerProperties(&editor)) : new CudaLexer(&editor);
  lexer->setAutoIndentStyle(QsciScintilla::AiMaintain);
  lexer->setDefaultPaper(theme.base);
  lexer->setDefaultColor(theme.text);
  lexer->setDefaultFont(codeFont());
  lexer->setPaper(theme.base);
  lexer->setColor(theme.text);
  lexer->setFont(codeFont());
  for (const auto& [style, color] : highlights(language, theme)) lexer->setColor(color, style);
  if (veilsComments) veilComments(*lexer, language, theme.line);
  editor.setLexer(lexer);
  // A byte that is not UTF-8 stays in the text, and shows as the letter that the compiler takes it for.
  for (int byte = 0x80; byte <= 0xFF; ++byte) {
    const std::string stray(1, static_cast<char>(byte));
    editor.SendScintilla(QsciScintilla::SCI_SETREPRESENTATION, stray.c_str(), decodeText(stray).c_str());
  }
  editor.setMarginsFont(codeFont());
  editor.setMarginsBackgroundColor(theme.base);
  editor.setMarginsForegroundColor(theme.muted);
  editor.setCaretForegroundColor(theme.text);
  editor.setCaretLineVisible(!veilsComments);  // its colour would show through the veil
  editor.setCaretLineBackgroundColor(blend(theme.accent, theme.base, 0.88));
  editor.setSelectionBackgroundColor(blend(theme.accent, theme.base, 0.6));
  editor.resetSelectionForegroundColor();
}

}  // namespace launchlab
