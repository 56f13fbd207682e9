#include "store/state_file.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "store/partial.h"

namespace logmill {

StateLock::StateLock(const std::string& path, NewFileMode mode) {
  struct stat named {};
  const bool existed = stat(path.c_str(), &named) == 0;
  if (path == "-" || (existed && !S_ISREG(named.st_mode)))
    failUsage(concat("--state: ", printable(path), " is not a regular file"));
  // The previous holder may replace the file between our opening and locking it. The lock is then on the old file, so
  // we try again.
  do {
    file_ = File::open(path, O_RDWR | O_CREAT, mode);
    if (flock(file_.descriptor(), LOCK_EX | LOCK_NB) == 0) continue;
    if (errno == EWOULDBLOCK) failFile(path, "the state is in use: another run holds its lock");
    failSystem(path, "lock");
  } while (stat(path.c_str(), &named) != 0 || !sameFile(named, file_.status()));
  if (!existed && named.st_size == 0) made_.emplace(std::filesystem::canonical(path));
}

StateFile::StateFile(const std::string& path, NewFileMode mode)
    : lock_(path, mode), path_(path), draft_(std::make_unique<Sink>(path)), stream_(lock_.file()) {
  if (isMountPoint(path))
    failUsage(concat("--state: ", printable(path),
                     " is a mount point, which cannot be replaced in one step; mount its folder instead"));
  if (lock_.file().status().st_size == 0) return;
  reader_.emplace(stream_, lock_.file().name(), StoreKind::kState);
  reader_->checked([this] {
    stored_ = StoredPlan::decode(ByteReader(reader_->expect(BlockType::kPlan)));
    counters_ = decodeAccount(ByteReader(reader_->expect(BlockType::kCounters))).counters;
    store_.read(*reader_);
  });
}

void StateFile::checkIsOf(const QueryIdentity& identity, std::string_view description) const {
  if (!stored_ || identity.resumes(stored_->identity)) return;
  failUsage(concat(printable(lock_.file().name()),
                   " is the state of another query, zone or list of values; use a separate state file for each",
                   "\n  the state: ", stored_->summary(), "\n  this run:  ", printable(description)));
}

void StateFile::load(const ResultSchema* schema, const ResourceBudget& budget,
                     std::span<const StoredAggregation> named) {
  if (schema != nullptr) totals_ = std::make_unique<Aggregation>(schema->specs(), budget);
  tables_ = {{"", schema, totals_.get()}};
  tables_.insert(tables_.end(), named.begin(), named.end());
  if (!reader_) return;
  if (schema != nullptr) schema->addQuotingOf(stored_.value().schema);
  reader_->checked([this] { readGroups(*reader_, tables_); });
  if (!stream_.peek(1).empty()) reader_->failDamaged();
}

void StateFile::draft(const StoredPlan& plan, Aggregation* added, const Counters& counters) {
  if (totals_ && added != nullptr) totals_->absorbAll(*added);

  Account ofAllRuns;
  ofAllRuns.counters = counters_;
  ofAllRuns.counters += counters;
  if (!draft_) draft_ = std::make_unique<Sink>(path_);
  BlockWriter writer(*draft_, StoreKind::kState);
  writer.write(BlockType::kPlan, plan.encode());
  writer.write(BlockType::kCounters, encodeAccount(ofAllRuns));
  // Only a report has named tables, and its state may be shared as widely as its page, so it must hold no secrets.
  store_.write(writer, /*hidesSecrets=*/tables_.size() > 1);
  // Until a record has shown the kind of log, it is not known which named tables the state needs.
  writeGroups(std::span(tables_).first(plan.variant == 0 ? 1 : tables_.size()), {&writer, 1});
  draft_->sync();
}

void StateFile::commit() {
  if (flock(draft_->file().descriptor(), LOCK_EX | LOCK_NB) != 0) failSystem(path_, "lock");
  lock_.keepFile();
  draft_->commit();
  committed_ = std::move(draft_);
}

}  // namespace logmill
