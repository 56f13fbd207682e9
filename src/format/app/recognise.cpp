// Many tables start with a time too, and any text may have a dated line in it. So a line is a record only if words
// follow its time rather than a delimiter, and the lines below it count in full only where records are many. Without
// levels the evidence is weak, and a table that fits every line wins.
#include "format/app/recognise.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "base/text/text.h"
#include "format/app/heading.h"
#include "format/app/record_starts.h"
#include "format/folding.h"
#include "format/schema.h"
#include "functions/levels.h"
#include "value/level.h"
#include "value/time_layout.h"
#include "value/written_time.h"

namespace logmill {
namespace {

// A quick look, so that most other files need no pattern to be compiled.
bool mayHaveTime(std::string_view line) {
  constexpr std::size_t kReach = 160;
  line = line.substr(0, kReach);
  const auto isClockAt = [line](std::size_t at) {
    return (line[at] == ':' || line[at] == '.') && line[at + 3] == line[at] && isDigit(line[at - 1]) &&
           isDigits(line.substr(at + 1, 2));
  };
  for (std::size_t at = 1; at + 3 < line.size(); ++at) {
    if (isClockAt(at)) return true;
  }
  return isDigits(line.substr(line.starts_with('[') ? 1 : 0, 6));
}

// A level counts as the next cell after a tab or a bar, as some loggers put it, but never after a comma. A bar with a
// space only after it is Squid's, and no table's.
bool isFollowedByWords(const Heading& heading) {
  const std::string_view rest = heading.afterTime;
  if (rest.starts_with("| ")) return true;
  const std::string_view solid = rest.substr(std::min(rest.find_first_not_of(' '), rest.size()));
  const bool levelIsNext =
      heading.level && heading.afterLevel.data() - solid.data() < 16 && !heading.afterLevel.starts_with(',');
  if (solid.starts_with('|') || solid.starts_with('\t') || rest.starts_with(", ")) return levelIsNext;
  return !rest.empty() && contains(" ])>:[", rest.substr(0, 1));
}

// What Hadoop and Spark print unless told otherwise: "yy/MM/dd HH:mm:ss LEVEL Class: ".
bool isOfHadoop(const Heading& heading) {
  std::string_view rest = heading.afterTime;
  const bool hasShape =
      heading.time.size() == 17 && heading.time[2] == '/' && heading.time[5] == '/' && consume(rest, " ");
  const std::string_view level = takeUntil(rest, ' ');
  return hasShape && levelOfWord(level) && level.back() <= 'Z' && takeUntil(rest, ' ').ends_with(':');
}

// As in "date time level job".
bool isHeader(std::string_view line) {
  const std::string_view first = line.substr(0, line.find_first_of(" \t|"));
  return std::ranges::any_of(kTimeNames, [first](std::string_view name) { return equalIgnoringCase(name, first); });
}

class Trial {
 public:
  Trial(const Sample& sample, std::string pattern)
      : sample_(sample), fit_{{.format = "app", .pattern = std::move(pattern), .hasLevels = true}} {}

  AppFit run(bool isLayoutGiven = false) && {
    fit_.reading.isLayoutGiven = isLayoutGiven;
    RecordStarts starts(fit_.reading.pattern);
    HeadingReader headings(fit_.reading);
    HeadingReader pastThreads({.hasLevels = true, .hasCapitalLevels = true, .isLayoutGiven = isLayoutGiven});
    for (const std::string_view& line : sample_.lines) {
      // With the line below it, where its level may be.
      const std::string_view record = &line == &sample_.lines.back() ? line : between(line.data(), endOf((&line)[1]));
      if (const RecordStart* start = starts.find(line)) {
        const Heading heading = headings.read(record, *start);
        addRecord(heading);
        // A line such as "[alert] INFO" reads either way, and so shows nothing.
        if (heading.level && pastThreads.read(record, *start).afterLevel.size() == heading.afterLevel.size())
          ++(heading.afterLevel.data()[-1] <= 'Z' ? levelsInCapitals_ : otherLevels_);
      } else if (records_ > 0) {
        ++(isIndented(line) ? indented_ : (line.starts_with("{\"") ? objects_ : others_));
      } else {
        ++fit_.linesAbove;
      }
    }
    score();
    return std::move(fit_);
  }

 private:
  void addRecord(const Heading& heading) {
    if (!isFollowedByWords(heading)) return;
    ++records_;
    levelled_ += heading.level ? 1 : 0;
    const std::optional<WrittenTime> time = readWrittenTime(heading.time);
    withYears_ += (time ? time->year != WrittenTime::kNoYear : heading.time.find(':') > 2) ? 1 : 0;
    ofHadoop_ += isOfHadoop(heading) ? 1 : 0;
    if (records_ == 1 && (heading.afterTime.starts_with('\t') ||
                          (heading.afterTime.starts_with('|') && !heading.afterTime.starts_with("| "))))
      fit_.reading.wordDelimiter = heading.afterTime[0];
    fit_.messages.append(heading.message().substr(0, heading.message().find('\n'))).append("\n");
  }

  void score() {
    fit_.reading.hasLevels = 2 * levelled_ >= records_;
    fit_.reading.hasCapitalLevels = levelsInCapitals_ >= otherLevels_;
    fit_.reading.hasYears = 2 * withYears_ >= records_;
    fit_.reading.startsWithYear = 2 * ofHadoop_ > records_;
    if (records_ == 0 || (records_ + 1 >= sample_.lines.size() && isHeader(sample_.lines.front()))) return;
    const bool areRecordsMany = 4 * records_ >= records_ + others_ + objects_;
    fit_.lines = records_ + indented_;
    if (fit_.reading.hasLevels || areRecordsMany) fit_.lines += (areRecordsMany ? others_ : others_ / 2) + objects_ / 2;
    fit_.sureLines = fit_.reading.hasLevels ? fit_.lines : 0;
  }

  const Sample& sample_;
  AppFit fit_;
  std::size_t records_ = 0;
  std::size_t levelled_ = 0;
  std::size_t levelsInCapitals_ = 0;
  std::size_t otherLevels_ = 0;
  std::size_t withYears_ = 0;
  std::size_t ofHadoop_ = 0;
  // Lines below a record. Those that are JSON may as well be the records of another log.
  std::size_t indented_ = 0;
  std::size_t objects_ = 0;
  std::size_t others_ = 0;
};

}  // namespace

AppFit fitOfApp(const Sample& sample, const FormatOptions& options) {
  constexpr std::size_t kMostWordsBefore = 4;
  if (!options.timeFormat.empty()) {
    AppFit given = Trial(sample, startPatternOf(TimeLayout(options.timeFormat))).run(/*isLayoutGiven=*/true);
    if (given.lines > 0) return given;
  }
  if (countLines<mayHaveTime>(sample) == 0)
    return {{.format = "app", .pattern = datedStartPattern(0), .hasLevels = true}};
  AppFit best = Trial(sample, datedStartPattern(0)).run();
  const auto hasLevel = [](std::string_view line) {
    return findLevel(line, LevelPlace::kFirstWords) ||
           std::ranges::any_of(split(line.substr(0, 200), ' '), [](std::string_view word) {
             return findLevel(word, LevelPlace::kFirstWords).has_value();
           });
  };
  if (2 * best.lines > sample.lines.size() || std::ranges::none_of(sample.lines, hasLevel)) return best;

  // These are times, and start records, only by the levels that follow them.
  for (std::size_t words = 0; words <= kMostWordsBefore; ++words) {
    AppFit other = Trial(sample, words == 0 ? looseStartPattern() : datedStartPattern(words)).run();
    if (words > 0) other.sureLines /= 2;
    if (other.reading.hasLevels && other.lines > best.lines) best = std::move(other);
  }
  return best;
}

}  // namespace logmill
