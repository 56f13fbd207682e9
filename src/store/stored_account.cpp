#include "store/stored_account.h"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace logmill {
namespace {

Verdict readVerdict(ByteReader& in) {
  const auto* found = std::find(kVerdictNames.begin(), kVerdictNames.end(), in.string());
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
  appendVarint(out, kSteps);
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
    Counters::Step& into = counters.byStep[std::min<std::uint64_t>(step, kSteps - 1)];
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

}  // namespace logmill
