#include "query/syntax/comparison_builder.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "format/delimited/columns.h"
#include "format/field.h"
#include "functions/catalog.h"
#include "functions/mask.h"
#include "functions/times.h"
#include "functions/web.h"
#include "output/escape.h"
#include "output/sink.h"
#include "pattern/regex.h"
#include "query/syntax/units.h"
#include "value/address.h"
#include "value/decimal.h"
#include "value/level.h"
#include "value/number.h"
#include "value/timestamp.h"

namespace logmill {
namespace {

// Parses a status class such as 5xx or 40x, or a number with or without a unit.
std::optional<Comparison::Range> rangeIn(std::string_view text) {
  if (text.size() == 3 && text[0] >= '1' && text[0] <= '9' && lowerAscii(text[2]) == 'x' &&
      (isDigit(text[1]) || lowerAscii(text[1]) == 'x')) {
    const int first = (text[0] - '0') * 100 + (isDigit(text[1]) ? (text[1] - '0') * 10 : 0);
    return Comparison::Range{{wholeDecimal(first)}, wholeDecimal(first + (isDigit(text[1]) ? 9 : 99))};
  }
  const std::optional<Quantity> quantity = parseQuantity(text);
  return quantity ? std::optional(Comparison::Range{*quantity, quantity->value}) : std::nullopt;
}

bool looksLikeNetwork(std::string_view text) {
  const std::string_view address = takeUntil(text, '/');
  const bool v4 = contains(address, ".") && address.find_first_not_of(".0123456789") == kNotFound;
  const bool v6 = contains(address, "::") && address.find_first_not_of(":0123456789abcdefABCDEF") == kNotFound;
  return (v4 || v6) && isDigits(text);
}

// A typed time stands for all of its last unit: a month, a day, a minute or a second. One with a fraction is a
// single instant.
Bucket periodOf(std::string_view text, Instant start, const Zone& zone) {
  const Bucket instant{start, start + 1};
  if (!contains(text, ":")) {
    const Bucket day = bucketOf(start, {monthNamed(text) ? Span::Unit::kMonth : Span::Unit::kDay}, zone);
    return day.start == start ? day : instant;
  }
  const std::string_view rest = text.substr(text.find(':'));
  const std::string_view clock = rest.substr(0, rest.find_first_not_of(":.,0123456789"));
  if (clock.find_first_of(".,") != kNotFound) return instant;
  return {start, start + (clock.rfind(':') == 0 ? 60 : 1) * kMicrosPerSecond};
}

unsigned levelsBeyond(Comparison::Kind kind, Level bound) {
  const unsigned below = bitOf(bound) - 1;
  if (kind == Comparison::Kind::kBelow || kind == Comparison::Kind::kAtLeast)
    return kind == Comparison::Kind::kBelow ? below : ~below;
  return kind == Comparison::Kind::kAtMost ? below | bitOf(bound) : ~(below | bitOf(bound));
}

struct ListColumn {
  char delimiter;
  std::size_t number = 0;
  bool hasHeader = false;
};

// A list is a table if its header names the field, or if its extension says so. The first column counts in that case.
std::optional<ListColumn> columnOfList(std::span<const std::string> lines, std::string_view extension,
                                       std::string_view field) {
  const std::string_view first = lines.empty() ? "" : std::string_view(lines.front());
  const std::size_t at = first.find_first_of(contains(first, "\t") || extension == "tsv" ? "\t" : ";,");
  const char delimiter = at != kNotFound ? first[at] : (extension == "tsv" ? '\t' : ',');
  std::vector<std::string_view> cells;
  Arena scratch;
  splitCells(scratch.copy(first), {delimiter, /*quoted=*/true}, cells, scratch);
  const auto named = std::ranges::find_if(cells, [field](std::string_view cell) { return sameName(cell, field); });
  if (named != cells.end() && (cells.size() > 1 || extension == "csv"))
    return ListColumn{delimiter, static_cast<std::size_t>(named - cells.begin()), /*hasHeader=*/true};
  return extension == "csv" || extension == "tsv" ? std::optional(ListColumn{delimiter}) : std::nullopt;
}

}  // namespace

ComparisonBuilder::ComparisonBuilder(Comparison::Kind kind, const Expression& subject, Parsing parsing)
    : subject_(subject),
      lexer_(parsing.lexer),
      context_(parsing.context),
      resolver_(parsing.resolver),
      comparison_(std::make_shared<Comparison>(Comparison{kind})),
      kind_(kind) {}

void ComparisonBuilder::add(const Literal& literal) {
  literals_ += literal.isQuoted && comparison_->kind != Comparison::Kind::kMatches ? 'q' : 'v';
  appendString(literals_, literal.text);
  comparison_->needsUtf8 |=
      comparison_->kind == Comparison::Kind::kMatches ? needsCharacters(literal.text) : isNonAsciiUtf8(literal.text);
  if (kind_ == Comparison::Kind::kAmong && literal.isTyped && !literal.isQuoted && isNull(literal.text)) {
    comparison_->matchesMissing = true;
    return comparison_->texts.insert({literal.text, "null", "NULL", "Null"});
  }
  if (kind_ != Comparison::Kind::kMatches && addInOwnSpelling(literal)) return;
  if (comparison_->kind == Comparison::Kind::kAmong) return addMember(literal);
  if (comparison_->kind != Comparison::Kind::kMatches) return setBound(literal);
  const Regex checked(literal.text);
  comparison_->text = literal.text;
}

// Adds a literal that is compared with a weekday, a date or a status class, and returns false for any other subject.
// Dates and classes sort as their texts do. Weekdays do not, so an ordering of weekdays becomes a list.
bool ComparisonBuilder::addInOwnSpelling(const Literal& literal) {
  std::string text = lowerCase(literal.text);
  if (subject_.staticType.type == KeyType::kWeekday) {
    const std::optional<std::size_t> day = weekdayNamed(text);
    if (!day) fail(literal, "is not a weekday, such as Mon");
    for (std::size_t each = 0; each < kWeekdays.size(); ++each) {
      if (kind_ == Comparison::Kind::kAmong ? each == *day : inOrder(kind_, each, *day, *day))
        comparison_->texts.emplace(kWeekdays.at(each));
    }
    comparison_->kind = Comparison::Kind::kAmong;
    return true;
  }
  if (subject_.staticType.isCalendarText()) {
    const std::optional<Instant> instant = instantIn(literal.text);
    if (!instant) fail(literal, "is not a date, today or yesterday");
    const absl::CivilDay day(context_.zone.wallClock(*instant));
    const bool isMonth = subject_.staticType.spelling == StaticType::Spelling::kMonth;
    literals_ += text = isMonth ? absl::FormatCivilTime(absl::CivilMonth(day)) : absl::FormatCivilTime(day);
    if (!isMonth && monthNamed(literal.text)) return addDaysOf(absl::CivilMonth(day));
  } else if (subject_.staticType.spelling != StaticType::Spelling::kClass) {
    return false;
  } else if (!isStatusClass(text)) {
    fail(literal, "is not a class, such as 5xx");
  }
  comparison_->texts.insert(comparison_->text = text);
  return true;
}

// A month stands for all of its dates, so `<=` and `>` are about the last of them.
bool ComparisonBuilder::addDaysOf(absl::CivilMonth month) {
  const bool isBoundAtEnd = kind_ == Comparison::Kind::kAtMost || kind_ == Comparison::Kind::kAbove;
  const absl::CivilDay end(month + 1);
  for (absl::CivilDay day(month); day < end; ++day) comparison_->texts.insert(absl::FormatCivilTime(day));
  comparison_->text = absl::FormatCivilTime(isBoundAtEnd ? end - 1 : absl::CivilDay(month));
  return true;
}

void ComparisonBuilder::addAlone(const Literal& literal) {
  const bool isPlainText =
      comparison_->kind != Comparison::Kind::kMatches && !rangeIn(literal.text) && !instantIn(literal.text);
  if (isPlainText && !literal.isQuoted && subject_.staticType.type != KeyType::kWeekday) noteAmbiguousWord(literal);
  add(literal);
  if (!isPlainText || !literal.isQuoted) return;
  literals_.front() = 'v';
  comparison_->canonicalIfBare = canonical();
  literals_.front() = 'q';
}

// Notes a literal that could also be read as fields. After = that is any word, or arithmetic on words. After an
// ordering such as < it is the name of a level, unless the subject is a level.
void ComparisonBuilder::noteAmbiguousWord(const Literal& literal) {
  const std::string& text = literal.text;
  const bool isEquality = comparison_->kind == Comparison::Kind::kAmong;
  if (!isEquality && (subject_.staticType.isLevel || !levelOfWord(text))) return;
  const std::string problem =
      isEquality ? concat(" could be a text or a field; write '", printable(text), "' for the text, or (",
                          printable(text), ") for the field")
                 : concat(" could be a level or a field; write (", text,
                          ") for the field, or test the level with --set level=", printable(subject_.baseName()));
  std::string spaced = text;
  std::ranges::replace_if(
      spaced, [](char c) { return c == '+' || c == '*' || c == '/'; }, ' ');
  std::vector<std::string> fields;
  for (const std::string_view word : split(spaced, ' ')) {
    if (word.empty()) return;
    if (!parseQuantity(word)) fields.emplace_back(word);
  }
  const bool isCall = text.ends_with(')') && functionNamed(text.substr(0, text.find('('))) != nullptr;
  if (fields.empty() && !contains(text, "*")) return;
  std::erase_if(fields, [this](const std::string& word) {
    const bool isSameField = subject_.has(Expression::Kind::kOver) && sameName(word, subject_.baseName());
    return isSameField || resolver_.knows(word, context_) ||
           (columnNumber(word) > 0 && columnNumber(subject_.baseName()) > 0);
  });
  if (fields.empty() || isCall) fail(literal, problem.substr(1));
  comparison_->ambiguousWord = {std::move(fields), lexer_.textAt(literal.offset, quote(text) + problem)};
}

// If the subject is a column of a pivot, words such as 5xx and error are columns too. A word that is almost a bound
// counts as one, so that it is refused with a helpful message.
bool ComparisonBuilder::isBound(std::string_view word) const {
  if (parseQuantity(word) || instantIn(word) || (subject_.staticType.type == KeyType::kWeekday && weekdayNamed(word)))
    return true;
  if (subject_.kind == Expression::Kind::kCell || resolver_.knows(word, context_)) return false;
  const bool isNearLevel = subject_.staticType.isLevel && (word.size() == 1 || !suggestion(word, levelWords()).empty());
  const bool isNearNumber =
      !word.empty() && (isDigit(word[0]) || word[0] == '@') && word.find_first_of("+*/(") == kNotFound;
  return isNearNumber || (levelOfWord(word) && subject_.staticType.type != KeyType::kNumber) || isNearLevel;
}

void ComparisonBuilder::addFile(const Literal& path) {
  if (!context_.mayReadFiles)
    fail(path,
         "is not read, because a stored result must not depend on a file; give the test as an option of its "
         "own");
  const std::string extension = extensionOf(path.text);
  if (isListed(extension, "json jsonl ndjson md"))
    fail(path, "is not a list; give one value on each line, or TSV or CSV");
  const std::vector<std::string> lines = context_.files.readLines(path.text);
  const std::optional<ListColumn> column = columnOfList(lines, extension, subject_.baseName());
  std::vector<std::string_view> cells;
  for (const std::string& line : std::span(lines).subspan(column && column->hasHeader ? 1 : 0)) {
    std::string_view value = trim(std::string_view(line).substr(0, std::min(line.find(" #"), line.find("\t#"))));
    // A `#` in a row is no comment, since logmill may have printed that row.
    std::string_view row = trim(line);
    const char delimiter = column ? column->delimiter : '\t';
    const bool isRow = isAmong(delimiter, row) && !row.starts_with("# ");
    if ((value.starts_with('#') && !isRow) || (!column && addAddresses(value, path))) continue;
    Arena scratch;
    if (column && (isRow || line.starts_with('"')) &&
        !splitCells(scratch.copy(line), {delimiter, /*quoted=*/true}, cells, scratch)) {
      value = column->number < cells.size() ? cells[column->number] : "";
    } else if (isRow) {
      value = trim(takeUntil(row, delimiter));
    }
    if (isMissing(value)) continue;
    // A line such as 5m is a text and not a duration, since a file has no way to quote it.
    const std::optional<Quantity> quantity = parseQuantity(value);
    add({std::string(value), quantity && quantity->kind == Quantity::Kind::kSeconds, path.offset, /*isTyped=*/false});
  }
}

// A line of a list may hold several addresses, or one with a label after it.
bool ComparisonBuilder::addAddresses(std::string_view line, const Literal& path) {
  std::string spaced(line);
  std::ranges::replace_if(
      spaced, [](char c) { return isSpace(c) || c == ',' || c == ';'; }, ' ');
  std::vector<std::string_view> words = split(spaced, ' ');
  if (words.size() == 1 || !NetworkSet().add(words.front())) return false;
  for (const std::string_view word : words) {
    if (NetworkSet().add(word)) add({std::string(word), /*isQuoted=*/false, path.offset});
  }
  add({std::string(line), /*isQuoted=*/true, path.offset});
  return true;
}

void ComparisonBuilder::addMember(const Literal& literal) {
  const std::string& text = literal.text;
  if (const std::optional<Level> level = subject_.staticType.isLevel ? levelOfWord(text) : std::nullopt)
    comparison_->levels = comparison_->levels.value_or(0) | bitOf(*level);
  if (isMissing(text)) fail(literal, "stands for a missing value, which equals nothing; test for one with FIELD=null");
  if (const std::optional<Comparison::Range> range = literal.isQuoted ? std::nullopt : rangeIn(text)) {
    comparison_->ranges.push_back(*range);
    if (parseNumber(text)) return;
  } else if (!literal.isQuoted && subject_.staticType.type == KeyType::kNumber) {
    const std::string problem =
        concat("is not a number or a status class; ",
               contains(text, ",") ? concat("for several values, write FIELD in (", printable(text), ")")
                                   : "put it in quotes to compare it as text, or in brackets if it is a field");
    const bool mayBeText = subject_.kind == Expression::Kind::kField && sameName(subject_.name, "status") &&
                           (isLetter(text[0]) || !isAscii(text[0])) && !contains(text, ",");
    if (!mayBeText) fail(literal, problem);
    comparison_->errorInWebLog = lexer_.textAt(literal.offset, concat(quote(text), " ", problem));
  } else if (const std::optional<Instant> instant = isTime() ? instantIn(text) : std::nullopt) {
    comparison_->periods.push_back(periodOf(text, *instant, context_.zone));
    appendSigned(literals_, *instant);
  } else if ((contains(text, "/") || contains(text, ":") || subject_.name == "ip" || subject_.name == "client_ip") &&
             !comparison_->networks.add(text) && !literal.isQuoted && looksLikeNetwork(text)) {
    fail(literal, "is not a network such as 10.0.0.0/8 or 2001:db8::/32");
  }
  comparison_->texts.insert(literal.isTyped ? text : std::string(withoutFormulaGuard(text)));
  comparison_->texts.insert(text);
  if (literal.isTyped && text.size() > 1 && contains(text, "*") && subject_.staticType.type != KeyType::kPattern &&
      !contains(text, kWildcard)) {
    comparison_->textWithStar = text;
    comparison_->isStarQuoted = literal.isQuoted;
  }
}

void ComparisonBuilder::setBound(const Literal& literal) {
  const std::string& text = literal.text;
  comparison_->text = text;
  if (const std::optional<Level> level =
          subject_.staticType.isLevel || !literal.isQuoted ? levelOfWord(text) : std::nullopt) {
    comparison_->levels = levelsBeyond(comparison_->kind, *level);
    return;
  }
  // A pattern's first and last time take an age, as --since does.
  if (const std::optional<Instant> age =
          isTime() && subject_.kind == Expression::Kind::kRowCall ? parseAge(text) : std::nullopt) {
    appendSigned(literals_, comparison_->instant.emplace(context_.now - *age));
    return;
  }
  if (const std::optional<Comparison::Range> range = literal.isQuoted ? std::nullopt : rangeIn(text)) {
    comparison_->ranges.push_back(*range);
    return;
  }
  if (isTime() || !literal.isQuoted) {
    // In `time>=10:00 and time<10:30`, the end is the first 10:30 after the start, even if that is in the future.
    const bool isEnd = kind_ == Comparison::Kind::kBelow || kind_ == Comparison::Kind::kAtMost;
    if (isEnd && isTime() && context_.lastStart)
      comparison_->instant = nextOnClock(text, context_.zone, *context_.lastStart);
    if (!comparison_->instant) comparison_->instant = instantIn(text);
    if (!isEnd && isTime()) context_.lastStart = comparison_->instant;
    if (comparison_->instant) {
      appendSigned(literals_, *comparison_->instant);
      return;
    }
  }
  if (subject_.staticType.isLevel && !literal.isQuoted)
    fail(literal, "is not a level: trace, debug, info, notice, warn, error or fatal; a field goes in brackets");
  if (isTime() && !literal.isQuoted) fail(literal, "is not a date or a time; --since and --until also take ages");
  if (!literal.isQuoted) {
    fail(literal,
         "is not a number, a size (1MB), a duration (500ms) or a date; put it in quotes to compare it as text");
  }
}

std::optional<Instant> ComparisonBuilder::instantIn(std::string_view text) const {
  const bool isMonthAsBound = kind_ >= Comparison::Kind::kBelow && monthNamed(text);
  const std::optional<TypedTime> time = isTime() || subject_.staticType.isCalendarText() || isMonthAsBound
                                            ? momentIn(text, context_.zone, context_.now)
                                            : std::nullopt;
  return time ? time->instant : TimeParser(context_.zone).parse(text, context_.now / kMicrosPerSecond);
}

std::string ComparisonBuilder::canonical() const {
  return concat(":", static_cast<int>(kind_), ":", checksum(literals_));
}

std::shared_ptr<const Comparison> ComparisonBuilder::finish() {
  comparison_->networks.seal();
  comparison_->canonical = canonical();
  return std::move(comparison_);
}

void ComparisonBuilder::fail(const Literal& literal, std::string_view problem) const {
  lexer_.failAt(literal.offset, concat(quote(literal.text), " ", problem));
}

}  // namespace logmill
