#include "query/ranking.h"

#include "base/error.h"
#include "base/text.h"
#include "query/predicate.h"

namespace logmill {
namespace {

// Takes a bracket and all up to its partner, or a quoted text, or else one byte.
void takePiece(Cursor& cursor) {
  if (cursor.quoted("'\"`")) return;
  if (cursor.take(1) != "(") return;
  const Cursor::Level level(cursor);
  while (!cursor.accept(")")) {
    if (cursor.atEnd()) cursor.fail("expected ')'");
    takePiece(cursor);
  }
}

std::string unknownColumn(std::string_view name, const Shape& shape) {
  const std::vector<std::string> titles = shape.titles();
  return concat("no output column is named ", quote(name), suggestion(name, titles),
                "\nThe columns are: ", printable(join(titles, ", ")));
}

Expression parseColumn(Cursor& cursor, const Shape& shape) {
  const std::size_t start = cursor.offset();
  std::string name = cursor.quoted("`").value_or("");
  if (name.empty()) {
    if (cursor.word().empty()) cursor.fail("expected an output column");
    if (cursor.rest().starts_with('(')) takePiece(cursor);
    name = cursor.since(start);
  }
  const std::optional<std::size_t> column = shape.findColumn(name);
  if (!column) cursor.failAt(start, unknownColumn(name, shape));
  Expression subject{.field = concat(*column)};
  if (*column < shape.keys.size()) {
    subject.type = shape.keys[*column].type;
  } else {
    subject.type = shape.aggregates[*column - shape.keys.size()].mayBeTime ? ValueType::kTime : ValueType::kNumber;
  }
  return subject;
}

std::vector<Condition> parseOnColumns(std::string_view option, const std::vector<std::string>& texts,
                                      const Shape& shape, Surroundings& surroundings) {
  std::vector<Condition> conditions;
  for (const std::string& text : texts) {
    conditions.push_back(
        parseWholeCondition({option, text}, surroundings, [&](Cursor& c) { return parseColumn(c, shape); }));
    conditions.back().forEachTest([&](const Expression& subject, const Test& test) {
      const std::size_t column = std::stoul(subject.field);
      const bool inSeconds = column < shape.keys.size()
                                 ? sameName(shape.keys[column].typed, "duration")
                                 : shape.aggregates[column - shape.keys.size()].unit == Unit::kSeconds;
      if (test.usesSeconds() && !inSeconds) failUnknownUnit(shape.titles()[column]);
    });
  }
  return conditions;
}

// What stands before ` as NAME`.
std::string_view withoutAlias(std::string_view item) { return item.substr(0, lowerCase(item).rfind(" as ")); }

}  // namespace

void RankingText::overrideWith(const RankingText& later) {
  if (!later.per.empty()) per = later.per;
  if (!later.sort.empty()) sort = later.sort;
  if (!later.sort.empty() || later.reverse) reverse = later.reverse;
  if (later.top) top = later.top;
  if (later.topGroups) topGroups = later.topGroups;
  if (!later.having.empty()) having = later.having;
  if (!later.failIf.empty()) failIf = later.failIf;
}

std::vector<std::string> listItems(std::string_view option, std::string_view list) {
  std::vector<std::string> items;
  Cursor cursor(option, list);
  if (cursor.atEnd()) return items;
  do {
    const std::size_t start = cursor.offset();
    while (!cursor.atEnd() && !cursor.rest().starts_with(',')) takePiece(cursor);
    items.emplace_back(cursor.since(start));
  } while (cursor.accept(","));
  return items;
}

Ranking buildRanking(const RankingText& text, const Shape& shape, Surroundings& surroundings) {
  Ranking ranking;
  ranking.reverse = text.reverse;
  ranking.top = text.top;
  ranking.topGroups = text.topGroups;
  ranking.inTimeOrder = shape.every && text.sort.empty();
  const auto addOnce = [](std::vector<std::size_t>& keys, std::size_t key) {
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) keys.push_back(key);
  };
  if (shape.every) ranking.keyOrder.push_back(0);
  if (ranking.inTimeOrder) ranking.groupKeys.push_back(0);
  for (const std::string& item : listItems("--per", text.per)) {
    const std::optional<std::size_t> key = shape.findColumn(withoutAlias(item));
    if (!key || *key >= shape.keys.size())
      failUsage(concat("--per: ", quote(item), " is not one of the result's keys"));
    addOnce(ranking.groupKeys, *key);
    addOnce(ranking.keyOrder, *key);
  }
  for (std::size_t key = 0; key < shape.keys.size(); ++key) addOnce(ranking.keyOrder, key);
  if (text.topGroups && ranking.groupKeys.empty()) failUsage("--top-groups needs groups; name them with --per");

  if (text.sort.empty()) {
    ranking.sortColumn = shape.keys.size();
  } else if (text.sort != "_key") {
    ranking.sortColumn = shape.findColumn(text.sort);
    if (!ranking.sortColumn)
      failUsage(concat("--sort: ", unknownColumn(text.sort, shape), ", or _key for all the keys"));
  }
  ranking.having = parseOnColumns("--having", text.having, shape, surroundings);
  ranking.failIf = parseOnColumns("--fail-if", text.failIf, shape, surroundings);
  return ranking;
}

}  // namespace logmill
