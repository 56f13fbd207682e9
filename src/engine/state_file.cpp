#include "engine/state_file.h"

#include "base/error.h"
#include "base/text.h"
#include "store/groups.h"

namespace logmill {

StateFile::StateFile(const std::string& path, const Query& query, const std::string& description,
                     const Workspace& workspace)
    : lock_(path), draft_(path), identity_(query.movingIdentity.empty() ? query.identity : query.movingIdentity) {
  if (query.job != Job::kClean && query.movingIdentity.empty())
    totals_ = std::make_unique<Aggregation>(query.shape.specs(), workspace);
  if (lock_.file().status().st_size > 0) read(lock_.file(), description);
}

void StateFile::read(const File& file, const std::string& description) {
  PeekStream stream(std::make_unique<FileStream>(file));
  BlockReader reader(stream, file.name(), StoreKind::kState);
  try {
    const StoredQuery stored = StoredQuery::decode(ByteReader(reader.expect(BlockType::kQuery)));
    if (stored.identity != identity_) {
      failUsage(concat(printable(file.name()),
                       " is the state of another query, zone or list of values; each needs its own",
                       "\n  the state: ", stored.summary(), "\n  this run:  ", printable(description)));
    }
    variant_ = stored.variant;
    ByteReader counters(reader.expect(BlockType::kCounters));
    counters_ = readCounters(counters);
    ledger_ = Ledger(ByteReader(reader.expect(BlockType::kFiles)));
    readGroups(reader, totals_.get());
  } catch (const DamagedBytes&) {
    reader.failDamaged();
  }
  if (!stream.peek(1).empty()) reader.failDamaged();
}

void StateFile::draft(StoredQuery query, Aggregation* added, const Counters& counters) {
  if (totals_ && added != nullptr) totals_->absorbAll(*added);
  counters_ += counters;
  query.identity = identity_;
  std::string countersBlock;
  appendCounters(countersBlock, counters_);
  BlockWriter writer(draft_, StoreKind::kState);
  writer.write(BlockType::kQuery, query.encode());
  writer.write(BlockType::kCounters, countersBlock);
  writer.write(BlockType::kFiles, ledger_.encode());
  writeGroups(totals_.get(), {&writer, 1});
  draft_.sync();
}

}  // namespace logmill
