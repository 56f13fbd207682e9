// A fast first try at a regular expression, run one step at a time over a whole batch.
//
// Of all the ways in which a pattern can match, RE2 reports the one that a backtracking matcher would reach first.
// The scanner follows only that matcher's first path: each repetition as long as it can be, each choice the first
// that can start here. If that path gets to the end, it is therefore RE2's match, captures included. If it does
// not, nothing is known, and the caller asks a RegexMatcher. Most log patterns never need a second path.
#pragma once

#include <span>
#include <string_view>

#include "base/rows.h"
#include "pattern/steps.h"

namespace logmill {

// The steps must be anchored and case-sensitive. Not thread-safe: each thread needs its own.
class Scanner {
 public:
  // With `explains`, the scanner does not fuse its steps. It is slower, but failedStep() matches the pattern's text.
  explicit Scanner(ScanSteps steps, bool explains = false);

  // Narrows `rows` to those that certainly match, in no particular order. `captures` has, for each group, the
  // column that it goes to or null; the same groups must be null in every call. The columns must hold kEmpty, which a
  // group that takes no part keeps.
  void scan(const Texts& texts, Selection& rows, std::span<Texts* const> captures, std::string_view upcoming = {});

  // After a failed scan of one row, these return the step that failed and the text that was still unmatched.
  [[nodiscard]] const ScanStep* failedStep() const { return failedStep_; }
  [[nodiscard]] std::string_view rest(Row row) const { return rest_[row]; }

 private:
  void tryStraight(const Texts& texts, Selection& rows, Selection& matched);
  void run(const ScanSteps& steps, Selection& rows);
  void run(const ScanStep& step, Selection& rows);
  void matchRun(const ScanStep& step, Selection& rows);
  void matchLiteral(std::string_view literal, Selection& rows);
  void choose(const ScanStep& step, Selection& rows);
  void repeat(const ScanSteps& body, Selection& rows);
  void divide(const ScanSteps& steps, Selection& rows, Selection& starting) const;

  ScanSteps steps_;
  ScanSteps straight_;  // `steps_` without choices. This is tried first, since most texts take the first branches.
  std::size_t scans_ = 0;
  std::size_t nextStraightScan_ = 0;
  bool isPrepared_;
  std::span<Texts* const> captures_;
  Texts rest_;
  std::string_view upcoming_;
  const ScanStep* failedStep_ = nullptr;
};

}  // namespace logmill
