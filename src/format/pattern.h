// Formats that a regular expression describes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/layout.h"
#include "format/scanner.h"

namespace logmill {

// Its fields are the pattern's groups. Groups that share a name are one field.
class PatternLayout final : public Layout {
 public:
  // Takes the names from the pattern. A bad pattern is a usage error.
  static std::shared_ptr<PatternLayout> ofUser(const std::string& pattern);
  // For our own patterns, which read bytes and mark each group with its name as ({name}...).
  static std::shared_ptr<PatternLayout> ofFormat(std::string formatName, std::string_view markedPattern);

  PatternLayout(std::string formatName, std::string pattern, std::vector<std::string> groupNames, Regex::Reads reads);

  [[nodiscard]] std::unique_ptr<Parser> parser(const ParseRequest& request) const override;
  [[nodiscard]] Mismatch explain(std::string_view line) const override;
  // Slow; for detection.
  [[nodiscard]] bool matches(std::string_view line) const;

  bool skipsIndented = false;  // such a line that does not match goes on the record before it

 private:
  friend class PatternMatcher;

  std::vector<std::string> groupNames_;
  Regex::Reads reads_;
  std::optional<ScanSteps> steps_;
  mutable Regex regex_;  // reads bytes whenever it is shared, and then does not change
};

// Matches lines against a layout's pattern: by the scanner where it can, and by RE2 otherwise. One for each thread.
class PatternMatcher final : public Parser {
 public:
  // `natives` go to the batch's columns from `firstColumn` on. Rows that do not match are given `otherwise`.
  PatternMatcher(const PatternLayout& layout, std::span<const std::string> natives, std::size_t firstColumn,
                 Verdict otherwise);

  void parse(Batch& batch) override;

 private:
  bool search(std::string_view line, Row row, std::span<Column> columns);

  const PatternLayout& layout_;
  std::size_t firstColumn_;
  std::size_t columnCount_;
  Verdict otherwise_;
  std::vector<std::size_t> columnOfGroup_;
  std::vector<Column*> captures_;
  std::vector<std::string_view> groups_;
  std::optional<Scanner> scanner_;
  std::optional<Regex> regex_;
};

}  // namespace logmill
