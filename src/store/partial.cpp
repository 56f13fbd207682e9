#include "store/partial.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/decompress.h"
#include "input/stream.h"
#include "plan/result_schema.h"
#include "store/checkpoint/checkpoint.h"
#include "store/groups.h"

namespace logmill {
namespace {

Verdict readVerdict(ByteReader& in) {
  const auto* found = std::ranges::find(kVerdictNames, in.string());
  if (found == kVerdictNames.end()) throw DamagedBytes();
  return static_cast<Verdict>(found - kVerdictNames.begin());
}

}  // namespace

std::string encodeAccount(const Account& account) {
  const Counters& counters = account.counters;
  std::string out;
  appendVarint(out, counters.files);
  appendVarint(out, counters.bytes);
  const auto& counts = counters.byVerdict;
  appendVarint(out, counts.size() - static_cast<std::size_t>(std::count(counts.begin(), counts.end(), 0)));
  for (std::size_t verdict = 0; verdict < counts.size(); ++verdict) {
    if (counts[verdict] == 0) continue;
    appendString(out, kVerdictNames[verdict]);
    appendVarint(out, counts[verdict]);
  }
  appendVarint(out, kFilterSteps);
  for (const Counters::Step& step : counters.byStep) {
    appendVarint(out, step.filtered);
    appendVarint(out, step.dropped);
  }
  for (const std::optional<FirstDrop>& first : account.firstDrops) {
    if (!first) continue;
    appendString(out, kVerdictNames[indexOf(first->dropped.reason)]);
    appendVarint(out, first->dropped.line);
    appendString(out, first->file);
  }
  return out;
}

Account decodeAccount(ByteReader in) {
  Account account;
  Counters& counters = account.counters;
  counters.files = in.varint();
  counters.bytes = in.varint();
  for (std::uint64_t count = in.varint(); count > 0; --count) {
    const Verdict verdict = readVerdict(in);
    counters[verdict] = in.varint();
  }
  for (std::uint64_t step = 0, steps = in.varint(); step < steps; ++step) {
    Counters::Step& into = counters.byStep[std::min<std::uint64_t>(step, kFilterSteps - 1)];
    into.filtered += in.varint();
    into.dropped += in.varint();
  }
  while (!in.done()) {
    const Verdict reason = readVerdict(in);
    if (!isDropped(reason)) throw DamagedBytes();
    const std::uint64_t line = in.varint();
    account.firstDrops[indexOf(reason)] = {0, std::string(in.string()), {reason, line, ""}};
  }
  return account;
}

void writePartial(std::deque<Sink>& sinks, const StoredPlan& plan, const Account& account, Aggregation& aggregation) {
  std::vector<BlockWriter> writers;
  for (Sink& sink : sinks) {
    BlockWriter& writer = writers.emplace_back(sink, StoreKind::kPartial);
    StoredPlan own = plan;
    if (writers.size() > 1) {
      own.parts = {newPartId(writers.size())};
      own.stateLines.clear();
    }
    writer.write(BlockType::kPlan, own.encode());
    writer.write(BlockType::kCounters, encodeAccount(writers.size() == 1 ? account : Account()));
  }
  writeGroups(std::array{StoredAggregation{"", &plan.schema, &aggregation}}, writers);
}

void MergedParts::add(const std::string& path) {
  const File file = File::openInput(path);
  auto bytes = std::make_unique<PeekStream>(file);
  const std::string_view compression = compressionOf(bytes->peek(kKiB));
  PeekStream stream(compression.empty() ? std::move(bytes) : decompress(compression, std::move(bytes), file.name()));
  // A part of an earlier version has no number of its own, so it is known by the file that holds it.
  const struct stat status = file.status();
  std::uint64_t id = S_ISREG(status.st_mode)
                         ? checksum(concat(status.st_ino, " ", status.st_size, " ", fileTimeOf(status.st_mtim)))
                         : newPartId(fileNames_.size());
  do {
    BlockReader reader(stream, file.name(), StoreKind::kPartial);
    reader.checked([&] { addPart(reader, ++id); });
  } while (!stream.peek(1).empty());
  stream.checkEnd();
}

// Notes that the latest file holds this range of a source, and refuses it if an earlier file holds any of it.
void MergedParts::claim(std::uint64_t source, std::uint64_t begin, std::uint64_t end) {
  if (begin >= end) return;
  const auto next = claims_.upper_bound({source, begin});
  if (next != claims_.end() && next->first.first == source && next->second.begin < end) {
    failUsage(concat(printable(fileNames_[next->second.file]), " and ", printable(fileNames_.back()),
                     " hold the same part, which would be counted twice; leave one of them out"));
  }
  claims_[{source, end}] = {begin, fileNames_.size() - 1};
}

void MergedParts::addPart(BlockReader& reader, std::uint64_t idOfFile) {
  StoredPlan ofPart = StoredPlan::decode(ByteReader(reader.expect(BlockType::kPlan)));
  if (ofPart.schema.aggregates.empty()) reader.failDamaged();
  if (!aggregation) aggregation.emplace(ofPart.schema.specs(), budget_);
  if (stored && !stored->agreesWith(ofPart)) {
    failUsage(concat(
        "these parts are from different queries, zones or kinds of log, or have different times for an age:\n  ",
        printable(firstFile_), ": ", stored->summary(), "\n  ", printable(reader.fileName()), ": ", ofPart.summary()));
  }
  if (ofPart.parts.empty()) ofPart.parts = {idOfFile};
  fileNames_.push_back(reader.fileName());
  for (const std::uint64_t part : ofPart.parts) claim(part, 0, 1);
  for (const auto& [state, begin, end] : ofPart.stateLines) claim(state, begin + 1, end + 1);
  std::vector<StoredPlan::StateLines> lines = stored ? std::move(stored->stateLines) : decltype(lines)();
  lines.insert(lines.end(), ofPart.stateLines.begin(), ofPart.stateLines.end());
  std::vector<std::uint64_t> parts = stored ? std::move(stored->parts) : std::vector<std::uint64_t>();
  parts.insert(parts.end(), ofPart.parts.begin(), ofPart.parts.end());
  const ResultSchema schema = ofPart.schema;
  // The parts of `--since today` are made at different times, and the latest decides where the time range ends.
  const Period period =
      stored && stored->schema.period.present >= schema.period.present ? stored->schema.period : schema.period;
  if (!stored || (stored->variant == 0 && ofPart.variant != 0)) {
    stored = std::move(ofPart);
    firstFile_ = reader.fileName();
    plan = stored->planGroups();
  }
  stored->parts = std::move(parts);
  stored->stateLines = std::move(lines);
  stored->schema.period = period;
  stored->schema.addQuotingOf(schema);
  plan.setPeriod(period);
  account.addLater(decodeAccount(ByteReader(reader.expect(BlockType::kCounters))));
  readGroups(reader, std::array{StoredAggregation{"", &schema, &*aggregation}});
}

}  // namespace logmill
