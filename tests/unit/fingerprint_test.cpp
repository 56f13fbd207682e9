#include "store/checkpoint/fingerprint.h"

#include <catch2/catch.hpp>
#include <string>
#include <vector>

namespace logmill {
namespace {

using namespace std::string_view_literals;
using Hashes = std::vector<std::uint64_t>;

Fingerprint fingerprintOf(std::string_view text, std::uint64_t preambleBytes = 0) {
  return Fingerprint::of(text, text, text.size(), preambleBytes);
}

Hashes hashesIn(const std::array<Fingerprint::Line, Fingerprint::kLinesAtEachEnd>& lines) {
  Hashes hashes;
  for (const Fingerprint::Line& line : lines) {
    if (line.hash != 0) hashes.push_back(line.hash);
  }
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
  CHECK(hashesIn(fingerprint.first) == hashesOf({"a", "b", "c", "d"}));
  CHECK(hashesIn(fingerprint.last) == hashesOf({"i", "h", "g", "f"}));
}

TEST_CASE("a fingerprint leaves out a header, comments and blank lines") {
  const Fingerprint fingerprint = fingerprintOf("k,n\n# note\na,1\n\r\nb,2\n\n", 4);
  CHECK(hashesIn(fingerprint.first) == hashesOf({"a,1", "b,2"}));
  CHECK(hashesIn(fingerprint.last) == hashesOf({"b,2", "a,1"}));
  CHECK_FALSE(fingerprint.isEmpty());
  CHECK(fingerprintOf("k,n\n# note\n", 4).isEmpty());
  CHECK(fingerprintOf("").isEmpty());
}

TEST_CASE("a fingerprint leaves out the lines that its two ends cut") {
  const Fingerprint fingerprint = Fingerprint::of("a\nb\ncut", "off\ny\nz\n", 1000, 0);
  CHECK(hashesIn(fingerprint.first) == hashesOf({"a", "b"}));
  CHECK(hashesIn(fingerprint.last) == hashesOf({"z", "y"}));
}

TEST_CASE("a fingerprint tells which lines come again") {
  const Fingerprint fingerprint = fingerprintOf("start\nping\nping\n");
  CHECK(fingerprint.first[0].isRare);
  CHECK_FALSE(fingerprint.first[1].isRare);
  CHECK(fingerprint.isVaried());
  CHECK_FALSE(fingerprintOf("ping\nping\nping\n").isVaried());
}

TEST_CASE("a fingerprint keeps its first time through an edit, unless all is of one moment") {
  const Fingerprint fingerprint = fingerprintOf("2024-03-01 10:00:00 ann\n2024-03-01 10:00:01 bob\n");
  CHECK(fingerprint.hasTimes());
  CHECK(fingerprint.firstTime == timeHashOf("2024-03-01 10:00:00 someone"));
  CHECK(fingerprintOf("2024-03-01 10:00:00 ann\n2024-03-01 10:00:00 bob\n").firstTime == 0);
  CHECK_FALSE(fingerprintOf("ann\nbob\n").hasTimes());
}

TEST_CASE("a fingerprint's span lies between its first lines and its last") {
  std::string text;
  for (int second = 0; second < 10; ++second) text += "2024-03-01T10:00:0" + std::to_string(second) + "Z up\n";
  const Fingerprint fingerprint = fingerprintOf(text);
  CHECK(fingerprint.spanStart == 1'709'287'203 * kMicrosPerSecond);
  CHECK(fingerprint.spanEnd == 1'709'287'206 * kMicrosPerSecond);
  CHECK(fingerprintOf("2024-03-01T10:00:00Z up\n2024-03-01T10:00:09Z up\n").spanEnd == 0);
}

TEST_CASE("a last line is known by its time, or else by a word of its own") {
  const Fingerprint::Line timed = fingerprintOf("2024-03-01 10:00:00 ann\n2024-03-01 10:00:01 bob\n").last[0];
  CHECK(timed.sharesKeywordWith("2024-03-01 10:00:01 someone"));
  CHECK_FALSE(timed.sharesKeywordWith("2024-03-01 10:00:02 bob"));
  const Fingerprint::Line worded = fingerprintOf("1 login ann\n2 login bob\n").last[0];
  CHECK(worded.sharesKeywordWith("entry by bob"));
  CHECK_FALSE(worded.sharesKeywordWith("2 login cy"));
}

TEST_CASE("a time's hash goes by its date and its clock, and not by the rest of the line") {
  const auto [line, edited, later] = GENERATE(table<std::string, std::string, std::string>({
      {"192.0.2.17 - - [01/Mar/2024:10:00:00 +0000] /a", "192.0.2.0 - - [01/Mar/2024:10:00:00 +0000] /b",
       "192.0.2.17 - - [02/Mar/2024:10:00:00 +0000] /a"},
      {"2024-03-01T10:00:00Z ann", "2024-03-01T10:00:00Z x", "2024-03-01T10:00:01Z ann"},
      {"Mar  1 10:00:00 web1 up", "Mar  1 10:00:00 host up", "Mar  2 10:00:00 web1 up"},
      {"user=ann ts=1709287200.5", "user=x ts=1709287200.5", "user=ann ts=1709287201.5"},
      {"ann,1709287200123", "x,1709287200123", "ann,1709287200124"},
  }));
  CAPTURE(line);
  CHECK(timeHashOf(line) != 0);
  CHECK(timeHashOf(line) == timeHashOf(edited));
  CHECK(timeHashOf(line) != timeHashOf(later));
}

TEST_CASE("a clock without a date is no time, nor is just any long number") {
  const std::string line = GENERATE(as<std::string>(), "", ":", "10:00:00 up", "up at 10:00:00", "2024-03-01 10:00",
                                    "2024-03-01 110:00:00", "id=17092872001", "id=9709287200");
  CAPTURE(line);
  CHECK(timeHashOf(line) == 0);
}

}  // namespace
}  // namespace logmill
