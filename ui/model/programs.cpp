#include "ui/model/programs.h"

#include <QScopeGuard>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/text.h"

namespace launchlab {
namespace {

bool definesMain(const program::ProgramSources& sources) {
  try {
    return program::isWholeProgram(sources);
  } catch (const InputError&) {
    return false;  // drafting says what is wrong with the file
  }
}

/// An option such as -Iinclude means a folder beside the program, wherever the window was started.
program::ProgramSources programSourcesOf(const ProgramSetup& setup, experiment::UnsavedFiles unsaved) {
  program::ProgramSources sources{setup.files, setup.includeFolders, {}, std::move(unsaved)};
  for (size_t i = 0; i < setup.options.size(); ++i) {
    std::string option = setup.options[i];
    if (isListed(option, "-I -D -U") && i + 1 < setup.options.size()) option += setup.options[++i];
    if (option.starts_with("-I") && option.size() > 2)
      sources.includeFolders.push_back(setup.files.front().parent_path() / option.substr(2));
    else
      sources.options.push_back(std::move(option));
  }
  return sources;
}

/// Of nvcc's options, the draft's compiler takes only those that change what the source means.
experiment::DraftOptions draftOptionsOf(const ProgramSetup& setup) {
  program::ProgramSources sources = programSourcesOf(setup, {});
  std::erase_if(sources.options, [](const std::string& option) {
    return !option.starts_with("-D") && !option.starts_with("-U") && !contains(option, "use_fast_math") &&
           !contains(option, "-maxrregcount=");
  });
  return {.includeFolders = std::move(sources.includeFolders), .compilerOptions = std::move(sources.options)};
}

}  // namespace

std::vector<std::filesystem::path> oneProgramOf(const std::vector<std::filesystem::path>& files) {
  std::vector<std::filesystem::path> mains;
  std::vector<std::filesystem::path> others;
  for (const std::filesystem::path& file : files)
    if (isListed(lowerCase(file.extension().string()), ".cu .cpp .cc .cxx .c"))
      (definesMain({.files = {file}}) ? mains : others).push_back(file);
  if (mains.size() != 1) return {files.front()};
  mains.insert(mains.end(), others.begin(), others.end());
  return mains;
}

Programs::Programs(Documents& documents, const LiveCheck& check, Drafter& drafter)
    : m_documents(documents), m_check(check), m_drafter(drafter) {
  connect(&documents, &Documents::opening, this, &Programs::adopt);
  connect(&documents, &Documents::typingPaused, this, &Programs::lookForMain);
  connect(&documents, &Documents::reloading, this, &Programs::lookForMain);
}

void Programs::open(ProgramSetup setup, const std::string& kernel) {
  for (std::filesystem::path& file : setup.files) file = canonicalName(file);
  const auto withMain =
      std::ranges::find_if(setup.files, [&](const auto& file) { return definesMain({{file}, setup.includeFolders}); });
  if (withMain != setup.files.end()) std::rotate(setup.files.begin(), withMain, withMain + 1);
  const bool hasMain = definesMain(programSourcesOf(setup, {}));
  if (!hasMain && setup.files.size() > 1)
    throw InputError("None of these sources has a main function, so they are no program. Open one at a time.");
  experiment::DraftOptions options =
      hasMain ? draftOptionsOf(setup)
              : experiment::DraftOptions{.includeFolders = setup.includeFolders, .compilerOptions = setup.options};
  options.kernel = kernel;
  m_awaited = {setup, hasMain, !kernel.empty()};
  const QScopeGuard forget([this] { m_awaited.reset(); });
  m_drafter.open(setup.files.front(), std::move(options), hasMain);
}

void Programs::adopt(Document& document) {
  if (!m_awaited) return;
  Source& source = m_sources[&document];
  const bool isBare = m_awaited->setup == ProgramSetup{.files = {m_awaited->setup.files.front()}};
  if (!isBare || source.setup.files.empty()) source.setup = m_awaited->setup;
  source.hasMain |= m_awaited->hasMain;
  source.runsDraft = m_awaited->runsDraft;
  if (source.hasMain) document.addProgramFiles({source.setup.files.begin(), source.setup.files.end()});
}

// Half-typed code can hide `main` for a moment, so a program never stops being one.
void Programs::lookForMain() {
  Document* document = m_documents.current();
  const auto found = m_sources.find(document);
  if (found == m_sources.end() || found->second.hasMain) return;
  Source& source = found->second;
  source.hasMain = definesMain(programSourcesOf(source.setup, document->unsavedSources()));
  if (!source.hasMain) return;
  document->addProgramFiles({source.setup.files.front()});
  emit changed();
}

const ProgramSetup* Programs::setup() const {
  const auto found = m_sources.find(m_documents.current());
  return found != m_sources.end() && found->second.hasMain ? &found->second.setup : nullptr;
}

void Programs::change(const ProgramSetup& setup) {
  if (std::exchange(m_sources.at(m_documents.current()).setup, setup) == setup) return;
  m_drafter.useOptions(draftOptionsOf(setup));
  emit changed();
}

program::ProgramRequest Programs::request() const {
  const ProgramSetup& wanted = *setup();
  return {.sources = programSourcesOf(wanted, m_documents.current()->unsavedSources()),
          .arguments = wanted.arguments,
          .input = {wanted.input},
          .device = m_check.setup().device,
          .trusted = wanted.trusted};
}

QString Programs::withoutFolder(QString message) const {
  const std::filesystem::path folder = setup()->files.front().parent_path();
  return folder.has_relative_path() ? message.remove(qt(folder) + '/') : message;
}

Programs::Scope Programs::scope() const {
  if (setup() == nullptr) return Scope::Experiment;
  if (m_documents.current()->showsLaunch()) return Scope::Launch;
  return m_sources.at(m_documents.current()).runsDraft ? Scope::Draft : Scope::Whole;
}

void Programs::leaveLaunch(bool forDraft) {
  if (setup() == nullptr) return;
  m_sources.at(m_documents.current()).runsDraft = forDraft;
  m_documents.turnTo(m_documents.current()->ownPath());
  m_drafter.useOptions(draftOptionsOf(*setup()));
  emit changed();
}

bool Programs::savesExperiment() const {
  const Document& document = *m_documents.current();
  return scope() == Scope::Experiment || scope() == Scope::Draft ||
         document.editedFile(document.ownPath()).isModified();
}

bool Programs::lacksDraft() const {
  return scope() == Scope::Whole && !m_check.plan() && m_documents.current()->isUntouchedDraft();
}

}  // namespace launchlab
