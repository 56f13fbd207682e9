#include "store/checkpoint/fingerprint.h"

#include <catch2/catch.hpp>
#include <string>
#include <vector>

namespace logmill {
namespace {

using namespace std::string_view_literals;
using Hashes = std::vector<std::uint64_t>;

Fingerprint fingerprintOf(std::string_view text, std::uint64_t preambleBytes = 0) {
  Fingerprint fingerprint;
  fingerprint.add(0, text);
  fingerprint.finish({.head = text, .tail = text, .preambleBytes = preambleBytes}, text.size());
  return fingerprint;
}

Hashes hashesIn(const std::vector<Fingerprint::Line>& lines) {
  Hashes hashes;
  for (const Fingerprint::Line& line : lines) hashes.push_back(line.hash);
  return hashes;
}

Hashes hashesOf(std::initializer_list<std::string_view> lines) {
  Hashes hashes;
  for (const std::string_view line : lines) hashes.push_back(lineHashOf(line));
  return hashes;
}

TEST_CASE("a line's hash does not go by the blanks around it or the NULs before it") {
  for (const std::string_view line : {"a b\r"sv, " a b\t"sv, "\0\0a b"sv}) CHECK(lineHashOf(line) == lineHashOf("a b"));
  CHECK(lineHashOf("a b") != lineHashOf("a c"));
}

TEST_CASE("a fingerprint has four lines from each end") {
  const Fingerprint fingerprint = fingerprintOf("a\nb\nc\nd\ne\nf\ng\nh\ni");
  CHECK(fingerprint.opening == hashesOf({"a", "b", "c", "d"}));
  CHECK(hashesIn(fingerprint.ends) == hashesOf({"a", "b", "c", "d", "i", "h", "g", "f"}));
}

TEST_CASE("a fingerprint leaves out a header, comments and blank lines") {
  CHECK(hashesIn(fingerprintOf("k,n\n# note\na,1\n\r\nb,2\n\n", 4).ends) == hashesOf({"a,1", "b,2"}));
  CHECK(fingerprintOf("k,n\n# note\n", 4).variety == Variety::kNone);
  CHECK(fingerprintOf("").variety == Variety::kNone);
}

TEST_CASE("a fingerprint leaves out the lines that its two ends cut") {
  Fingerprint fingerprint;
  fingerprint.finish({.head = "a\nb\ncut", .tail = "off\ny\nz\n"}, 1000);
  CHECK(hashesIn(fingerprint.ends) == hashesOf({"a", "b", "z", "y"}));
}

TEST_CASE("a fingerprint leaves out lines that come again, and lines with no time in a log that has times") {
  CHECK(hashesIn(fingerprintOf("start\nping\nping\n").ends) == hashesOf({"start"}));
  CHECK(hashesIn(fingerprintOf("2024-03-01 10:00:00 failed\n\tat a.B.c\n\tat a.C.d\n").ends) ==
        hashesOf({"2024-03-01 10:00:00 failed"}));
}

TEST_CASE("a text's variety grows with its different lines and times") {
  CHECK(fingerprintOf("ping\nping\nping\n").variety == Variety::kOneLine);
  CHECK(fingerprintOf("ann\nbob\n").variety == Variety::kTwoLines);
  CHECK(fingerprintOf("ann\nbob\ncy\n").variety == Variety::kDistinctive);
  CHECK(fingerprintOf("2024-03-01 10:00:00 ann\n2024-03-01 10:00:00 bob\n").variety == Variety::kDistinctive);
  CHECK(fingerprintOf("2024-03-01 10:00:00 ann\n2024-03-01 10:00:01 ann\n").variety == Variety::kUnique);
}

TEST_CASE("a fingerprint has the times of a log's first and last lines") {
  std::string text;
  for (int second = 0; second < 10; ++second) text += "2024-03-01T10:00:0" + std::to_string(second) + "Z up\n";
  const Fingerprint fingerprint = fingerprintOf(text);
  CHECK(fingerprint.start == 1'709'287'200 * kMicrosPerSecond);
  CHECK(fingerprint.nearEnd == 1'709'287'206 * kMicrosPerSecond);
  CHECK(fingerprint.end == 1'709'287'209 * kMicrosPerSecond);
  CHECK_FALSE(fingerprintOf("ann\nbob\n").hasTimes());
}

TEST_CASE("a fingerprint's sample stays small, and covers the whole of a growing log") {
  Fingerprint fingerprint;
  std::uint64_t size = 0;
  for (int run = 0; run < 1000; ++run) {
    std::string lines;
    for (int line = 0; line < 10; ++line) lines += "line " + std::to_string(run * 10 + line) + "\n";
    fingerprint.add(size, lines);
    size += lines.size();
  }
  REQUIRE(fingerprint.spread.size() >= 16);
  CHECK(fingerprint.spread.size() <= 33);
  CHECK(fingerprint.spread.front().hash == lineHashOf("line 0"));
  CHECK(fingerprint.spread.back().offset > size - size / 15);
}

TEST_CASE("some column of the last lines survives an edit of every line") {
  const auto columns = [](std::vector<std::string_view> lines) { return Fingerprint().columnsOf(lines); };
  const Hashes before = columns({"ann 192.0.2.1", "bob 192.0.2.2", "cy 192.0.2.3"});
  REQUIRE(before.size() == 2);
  CHECK(columns({"ann x", "bob x", "cy x"}) == Hashes{before.front()});
  CHECK(columns({"1 ping", "2 ping", "3 ping"}).empty());
}

TEST_CASE("a line's time goes by its date and its clock, and not by the rest of the line") {
  const auto [line, edited, later] = GENERATE(table<std::string, std::string, std::string>({
      {"192.0.2.17 - - [01/Mar/2024:10:00:00 +0000] /a", "192.0.2.0 - - [01/Mar/2024:10:00:00 +0000] /b",
       "192.0.2.17 - - [02/Mar/2024:10:00:00 +0000] /a"},
      {"2024-03-01T10:00:00Z ann", "2024-03-01T10:00:00Z x", "2024-03-01T10:00:01Z ann"},
      {"Mar  1 10:00:00 web1 up", "Mar  1 10:00:00 host up", "Mar  2 10:00:00 web1 up"},
      {"user=ann ts=1709287200.5", "user=x ts=1709287200.5", "user=ann ts=1709287201.5"},
      {"ann,1709287200123", "x,1709287200123", "ann,1709287200124"},
  }));
  CAPTURE(line);
  CHECK(timeOf(line) != 0);
  CHECK(timeOf(line) == timeOf(edited));
  CHECK(timeOf(line) != timeOf(later));
}

TEST_CASE("a clock without a date is no time, nor is just any long number") {
  const std::string line = GENERATE(as<std::string>(), "", ":", "10:00:00 up", "up at 10:00:00", "2024-03-01 10:00",
                                    "2024-03-01 110:00:00", "id=17092872001", "id=9709287200");
  CAPTURE(line);
  CHECK(timeOf(line) == 0);
}

}  // namespace
}  // namespace logmill
