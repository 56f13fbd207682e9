// Tables of the lines and words that the general rules for headers would misread. The tests read each row's sample.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/text/text.h"
#include "value/level.h"

namespace logmill {

// The kind of a line, judged by its own text alone.
enum class LineKind : std::uint8_t {
  kText,        // The line has no header.
  kTimed,       // The line's header has a time.
  kLevelFirst,  // The line starts with a level, and has no time.
  kMarked,      // The line starts a record with a fixed text.
  kSecondHalf,  // Like kMarked, except that it completes a line above that has only a time.
  kCrash,       // The line starts a record, unless it follows a warning or an error.
  kDetail,      // The line has a time, but adds to the record above.
  // Only HeaderReader returns the next two kinds. HeaderScanner does not.
  kStructured,  // The line is a JSON or logfmt record.
  kCutOff,      // The line is a truncated JSON record.
};

// A line that is recognised by how it starts.
struct KnownLine {
  std::string_view start;
  LineKind kind;
  std::string_view sample;
  std::optional<Level> level{};
  std::string_view alsoHas{};    // A text that the line must also contain.
  std::string_view timeLabel{};  // The start of a later line of the record, after which its time is written.
};

std::span<const KnownLine> knownLines();

// A phrase of several words that stands for a level.
struct LevelPhrase {
  std::string_view text;
  Level level;
};

std::span<const LevelPhrase> levelPhrases();

inline bool isSyslogFacility(std::string_view word) {
  return (word.size() == 6 && word.starts_with("local")) ||
         isListed(word, "kern user mail daemon auth syslog lpr news uucp cron authpriv ftp");
}

// Whether a count of seconds since 1970 after this word is the line's time, as when Redis logs a signal.
bool isEpochLabel(std::string_view word);

// Whether PostgreSQL writes this word instead of a level, on a line that adds to its previous message.
bool isDetailLabel(std::string_view word);

}  // namespace logmill
