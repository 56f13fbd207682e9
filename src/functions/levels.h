// Levels in fields, and in the text of a message.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "functions/transform.h"
#include "value/level.h"

namespace logmill {

struct FoundLevel {
  Level level;
  std::size_t end;   // of its word
  std::size_t seen;  // bytes that decide it, of which digits count only as digits
};

enum class LevelPlace : std::uint8_t {
  kFirstWord,             // and only if it is set off as a level is, as in ERROR, [error] or error:
  kFirstWords,            // for a log that is known to have levels, behind which a thread or a logger may stand
  kFirstWordsInCapitals,  // the same where those are in capitals, so that [alert] INFO has a thread's name first
};

std::optional<FoundLevel> findLevel(std::string_view text, LevelPlace place);

// Our name for a level. Any other value stays as it is.
Transform levelName();

// The level in syslog's priority, which is a number or facility.level.
Transform priorityLevel();

// A level's place in the order of all, as a number. Any other value is missing.
Transform severity();

}  // namespace logmill
