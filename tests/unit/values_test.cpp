#include <catch2/catch.hpp>
#include <cmath>
#include <numeric>

#include "base/text/text.h"
#include "exec/record_binder.h"
#include "format/formats.h"
#include "random.h"
#include "value/calendar.h"
#include "value/number.h"

namespace logmill {
namespace {

std::string printed(std::optional<Decimal> value) { return value ? decimalText(*value) : "none"; }

std::string reprinted(std::string_view text) { return printed(parseNumber(text)); }

TEST_CASE("numbers are decimal, and print without padding or an exponent") {
  CHECK(reprinted("007") == "7");
  CHECK(reprinted(" +1.500 ") == "1.5");
  CHECK(reprinted("-.5") == "-0.5");
  CHECK(reprinted("5.") == "5");
  CHECK(reprinted("-0") == "0");
  CHECK(reprinted("1.5e-05") == "0.000015");
  CHECK(reprinted("12E+3") == "12000");
  CHECK(reprinted("0e99999999999999999999") == "0");
  for (const char* text : {"", ".", "-", "--1", "1e", "e1", "1e1.5", "0x10", "1 2", "1,5", "inf", "nan"}) {
    CAPTURE(text);
    CHECK(reprinted(text) == "none");
  }
}

TEST_CASE("numbers round once, to nine places and half away from zero, but never to zero") {
  CHECK(reprinted("0.0000000005") == "0.000000001");
  CHECK(reprinted("-0.0000000005") == "-0.000000001");
  CHECK(reprinted("0.00000000149999") == "0.000000001");
  CHECK(reprinted("-0.0000000004") == "-0.000000001");
  CHECK(reprinted("0.0000000025") == "0.000000003");
  CHECK(reprinted("9.9999999995") == "10");
  CHECK(reprinted("5e-10") == "0.000000001");
  CHECK(reprinted("9e-99999999999999999999") == "0.000000001");
  CHECK(reprinted("0.0e-20") == "0");
}

TEST_CASE("a number that does not fit is none") {
  const std::string largest = "170141183460469231731687303715.884105727";
  CHECK(reprinted(largest) == largest);
  CHECK(reprinted("-" + largest) == "-" + largest);
  CHECK(reprinted(largest + "4") == largest);
  CHECK(reprinted(largest + "5") == "none");
  CHECK(reprinted("170141183460469231731687303715.884105728") == "none");
  CHECK(reprinted("1e30") == "none");
}

TEST_CASE("a number with marks is read only where it can mean one thing") {
  // The text, and what it is with each mark: unsaid, point, comma and either.
  const std::vector<std::array<std::string, 5>> cases = {{"1.5", "1.5", "1.5", "none", "1.5"},
                                                         {"1,5", "none", "none", "1.5", "1.5"},
                                                         {"1.234", "1.234", "1.234", "1234", "none"},
                                                         {"1,234", "none", "1234", "1.234", "none"},
                                                         {"0.234", "0.234", "0.234", "none", "0.234"},
                                                         {"1,234.5", "1234.5", "1234.5", "none", "1234.5"},
                                                         {"-1.234,5", "-1234.5", "none", "-1234.5", "-1234.5"},
                                                         {"1 234,5", "1234.5", "none", "1234.5", "1234.5"},
                                                         {"1\u202f234", "1234", "1234", "1234", "1234"},
                                                         {"1'234.5", "1234.5", "1234.5", "none", "1234.5"},
                                                         {"1.234.567", "none", "none", "1234567", "1234567"},
                                                         {"1,23,456", "none", "none", "none", "none"},
                                                         {"1 234'567", "none", "none", "none", "none"}};
  for (const auto& expected : cases) {
    const std::string& text = expected[0];
    const auto with = [&text](DecimalMark mark) { return printed(readNumber(text, mark)); };
    CHECK(std::array{text, with(DecimalMark::kUnspecified), with(DecimalMark::kPoint), with(DecimalMark::kComma),
                     with(DecimalMark::kEither)} == expected);
  }
}

TEST_CASE("a number is exact only as it prints") {
  for (const char* text : {"007", "+7", "7.0", "7.", ".5", "-0", "1e3", " 7", "0.0000000001", ""}) {
    CAPTURE(text);
    CHECK_FALSE(exactNumber(text).has_value());
  }
}

TEST_CASE("a printed number reads back") {
  Random random;
  for (int round = 0; round < 5000; ++round) {
    const Decimal value = random.integer();
    const std::string text = decimalText(value);
    CAPTURE(text);
    REQUIRE((parseNumber(text) == value));
    REQUIRE((exactNumber(text) == value));
    REQUIRE_FALSE((contains(text, ".") && text.ends_with('0')));
  }
}

TEST_CASE("a number reads the same in a batch as alone") {
  Random random;
  const Schema schema = schemaOf({.format = "text"});
  const ScanOptions options;
  Batch batch;
  RecordBinder binder(schema, options, batch);
  Node& node = binder.asNumber(binder.bind(Expression::ofField("_line")));
  binder.start();
  for (int round = 0; round < 20; ++round) {
    Arena arena;
    for (std::string_view& text : batch.lines) {
      // Each text is followed by the digits of the next.
      text = arena.copy(random.text(random.below(11), random.oneIn(2) ? "0123456789" : "0123456789/:.-e\xb5"));
    }
    batch.size = kBatchRows;
    batch.reset(batch.size);
    binder.parse(RecordBinder::Sharing::kOneQuery);
    REQUIRE(batch.rows.size() == kBatchRows);
    const Column& column = node.values(batch.rows);
    for (const Row row : batch.rows) {
      const std::string_view text = batch.lines[row];
      CAPTURE(text);
      const std::optional<Decimal> alone = parseNumber(text);
      const Tag otherwise = isMissing(text) ? Tag::kMissing : Tag::kBadNumber;
      REQUIRE(column.tags[row] == (alone ? Tag::kNumber : otherwise));
      REQUIRE((column.numbers[row] == alone.value_or(0)));
    }
  }
}

TEST_CASE("a quotient rounds half away from zero") {
  for (int divisor = 1; divisor <= 12; ++divisor) {
    for (int dividend = -40; dividend <= 40; ++dividend) {
      CAPTURE(dividend, divisor);
      REQUIRE(static_cast<long>(divideRounding(dividend, divisor)) == std::lround(1.0 * dividend / divisor));
    }
  }
  CHECK((divideRounding(kLargestDecimal, 2) == kLargestDecimal / 2 + 1));
  CHECK((divideRounding(kLargestDecimal - 1, kLargestDecimal) == 1));
}

// Every offset and change of clocks below falls on one of these.
constexpr Instant kQuarterHour = 900 * kMicrosPerSecond;
constexpr Instant kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;

// The number of the span that the wall clock is in.
std::int64_t spanNumber(absl::CivilSecond wallClock, Span span) {
  const absl::CivilDay monday(1970, 1, 5);
  if (span.unit == Span::Unit::kSecond) return (wallClock - absl::CivilSecond(1970)) / span.count;
  if (span.unit == Span::Unit::kDay) return (absl::CivilDay(wallClock) - absl::CivilDay(1970)) / span.count;
  if (span.unit == Span::Unit::kWeek) return (absl::CivilDay(wallClock) - monday) / (7 * span.count);
  return (absl::CivilMonth(wallClock) - absl::CivilMonth(2000)) / span.count;
}

// Found by watching the clock. A span of hours starts anew when it is repeated, and a day does not.
std::vector<Instant> bucketStartsBetween(Instant from, Instant to, Span span, const Zone& zone) {
  std::vector<Instant> starts;
  std::int64_t current = spanNumber(zone.wallClock(from - 1), span);
  for (Instant at = from; at < to; at += kQuarterHour) {
    const absl::CivilSecond wallClock = zone.wallClock(at);
    const std::int64_t number = spanNumber(wallClock, span);
    const bool isOnTheDot = number != spanNumber(wallClock - 1, span);
    if (span.unit == Span::Unit::kSecond ? number != current || isOnTheDot : number > current) {
      starts.push_back(at);
      current = number;
    }
  }
  return starts;
}

TEST_CASE("buckets follow the wall clock through its changes") {
  using Unit = Span::Unit;
  const std::vector<std::pair<std::string, absl::CivilDay>> changes = {
      {"Europe/Berlin", absl::CivilDay(2024, 3, 31)},
      {"Europe/Berlin", absl::CivilDay(2024, 10, 27)},
      {"America/Sao_Paulo", absl::CivilDay(2017, 10, 15)},  // midnight is skipped
      {"America/Sao_Paulo", absl::CivilDay(2018, 2, 18)},   // the hour before midnight is repeated
      {"America/Havana", absl::CivilDay(2023, 11, 5)},      // midnight is repeated
      {"Australia/Lord_Howe", absl::CivilDay(2024, 4, 7)},  // by half an hour
      {"Australia/Lord_Howe", absl::CivilDay(2024, 10, 6)},
      {"Antarctica/Troll", absl::CivilDay(2024, 10, 27)},  // by two hours
      {"Pacific/Apia", absl::CivilDay(2011, 12, 30)},      // the whole day is skipped
      {"+05:45", absl::CivilDay(2024, 2, 29)}};
  const std::vector<std::pair<Span, int>> spansAndDaysAround = {
      {{Unit::kSecond, 1800}, 2},     {{Unit::kSecond, 3600}, 2},     {{Unit::kSecond, 5400}, 2},
      {{Unit::kSecond, 2 * 3600}, 2}, {{Unit::kSecond, 7 * 3600}, 2}, {{Unit::kDay, 1}, 3},
      {{Unit::kDay, 3}, 5},           {{Unit::kWeek, 1}, 9},          {{Unit::kMonth, 1}, 33}};
  for (const auto& change : changes) {
    const Zone zone = Zone::named(change.first);
    const Instant middle = Zone().startOf(change.second);
    for (const auto& [span, days] : spansAndDaysAround) {
      INFO(concat(change.first, ", ", span.count, " of unit ", static_cast<int>(span.unit)));
      const std::vector<Instant> starts =
          bucketStartsBetween(middle - days * kMicrosPerDay, middle + days * kMicrosPerDay, span, zone);
      REQUIRE(starts.size() >= 2);
      for (std::size_t i = 1; i < starts.size(); ++i) {
        for (const Instant instant : {starts[i - 1], std::midpoint(starts[i - 1], starts[i]), starts[i] - 1}) {
          const Bucket bucket = bucketOf(instant, span, zone);
          REQUIRE(std::pair(bucket.start, bucket.end) == std::pair(starts[i - 1], starts[i]));
        }
      }
    }
  }
}

TEST_CASE("a day that has begun goes on when the clocks go back across midnight") {
  const Zone zone = Zone::named("America/St_Johns");
  const Instant repeated = Zone().instant(absl::CivilSecond(2010, 11, 7, 2, 45));
  REQUIRE(zone.format(repeated) == "2010-11-06T23:15:00-03:30");
  CHECK(zone.format(bucketOf(repeated, {Span::Unit::kDay, 1}, zone).start) == "2010-11-07T00:00:00-02:30");
}

TEST_CASE("a bucket before 1970 starts before its instant") {
  const Zone utc;
  CHECK(utc.format(bucketOf(-1, {Span::Unit::kSecond, 60}, utc).start) == "1969-12-31T23:59:00+00:00");
  CHECK(utc.format(bucketOf(-1, {Span::Unit::kWeek, 1}, utc).start) == "1969-12-29T00:00:00+00:00");
  CHECK(utc.format(bucketOf(-1, {Span::Unit::kMonth, 3}, utc).start) == "1969-10-01T00:00:00+00:00");
}

TEST_CASE("a time that the clocks skip or repeat takes the offset from before the change") {
  const Zone berlin = Zone::named("Europe/Berlin");
  CHECK(berlin.format(berlin.instant(absl::CivilSecond(2024, 3, 31, 2, 30))) == "2024-03-31T03:30:00+02:00");
  CHECK(berlin.format(berlin.instant(absl::CivilSecond(2024, 10, 27, 2, 30))) == "2024-10-27T02:30:00+02:00");
}

}  // namespace
}  // namespace logmill
