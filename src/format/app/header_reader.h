// Reads the time, level and message of a record from any program, whether it is text, JSON or logfmt. Only the record's
// own text decides, so one log may mix the three.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>

#include "base/arena.h"
#include "base/text/text.h"
#include "format/app/header_scanner.h"
#include "format/app/known_lines.h"
#include "format/app/level_finder.h"
#include "value/level.h"

namespace logmill {

// Each text is padded, and is empty if the record lacks that part.
struct RecordHeader {
  LineKind kind = LineKind::kText;
  std::string_view time = kEmpty;
  // The standard name of the level. An unknown level from a JSON or logfmt field is kept as it was logged.
  std::string_view level = kEmpty;
  std::string_view unknownLevel = kEmpty;  // If there is no level: the word that stands where a level would.
  std::string_view afterHeader = kEmpty;
  bool hasYear = true;
  bool followsWords = false;  // Words come before the time, or before the level if there is no time.
  bool hasObject = false;     // A JSON object follows the time, with only names between them.

  [[nodiscard]] std::string_view message() const {
    const bool isCutFromText = kind == LineKind::kTimed || kind == LineKind::kLevelFirst || kind == LineKind::kDetail;
    return isCutFromText ? withoutLeadingMarks(afterHeader) : afterHeader;
  }
};

// Each thread needs its own reader. Every text that is passed in must be padded.
class HeaderReader {
 public:
  // The arguments are those of HeaderScanner.
  explicit HeaderReader(std::string_view timeLayout = "", LevelContext context = LevelContext::kLineStart);
  ~HeaderReader();

  // `record` holds all of the record's lines. `headerAbove` is the line that a crash takes its time from, or is empty.
  RecordHeader read(std::string_view record, Arena& scratch, std::string_view headerAbove = kEmpty) {
    return visit(record, scratch, headerAbove, [](const RecordHeader& header) { return header; });
  }

  // Passes the result of `read` to `use`. For a loop this is faster, since a cached header then stays in registers.
  template <typename Use>
  auto visit(std::string_view record, Arena& scratch, std::string_view headerAbove, Use use)
      -> std::invoke_result_t<Use, const RecordHeader&> {
    const LineHeader* const known = scanner_.cached(record);
    if (known != nullptr && known->kind == LineKind::kTimed && !known->followsWords) [[likely]]
      return use(partsOf(*known, record));
    return use(complete(known != nullptr ? *known : scanner_.scanAnew(record), record, scratch, headerAbove));
  }

  // A faster form of `read(line).kind`, except that it may return kTimed for any line in which the scanner sees a time.
  LineKind kindOf(std::string_view line) {
    if (line.starts_with('\t')) return LineKind::kText;
    const LineKind kind = scanner_.kindOf(line);
    return kind == LineKind::kTimed ? kind : kindOfOther(kind, line);
  }

  // Whether `line` is the second line of a two-line header that starts with `lineAbove`.
  bool completes(std::string_view lineAbove, std::string_view line);

 private:
  class StructuredReader;

  [[gnu::always_inline]] static RecordHeader partsOf(const LineHeader& header, std::string_view record) {
    return {.kind = header.kind,
            .time = header.time.in(record),
            .level = header.level ? nameOf(*header.level) : kEmpty,
            .unknownLevel = header.unknownLevel.in(record),
            .afterHeader = between(record.data() + header.end, endOf(record)),
            .hasYear = header.hasYear,
            .followsWords = header.followsWords,
            .hasObject = header.objectBegin.has_value()};
  }

  RecordHeader complete(LineHeader header, std::string_view record, Arena& scratch, std::string_view headerAbove);
  void addSecondLine(std::string_view record, RecordHeader& header);
  LineKind kindOfOther(LineKind ofText, std::string_view line);
  std::optional<RecordHeader> readStructured(std::string_view record, Arena& scratch);

  HeaderScanner scanner_;
  std::unique_ptr<StructuredReader> structured_;  // Made when it is first needed.
  Arena scratch_;
};

}  // namespace logmill
