// How a file is read: all that decides what its records and fields are. It is a plain value, made from the file's
// start and the input options. Two files with equal readings read any line alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text/text.h"
#include "value/number.h"

namespace logmill {

// How a line of a table is cut into cells.
struct Dialect {
  static constexpr char kBlanks = ' ';  // runs of them
  static constexpr char kWholeLine = '\n';

  char delimiter = '\t';
  bool quoted = false;
  bool isSpaced = false;  // spaces around the delimiter are a part of it
  // Between blanks: columns are lined up under a header of so many, so a cell may hold a space. Otherwise 0.
  std::size_t alignedWidth = 0;
  bool hasWideGaps = false;  // of two spaces or more, between all of that header's names

  bool operator==(const Dialect&) const = default;
};

struct Reading {
  // What becomes of a row that starts with a label such as Total.
  enum class Totals : std::uint8_t { kNotLookedFor, kSkipped, kInDoubt };

  std::string encoding{};                // that the text was turned from; empty if its bytes are as they were
  std::vector<std::string> envelopes{};  // outermost first
  std::vector<std::string> labels{};     // that the envelopes of the first records have
  std::string format{};
  std::string pattern{};  // of --regex or --log-format, or of the start of an application's records

  std::vector<std::string> names{};  // of the columns, or the fields that the first records have
  std::string header{};              // the line that names the columns
  DecimalMark decimalMark = DecimalMark::kUnsaid;

  // Of a table.
  std::size_t width = 0;  // its usual number of columns; 0 if this is no table
  Dialect dialect{};
  std::size_t mostColumns = 0;  // that a row may fill, as its own header has; 0 for any number
  Totals totals = Totals::kNotLookedFor;
  std::vector<DecimalMark> columnMarks{};   // which overrule `decimalMark`
  std::optional<std::size_t> timeColumn{};  // from 0, where no name says which it is
  bool hasClockColumn = false;              // after that one, which then holds the date
  std::string day{};                        // for rows that hold only the time of day

  bool keepsEnvelopeTime = false;  // the content's clock shows the same as its envelope's, which is in UTC
  bool isByTomcat = false;         // whose W3C log has its own unit of time

  // Of an application's log.
  bool hasLevels = false;               // in most records
  bool hasCapitalLevels = false;        // in most of those
  bool hasYears = true;                 // in its times
  bool startsWithYear = false;          // in dates such as 24/03/01
  std::optional<char> wordDelimiter{};  // where its parts have no blanks between them, but this
  bool isLayoutGiven = false;           // so the pattern takes in all of a time

  bool operator==(const Reading&) const = default;

  [[nodiscard]] bool isTable() const { return width > 0; }
  // "docker, holding access"
  [[nodiscard]] std::string title() const {
    return envelopes.empty() ? format : concat(join(envelopes, ", holding "), ", holding ", format);
  }
};

// A reading, and what else was learnt in making it.
struct Detection {
  enum class Header : std::uint8_t {
    kNoDoubt,
    kTakenUnasked,  // the file shows that it has one, and neither the query nor an option speaks of it
    kCannotTell,    // the table is all text, so its first row was taken as data
  };

  Reading reading;
  std::string evidence{};         // why it is read this way
  std::size_t preambleBytes = 0;  // of the titles and the header
  std::vector<std::string> titles{};
  Header header = Header::kNoDoubt;
  // The sample is a header, or one row that may prove to be one, with nothing under it.
  bool isPremature = false;
  std::vector<std::string> firstRow{};  // of a table's data
};

}  // namespace logmill
