// Finds the level among the first words of a line. Only the line's own text decides.
#pragma once

#include <cstdint>
#include <optional>

#include "base/text/cursor.h"
#include "value/level.h"

namespace logmill {

// The less that is known to stand before the cursor, the more a word must look like a level.
enum class LevelPlace : std::uint8_t {
  kBesideTime,  // a thread or a logger may come first, and the level may be a bare word
  kInMessage,   // of syslog, where a level in small letters must be set off by brackets or a colon
  kLineStart,   // of a line with no time, where only brackets may come first
};

// Positions are those of the cursor's text.
struct FoundLevel {
  std::optional<Level> level{};
  std::size_t end = 0;     // of the level's word, or of its brackets
  bool mayBeName = false;  // of a thread or a logger, so a level elsewhere in the header beats it
  bool isBare = false;     // a word in small letters with nothing around it, as a message may start
  bool isDetail = false;   // one of PostgreSQL's labels stands in the level's place

  // The rest are for a header with no level. This word stands where one would, and is not known as one.
  std::size_t unknownBegin = 0;
  std::size_t unknownEnd = 0;
  // A JSON object starts here, before any sentence has.
  std::optional<std::size_t> objectBegin{};
};

FoundLevel findLevel(const Cursor& cursor, LevelPlace place);

}  // namespace logmill
