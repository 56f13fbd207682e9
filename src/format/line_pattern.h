// Formats that a regular expression describes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/batch.h"
#include "base/counters.h"
#include "format/field.h"
#include "format/format.h"
#include "format/parser.h"
#include "pattern/matcher.h"
#include "pattern/regex.h"
#include "pattern/scanner.h"

namespace logmill {

// A compiled pattern whose groups are the fields. Groups that share a name are one field. Threads may share it.
class LinePattern {
 public:
  // Compiles a user's pattern, and takes the field names from its groups. Throws a usage error if it is bad.
  static std::shared_ptr<const LinePattern> ofUser(const std::string& pattern);
  // Compiles a built-in pattern, which matches bytes and marks each group with its name, as in ({name}...).
  static std::shared_ptr<const LinePattern> ofFormat(std::string_view markedPattern);

  LinePattern(std::string pattern, std::vector<std::string> groupNames, Regex::Reads reads);

  [[nodiscard]] const std::string& pattern() const { return pattern_; }
  [[nodiscard]] const Fields& fields() const { return fields_; }

  // This is slow, and meant for detection. For a user's pattern, only one thread may call it at a time.
  [[nodiscard]] bool matches(std::string_view line) const;

 private:
  friend class PatternParser;

  std::string pattern_;
  std::vector<std::string> groupNames_;
  Fields fields_;
  Regex::Reads reads_;
  std::optional<ScanSteps> steps_;  // Set if the scanner can run the pattern.
  mutable Regex regex_;             // Matching changes it only if it reads characters and not bytes.
};

// Matches lines against a pattern, with the scanner where possible and with a Matcher otherwise.
class PatternParser final : public Parser {
 public:
  // Rows that do not match get the verdict `otherwise`.
  PatternParser(std::shared_ptr<const LinePattern> pattern, const ParseRequest& request,
                Verdict otherwise = Verdict::kMalformed);

  void parse(Batch& batch) override;
  Mismatch explain(std::string_view line) override;

 private:
  std::shared_ptr<const LinePattern> pattern_;
  Verdict otherwise_;
  bool needsUtf8_;
  std::vector<Texts*> wanted_;
  std::vector<Texts*> ofGroup_;  // The output for each group. Null if the group is not wanted.
  std::vector<std::string_view> groups_;
  std::optional<Scanner> scanner_;
  std::optional<RegexMatcher> matcher_;  // Made when it is first needed.
};

// Returns the marked pattern with one more group, which captures the rest of the line.
std::string withRest(std::string_view markedPattern);

// Probes a format that the user's pattern describes. `pattern` is the compiled form of `options.patterns.front()`.
Probe probePattern(const LinePattern& pattern, const Sample& sample, const FormatOptions& options);

}  // namespace logmill
