#include "pattern/scanner.h"

#include <catch2/catch.hpp>
#include <set>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "pattern/matcher.h"
#include "random.h"

namespace logmill {
namespace {

using Reads = Regex::Reads;

// Checks each match of the scanner's against RE2, and returns their number. `unwanted` has a bit for each group.
std::size_t agreedMatches(const std::string& pattern, Reads reads, const std::vector<std::string>& lines,
                          std::size_t unwanted = 0) {
  const std::optional<StepPattern> compiled = compileSteps(pattern, reads);
  if (!compiled) return 0;
  Regex regex(pattern, reads);
  std::vector<std::string_view> groups(regex.groupNames().size() + 1);
  std::vector<Texts> columns(groups.size() - 1);
  std::vector<Texts*> captures;
  captures.reserve(columns.size());
  for (Texts& column : columns) captures.push_back((unwanted >> captures.size() % 8 & 1) != 0 ? nullptr : &column);

  for (Texts& column : columns) column.fill(kEmpty);

  Arena arena;
  Texts texts;
  for (std::size_t row = 0; row < lines.size(); ++row) texts[row] = arena.copy(lines[row]);
  Selection rows;
  rows.selectAll(lines.size());
  Scanner(compiled->steps).scan(texts, rows, captures);
  for (const Row row : rows) {
    bool agrees = regex.search(texts[row], groups);
    for (std::size_t group = 1; group < groups.size(); ++group) {
      if (captures[group - 1] == nullptr) continue;
      const std::string_view scanned = columns[group - 1][row];
      const std::string_view wanted = groups[group].data() != nullptr ? groups[group] : kEmpty;
      agrees &= scanned.data() == wanted.data() && scanned.size() == wanted.size();
    }
    if (!agrees) FAIL(concat("RE2 reads ", quote(texts[row]), " otherwise with ", pattern));
  }
  return rows.size();
}

std::string randomSequence(Random& random, int depth) {
  std::string pattern;
  for (std::size_t items = random.below(4); items > 0; --items) {
    if (depth > 0 && random.oneIn(3)) {
      pattern += random.among({"(", "(", "(?:"});
      pattern += randomSequence(random, depth - 1);
      while (random.oneIn(3)) pattern += "|" + randomSequence(random, depth - 1);
      pattern += concat(")", random.among({"", "", "?", "*", "+"}));
    } else if (random.oneIn(12)) {
      pattern += random.among({"$", "\\b"});
    } else {
      pattern += random.among({"a", "a", "b", " ", "\\.", ".", "\\d", "\\S", "[ab]", "[^a]", "[^ .]"});
      pattern += random.among({"", "", "", "", "?", "*", "*", "+", "*?", "+?", "{1,2}", "{2,}"});
    }
  }
  return pattern;
}

TEST_CASE("what the scanner matches, RE2 matches with the same captures") {
  const Reads reads = GENERATE(Reads::kCharacters, Reads::kBytes);
  constexpr std::size_t kPatterns = 400;
  Random random;
  std::vector<std::string> lines(64);
  for (std::string& line : lines) {
    for (std::size_t size = random.below(7); size > 0; --size) {
      line += random.among({"a", "a", "a", "b", "b", " ", ".", "7", "é", "\xff"});
    }
  }
  std::size_t matches = 0;
  for (std::size_t round = 0; round < kPatterns; ++round) {
    const std::string pattern = concat("^(", randomSequence(random, 2), ")");
    matches += agreedMatches(pattern, reads, lines, random.oneIn(2) ? 0 : random.below(256));
  }
  CHECK(matches > kPatterns * lines.size() / 10);
}

// Each row that matches, with the place and size of each group.
template <typename ForEachMatch>
std::set<std::string> matchesBy(ForEachMatch forEachMatch, const Texts& texts,
                                std::span<const std::string_view> groups) {
  std::set<std::string> matches;
  forEachMatch([&](Row row) {
    std::string shown = quote(texts[row]);
    for (const std::string_view group : groups.subspan(1))
      shown += group.data() == nullptr ? " none" : concat(" ", group.data() - texts[row].data(), "+", group.size());
    matches.insert(shown);
  });
  return matches;
}

TEST_CASE("a matcher finds just what RE2 does, with the same captures") {
  const Reads reads = GENERATE(Reads::kCharacters, Reads::kBytes);
  Random random;
  Arena arena;
  Texts texts;
  Selection rows;
  rows.selectAll(64);
  for (const Row row : rows) {
    std::string line;
    for (std::size_t size = random.below(10); size > 0; --size)
      line += row % 2 == 0 ? random.among({"a", "a", "b", "ab", "A", "sk", " ", ".", "7"})
                           : random.among({"a", "a", "b", "B", " ", ".", "é", "\u017f\u212a", "\xff"});
    texts[row] = arena.copy(line);
  }
  std::size_t found = 0;
  for (std::size_t round = 0; round < 600; ++round) {
    const std::string pattern =
        concat(random.among({"", "", "^", "(?i)", "(?i)^", "(b)?", "(?:ab)?"}), randomSequence(random, 2),
               random.among({"", "", "ab", "sk", "(ab|b\\.)", "|aa", "\\bab"}), randomSequence(random, 1));
    Regex regex(pattern, reads);
    std::vector<std::string_view> groups(regex.groupNames().size() + 1);
    const auto byRe2 = [&](auto take) {
      for (const Row row : rows) {
        if (regex.search(texts[row], groups)) take(row);
      }
    };
    const auto byMatcher = [&](auto take) { RegexMatcher(pattern, reads).forEachMatch(texts, rows, groups, take); };
    const std::set<std::string> wanted = matchesBy(byRe2, texts, groups);
    CAPTURE(pattern);
    REQUIRE(matchesBy(byMatcher, texts, groups) == wanted);
    found += wanted.size();
  }
  CHECK(found > 3000);
}

TEST_CASE("the JIT settles greedy patterns, and gives up on one that would take long") {
  Arena arena;
  std::array<std::string_view, 2> groups;
  const auto search = [&](std::string_view pattern, std::string_view text) {
    return JitRegex(compileSteps(pattern, Reads::kCharacters).value(), Reads::kCharacters)
        .search(arena.copy(text), groups);
  };
  CHECK(search(R"(.*Chrome/(\d+).*)", "Chrome/1 é Chrome/22 Safari/5") == true);
  CHECK(groups[1] == "22");
  CHECK(search(R"(.*Chrome/(\d+).*)", std::string(5000, 'C')) != true);
  CHECK(search(R"(.*Chrome/(\d+).*)", std::string(500, 'x')) == false);
  CHECK(search("(b)?.+?(?:a+)", "ba") == true);
  CHECK_FALSE(search("^(a|aa)*b", concat(std::string(100, 'a'), "cb")).has_value());
}

TEST_CASE("a search keeps only the texts that have a pattern's literals") {
  Arena arena;
  std::string_view lines = arena.copy("WARN timeout\nwarn refused\n\nwarn\ntimeout");
  Texts texts;
  Selection rows;
  rows.selectAll(kernels().splitLines(lines, texts));
  for (const Clause& clause : clausesOf(R"((?i)\bwarn.*(timeout|refused))")) LiteralSearch(clause).narrow(texts, rows);
  CHECK(std::set(rows.begin(), rows.end()) == std::set<Row>{0, 1});
}

TEST_CASE("the usual lines of a log need no second path") {
  const std::string pattern = R"re(^(\S+) \[(.*?)\] "([^"\\]*(?:\\.[^"\\]*)*)" (\d{3}|-)(?: (\d+))?$)re";
  const std::vector<std::string> lines = {R"(::1 [now] "GET /é" 200 512)", R"(a [] "\"\\" -)"};
  CHECK(agreedMatches(pattern, Reads::kBytes, lines) == lines.size());
}

TEST_CASE("patterns that the scanner does not understand are left to RE2") {
  for (const char* pattern : {"^a|b", "^a(?i)a", "^\\Ba", "^\\pL", "^[[:alpha:]]", "^é", "^(a*)*", "^(a)+?"}) {
    CAPTURE(pattern);
    CHECK_FALSE(compileSteps(pattern, Reads::kBytes).has_value());
  }
  // A character may be several bytes.
  CHECK_FALSE(compileSteps("^.{2}", Reads::kCharacters).has_value());
  CHECK(compileSteps("^.{2}", Reads::kBytes).has_value());
}

}  // namespace
}  // namespace logmill
