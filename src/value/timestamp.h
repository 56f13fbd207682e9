// Parses timestamps, as logs and spreadsheets write them, into instants.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/rows.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/time_layout.h"
#include "value/written_time.h"

namespace logmill {

// A parser caches the last text that it read, so each thread needs its own.
class TimeParser {
 public:
  // Whether a parser that has a layout also accepts the common spellings that need none.
  enum class Others : std::uint8_t { kRefused, kRead };

  // What is known about the input's times besides their text.
  struct Options {
    std::string_view layout{};  // The text of a TimeLayout, or empty for the common spellings.
    Others others = Others::kRefused;
    DateOrder dateOrder = DateOrder::kUnknown;
    // True if the user named the zone. That zone then also replaces a zone in the text that is not understood.
    bool isZoneGiven = false;
    // The zone in which results are shown. A date with no clock starts in it, so that it stays that calendar day.
    std::optional<Zone> zoneOfDays{};
  };

  // `zone` applies to the times that name no zone of their own.
  TimeParser(Zone zone, const Options& options);
  explicit TimeParser(Zone zone, std::string_view layout = "", Others others = Others::kRefused)
      : TimeParser(std::move(zone), {layout, others}) {}

  // A time with no year gets the latest year that puts it at most a day after `writtenBy` (seconds since 1970).
  std::optional<Instant> parse(std::string_view text, std::int64_t writtenBy = 0) {
    Instant time = 0;
    return read(text, time, writtenBy) ? std::optional(time) : std::nullopt;
  }

  // Like `parse`, but returns false if the text is no time.
  bool read(std::string_view text, Instant& time, std::int64_t writtenBy = 0) {
    const std::int64_t micros = writtenBy == lastWrittenBy_ ? microsInLastMinute(text) : -1;
    time = minuteStart_ + micros;
    if (micros >= 0) [[likely]]
      return true;
    if (writtenBy != lastWrittenBy_ || text != lastText_) parseAndRemember(text, writtenBy);
    time = last_.value_or(0);
    return last_.has_value();
  }

  // Reads the rows from the front for as long as their texts differ from `model` only in the digits of the seconds, and
  // returns their number. `model` must be padded, and be the text that `read` has just accepted.
  std::size_t readSameMinute(std::string_view model, const Column& in, Rows rows, Column& out) const;

  // If the last text failed only because its zone is not understood, returns the name of that zone.
  [[nodiscard]] const std::string& unknownZone() const { return unknownZone_; }
  // Whether any time so far has had no year.
  [[nodiscard]] bool hasAssumedYear() const { return hasAssumedYear_; }

 private:
  // A fast path, since neighbouring lines mostly share their minute. If the text differs from the last one only in its
  // seconds, returns them in microseconds. Otherwise returns -1.
  [[nodiscard]] std::int64_t microsInLastMinute(std::string_view text) const;

  void parseAndRemember(std::string_view text, std::int64_t writtenBy);
  std::optional<Instant> parseByLayout(std::string_view text, std::int64_t writtenBy);
  std::optional<Instant> parseCommon(std::string_view text, std::int64_t writtenBy);
  std::optional<Instant> instantIn(WrittenTime time, std::int64_t writtenBy);
  std::optional<Instant> instantOf(const WrittenTime& time);
  std::optional<Instant> instantInNamedZone(std::string_view name, absl::CivilSecond wallClock);

  Zone zone_;
  Zone zoneOfDays_;
  std::optional<TimeLayout> layout_;
  Others others_;
  DateOrder dateOrder_;
  bool isZoneGiven_;
  bool hasAssumedYear_ = false;
  std::map<std::string, std::optional<Zone>, std::less<>> namedZones_;

  std::string lastText_;
  std::int64_t lastWrittenBy_ = 0;
  std::optional<Instant> last_;
  std::string unknownZone_;
  // The offsets of the seconds in `lastText_`, or 0 if the fast path cannot be used with that text.
  std::size_t secondsBegin_ = 0;
  std::size_t secondsEnd_ = 0;
  Instant minuteStart_ = 0;
};

// Parses a count of seconds, milliseconds, microseconds or nanoseconds since 1970, in whichever unit gives a year from
// 1973 to 2286. The count may be wrapped, as in /Date(1709287200000)/.
std::optional<Instant> readEpochTime(std::string_view text);

}  // namespace logmill
