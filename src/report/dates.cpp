#include "report/dates.h"

#include <array>

#include "base/text.h"

namespace logmill {
namespace {

std::string twoDigits(int number) { return concat(number < 10 ? "0" : "", number); }

std::string timePart(absl::CivilSecond time, char code) {
  constexpr std::array kMonths = {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  switch (code) {
    case 'a':
      return std::string(weekdayName(weekdayIndex(time)));
    case 'b':
      return kMonths.at(static_cast<std::size_t>(time.month() - 1));
    case 'd':
      return std::to_string(time.day());
    case 'H':
      return twoDigits(time.hour());
    case 'M':
      return twoDigits(time.minute());
    case 'S':
      return twoDigits(time.second());
    default:
      return std::to_string(time.year());
  }
}

}  // namespace

absl::CivilSecond wallClockIn(std::string_view isoTime) {
  constexpr std::size_t kClockSize = std::string_view("T00:00:00").size();
  absl::CivilSecond time;
  absl::ParseCivilTime(std::string(isoTime.substr(0, isoTime.find('T') + kClockSize)), &time);
  return time;
}

std::string readableTime(absl::CivilSecond time, std::string_view layout) {
  std::string text(takeUntil(layout, '%'));
  while (!layout.empty()) {
    text += timePart(time, layout.front());
    layout.remove_prefix(1);
    text += takeUntil(layout, '%');
  }
  return text;
}

std::size_t weekdayIndex(absl::CivilSecond time) { return static_cast<std::size_t>(absl::GetWeekday(time)); }

std::string_view weekdayName(std::size_t index) {
  constexpr std::array kNames = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
  return kNames.at(index);
}

}  // namespace logmill
