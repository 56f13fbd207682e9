#include "pattern/backtracker.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/limits.h"
#include "base/text/text.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

using Kind = ScanStep::Kind;

constexpr std::size_t kDeepest = 500;
// The budget is counted in steps. A kernel scans this many bytes in the time of one step.
constexpr std::size_t kBytesForStep = 64;
constexpr std::size_t kLeastBudget = 128;

// Copies the text in lower case, with padding. Returns false if the text is not all ASCII.
bool lowerInto(std::string& lowered, std::string_view text) {
  lowered.resize(std::max(lowered.size(), text.size() + kPadding));
  char* const to = lowered.data();
  char allBits = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    allBits = static_cast<char>(allBits | text[i]);
    to[i] = lowerAscii(text[i]);
  }
  return isAscii(allBits);
}

// Removes from `set` the bytes with which a match of the steps can start. Returns false if those are not known.
bool removeFirstBytes(const ScanSteps& steps, ByteSet& set) {
  const ScanStep* const first = firstTest(steps);
  if (first == nullptr) return false;
  if (first->kind == Kind::kChoice)
    return std::ranges::all_of(first->branches, [&](const ScanSteps& branch) { return removeFirstBytes(branch, set); });
  const std::string_view literal = literalOf(first);
  if (literal.empty() ? first->kind != Kind::kRun || first->least == 0 : !isAscii(literal[0])) return false;
  set = set.without(literal.empty() ? first->set : ByteSet(literal.substr(0, 1)));
  return true;
}

}  // namespace

Backtracker::Backtracker(StepPattern pattern, Regex::Reads reads)
    : pattern_(std::move(pattern)), reads_(reads), bounds_(2 * pattern_.groups) {
  ByteSet set = ByteSet().withRange(0, 0x7f);
  set.addNonAscii();
  if (removeFirstBytes(pattern_.steps, set)) skipped_ = set;
}

std::optional<bool> Backtracker::search(std::string_view text, std::span<std::string_view> groups) {
  // Text beyond ASCII is left to RE2, since some characters, such as the Kelvin sign, fold to ASCII letters.
  if (pattern_.ignoresCase && !lowerInto(lowered_, text)) return std::nullopt;
  const char* const start = pattern_.ignoresCase ? lowered_.data() : text.data();
  end_ = start + text.size();
  budget_ = static_cast<std::ptrdiff_t>(kLeastBudget + text.size() / 2);
  gaveUp_ = false;
  std::ranges::fill(bounds_, nullptr);
  if (!(pattern_.isAnchored ? match({pattern_.steps, nullptr}, start, 0) : matchAnywhere(start))) return false;
  if (gaveUp_) return std::nullopt;
  for (std::size_t group = 1; group < groups.size(); ++group) {
    const char* const first = bounds_[2 * group - 2];
    groups[group] = first == nullptr ? std::string_view()
                                     : std::string_view(text.data() + (first - start),
                                                        between(first, bounds_[2 * group - 1]).size());
  }
  return true;
}

bool Backtracker::matchAnywhere(const char* at) {
  const ScanStep* const first = firstTest(pattern_.steps);
  const std::string_view literal = literalOf(first);
  const bool isRun = first != nullptr && first->kind == Kind::kRun;
  for (; at <= end_; ++at) {
    if (!literal.empty()) {
      const std::size_t skipped = between(at, end_).find(literal);
      if (skipped == kNotFound) return false;
      at += skipped;
    } else if (skipped_) {
      if (skipped_->has(*at)) at += kernels().runSize(*skipped_, between(at, end_));
      if (at == end_) return false;
    }
    if (splitsCharacter(at)) return giveUp();
    if (match({pattern_.steps, nullptr}, at, 0)) return true;
    // A match that starts later in the same run could only end the run at offsets that were just tried.
    if (isRun && first->most == ScanStep::kUnbounded) at += runSize(*first, at);
  }
  return false;
}

bool Backtracker::match(Rest rest, const char* at, std::size_t depth) {
  if (--budget_ < 0 || depth > kDeepest) return giveUp();
  for (;;) {
    while (rest.steps.empty()) {
      if (rest.outer == nullptr) return true;
      rest = *rest.outer;
    }
    const ScanStep& step = rest.steps.front();
    const Rest after{rest.steps.subspan(1), rest.outer};
    switch (step.kind) {
      case Kind::kLiteral:
        if (!between(at, end_).starts_with(step.text)) return false;
        at += step.text.size();
        break;
      case Kind::kEnd:
        if (at != end_) return false;
        break;
      case Kind::kRun:
        if (step.least != 1 || step.most != 1) return matchAfterRun(step, after, at, depth + 1);
        // One byte of a class leaves nothing to go back to.
        if (at == end_ || !step.set.has(*at)) return false;
        if (splitsCharacter(++at)) return giveUp();
        break;
      case Kind::kChoice:
        return std::ranges::any_of(step.branches, [&](const ScanSteps& branch) {
          return match({branch, &after}, at, depth + 1);
        });
      case Kind::kLoop:
        if (match({step.branches.front(), &rest}, at, depth + 1)) return true;
        break;
      case Kind::kOpenGroup:
      case Kind::kCloseGroup: {
        const char*& bound = bounds_[2 * step.group + (step.kind == Kind::kCloseGroup ? 1 : 0)];
        const char* const before = std::exchange(bound, at);
        if (match(after, at, depth + 1)) return true;
        bound = before;
        return false;
      }
      case Kind::kGiveUp:
        return giveUp();
    }
    rest = after;
  }
}

bool Backtracker::matchAfterRun(const ScanStep& run, Rest rest, const char* at, std::size_t depth) {
  const std::size_t size = runSize(run, at);
  if (size < run.least) return false;
  const std::string_view literal = literalOf(firstTest(rest.steps));
  // Spaces are common, so the search looks for the literal's first byte that is not a space.
  const std::size_t keyByte = literal.find_first_not_of(' ') == kNotFound ? 0 : literal.find_first_not_of(' ');
  if (between(at, end_).size() < run.least + literal.size()) return false;
  const char* first = at + run.least;
  const char* last = std::min(at + size, end_ - literal.size());
  while (first <= last) {
    const char* end = run.lazy ? first : last;
    if (!literal.empty() && end[keyByte] != literal[keyByte]) {
      const std::size_t count = between(first, last + 1).size();
      const void* const found = run.lazy ? std::memchr(first + keyByte, literal[keyByte], count)
                                         : memrchr(first + keyByte, literal[keyByte], count);
      if (found == nullptr) return false;
      end = static_cast<const char*>(found) - keyByte;
    }
    if (literal.empty() && splitsCharacter(end)) return giveUp();
    if (match(rest, end, depth)) return true;
    if (end == first && !run.lazy) return false;
    (run.lazy ? first : last) = end + (run.lazy ? 1 : -1);
  }
  return false;
}

bool Backtracker::giveUp() { return gaveUp_ = true; }

// Returns true if `at` may be inside a UTF-8 character. The search then gives up, since only Regex checks whether the
// text is UTF-8.
bool Backtracker::splitsCharacter(const char* at) const {
  return reads_ == Regex::Reads::kCharacters && at != end_ && (*at & 0xc0) == 0x80;
}

std::size_t Backtracker::runSize(const ScanStep& run, const char* at) {
  const std::size_t size = kernels().runSize(run.set, between(at, end_).substr(0, run.most));
  budget_ -= static_cast<std::ptrdiff_t>(size / kBytesForStep);
  return size;
}

}  // namespace logmill
