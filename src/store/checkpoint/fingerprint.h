// A fingerprint holds a log's range of time and the hashes of a small sample of its lines. It recognizes the log's text
// after an edit, or in a part of a copy.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "input/split.h"
#include "value/calendar.h"

namespace logmill {

// How unlikely it is that a program would write the same text again.
enum class Variety : std::uint8_t {
  kNone,         // It has no line besides its header.
  kOneLine,      // It is one line, perhaps repeated.
  kTwoLines,     // It has two different lines, and no times.
  kDistinctive,  // It has two different lines with one time, or three with none.
  kUnique,       // It has lines with different times.
};

// Takes the numbers of different lines and of different times in a text.
Variety varietyOf(std::size_t lines, std::size_t times);

// Blank lines, comments and a table's header are no part of a fingerprint. Nor, in a log with times, are the lines that
// have none, since a banner or a stack trace comes again in other logs.
struct Fingerprint {
  static constexpr std::size_t kLinesAtEachEnd = 4;
  static constexpr std::size_t kLinesOfColumns = 8;
  static constexpr std::uint64_t kUnknownOffset = UINT64_MAX;

  struct Line {
    std::uint64_t offset = 0;
    std::uint64_t hash = 0;
  };

  Variety variety = Variety::kNone;
  std::uint64_t preambleBytes = 0;
  std::vector<std::uint64_t> opening{};  // The hashes of the first lines.
  // The sample has a few lines from each end, and others at even distances. It leaves out lines that the log repeats.
  std::vector<Line> ends{};
  std::vector<Line> spread{};
  // Hashes of the last lines' columns. One of them is likely to survive an edit that changes every line.
  std::vector<std::uint64_t> columns{};

  // The times of the first lines and the last, or 0 if the log has none. `nearEnd` is the earliest among the last
  // lines, so that one stray time cannot move it.
  Instant start = 0;
  Instant nearEnd = 0;
  Instant end = 0;

  // Takes samples from whole lines that start at `offset`. Call it for each run of lines in order, and then `finish`.
  void add(std::uint64_t offset, std::string_view lines);
  // `size` is that of the whole text. More lines may be added later, and it is then called again.
  void finish(const TextEnds& text, std::uint64_t size);

  // Returns one hash of the lines' times if this log's times vary, or else a hash for each column of their words that
  // has several values.
  [[nodiscard]] std::vector<std::uint64_t> columnsOf(std::span<const std::string_view> lines) const;

  [[nodiscard]] bool hasTimes() const { return end != 0; }
  // Whether both texts have first lines, and agree on as many as both have.
  [[nodiscard]] bool startsLike(const Fingerprint& other) const;
};

// Returns the line's hash, or 0 if it is blank or a comment.
std::uint64_t lineHashOf(std::string_view line);

// Returns the line's first time, with a fixed zone and year if it names none. Returns 0 if it has none.
Instant timeOf(std::string_view line);

}  // namespace logmill
