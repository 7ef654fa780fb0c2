#pragma once

#include "core/cuda/compile/nvrtc.h"
#include "core/cuda/source/device_code.h"
#include "core/cuda/source/options.h"

namespace launchlab::cuda {

/// A request's source as the compiler will read it, and the texts that can be made from it. It views the request.
class PreparedSource {
 public:
  /// `architecture` is such as "90a".
  PreparedSource(const CompileRequest& request, const CompilerOptions& options, const std::string& architecture,
                 const CudaInstall& install, const Nvrtc& nvrtc);
  PreparedSource(const PreparedSource&) = delete;
  PreparedSource& operator=(const PreparedSource&) = delete;

  [[nodiscard]] const source::Unit& unit() const { return m_unit; }
  [[nodiscard]] const source::DeviceCode& code() const { return m_code; }
  source::DeviceCode& code() { return m_code; }
  /// What to ask the compiler about the request's kernels and variables.
  [[nodiscard]] const std::vector<std::string>& nameExpressions() const { return m_expressions; }

  /// False when it includes a file that is not in the request.
  [[nodiscard]] bool isSelfContained() const { return m_selfContained; }
  /// Whether it includes a header that NVRTC would not find.
  [[nodiscard]] bool lacksHeaders() const { return m_lacksHeaders; }
  /// Those that the user could supply.
  [[nodiscard]] const std::vector<std::string>& missingHeaders() const { return m_missing; }
  [[nodiscard]] std::vector<std::string> skippedHeaders() const;
  /// Also skips the headers that exist but that NVRTC may not be able to read. False when there are none.
  bool skipDoubtfulHeaders();

  /// Whether this -D option is written into the texts, and must not be passed as well.
  [[nodiscard]] bool isDefinedInPlace(const std::string& option) const;
  [[nodiscard]] Sources asWritten() const;

  /// Chooses what the next two keep: all device code, or only what the request's names reach.
  void select(bool onlyWhatIsNamed);
  /// Without host code and skipped headers.
  [[nodiscard]] Sources deviceSources() const;
  [[nodiscard]] std::string standIns() const;

 private:
  [[nodiscard]] bool isManaged(const std::string& variable) const;
  void findNamedWords();
  void classify(const source::Include& include, const CudaInstall& install);
  void defineInPlace(std::vector<std::string>& texts) const;
  [[nodiscard]] Sources sourcesFrom(std::vector<std::string> texts) const;

  const CompileRequest& m_request;
  const CompilerOptions& m_options;
  source::Macros m_macros;
  source::Unit m_unit;
  source::DeviceCode m_code;
  bool m_selfContained;
  bool m_lacksHeaders = false;
  std::vector<std::string> m_expressions;
  /// The words of m_expressions.
  std::vector<std::string> m_named;
  std::vector<source::Include> m_skipped;
  std::vector<source::Include> m_doubtful;
  std::vector<std::string> m_missing;
};

}  // namespace launchlab::cuda
