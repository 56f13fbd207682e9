// Times as logs and spreadsheets write them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "value/calendar.h"
#include "value/time_layout.h"
#include "value/written_time.h"

namespace logmill {

// One for each thread.
class TimeParser {
 public:
  // What becomes of the common spellings, where there is a layout.
  enum class Others : std::uint8_t { kRefused, kRead };

  // What is known of the input's times besides their text.
  struct Options {
    std::string_view layout{};  // for a TimeLayout, or empty for the common spellings
    Others others = Others::kRefused;
    DateOrder dateOrder = DateOrder::kUnknown;
    // The user named the zone, so it also stands for a zone in the text that is not understood.
    bool isZoneGiven = false;
  };

  // `zone` is for times that name none.
  TimeParser(Zone zone, const Options& options);
  explicit TimeParser(Zone zone, std::string_view layout = "", Others others = Others::kRefused)
      : TimeParser(std::move(zone), {layout, others}) {}

  // A time with no year is given the latest that does not put it more than a day after `writtenBy`, which is in
  // seconds since 1970.
  std::optional<Instant> parse(std::string_view text, std::int64_t writtenBy = 0) {
    if (writtenBy == lastWrittenBy_) {
      if (const std::int64_t micros = microsInLastMinute(text); micros >= 0) [[likely]]
        return minuteStart_ + micros;
      if (text == lastText_) return last_;
    }
    return parseAndRemember(text, writtenBy);
  }

  // The zone that the last text names, if the text was not read only because that zone is not understood.
  [[nodiscard]] const std::string& unknownZone() const { return unknownZone_; }

 private:
  // Neighbouring lines mostly share their minute, so only the seconds need reading. It is -1 for any other text.
  [[nodiscard]] std::int64_t microsInLastMinute(std::string_view text) const;

  std::optional<Instant> parseAndRemember(std::string_view text, std::int64_t writtenBy);
  std::optional<Instant> parseByLayout(std::string_view text, std::int64_t writtenBy);
  std::optional<Instant> parseCommon(std::string_view text, std::int64_t writtenBy);
  std::optional<Instant> instantIn(WrittenTime time, std::int64_t writtenBy);
  std::optional<Instant> instantOf(const WrittenTime& time);
  std::optional<Instant> instantInNamedZone(std::string_view name, absl::CivilSecond wallClock);

  Zone zone_;
  std::optional<TimeLayout> layout_;
  Others others_;
  DateOrder dateOrder_;
  bool isZoneGiven_;
  std::map<std::string, std::optional<Zone>, std::less<>> namedZones_;

  std::string lastText_;
  std::int64_t lastWrittenBy_ = 0;
  std::optional<Instant> last_;
  std::string unknownZone_;
  // Where the seconds stand in the last text, or 0 if other seconds cannot simply be put in their place.
  std::size_t secondsBegin_ = 0;
  std::size_t secondsEnd_ = 0;
  Instant minuteStart_ = 0;
};

// Reads a count of seconds since 1970, or of thousandths, millionths or billionths of one, whichever falls between
// 1973 and 2286. It may be wrapped as in /Date(1709287200000)/.
std::optional<Instant> readEpochTime(std::string_view text);

}  // namespace logmill
