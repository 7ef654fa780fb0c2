#pragma once

#include <set>

#include "core/program/runtime/context.h"
#include "core/program/runtime/source/host_types.h"

namespace launchlab::runtime {

/// How a number of bytes is worked out, with the definitions of the names in it.
struct SizeFormula {
  /// What each sizeof is given, and that as written.
  std::vector<std::pair<HostType, std::string>> sizeofs;
  std::set<std::string_view> names;
  /// Literals that something is multiplied by.
  std::set<uint64_t> factors;
  /// Every name's definition was found.
  bool isComplete = true;
};

struct Argument {
  std::string text;
  TokenSpan tokens;
  Pointee pointee;
  SizeFormula formula;

  /// For a message: its text, or `otherwise` where that is not known.
  [[nodiscard]] std::string textOr(std::string_view otherwise) const {
    return text.empty() ? std::string(otherwise) : text;
  }
};

/// A call as the user wrote it. It has no arguments where a macro or a library made it, or where its line has several
/// like it.
struct CallSource {
  std::vector<Argument> arguments;
  /// Of an allocation: the variable that gets it, where the line shows one.
  std::string variable;
  /// That is only a helper's name for what it returns, or what its caller points it to.
  bool isForCaller = false;
  /// It is a statement by itself, so nobody sees what it returns.
  bool isDiscarded = false;
  /// Its line names the function.
  bool isWritten = false;
  SourceEdit edit;

  /// An empty one where there is none.
  [[nodiscard]] const Argument& operator[](size_t position) const;
  /// Gives the call other arguments. `otherwise` is the code where its text is not known.
  [[nodiscard]] Fix withArguments(std::string label, const std::map<size_t, std::string>& changes,
                                  std::string otherwise) const;
  [[nodiscard]] Fix withName(std::string label, std::string_view name, std::string otherwise) const;
};

/// The text of the user's files, read when first asked for.
class SourceText : public Part {
 public:
  explicit SourceText(Context& context) : m_context(context) {}

  const CallSource& of(const Site& site, const char* function);
  /// What the user calls the memory that the call allocates, also through a helper of their own. Empty if unknown.
  std::string bufferName(Call& call);
  /// The statements that its line has part of.
  TokenSpan statementAt(const Site& site);
  /// Whether the site's file has this name anywhere but as a case of a switch.
  bool mentions(const Site& site, std::string_view name);
  /// Whether the site's file declares something of this name volatile.
  bool declaresVolatile(const Site& site, std::string_view name);

 private:
  struct File {
    std::string text;
    cuda::source::Tokens tokens;
    std::map<std::string_view, cuda::source::Tokens> macros;
  };

  const File& fileOf(const Site& site);
  CallSource read(const Site& site, std::string_view function);
  static void addToFormula(SizeFormula& formula, TokenSpan expression, const File& file, int line,
                           const HostTypes& types);

  Context& m_context;
  std::map<std::string, File> m_files;
  std::map<std::pair<const Site*, const char*>, CallSource> m_calls;
  std::map<const Site*, std::string> m_namesAtCallers;
  /// How many sites each line has had for each function.
  std::map<std::tuple<std::string, int, std::string_view>, size_t> m_sitesSeen;
};

inline const CallSource& sourceOf(Call& call) { return call.context.part<SourceText>().of(call.site(), call.name()); }

}  // namespace launchlab::runtime
