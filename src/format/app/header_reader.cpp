#include "format/app/header_reader.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/rows.h"
#include "format/envelope/envelope.h"
#include "format/multiline.h"
#include "format/structured/collectors.h"
#include "format/structured/common_fields.h"
#include "format/structured/json.h"
#include "format/structured/logfmt.h"
#include "value/level.h"

namespace logmill {
namespace {

// Returns the line without colour codes or no-break spaces, which may hide its time or level, or nullopt if it has
// neither. A log whose first lines had no colours may use them for rarer levels, and text that was pasted from a web
// page has no-break spaces.
std::optional<std::string_view> plainFormOf(std::string_view line, Arena& scratch) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  const std::string_view start = line.substr(0, 256);
  if (contains(start, "\x1b[")) return withoutColours(line, scratch);
  if (!contains(start, kNoBreakSpace)) return std::nullopt;
  std::string plain;
  for (std::string_view rest = line; !rest.empty();) {
    if (!consume(rest, kNoBreakSpace)) {
      plain += rest.front();
      rest.remove_prefix(1);
    } else if (!rest.starts_with(' ')) {
      plain += ' ';
    }
  }
  return scratch.copy(plain);
}

// Whether the text after a time suggests that the level is on the next line. That is so if the text is empty, or names
// only a class and a method, as java.util.logging writes it.
bool leavesLevelToNextLine(std::string_view afterTime) {
  std::string_view rest = trim(withoutLeadingMarks(afterTime));
  if (rest.empty()) return true;
  const std::string_view source = takeUntil(rest, ' ');
  const bool isClass = contains(source, ".") || (isCapital(source[0]) && afterTime.data()[-1] == 'M');
  const auto isInName = [](char c) { return isAlphanumeric(c) || isAmong(c, "._$<>-/"); };
  return isClass && std::ranges::all_of(source, isInName) && std::ranges::all_of(rest, isInName);
}

}  // namespace

// Reads the time, level and message from a JSON object or from logfmt pairs, by the names that mean them in any log.
class HeaderReader::StructuredReader {
 public:
  StructuredReader() : levels_(levelFieldsOfAnyLog()), values_(2 + levels_.slots.size()), collector_(captures()) {}

  // Returns nullopt if the line does not parse.
  std::optional<RecordHeader> read(std::string_view line, Arena& scratch) {
    collector_.startRecord(0);
    if (line.starts_with('{') ? json_.read(line, collector_, scratch) : logfmt_.read(line, collector_, scratch))
      return std::nullopt;
    levelValues_.clear();
    for (std::size_t i = 2; i < values_.size(); ++i) levelValues_.push_back(values_[i][0]);
    return RecordHeader{.kind = LineKind::kStructured,
                        .time = values_[0][0],
                        .level = chooseLevel(levelValues_, levels_.sources),
                        .afterHeader = values_[1][0]};
  }

 private:
  std::vector<Capture> captures() {
    std::vector<Capture> all = {{timeSlotOfAnyLog(), values_.data(), &isNamed_},
                                {messageSlotOfAnyLog(), &values_[1], &isNamed_}};
    for (const Slot& slot : levels_.slots) all.push_back({slot, &values_[all.size()], &isNamed_});
    return all;
  }

  LevelFields levels_;
  std::vector<Texts> values_;
  bool isNamed_ = false;
  FieldCollector collector_;
  std::vector<std::string_view> levelValues_;
  JsonSyntax json_;
  LogfmtSyntax logfmt_;
};

HeaderReader::HeaderReader(std::string_view timeLayout, LevelContext context) : scanner_(timeLayout, context) {}

HeaderReader::~HeaderReader() = default;

// An object or a line of pairs with no time, level or message is not a record, but data that a message quotes.
std::optional<RecordHeader> HeaderReader::readStructured(std::string_view record, Arena& scratch) {
  const bool isJson = record.starts_with('{') && isJsonLine(firstLineOf(record));
  if (!isJson && !startsWithPair(record)) return std::nullopt;
  const std::string_view line = firstLineOf(record);
  if (!isJson && std::ranges::count(line, '=') < 2) return std::nullopt;
  if (!structured_) structured_ = std::make_unique<StructuredReader>();
  std::optional<RecordHeader> header = structured_->read(line, scratch);
  if (!header) {
    const bool wasRecord = isJson && (contains(line, "\"level\"") || contains(line, "\"severity\""));
    return wasRecord ? std::optional(RecordHeader{.kind = LineKind::kCutOff}) : std::nullopt;
  }
  if (header->time.empty() && header->level.empty() && header->afterHeader.empty()) return std::nullopt;
  if (line.size() < record.size())
    header->afterHeader = scratch.copy(concat(header->afterHeader, record.substr(line.size())));
  return header;
}

RecordHeader HeaderReader::complete(LineHeader header, std::string_view record, Arena& scratch,
                                    std::string_view headerAbove) {
  if (!header.level) {
    if (const std::optional<std::string_view> plain = plainFormOf(record, scratch))
      header = scanner_.scan(record = *plain);
  }
  if (header.known == nullptr && (header.time.empty() || header.followsWords)) {
    if (const std::optional<RecordHeader> structured = readStructured(record, scratch)) return *structured;
  }
  RecordHeader parts = partsOf(header, record);
  if (header.kind == LineKind::kCrash && !headerAbove.empty()) {
    const RecordHeader above = read(headerAbove, scratch);
    parts.time = above.time;
    parts.hasYear = above.hasYear;
  }
  if (header.known != nullptr && !header.known->timeLabel.empty()) {
    const std::size_t label = record.find(concat("\n", header.known->timeLabel));
    const std::string_view rest =
        label == kNotFound ? kEmpty : record.substr(label + 1 + header.known->timeLabel.size());
    parts.time = rest.substr(0, rest.find_first_of(";\n"));
    parts.hasYear = true;
  }
  if (header.level || header.kind == LineKind::kText) return parts;
  if (const std::optional<RecordHeader> object =
          header.objectBegin ? readStructured(record.substr(*header.objectBegin), scratch) : std::nullopt)
    parts.level = object->level;
  if (header.kind == LineKind::kTimed && parts.level.empty()) addSecondLine(record, parts);
  return parts;
}

void HeaderReader::addSecondLine(std::string_view record, RecordHeader& header) {
  std::string_view below = record;
  const std::string_view first = takeUntil(below, '\n');
  if (below.empty() || header.afterHeader.data() > endOf(first) ||
      !leavesLevelToNextLine(between(header.afterHeader.data(), endOf(first))))
    return;
  if (const LineHeader second = scanner_.scan(below); second.kind == LineKind::kLevelFirst) {
    header.level = nameOf(*second.level);
    header.afterHeader = below.substr(second.end);
  } else {
    header.unknownLevel = second.unknownLevel.in(below);
  }
}

LineKind HeaderReader::kindOfOther(LineKind ofText, std::string_view line) {
  if (isIndented(line) || (ofText != LineKind::kText && ofText != LineKind::kLevelFirst)) return ofText;
  const auto mayHideHeader = [](char c) { return isAmong(c, "={\x1b\xa0"); };
  if (std::ranges::none_of(firstLineOf(line), mayHideHeader)) return ofText;
  scratch_.clear();
  return complete(scanner_.scan(line), line, scratch_, kEmpty).kind;
}

bool HeaderReader::completes(std::string_view lineAbove, std::string_view line) {
  if (kindOf(lineAbove) != LineKind::kTimed) return false;
  const LineKind kind = kindOf(line);
  scratch_.clear();
  const RecordHeader above = read(lineAbove, scratch_);
  if (above.kind != LineKind::kTimed || scanner_.scan(line).followsWords) return false;
  if (kind == LineKind::kSecondHalf) return above.message().empty();
  // JavaScript's basic exception is called Error, and its trace follows the record that reports it.
  if (!above.level.empty()) return line.starts_with("Error: ") && levelOf(above.level) >= Level::kWarn;
  return leavesLevelToNextLine(above.afterHeader);
}

}  // namespace logmill
