#include "format/line_pattern.h"

#include <algorithm>
#include <utility>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/file_format.h"
#include "format/schema.h"

namespace logmill {
namespace {

std::string describe(const ScanSteps& steps);

std::string describe(const ScanStep& step) {
  if (step.kind == ScanStep::Kind::kLiteral) return quote(step.text);
  if (step.kind == ScanStep::Kind::kEnd) return "the end of the line";
  if (step.kind == ScanStep::Kind::kRun)
    return step.text == "\\d" ? "a digit" : concat("a character that matches ", step.text);
  std::vector<std::string> choices;
  choices.reserve(step.branches.size());
  for (const ScanSteps& branch : step.branches) choices.push_back(describe(branch));
  return join(choices, " or ");
}

std::string describe(const ScanSteps& steps) {
  for (const ScanStep& step : steps) {
    if (std::string text = describe(step); !text.empty()) return text;
  }
  return "";
}

Probe probeRegex(const Sample& sample, const FormatOptions& options) {
  return probePattern(*LinePattern::ofUser(options.patterns.front()), sample, options);
}

Schema regexSchema(const FileFormat& fileFormat) {
  return {fileFormat, LinePattern::ofUser(fileFormat.pattern)->fields(), {}};
}

std::unique_ptr<Parser> regexParser(const FileFormat& fileFormat, const ParseRequest& request) {
  return std::make_unique<PatternParser>(LinePattern::ofUser(fileFormat.pattern), request);
}

}  // namespace

const Format kRegexFormat{
    .probe = probeRegex, .schema = regexSchema, .parser = regexParser, .envelopes = Format::Envelopes::kIfMoreLinesFit};

std::string withRest(std::string_view markedPattern) { return concat(markedPattern, "({", kRestField, "}.*)"); }

Probe probePattern(const LinePattern& pattern, const Sample& sample, const FormatOptions& options) {
  Probe probe = probeLines(sample, Evidence::kCertain, [&](std::string_view line) { return pattern.matches(line); });
  probe.complete = [&options](Detection& detection) { detection.fileFormat.pattern = options.patterns.front(); };
  return probe;
}

std::shared_ptr<const LinePattern> LinePattern::ofUser(const std::string& pattern) {
  std::vector<std::string> names = Regex(pattern).groupNames();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = concat("c", i + 1);
  }
  return std::make_shared<LinePattern>(pattern, std::move(names), Regex::Reads::kCharacters);
}

std::shared_ptr<const LinePattern> LinePattern::ofFormat(std::string_view markedPattern) {
  std::string pattern;
  std::vector<std::string> names;
  for (std::size_t at = markedPattern.find("({"); at != kNotFound; at = markedPattern.find("({")) {
    pattern += markedPattern.substr(0, at + 1);
    markedPattern.remove_prefix(at + 2);
    names.emplace_back(takeUntil(markedPattern, '}'));
  }
  pattern += markedPattern;
  return std::make_shared<LinePattern>(pattern, std::move(names), Regex::Reads::kBytes);
}

LinePattern::LinePattern(std::string pattern, std::vector<std::string> groupNames, Regex::Reads reads)
    : pattern_(std::move(pattern)), groupNames_(std::move(groupNames)), reads_(reads), regex_(pattern_, reads) {
  std::optional<StepPattern> compiled = compileSteps(pattern_, reads);
  if (compiled && compiled->isAnchored && !compiled->ignoresCase) steps_ = std::move(compiled->steps);
  for (const std::string& name : groupNames_) {
    if (std::ranges::count(fields_, name, &Field::name) == 0) fields_.push_back(namedField(name));
  }
}

bool LinePattern::matches(std::string_view line) const { return regex_.foundIn(line); }

PatternParser::PatternParser(std::shared_ptr<const LinePattern> pattern, const ParseRequest& request, Verdict otherwise)
    : pattern_(std::move(pattern)),
      otherwise_(otherwise),
      needsUtf8_(pattern_->reads_ == Regex::Reads::kCharacters && needsCharacters(pattern_->pattern_)) {
  const std::vector<Capture>& captures = request.captures;
  for (const Capture& capture : captures) wanted_.push_back(capture.texts);
  for (const std::string& name : pattern_->groupNames_) {
    const auto found = std::ranges::find_if(captures, [&](const Capture& c) { return c.slot.name == name; });
    ofGroup_.push_back(found != captures.end() ? found->texts : nullptr);
    // RE2 is faster the fewer groups it is asked for.
    if (found != captures.end()) groups_.resize(ofGroup_.size() + 1);
  }
  if (pattern_->steps_) scanner_.emplace(*pattern_->steps_);
}

void PatternParser::parse(Batch& batch) {
  if (needsUtf8_) {
    for (const Row row : batch.rows) {
      if (!isUtf8(batch.lines[row])) batch.verdicts[row] = Verdict::kBadText;
    }
    batch.keepUsed();
  }
  Selection unsure = batch.rows;
  if (scanner_) {
    for (Texts* texts : wanted_) texts->fill(kEmpty);
    Selection matched = batch.rows;
    scanner_->scan(batch.lines, matched, ofGroup_, batch.upcoming);
    if (matched.size() == unsure.size()) return;
    unsure.remove(matched);
  }
  if (!matcher_) matcher_.emplace(pattern_->pattern_, pattern_->reads_);
  for (const Row row : unsure) batch.verdicts[row] = otherwise_;
  matcher_->forEachMatch(batch.lines, unsure, groups_, [&](Row row) {
    batch.verdicts[row] = Verdict::kUsed;
    for (Texts* texts : wanted_) (*texts)[row] = kEmpty;
    for (std::size_t group = 1; group < groups_.size(); ++group) {
      Texts* const texts = ofGroup_[group - 1];
      if (texts != nullptr && !groups_[group].empty()) (*texts)[row] = groups_[group];
    }
  });
}

Mismatch PatternParser::explain(std::string_view line) {
  if (pattern_->steps_) {
    Texts texts;
    texts[0] = line;
    Selection rows;
    rows.selectAll(1);
    Scanner scanner(*pattern_->steps_, /*explains=*/true);
    scanner.scan(texts, rows, std::vector<Texts*>(ofGroup_.size()));
    if (const ScanStep* step = scanner.failedStep()) return {line.size() - scanner.rest(0).size(), describe(*step)};
  }
  return {0, "a match for the pattern"};
}

}  // namespace logmill
