// How a file is read: all that decides what its records and fields are. It is a plain value, made from the file's
// start and the input options. Two files with equal readings read any line alike.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text/text.h"
#include "format/parser.h"
#include "value/number.h"
#include "value/written_time.h"

namespace logmill {

// How a line of a table is cut into cells.
struct Dialect {
  static constexpr char kBlanks = ' ';  // runs of them
  static constexpr char kWholeLine = '\n';

  char delimiter = '\t';
  bool quoted = false;
  // Between blanks: columns are lined up under a header of so many, so a cell may hold a space. Otherwise 0.
  std::size_t alignedWidth = 0;
  bool hasWideGaps = false;  // of two spaces or more, between all of that header's names

  bool operator==(const Dialect&) const = default;
};

struct FileFormat {
  // What becomes of a row that starts with a label such as Total.
  enum class Totals : std::uint8_t { kNotLookedFor, kSkipped, kInDoubt };

  std::string encoding{};                // that the text was turned from; empty if its bytes are as they were
  std::vector<std::string> envelopes{};  // outermost first
  std::vector<std::string> labels{};     // that the envelopes of the first records have
  std::string format{};
  std::string pattern{};  // of --regex or --log-format

  std::vector<std::string> names{};  // of the columns, or the fields that the first records have
  std::string header{};              // the line that names the columns
  DecimalMark decimalMark = DecimalMark::kUnsaid;

  // Of times.
  std::string timeLayout{};  // the user's own, with which an application's records may start
  std::string zone{};        // that the file shows its times to be in, as Zone::named takes it; or empty
  DateOrder dateOrder = DateOrder::kUnknown;
  // Where no usual name says which fields these are, and their values do.
  std::optional<Slot> timeSlot{};
  std::optional<Slot> levelSlot{};

  // Of a table.
  std::size_t width = 0;  // its usual number of columns; 0 if this is no table
  Dialect dialect{};
  std::size_t mostColumns = 0;  // that a row may fill, as its own header has; 0 for any number
  Totals totals = Totals::kNotLookedFor;
  std::vector<DecimalMark> columnMarks{};  // which overrule `decimalMark`
  bool hasClockColumn = false;             // after that of `timeSlot`, which then holds the date

  // Of a W3C log.
  std::string day{};          // for rows that hold only the time of day
  int durationExponent = -3;  // the power of ten that makes its time-taken seconds

  // Of an application's log whose parts have no blanks between them, but this.
  std::optional<char> wordDelimiter{};

  bool operator==(const FileFormat&) const = default;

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

  FileFormat fileFormat;
  std::string evidence{};         // why it is read this way
  std::size_t preambleBytes = 0;  // of the titles and the header
  std::vector<std::string> titles{};
  Header header = Header::kNoDoubt;
  // The sample is a header, or one row that may prove to be one, with nothing under it.
  bool isPremature = false;
  std::vector<std::string> firstRow{};  // of a table's data
  bool isOneDocument = false;           // the sample is one JSON object, with an array of objects or arrays in it
  bool fitsNoPattern = false;           // of those that --regex or --log-format gave
  // Where records span lines: a regular expression for the starts of lines that surely begin one, if there is one.
  std::optional<std::string> recordStart{};
};

}  // namespace logmill
