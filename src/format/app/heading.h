// The time, level and message of an application's record.
#pragma once

#include <optional>
#include <string_view>

#include "base/text/text.h"
#include "format/app/record_starts.h"
#include "format/app/shape_memo.h"
#include "format/reading.h"
#include "functions/levels.h"
#include "value/level.h"

namespace logmill {

// Without the brackets, colons and dashes that part a message from its level.
std::string_view withoutLeadingMarks(std::string_view text);

struct Heading {
  std::string_view time;
  std::optional<Level> level;
  std::string_view afterTime;
  std::string_view afterLevel;  // or after the time, if it has none there

  [[nodiscard]] std::string_view message() const { return withoutLeadingMarks(afterLevel); }
};

// One for each thread.
class HeadingReader {
 public:
  explicit HeadingReader(const Reading& reading)
      : hasLevels_(reading.hasLevels),
        levelPlace_(reading.hasCapitalLevels ? LevelPlace::kFirstWordsInCapitals : LevelPlace::kFirstWords),
        isLayoutGiven_(reading.isLayoutGiven) {}

  // `record` is all of its lines.
  Heading read(std::string_view record, const RecordStart& start) {
    const std::string_view rest = between(record.data() + start.timeEnd, endOf(record));
    const AfterClock* const known = start.level || start.isOfRedis ? nullptr : memo_.find(rest);
    const auto [zoneEnd, level, levelEnd] = known != nullptr ? *known : readAnew(rest, start);
    return {between(record.data() + start.timeBegin, rest.data() + zoneEnd), level,
            between(rest.data() + zoneEnd, endOf(rest)), between(rest.data() + levelEnd, endOf(rest))};
  }

 private:
  // By offsets from the end of the clock.
  struct AfterClock {
    std::size_t zoneEnd = 0;
    std::optional<Level> level{};
    std::size_t levelEnd = 0;
  };

  AfterClock readAnew(std::string_view text, const RecordStart& start);

  bool hasLevels_;
  LevelPlace levelPlace_;  // if it has
  bool isLayoutGiven_;
  ShapeMemo<AfterClock> memo_;
};

}  // namespace logmill
