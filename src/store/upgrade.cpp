#include "store/upgrade.h"

#include <array>
#include <set>
#include <utility>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "base/bytes.h"
#include "base/counters.h"
#include "functions/secrets.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "plan/result_schema.h"
#include "query/spec.h"
#include "store/checkpoint/checkpoint.h"
#include "store/partial.h"
#include "store/stored_plan.h"
#include "value/level.h"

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
  QuerySpec spec{.tz = std::string(in.string()), .sumsFirstPages = true};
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

// Version 2 sampled four lines from each end, without their offsets, and kept a few words of the last ones.
void readOldFileSection(ByteReader in, Checkpoint& checkpoint) {
  constexpr std::size_t kLines = 4;
  constexpr std::uint64_t kHasTime = 2;
  constexpr std::uint64_t kIsRare = 4;
  checkpoint.identity.inode = in.varint();
  for (FileTime* time : {&checkpoint.identity.birth, &checkpoint.modified, &checkpoint.goneSince})
    *time = static_cast<FileTime>(in.signedVarint());
  checkpoint.signature = in.fixed<std::uint64_t>();
  checkpoint.position.endsInRecord = in.varint() != 0;
  checkpoint.position.sampleEnd = in.varint();
  Fingerprint& fingerprint = checkpoint.position.fingerprint;
  fingerprint.preambleBytes = in.varint();
  const bool hasTwoTimes = in.fixed<std::uint64_t>() != 0;
  fingerprint.start = static_cast<Instant>(in.signedVarint());
  fingerprint.end = fingerprint.nearEnd = static_cast<Instant>(in.signedVarint());
  std::set<std::uint64_t> hashes;
  bool hasTimes = false;
  for (std::size_t line = 0; line < 2 * kLines; ++line) {
    const std::uint64_t bits = in.varint();
    if (bits == 0) continue;
    const auto hash = in.fixed<std::uint64_t>();
    hasTimes |= (bits & kHasTime) != 0;
    if (!hashes.insert(hash).second) continue;
    if (line < kLines) fingerprint.opening.push_back(hash);
    if ((bits & kIsRare) != 0) fingerprint.ends.push_back({Fingerprint::kUnknownOffset, hash});
  }
  if (hasTimes && !fingerprint.hasTimes()) fingerprint.start = fingerprint.nearEnd = fingerprint.end = 1;
  fingerprint.variety = varietyOf(hashes.size(), hasTwoTimes ? 2 : static_cast<std::size_t>(hasTimes));
}

// A checkpoint of version 1 had no sections.
std::string upgradeCheckpoints(ByteReader in, bool hasSections) {
  std::string out;
  while (!in.done()) {
    Checkpoint checkpoint;
    Progress& position = checkpoint.position;
    checkpoint.path = in.string();
    position.bookmark = {in.varint(), in.fixed<std::uint64_t>(), in.fixed<std::uint64_t>()};
    position.lines = in.varint();
    position.framerState = in.string();
    checkpoint.archiveHash = in.fixed<std::uint64_t>();
    for (bool* flag : {&position.hasUnread, &checkpoint.isCopy, &checkpoint.wasGrowing}) *flag = in.varint() != 0;
    if (in.varint() != 0) checkpoint.goneSince = fileTimeNow();  // A file section has the true time.
    for (const auto& [name, bytes] : hasSections ? readSections(in) : Sections()) {
      if (name != "file") throw DamagedBytes();
      readOldFileSection(ByteReader(bytes), checkpoint);
    }
    appendCheckpoint(out, checkpoint);
  }
  return out;
}

// Version 2 had one group for a pattern's warnings and errors. Each of the two now gets the times of both.
void appendProblems(std::string& out, std::string_view pattern, ByteReader state) {
  const std::uint64_t records = state.varint();
  const std::uint64_t errors = state.varint();
  if (errors > records) throw DamagedBytes();
  for (const auto& [level, count] : {std::pair(Level::kError, errors), std::pair(Level::kWarn, records - errors)}) {
    if (count == 0) continue;
    std::string key;
    appendKeyPart(key, pattern, /*isLast=*/false);
    appendString(out, key.append(nameOf(level)));
    appendVarint(out, count);
    appendVarint(out, level == Level::kError ? count : 0);
    out += ByteReader(state).rest();
  }
}

}  // namespace

std::optional<std::string> upgradeBlock(std::uint32_t version, BlockType type, std::string_view payload) {
  if (type == BlockType::kPlan && version <= 2) return upgradePlan(ByteReader(payload), /*hasSections=*/version == 2);
  if (type == BlockType::kCounters && version == 1) return upgradeCounters(ByteReader(payload));
  if (type == BlockType::kFiles && version <= 2)
    return upgradeCheckpoints(ByteReader(payload), /*hasSections=*/version == 2);
  return std::nullopt;
}

// Version 2 kept secrets in the keys that are now redacted, and in the pages that `first` and `last` hold. It kept
// each level as it was logged.
std::optional<std::string> upgradePanelGroups(std::uint32_t version, std::string_view panel, std::string_view payload,
                                              const ResultSchema& schema, const Aggregation& groups) {
  if (version > 2) return std::nullopt;
  ByteReader in(payload);
  const std::uint64_t table = in.varint();
  if (table >= groups.tableCount()) throw DamagedBytes();
  const bool redactsKey =
      (schema.keys.size() == 1 || panel == "problems") && schema.keys[0].typed.starts_with("redact(");
  std::vector<std::uint64_t> state(groups.layoutOf(table).bytes());
  std::string out;
  appendVarint(out, table);
  while (!in.done()) {
    const std::string_view key = in.string();
    const std::string_view group = Aggregation::groupOf(table, key);
    std::string newKey = redactsKey ? redacted(group) : std::string(group);
    if (const std::optional<Level> level = panel == "levels" ? levelOf(group) : std::nullopt) newKey = nameOf(*level);
    if (table > 0) appendString(newKey, std::exchange(newKey, {}));
    newKey.append(between(endOf(group), endOf(key)));
    std::string newState;
    for (const auto& [function, offset] : groups.layoutOf(table).parts()) {
      if (function == &functionOf(AggregateKind::kFirst) || function == &functionOf(AggregateKind::kLast)) {
        appendVarint(newState, in.varint());
        appendSigned(newState, in.signedVarint());
        appendString(newState, redacted(in.string()));
      } else {
        function->decode(in, reinterpret_cast<char*>(state.data()));
        function->encode(reinterpret_cast<const char*>(state.data()), newState);
      }
    }
    if (panel == "problems") {
      appendProblems(out, newKey, ByteReader(newState));
    } else {
      appendString(out, newKey);
      out += newState;
    }
  }
  return out;
}

}  // namespace logmill
