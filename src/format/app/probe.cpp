// Decides whether a sample is an application's log. Many tables start with a time too, and any text may have a dated
// line in it. So the more complete a record's header is, the more the record counts, and the lines without a header
// count in full only if there are enough records.
#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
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
  // Whether the header was found in the line itself, and not in a copy without colour codes.
  [[nodiscard]] bool isInLine() const { return endOf(header.afterHeader) == endOf(line); }
  [[nodiscard]] std::string_view beforeTime() const {
    return isInLine() ? between(line.data(), header.time.data()) : "";
  }
  [[nodiscard]] std::string_view afterTime() const { return between(endOf(header.time), endOf(header.afterHeader)); }
};

// Returns the evidence that a line with a time is an application's record and not a row of a table. It is 0 if only a
// table would have the line. `isBelowNames` says that a line above may be a table's header.
std::size_t weightOfTimed(const SampledRecord& record, bool isBelowNames) {
  const RecordHeader& header = record.header;
  const std::string_view rest = record.afterTime();
  const std::string_view afterSpaces = rest.substr(std::min(rest.find_first_not_of(' '), rest.size()));
  const bool hasLevel = !header.level.empty();
  // Some loggers put the level in the cell after the time. If a comma follows that cell, the line is more likely CSV.
  const bool isLevelNext =
      hasLevel && header.afterHeader.data() - afterSpaces.data() < 16 && !header.afterHeader.starts_with(',');
  const bool isBracketed = record.beforeTime() == "[";
  // A bar with a space only after it is Squid's, and is not a table's delimiter.
  const bool hasCellAfter = !isBracketed && !header.hasObject && !rest.starts_with("| ") &&
                            (afterSpaces.starts_with('|') || afterSpaces.starts_with('\t') || rest.starts_with(", "));
  const bool hasCellBefore = header.followsWords && record.beforeTime().find_first_of(",;\t") != kNotFound;
  // No logger puts any other byte directly after its time.
  if (!rest.empty() && !hasCellAfter && !isAmong(rest[0], " ])>:[-|") && !isBracketed && !header.hasObject) return 0;
  const bool hasComma = rest.starts_with(", ") || record.beforeTime().find_first_of(",;") != kNotFound;
  // The time is one of several cells, so the line is at best as likely to be a record as a row.
  if (hasCellBefore || (hasCellAfter && !isLevelNext))
    return hasLevel || !(hasComma || isBelowNames) ? Evidence::kPossible : 0;
  // If words come before the time, an envelope that removes those words should win, so the line scores one less.
  if (hasLevel) return Evidence::kSure - (header.followsWords ? 1 : 0);
  // Ten-digit numbers, and times of day with no date, start the rows of many tables.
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

// Recognises the default layout of Hadoop and Spark: "yy/MM/dd HH:mm:ss LEVEL Class: ".
bool isOfHadoop(const SampledRecord& record) {
  const std::string_view time = record.header.time;
  std::string_view rest = record.isTimed() ? record.afterTime() : "";
  const bool hasLayout = time.size() == 17 && time[2] == '/' && time[5] == '/' && consume(rest, " ");
  const std::string_view level = takeUntil(rest, ' ');
  return hasLayout && levelOfWord(level) && isCapital(level.back()) && takeUntil(rest, ' ').ends_with(':');
}

// Whether the line is a table's header, such as "date time level job". If the time in the row below has a space in it,
// and only a space after it, it is two cells and needs two names.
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

// Returns a regular expression for the lines that start like `start`, with any month, weekday and digits.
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

  // Scores the sample. It first rules out the samples that are better read as something else. The confidence is then
  // the weight of the records, plus a share for each line that would continue one of them.
  [[nodiscard]] Probe fit() const {
    const std::size_t total = sample_.lines.size();
    const std::size_t count = records_.size();
    // A sample of only JSON or logfmt, and a table under its header, are left to their own formats.
    if (count == structured_ || (count + 1 >= total && linesAbove_ == 1 && namesColumns(sample_.lines[0], records_[0])))
      return {};
    // A column of times is a table, and one title with a date is not a log.
    const bool areTimesAlone = 2 * timeOnly_ > count;
    if (areTimesAlone && (unindented_ + indented_ == 0 || (count == 1 && !contains(records_[0].header.time, "."))))
      return {};
    // Prose and tables have words such as WARNING: too, so records without times must be at least half of the
    // unindented lines. A record with a time may have 3 such lines below it, or 15 if records are expected to be long.
    const bool hasTimes = 2 * timed_ >= count;
    const bool hasLevels = 2 * withLevel_ >= count;
    const bool areRecordsLong = areTimesAlone || marked_ > 0;
    const bool hasEnoughRecords = areRecordsLong || hasTimes ? (areRecordsLong ? 15 : 3) * count >= unindented_
                                                             : count >= unindented_ + linesAbove_;
    if (!hasTimes && (!hasEnoughRecords || looksLikeStatusTable())) return {};

    // If few lines have a level, a line with a level and with words before its time may be a row of a table.
    const std::size_t weight = weight_ - (hasLevels ? 0 : prefixedTimeBonus_);
    // An indented line counts as much as an average record, and a stack frame at least as much as a sure one.
    const std::size_t average = weight / count;
    const std::size_t unindented = hasEnoughRecords ? unindented_ : (hasLevels ? unindented_ / 2 : 0);
    const std::size_t weightOfUnindented =
        areTimesAlone ? (count > 1 ? Evidence::kLikely : Evidence::kPossible) : std::min(average, Evidence::kPossible);
    return Probe{count + indented_ + unindented, weight + (indented_ - stackFrames_) * average +
                                                     stackFrames_ * std::max(average, Evidence::kSure) +
                                                     unindented * weightOfUnindented}
        .ifCommonIn(sample_);
  }

  // Fills in the parts of the detection that come from the sample.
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
      stackFrames_ += hasSeenHeader_ && isStackFrame(record.line) ? 1 : 0;
      ++(!hasSeenHeader_ ? linesAbove_ : (isIndented(record.line) ? indented_ : unindented_));
      return;
    }
    hasSeenHeader_ = true;
    const std::size_t weight = weightOf(record, isBelowNames_);
    if (weight == 0) return;
    records_.push_back(record);
    weight_ += weight;
    if (record.isTimed() && record.header.followsWords && weight > Evidence::kPossible)
      prefixedTimeBonus_ += weight - Evidence::kFaint;
    timed_ += record.header.time.empty() ? 0 : 1;
    withLevel_ += record.header.level.empty() ? 0 : 1;
    marked_ += kind == LineKind::kMarked || kind == LineKind::kSecondHalf ? 1 : 0;
    structured_ += kind == LineKind::kStructured || kind == LineKind::kCutOff ? 1 : 0;
    const bool hasOnlyTime = record.isTimed() && record.header.level.empty() && record.header.message().empty();
    if (hasOnlyTime && (!record.header.followsWords || trim(record.beforeTime()).ends_with(':'))) ++timeOnly_;
  }

  // A table of states has rows such as "WARNING web1" and "OK web3", of which only some start with a level.
  [[nodiscard]] bool looksLikeStatusTable() const {
    return std::ranges::any_of(textLines_,
                               [this](std::string_view line) { return areSimilarRows(records_[0].line, line); });
  }

  // A few lines above the first header are titles, unless they are the end of a stack trace.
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

  // Returns a regular expression for the lines that start as the sample's timed records do. PostgreSQL's detail lines
  // start in the same way, so for its logs the expression also requires a level.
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
  // The part of `weight_` that records with words before their time owe to their level.
  std::size_t prefixedTimeBonus_ = 0;
  // The numbers of records of each kind.
  std::size_t timed_ = 0;
  std::size_t withLevel_ = 0;
  std::size_t marked_ = 0;
  std::size_t structured_ = 0;
  std::size_t timeOnly_ = 0;  // Records with a time and nothing else.
  bool hasSeenHeader_ = false;
  bool isBelowNames_ = false;  // A line above the first header has cells, as a table's header does.
  // The numbers of lines with no header: above the first record, and indented or not below it.
  std::size_t linesAbove_ = 0;
  std::size_t indented_ = 0;
  std::size_t stackFrames_ = 0;  // The indented lines that are stack frames.
  std::size_t unindented_ = 0;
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
