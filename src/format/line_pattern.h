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

// Its fields are the pattern's groups. Groups that share a name are one field. Any thread may use it.
class LinePattern {
 public:
  // Takes the names from the pattern. A bad pattern is a usage error.
  static std::shared_ptr<const LinePattern> ofUser(const std::string& pattern);
  // For our own patterns, which read bytes and mark each group with its name as ({name}...).
  static std::shared_ptr<const LinePattern> ofFormat(std::string_view markedPattern);

  LinePattern(std::string pattern, std::vector<std::string> groupNames, Regex::Reads reads);

  [[nodiscard]] const Fields& fields() const { return fields_; }

  // Slow; for detection. A user's pattern must not be shared between threads for it.
  [[nodiscard]] bool matches(std::string_view line) const;

 private:
  friend class PatternParser;

  std::string pattern_;
  std::vector<std::string> groupNames_;
  Fields fields_;
  Regex::Reads reads_;
  std::optional<ScanSteps> steps_;  // if the scanner can run it
  mutable Regex regex_;             // one that reads bytes does not change
};

// Matches lines against a pattern: by the scanner where it can, and by a Matcher otherwise.
class PatternParser final : public Parser {
 public:
  // Rows that do not match are given `otherwise`.
  PatternParser(std::shared_ptr<const LinePattern> pattern, const ParseRequest& request,
                Verdict otherwise = Verdict::kMalformed);

  void parse(Batch& batch) override;
  Mismatch explain(std::string_view line) override;

 private:
  std::shared_ptr<const LinePattern> pattern_;
  Verdict otherwise_;
  bool needsUtf8_;
  std::vector<Texts*> wanted_;
  std::vector<Texts*> ofGroup_;  // null for a group that is not wanted
  std::vector<std::string_view> groups_;
  std::optional<Scanner> scanner_;
  std::optional<Matcher> matcher_;  // made when it is first needed
};

// A marked pattern with one more group, for whatever follows its match.
std::string withRest(std::string_view markedPattern);

// For a format that the user's pattern describes. `pattern` is what the first of the options' patterns compiles to.
Probe probePattern(const LinePattern& pattern, const Sample& sample, const FormatOptions& options);

}  // namespace logmill
