// Matches a regular expression against batches of padded texts. A prefilter and a backtracker are tried before RE2.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/rows.h"
#include "pattern/backtracker.h"
#include "pattern/regex.h"
#include "pattern/steps.h"

namespace logmill {

// Rules out the texts that lack a literal without which the pattern cannot match.
class Prefilter {
 public:
  Prefilter() = default;
  explicit Prefilter(const std::string& pattern);

  void narrow(const Texts& texts, Selection& rows) const;

 private:
  // Every match contains at least one literal of each clause, in some letter case.
  std::vector<std::vector<std::string>> clauses_;
};

// Not thread-safe: each thread needs its own.
class RegexMatcher {
 public:
  // A bad pattern is a usage error.
  explicit RegexMatcher(const std::string& pattern, Regex::Reads reads = Regex::Reads::kCharacters)
      : regex_(pattern, reads) {
    if (std::optional<StepPattern> steps = compileSteps(pattern, reads)) backtracker_.emplace(*std::move(steps), reads);
    if (reads == Regex::Reads::kCharacters) prefilter_ = Prefilter(pattern);
  }

  // For each text that contains a match, in no particular order, fills `groups` from index 1 on and calls found(row).
  template <typename Found>
  void forEachMatch(const Texts& texts, Selection rows, std::span<std::string_view> groups, Found found) {
    prefilter_.narrow(texts, rows);
    for (const Row row : rows) {
      const std::optional<bool> matches = backtracker_ ? backtracker_->search(texts[row], groups) : std::nullopt;
      if (matches ? *matches : regex_.search(texts[row], groups)) found(row);
    }
  }

 private:
  Regex regex_;
  std::optional<Backtracker> backtracker_;
  Prefilter prefilter_;
};

}  // namespace logmill
