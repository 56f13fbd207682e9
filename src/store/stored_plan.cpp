#include "store/stored_plan.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "aggregate/aggregate_function.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "plan/expression.h"
#include "query/syntax/value_list.h"
#include "store/blocks.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

template <typename Enum>
void appendChoice(std::string& out, Enum value) {
  appendVarint(out, static_cast<std::uint64_t>(value));
}

void appendTexts(std::string& out, const std::vector<std::string>& texts) {
  appendVarint(out, texts.size());
  for (const std::string& text : texts) appendString(out, text);
}

void appendInstant(std::string& out, std::optional<Instant> time) {
  appendChoice(out, time.has_value());
  appendSigned(out, time.value_or(0));
}

void appendSpan(std::string& out, std::optional<Span> span) {
  appendVarint(out, span ? span->count : 0);
  appendChoice(out, span.value_or(Span()).unit);
}

std::optional<Span> readSpan(ByteReader& in) {
  // This is far beyond any span that can be typed, and far below what would overflow a time.
  constexpr std::uint64_t kLargestSpanCount = 400'000'000;
  const std::uint64_t count = in.varint();
  const Span::Unit unit = in.choice(Span::Unit::kMonth);
  if (count > (unit == Span::Unit::kSecond ? kLargestSpanCount : kLargestSpanCount / 300)) throw DamagedBytes();
  return count > 0 ? std::optional(Span{unit, static_cast<std::int64_t>(count)}) : std::nullopt;
}

// A stored result may come from another machine, so its zone must not name a file on this one. The exception is
// /etc/localtime, which stands for a machine's own zone if that has no name.
std::string checkedZoneName(std::string zone) {
  if (zone != "/etc/localtime" && (zone.starts_with('/') || zone.starts_with("file:") || contains(zone, ".."))) {
    failUsage(
        concat("a stored result names the file ", quote(zone), " as its zone; make it with --tz and a zone's name"));
  }
  return zone;
}

std::string encodeSchema(const ResultSchema& schema) {
  std::string out;
  appendVarint(out, schema.keys.size());
  for (const KeyColumn& key : schema.keys) {
    appendString(out, key.title);
    appendString(out, key.typed);
    appendChoice(out, key.type);
    appendChoice(out, key.unit);
    appendChoice(out, key.spelling);
    appendSigned(out, key.edgeWidth.value_or(-1));
    appendChoice(out, key.quoting.seen());
  }
  appendVarint(out, schema.aggregates.size());
  for (const Aggregate& aggregate : schema.aggregates) {
    appendString(out, aggregate.typed);
    appendChoice(out, aggregate.spec.kind);
    appendVarint(out, aggregate.spec.argument);
    appendSigned(out, aggregate.spec.percent);
    appendChoice(out, aggregate.unit);
    appendChoice(out, aggregate.mayBeTime);
    appendChoice(out, aggregate.quoting.seen());
  }
  appendVarint(out, schema.values.size());
  for (const ValueColumn& value : schema.values) {
    appendString(out, value.title);
    appendString(out, value.typed);
  }
  appendSpan(out, schema.every);
  appendString(out, schema.zone.name());
  const Period& period = schema.period;
  appendChoice(out, period.isUpToPresent);
  for (const std::optional<Instant> time : {period.since, period.until, std::optional(period.present)})
    appendInstant(out, time);
  return out;
}

ResultSchema decodeSchema(ByteReader& in) {
  ResultSchema schema;
  for (std::uint64_t count = in.varint(); count > 0; --count) {
    schema.keys.push_back({std::string(in.string()), std::string(in.string()), in.choice(KeyType::kPattern)});
    readKeyDetails(in, schema.keys.back());
    schema.keys.back().quoting.add(in.choice(Quoting::kBoth));
  }
  for (std::uint64_t count = in.varint(); count > 0; --count) {
    schema.aggregates.push_back(readAggregate(std::string(in.string()), in));
    schema.aggregates.back().quoting.add(in.choice(Quoting::kBoth));
  }
  for (std::uint64_t count = in.varint(); count > 0; --count)
    schema.values.push_back({std::string(in.string()), std::string(in.string())});
  readBuckets(in, schema);
  schema.period = readPeriod(in);
  return schema;
}

void appendOptions(std::string& out, const QuerySpec& spec, SpecOption::StoredFor stage) {
  Sections options;
  for (const SpecOption& option : kSpecOptions) {
    const auto values = (option.storedFor & stage) != 0 ? option.get(spec) : std::nullopt;
    if (values) appendTexts(options.emplace_back(option.name, std::string()).second, *values);
  }
  appendSections(out, options);
}

QuerySpec readOptions(ByteReader& in, SpecOption::StoredFor stage) {
  QuerySpec spec;
  for (const auto& [name, bytes] : readSections(in)) {
    const auto* const option = std::ranges::find(kSpecOptions, name, &SpecOption::name);
    if (option == kSpecOptions.end() || (option->storedFor & stage) == 0) throw DamagedBytes();
    ByteReader values(bytes);
    option->set(spec, readTexts(values));
  }
  return spec;
}

std::string encodeSession(const StoredPlan::Session& session) {
  std::string out;
  appendInstant(out, session.options.now);
  appendChoice(out, session.options.sumsFirstPages);
  appendOptions(out, session.options, SpecOption::kSession);
  for (const auto& [path, lines] : session.files) {
    appendString(out, path);
    appendTexts(out, lines);
  }
  return out;
}

StoredPlan::Session decodeSession(ByteReader& in) {
  const Instant now = readInstant(in).value_or(0);
  const bool sumsFirstPages = in.choice(true);
  StoredPlan::Session session{readOptions(in, SpecOption::kSession), readFileCopies(in)};
  session.options.now = now;
  session.options.sumsFirstPages = sumsFirstPages;
  checkedZoneName(session.options.tz);
  return session;
}

// The page views are not read again, so any fields will do for the visitor and the page.
Plan planSession(const StoredPlan::Session& session, const ResultSchema& fragments) {
  QuerySpec options = session.options;
  options.operation = Operation::kCountVisits;
  // The time range is stored in the schema, and not as text. Any range with both ends lets rate() be parsed.
  if (fragments.period.withBothEnds()) {
    options.since = "@0";
    options.until = "@1";
  }
  const OptionFiles files{.copies = std::make_shared<OptionFiles::Copies>(session.files), .isSealed = true};
  Plan plan = planQuery(parseQuery(std::move(options), files), {{.visitor = "c1", .page = "c1"}}).plan;
  plan.stages.erase(plan.stages.end() - std::ssize(plan.rowStages()), plan.stages.end());

  const SessionStage& stage = *plan.find<SessionStage>();
  const bool hasVisitor = fragments.keys.size() > (stage.gap ? 1 : 0) + stage.keysAfterVisitor();
  if (!hasVisitor || fragments.every.has_value() != stage.gap.has_value() ||
      fragments.specs() != plan.storedSchema().specs())
    throw DamagedBytes();
  plan.stages.erase(plan.stages.begin(), plan.stages.begin() + std::ssize(plan.recordStages()));
  plan.stages.insert(plan.stages.begin(), AggregateStage{fragments});
  plan.setPeriod(fragments.period);
  return plan;
}

}  // namespace

std::vector<std::string> readTexts(ByteReader& in) {
  std::vector<std::string> texts;
  for (std::uint64_t count = in.varint(); count > 0; --count) texts.emplace_back(in.string());
  return texts;
}

std::optional<Instant> readInstant(ByteReader& in) {
  const bool isSet = in.choice(true);
  const Int128 instant = in.signedVarint();
  if (instant != static_cast<Instant>(instant) || !isInCalendar(secondsOf(static_cast<Instant>(instant))))
    throw DamagedBytes();
  return isSet ? std::optional(static_cast<Instant>(instant)) : std::nullopt;
}

Period readPeriod(ByteReader& in) {
  const bool isUpToPresent = in.choice(true);
  return {readInstant(in), readInstant(in), readInstant(in).value_or(0), isUpToPresent};
}

OptionFiles::Copies readFileCopies(ByteReader& in) {
  OptionFiles::Copies copies;
  while (!in.done()) {
    const std::string path(in.string());
    copies[path] = readTexts(in);
  }
  return copies;
}

Aggregate readAggregate(std::string typed, ByteReader& in) {
  Aggregate aggregate{std::move(typed),
                      {in.choice(AggregateKind::kStandardDeviation), in.varint(), in.signedVarint()},
                      in.choice(Unit::kMixed),
                      in.choice(true)};
  if (aggregate.spec.percent < 0 || aggregate.spec.percent > wholeDecimal(100)) throw DamagedBytes();
  return aggregate;
}

void readBuckets(ByteReader& in, ResultSchema& schema) {
  schema.every = readSpan(in);
  if (schema.every && (schema.keys.empty() || schema.keys[0].type != KeyType::kBucket)) throw DamagedBytes();
  schema.zone = Zone::named(checkedZoneName(std::string(in.string())));
}

void readKeyDetails(ByteReader& in, KeyColumn& key) {
  key.unit = in.choice(Unit::kMixed);
  key.spelling = in.choice(StaticType::Spelling::kMonth);
  if (const Decimal width = in.signedVarint(); width >= 0 && key.type == KeyType::kNumber) key.edgeWidth = width;
}

StoredPlan StoredPlan::of(const Plan& plan, const ParsedQuery& query, const Preset& preset) {
  StoredPlan stored{.scores = plan.find<ScoreStage>() != nullptr, .sortOptions = query.spec};
  if (plan.find<AggregateStage>() != nullptr) stored.schema = plan.storedSchema();
  if (plan.find<SessionStage>() == nullptr) return stored;
  QuerySpec& options = stored.session.emplace(Session{query.spec, *query.context.files.copies}).options;
  options.tz = query.context.zone.name();
  if (options.agg.empty()) options.agg = preset.defaults.agg;
  return stored;
}

std::string StoredPlan::encode() const {
  Sections stages = {{"aggregate", encodeSchema(schema)}};
  if (schema.compare) appendSpan(stages.emplace_back("compare", std::string()).second, schema.compare);
  if (session) stages.emplace_back("session", encodeSession(*session));
  if (scores) stages.emplace_back("score", std::string());
  appendOptions(stages.emplace_back("sort", std::string()).second, sortOptions, SpecOption::kSort);
  std::string& ids = stages.emplace_back("parts", std::string()).second;
  for (const std::uint64_t part : parts) appendFixed(ids, part);
  if (!stateLines.empty()) stages.emplace_back("lines", std::string());
  for (const StateLines& lines : stateLines) appendFixed(stages.back().second, lines);

  std::string out;
  appendString(out, identity);
  appendChoice(out, variant);
  appendString(out, description);
  appendSections(out, stages);
  return out;
}

StoredPlan StoredPlan::decode(ByteReader in) {
  StoredPlan plan{std::string(in.string()), in.choice<std::uint8_t>(UINT8_MAX), std::string(in.string())};
  for (const auto& [name, bytes] : readSections(in)) {
    ByteReader stage(bytes);
    if (name == "aggregate") {
      plan.schema = decodeSchema(stage);
    } else if (name == "compare") {
      plan.schema.compare = readSpan(stage);
    } else if (name == "session") {
      plan.session = decodeSession(stage);
    } else if (name == "score") {
      plan.scores = true;
    } else if (name == "sort") {
      plan.sortOptions = readOptions(stage, SpecOption::kSort);
    } else if (name == "parts") {
      while (!stage.done()) plan.parts.push_back(stage.fixed<std::uint64_t>());
    } else if (name == "lines") {
      while (!stage.done()) plan.stateLines.push_back(stage.fixed<StateLines>());
    } else {
      throw DamagedBytes();
    }
  }
  const ResultSchema& schema = plan.schema;
  const bool canBeScored =
      schema.keys.size() == 2 && !schema.every && !plan.session && schema.aggregates.size() == ScoreStage::kSlotCount;
  const std::optional<std::size_t> setHash = schema.indexOf(AggregateKind::kSetHash);
  if (plan.scores ? !canBeScored || setHash != ScoreStage::kEvidence : setHash.has_value()) throw DamagedBytes();
  if (schema.compare && (plan.scores || schema.values.size() % 3 != 0)) throw DamagedBytes();
  return plan;
}

Plan StoredPlan::planGroups() const {
  if (schema.values.empty()) throw DamagedBytes();
  if (session) return planSession(*session, schema);
  AggregateStage aggregate{schema};
  resolveValues(aggregate.schema, /*isStored=*/true);
  Plan plan{.stages = {std::move(aggregate)}};
  if (schema.hasPatterns()) plan.stages.emplace_back(ClusterStage{});
  return plan;
}

std::string StoredPlan::summary() const {
  const bool hasBuckets = session ? !session->options.every.empty() : schema.every.has_value();
  return printable(hasBuckets ? concat(description, " (in ", session ? session->options.tz : schema.zone.name(), ")")
                              : description);
}

bool StoredPlan::agreesWith(const StoredPlan& other) const {
  return identity == other.identity && schema.specs() == other.schema.specs() &&
         (variant == other.variant || variant == 0 || other.variant == 0);
}

}  // namespace logmill
