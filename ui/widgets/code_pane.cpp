#include "ui/widgets/code_pane.h"

#include <Qsci/qscilexercpp.h>
#include <Qsci/qsciscintilla.h>
#include <Qsci/qscistyle.h>

#include <QVBoxLayout>

namespace launchlab {
namespace {

/// Scintilla's styles from here up are not used by the C++ lexer.
constexpr int firstNoteStyle = 120;

class CudaLexer : public QsciLexerCPP {
 public:
  explicit CudaLexer(QObject* parent) : QsciLexerCPP(parent) {}

  [[nodiscard]] const char* keywords(int set) const override {
    if (set != 2) return QsciLexerCPP::keywords(set);
    return "__global__ __device__ __host__ __shared__ __constant__ __restrict__ __launch_bounds__ __syncthreads "
           "__syncwarp __threadfence threadIdx blockIdx blockDim gridDim warpSize";
  }
};

}  // namespace

CodePane::CodePane() : m_editor(new QsciScintilla) {
  m_editor->setAccessibleName("Code");
  m_editor->setUtf8(true);
  m_editor->setReadOnly(true);
  m_editor->setFrameShape(QFrame::NoFrame);
  m_editor->setMarginLineNumbers(0, true);
  m_editor->setMarginWidth(1, 6);
  m_editor->setAnnotationDisplay(QsciScintilla::AnnotationBoxed);
  m_editor->setWrapMode(QsciScintilla::WrapWord);
  m_editor->setWrapIndentMode(QsciScintilla::WrapIndentIndented);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(m_editor);
}

void CodePane::applyStyle(bool highlighted) {
  const Colors theme = colors();
  const std::unique_ptr<QsciLexer> old(m_editor->lexer());
  auto* lexer = new CudaLexer(this);
  lexer->setDefaultPaper(theme.base);
  lexer->setPaper(theme.base);
  lexer->setColor(theme.text);
  lexer->setFont(codeFont());
  using Lexer = QsciLexerCPP;
  if (highlighted)
    for (const auto& [style, color] : {std::pair{Lexer::Keyword, theme.accent},
                                       {Lexer::KeywordSet2, theme.purple},
                                       {Lexer::Number, theme.good},
                                       {Lexer::DoubleQuotedString, theme.good},
                                       {Lexer::PreProcessor, theme.purple},
                                       {Lexer::Comment, theme.muted},
                                       {Lexer::CommentLine, theme.muted},
                                       {Lexer::CommentDoc, theme.muted},
                                       {Lexer::CommentLineDoc, theme.muted}})
      lexer->setColor(color, style);
  m_editor->setLexer(lexer);
  m_editor->setMarginsFont(codeFont());
  m_editor->setMarginsBackgroundColor(theme.base);
  m_editor->setMarginsForegroundColor(theme.muted);
  m_editor->setCaretForegroundColor(theme.text);
  m_editor->setMarginWidth(0, QString::number(m_editor->lines() * 10));
}

void CodePane::display(const QString& text, bool highlighted, const QList<LineNote>& notes) {
  if (text != m_text) m_editor->setText(text);
  m_text = text;
  m_notes = notes;
  applyStyle(highlighted);
  m_editor->clearAnnotations();
  const int columns = std::max(40, (width() / QFontMetrics(codeFont()).averageCharWidth()) - 20);
  for (const LineNote& note : notes) {
    // Scintilla does not wrap annotations.
    QString wrapped = m_editor->annotation(note.line - 1);
    if (!wrapped.isEmpty()) wrapped += '\n';
    for (const QString& word : note.text.split(' ')) {
      if (wrapped.size() - wrapped.lastIndexOf('\n') + word.size() > columns) wrapped += '\n';
      wrapped += word + ' ';
    }
    const QColor tint = blend(colors().of(note.mark), colors().base, 0.85);
    m_editor->annotate(
        note.line - 1, wrapped,
        QsciStyle(firstNoteStyle + static_cast<int>(note.mark), "note", colors().text, tint, codeFont()));
  }
}

void CodePane::scrollTo(int line) {
  m_editor->setFirstVisibleLine(
      static_cast<int>(m_editor->SendScintilla(QsciScintilla::SCI_VISIBLEFROMDOCLINE, std::max(0, line - 5))));
}

}  // namespace launchlab
