#include "format/pattern.h"

#include "base/text.h"

namespace logmill {
namespace {

std::string describe(const ScanSteps& steps);

std::string describe(const ScanStep& step) {
  if (step.kind == ScanStep::Kind::kLiteral) return quote(step.text);
  if (step.kind == ScanStep::Kind::kEnd) return "the end of the line";
  if (step.kind == ScanStep::Kind::kRun) return step.text == "\\d" ? "a digit" : concat("a byte like ", step.text);
  std::vector<std::string> choices;
  for (const ScanSteps& branch : step.branches) choices.push_back(describe(branch));
  return join(choices, " or ");
}

std::string describe(const ScanSteps& steps) {
  for (const ScanStep& step : steps) {
    if (std::string text = describe(step); !text.empty()) return text;
  }
  return "";
}

}  // namespace

std::shared_ptr<PatternLayout> PatternLayout::ofUser(const std::string& pattern) {
  std::vector<std::string> names = Regex(pattern).groupNames();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = concat("c", i + 1);
  }
  return std::make_shared<PatternLayout>("regex", pattern, std::move(names), Regex::Reads::kCharacters);
}

std::shared_ptr<PatternLayout> PatternLayout::ofFormat(std::string formatName, std::string_view markedPattern) {
  std::string pattern;
  std::vector<std::string> names;
  for (std::size_t at = markedPattern.find("({"); at != kNotFound; at = markedPattern.find("({")) {
    pattern += markedPattern.substr(0, at + 1);
    markedPattern.remove_prefix(at + 2);
    names.emplace_back(takeUntil(markedPattern, '}'));
  }
  pattern += markedPattern;
  return std::make_shared<PatternLayout>(std::move(formatName), pattern, std::move(names), Regex::Reads::kBytes);
}

PatternLayout::PatternLayout(std::string formatName, std::string pattern, std::vector<std::string> groupNames,
                             Regex::Reads reads)
    : groupNames_(std::move(groupNames)),
      reads_(reads),
      steps_(compileScanSteps(pattern, reads)),
      regex_(pattern, reads) {
  format = std::move(formatName);
  details = std::move(pattern);
  for (const std::string& name : groupNames_) {
    const auto isIt = [&name](const Field& field) { return field.name == name; };
    if (std::none_of(fields.begin(), fields.end(), isIt)) fields.push_back({name, name});
  }
}

std::unique_ptr<Parser> PatternLayout::parser(const ParseRequest& request) const {
  return std::make_unique<PatternMatcher>(*this, request.natives, 0, Verdict::kMalformed);
}

bool PatternLayout::matches(std::string_view line) const { return regex_.foundIn(line); }

Mismatch PatternLayout::explain(std::string_view line) const {
  if (steps_) {
    const std::string padded = concat(line, std::string(kPadding, '\0'));
    Column texts;
    texts[0] = {padded.data(), line.size()};
    Selection rows;
    rows.selectAll(1);
    Scanner scanner(*steps_, /*explains=*/true);
    scanner.scan(texts, rows, std::vector<Column*>(groupNames_.size()));
    if (const ScanStep* step = scanner.failedStep()) return {line.size() - scanner.rest(0).size(), describe(*step)};
  }
  return {0, "a match for the pattern"};
}

PatternMatcher::PatternMatcher(const PatternLayout& layout, std::span<const std::string> natives,
                               std::size_t firstColumn, Verdict otherwise)
    : layout_(layout), firstColumn_(firstColumn), columnCount_(natives.size()), otherwise_(otherwise) {
  for (const std::string& name : layout.groupNames_) {
    const auto wanted = std::find(natives.begin(), natives.end(), name);
    columnOfGroup_.push_back(static_cast<std::size_t>(wanted - natives.begin()));
    // RE2 is faster the fewer groups it is asked for.
    if (wanted != natives.end()) groups_.resize(columnOfGroup_.size() + 1);
  }
  if (layout.steps_) scanner_.emplace(*layout.steps_);
}

void PatternMatcher::parse(Batch& batch) {
  const std::span<Column> columns = std::span(batch.columns).subspan(firstColumn_, columnCount_);
  captures_.clear();
  for (const std::size_t column : columnOfGroup_)
    captures_.push_back(column < columns.size() ? &columns[column] : nullptr);
  Selection unsure = batch.rows;
  if (scanner_) {
    for (Column& column : columns) column.fill(kMissing);
    Selection matched = batch.rows;
    scanner_->scan(batch.lines, matched, captures_, batch.upcoming);
    if (matched.size() == unsure.size()) return;
    unsure.remove(matched);
  }
  for (const Row row : unsure) {
    if (search(batch.lines[row], row, columns)) continue;
    batch.verdicts[row] = layout_.skipsIndented && isSpace(batch.lines[row].front()) ? Verdict::kSkipped : otherwise_;
  }
}

bool PatternMatcher::search(std::string_view line, Row row, std::span<Column> columns) {
  if (!regex_) regex_.emplace(layout_.details, layout_.reads_);
  if (!regex_->search(line, groups_)) return false;
  for (Column& column : columns) column[row] = kMissing;
  for (std::size_t group = 1; group < groups_.size(); ++group) {
    Column* const capture = captures_[group - 1];
    if (capture != nullptr && groups_[group].data() != nullptr) (*capture)[row] = groups_[group];
  }
  return true;
}

}  // namespace logmill
