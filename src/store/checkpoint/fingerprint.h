// A fingerprint holds the hashes of a few lines from both ends of a text. It recognizes the text after an edit or a
// copy.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "value/calendar.h"

namespace logmill {

struct Fingerprint {
  static constexpr std::size_t kLinesAtEachEnd = 4;

  // Blank lines, comments and a table's header are not part of a fingerprint.
  struct Line {
    std::uint64_t hash = 0;  // 0 if there is no such line.
    bool hasTime = false;    // The line has a time with a date.
    bool isRare = false;     // The line is not repeated near either end.
    // Hashes of a last line's time, or else of its rare words. At least one is likely to survive an edit.
    std::array<std::uint16_t, 3> keywords{};

    [[nodiscard]] bool sharesKeywordWith(std::string_view line) const;
  };

  std::array<Line, kLinesAtEachEnd> first{};
  std::array<Line, kLinesAtEachEnd> last{};  // The very last line comes first.
  std::uint64_t preambleBytes = 0;
  // The hash of the first line's time, if the last line has a different time. It survives an edit that changes every
  // line.
  std::uint64_t firstTime = 0;
  // The latest time of the first lines and the earliest of the last, if they have times and are in that order.
  Instant spanStart = 0;
  Instant spanEnd = 0;

  // `head` and `tail` are the two ends of the text, and may overlap. `size` is the size of the whole text.
  static Fingerprint of(std::string_view head, std::string_view tail, std::uint64_t size, std::uint64_t preambleBytes);

  [[nodiscard]] bool isEmpty() const { return first[0].hash == 0 && last[0].hash == 0; }
  [[nodiscard]] bool hasTimes() const { return first[0].hasTime || last[0].hasTime; }
  // Whether the text is more than one line repeated.
  [[nodiscard]] bool isVaried() const { return distinctLines() > 1; }
  // Whether the text is distinctive enough to identify a log: it has times, or over two different lines.
  [[nodiscard]] bool isDistinctive() const { return hasTimes() || distinctLines() > 2; }
  [[nodiscard]] std::size_t distinctLines() const;
};

// Returns the line's hash, or 0 for a line that a fingerprint leaves out.
std::uint64_t lineHashOf(std::string_view line);

// Returns the hash of the line's first time and the date before it, or 0 if it has none.
std::uint64_t timeHashOf(std::string_view line);

// Parses the line's first time, with a fixed zone and year if it names none. Returns 0 if it cannot be parsed.
Instant timeOf(std::string_view line);

}  // namespace logmill
