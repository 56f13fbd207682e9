// The input is an index entry as it is stored. Its checksum is left out, so that the fuzzer can reach the decoder.
#include "base/bytes.h"
#include "harness.h"
#include "index/entry.h"

namespace logmill::fuzz {
namespace {

void fuzzEntry(std::string_view input) {
  IndexEntry entry;
  try {
    entry = IndexEntry::decode(input);
  } catch (const DamagedBytes&) {
    return;
  }
  const std::string encoded = entry.encode();
  require(IndexEntry::decode(encoded).encode() == encoded, "an entry reads back");

  BlockSummary all;
  for (const BlockSummary& block : entry.blocks) all.append(block);
  require(all.counters().lines() == all.lines, "each line of a block has one verdict");
  if (entry.values) {
    const bool mayHold = entry.values->mayHold(entry.formatHash);
    require(IndexEntry::decode(encoded).values->mayHold(entry.formatHash) == mayHold, "a filter reads back");
  }
  struct stat grown {};
  grown.st_mtime = kNowSeconds;
  const std::size_t count = entry.blocks.size();
  entry.keepUnchangedBlocks(grown);
  require(entry.blocks.size() < count, "the last block of a log that has grown is read again");
}

}  // namespace
}  // namespace logmill::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  logmill::fuzz::fuzzEntry(logmill::fuzz::textOf(data, size));
  return 0;
}
