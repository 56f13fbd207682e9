// The time, level and message of a record from any program, whether it is text, JSON or logfmt. Only the record's own
// text decides, so one log may mix the three.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/arena.h"
#include "base/text/text.h"
#include "format/app/header_scanner.h"
#include "format/app/known_lines.h"
#include "format/app/level_finder.h"
#include "value/level.h"

namespace logmill {

// Each text has its padding, and is empty if the record has none.
struct RecordHeader {
  LineKind kind = LineKind::kText;
  std::string_view time = kEmpty;
  std::string_view level = kEmpty;         // by our name for it, or as logged if a field holds it and it is not known
  std::string_view unknownLevel = kEmpty;  // where there is none: a word of the text that stands in a level's place
  std::string_view afterHeader = kEmpty;
  bool hasYear = true;
  bool followsWords = false;  // its time does, or its level if it has no time
  bool hasObject = false;     // of JSON, with only names between it and the time

  [[nodiscard]] std::string_view message() const {
    const bool isCutFromText = kind == LineKind::kTimed || kind == LineKind::kLevelFirst || kind == LineKind::kDetail;
    return isCutFromText ? withoutLeadingMarks(afterHeader) : afterHeader;
  }
};

// One for each thread. Every text that it is given has its padding.
class HeaderReader {
 public:
  // These are as HeaderScanner takes them.
  explicit HeaderReader(std::string_view timeLayout = "", LevelPlace place = LevelPlace::kLineStart);
  ~HeaderReader();

  // `record` is all of its lines. `headerAbove` is the line that a crash takes its time from, or is empty.
  RecordHeader read(std::string_view record, Arena& scratch, std::string_view headerAbove = kEmpty) {
    const LineHeader header = scanner_.scan(record);
    const bool isComplete = header.kind == LineKind::kTimed && header.level && !header.followsWords;
    return isComplete ? partsOf(header, record) : complete(header, record, scratch, headerAbove);
  }

  // The same as `read(line).kind`, and faster. But any line that shows a time as text does may be called kTimed.
  LineKind kindOf(std::string_view line) {
    if (line.starts_with('\t')) return LineKind::kText;
    const LineKind kind = scanner_.kindOf(line);
    return kind == LineKind::kTimed ? kind : kindOfOther(kind, line);
  }

  // Whether the line is the second of a header that has two. `lineAbove` is the first.
  bool completes(std::string_view lineAbove, std::string_view line);

 private:
  class Members;

  static RecordHeader partsOf(const LineHeader& header, std::string_view record) {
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
  std::unique_ptr<Members> members_;  // made when it is first needed
  Arena scratch_;
};

}  // namespace logmill
