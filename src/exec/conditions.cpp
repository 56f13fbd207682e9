// Binds conditions. A condition's value is true, false or bad. A value that cannot be compared makes the condition bad,
// unless the rest of the condition decides the answer.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/hash.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "exec/binder.h"
#include "functions/mask.h"
#include "pattern/matcher.h"
#include "plan/comparison.h"
#include "plan/expression.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"
#include "value/level.h"
#include "value/number.h"

namespace logmill {
namespace {

using Range = std::pair<Decimal, Decimal>;

constexpr std::size_t kLongestExample = 80;

// Returns the ranges in the subject's own unit, sorted by their start. Each end is raised to the largest end so far, so
// that a binary search needs to check only one range.
std::vector<Range> rangesOf(const Comparison& comparison, int secondsExponent) {
  std::vector<Range> ranges;
  for (const auto& [first, last] : comparison.ranges) {
    const bool isSeconds = first.kind == Quantity::Kind::kSeconds;
    Decimal scaled = first.value;
    for (int power = secondsExponent; power < 0 && isSeconds; ++power) {
      scaled = std::clamp(scaled, -kLargestDecimal / 10, kLargestDecimal / 10) * 10;
    }
    ranges.emplace_back(scaled, isSeconds ? scaled : std::max(scaled, last));
  }
  std::ranges::sort(ranges);
  for (std::size_t i = 1; i < ranges.size(); ++i) ranges[i].second = std::max(ranges[i].second, ranges[i - 1].second);
  return ranges;
}

// Adds a condition that calls holds(values, row) for each value that is neither missing nor bad.
template <typename Holds>
Node& eachPresent(Node& subject, Binder& binder, Holds holds) {
  return binder.addCondition(subject.traits().canFail,
                             [&subject, holds = std::move(holds)](Rows rows, Column& out, Arena&) mutable {
                               const Column& in = subject.values(rows);
                               for (const Row row : rows) {
                                 const Tag tag = in.tags[row];
                                 out.tags[row] = isBad(tag) ? tag : tagOf(tag != Tag::kMissing && holds(in, row));
                               }
                             });
}

// Tests whether a value is among the numbers, texts, networks and periods of a list.
class Membership {
 public:
  Membership(std::shared_ptr<const Comparison> list, Node& subject, std::vector<Range> ranges, Binder& binder)
      : list_(std::move(list)), subject_(subject), ranges_(std::move(ranges)) {
    if (!ranges_.empty()) numbers_ = &binder.asNumber(subject);
    if (!list_->texts.empty()) texts_ = &binder.asText(subject);
    if (!list_->periods.empty()) times_ = &binder.asTime(subject);
  }

  void operator()(Rows rows, Column& out, Arena& /*scratch*/) const {
    const Column& subject = subject_.values(rows);
    const Column* numbers = numbers_ != nullptr ? &numbers_->values(rows) : nullptr;
    const Column* texts = texts_ != nullptr ? &texts_->values(rows) : nullptr;
    for (const Row row : rows) {
      const Tag tag = subject.tags[row];
      if (numbers != nullptr && numbers->tags[row] == Tag::kNumber) {
        // A class such as 5xx is listed as a text too, which no number can equal.
        out.tags[row] = tagOf(hasNumber(numbers->numbers[row]) || (hasQuotedNumbers_ && hasText(texts->texts[row])));
      } else if (texts != nullptr && texts->tags[row] == Tag::kText && hasText(texts->texts[row])) {
        out.tags[row] = Tag::kTrue;
      } else if (numbers != nullptr && isBad(numbers->tags[row]) && tag == Tag::kText &&
                 mightHaveNumber(subject.texts[row])) {
        out.tags[row] = Tag::kBadNumber;
      } else {
        out.tags[row] = isBad(tag) ? tag : Tag::kFalse;
      }
    }
    if (times_ == nullptr) return;
    const Column& times = times_->values(rows);
    for (const Row row : rows) {
      if (times.tags[row] == Tag::kTime && hasTime(times.numbers[row])) out.tags[row] = Tag::kTrue;
    }
  }

 private:
  [[nodiscard]] bool hasNumber(Decimal number) const {
    const auto after = std::ranges::upper_bound(ranges_, number, {}, &Range::first);
    return after != ranges_.begin() && number <= std::prev(after)->second;
  }

  // Returns whether a text such as 1,204, which is a different number with each decimal mark, is listed with either.
  [[nodiscard]] bool mightHaveNumber(std::string_view text) const {
    const auto isListedWith = [&](DecimalMark mark) {
      const std::optional<Decimal> number = readNumber(text, mark);
      return number && hasNumber(*number);
    };
    return isDigit(text.back()) && (isListedWith(DecimalMark::kPoint) || isListedWith(DecimalMark::kComma));
  }

  [[nodiscard]] bool hasText(std::string_view text) const {
    const TextSet& texts = list_->texts;
    return (texts.size() == 1 ? text == *texts.begin() : texts.contains(text)) ||
           (!list_->networks.empty() && list_->networks.has(text));
  }

  [[nodiscard]] bool hasTime(Decimal time) const {
    return std::ranges::any_of(list_->periods, [time](const Bucket& period) {
      return time >= secondsOf(period.start) && time < secondsOf(period.end);
    });
  }

  std::shared_ptr<const Comparison> list_;
  Node& subject_;
  std::vector<Range> ranges_;
  bool hasQuotedNumbers_ = std::ranges::any_of(list_->texts, [](const std::string& text) {
    return readNumber(text, DecimalMark::kPoint) || readNumber(text, DecimalMark::kComma);
  });
  Node* numbers_ = nullptr;
  Node* texts_ = nullptr;
  Node* times_ = nullptr;
};

bool listsNumber(const Comparison& list, std::string_view text) {
  const std::optional<Decimal> number = parseNumber(text);
  return number && std::ranges::any_of(list.ranges, [&](const auto& range) {
           return range.first.value <= *number && *number <= range.last;
         });
}

// A record whose level is missing or unknown fails the test. This is noted, since the record may well be an error.
Node& bindLevelTest(const Expression& test, Node& levels, Binder& binder) {
  const Expression& subject = test.arguments[0];
  LevelStats* const stats = binder.levelStats();
  const bool countsMissing = stats != nullptr && subject.kind == Expression::Kind::kField && !subject.isOptional;
  Node* const unknownWords = countsMissing ? binder.bindUnknownLevel() : nullptr;
  return binder.addCondition(levels.traits().canFail, [=, &levels, list = test.comparison, cache = LevelCache()](
                                                          Rows rows, Column& out, Arena&) mutable {
    const Column& in = levels.values(rows);
    const bool listsOthers = list->texts.size() + list->ranges.size() > 1;
    const unsigned wanted = list->levels.value_or(0);
    std::uint64_t known = 0;
    for (const Row row : rows) {
      const Tag tag = in.tags[row];
      const std::string_view& text = in.texts[row];
      const unsigned level = tag == Tag::kText ? cache.bitOfLevel(text) : 0;
      const bool isListed =
          listsOthers && tag == Tag::kText && (list->texts.contains(text) || listsNumber(*list, text));
      out.tags[row] = isBad(tag) ? tag : tagOf(((level & wanted) | (isListed ? 1U : 0U)) != 0);
      if (level != 0 || isListed) [[likely]] {
        ++known;
      } else if (tag == Tag::kText && stats != nullptr) {
        keepExample(stats->unknownValue, text.substr(0, kLongestExample));
      } else if (tag == Tag::kMissing && countsMissing) {
        ++stats->missing;
        if (unknownWords != nullptr) keepExample(stats->unknownWord, unknownWords->values(rows).texts[row]);
      }
    }
    if (stats != nullptr) stats->known += known;
  });
}

Node& bindOrder(const Comparison& comparison, Node& subject, const std::vector<Range>& ranges, Binder& binder) {
  const Comparison::Kind kind = comparison.kind;
  if (ranges.empty() && !comparison.instant) {
    return eachPresent(binder.asText(subject), binder, [kind, bound = comparison.text](const Column& in, Row row) {
      return inOrder<std::string_view>(kind, in.texts[row], bound, bound);
    });
  }
  const Decimal time = secondsOf(comparison.instant.value_or(0));
  const Range bound = ranges.empty() ? Range{time, time} : ranges.front();
  return eachPresent(
      ranges.empty() ? binder.asTime(subject) : binder.asNumber(subject), binder,
      [kind, bound](const Column& in, Row row) { return inOrder(kind, in.numbers[row], bound.first, bound.second); });
}

Node& bindMatch(const std::string& pattern, Node& subject, Binder& binder) {
  const auto matcher = std::make_shared<RegexMatcher>(pattern);
  return binder.addCondition(subject.traits().canFail, [&subject, matcher](Rows rows, Column& out, Arena&) {
    const Column& in = subject.values(rows);
    Selection present;
    present.select(rows, [&](Row row) {
      out.tags[row] = isBad(in.tags[row]) ? in.tags[row] : Tag::kFalse;
      return in.tags[row] == Tag::kText;
    });
    matcher->forEachMatch(in.texts, present, {}, [&](Row row) { out.tags[row] = Tag::kTrue; });
  });
}

// Tests a mask against a list of patterns. The list may also hold a whole message, which stands for its pattern, or a
// pattern with the units of its values.
Node& bindPatternTest(const Comparison& list, Node& mask, Binder& binder) {
  std::vector<std::string> patterns(list.texts.begin(), list.texts.end());
  Arena arena;
  for (const std::string& text : list.texts)
    absorbUnits(patterns.emplace_back(contains(text, kWildcard) ? text : maskOf(arena.copy(text), arena)));
  return eachPresent(mask, binder, [patterns](const Column& in, Row row) {
    return std::ranges::any_of(patterns,
                               [&](const std::string& pattern) { return fitsPattern(in.texts[row], pattern); });
  });
}

bool isNumeric(Tag tag) { return tag == Tag::kNumber || tag == Tag::kTime; }

template <typename Ordered>
bool holds(Comparison::Kind kind, const Ordered& left, const Ordered& right) {
  return kind == Comparison::Kind::kAmong ? left == right : inOrder(kind, left, right, right);
}

// One side of a comparison, in the forms in which it may be compared.
struct Side {
  Node* numeric;  // The value as a number or a time.
  Node* text;
};

Side sideOf(Node& node, const StaticType& staticType, bool mayBeTime, Binder& binder) {
  Node& numeric =
      staticType.isTime() ? binder.asNumberOrTime(node) : (mayBeTime ? binder.asOperand(node) : binder.asNumber(node));
  return {&numeric, &binder.asText(node)};
}

// Compares two expressions. Two values are compared as numbers, times or levels if both are of that kind. Any other
// pair is compared as texts for equality, and is bad in an ordering.
Node& bindRelation(Node& left, Node& right, const Expression& comparison, Binder& binder) {
  const Comparison::Kind kind = comparison.comparison->kind;
  const StaticType& ofLeft = comparison.arguments[0].staticType;
  const StaticType& ofRight = comparison.arguments[1].staticType;
  const bool mayBeTimes = kind != Comparison::Kind::kAmong || ofLeft.isTime() || ofRight.isTime();
  const std::array sides = {sideOf(left, ofLeft, mayBeTimes, binder), sideOf(right, ofRight, mayBeTimes, binder)};
  const bool mayBeLevels = ofLeft.isLevel || ofRight.isLevel;

  return binder.addCondition(/*canFail=*/true, [kind, sides, mayBeLevels](Rows rows, Column& out, Arena&) {
    const Column& a = sides[0].numeric->values(rows);
    const Column& b = sides[1].numeric->values(rows);
    const auto asTexts = [&](Row row) {
      const Column& first = sides[0].text->values(rows);
      const Column& second = sides[1].text->values(rows);
      for (const Tag tag : {first.tags[row], second.tags[row]}) {
        if (isBad(tag)) return tag;
      }
      const std::optional<Level> low = mayBeLevels ? levelOf(first.texts[row]) : std::nullopt;
      const std::optional<Level> high = mayBeLevels ? levelOf(second.texts[row]) : std::nullopt;
      if (low && high) return tagOf(holds(kind, *low, *high));
      if (kind == Comparison::Kind::kAmong) return tagOf(first.texts[row] == second.texts[row]);
      return a.tags[row] == Tag::kBadTime || b.tags[row] == Tag::kBadTime ? Tag::kBadTime : Tag::kBadNumber;
    };
    for (const Row row : rows) {
      if (isNumeric(a.tags[row]) && a.tags[row] == b.tags[row]) {
        out.tags[row] = tagOf(holds(kind, a.numbers[row], b.numbers[row]));
      } else {
        out.tags[row] = a.tags[row] == Tag::kMissing || b.tags[row] == Tag::kMissing ? Tag::kFalse : asTexts(row);
      }
    }
  });
}

// Compares `value` as a whole, even if it is a list. `other` is the second argument of the comparison, or null.
Node& bindComparisonOf(Node& value, Node* other, const Expression& expression, Binder& binder) {
  if (other != nullptr) return bindRelation(value, *other, expression, binder);
  const Comparison& comparison = *expression.comparison;
  Node& subject = comparison.needsUtf8 ? binder.asUtf8(value) : value;
  if (comparison.kind == Comparison::Kind::kPresent) {
    return eachPresent(subject, binder, [](const Column& in, Row row) {
      return in.tags[row] == Tag::kText ? !equalIgnoringCase(in.texts[row], "false") : in.tags[row] != Tag::kFalse;
    });
  }
  if (comparison.kind == Comparison::Kind::kMatches) return bindMatch(comparison.text, binder.asText(subject), binder);
  if (comparison.kind == Comparison::Kind::kAmong && subject.traits().isMask)
    return bindPatternTest(comparison, subject, binder);

  const std::optional<int> secondsExponent =
      comparison.usesSeconds() ? secondsExponentOf(expression.arguments[0], subject) : 0;
  if (!secondsExponent) failUnknownUnit(expression.baseName());
  std::vector<Range> ranges = rangesOf(comparison, *secondsExponent);
  if (comparison.levels) return bindLevelTest(expression, binder.asText(subject), binder);
  if (comparison.kind != Comparison::Kind::kAmong) return bindOrder(comparison, subject, ranges, binder);
  const bool canFail = subject.traits().canFail || !ranges.empty();
  return binder.addCondition(canFail, Membership(expression.comparison, subject, std::move(ranges), binder));
}

// nginx puts " : " between the upstreams of one request and those of its internal redirect.
std::string_view takeItem(std::string_view& list) {
  const std::size_t end = std::min({list.find(','), list.find(" : "), list.size()});
  const std::string_view item = list.substr(0, end);
  list.remove_prefix(std::min(end + (list.substr(end).starts_with(',') ? 1 : 3), list.size()));
  return trim(item);
}

// Compares the items of a list, such as X-Forwarded-For. The comparison holds if it holds for the whole text or for any
// item. The first items of all rows are tested as one batch, then the second items, and so on.
class ItemBinder final : public Binder {
 public:
  ItemBinder(Node& list, Node* other, Node& ofWhole, const Expression& comparison)
      : Binder(Zone()),
        list_(list),
        ofWhole_(ofWhole),
        ofItem_(bindComparisonOf(bindLeaf(comparison), other, comparison, *this)) {}

  void evaluate(Rows rows, Column& out, Arena& scratch) {
    const Column& lists = list_.values(rows);
    const Column& whole = ofWhole_.values(rows);
    open_.select(rows, [&](Row row) {
      rest_[row] = lists.texts[row];
      const bool hasItems = whole.tags[row] != Tag::kTrue && lists.tags[row] == Tag::kText &&
                            takeItem(rest_[row]).size() < lists.texts[row].size();
      rest_[row] = lists.texts[row];
      out.tags[row] = hasItems ? Tag::kFalse : whole.tags[row];
      return hasItems;
    });
    while (!open_.empty()) {
      for (const Row row : open_) items_[row] = takeItem(rest_[row]);
      startBatch(open_, scratch);
      const Column& answers = ofItem_.values(open_);
      open_.narrow([&](Row row) {
        if (answers.tags[row] != Tag::kFalse) out.tags[row] = answers.tags[row];
        return out.tags[row] != Tag::kTrue && !rest_[row].empty();
      });
    }
  }

 private:
  Node& bindLeaf(const Expression& /*leaf*/) override {
    return shared("item", list_.traits(), [this](Rows rows, Column& out, Arena&) {
      for (const Row row : rows) out.setText(row, items_[row]);
    });
  }

  bool readTime(std::string_view /*text*/, Instant& /*time*/) override { return false; }

  Node& list_;
  Node& ofWhole_;
  Node& ofItem_;
  Selection open_;
  Texts rest_;
  Texts items_;
};

// Evaluates `and` or `or`. Each part sees only the rows that the parts before it have not decided.
void evaluateChain(std::span<Node* const> parts, Tag decisive, Rows rows, Column& out) {
  const Tag neutral = tagOf(decisive == Tag::kFalse);
  for (const Row row : rows) out.tags[row] = neutral;
  Selection open;
  for (Node* part : parts) {
    const Column& ofPart = part->values(rows);
    open.select(rows, [&](Row row) {
      const Tag tag = ofPart.tags[row];
      if (tag != neutral) out.tags[row] = out.tags[row] == neutral ? tag : std::min(tag, out.tags[row]);
      return tag != decisive;
    });
    rows = open;
  }
}

Node& orIfMissing(Node& condition, Node& value, Binder& binder) {
  return binder.addCondition(condition.traits().canFail, [&condition, &value](Rows rows, Column& out, Arena&) {
    const Column& answers = condition.values(rows);
    const Column& values = value.values(rows);
    for (const Row row : rows) out.tags[row] = values.tags[row] == Tag::kMissing ? Tag::kTrue : answers.tags[row];
  });
}

// Throws a usage error if a duration such as 500ms is compared with a value whose unit is not known.
Node& bindComparison(const Expression& expression, Binder& binder) {
  Node& value = binder.bind(expression.arguments[0]);
  Node* const other = expression.arguments.size() > 1 ? &binder.bind(expression.arguments[1]) : nullptr;
  binder.rejectAmbiguousWord(*expression.comparison);
  rejectNoAnswerCode(*expression.comparison, value.traits());
  Node& ofPresent = bindComparisonOf(value, other, expression, binder);
  Node& ofWhole = expression.comparison->matchesMissing ? orIfMissing(ofPresent, value, binder) : ofPresent;
  if (!expression.arguments[0].staticType.isList) return ofWhole;
  const auto items = std::make_shared<ItemBinder>(binder.asText(value), other, ofWhole, expression);
  return binder.addCondition(ofWhole.traits().canFail, std::bind_front(&ItemBinder::evaluate, items));
}

// Binds `not`, `and` or `or`.
Node& bindLogic(const Expression& logic, Binder& binder) {
  std::vector<Node*> parts;
  bool canFail = false;
  for (const Expression& part : logic.arguments) canFail |= parts.emplace_back(&binder.bind(part))->traits().canFail;
  if (logic.kind == Expression::Kind::kNot) {
    return binder.addCondition(canFail, [part = parts[0]](Rows rows, Column& out, Arena&) {
      const Column& in = part->values(rows);
      for (const Row row : rows)
        out.tags[row] = isBad(in.tags[row]) ? in.tags[row] : tagOf(in.tags[row] == Tag::kFalse);
    });
  }
  return binder.addCondition(
      canFail, [parts, decisive = tagOf(logic.kind == Expression::Kind::kAny)](Rows rows, Column& out, Arena&) {
        evaluateChain(parts, decisive, rows, out);
      });
}

}  // namespace

void rejectNoAnswerCode(const Comparison& comparison, const Node::Traits& subject) {
  if (!subject.noAnswerCode) return;
  const Decimal greatest = *subject.noAnswerCode * kDecimalOne;
  const auto isOnlyCodes = [&](const Comparison::Range& range) {
    const Decimal first = range.first.value;
    if (comparison.kind == Comparison::Kind::kAmong)
      return first >= -kDecimalOne && (first < 0 || std::max(first, range.last) <= greatest);
    return inOrder<Decimal>(comparison.kind, -kDecimalOne, first, first) &&
           !inOrder(comparison.kind, greatest + kDecimalOne, first, first);
  };
  const auto isCode = [&](const std::string& text) {
    const std::optional<Decimal> number = parseNumber(text);
    return number && isOnlyCodes({{*number}, *number});
  };
  if (std::ranges::none_of(comparison.ranges, isOnlyCodes) && std::ranges::none_of(comparison.texts, isCode)) return;
  failUsage(concat(greatest == 0 ? "000, 0 or -1" : "-1", " in ", quote(subject.name),
                   " means that there was no answer, and is read as missing; write ", printable(subject.name),
                   "=null to find such records, or ", printable(subject.name), "!=null to leave them out"));
}

Node& Binder::bindCondition(const Expression& condition) {
  Node*& node = byKey_["condition " + condition.canonical];
  if (node != nullptr) {
    node->share();
  } else {
    const bool isComparison = condition.kind == Expression::Kind::kComparison;
    node = isComparison ? &bindComparison(condition, *this) : &bindLogic(condition, *this);
  }
  return *node;
}

}  // namespace logmill
