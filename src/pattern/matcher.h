// Matches a regular expression against batches of padded texts. A literal search and PCRE2's JIT run before RE2.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/rows.h"
#include "pattern/jit_regex.h"
#include "pattern/regex.h"
#include "pattern/steps.h"
#include "simd/text_search.h"

namespace logmill {

// ASCII texts of which a value must hold at least one, in some letter case.
using Clause = std::vector<std::string>;

// Returns clauses that every match of the pattern satisfies. Those with the fewest literals come first.
std::vector<Clause> clausesOf(const std::string& pattern);

// Not thread-safe: each thread needs its own.
class RegexMatcher {
 public:
  // A bad pattern is a usage error.
  explicit RegexMatcher(const std::string& pattern, Regex::Reads reads = Regex::Reads::kCharacters)
      : regex_(pattern, reads) {
    if (std::optional<StepPattern> steps = compileSteps(pattern, reads)) jit_.emplace(*std::move(steps), reads);
    if (reads != Regex::Reads::kCharacters) return;
    for (Clause& clause : clausesOf(pattern)) searches_.emplace_back(std::move(clause));
  }

  // For each text that contains a match, in no particular order, fills `groups` from index 1 on and calls found(row).
  template <typename Found>
  void forEachMatch(const Texts& texts, Selection rows, std::span<std::string_view> groups, Found found) {
    for (const LiteralSearch& search : searches_) search.narrow(texts, rows);
    for (const Row row : rows) {
      const std::optional<bool> matches = jit_ ? jit_->search(texts[row], groups) : std::nullopt;
      if (matches ? *matches : regex_.search(texts[row], groups)) found(row);
    }
  }

 private:
  Regex regex_;
  std::optional<JitRegex> jit_;
  std::vector<LiteralSearch> searches_;
};

}  // namespace logmill
