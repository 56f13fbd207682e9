// Compiles a regular expression to steps. Any syntax that this compiler does not fully understand is left to RE2.
#include "pattern/steps.h"

#include <algorithm>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text/byte_tests.h"
#include "base/text/text.h"

namespace logmill {
namespace {

using Kind = ScanStep::Kind;

constexpr std::size_t kLongestBoundedRun = 64;
constexpr std::size_t kDeepestGroup = 10;  // Each (...)+ doubles the steps inside it.

class Unsupported : public std::exception {};

void require(bool understood) {
  if (!understood) throw Unsupported();
}

// Returns true if every path through the steps consumes a byte, so that a loop over them must end.
bool alwaysAdvances(const ScanSteps& steps) {
  return std::ranges::any_of(steps, [](const ScanStep& step) {
    return step.kind == Kind::kLiteral || (step.kind == Kind::kRun && step.least > 0) ||
           (step.kind == Kind::kChoice && std::ranges::all_of(step.branches, alwaysAdvances));
  });
}

void append(ScanSteps& steps, ScanStep step) {
  if (step.kind == Kind::kLiteral && !steps.empty() && steps.back().kind == Kind::kLiteral) {
    steps.back().text += step.text;
  } else {
    steps.push_back(std::move(step));
  }
}

class Compiler {
 public:
  Compiler(std::string_view pattern, Regex::Reads reads) : rest_(pattern), reads_(reads) {}

  StepPattern compile() {
    require(isAllAscii(rest_));
    ignoresCase_ = consume(rest_, "(?i)");
    const bool isAnchored = consume(rest_, "^");
    // A leading ^ would belong only to the first of several alternatives.
    ScanSteps steps = isAnchored ? sequence(0) : alternatives(0);
    require(rest_.empty());
    return {std::move(steps), groups_, isAnchored, ignoresCase_};
  }

 private:
  struct Count {
    std::size_t least = 1;
    std::size_t most = 1;
    bool lazy = false;
  };

  ScanSteps alternatives(std::size_t depth) {
    std::vector<ScanSteps> branches;
    do {
      branches.push_back(sequence(depth));
    } while (consume(rest_, "|"));
    return branches.size() == 1 ? branches[0] : ScanSteps{{.kind = Kind::kChoice, .branches = branches}};
  }

  ScanSteps sequence(std::size_t depth) {
    ScanSteps steps;
    while (!rest_.empty() && !rest_.starts_with('|') && !rest_.starts_with(')')) {
      if (consume(rest_, "$")) {
        steps.push_back({.kind = Kind::kEnd});
      } else if (consume(rest_, "\\b")) {
        steps.push_back({.kind = Kind::kWordBoundary});
      } else if (consume(rest_, "(")) {
        addGroup(group(depth + 1), steps);
      } else {
        addAtom(atom(), steps);
      }
    }
    return steps;
  }

  ScanSteps group(std::size_t depth) {
    require(depth <= kDeepestGroup);
    const bool captures = !consume(rest_, "?:");
    if (captures && (consume(rest_, "?P<") || consume(rest_, "?<"))) takeUntil(rest_, '>');
    const std::size_t number = captures ? groups_++ : 0;
    ScanSteps steps = alternatives(depth);
    require(consume(rest_, ")"));
    if (captures) {
      steps.insert(steps.begin(), {.kind = Kind::kOpenGroup, .group = number});
      steps.push_back({.kind = Kind::kCloseGroup, .group = number});
    }
    return steps;
  }

  void addGroup(const ScanSteps& body, ScanSteps& steps) {
    const auto [least, most, lazy] = count();
    require(!lazy && least <= 1 && (most == 1 || (most == ScanStep::kUnbounded && alwaysAdvances(body))));
    if (least == 1) {
      for (const ScanStep& step : body) append(steps, step);
    } else if (most == 1) {
      steps.push_back({.kind = Kind::kChoice, .branches = {body, {}}});
    }
    if (most > 1) steps.push_back({.kind = Kind::kLoop, .branches = {body}});
  }

  // Consumes one literal byte or character class, and returns its text in the pattern.
  std::string_view atom() {
    require(!isAmong(rest_.front(), "^*+?{"));
    std::size_t size = rest_.starts_with('\\') ? 2 : 1;
    if (rest_.starts_with('[')) {
      size = rest_.starts_with("[^") ? 2 : 1;
      do {
        require(size < rest_.size() && rest_.substr(size, 2) != "[:");
        size += rest_[size] == '\\' ? 2 : 1;
      } while (size >= rest_.size() || rest_[size] != ']');
      ++size;
    }
    const std::string_view spelling = rest_.substr(0, size);
    rest_.remove_prefix(spelling.size());
    for (std::size_t at = 0; at + 1 < spelling.size(); ++at) {
      if (spelling[at] != '\\') continue;
      const char escaped = spelling[++at];
      require(!isAlphanumeric(escaped) || isAmong(escaped, "dDsSwWtrn"));
    }
    return spelling;
  }

  void addAtom(std::string_view spelling, ScanSteps& steps) {
    const auto [least, most, lazy] = count();
    const bool isLiteral = spelling.size() == 1 ? spelling != "." : spelling[0] == '\\' && !isLetter(spelling[1]);
    if (isLiteral && least == 1 && most == 1)
      return append(steps, {.text = std::string(1, ignoresCase_ ? lowerAscii(spelling.back()) : spelling.back())});
    ScanStep run{
        .kind = Kind::kRun, .text = std::string(spelling), .set = setOf(spelling), .least = least, .most = most};
    // Steps count bytes, not characters. The two agree only for "any number" and "at least one".
    const bool unbounded = most == ScanStep::kUnbounded;
    require(reads_ == Regex::Reads::kBytes || !run.set.hasNonAscii() || (unbounded && least <= 1));
    require(unbounded || (most <= kLongestBoundedRun && !lazy));
    if (lazy) {
      run.most = least;
      steps.push_back(run);
      run.least = 0;
      run.most = most;
      run.lazy = true;
    }
    steps.push_back(run);
  }

  Count count() {
    Count result;
    if (consume(rest_, "*")) {
      result = {0, ScanStep::kUnbounded};
    } else if (consume(rest_, "+")) {
      result = {1, ScanStep::kUnbounded};
    } else if (consume(rest_, "?")) {
      result = {0, 1};
    } else if (consume(rest_, "{")) {
      require(contains(rest_, "}"));
      const std::vector<std::string_view> bounds = split(takeUntil(rest_, '}'), ',');
      require(bounds.size() <= 2);
      result = {bound(bounds.front()), bounds.back().empty() ? ScanStep::kUnbounded : bound(bounds.back())};
    } else {
      return result;
    }
    result.lazy = consume(rest_, "?");
    return result;
  }

  static std::size_t bound(std::string_view digits) {
    require(isDigits(digits) && digits.size() <= 3 && (digits.size() == 1 || digits[0] != '0'));
    return std::stoul(std::string(digits));
  }

  // Asks RE2 which bytes a class contains, so that the steps and RE2 cannot disagree.
  ByteSet setOf(std::string_view spelling) {
    const auto [entry, isNew] = sets_.try_emplace(spelling);
    if (!isNew) return entry->second;
    Regex regex(concat(ignoresCase_ ? "(?i)" : "", spelling), Regex::Reads::kBytes);
    for (int code = 0; code < 0x80; ++code) {
      const auto byte = static_cast<char>(code);
      if (regex.foundIn({&byte, 1})) entry->second.add(byte);
    }
    if (regex.foundIn("\xff")) entry->second.addNonAscii();
    return entry->second;
  }

  std::string_view rest_;
  Regex::Reads reads_;
  bool ignoresCase_ = false;
  std::size_t groups_ = 0;
  std::map<std::string_view, ByteSet> sets_;
};

}  // namespace

const ScanStep* firstTest(std::span<const ScanStep> steps) {
  const auto found = std::ranges::find_if(
      steps, [](const ScanStep& step) { return step.kind != Kind::kOpenGroup && step.kind != Kind::kCloseGroup; });
  return found == steps.end() ? nullptr : &*found;
}

std::optional<StepPattern> compileSteps(std::string_view pattern, Regex::Reads reads) {
  try {
    return Compiler(pattern, reads).compile();
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

}  // namespace logmill
