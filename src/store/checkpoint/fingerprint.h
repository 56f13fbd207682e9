// A few lines from both ends of a text, as hashes. By these its lines are known again in a text that was made from it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "value/calendar.h"

namespace logmill {

struct Fingerprint {
  static constexpr std::size_t kLinesAtEachEnd = 4;

  // Blank lines and comments are no part of it, nor is a table's header.
  struct Line {
    std::uint64_t hash = 0;  // 0 for none
    bool hasTime = false;    // with its date
    bool isRare = false;     // it does not come again near either end
    // Of a last line: what an edit is likely to keep one of. That is its time, or else words that no line near it has.
    std::array<std::uint16_t, 3> keywords{};

    [[nodiscard]] bool sharesKeywordWith(std::string_view line) const;
  };

  std::array<Line, kLinesAtEachEnd> first{};
  std::array<Line, kLinesAtEachEnd> last{};  // from the end backwards
  std::uint64_t preambleBytes = 0;
  // The hash of the first line's time, if the last line has another. An edit that changes every line keeps it.
  std::uint64_t firstTime = 0;
  // The latest time of the first lines and the earliest of the last, if they have times and are in that order.
  Instant spanStart = 0;
  Instant spanEnd = 0;

  // `head` and `tail` are its two ends, which may overlap, and `size` is all of it.
  static Fingerprint of(std::string_view head, std::string_view tail, std::uint64_t size, std::uint64_t preambleBytes);

  [[nodiscard]] bool isEmpty() const { return first[0].hash == 0 && last[0].hash == 0; }
  [[nodiscard]] bool hasTimes() const { return first[0].hasTime || last[0].hasTime; }
  // Of a text that is more than one line over and over.
  [[nodiscard]] bool isVaried() const { return distinctLines() > 1; }
  // Of one that a log would hardly write again: it has times, or more than a banner and one line over and over.
  [[nodiscard]] bool isParticular() const { return hasTimes() || distinctLines() > 2; }
  [[nodiscard]] std::size_t distinctLines() const;
};

// 0 for a line that a sketch leaves out.
std::uint64_t lineHashOf(std::string_view line);

// The hash of the line's first time and the date before it, or 0 if it has none.
std::uint64_t timeHashOf(std::string_view line);

// That time, in a zone and a year of its own if it names none, or 0 if it is not understood.
Instant timeOf(std::string_view line);

}  // namespace logmill
