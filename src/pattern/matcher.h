// A regular expression at work on batches of padded texts, with the fast tries in front of RE2.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/rows.h"
#include "pattern/backtracker.h"
#include "pattern/prefilter.h"
#include "pattern/regex.h"
#include "pattern/steps.h"

namespace logmill {

// One for each thread.
class Matcher {
 public:
  // A bad pattern is a usage error.
  explicit Matcher(const std::string& pattern, Regex::Reads reads = Regex::Reads::kCharacters)
      : regex_(pattern, reads) {
    if (std::optional<StepPattern> steps = compileSteps(pattern, reads)) backtracker_.emplace(*std::move(steps), reads);
    if (reads == Regex::Reads::kCharacters) prefilter_ = Prefilter(pattern);
  }

  // Calls found(row) for each text that holds a match, in no particular order, once it has filled `groups` from 1 on.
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
