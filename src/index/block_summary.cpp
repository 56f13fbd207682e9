#include "index/block_summary.h"

#include <algorithm>
#include <numeric>

namespace logmill {

void BlockSummary::forgetTimes() {
  earliest = -kLargestDecimal;
  latest = kLargestDecimal;
}

std::uint64_t BlockSummary::droppedLines() const {
  return std::accumulate(dropped.begin(), dropped.end(), std::uint64_t{0});
}

void BlockSummary::append(const BlockSummary& later) {
  for (const DroppedLine& drop : later.firstDrops) {
    if (dropped[indexOf(drop.reason)] == 0) firstDrops.push_back({drop.reason, lines + drop.line, "", drop.cause});
  }
  end = later.end;
  lines += later.lines;
  preambleLines += later.preambleLines;
  records += later.records;
  unextracted += later.unextracted;
  for (std::size_t reason = 0; reason < kEarlyReasons; ++reason) dropped[reason] += later.dropped[reason];
  earliest = std::min(earliest, later.earliest);
  latest = std::max(latest, later.latest);
  hasAssumedYear |= later.hasAssumedYear;
  mustBeRead |= later.mustBeRead;
}

Counters BlockSummary::counters() const {
  Counters counters;
  std::ranges::copy(dropped, counters.byVerdict.begin());
  counters[Verdict::kFiltered] = records + unextracted;
  counters[Verdict::kSkipped] = lines - counters.lines();
  counters.byStep[kParsingStep] = {unextracted, counters.dropped() - counters[Verdict::kBlankField]};
  counters.byStep[kRequiringStep].dropped = counters[Verdict::kBlankField];
  counters.byStep[kFirstConditionStep].filtered = records;
  return counters;
}

void BlockSummary::encode(std::string& out) const {
  for (const std::uint64_t number : {end, lines, preambleLines, records, unextracted}) appendVarint(out, number);
  const bool hasRange = knowsTimes() && earliest <= latest;
  appendVarint(out, (mustBeRead ? 1 : 0) + (hasAssumedYear ? 2 : 0) + (knowsTimes() ? 4 : 0) + (hasRange ? 8 : 0));
  if (hasRange) {
    appendSigned(out, earliest);
    appendVarint(out, static_cast<Uint128>(latest) - static_cast<Uint128>(earliest));
  }
  appendVarint(out, firstDrops.size());
  for (const DroppedLine& drop : firstDrops) {
    for (const std::uint64_t number : {std::uint64_t{indexOf(drop.reason)}, dropped[indexOf(drop.reason)], drop.line})
      appendVarint(out, number);
    appendString(out, drop.cause);
  }
}

BlockSummary BlockSummary::decode(ByteReader& reader) {
  BlockSummary block;
  for (std::uint64_t* number : {&block.end, &block.lines, &block.preambleLines, &block.records, &block.unextracted})
    *number = reader.varint();
  const std::uint64_t flags = reader.varint();
  block.mustBeRead = (flags & 1) != 0;
  block.hasAssumedYear = (flags & 2) != 0;
  if ((flags & 4) == 0) block.forgetTimes();
  if ((flags & 8) != 0) {
    block.earliest = reader.signedVarint();
    if (__builtin_add_overflow(block.earliest, reader.varint<Uint128>(), &block.latest)) throw DamagedBytes();
  }
  for (std::uint64_t reasons = reader.varint(); reasons > 0; --reasons) {
    DroppedLine& drop = block.firstDrops.emplace_back();
    drop.reason = reader.choice(Verdict::kBlankField);
    block.dropped[indexOf(drop.reason)] = reader.varint();
    drop.line = reader.varint();
    drop.cause = reader.string();
  }
  return block;
}

}  // namespace logmill
