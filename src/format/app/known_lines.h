// Lines that the general rules for headers would misread, as rows of data. The tests read each row's sample.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "value/level.h"

namespace logmill {

// What a line is, by its own text.
enum class LineKind : std::uint8_t {
  kText,        // it has no header
  kTimed,       // its header has a time
  kLevelFirst,  // it starts with a level, and has no time
  kMarked,      // it starts a record by a fixed text
  kSecondHalf,  // the same, unless it follows a line that has just a time
  kCrash,       // it starts a record, unless it follows a warning or an error
  kDetail,      // it has a time, but tells more of the record above
  // The scanner of text gives neither of these.
  kStructured,  // it is a JSON or logfmt record
  kCutOff,      // it starts as a JSON record, and is not whole
};

// A line that is known by how it starts.
struct KnownLine {
  std::string_view start;
  LineKind kind;
  std::string_view sample;
  std::optional<Level> level{};
  std::string_view alsoHas{};    // further on in the line
  std::string_view timeLabel{};  // at the start of a later line of the record, before its time
};

std::span<const KnownLine> knownLines();

// Several words that stand where a level would.
struct LevelPhrase {
  std::string_view text;
  Level level;
};

std::span<const LevelPhrase> levelPhrases();

// Whether a count of seconds since 1970 after the word is the line's time, as when Redis logs a signal.
bool isEpochLabel(std::string_view word);

// Whether PostgreSQL puts the word in place of a level, on a line that adds to its last message.
bool isDetailLabel(std::string_view word);

}  // namespace logmill
