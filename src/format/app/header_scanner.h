// The header of a line of text: its time and its level, in any order, and where its message starts. The scanner knows
// nothing of the file, so a line reads the same whatever stands around it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "format/app/known_lines.h"
#include "format/app/level_finder.h"
#include "format/app/shape_cache.h"
#include "format/app/time_finder.h"
#include "pattern/regex.h"
#include "value/level.h"

namespace logmill {

// By offsets in the line.
struct LineHeader {
  struct Range {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] bool empty() const { return begin == end; }
    [[nodiscard]] std::string_view in(std::string_view line) const { return {line.data() + begin, end - begin}; }
  };

  LineKind kind = LineKind::kText;
  std::optional<Level> level{};
  bool hasYear = false;
  bool followsWords = false;  // its time does, or its level if it has no time
  Range time{};
  std::uint32_t end = 0;  // of the time or the level, whichever is later
  // These two are for a header with no level; see FoundLevel.
  Range unknownLevel{};
  std::optional<std::uint32_t> objectBegin{};
  const KnownLine* known = nullptr;
};

// One for each thread. A text may have further lines, which are not looked at.
class HeaderScanner {
 public:
  // `timeLayout` is the user's own, or empty. Times in the common spellings are found in any case.
  // `place` says how a line with no time is searched for its level.
  explicit HeaderScanner(std::string_view timeLayout = "", LevelPlace place = LevelPlace::kLineStart);

  LineHeader scan(std::string_view line) {
    const LineHeader* const known = headers_.find(line);
    return known != nullptr ? *known : scanAnew(line);
  }

  // The same as `scan(line).kind`. It is faster where lines have no level, since it need not search for one.
  LineKind kindOf(std::string_view line) {
    const LineHeader* const known = headers_.find(line);
    return known != nullptr ? known->kind : kindAnew(line);
  }

 private:
  LineHeader scanAnew(std::string_view line);
  LineKind kindAnew(std::string_view line);
  std::optional<FoundTime> timeIn(std::string_view line, std::size_t& bytesSeen);

  // A time with the number of bytes that decide it.
  struct CachedTime {
    FoundTime time;
    std::size_t bytesSeen = 0;
  };

  LevelPlace place_;
  std::optional<Regex> givenLayout_;
  ShapeCache<LineHeader> headers_;  // only those that have a time and a level
  ShapeCache<CachedTime> times_;
  std::size_t misses_ = 0;
};

// Without the brackets, colons and dashes that part a message from its header.
std::string_view withoutLeadingMarks(std::string_view text);

}  // namespace logmill
