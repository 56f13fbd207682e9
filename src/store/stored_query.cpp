#include "store/stored_query.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/option_files.h"
#include "plan/static_type.h"
#include "query/parsed_query.h"
#include "query/visit_plan.h"
#include "store/blocks.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

template <typename Enum>
void appendChoice(std::string& out, Enum value) {
  appendVarint(out, static_cast<std::uint64_t>(value));
}

void appendOptional(std::string& out, std::optional<std::uint64_t> value) {
  appendVarint(out, value ? Uint128{*value} + 1 : 0);
}

std::optional<std::uint64_t> readOptional(ByteReader& in) {
  const auto value = in.varint<Uint128>();
  return value == 0 ? std::nullopt : std::optional(static_cast<std::uint64_t>(value - 1));
}

// Whether each value is just the aggregate at its place, which is all that version 1 had.
bool hasPlainValues(const ResultSchema& schema) {
  return std::ranges::equal(schema.values, schema.aggregates, {}, &ValueColumn::typed, &Aggregate::typed);
}

void appendShape(std::string& out, const ResultSchema& schema) {
  appendVarint(out, schema.keys.size());
  for (const KeyColumn& key : schema.keys) {
    appendString(out, key.title);
    appendString(out, key.typed);
    appendChoice(out, key.type);
  }
  appendVarint(out, schema.aggregates.size());
  const bool isPlain = hasPlainValues(schema);
  for (std::size_t place = 0; place < schema.aggregates.size(); ++place) {
    const Aggregate& column = schema.aggregates[place];
    appendString(out, isPlain ? schema.values[place].title : column.typed);
    appendString(out, column.typed);
    appendChoice(out, column.spec.kind);
    appendVarint(out, column.spec.argument);
    appendSigned(out, column.spec.percent);
    appendChoice(out, column.unit);
    appendChoice(out, column.mayBeTime);
  }
  appendVarint(out, schema.every ? schema.every->count : 0);
  appendChoice(out, schema.every.value_or(Span()).unit);
  appendString(out, schema.zone.name());
}

// Only a name or an offset, or the path that a machine's own zone has if it has no name.
std::string readZoneName(ByteReader& in) {
  std::string zone(in.string());
  if (zone != "/etc/localtime" && (zone.starts_with('/') || zone.starts_with("file:") || contains(zone, ".."))) {
    failUsage(
        concat("a stored result names the file ", quote(zone), " as its zone; make it with --tz and a zone's name"));
  }
  return zone;
}

void appendTexts(std::string& out, const std::vector<std::string>& texts) {
  appendVarint(out, texts.size());
  for (const std::string& text : texts) appendString(out, text);
}

std::vector<std::string> readTexts(ByteReader& in) {
  std::vector<std::string> texts;
  for (std::uint64_t count = in.varint(); count > 0; --count) texts.emplace_back(in.string());
  return texts;
}

ResultSchema readShape(ByteReader& in) {
  // Far beyond any span that can be typed, and far below what would overflow a time.
  constexpr std::uint64_t kLargestSpanCount = 400'000'000;
  ResultSchema schema;
  for (std::uint64_t count = in.varint(); count > 0; --count) {
    schema.keys.push_back({std::string(in.string()), std::string(in.string()), in.choice(KeyType::kPattern)});
    schema.keys.back().unit = staticTypeOfField(schema.keys.back().typed).unit;
  }
  for (std::uint64_t count = in.varint(); count > 0; --count) {
    const ValueColumn& value =
        schema.values.emplace_back(ValueColumn{std::string(in.string()), std::string(in.string())});
    schema.aggregates.push_back({value.typed,
                                 {in.choice(AggregateKind::kSetHash), in.varint(), in.signedVarint()},
                                 in.choice(Unit::kPercent),
                                 in.choice(true)});
    if (const Decimal percent = schema.aggregates.back().spec.percent; percent < 0 || percent > wholeDecimal(100))
      throw DamagedBytes();
  }
  const std::uint64_t count = in.varint();
  const Span::Unit unit = in.choice(Span::Unit::kMonth);
  if (count > (unit == Span::Unit::kSecond ? kLargestSpanCount : kLargestSpanCount / 300)) throw DamagedBytes();
  if (count > 0) schema.every = Span{unit, static_cast<std::int64_t>(count)};
  if (schema.every && (schema.keys.empty() || schema.keys[0].type != KeyType::kBucket)) throw DamagedBytes();
  schema.zone = Zone::named(readZoneName(in));
  return schema;
}

std::string keysExtension(const ResultSchema& schema) {
  std::string out;
  const auto followsFromName = [](const KeyColumn& key) {
    return !key.edgeWidth && key.spelling == StaticType::Spelling::kAny &&
           key.unit == staticTypeOfField(key.typed).unit;
  };
  if (std::ranges::all_of(schema.keys, followsFromName)) return out;
  for (const KeyColumn& key : schema.keys) {
    appendChoice(out, key.unit);
    appendChoice(out, key.spelling);
    appendSigned(out, key.edgeWidth.value_or(-1));
  }
  return out;
}

std::string valuesExtension(const ResultSchema& schema) {
  std::string out;
  for (const ValueColumn& value : hasPlainValues(schema) ? std::span<const ValueColumn>() : schema.values) {
    appendString(out, value.title);
    appendString(out, value.typed);
  }
  return out;
}

std::string periodExtension(const ResultSchema& schema) {
  std::string out;
  const Period& period = schema.period;
  if (!period.since && !period.until && hasPlainValues(schema.printed())) return out;
  appendChoice(out, period.isUpToPresent);
  for (const std::optional<Instant> time : {period.since, period.until, std::optional(period.present)}) {
    appendChoice(out, time.has_value());
    appendSigned(out, time.value_or(0));
  }
  return out;
}

std::optional<Instant> readInstant(ByteReader& in) {
  const bool isThere = in.choice(true);
  const Int128 instant = in.signedVarint();
  if (instant != static_cast<Instant>(instant) || !isInCalendar(secondsOf(static_cast<Instant>(instant))))
    throw DamagedBytes();
  return isThere ? std::optional(static_cast<Instant>(instant)) : std::nullopt;
}

// The options that decide what is asked of the visits, in their stored order.
template <typename Text>
auto visitOptionsIn(Text& text, auto& visits) {
  return std::pair(std::array{&text.by, &text.agg, &text.every, &text.timeField, &text.ranking.per, &text.ranking.pivot,
                              &visits.gap},
                   std::array{&text.set, &text.where, &visits.steps});
}

std::string visitsExtension(const ResultSchema& schema) {
  std::string out;
  if (!schema.visits) return out;
  const QuerySpec& text = schema.visits->text;
  appendString(out, text.tz);
  appendChoice(out, true);
  appendSigned(out, text.now);
  const auto [singles, lists] = visitOptionsIn(text, text.visits.value());
  for (const std::string* single : singles) appendString(out, *single);
  for (const std::vector<std::string>* list : lists) appendTexts(out, *list);
  for (const auto& [path, lines] : *text.files.copies) {
    appendString(out, path);
    appendTexts(out, lines);
  }
  return out;
}

QuerySpec readVisitOptions(ByteReader& in) {
  QuerySpec text{.tz = readZoneName(in), .now = readInstant(in).value_or(0)};
  const auto [singles, lists] = visitOptionsIn(text, text.visits.emplace());
  for (std::string* single : singles) *single = in.string();
  for (std::vector<std::string>* list : lists) *list = readTexts(in);
  text.files = {.copies = std::make_shared<OptionFiles::Copies>(), .isSealed = true};
  while (!in.done()) {
    const std::string path(in.string());
    (*text.files.copies)[path] = readTexts(in);
  }
  return text;
}

void readExtension(std::string_view name, ByteReader in, StoredQuery& query) {
  ResultSchema& schema = query.schema;
  if (name == "pivot") {
    query.ranking.pivot = in.rest();
  } else if (name == "values") {
    schema.values.clear();
    do {
      schema.values.push_back({std::string(in.string()), std::string(in.string())});
    } while (!in.done());
  } else if (name == "keys") {
    for (KeyColumn& key : schema.keys) {
      key.unit = in.choice(Unit::kPercent);
      key.spelling = in.choice(StaticType::Spelling::kClass);
      if (const Decimal width = in.signedVarint(); width >= 0 && key.type == KeyType::kNumber) key.edgeWidth = width;
    }
  } else if (name == "visits") {
    schema.visits = planOfVisits(readVisitOptions(in), schema);
  } else if (name == "period") {
    const bool isUpToPresent = in.choice(true);
    schema.period = {readInstant(in), readInstant(in), readInstant(in).value_or(0), isUpToPresent};
  } else {
    throw DamagedBytes();
  }
}

}  // namespace

std::string StoredQuery::encode() const {
  std::string out;
  appendString(out, identity);
  appendChoice(out, variant);
  appendString(out, description);
  appendShape(out, schema);
  appendString(out, ranking.per);
  appendString(out, ranking.sort);
  appendOptional(out, ranking.top);
  appendOptional(out, ranking.topGroups);
  appendChoice(out, ranking.reverse);
  appendTexts(out, ranking.having);
  appendTexts(out, ranking.failIf);
  const std::string visits = visitsExtension(schema);
  const std::string keys = keysExtension(schema);
  const std::string values = valuesExtension(schema);
  const std::string period = periodExtension(schema);
  Extensions extensions = {
      {"keys", keys}, {"values", values}, {"period", period}, {"pivot", ranking.pivot}, {"visits", visits}};
  std::erase_if(extensions, [](const auto& extension) { return extension.second.empty(); });
  appendExtensions(out, extensions);
  return out;
}

StoredQuery StoredQuery::decode(ByteReader in, std::uint32_t version) {
  StoredQuery query{
      std::string(in.string()), in.choice<std::uint8_t>(UINT8_MAX), std::string(in.string()), readShape(in), {}};
  query.ranking.per = in.string();
  query.ranking.sort = in.string();
  query.ranking.top = readOptional(in);
  query.ranking.topGroups = readOptional(in);
  query.ranking.reverse = in.choice(true);
  query.ranking.having = readTexts(in);
  query.ranking.failIf = readTexts(in);
  for (const auto& [name, bytes] : readExtensions(in, version)) readExtension(name, ByteReader(bytes), query);
  if (query.schema.isContrast() && !query.schema.hasFormOfContrast()) throw DamagedBytes();
  return query;
}

std::string StoredQuery::summary() const {
  return printable(schema.printed().every ? concat(description, " (in ", schema.printed().zone.name(), ")")
                                          : description);
}

bool StoredQuery::agreesWith(const StoredQuery& other) const {
  return identity == other.identity && schema.specs() == other.schema.specs() &&
         (variant == other.variant || variant == 0 || other.variant == 0);
}

}  // namespace logmill
