#include "pattern/scanner.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/limits.h"
#include "base/text/text.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

using Kind = ScanStep::Kind;

// Before a literal, a lazy run first stops at the literal's first byte, as a greedy run without that byte does. The
// scanner gives up at any other lazy run, and at a word boundary.
void makeGreedy(ScanSteps& steps) {
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    for (ScanSteps& branch : step->branches) makeGreedy(branch);
    if (!step->lazy) continue;
    if (const ScanStep* next = firstTest({step + 1, steps.end()}); next != nullptr && next->kind == Kind::kLiteral) {
      step->set.remove(next->text.front());
      step->lazy = false;
    }
  }
}

// Returns false only if no path through the step can match at the start of `text`.
bool canStart(const ScanStep* step, std::string_view text) {
  if (step == nullptr || step->kind == Kind::kLoop || step->kind == Kind::kWordBoundary) return true;
  if (!literalOf(step).empty()) return text.starts_with(literalOf(step));
  if (step->kind == Kind::kRun) return step->least == 0 || (!text.empty() && step->set.has(text[0]));
  if (step->kind == Kind::kEnd) return text.empty();
  return std::any_of(step->branches.begin(), step->branches.end(),
                     [text](const ScanSteps& branch) { return canStart(firstTest(branch), text); });
}

void addAll(const Selection& rows, Selection& to) {
  for (const Row row : rows) to.add(row);
}

void appendFirstBranches(const ScanSteps& steps, ScanSteps& to) {
  for (const ScanStep& step : steps) {
    step.kind == Kind::kChoice ? appendFirstBranches(step.branches.front(), to) : to.push_back(step);
  }
}

// Returns the steps for a text that takes the first branch of every choice. A loop is left out too, if one byte tells
// it from the literal after it.
ScanSteps straightened(const ScanSteps& steps) {
  ScanSteps straight;
  appendFirstBranches(steps, straight);
  for (auto step = straight.end(); step != straight.begin();) {
    if ((--step)->kind != Kind::kLoop) continue;
    const std::string_view inside = literalOf(firstTest(step->branches.front()));
    const std::string_view after = literalOf(firstTest({step + 1, straight.end()}));
    if (!inside.empty() && !after.empty() && inside[0] != after[0]) step = straight.erase(step);
  }
  return straight;
}

// Drops the groups that are not captured, and fuses a literal, the run after it and a group around that run into one
// step.
ScanSteps fused(const ScanSteps& steps, std::span<Texts* const> captures) {
  ScanSteps result;
  const auto isLast = [&result](std::ptrdiff_t back, Kind kind) {
    return std::ssize(result) >= back && result.end()[-back].kind == kind;
  };
  for (ScanStep step : steps) {
    for (ScanSteps& branch : step.branches) branch = fused(branch, captures);
    if ((step.kind == Kind::kOpenGroup || step.kind == Kind::kCloseGroup) && captures[step.group] == nullptr) continue;
    if (step.kind == Kind::kCloseGroup && isLast(1, Kind::kRun) && isLast(2, Kind::kOpenGroup) &&
        result.end()[-2].group == step.group && result.back().prefix.empty() && !result.back().isGroup) {
      const std::size_t group = step.group;
      step = std::move(result.back());
      step.isGroup = true;
      step.group = group;
      result.resize(result.size() - 2);
    }
    if (step.kind == Kind::kRun && isLast(1, Kind::kLiteral) && result.back().text.size() <= ByteRun::kLongestPrefix) {
      step.prefix = std::move(result.back().text);
      result.pop_back();
    }
    result.push_back(std::move(step));
  }
  return result;
}

}  // namespace

Scanner::Scanner(ScanSteps steps, bool explains) : steps_(std::move(steps)), isPrepared_(explains) {
  makeGreedy(steps_);
}

void Scanner::scan(const Texts& texts, Selection& rows, std::span<Texts* const> captures, std::string_view upcoming) {
  captures_ = captures;
  upcoming_ = upcoming;
  if (!std::exchange(isPrepared_, true)) {
    const auto branches = [](const ScanStep& step) { return !step.branches.empty(); };
    if (std::ranges::any_of(steps_, branches)) straight_ = fused(straightened(steps_), captures);
    steps_ = fused(steps_, captures);
  }
  failedStep_ = nullptr;
  rest_ = texts;
  Selection matched;
  if (!straight_.empty() && scans_++ >= nextStraightScan_) tryStraight(texts, rows, matched);
  run(steps_, rows);
  addAll(matched, rows);
}

// Moves the rows that the straight steps match from `rows` to `matched`.
void Scanner::tryStraight(const Texts& texts, Selection& rows, Selection& matched) {
  constexpr std::size_t kScansToSkip = 32;
  matched = rows;
  run(straight_, matched);
  if (4 * matched.size() < 3 * rows.size()) nextStraightScan_ = scans_ + kScansToSkip;
  if (matched.size() == rows.size()) return rows.clear();
  rows.remove(matched);
  for (const Row row : rows) rest_[row] = texts[row];
  for (Texts* const capture : captures_) {
    if (capture == nullptr) continue;
    for (const Row row : rows) (*capture)[row] = kEmpty;
  }
}

void Scanner::run(const ScanSteps& steps, Selection& rows) {
  for (const ScanStep& step : steps) {
    if (rows.empty()) return;
    run(step, rows);
    if (rows.empty() && failedStep_ == nullptr) failedStep_ = &step;
  }
}

void Scanner::run(const ScanStep& step, Selection& rows) {
  switch (step.kind) {
    case Kind::kLiteral:
      return matchLiteral(step.text, rows);
    case Kind::kRun:
      return step.lazy ? rows.clear() : matchRun(step, rows);
    case Kind::kChoice:
      return choose(step, rows);
    case Kind::kLoop:
      return repeat(step.branches.front(), rows);
    case Kind::kEnd:
      return rows.narrow([this](Row row) { return rest_[row].empty(); });
    case Kind::kWordBoundary:
      return rows.clear();
    case Kind::kOpenGroup:
    case Kind::kCloseGroup:
      break;
  }
  Texts* const capture = captures_[step.group];
  if (capture == nullptr) return;
  for (const Row row : rows) {
    std::string_view& value = (*capture)[row];
    value = between(step.kind == Kind::kOpenGroup ? rest_[row].data() : value.data(), rest_[row].data());
  }
}

void Scanner::matchRun(const ScanStep& step, Selection& rows) {
  kernels().takeRuns({step.prefix, step.set, step.least, step.most, upcoming_.empty() ? nullptr : upcoming_.data()},
                     rows, rest_, step.isGroup ? captures_[step.group] : nullptr);
  upcoming_.remove_prefix(std::min(upcoming_.size(), kBatchRows * kPadding));
}

void Scanner::matchLiteral(std::string_view literal, Selection& rows) {
  for (; !literal.empty(); literal.remove_prefix(std::min(literal.size(), ByteRun::kLongestPrefix))) {
    kernels().takeRuns({literal.substr(0, ByteRun::kLongestPrefix)}, rows, rest_, nullptr);
  }
}

// Moves the rows at which `steps` can start from `rows` to `starting`.
void Scanner::divide(const ScanSteps& steps, Selection& rows, Selection& starting) const {
  const ScanStep* const test = firstTest(steps);
  const auto divideBy = [&](auto starts) {
    starting.select(rows, starts);
    if (starting.size() == rows.size()) return rows.clear();
    if (!starting.empty()) rows.narrow(std::not_fn(starts));
  };
  if (test != nullptr && test->kind == Kind::kRun && test->prefix.empty() && test->least > 0) {
    divideBy([this, set = test->set](Row row) { return !rest_[row].empty() && set.has(rest_[row][0]); });
  } else if (const std::string_view literal = literalOf(test); !literal.empty()) {
    divideBy([this, literal](Row row) { return *rest_[row].data() == literal[0] && rest_[row].starts_with(literal); });
  } else {
    divideBy([this, test](Row row) { return canStart(test, rest_[row]); });
  }
}

void Scanner::choose(const ScanStep& step, Selection& rows) {
  Selection undecided = rows;
  Selection starting;
  rows.clear();
  for (const ScanSteps& branch : step.branches) {
    divide(branch, undecided, starting);
    run(branch, starting);
    addAll(starting, rows);
  }
}

void Scanner::repeat(const ScanSteps& body, Selection& rows) {
  Selection looping;
  Selection starting;
  for (divide(body, rows, starting); !starting.empty(); addAll(looping, rows)) {
    run(body, starting);
    looping = starting;
    divide(body, looping, starting);
  }
}

}  // namespace logmill
