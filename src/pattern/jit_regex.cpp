#include "pattern/jit_regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <absl/strings/str_cat.h>
#include <pcre2.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {
namespace {

using Kind = ScanStep::Kind;

// PCRE2 limits the backtracking from each start, but not the number of starts. With the texts' length limited too, the
// time stays linear in the size of the input.
constexpr std::size_t kLongestText = 2 * kKiB;
constexpr std::uint32_t kMostBacktracks = 1000;

// PCRE2 remembers where a repetition near a pattern's start has failed. After a choice, release 10.42 gets that wrong,
// and misses matches of patterns such as (?:ab)?[a-z]+c. An assertion in front, which always holds, turns it off.
std::string_view guardFor(const ScanSteps& steps) {
  return std::ranges::all_of(steps, [](const ScanStep& step) { return step.branches.empty(); }) ? "" : "(?!(?!))";
}

std::string escapeOf(int code) { return absl::StrCat("\\x{", absl::Hex(code), "}"); }

std::string classOf(const ByteSet& set, int lastCode) {
  std::string ranges;
  for (int first = 0, end = 0; first <= 0xff; first = end + 1) {
    for (end = first; end <= 0xff && set.has(static_cast<char>(end));) ++end;
    if (end > first) ranges += concat(escapeOf(first), "-", escapeOf(end > 0xff ? lastCode : end - 1));
  }
  return ranges.empty() ? "(?:(?!))" : concat("[", ranges, "]");
}

// Writes the steps in PCRE2's syntax. `lastCode` is the highest code that a character may have.
std::string sourceOf(const ScanSteps& steps, int lastCode) {
  std::string source;
  for (const ScanStep& step : steps) {
    switch (step.kind) {
      case Kind::kLiteral:
        for (const char c : step.text) source += escapeOf(c);
        break;
      case Kind::kRun:
        source += concat(classOf(step.set, lastCode), "{", step.least, ",",
                         step.most == ScanStep::kUnbounded ? "" : concat(step.most), step.lazy ? "}?" : "}");
        break;
      case Kind::kOpenGroup:
        source += '(';
        break;
      case Kind::kCloseGroup:
        source += ')';
        break;
      case Kind::kChoice:
      case Kind::kLoop:
        source += "(?:";
        for (const ScanSteps& branch : step.branches)
          source += concat(&branch == step.branches.data() ? "" : "|", sourceOf(branch, lastCode));
        source += step.kind == Kind::kLoop ? ")*" : ")";
        break;
      case Kind::kEnd:
        source += "\\z";
        break;
      case Kind::kWordBoundary:
        source += "\\b";
        break;
    }
  }
  return source;
}

// Appends the number of each group, in the order in which the steps open them. A repeated group occurs twice.
void listGroups(const ScanSteps& steps, std::vector<std::size_t>& groups) {
  for (const ScanStep& step : steps) {
    if (step.kind == Kind::kOpenGroup) groups.push_back(step.group);
    for (const ScanSteps& branch : step.branches) listGroups(branch, groups);
  }
}

bool matchesNonAscii(const ScanSteps& steps) {
  return std::ranges::any_of(steps, [](const ScanStep& step) {
    return step.set.hasNonAscii() || std::ranges::any_of(step.branches, matchesNonAscii);
  });
}

}  // namespace

class JitRegex::Program {
 public:
  Program(const StepPattern& pattern, bool isUtf8) {
    const std::string source = concat(pattern.isAnchored ? "\\A" : "", guardFor(pattern.steps),
                                      sourceOf(pattern.steps, isUtf8 ? 0x10ffff : 0xff));
    int error = 0;
    PCRE2_SIZE errorOffset = 0;
    code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.data()), source.size(),
                              (isUtf8 ? PCRE2_UTF : 0) | (pattern.ignoresCase ? PCRE2_CASELESS : 0), &error,
                              &errorOffset, nullptr));
    if (!code_ || !context_ || pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) != 0) return;
    match_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr));
    if (match_) offsets_ = pcre2_get_ovector_pointer(match_.get());
    pcre2_set_match_limit(context_.get(), kMostBacktracks);
    listGroups(pattern.steps, groups_);
  }

  std::optional<bool> search(std::string_view text, std::span<std::string_view> groups) {
    if (!match_) return std::nullopt;
    const int found = pcre2_jit_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0, 0,
                                      match_.get(), context_.get());
    if (found < 0) return found == PCRE2_ERROR_NOMATCH ? std::optional(false) : std::nullopt;
    std::ranges::fill(groups, std::string_view());
    for (std::size_t i = 1; i < static_cast<std::size_t>(found); ++i) {
      const std::size_t group = groups_[i - 1] + 1;
      if (group >= groups.size() || offsets_[2 * i] == PCRE2_UNSET) continue;
      // Of a group's several copies, the one that matched last counts.
      const std::string_view part = between(text.data() + offsets_[2 * i], text.data() + offsets_[2 * i + 1]);
      std::string_view& kept = groups[group];
      if (kept.data() == nullptr || part.data() >= endOf(kept)) kept = part;
    }
    return true;
  }

 private:
  template <typename Object>
  using Owned = std::unique_ptr<Object, void (*)(Object*)>;

  Owned<pcre2_code> code_{nullptr, pcre2_code_free};
  Owned<pcre2_match_context> context_{pcre2_match_context_create(nullptr), pcre2_match_context_free};
  Owned<pcre2_match_data> match_{nullptr, pcre2_match_data_free};  // Null if there is no machine code.
  const PCRE2_SIZE* offsets_ = nullptr;
  std::vector<std::size_t> groups_;
};

JitRegex::JitRegex(StepPattern pattern, Regex::Reads reads)
    : pattern_(std::move(pattern)),
      dependsOnEncoding_(reads == Regex::Reads::kCharacters &&
                         (pattern_.ignoresCase || matchesNonAscii(pattern_.steps))),
      forBytes_(std::make_unique<Program>(pattern_, /*isUtf8=*/false)) {}

JitRegex::~JitRegex() = default;

std::optional<bool> JitRegex::search(std::string_view text, std::span<std::string_view> groups) {
  if (text.size() > kLongestText) return std::nullopt;
  if (!dependsOnEncoding_ || isAllAscii(text) || !isUtf8(text)) return forBytes_->search(text, groups);
  // Some characters fold to ASCII letters, as the Kelvin sign does, and the steps' classes do not allow for that.
  if (pattern_.ignoresCase) return std::nullopt;
  if (!forUtf8_) forUtf8_ = std::make_unique<Program>(pattern_, /*isUtf8=*/true);
  return forUtf8_->search(text, groups);
}

}  // namespace logmill
