#include <catch2/catch.hpp>

#include "query/syntax/units.h"
#include "random.h"
#include "usage_error.h"
#include "value/calendar.h"
#include "value/timestamp.h"
#include "value/zone_names.h"

namespace logmill {
namespace {

using Catch::Contains;
using Pairs = std::vector<std::pair<std::string, std::string>>;

// Noon in UTC, on the day that Europe's clocks went forward in 2024.
constexpr std::int64_t kPresentSeconds = 1'711'886'400;
constexpr Instant kNow = kPresentSeconds * kMicrosPerSecond;

std::string inUtc(std::optional<Instant> instant) {
  if (!instant) return "none";
  const std::string text = Zone().format(*instant);
  return text.substr(0, text.rfind("+00:00"));
}

void checkReadings(TimeParser parser, const Pairs& cases) {
  for (const auto& [text, utc] : cases) {
    CAPTURE(text);
    CHECK(inUtc(parser.parse(text, kPresentSeconds)) == utc);
  }
}

TEST_CASE("the common spellings of a time need no layout") {
  for (const char* text : {"2024-03-01T14:05:09Z",
                           "2024-03-01 14:05:09",
                           " 2024/3/1 14:05:09 ",
                           "2024.03.01_14:05:09",
                           "20240301140509",
                           "20240301T140509Z",
                           "[01/Mar/2024:15:05:09 +0100]",
                           "1 March 2024 14:05:09",
                           "Mar 1, 2024 2:05:09 PM",
                           "Fri, 01 Mar 2024 14:05:09 GMT",
                           "Fri Mar  1 14:05:09 2024",
                           "Fri Mar  1 14:05:09 UTC 2024",
                           "Mar  1 14:05:09",
                           "2024-03-01T19:50:09+05:45",
                           "2024-03-01 06:05:09-08",
                           "2024-03-01 15:05:09 +0100 CET",
                           "1709301909",
                           "1709301909000",
                           "1709301909000000",
                           "1709301909000000000"}) {
    CAPTURE(text);
    CHECK(inUtc(TimeParser(Zone()).parse(text, kPresentSeconds)) == "2024-03-01T14:05:09");
  }
}

TEST_CASE("a time may lack its clock or seconds, or have a fraction") {
  checkReadings(TimeParser(Zone()), {{"2024-02-29", "2024-02-29T00:00:00"},
                                     {"20240229", "2024-02-29T00:00:00"},
                                     {"2024-03-01 9:05", "2024-03-01T09:05:00"},
                                     {"2024-03-01 12:05 am", "2024-03-01T00:05:00"},
                                     {"2024-03-01 12:05 pm", "2024-03-01T12:05:00"},
                                     {"2024-03-01 14:05:09,123", "2024-03-01T14:05:09.123"},
                                     {"2024-03-01T14:05:09.123456789Z", "2024-03-01T14:05:09.123456"},
                                     {"1709301909.125", "2024-03-01T14:05:09.125"},
                                     {"2016-12-31T23:59:60Z", "2017-01-01T00:00:00"}});
}

TEST_CASE("a run of times in one minute reads as each of them does alone") {
  Random random;
  std::size_t inRuns = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::string_view start =
        random.among({"2024-03-01T14:05:", "01/Mar/2024:15:05:", "Mar  1 14:05:", "202403011405",
                      "Friday, 27 September 2024 14:05:"});
    const std::string_view mark = random.among({"", ".", ","});
    const std::string_view end = random.among({"", "Z", "+05:45", " +0100 CET"});
    const std::size_t digits = mark.empty() ? 0 : 1 + random.below(9);
    Arena arena;
    Column in;
    Column out;
    const Rows rows = firstRows(12);
    for (const Row row : rows) {
      const std::string text = concat(start, random.text(1, "0123450123456"), random.text(1, "0123456789"), mark,
                                      random.text(digits, "0123456789"), end);
      in.setText(row, arena.copy(random.oneIn(6) ? random.edited(text, {"0", "9", ":", "/", ".", "-", "77"}) : text));
    }
    TimeParser parser{Zone()};
    if (!parser.parse(in.texts[0], kPresentSeconds)) continue;
    const std::size_t count = parser.readSameMinute(in.texts[0], in, rows, out);
    for (const Row row : rows.first(count)) {
      CAPTURE(in.texts[0], in.texts[row]);
      REQUIRE(inUtc(instantOf(out.numbers[row])) == inUtc(TimeParser(Zone()).parse(in.texts[row], kPresentSeconds)));
    }
    inRuns += count;
  }
  CHECK(inRuns > 5000);
}

TEST_CASE("what is no time, or could be two, is not read") {
  for (const char* text : {"", "-", "never", "14:05:09", "2024", "45352", "2023-02-29", "2024-13-01",
                           "2024-03-01 24:00", "2024-03-01 14:60", "2024-03-01 13:05 pm", "2024-03-01T14:05:09+25:00",
                           "2024-03-01 14:05:09 and more", "01/02/2024"}) {
    CAPTURE(text);
    CHECK_FALSE(TimeParser(Zone()).parse(text, kPresentSeconds).has_value());
  }
  CHECK(isAmbiguousDate("01/02/2024 10:00"));
  CHECK_FALSE(isAmbiguousDate("2024/02/01"));
}

TEST_CASE("the zone is only for times that have no offset") {
  checkReadings(TimeParser(Zone::named("Europe/Berlin")), {{"2024-01-15 12:00", "2024-01-15T11:00:00"},
                                                           {"2024-07-15 12:00", "2024-07-15T10:00:00"},
                                                           {"2024-07-15 12:00Z", "2024-07-15T12:00:00"},
                                                           {"2024-07-15 12:00 -0330", "2024-07-15T15:30:00"},
                                                           {"1709301909", "2024-03-01T14:05:09"}});
  checkReadings(TimeParser(Zone::named("+05:45")), {{"2024-03-01", "2024-02-29T18:15:00"}});
  CHECK_THAT(usageErrorOf([] { Zone::named("Mars/Olympus"); }), Contains("Mars/Olympus"));
}

TEST_CASE("a time with no year is at most a day after its file was written") {
  TimeParser parser{Zone()};
  checkReadings(parser, {{"Apr  1 12:00:00", "2024-04-01T12:00:00"},
                         {"Apr  1 12:00:01", "2023-04-01T12:00:01"},
                         {"Dec 31 23:59:59", "2023-12-31T23:59:59"}});
  CHECK(inUtc(parser.parse("Feb 29 10:00:00", kPresentSeconds)) == "2024-02-29T10:00:00");
  CHECK(inUtc(parser.parse("Feb 29 10:00:00", kPresentSeconds - 90 * kSecondsPerDay)) == "2020-02-29T10:00:00");
}

TEST_CASE("a layout replaces the common spellings") {
  const Zone berlin = Zone::named("Europe/Berlin");
  checkReadings(TimeParser(berlin, "%d/%m/%Y"), {{"01/02/2024", "2024-01-31T23:00:00"}, {"2024-02-01", "none"}});
  checkReadings(TimeParser(berlin, "%m/%d/%Y %H:%M %z"), {{"01/02/2024 10:00 -0500", "2024-01-02T15:00:00"}});
  checkReadings(TimeParser(Zone(), "%y%m%d %H%M%S.%f"), {{"240301 140509.125", "2024-03-01T14:05:09.125"}});
  checkReadings(TimeParser(Zone(), "%m%d %H:%M"), {{"1231 10:00", "2023-12-31T10:00:00"}});
}

TEST_CASE("a layout may leave the common spellings to be read") {
  checkReadings(TimeParser(Zone(), "%d/%m/%Y", TimeParser::Others::kRead),
                {{"01/02/2024", "2024-02-01T00:00:00"}, {"2024-03-01", "2024-03-01T00:00:00"}, {"never", "none"}});
}

TEST_CASE("a zone's abbreviation holds if it has one meaning, or the input zone uses it") {
  const std::string layout = GENERATE("", "%F %R %Z");
  CAPTURE(layout);
  TimeParser parser(Zone::named("Europe/Berlin"), layout);
  checkReadings(parser, {{"2024-07-15 12:00 UTC", "2024-07-15T12:00:00"},
                         {"2024-07-15 12:00 GMT", "2024-07-15T12:00:00"},
                         {"2024-07-15 12:00 CEST", "2024-07-15T10:00:00"},
                         {"2024-07-15 12:00 CET", "2024-07-15T11:00:00"},
                         {"2024-10-27 02:30 CEST", "2024-10-27T00:30:00"},  // the hour that the clocks repeat
                         {"2024-10-27 02:30 CET", "2024-10-27T01:30:00"}});
  CHECK(parser.parse("2024-07-15 12:00 PDT") == parser.parse("2024-07-15 19:00 UTC"));
  CHECK_FALSE(parser.parse("2024-07-15 12:00 CST").has_value());
  CHECK(parser.unknownZone() == "CST");
  CHECK_FALSE(parser.parse("2024-07-15 25:00 UTC").has_value());
  CHECK(parser.unknownZone().empty());
}

TEST_CASE("an abbreviation that zones share means what the input zone means by it") {
  checkReadings(TimeParser(Zone::named("America/Chicago")), {{"2024-01-15 12:00 CST", "2024-01-15T18:00:00"}});
  checkReadings(TimeParser(Zone::named("Asia/Shanghai")), {{"2024-01-15 12:00 CST", "2024-01-15T04:00:00"}});
}

TEST_CASE("only a whole abbreviation is one") {
  for (const char* word : {"ACDT", "CEST", "ChST", "MSK", "NZST", "PDT", "WIB", "WITA"}) {
    CAPTURE(word);
    CHECK(isZoneAbbreviation(word));
  }
  for (const char* word : {"", "T", "ST", "ZST", "cest", "GET", "POST", "INFO", "CESTT"}) {
    CAPTURE(word);
    CHECK_FALSE(isZoneAbbreviation(word));
  }
}

TEST_CASE("a POSIX rule keeps the time of the zone that it describes") {
  const Pairs rules = {{"CET-1CEST,M3.5.0,M10.5.0/3", "Europe/Berlin"},
                       {"EST5EDT,M3.2.0,M11.1.0", "America/New_York"},
                       {"AEST-10AEDT,M10.1.0,M4.1.0/3", "Australia/Sydney"},
                       {"<+1030>-10:30<+11>-11,M10.1.0,M4.1.0", "Australia/Lord_Howe"}};
  for (const auto& [rule, name] : rules) {
    CAPTURE(rule);
    const std::optional<absl::TimeZone> ofRule = zoneOfPosixRule(rule);
    REQUIRE(ofRule.has_value());
    const Zone named = Zone::named(name);
    for (std::int64_t hour = 0; hour < 366L * 24; ++hour) {
      const absl::Time time = absl::FromUnixSeconds(kPresentSeconds - hour * 3600);
      REQUIRE(ofRule.value_or(absl::UTCTimeZone()).At(time).offset == named.rules().At(time).offset);
    }
  }
  checkReadings(TimeParser(Zone::named(rules[0].first)),
                {{"2024-07-15 12:00", "2024-07-15T10:00:00"}, {"2024-07-15 12:00 CET", "2024-07-15T11:00:00"}});
}

TEST_CASE("what is no POSIX rule gives no zone") {
  for (const char* text : {"Europe/Berlin", "CET", "CET-1CEST,M3.5.0", "CET-1CEST,M13.5.0,M10.5.0", "1,2"}) {
    CAPTURE(text);
    CHECK_FALSE(zoneOfPosixRule(text).has_value());
  }
}

TEST_CASE("a typed time is a date, a word or an age") {
  struct Case {
    std::string text;
    std::string inBerlin;
    bool isRelative;
  };
  const std::vector<Case> cases = {
      {"2024-03-01", "2024-03-01T00:00:00+01:00", false}, {"2024-03-01T10:00Z", "2024-03-01T11:00:00+01:00", false},
      {"now", "2024-03-31T14:00:00+02:00", true},         {" Today ", "2024-03-31T00:00:00+01:00", true},
      {"yesterday", "2024-03-30T00:00:00+01:00", true},   {"90m", "2024-03-31T12:30:00+02:00", true},
      {"1h30m", "2024-03-31T12:30:00+02:00", true},       {"1.5h ago", "2024-03-31T12:30:00+02:00", true},
      {"1d", "2024-03-30T13:00:00+01:00", true},    // 24 hours
      {"1mo", "2024-02-29T14:00:00+01:00", true}};  // February has no 31st
  const Zone berlin = Zone::named("Europe/Berlin");
  for (const Case& expected : cases) {
    CAPTURE(expected.text);
    const TypedTime time = parseTypedTime("--since", expected.text, berlin, kNow);
    CHECK(berlin.format(time.instant) == expected.inBerlin);
    CHECK(time.isRelative == expected.isRelative);
  }
}

TEST_CASE("a typed time that cannot be read names its option") {
  const auto errorOf = [](std::string_view text) {
    return usageErrorOf([text] { parseTypedTime("--until", text, Zone(), kNow); });
  };
  for (const char* text : {"", "soon", "90", "-5m", "5x", "1mo1d", "999999999w"}) {
    CAPTURE(text);
    CHECK_THAT(errorOf(text), Contains("--until") && Contains("is not a time"));
  }
  CHECK_THAT(errorOf("01/02/2024"), Contains("its day or its month first"));
}

TEST_CASE("a span is a whole number of one unit") {
  using enum Span::Unit;
  const std::vector<std::pair<std::string, Span>> cases = {
      {"1s", {kSecond, 1}},        {"5m", {kSecond, 300}}, {"5min", {kSecond, 300}},
      {"36h", {kSecond, 129'600}}, {"48h", {kDay, 2}},     {"7d", {kDay, 7}},
      {"2w", {kWeek, 2}},          {"3mo", {kMonth, 3}},   {"1y", {kMonth, 12}}};
  for (const auto& [text, expected] : cases) {
    INFO(text);
    const Span span = parseSpan("--every", text);
    CHECK(span.unit == expected.unit);
    CHECK(span.count == expected.count);
  }
  for (const char* text : {"", "5", "h", "0m", "-1h", "1.5h", "500ms", "1h30m", "100001s"}) {
    CAPTURE(text);
    CHECK_THAT(usageErrorOf([text] { parseSpan("--every", text); }), Contains("is not a span"));
  }
}

}  // namespace
}  // namespace logmill
