// Finds the level among the first words of a line. Only the line's own text decides.
#pragma once

#include <cstdint>
#include <optional>

#include "base/text/cursor.h"
#include "value/level.h"

namespace logmill {

// Where the search starts. The less that is known about the text there, the more a word must look like a level.
enum class LevelContext : std::uint8_t {
  kBesideTime,  // Next to a time. A thread or a logger may come first, and the level may be a bare word.
  kInMessage,   // In a syslog message. A level in lower case must be set off by brackets or a colon.
  kLineStart,   // At the start of a line with no time. Only brackets may come before the level.
};

// The positions are offsets in the cursor's text.
struct FoundLevel {
  std::optional<Level> level{};
  std::size_t end = 0;     // The end of the level's word, or of its brackets.
  bool mayBeName = false;  // The word may name a thread or a logger, so a level elsewhere in the header wins.
  bool isBare = false;     // The word is in lower case and not set off, so it may be the start of a message.
  bool isDetail = false;   // One of PostgreSQL's detail labels stands where the level would.

  // The remaining members are for a header with no level. These two locate an unknown word where a level would be.
  std::size_t unknownBegin = 0;
  std::size_t unknownEnd = 0;
  // The start of a JSON object that comes before any sentence.
  std::optional<std::size_t> objectBegin{};
};

FoundLevel findLevel(const Cursor& cursor, LevelContext context);

}  // namespace logmill
