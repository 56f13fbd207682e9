#include "plan/result_schema.h"

#include <algorithm>

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/times.h"
#include "functions/web.h"
#include "value/level.h"
#include "value/number.h"

namespace logmill {
namespace {

// Returns the name without spaces and backquotes, in lower case, and with a column number such as 2 spelt c2.
std::string normalizedName(std::string_view name) {
  std::string text;
  for (const char c : name) {
    const bool startsNumber = isDigit(c) && (text.empty() || text.ends_with('(') || text.ends_with(','));
    if (startsNumber) text += 'c';
    if (!isSpace(c) && c != '`') text += c;
  }
  text = lowerCase(text);
  return text == "count(*)" || text == "count()" ? "count" : text;
}

// Returns whether the first bracket of the text closes at the text's end.
bool isOneCall(std::string_view text) {
  int depth = 0;
  return std::ranges::none_of(text.substr(0, text.size() - 1), [&depth](char c) {
    depth += c == '(' ? 1 : 0;
    return c == ')' && --depth == 0;
  });
}

}  // namespace

std::optional<bool> KeyColumn::mayHaveValue(std::string_view text) const {
  if (text == "-") return true;
  if (type == KeyType::kNumber) return exactNumber(text).has_value();
  if (type == KeyType::kWeekday) return text.size() == 3 && weekdayNamed(text);
  if (spelling == StaticType::Spelling::kClass) return isStatusClass(text);
  return staticTypeOfField(typed).isLevel ? std::optional(levelOf(text).has_value()) : std::nullopt;
}

std::optional<Bucket> Period::withBothEnds() const {
  if (!since || !(until || isUpToPresent)) return std::nullopt;
  return Bucket{*since, until.value_or(present)};
}

std::optional<Bucket> ResultSchema::earlierWindow() const {
  const std::optional<Bucket> window = period.withBothEnds();
  if (!compare || !window) return std::nullopt;
  return Bucket{shifted(window->start, *compare, -1, zone), shifted(window->end, *compare, -1, zone)};
}

bool ResultSchema::hasOnlyFixedKeys() const {
  return std::ranges::all_of(keys, [](const KeyColumn& key) { return key.fixedText || key.type == KeyType::kBucket; });
}

Expression ResultSchema::columnAt(std::size_t index) const {
  if (index >= keys.size()) {
    const ValueColumn& value = values[index - keys.size()];
    return Expression::named(value.title, value.expression);
  }
  const KeyColumn& key = keys[index];
  return {.kind = Expression::Kind::kKey,
          .name = key.title,
          .column = index,
          .staticType = {.type = key.type, .unit = key.unit, .spelling = key.spelling},
          .canonical = concat("key ", index)};
}

Expression ResultSchema::aggregateAt(std::size_t index) const {
  const Aggregate& aggregate = aggregates[index];
  const KeyType type = picksByTime(aggregate.spec.kind) ? KeyType::kText : KeyType::kNumber;
  return {.kind = Expression::Kind::kAggregate,
          .name = aggregate.typed,
          .column = index,
          .staticType = {aggregate.mayBeTime ? KeyType::kTime : type, aggregate.unit},
          .canonical = concat("aggregate ", index)};
}

bool ResultSchema::onlyRanks(std::size_t argument) const {
  return std::ranges::all_of(aggregates, [argument](const Aggregate& each) {
    return each.spec.argument != argument || picksByOrder(each.spec.kind);
  });
}

std::vector<AggregateSpec> ResultSchema::specs() const {
  std::vector<AggregateSpec> result;
  result.reserve(aggregates.size());
  for (const Aggregate& aggregate : aggregates) result.push_back(aggregate.spec);
  return result;
}

bool ResultSchema::hasPatterns() const { return std::ranges::count(keys, KeyType::kPattern, &KeyColumn::type) > 0; }

void ResultSchema::addQuotingOf(const ResultSchema& other) const {
  for (std::size_t i = 0; i < std::min(keys.size(), other.keys.size()); ++i)
    keys[i].quoting.add(other.keys[i].quoting.seen());
  for (std::size_t i = 0; i < std::min(aggregates.size(), other.aggregates.size()); ++i)
    aggregates[i].quoting.add(other.aggregates[i].quoting.seen());
}

std::optional<std::size_t> ResultSchema::indexOf(AggregateKind kind) const {
  const auto found = std::ranges::find_if(aggregates, [kind](const Aggregate& each) { return each.spec.kind == kind; });
  return found == aggregates.end() ? std::nullopt : std::optional<std::size_t>(found - aggregates.begin());
}

std::vector<std::string> ResultSchema::titles() const {
  std::vector<std::string> result;
  result.reserve(keys.size() + values.size());
  for (const KeyColumn& key : keys) result.push_back(key.title);
  for (const ValueColumn& value : values) result.push_back(value.title);
  return result;
}

std::optional<std::size_t> ResultSchema::findColumn(std::string_view name) const {
  const std::vector<std::string> exact = titles();
  std::vector<std::string> typed;
  typed.reserve(exact.size());
  for (const KeyColumn& key : keys) typed.push_back(key.typed);
  for (const ValueColumn& value : values) typed.push_back(value.typed);
  if (const auto found = std::ranges::find(exact, name); found != exact.end()) return found - exact.begin();
  const std::string wanted = normalizedName(name);
  for (const std::vector<std::string>* names : {&exact, &std::as_const(typed)}) {
    const auto found = std::ranges::find(*names, wanted, normalizedName);
    if (found != names->end()) return found - names->begin();
  }
  for (std::size_t i = 0; i < kComparisonEndings.size() && compare; ++i) {
    const std::string_view ending = kComparisonEndings.at(i);
    const std::optional<std::size_t> base =
        name.ends_with(ending) ? findColumn(name.substr(0, name.size() - ending.size())) : std::nullopt;
    if (base >= keys.size() && (*base - keys.size()) % 3 == 0 && *base + 1 + i < exact.size()) return *base + 1 + i;
  }
  // `p95` alone refers to p95(duration), if no other column is a call of p95.
  const auto isCall = [&](const std::string& text) {
    return normalizedName(text).starts_with(wanted + "(") && isOneCall(text);
  };
  if (std::ranges::count_if(typed, isCall) != 1) return std::nullopt;
  return std::ranges::find_if(typed, isCall) - typed.begin();
}

}  // namespace logmill
