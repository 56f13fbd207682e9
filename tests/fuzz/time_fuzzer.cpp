// The input is a digit that chooses a zone, and then three lines: a time or number, a span, and a strptime layout.
// With a fourth, the common spellings are read as well as the layout.
#include "exec/record_binder.h"
#include "format/formats.h"
#include "harness.h"
#include "pattern/regex.h"
#include "query/syntax/units.h"
#include "value/number.h"
#include "value/time_layout.h"
#include "value/timestamp.h"

namespace logmill::fuzz {
namespace {

const Zone& zoneChosenBy(char choice) {
  // Clocks that change at midnight, by half an hour, by two hours, and by a whole day.
  static const std::array kZones = {Zone(),
                                    Zone::named("+05:45"),
                                    Zone::named("Europe/Berlin"),
                                    Zone::named("America/Sao_Paulo"),
                                    Zone::named("America/St_Johns"),
                                    Zone::named("Australia/Lord_Howe"),
                                    Zone::named("Antarctica/Troll"),
                                    Zone::named("Pacific/Apia")};
  return kZones[static_cast<std::uint8_t>(choice) % kZones.size()];
}

void checkNumber(std::string_view text, DecimalMark mark) {
  const std::optional<Decimal> number = readNumber(text, mark);
  if (number) require(parseNumber(decimalText(*number)) == number, "a printed number reads back");

  const Schema schema = schemaOf({.format = "text", .decimalMark = mark});
  const ScanOptions options;
  Batch batch;
  RecordBinder binder(schema, options, batch);
  Node& node = binder.asNumber(binder.bind(Expression::ofField("_line")));
  binder.start();
  const PaddedText padded(text);
  batch.lines[0] = padded.view();
  batch.size = 1;
  batch.reset(batch.size);
  binder.parse(RecordBinder::Sharing::kOneQuery);
  const Column& column = node.values(batch.rows);
  require((column.tags[0] == Tag::kNumber) == number.has_value() && column.numbers[0] == number.value_or(0),
          "a number reads the same in a batch as alone");
}

void checkBucket(Instant instant, Span span, const Zone& zone) {
  const Bucket bucket = bucketOf(instant, span, zone);
  require(bucket.start <= instant && instant < bucket.end, "a bucket holds its instant");
  for (const Instant edge : {bucket.start, bucket.end - 1}) {
    const Bucket same = bucketOf(edge, span, zone);
    require(same.start == bucket.start && same.end == bucket.end, "a bucket is the same from both its edges");
  }
  require(bucketOf(bucket.end, span, zone).start == bucket.end, "a bucket starts where the one before it ends");
}

void checkInstant(Instant instant, Span span, const Zone& zone) {
  checkBucket(instant, span, zone);
  const Zone utc;
  if (const std::int64_t year = utc.wallClock(instant).year(); year >= 0 && year <= 9999) {
    require(TimeParser(utc).parse(utc.format(instant)) == instant, "a printed time reads back");
  }
}

void checkLayouts(std::string_view text, std::string_view layout) {
  if (!layout.empty()) {
    const std::string pattern = TimeLayout(layout).pattern();
    require(unlessRefused([&] {
              require(Regex(pattern, Regex::Reads::kBytes).groupNames().empty(), "a layout's pattern has no groups");
            }),
            "a layout's pattern is a regular expression");
  }
  if (!isAmbiguousDate(text)) return;
  for (const std::string& offered : layoutsFor(text)) {
    TimeParser parser(Zone(), offered);
    require(parser.parse(text, kNowSeconds) || !parser.unknownZone().empty(),
            "a layout that is offered reads the value");
  }
}

void fuzzTime(std::string_view input) {
  if (input.empty()) return;
  const Zone& zone = zoneChosenBy(input[0]);
  input.remove_prefix(1);
  const std::string_view text = takeUntil(input, '\n');
  const std::string_view spanText = takeUntil(input, '\n');
  const std::string_view layout = takeUntil(input, '\n');

  for (const DecimalMark mark : {DecimalMark::kUnspecified, DecimalMark::kPoint, DecimalMark::kNeither,
                                 DecimalMark::kEither, DecimalMark::kComma})
    checkNumber(text, mark);
  const std::optional<Quantity> quantity = parseQuantity(text);
  if (const std::optional<Decimal> plain = parseNumber(text)) {
    require(quantity && quantity->value == *plain, "a number is a quantity");
  }

  checkLayouts(text, layout);

  Span span;
  unlessRefused([&] { span = parseSpan("--every", spanText); });
  const auto others = input.empty() ? TimeParser::Others::kRefused : TimeParser::Others::kRead;
  if (const std::optional<Instant> logged = TimeParser(zone, layout, others).parse(text, kNowSeconds)) {
    checkInstant(*logged, span, zone);
  } else {
    checkInstant(parseTypedTime("--since", text, zone, kNowSeconds * kMicrosPerSecond).instant, span, zone);
  }
}

}  // namespace
}  // namespace logmill::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace logmill::fuzz;
  unlessRefused([&] { fuzzTime(textOf(data, size)); });
  return 0;
}
