// A FileFormat holds everything that decides what a file's records and fields are. It is a plain value, made from the
// file's start and the input options. Two files with equal file formats read any line in the same way.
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
  static constexpr char kBlanks = ' ';  // Stands for any run of spaces and tabs.
  static constexpr char kWholeLine = '\n';

  char delimiter = '\t';
  bool quoted = false;
  // With kBlanks: the number of header names that the columns are aligned under, in which case a cell may hold a space.
  // It is 0 if the columns are not aligned.
  std::size_t alignedWidth = 0;
  bool hasWideGaps = false;  // All names in that header are at least two spaces apart.

  bool operator==(const Dialect&) const = default;
};

struct FileFormat {
  // What is done with a row that starts with a label such as Total. An uncertain row is kept, and noted for a warning.
  enum class Totals : std::uint8_t { kNotLookedFor, kSkipped, kInDoubt };

  std::string encoding{};  // The encoding that the text was converted from. Empty if it was not converted.
  std::vector<std::string> envelopes{};  // The envelopes' names, outermost first.
  std::vector<std::string> labels{};     // The names of the labels in the envelopes of the first records.
  std::string format{};
  std::string pattern{};  // The argument of --regex or --log-format.

  std::vector<std::string> names{};  // The names of the columns, or of the fields in the first records.
  std::string header{};              // The line that names the columns.
  DecimalMark decimalMark = DecimalMark::kUnspecified;

  // These members say how times are read.
  std::string timeLayout{};  // The user's own layout, with which an application's records may start.
  std::string zone{};        // The zone that the file shows its times to be in, as Zone::named takes it. May be empty.
  DateOrder dateOrder = DateOrder::kUnknown;
  // The time and level fields, if they were found by their values because no field has a usual name.
  std::optional<Slot> timeSlot{};
  std::optional<Slot> levelSlot{};
  std::vector<Slot> slotsOfTimes{};         // The fields in FormatOptions::rankedNames whose values are written times.
  std::vector<std::string> namesOfTimes{};  // If several fields hold times, the names of the first two.
  // The time field holds only clocks or small numbers. This is set only with FormatOptions::checksDates.
  bool hasUndatedTimes = false;

  // These members are for tables.
  std::size_t width = 0;  // The usual number of columns. 0 if the file is not a table.
  Dialect dialect{};
  std::size_t mostColumns = 0;  // The most cells that a row may fill, going by the file's header. 0 for no limit.
  Totals totals = Totals::kNotLookedFor;
  std::vector<DecimalMark> columnMarks{};  // The decimal mark of each column, which overrules `decimalMark`.
  bool hasClockColumn = false;             // `timeSlot` holds only the date, and the next column holds the time of day.

  // These members are for W3C logs.
  std::string day{};          // The date of rows that hold only the time of day.
  int durationExponent = -3;  // The power of ten that converts time-taken to seconds.

  // The delimiter of an application's log whose parts are separated by a tab or a bar, and not by spaces.
  std::optional<char> wordDelimiter{};

  bool operator==(const FileFormat&) const = default;

  [[nodiscard]] bool isTable() const { return width > 0; }
  // Returns a description for users, such as "docker, holding access".
  [[nodiscard]] std::string title() const {
    return envelopes.empty() ? format : concat(join(envelopes, ", holding "), ", holding ", format);
  }
};

// Returns a hash that is the same for file formats to which a query binds in the same way, and that read a line's time
// and verdict alike. It is in formats.cpp.
std::uint64_t hashOf(const FileFormat& fileFormat);

// The result of detection: a file format, and what else was learned from the sample.
struct Detection {
  enum class Header : std::uint8_t {
    kNoDoubt,
    kDetected,    // The file shows that it has a header, and neither the query nor an option confirms it.
    kCannotTell,  // The table is all text, so its first row was taken as data.
  };

  FileFormat fileFormat;
  std::string evidence{};         // Why this format was chosen, in words for the user.
  std::size_t preambleBytes = 0;  // The size of the titles and the header.
  std::vector<std::string> titles{};
  Header header = Header::kNoDoubt;
  // The sample is only a header, or only one row that may prove to be a header.
  bool isPremature = false;
  std::vector<std::string> firstRow{};  // The cells of a table's first row of data.
  bool isOneDocument = false;           // The sample is one JSON object that holds an array of objects or arrays.
  bool fitsNoPattern = false;           // The sample fits none of the patterns given by --regex or --log-format.
  bool fitsNoLine = false;              // The format was given, and no line of the sample fits it.
  // For multiline records: a regular expression for the start of a line that surely begins a record, if one is known.
  std::optional<std::string> recordStart{};
};

}  // namespace logmill
