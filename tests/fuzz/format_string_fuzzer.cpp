// The input is a format, a blank line, and lines of a log. A format that starts with `^` or `(` is for --regex, and
// any other for --log-format.
#include "all_fields.h"
#include "format/web/directive.h"
#include "pattern/matcher.h"
#include "pattern/regex.h"
#include "pattern/scanner.h"

namespace logmill::fuzz {
namespace {

void compareScannerWithRe2(const std::string& pattern, Regex::Reads reads, std::string_view lines) {
  const std::optional<StepPattern> compiled = compileSteps(pattern, reads);
  if (!compiled || !compiled->isAnchored || compiled->ignoresCase) return;
  Regex regex(pattern, reads);
  std::vector<std::string_view> groups(regex.groupNames().size() + 1);
  std::vector<Texts> columns(groups.size() - 1);
  std::vector<Texts*> captures;
  captures.reserve(columns.size());
  // Steps are fused otherwise around a group that is not wanted.
  const std::size_t unwanted = lines.size() % 2 == 0 ? 0 : lines.size() / 2;
  for (Texts& column : columns) captures.push_back((unwanted >> captures.size() % 4 & 1) != 0 ? nullptr : &column);

  for (Texts& column : columns) column.fill(kEmpty);
  const PaddedText padded(lines);
  std::string_view rest = padded.view();
  Texts texts;
  Selection rows;
  rows.selectAll(kernels().splitLines(rest, texts));
  Scanner(compiled->steps).scan(texts, rows, captures);
  for (const Row row : rows) {
    require(regex.search(texts[row], groups), "RE2 matches what the scanner does");
    for (std::size_t group = 1; group < groups.size(); ++group) {
      if (captures[group - 1] == nullptr) continue;
      const std::string_view scanned = columns[group - 1][row];
      const std::string_view wanted = groups[group].data() != nullptr ? groups[group] : kEmpty;
      require(scanned.data() == wanted.data() && scanned.size() == wanted.size(), "the scanner captures what RE2 does");
    }
  }
}

void compareMatcherWithRe2(const std::string& pattern, Regex::Reads reads, std::string_view lines) {
  Regex regex(pattern, reads);
  std::vector<std::string_view> wanted(regex.groupNames().size() + 1);
  std::vector<std::string_view> groups(wanted.size());
  const PaddedText padded(lines);
  std::string_view rest = padded.view();
  Texts texts;
  Selection rows;
  rows.selectAll(kernels().splitLines(rest, texts));
  Selection found;
  RegexMatcher(pattern, reads).forEachMatch(texts, rows, groups, [&](Row row) {
    found.add(row);
    require(regex.search(texts[row], wanted), "RE2 matches what the matcher does");
    for (std::size_t group = 1; group < groups.size(); ++group) {
      require(groups[group].data() == wanted[group].data() && groups[group].size() == wanted[group].size(),
              "the matcher captures what RE2 does");
    }
  });
  rows.remove(found);
  for (const Row row : rows) require(!regex.foundIn(texts[row]), "the matcher misses no match");
}

// Without the names that mark its groups, as in ({status}...).
std::string plainPatternOf(std::string_view directive) {
  const std::string marked = patternOf(parseDirective(directive));
  std::string_view rest = marked;
  std::string pattern(takeSection(rest, "({"));
  while (!rest.empty()) {
    takeSection(rest, "}");
    pattern.append("(").append(takeSection(rest, "({"));
  }
  return pattern;
}

void fuzzFormatString(std::string_view input) {
  const std::string format(takeSection(input, "\n\n"));
  const bool isRegex = format.starts_with('^') || format.starts_with('(');
  for (const std::string& directive : directivesIn(format))
    require(directive.size() <= format.size(), "a directive is a part of its configuration");
  Transcript transcript;
  AllFields({.format = isRegex ? "regex" : "log-format", .pattern = format}).read(input, {}, "", transcript);
  const std::string pattern = isRegex ? format : plainPatternOf(format);
  for (const auto compare : {compareScannerWithRe2, compareMatcherWithRe2})
    compare(pattern, isRegex ? Regex::Reads::kCharacters : Regex::Reads::kBytes, input);
}

}  // namespace
}  // namespace logmill::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace logmill::fuzz;
  unlessRefused([&] { fuzzFormatString(textOf(data, size)); });
  return 0;
}
