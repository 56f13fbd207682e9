// Whether a sample is an application's log. Many tables start with a time too, and any text may have a dated line in
// it. So a record counts for more the more of a header it has, and the lines below it count in full only where records
// are many.
#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/text/text.h"
#include "format/app/app.h"
#include "format/app/header_reader.h"
#include "format/app/prose.h"
#include "format/delimited/header.h"
#include "format/multiline.h"
#include "format/schema.h"
#include "format/structured/logfmt.h"
#include "format/structured/pairs.h"
#include "pattern/regex.h"
#include "value/level.h"
#include "value/written_time.h"

namespace logmill {
namespace {

struct SampledRecord {
  std::string_view line;
  RecordHeader header;

  [[nodiscard]] bool isTimed() const { return header.kind == LineKind::kTimed; }
  // The header was found in the line itself, and not in a copy without its colours.
  [[nodiscard]] bool isInLine() const { return endOf(header.afterHeader) == endOf(line); }
  [[nodiscard]] std::string_view beforeTime() const {
    return isInLine() ? between(line.data(), header.time.data()) : "";
  }
  [[nodiscard]] std::string_view afterTime() const { return between(endOf(header.time), endOf(header.afterHeader)); }
};

// A level counts as the next cell after a tab or a bar, as some loggers put it, but never after a comma. A bar with a
// space only after it is Squid's, and no table's.
std::size_t weightOfTimed(const SampledRecord& record, bool isBelowNames) {
  const RecordHeader& header = record.header;
  const std::string_view rest = record.afterTime();
  const std::string_view solid = rest.substr(std::min(rest.find_first_not_of(' '), rest.size()));
  const bool hasLevel = !header.level.empty();
  const bool isLevelNext =
      hasLevel && header.afterHeader.data() - solid.data() < 16 && !header.afterHeader.starts_with(',');
  const bool isBracketed = record.beforeTime() == "[";
  const bool hasCellAfter = !isBracketed && !header.hasObject && !rest.starts_with("| ") &&
                            (solid.starts_with('|') || solid.starts_with('\t') || rest.starts_with(", "));
  const bool hasCellBefore = header.followsWords && record.beforeTime().find_first_of(",;\t") != kNotFound;
  if (!rest.empty() && !hasCellAfter && !isAmong(rest[0], " ])>:[-|") && !isBracketed && !header.hasObject) return 0;
  const bool hasComma = rest.starts_with(", ") || record.beforeTime().find_first_of(",;") != kNotFound;
  if (hasCellBefore || (hasCellAfter && !isLevelNext))
    return hasLevel || !(hasComma || isBelowNames) ? Evidence::kPossible : 0;
  // With words before the time, an envelope that takes those off is the better reading.
  if (hasLevel) return Evidence::kSure - (header.followsWords ? 1 : 0);
  // Numbers of ten digits, and clocks with no date, start the rows of many tables.
  const std::optional<WrittenTime> time = readWrittenTime(header.time);
  const bool isBareNumber = !time && !isBracketed && !rest.starts_with(':') && !contains(header.time, ".");
  if (header.followsWords || isBareNumber) return Evidence::kFaint;
  // No table puts its cells in brackets, or ends them with a colon.
  const bool isSetOff = (isBracketed || rest.starts_with(": ")) && !header.message().empty();
  return isSetOff || header.hasObject || startsWithPair(header.message()) ? Evidence::kLikely : Evidence::kPossible;
}

std::size_t weightOfUntimed(const SampledRecord& record, bool isBelowNames) {
  const std::string_view rest = record.header.afterHeader;
  if (rest.starts_with(',')) return 0;
  if (record.header.followsWords) return isBelowNames ? 0 : Evidence::kPossible;
  return record.line.find_first_of("\t|") < 12 ? Evidence::kPossible : Evidence::kLikely;
}

std::size_t weightOf(const SampledRecord& record, bool isBelowNames) {
  switch (record.header.kind) {
    case LineKind::kTimed:
      return weightOfTimed(record, isBelowNames);
    case LineKind::kLevelFirst:
      return weightOfUntimed(record, isBelowNames);
    case LineKind::kMarked:
    case LineKind::kSecondHalf:
      return Evidence::kSure;
    default:
      return Evidence::kPossible;
  }
}

// What Hadoop and Spark print unless told otherwise: "yy/MM/dd HH:mm:ss LEVEL Class: ".
bool isOfHadoop(const SampledRecord& record) {
  const std::string_view time = record.header.time;
  std::string_view rest = record.isTimed() ? record.afterTime() : "";
  const bool hasShape = time.size() == 17 && time[2] == '/' && time[5] == '/' && consume(rest, " ");
  const std::string_view level = takeUntil(rest, ' ');
  return hasShape && levelOfWord(level) && isCapital(level.back()) && takeUntil(rest, ' ').ends_with(':');
}

// As in "date time level job". One name cannot stand for a date and a clock that only a space sets off from the next
// cell.
bool namesColumns(std::string_view line, const SampledRecord& below) {
  std::string words(line);
  std::ranges::replace_if(
      words, [](char c) { return c == '\t' || c == '|'; }, ' ');
  const auto isOfTime = [](std::string_view word) {
    return std::ranges::any_of(kTimeNames, [word](std::string_view name) { return equalIgnoringCase(name, word); });
  };
  const std::string_view after = below.isTimed() ? below.afterTime() : "";
  const bool isTwoCells =
      contains(below.header.time, " ") && after.size() > 1 && after[0] == ' ' && !isAmong(after[1], " |");
  return std::ranges::none_of(line, isDigit) &&
         std::ranges::count_if(split(words, ' '), isOfTime) >= (isTwoCells ? 2 : 1);
}

// A regular expression for the lines that start as this one does, in any month and with any digits.
std::string patternLike(std::string_view start) {
  constexpr std::string_view kMonths = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec";
  constexpr std::string_view kWeekdays = "Mon|Tue|Wed|Thu|Fri|Sat|Sun";
  constexpr std::size_t kEpochDigits = 10;
  std::string pattern;
  while (!start.empty()) {
    const char first = start[0];
    const auto isAlike = [first](char c) {
      return isDigit(first) ? isDigit(c) : (isLetter(first) ? isLetter(c) : c == first);
    };
    const std::string_view run = between(start.data(), std::find_if_not(start.data(), endOf(start), isAlike));
    start.remove_prefix(run.size());
    if (isDigit(first)) {
      pattern += run.size() <= 2 ? R"(\d\d?)"
                                 : (run.size() < kEpochDigits ? concat(R"(\d{)", run.size(), "}")
                                                              : concat(first, R"(\d{)", run.size() - 1, "}"));
    } else if (isLetter(first) && run.size() == 3 && (contains(kMonths, run) || contains(kWeekdays, run))) {
      pattern += concat("(?:", contains(kMonths, run) ? kMonths : kWeekdays, ")");
    } else {
      pattern += first == ' ' ? " +" : literalPattern(run);
    }
  }
  return pattern;
}

class AppSample {
 public:
  AppSample(const Sample& sample, const FormatOptions& options) : sample_(sample) {
    HeaderReader headers(options.timeFormat);
    for (const std::string_view line : sample.lines) add({line, headers.read(line, scratch_)});
  }

  [[nodiscard]] Probe fit() const {
    const std::size_t total = sample_.lines.size();
    const std::size_t count = records_.size();
    if (count == structured_ || (count + 1 >= total && linesAbove_ == 1 && namesColumns(sample_.lines[0], records_[0])))
      return {};
    // A column of times is a table, and one title with a date makes no log.
    const bool areTimesAlone = 2 * alone_ > count;
    if (areTimesAlone && (others_ + indented_ == 0 || (count == 1 && !contains(records_[0].header.time, "."))))
      return {};
    // Prose and tables have words such as WARNING: too.
    const bool hasTimes = 2 * timed_ >= count;
    const bool hasLevels = 2 * levelled_ >= count;
    const bool areLong = areTimesAlone || marked_ > 0;
    const bool areMany = areLong || hasTimes ? (areLong ? 15 : 3) * count >= others_ : count >= others_ + linesAbove_;
    if (!hasTimes && (!areMany || hasRivalRows())) return {};

    // Where few lines have a level, those that have one before a far time may be rows of a table.
    const std::size_t weight = weight_ - (hasLevels ? 0 : weightOfFarLevels_);
    const std::size_t usual = weight / count;
    const std::size_t others = areMany ? others_ : (hasLevels ? others_ / 2 : 0);
    const std::size_t ofOther =
        areTimesAlone ? (count > 1 ? Evidence::kLikely : Evidence::kPossible) : std::min(usual, Evidence::kPossible);
    return Probe{count + indented_ + others,
                 weight + (indented_ - frames_) * usual + frames_ * std::max(usual, Evidence::kSure) + others * ofOther}
        .ifCommonIn(sample_);
  }

  // What the reading takes from the sample.
  void complete(Detection& detection) const {
    FileFormat& fileFormat = detection.fileFormat;
    if (2 * static_cast<std::size_t>(std::ranges::count_if(records_, isOfHadoop)) > records_.size())
      fileFormat.dateOrder = DateOrder::kYearFirst;
    const std::string_view after = !records_.empty() && records_[0].isTimed() ? records_[0].afterTime() : "";
    if (after.starts_with('\t') || (after.starts_with('|') && !after.starts_with("| ")))
      fileFormat.wordDelimiter = after[0];
    std::vector<std::string_view> lines(records_.size());
    std::ranges::transform(records_, lines.begin(), &SampledRecord::line);
    fileFormat.names = usualPairNamesIn(lines);
    detection.recordStart = recordStart();
    takeTitles(detection);
  }

 private:
  void add(const SampledRecord& record) {
    const LineKind kind = record.header.kind;
    if (kind == LineKind::kText) {
      isBelowNames_ |= !hasSeenHeader_ && !isIndented(record.line) && record.line.find_first_of("\t|") != kNotFound;
      textLines_.push_back(record.line);
      frames_ += hasSeenHeader_ && isStackFrame(record.line) ? 1 : 0;
      ++(!hasSeenHeader_ ? linesAbove_ : (isIndented(record.line) ? indented_ : others_));
      return;
    }
    hasSeenHeader_ = true;
    const std::size_t weight = weightOf(record, isBelowNames_);
    if (weight == 0) return;
    records_.push_back(record);
    weight_ += weight;
    if (record.isTimed() && record.header.followsWords && weight > Evidence::kPossible)
      weightOfFarLevels_ += weight - Evidence::kFaint;
    timed_ += record.header.time.empty() ? 0 : 1;
    levelled_ += record.header.level.empty() ? 0 : 1;
    marked_ += kind == LineKind::kMarked || kind == LineKind::kSecondHalf ? 1 : 0;
    structured_ += kind == LineKind::kStructured || kind == LineKind::kCutOff ? 1 : 0;
    alone_ += record.isTimed() && record.header.level.empty() && record.header.message().empty() &&
                      (!record.header.followsWords || trim(record.beforeTime()).ends_with(':'))
                  ? 1
                  : 0;
  }

  // In a table of states, only some of the words are those of levels.
  [[nodiscard]] bool hasRivalRows() const {
    return std::ranges::any_of(textLines_,
                               [this](std::string_view line) { return areLikeRows(records_[0].line, line); });
  }

  // A few lines above the first header are a title, unless they are the end of a stack trace.
  void takeTitles(Detection& detection) const {
    const auto isOfTrace = [](std::string_view line) {
      return line.starts_with('\t') ||
             (isIndented(line) && trim(line).size() > 2 && isLetter(trim(line)[0]) && isLetter(trim(line)[1]));
    };
    const std::span banner = std::span(sample_.lines).first(linesAbove_);
    if (banner.empty() || banner.size() > kMostTitles || records_.empty() || std::ranges::any_of(banner, isOfTrace))
      return;
    detection.titles.assign(banner.begin(), banner.end());
    detection.preambleBytes = sample_.text.find('\n', between(sample_.text.data(), endOf(banner.back())).size()) + 1;
  }

  // Lines that start as the sample's timed records do. In PostgreSQL's log, a line of details starts so too.
  [[nodiscard]] std::optional<std::string> recordStart() const {
    constexpr std::size_t kMostChoices = 12;
    std::set<std::string> choices;
    for (const SampledRecord& record : records_) {
      if (!record.isTimed() || !record.isInLine() || isIndented(record.line) || choices.size() == kMostChoices)
        continue;
      const bool needsLevel = record.header.followsWords || !contains(record.header.time, ":");
      std::string_view start =
          between(record.line.data(), needsLevel ? record.header.afterHeader.data() : endOf(record.header.time));
      if (!needsLevel)
        start = start.substr(0, start.find_first_not_of("0123456789:", start.find(':', record.beforeTime().size())));
      if (std::ranges::all_of(start, isAscii)) choices.insert(patternLike(start));
    }
    if (choices.empty()) return std::nullopt;
    const bool isOfPostgres = contains(sample_.text, "LOG:  ") || contains(sample_.text, "ERROR:  ");
    return concat("(?:", join(std::vector(choices.begin(), choices.end()), "|"), ")",
                  isOfPostgres ? R"([^\n]*(?:LOG|WARNING|ERROR|FATAL):  )" : "");
  }

  const Sample& sample_;
  Arena scratch_;
  std::vector<SampledRecord> records_;
  std::size_t weight_ = 0;
  std::size_t weightOfFarLevels_ = 0;  // what it owes to levels in lines whose time follows words
  // How many of the records are of each kind.
  std::size_t timed_ = 0;
  std::size_t levelled_ = 0;
  std::size_t marked_ = 0;
  std::size_t structured_ = 0;
  std::size_t alone_ = 0;  // a time, and no more
  bool hasSeenHeader_ = false;
  bool isBelowNames_ = false;  // a line above the first header has cells, as a table's header has
  // Lines with no header.
  std::size_t linesAbove_ = 0;
  std::size_t indented_ = 0;
  std::size_t frames_ = 0;  // among those, of a stack trace
  std::size_t others_ = 0;
  std::vector<std::string_view> textLines_;
};

}  // namespace

Probe probeApp(const Sample& sample, const FormatOptions& options) {
  const auto seen = std::make_shared<AppSample>(sample, options);
  Probe probe = options.saysTable() ? Probe() : seen->fit();
  probe.complete = [seen](Detection& detection) { seen->complete(detection); };
  return probe;
}

}  // namespace logmill
