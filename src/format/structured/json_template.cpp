#include "format/structured/json_template.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/limits.h"
#include "base/text/text.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

constexpr std::size_t kLongestLine = 16 * kKiB;
// Bounds on how many rows must miss before a new template is built, which costs as much as reading a few hundred rows.
constexpr std::size_t kLeastBackoff = 256;
constexpr std::size_t kMostBackoff = 64 * kKiB;

ScanStep runOf(ByteSet set, std::size_t least) {
  return {.kind = ScanStep::Kind::kRun, .set = set, .least = least, .most = ScanStep::kUnbounded};
}

ScanStep either(ScanSteps one, ScanSteps other) {
  return {.kind = ScanStep::Kind::kChoice, .branches = {std::move(one), std::move(other)}};
}

// If `text` starts with a value that varies between lines, adds steps that match any such value, and returns its size.
std::size_t addVaryingPart(std::string_view text, bool isInString, ScanSteps& steps) {
  if (isInString) {
    const std::size_t close = text.find('"');
    if (trim(text.substr(close + 1)).starts_with(':')) return 0;
    ByteSet plain = ByteSet().withRange(' ', '\x7f');
    plain.remove('"');
    plain.remove('\\');
    plain.addNonAscii();
    steps.push_back(runOf(plain, 0));
    return close;
  }
  if (text.starts_with("true") || text.starts_with("false")) {
    steps.push_back(either({{.text = "true"}}, {{.text = "false"}}));
    return text.find('e') + 1;
  }
  if (!isDigit(text.front())) return 0;
  const ScanStep digits = runOf(ByteSet().withRange('0', '9'), 1);
  steps.push_back(digits);
  const std::size_t whole = text.find_first_not_of("0123456789");
  if (text[whole] != '.') return whole;
  steps.push_back(either({{.text = "."}, digits}, {}));
  return text.find_first_not_of("0123456789", whole + 1);
}

// Returns steps that match lines like `line`, which must be valid JSON with no escapes. Group i captures the part that
// corresponds to values[i].
ScanSteps stepsLike(std::string_view line, std::span<const std::string_view> values) {
  ScanSteps steps;
  const auto addGroupEdges = [&](ScanStep::Kind kind, const char* at) {
    for (std::size_t group = 0; group < values.size(); ++group) {
      const char* const edge = kind == ScanStep::Kind::kOpenGroup ? values[group].data() : endOf(values[group]);
      if (edge == at) steps.push_back({.kind = kind, .group = group});
    }
  };
  bool isInString = false;
  for (const char* at = line.data(); at != endOf(line); ++at) {
    addGroupEdges(ScanStep::Kind::kOpenGroup, at);
    if (!isInString || at[-1] == '"') at += addVaryingPart(between(at, endOf(line)), isInString, steps);
    addGroupEdges(ScanStep::Kind::kCloseGroup, at);
    if (steps.empty() || steps.back().kind != ScanStep::Kind::kLiteral) steps.emplace_back();
    steps.back().text += *at;
    isInString ^= *at == '"';
  }
  steps.push_back({.kind = ScanStep::Kind::kEnd});
  return steps;
}

}  // namespace

void JsonLineTemplate::read(const Batch& batch, Selection& rows, std::span<Texts* const> columns) {
  if (!scanner_) return;
  for (Texts* column : columns) column->fill(kEmpty);
  Selection matched = rows;
  scanner_->scan(batch.lines, matched, columnOfGroup_, batch.upcoming);
  rowsMatched_ += matched.size();
  matched.size() == rows.size() ? rows.clear() : rows.remove(matched);
}

void JsonLineTemplate::learn(const Texts& lines, Rows rows, std::span<Texts* const> columns) {
  rowsMissed_ += rows.size();
  if (rowsMissed_ < (scanner_ ? kLeastBackoff : std::max(backoff_, kLeastBackoff))) return;
  const std::size_t missed = std::exchange(rowsMissed_, 0);
  if (scanner_) {
    // Trying a template costs about half as much as reading the line, so it is kept only if it matches most lines.
    if (std::exchange(rowsMatched_, 0) < missed) scanner_.reset();
    return;
  }
  backoff_ = std::min(2 * missed, kMostBackoff);
  const auto isPlain = [&](Row row) { return lines[row].size() <= kLongestLine && !contains(lines[row], "\\"); };
  if (const auto row = std::ranges::find_if(rows, isPlain); row != rows.end()) buildFrom(lines, *row, columns);
}

void JsonLineTemplate::buildFrom(const Texts& lines, Row row, std::span<Texts* const> columns) {
  std::vector<std::string_view> values;
  columnOfGroup_.clear();
  for (Texts* column : columns) {
    const std::string_view value = (*column)[row];
    const bool liesInLine =
        std::less()(lines[row].data(), value.data()) && std::less()(value.data(), endOf(lines[row]));
    if (!liesInLine) continue;
    values.push_back(value);
    columnOfGroup_.push_back(column);
  }
  scanner_.emplace(stepsLike(lines[row], values));
}

}  // namespace logmill
