#pragma once

#include "core/program/build/builder.h"
#include "core/program/capture/taken_launch.h"

namespace launchlab::program::capture {

/// One form in which a taken launch's kernel can be had.
struct TakenCode {
  enum class Form : uint8_t { Source, Ptx, Cubin };
  Form form = Form::Source;
  /// A file of the user's, or else the code itself.
  std::filesystem::path file;
  std::string contents;
  /// Otherwise it is a source that only has a kernel of that name.
  bool isCertain = true;
  bool isTritons = false;
  /// Of the parameters, where the code itself lacks them: each one's name, and what a pointer points to.
  std::vector<std::pair<std::string, std::optional<ElementType>>> parameters;
};

/// The most useful first. `named` are the user's sources, and `folders` the places to look for others.
std::vector<TakenCode> formsOfCode(const TakenLaunch& taken, int architecture, const ProgramSources& named,
                                   const std::vector<std::filesystem::path>& folders);

}  // namespace launchlab::program::capture
