#include "engine/partial.h"

#include "base/error.h"
#include "base/text.h"
#include "store/groups.h"

namespace logmill {
namespace {

// The text of a dropped line is not stored: a part may go where its log may not.
std::string encodeAccount(const Account& account) {
  std::string out;
  appendCounters(out, account.counters);
  for (const std::optional<FirstDrop>& first : account.firstDrops) {
    appendVarint(out, first ? first->dropped.line : 0);
    appendString(out, first ? first->file : "");
  }
  return out;
}

void addAccount(ByteReader in, Account& account) {
  account.counters += readCounters(in);
  for (std::optional<FirstDrop>& first : account.firstDrops) {
    const std::uint64_t line = in.varint();
    const std::string_view file = in.string();
    if (!first && line > 0) first = {0, std::string(file), {Verdict::kMalformed, line, ""}};
  }
}

}  // namespace

void writePartial(std::deque<Sink>& sinks, const StoredQuery& query, const Account& account, Aggregation& aggregation) {
  std::vector<BlockWriter> writers;
  for (Sink& sink : sinks) {
    BlockWriter& writer = writers.emplace_back(sink, StoreKind::kPartial);
    writer.write(BlockType::kQuery, query.encode());
    writer.write(BlockType::kCounters, encodeAccount(writers.size() == 1 ? account : Account()));
  }
  writeGroups(&aggregation, writers);
}

void MergedParts::add(const std::string& path) {
  const File file = File::openInput(path);
  PeekStream stream(std::make_unique<FileStream>(file));
  do {
    BlockReader reader(stream, file.name(), StoreKind::kPartial);
    try {
      addPart(reader);
    } catch (const DamagedBytes&) {
      reader.failDamaged();
    }
  } while (!stream.peek(1).empty());
  stream.checkEnd();
}

void MergedParts::addPart(BlockReader& reader) {
  StoredQuery ofPart = StoredQuery::decode(ByteReader(reader.expect(BlockType::kQuery)));
  if (ofPart.shape.aggregates.empty()) reader.failDamaged();
  if (!aggregation) aggregation.emplace(ofPart.shape.specs(), workspace_);
  if (query && !query->agreesWith(ofPart)) {
    failUsage(concat(
        "these parts are from different queries, zones or kinds of log, or have different times for an age:\n  ",
        printable(firstFile_), ": ", query->summary(), "\n  ", printable(reader.fileName()), ": ", ofPart.summary()));
  }
  if (!query || (query->variant == Variant::kUnknown && ofPart.variant != Variant::kUnknown)) {
    query = std::move(ofPart);
    firstFile_ = reader.fileName();
  }
  addAccount(ByteReader(reader.expect(BlockType::kCounters)), account);
  readGroups(reader, &*aggregation);
}

}  // namespace logmill
