#include "output/cell_style.h"

#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "base/text/printable.h"
#include "base/text/text.h"

namespace logmill {
namespace {

int placesIn(std::string_view number) {
  const std::size_t point = number.find('.');
  return point == kNotFound ? 0 : static_cast<int>(number.size() - point - 1);
}

// Returns the number of decimal places that give `size` this many significant digits.
int placesFor(double size, int digits) { return digits - 1 - static_cast<int>(std::floor(std::log10(size))); }

// A byte count in the largest unit that it reaches, rounded to a tenth of that unit or to whole bytes.
struct Size {
  Decimal amount;
  std::string_view unit;
  bool isExact;
};

Size sizeOf(Decimal bytes) {
  constexpr std::array<std::string_view, 7> kUnits = {" B", " kB", " MB", " GB", " TB", " PB", " EB"};
  Decimal scale = 1;
  for (const std::string_view& unit : kUnits) {
    const Decimal amount = roundedTo(bytes / scale, scale == 1 ? 0 : 1).value_or(bytes);
    if ((amount < wholeDecimal(1000) && amount > wholeDecimal(-1000)) || &unit == &kUnits.back())
      return {amount, unit, amount == bytes / scale && bytes % scale == 0};
    scale *= 1000;
  }
  return {};
}

std::string withPlaces(Decimal number, int places) {
  std::string text = withThousands(decimalText(number));
  if (placesIn(text) == 0 && places > 0) text += '.';
  return text.append(static_cast<std::size_t>(std::max(0, places - placesIn(text))), '0');
}

}  // namespace

CellStyle::CellStyle(const ResultColumn& column, Zone zone, bool knowsSeconds, std::span<const Value> sample)
    : zone_(std::move(zone)),
      unit_((column.unit == Unit::kSeconds && !knowsSeconds) || isFromName(column.unit) ? Unit::kNone : column.unit),
      isLabel_(column.isKey && !column.isHistogram),
      showsPlus_(column.showsPlus),
      isExact_(column.isKey),
      isLeftAligned_(isLabel_ ||
                     std::ranges::any_of(sample, [](const Value& value) { return value.tag == Tag::kText; })) {
  // The edges of a histogram must not be rounded.
  const auto isRound = [](const Value& value) { return sizeOf(value.number).isExact; };
  if (unit_ == Unit::kBytes && isExact_ && !std::ranges::all_of(sample, isRound)) {
    unit_ = Unit::kNone;
    suffix_ = " B";
  }
  if (unit_ == Unit::kBytesPerSecond) {
    unit_ = Unit::kBytes;
    suffix_ = "/s";
  }
  if (!isLabel_) analyzeNumbers(sample);
  analyzeTimes(sample);
}

// Chooses the unit and decimal places. Up to two places may be money, and are kept. More places are rounded to as many
// as are needed to tell the small values apart.
void CellStyle::analyzeNumbers(std::span<const Value> sample) {
  constexpr int kUsualPlaces = 2;
  constexpr int kMostPlaces = 6;
  double largest = 0;
  for (const Value& value : sample)
    largest = std::max(largest, value.tag == Tag::kNumber ? std::abs(toDouble(value.number)) : 0);
  if (unit_ == Unit::kSeconds && largest < 10) scale_ = 1000;
  if (unit_ == Unit::kSeconds) suffix_ = scale_ == 1 ? " s" : " ms";
  if (unit_ == Unit::kPercent) suffix_ = "%";

  double smallest = HUGE_VAL;
  for (const Value& value : sample) {
    if (value.tag != Tag::kNumber) continue;
    if (unit_ == Unit::kBytes) {
      const Size size = sizeOf(value.number);
      places_ = std::max(places_, placesIn(decimalText(size.amount)));
      hasLargerUnit_ |= size.unit != " B";
      continue;
    }
    places_ = std::max(places_, placesIn(decimalText(value.number * scale_)));
    const double size = std::abs(toDouble(value.number * scale_));
    for (const double detail : {size, unit_ == Unit::kPercent ? std::abs(100 - size) : 0})
      smallest = detail > 0 ? std::min(smallest, detail) : smallest;
  }
  isExact_ |= unit_ == Unit::kBytes || places_ <= (unit_ == Unit::kNone ? kUsualPlaces : 0);
  if (isExact_) return;
  const int most = unit_ == Unit::kPercent ? kUsualPlaces
                                           : std::clamp(placesFor(largest * static_cast<double>(scale_), kMostPlaces),
                                                        kUsualPlaces, kMostPlaces);
  const int wanted = placesFor(smallest, unit_ == Unit::kPercent ? 2 : 3);
  places_ = std::min(places_, std::clamp(wanted, unit_ == Unit::kSeconds ? 0 : 1, most));
}

void CellStyle::analyzeTimes(std::span<const Value> sample) {
  std::optional<absl::TimeZone::CivilInfo> first;
  for (const Value& value : sample) {
    if (value.tag != Tag::kTime) continue;
    const absl::TimeZone::CivilInfo time = zone_.rules().At(absl::FromUnixMicros(instantOf(value.number)));
    if (!first) first = time;
    shared_.offset &= time.offset == first->offset;
    shared_.year &= time.cs.year() == first->cs.year();
    shared_.day &= absl::CivilDay(time.cs) == absl::CivilDay(first->cs);
    shared_.isOnMinute &= time.cs.second() == 0 && time.subsecond == absl::ZeroDuration();
    shared_.isAtMidnight &= shared_.isOnMinute && time.cs.hour() == 0 && time.cs.minute() == 0;
  }
}

void CellStyle::shortenTimes(TimeShortening shortening) {
  const bool hasYear = shortening < TimeShortening::kNoYear || !shared_.year;
  const std::string_view date = hasYear ? "%Y-%m-%d" : "%m-%d";
  const std::string_view clock =
      shared_.isOnMinute ? "%H:%M" : (shortening < TimeShortening::kNoYear ? "%H:%M:%E*S" : "%H:%M:%S");
  const bool hasDate = shortening < TimeShortening::kNoDate || !shared_.day;
  timeLayout_ = shared_.isAtMidnight ? std::string(date)
                                     : concat(hasDate ? concat(date, " ") : "", clock, shared_.offset ? "" : "%z");
}

// Rounding never shows a nonzero number as zero, or a percentage below 100 as 100.
std::string CellStyle::showNumber(Decimal number) const {
  number = scaleRounding(number, scale_, 1).value_or(number);
  const Decimal rounded = isExact_ ? number : roundedTo(number, places_).value_or(number);
  Decimal step = kDecimalOne;
  for (int place = 0; place < places_; ++place) step /= 10;
  if (rounded == 0 && number != 0) return concat(number > 0 ? "<" : ">-", withPlaces(step, places_), suffix_);
  if (unit_ == Unit::kPercent && rounded == wholeDecimal(100) && number < rounded)
    return concat(">", withPlaces(rounded - step, places_), suffix_);
  return concat(showsPlus_ && rounded > 0 ? "+" : "", withPlaces(rounded, places_), suffix_);
}

std::string CellStyle::showSize(Decimal bytes) const {
  const Size size = sizeOf(bytes);
  if (size.unit != " B") return concat(withPlaces(size.amount, places_), size.unit, suffix_);
  return concat(decimalText(size.amount), places_ > 0 ? "  " : "", size.unit, suffix_, hasLargerUnit_ ? " " : "");
}

std::string CellStyle::show(const Value& value) const {
  if (value.tag == Tag::kNumber && !isLabel_)
    return unit_ == Unit::kBytes ? showSize(value.number) : showNumber(value.number);
  if (value.tag == Tag::kTime && !timeLayout_.empty())
    return absl::FormatTime(timeLayout_, absl::FromUnixMicros(instantOf(value.number)), zone_.rules());
  std::string room;
  return printable(textOf(value, zone_, room));
}

}  // namespace logmill
