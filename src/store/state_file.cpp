#include "store/state_file.h"

#include <sys/file.h>

#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "store/stored_account.h"

namespace logmill {

namespace {

std::string respelt(std::string identity, std::span<const Respelling> respellings) {
  for (const auto& [former, present] : respellings) {
    if (const std::size_t at = identity.find(former); at != kNotFound) identity.replace(at, former.size(), present);
  }
  return identity;
}

}  // namespace

StateFile::StateFile(const std::string& path)
    : lock_(path),
      path_(path),
      draft_(std::make_unique<Sink>(path)),
      stream_(std::make_unique<FileStream>(lock_.file())) {
  if (isMountPoint(path))
    failUsage(concat("--state: ", printable(path),
                     " is a mount point, which cannot be replaced in one step; mount its folder instead"));
  if (lock_.file().status().st_size > 0)
    reader_ = std::make_unique<BlockReader>(stream_, lock_.file().name(), StoreKind::kState);
  readChecked([this](BlockReader& reader) {
    stored_ = StoredQuery::decode(ByteReader(reader.expect(BlockType::kQuery)), reader.version());
    ByteReader counters(reader.expect(BlockType::kCounters));
    counters_ = readCounters(counters, reader.version());
    store_.read(reader);
  });
}

void StateFile::readChecked(const std::function<void(BlockReader&)>& read) {
  if (!reader_) return;
  try {
    read(*reader_);
  } catch (const DamagedBytes&) {
    reader_->failDamaged();
  }
}

void StateFile::checkIsOf(const StoredQuery& query, std::span<const Respelling> respellings) const {
  if (stored_ && stored_->identity != query.identity && respelt(stored_->identity, respellings) != query.identity) {
    failUsage(concat(printable(lock_.file().name()),
                     " is the state of another query, zone or list of values; each needs its own",
                     "\n  the state: ", stored_->summary(), "\n  this run:  ", printable(query.description)));
  }
}

void StateFile::load(const ResultSchema& schema, const std::optional<ResourceBudget>& forTotals,
                     std::span<const StoredTable> named) {
  if (forTotals) totals_ = std::make_unique<Aggregation>(schema.specs(), *forTotals);
  tables_ = {{"", &schema, totals_.get()}};
  tables_.insert(tables_.end(), named.begin(), named.end());
  readChecked([&](BlockReader& reader) {
    readGroups(reader, tables_);
    if (!stream_.peek(1).empty()) reader.failDamaged();
  });
}

void StateFile::draft(const StoredQuery& query, Aggregation* added, const Counters& counters) {
  if (totals_ && added != nullptr) totals_->absorbAll(*added);
  std::string countersBlock;
  appendCounters(countersBlock, Counters(counters_) += counters);

  if (!draft_) draft_ = std::make_unique<Sink>(path_);
  BlockWriter writer(*draft_, StoreKind::kState);
  writer.write(BlockType::kQuery, query.encode());
  writer.write(BlockType::kCounters, countersBlock);
  store_.write(writer);
  // Until a record shows the kind of log, it is not known which tables it has.
  writeGroups(std::span(tables_).first(query.variant == 0 ? 1 : tables_.size()), {&writer, 1});
  draft_->sync();
}

void StateFile::commit() {
  if (flock(draft_->file().descriptor(), LOCK_EX | LOCK_NB) != 0) failSystem(path_, "lock");
  lock_.keepFile();
  draft_->commit();
  committed_ = std::move(draft_);
}

}  // namespace logmill
