#include "query/test_builder.h"

#include "base/text.h"
#include "format/regex.h"
#include "format/timestamp.h"
#include "input/paths.h"

namespace logmill {
namespace {

// A status class such as 5xx or 40x, or a number with or without a unit.
std::optional<Test::Range> rangeIn(std::string_view text) {
  if (text.size() == 3 && text[0] >= '1' && text[0] <= '9' && lowerAscii(text[2]) == 'x' &&
      (isDigit(text[1]) || lowerAscii(text[1]) == 'x')) {
    const int first = (text[0] - '0') * 100 + (isDigit(text[1]) ? (text[1] - '0') * 10 : 0);
    return Test::Range{{wholeDecimal(first)}, wholeDecimal(first + (isDigit(text[1]) ? 9 : 99))};
  }
  const std::optional<Quantity> quantity = parseQuantity(text);
  return quantity ? std::optional(Test::Range{*quantity, quantity->value}) : std::nullopt;
}

bool looksLikeNetwork(std::string_view text) {
  const std::string_view address = takeUntil(text, '/');
  const bool v4 = contains(address, ".") && address.find_first_not_of(".0123456789") == kNotFound;
  const bool v6 = contains(address, "::") && address.find_first_not_of(":0123456789abcdefABCDEF") == kNotFound;
  return (v4 || v6) && isDigits(text);
}

}  // namespace

TestBuilder::TestBuilder(Test::Kind kind, const Expression& subject, const Cursor& cursor, Surroundings& surroundings)
    : subject_(subject), cursor_(cursor), surroundings_(surroundings), test_(std::make_shared<Test>(Test{kind})) {}

void TestBuilder::add(const Literal& literal) {
  literals_ += literal.isQuoted && test_->kind != Test::Kind::kMatches ? 'q' : 'v';
  appendString(literals_, literal.text);
  if (test_->kind == Test::Kind::kAmong) return addMember(literal);
  if (test_->kind != Test::Kind::kMatches) return setBound(literal);
  const Regex checked(literal.text);
  test_->text = literal.text;
}

void TestBuilder::addFile(const Literal& path) {
  if (!surroundings_.mayReadFiles) fail(path, "is named by a stored result, so it is not read; give this option again");
  surroundings_.filesRead.push_back(path.text);
  for (const std::string& line : readLines(path.text)) {
    const std::string_view value = trim(std::string_view(line).substr(0, std::min(line.find(" #"), line.find("\t#"))));
    if (isMissing(value) || value.starts_with('#')) continue;
    if (addAddresses(value, path)) continue;
    // A line such as 5m is a name here, since it has no way to be quoted.
    const std::optional<Quantity> quantity = parseQuantity(value);
    add({std::string(value), quantity && quantity->kind == Quantity::Kind::kSeconds, path.offset});
  }
}

// A line of a list may hold several addresses, or one with a label after it.
bool TestBuilder::addAddresses(std::string_view line, const Literal& path) {
  std::string spaced(line);
  std::replace_if(
      spaced.begin(), spaced.end(), [](char c) { return isSpace(c) || c == ',' || c == ';'; }, ' ');
  std::vector<std::string_view> words = split(spaced, ' ');
  if (words.size() == 1 || !NetworkSet().add(words.front())) return false;
  for (const std::string_view word : words) {
    if (NetworkSet().add(word)) add({std::string(word), false, path.offset});
  }
  add({std::string(line), true, path.offset});
  return true;
}

void TestBuilder::addMember(const Literal& literal) {
  const std::string& text = literal.text;
  if (isMissing(text)) fail(literal, "stands for a missing value, which equals nothing; test for one with 'not FIELD'");
  if (const std::optional<Test::Range> range = literal.isQuoted ? std::nullopt : rangeIn(text)) {
    test_->ranges.push_back(*range);
    if (parseNumber(text)) return;
  } else if (!literal.isQuoted && subject_.type == ValueType::kNumber) {
    fail(literal, "is not a number or a status class; put it in quotes to compare it as text");
  } else if (const std::optional<Instant> instant = isTime() ? instantIn(text) : std::nullopt) {
    const Bucket day = bucketOf(*instant, {Span::Unit::kDay}, surroundings_.zone);
    test_->periods.push_back(day.start == *instant && !contains(text, ":") ? day : Bucket{*instant, *instant + 1});
    appendSigned(literals_, *instant);
  } else if ((contains(text, "/") || contains(text, ":") || subject_.field == "ip") && !test_->networks.add(text) &&
             !literal.isQuoted && looksLikeNetwork(text)) {
    fail(literal, "is not a network such as 10.0.0.0/8 or 2001:db8::/32");
  }
  test_->texts.insert(text);
}

void TestBuilder::setBound(const Literal& literal) {
  const std::string& text = literal.text;
  test_->text = text;
  if (const std::optional<Test::Range> range = literal.isQuoted ? std::nullopt : rangeIn(text)) {
    test_->ranges.push_back(*range);
    return;
  }
  if (isTime() || !literal.isQuoted) {
    test_->instant = instantIn(text);
    if (test_->instant) {
      appendSigned(literals_, *test_->instant);
      return;
    }
  }
  if (isTime() && !literal.isQuoted)
    fail(literal, "is not a date or a time; --since and --until also take today, yesterday and ages");
  if (!literal.isQuoted &&
      (subject_.type != ValueType::kText || !(isLetter(text[0]) || text[0] == '/' || !isAscii(text[0])))) {
    fail(literal,
         "is not a number, a size (1MB), a duration (500ms) or a date; put it in quotes to compare it as text");
  }
}

std::optional<Instant> TestBuilder::instantIn(std::string_view text) const {
  return TimeParser(surroundings_.zone).parse(text, surroundings_.now / kMicrosPerSecond);
}

std::string TestBuilder::canonical() const {
  return concat(":", static_cast<int>(test_->kind), ":", checksum(literals_));
}

std::shared_ptr<const Test> TestBuilder::finish() {
  test_->networks.seal();
  return std::move(test_);
}

void TestBuilder::fail(const Literal& literal, std::string_view problem) const {
  cursor_.failAt(literal.offset, concat(quote(literal.text), " ", problem));
}

}  // namespace logmill
