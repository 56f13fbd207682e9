#include "store/upgrade.h"

#include <array>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "base/bytes.h"
#include "base/counters.h"
#include "plan/expression.h"
#include "plan/result_schema.h"
#include "query/spec.h"
#include "store/partial.h"
#include "store/stored_plan.h"

namespace logmill {
namespace {

// In the old versions each aggregate was also a printed column, unless a section said otherwise.
ResultSchema readOldSchema(ByteReader& in) {
  ResultSchema schema;
  for (std::uint64_t count = in.varint(); count > 0; --count) {
    schema.keys.push_back({std::string(in.string()), std::string(in.string()), in.choice(KeyType::kPattern)});
    schema.keys.back().unit = staticTypeOfField(schema.keys.back().typed).unit;
  }
  for (std::uint64_t count = in.varint(); count > 0; --count) {
    schema.values.push_back({std::string(in.string()), std::string(in.string())});
    schema.aggregates.push_back(readAggregate(schema.values.back().typed, in));
  }
  readBuckets(in, schema);
  return schema;
}

QuerySpec readOldSortOptions(ByteReader& in) {
  QuerySpec options{.per = std::string(in.string()), .sort = std::string(in.string())};
  for (std::optional<std::uint64_t>* limit : {&options.top, &options.topGroups}) {
    if (const auto plusOne = in.varint<Uint128>(); plusOne != 0) *limit = static_cast<std::uint64_t>(plusOne - 1);
  }
  options.reverse = in.choice(true);
  options.having = readTexts(in);
  options.failIf = readTexts(in);
  return options;
}

StoredPlan::Session readOldSession(ByteReader& in) {
  QuerySpec spec{.tz = std::string(in.string())};
  spec.now = readInstant(in).value_or(0);
  for (std::string* text : {&spec.by, &spec.agg, &spec.every, &spec.timeField, &spec.per, &spec.pivot, &spec.gap})
    *text = in.string();
  for (std::vector<std::string>* list : {&spec.set, &spec.where, &spec.steps}) *list = readTexts(in);
  return {spec, readFileCopies(in)};
}

void applyOldSection(std::string_view name, ByteReader in, StoredPlan& plan) {
  if (name == "pivot") {
    plan.sortOptions.pivot = in.rest();
  } else if (name == "values") {
    plan.schema.values.clear();
    do {
      plan.schema.values.push_back({std::string(in.string()), std::string(in.string())});
    } while (!in.done());
  } else if (name == "keys") {
    for (KeyColumn& key : plan.schema.keys) readKeyDetails(in, key);
  } else if (name == "visits") {
    plan.session = readOldSession(in);
  } else if (name == "period") {
    plan.schema.period = readPeriod(in);
  } else {
    throw DamagedBytes();
  }
}

// Versions 1 and 2 held a fixed list of fields in place of stages, to which version 2 added sections.
std::string upgradePlan(ByteReader in, bool hasSections) {
  StoredPlan plan{std::string(in.string()), in.choice<std::uint8_t>(UINT8_MAX), std::string(in.string()),
                  readOldSchema(in)};
  plan.sortOptions = readOldSortOptions(in);
  for (const auto& [name, bytes] : hasSections ? readSections(in) : Sections())
    applyOldSection(name, ByteReader(bytes), plan);
  plan.scores = plan.schema.indexOf(AggregateKind::kSetHash).has_value();
  return plan.encode();
}

// Version 1 had a fixed position for each verdict, and no counts for each step.
std::string upgradeCounters(ByteReader in) {
  using enum Verdict;
  constexpr std::array kVerdicts = {kLineTooLong, kMalformed, kTooFewFields, kBlankField, kBadNumber,
                                    kBadTime,     kUsed,      kFiltered,     kSkipped};
  Account account;
  Counters& counters = account.counters;
  counters.files = in.varint();
  counters.bytes = in.varint();
  for (const Verdict verdict : kVerdicts) counters[verdict] = in.varint();
  counters.byStep[0] = {counters[kFiltered], counters.dropped()};
  // The first drops follow only in a partial result, and not in a state.
  for (const Verdict verdict : kVerdicts) {
    if (in.done() || !isDropped(verdict)) break;
    const std::uint64_t line = in.varint();
    const std::string_view file = in.string();
    if (line > 0) account.firstDrops[indexOf(verdict)] = {0, std::string(file), {verdict, line, ""}};
  }
  return encodeAccount(account);
}

// A checkpoint of version 1 had no list of sections at its end.
std::string upgradeCheckpoints(std::string_view payload) {
  constexpr int kFlags = 4;
  std::string out;
  while (!payload.empty()) {
    ByteReader in(payload);
    in.string();                          // The path.
    in.varint();                          // The offset.
    in.bytes(2 * sizeof(std::uint64_t));  // The hashes of the head and the tail.
    in.varint();                          // The number of lines.
    in.string();                          // The framer's state.
    in.bytes(sizeof(std::uint64_t));      // The hash of an archive.
    for (int flag = 0; flag < kFlags; ++flag) in.varint();
    const std::string_view rest = in.rest();
    out += payload.substr(0, payload.size() - rest.size());
    appendSections(out, {});
    payload = rest;
  }
  return out;
}

}  // namespace

std::optional<std::string> upgradeBlock(std::uint32_t version, BlockType type, std::string_view payload) {
  if (type == BlockType::kPlan && version <= 2) return upgradePlan(ByteReader(payload), /*hasSections=*/version == 2);
  if (type == BlockType::kCounters && version == 1) return upgradeCounters(ByteReader(payload));
  if (type == BlockType::kFiles && version == 1) return upgradeCheckpoints(payload);
  return std::nullopt;
}

}  // namespace logmill
