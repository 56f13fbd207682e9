// Scans the header of a line of text: its time and its level, in either order, and where its message starts. The
// scanner knows nothing about the file, so a line is read in the same way whatever lines surround it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "format/app/header_cache.h"
#include "format/app/known_lines.h"
#include "format/app/level_finder.h"
#include "format/app/time_finder.h"
#include "pattern/regex.h"
#include "value/level.h"

namespace logmill {

// The parts of a line's header, as offsets in the line.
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
  bool followsWords = false;  // Words come before the time, or before the level if there is no time.
  Range time{};
  std::uint32_t end = 0;  // The end of the time or of the level, whichever is later.
  // The next two members are set only for a header with no level. See FoundLevel.
  Range unknownLevel{};
  std::optional<std::uint32_t> objectBegin{};
  const KnownLine* known = nullptr;
};

// Each thread needs its own scanner. A text may have several lines, of which only the first is scanned.
class HeaderScanner {
 public:
  // `timeLayout` is the user's own layout, or is empty. Times in the common layouts are always found. `context` says
  // how a line with no time is searched for its level.
  explicit HeaderScanner(std::string_view timeLayout = "", LevelContext context = LevelContext::kLineStart);

  LineHeader scan(std::string_view line) {
    const LineHeader* const known = cached(line);
    return known != nullptr ? *known : scanAnew(line);
  }

  // These are the two steps of `scan`. `cached` returns null on a miss, and its result is valid until the next scan.
  const LineHeader* cached(std::string_view line) { return headers_.find(line); }
  LineHeader scanAnew(std::string_view line);

  // Returns `scan(line).kind`. It is faster for lines that have no level, since it need not search for one.
  LineKind kindOf(std::string_view line) {
    const LineHeader* const known = headers_.find(line);
    return known != nullptr ? known->kind : kindAnew(line);
  }

 private:
  LineKind kindAnew(std::string_view line);
  std::optional<FoundTime> timeIn(std::string_view line, std::size_t& bytesSeen);

  // A time, and the number of bytes at the start of the line that were read to find it.
  struct CachedTime {
    FoundTime time;
    std::size_t bytesSeen = 0;
  };

  LevelContext context_;
  std::optional<Regex> givenLayout_;
  HeaderCache<LineHeader> headers_;  // Holds only headers that have a level.
  HeaderCache<CachedTime> times_;
  std::size_t misses_ = 0;
};

// Removes the brackets, colons and dashes that separate a message from its header.
std::string_view withoutLeadingMarks(std::string_view text);

}  // namespace logmill
