// A line with a header starts a record, and any other line continues the record above. The exceptions are a crash that
// no warning or error has announced, and plain text where the record above cannot take it.
#include "format/app/app_multiline.h"

#include <algorithm>
#include <optional>
#include <string>

#include "base/arena.h"
#include "base/text/text.h"
#include "format/app/header_reader.h"
#include "format/app/prose.h"
#include "format/envelope/envelope.h"
#include "format/structured/json.h"
#include "format/structured/logfmt.h"
#include "value/level.h"

namespace logmill {
namespace {

// A program that passes on the output of another logs that one's errors at a level of its own.
bool quotesError(std::string_view message) {
  return std::ranges::any_of(split(message.substr(0, message.find('\n')), ' '),
                             [](std::string_view word) { return isListed(word, "ERROR CRITICAL FATAL"); });
}

class AppMultiline final : public MultilineRules {
 public:
  AppMultiline(UsualRecord usual, std::string_view timeLayout)
      : isAmongStructured_(usual == UsualRecord::kStructured), headers_(timeLayout) {}

  Start startOf(std::string_view line) override {
    if (line[0] == '\t') return Start::kUnlessItContinues;
    if (isAmongStructured_ && (line[0] == '{' || startsWithPair(line))) return Start::kAlways;
    switch (headers_.kindOf(line)) {
      case LineKind::kLevelFirst:
      case LineKind::kSecondHalf:
        return Start::kUnlessItCompletes;
      case LineKind::kText:
        return isFileBanner(line) ? Start::kAlways : Start::kUnlessItContinues;
      case LineKind::kCrash:
      case LineKind::kDetail:
        return Start::kUnlessItContinues;
      default:
        return Start::kAlways;
    }
  }

  bool completes(std::string_view lineAbove, std::string_view line) override {
    return headers_.completes(lineAbove, line);
  }

  bool continues(std::string_view header, std::string_view line) override {
    if (isClosed(header)) return false;
    // Some loggers break one object over several lines, between its members.
    if (isAmongStructured_ && trim(header).starts_with('{')) return isIndented(line) || isAmong(line[0], "\"}],");
    // Plain text takes only indented lines, and of those no JSON.
    if (isIndented(line) && !isIndented(header) && !isFileBanner(header) && !isJsonLine(line)) return true;
    const LineKind above = headers_.kindOf(header);
    if (above == LineKind::kText) return false;
    if (isIndented(line)) return true;
    // Where a bare word is all of a header, another in its place may be a level that is not known.
    if (above == LineKind::kCutOff || (above == LineKind::kLevelFirst && areLikeRows(header, line))) return false;
    if (!isCrash(line)) return true;
    scratch_.clear();
    const RecordHeader record = headers_.read(header, scratch_);
    return levelOf(record.level) >= Level::kWarn || quotesError(record.message());
  }

  std::optional<std::string> standInFor(std::string_view line) override {
    if (!isClosed(line)) return std::nullopt;
    scratch_.clear();
    const std::string_view time = headers_.read(line, scratch_).time;
    return time.empty() || time.find_first_of("\"\\\n") != kNotFound ? "" : concat(R"({"time":")", time, "\"}");
  }

 private:
  [[nodiscard]] bool isClosed(std::string_view line) const {
    line = trim(line);
    return isAmongStructured_ && (line.starts_with('{') ? line.ends_with('}') : startsWithPair(line));
  }

  // Most lines are ruled out by their start, without a scan. Colours may hide that.
  bool isCrash(std::string_view line) {
    const auto startsLine = [line](const KnownLine& known) { return line.starts_with(known.start); };
    return (line[0] == '\x1b' || std::ranges::any_of(knownLines(), startsLine)) &&
           headers_.kindOf(line) == LineKind::kCrash;
  }

  bool isAmongStructured_;
  HeaderReader headers_;
  Arena scratch_;
};

}  // namespace

std::unique_ptr<MultilineRules> makeAppMultiline(UsualRecord usual, std::string_view timeLayout) {
  return std::make_unique<AppMultiline>(usual, timeLayout);
}

}  // namespace logmill
