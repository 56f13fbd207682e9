// A backtracking matcher for one text at a time, which is tried before RE2.
//
// It tries the ways to match in order of priority, so the first match that it finds is RE2's, and if it finds none
// there is none. It is fast because a kernel measures each run of bytes, and a run is ended only where the next literal
// stands. It gives up after an amount of work proportional to the text's length, which keeps the time linear.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pattern/regex.h"
#include "pattern/steps.h"

namespace logmill {

// Not thread-safe: each thread needs its own.
class Backtracker {
 public:
  Backtracker(StepPattern pattern, Regex::Reads reads);

  // Works like Regex::search, but needs a padded text and does not fill group 0. Returns nullopt if it gives up.
  std::optional<bool> search(std::string_view text, std::span<std::string_view> groups);

 private:
  // The steps that remain to be matched: `steps`, and then those of the enclosing groups.
  struct Rest {
    std::span<const ScanStep> steps;
    const Rest* outer;
  };

  // These functions also return true when they give up, so that the search ends.
  bool matchAnywhere(const char* at);
  bool match(Rest rest, const char* at, std::size_t depth);
  bool matchAfterRun(const ScanStep& run, Rest rest, const char* at, std::size_t depth);
  bool giveUp();
  [[nodiscard]] bool splitsCharacter(const char* at) const;
  std::size_t runSize(const ScanStep& run, const char* at);

  StepPattern pattern_;
  Regex::Reads reads_;
  std::optional<ByteSet> skipped_;   // The bytes with which no match starts, if every match starts with a byte.
  std::vector<const char*> bounds_;  // The start and the end of each group.
  std::string lowered_;
  const char* end_ = nullptr;
  std::ptrdiff_t budget_ = 0;
  bool gaveUp_ = false;
};

}  // namespace logmill
