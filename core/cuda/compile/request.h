#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace launchlab::cuda {

/// A source file and the user's own headers, read once. #include lines name them by path; see headerFilesOf.
struct Sources {
  std::string path;
  std::string text;
  std::map<std::string, std::string> headers;

  bool operator==(const Sources&) const = default;
};

/// By a source's name: it is a cubin; it is that or PTX, and so needs no compiler.
bool isCubin(std::string_view path);
bool isCompiledCode(std::string_view path);

/// A kernel's parameter that the experiment gives as a list of fields.
struct RecordArgument {
  std::string kernel;
  size_t position = 0;
  size_t fields = 0;

  auto operator<=>(const RecordArgument&) const = default;
};

/// Everything that decides a Program.
struct CompileRequest {
  Sources sources;
  int architecture = 0;
  std::vector<std::string> options;
  std::set<std::string> kernels;
  std::set<std::string> variables;
  std::set<RecordArgument> records;

  bool operator==(const CompileRequest&) const = default;
};

}  // namespace launchlab::cuda
