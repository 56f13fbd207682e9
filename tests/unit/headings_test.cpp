#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "format/app/heading.h"
#include "format/app/record_starts.h"
#include "format/app/shape_memo.h"
#include "random.h"

namespace logmill {
namespace {

// Records, and their TIME|LEVEL|MESSAGE.
const std::vector<std::pair<std::string, std::string>> kRecords = {
    {"2024-03-01 10:00:00,123 ERROR no disk", "2024-03-01 10:00:00,123|error|no disk"},
    {"2024-03-01 10:00:00,123 - shop - WARNING - no disk", "2024-03-01 10:00:00,123|warn|no disk"},
    {"2024-03-01 10:00:00.123 [main] INFO  up", "2024-03-01 10:00:00.123|info|up"},
    {"2024-03-01T10:00:00.123+01:00\tinfo\tup now", "2024-03-01T10:00:00.123+01:00|info|up now"},
    {"2024-03-01T10:00:00.123456Z 0 [Warning] no disk", "2024-03-01T10:00:00.123456Z|warn|no disk"},
    {"2024-03-01 10:00:00.123 CET [42] LOG:  up", "2024-03-01 10:00:00.123 CET|info|up"},
    {"2024-03-01 10:00:00 +01 [42] FATAL:  no disk", "2024-03-01 10:00:00 +01|fatal|no disk"},
    {"[2024-03-01T10:00:00,123][WARN ][shop] no disk", "2024-03-01T10:00:00,123|warn|[shop] no disk"},
    {"2024/03/01 10:00:00 [error] 7#7: no disk", "2024/03/01 10:00:00|error|7#7: no disk"},
    {"2024/03/01 10:00:00 listening now", "2024/03/01 10:00:00||listening now"},
    {"[Fri Mar 01 10:00:00.123456 2024] [core:error] no disk", "Fri Mar 01 10:00:00.123456 2024|error|no disk"},
    {"01-Mar-2024 10:00:00.123 SEVERE no disk", "01-Mar-2024 10:00:00.123|error|no disk"},
    {"Mar 01, 2024 10:00:00 AM Shop main\nSEVERE: no disk", "Mar 01, 2024 10:00:00 AM|error|no disk"},
    {"03-01 10:00:00.123  17  18 E Shop: no disk", "03-01 10:00:00.123|error|Shop: no disk"},
    {"E0301 10:00:00.123456 no disk", "0301 10:00:00.123456|error|no disk"},
    {"[WARN] 2024-03-01 10:00:00 no disk", "2024-03-01 10:00:00|warn|no disk"},
    {"E, [2024-03-01T10:00:00.123456 #7] ERROR -- : no disk", "2024-03-01T10:00:00.123456|error|no disk"},
    {"7:M 01 Mar 2024 10:00:00.123 # no disk", "01 Mar 2024 10:00:00.123|warn|no disk"}};

class Reader {
 public:
  explicit Reader(const Reading& reading) : starts_(reading.pattern), headings_(reading) {}

  std::string startOf(std::string_view record) {
    const RecordStart* const start = starts_.find(record);
    return start == nullptr ? "none"
                            : concat(start->timeBegin, "-", start->timeEnd, " ", shown(start->level),
                                     start->isOfRedis ? " of Redis" : "");
  }

  std::string headingOf(std::string_view record) {
    const RecordStart* const start = starts_.find(record);
    if (start == nullptr) return "none";
    const Heading heading = headings_.read(record, *start);
    return concat(heading.time, "|", shown(heading.level), "|", heading.message());
  }

 private:
  static std::string_view shown(std::optional<Level> level) { return level ? nameOf(*level) : ""; }

  RecordStarts starts_;
  HeadingReader headings_;
};

std::string edited(Random& random, const std::string& record) {
  std::string result =
      random.edited(record, {" ", "  ", "\t", "\n",   "7",   "42",    ".",    ",",    ":",      "-",   "+",
                             "/", "=",  "|",  "[",    "]",   "(",     ")",    ">",    "\"",     "#",   "a",
                             "E", "T",  "Z",  " UTC", " PM", " 2024", " +01", "INFO", " error", "\xb7"});
  for (char& byte : result) {
    if (isDigit(byte)) byte = static_cast<char>('0' + random.below(10));
  }
  return result;
}

TEST_CASE("a record's heading gives its time, level and message") {
  const Reading reading{.pattern = datedStartPattern(0), .hasLevels = true};
  for (const auto& [record, heading] : kRecords) CHECK(Reader(reading).headingOf(record) == heading);
}

TEST_CASE("a line that only holds a time starts no record") {
  Reader reader({.pattern = datedStartPattern(0)});
  for (const char* line : {"", "\t2024-03-01 10:00:00 a", "  2024-03-01 10:00:00 a", "since 2024-03-01 10:00:00",
                           "2024-03-01 a", "10:00:00 a", "a\n2024-03-01 10:00:00"}) {
    CAPTURE(line);
    CHECK(reader.startOf(line) == "none");
  }
}

TEST_CASE("other patterns find a time behind words, a bare clock, or a layout") {
  CHECK(Reader({.pattern = datedStartPattern(1)}).headingOf("shop 2024-03-01 10:00:00 WARN a") ==
        "2024-03-01 10:00:00|warn|a");
  CHECK(Reader({.pattern = looseStartPattern()}).headingOf("10:00:00.123 WARN a") == "10:00:00.123|warn|a");
  CHECK(Reader({.pattern = startPatternOf(TimeLayout("%d|%m %Hh%M")), .isLayoutGiven = true})
            .headingOf("01|03 10h00 WARN a") == "01|03 10h00|warn|a");
}

TEST_CASE("a memo knows a text by its start, with any digits there") {
  const std::string text = "2024-03-01 10:00:00 INFO a";
  for (std::size_t size = 1; size < text.size(); ++size) {
    ShapeMemo<int> memo;
    memo.remember(text, size, 1);
    for (std::size_t place = 0; place < text.size(); ++place) {
      // Bytes that are next to the digits, or have their low bits.
      for (const char byte : {'0', '9', '/', ':', '?', ' ', 'p', '\xb0', '\xff'}) {
        std::string other = text;
        other[place] = byte;
        CAPTURE(size, other);
        const bool fits = place >= size || byte == text[place] || (isDigit(byte) && isDigit(text[place]));
        REQUIRE((memo.find(other) != nullptr) == fits);
      }
    }
    CHECK(memo.find(std::string_view(text).substr(0, size - 1)) == nullptr);
  }
}

// Lines that differ in one place are those that a memo could take for each other.
TEST_CASE("the lines that came before never change a start or a heading") {
  const std::vector<Reading> readings = {
      {.pattern = datedStartPattern(0), .hasLevels = true},
      {.pattern = datedStartPattern(0), .hasLevels = true, .hasCapitalLevels = true},
      {.pattern = datedStartPattern(0)},
      {.pattern = datedStartPattern(1), .hasLevels = true},
      {.pattern = looseStartPattern(), .hasLevels = true},
      {.pattern = startPatternOf(TimeLayout("%F %T")), .hasLevels = true, .isLayoutGiven = true}};
  Random random;
  for (const Reading& reading : readings) {
    for (std::size_t round = 0; round < 10 * kRecords.size(); ++round) {
      const std::string& record = kRecords[round % kRecords.size()].first;
      std::vector<std::string> lines = {reading.pattern == datedStartPattern(1) ? "shop " + record : record};
      Reader reader(reading);
      for (int step = 0; step < 60; ++step) {
        const std::string line = edited(random, lines[random.oneIn(2) ? 0 : random.below(lines.size())]);
        const std::string start = reader.startOf(line);
        const std::string heading = reader.headingOf(line);
        if (start != Reader(reading).startOf(line) || heading != Reader(reading).headingOf(line)) {
          CAPTURE(line, lines, start, heading, Reader(reading).startOf(line), Reader(reading).headingOf(line));
          FAIL("the memo changed an answer");
        }
        if (start != "none") lines.push_back(line);
      }
      REQUIRE(reader.headingOf(lines[0]) == Reader(reading).headingOf(lines[0]));
    }
  }
}

}  // namespace
}  // namespace logmill
