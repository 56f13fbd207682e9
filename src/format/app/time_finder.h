// Finds the time at or near the start of a line. Only the line's own text decides.
#pragma once

#include <cstdint>
#include <optional>

#include "base/text/cursor.h"
#include "value/level.h"
#include "value/written_time.h"

namespace logmill {

// The positions are offsets in the cursor's text.
struct FoundTime {
  std::uint32_t begin = 0;
  std::uint32_t clockEnd = 0;  // The end of the time of day. A zone or a year may follow.
  WrittenTime::Form form{};
  bool needsLevel = false;    // A message could hold such a time too, so the line is a header only if it has a level.
  bool followsWords = false;  // Words other than a level come before the time.
  std::optional<Level> joinedLevel{};  // A level that is joined to the date, as in glog's E0301.
};

// The position in the line of a time in the user's own layout.
struct GivenTime {
  std::size_t begin;
  std::size_t end;
};

std::optional<FoundTime> findTime(Cursor cursor, std::optional<GivenTime> given = std::nullopt);

}  // namespace logmill
