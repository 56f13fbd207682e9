// Finds the time at or near the start of a line. Only the line's own text decides.
#pragma once

#include <cstdint>
#include <optional>

#include "base/text/cursor.h"
#include "value/level.h"
#include "value/written_time.h"

namespace logmill {

// Positions are those of the cursor's text.
struct FoundTime {
  std::uint32_t begin = 0;
  std::uint32_t clockEnd = 0;  // a zone or a year may follow
  WrittenTime::Form form{};
  bool needsLevel = false;    // a message could hold such a time too, so only a level shows that it is a header
  bool followsWords = false;  // other than a level
  std::optional<Level> joinedLevel{};  // as in glog's E0301
};

// Where a text in the user's own layout was found in the line.
struct GivenTime {
  std::size_t begin;
  std::size_t end;
};

std::optional<FoundTime> findTime(Cursor cursor, std::optional<GivenTime> given = std::nullopt);

}  // namespace logmill
