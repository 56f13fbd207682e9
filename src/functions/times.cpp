#include "functions/times.h"

#include <absl/time/civil_time.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "functions/arithmetic.h"
#include "value/column.h"
#include "value/decimal.h"
#include "value/written_time.h"

namespace logmill {
namespace {

// Neighbouring records mostly give the same result, so describe(instant) is called again only when the time leaves the
// period that periodOf(instant) returned.
template <typename PeriodOf, typename Describe>
Transform eachTime(PeriodOf periodOf, Describe describe) {
  return [periodOf = std::move(periodOf), describe = std::move(describe), period = Bucket(), known = Value(),
          room = std::string()](Columns arguments, Rows rows, Column& out, Arena& scratch) mutable {
    const Column& in = *arguments[0];
    known.text = scratch.copy(room);
    for (const Row row : rows) {
      const Decimal time = in.numbers[row];
      if (in.tags[row] != Tag::kTime) {
        out.set(row, in.tags[row]);
        continue;
      }
      if (time < secondsOf(period.start) || time >= secondsOf(period.end)) {
        period = periodOf(instantOf(time));
        known = describe(instantOf(time), room);
        known.text = scratch.copy(room);
      }
      out.setNumber(row, known.number, known.tag);
      out.texts[row] = known.text;
    }
  };
}

// Returns the minute around the instant. Since 1970, zone offsets are taken to be whole minutes, so a date or an hour
// cannot change within one.
Bucket minuteOf(Instant instant) {
  constexpr Instant kMinute = 60 * kMicrosPerSecond;
  const Instant start = floorDivide(instant, kMinute) * kMinute;
  return instant < 0 ? Bucket{instant, instant + 1} : Bucket{start, start + kMinute};
}

// Gives the text that `name` returns for the time's day.
Transform eachDay(const Zone& zone, std::string (*name)(absl::CivilDay)) {
  return eachTime(minuteOf, [zone, name, day = absl::CivilDay::min()](Instant instant, std::string& text) mutable {
    const absl::CivilDay now(zone.wallClock(instant));
    if (std::exchange(day, now) != now) text = name(now);
    return Value{Tag::kText};
  });
}

}  // namespace

std::optional<std::size_t> weekdayNamed(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kWeekdayNames, [name](std::string_view day) { return equalIgnoringCase(day.substr(0, name.size()), name); });
  return name.size() < 3 || found == kWeekdayNames.end() ? std::nullopt
                                                         : std::optional<std::size_t>(found - kWeekdayNames.begin());
}

Transform dateIn(const Zone& zone) {
  return eachDay(zone, [](absl::CivilDay day) { return absl::FormatCivilTime(day); });
}

Transform weekIn(const Zone& zone) {
  return eachDay(zone, [](absl::CivilDay day) {
    return absl::FormatCivilTime(absl::PrevWeekday(day + 1, absl::Weekday::monday));
  });
}

Transform monthIn(const Zone& zone) {
  return eachDay(zone, [](absl::CivilDay day) { return absl::FormatCivilTime(absl::CivilMonth(day)); });
}

Transform daysBetweenIn(const Zone& zone) {
  const Transform dayNumber = eachTime(minuteOf, [zone](Instant instant, std::string& /*text*/) {
    return Value{Tag::kNumber, wholeDecimal(absl::CivilDay(zone.wallClock(instant)) - absl::CivilDay())};
  });
  return [first = dayNumber, last = dayNumber, subtract = subtraction(), days = std::vector<Column>(2)](
             Columns arguments, Rows rows, Column& out, Arena& scratch) mutable {
    first(arguments.first(1), rows, days[0], scratch);
    last(arguments.last(1), rows, days[1], scratch);
    subtract(std::array<const Column*, 2>{&days.back(), &days.front()}, rows, out, scratch);
  };
}

Transform hourIn(const Zone& zone) {
  return eachTime(minuteOf, [zone](Instant instant, std::string& /*text*/) {
    return Value{Tag::kNumber, wholeDecimal(zone.wallClock(instant).hour())};
  });
}

Transform weekdayIn(const Zone& zone) {
  return eachTime(minuteOf, [zone](Instant instant, std::string& text) {
    text = kWeekdays.at(static_cast<std::size_t>(absl::GetWeekday(zone.wallClock(instant))));
    return Value{Tag::kText};
  });
}

Transform isoTimeIn(const Zone& zone) {
  return eachTime(
      [](Instant instant) {
        return Bucket{instant, instant + 1};
      },
      [zone](Instant instant, std::string& text) {
        text = zone.format(instant);
        return Value{Tag::kText};
      });
}

Transform joinTimeAndZone(std::string fixedZone) {
  return [fixedZone = std::move(fixedZone)](Columns arguments, Rows rows, Column& out, Arena& scratch) {
    for (const Row row : rows) {
      const std::string_view text = arguments[0]->texts[row];
      const bool isOfRecord = arguments.size() > 1 && arguments[1]->tags[row] == Tag::kText;
      const std::string_view zone = isOfRecord ? arguments[1]->texts[row] : std::string_view(fixedZone);
      const std::optional<WrittenTime> time =
          !zone.empty() && contains(text, ":") ? readWrittenTime(trim(text)) : std::nullopt;
      const bool needsZone = time && !time->hasZone();
      out.setText(row, needsZone ? scratch.copy(concat(trim(text), " ", zone)) : text);
    }
  };
}

}  // namespace logmill
