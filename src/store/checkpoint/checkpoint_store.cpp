#include "store/checkpoint/checkpoint_store.h"

#include <absl/time/time.h>

#include <span>
#include <utility>

#include "base/bytes.h"
#include "base/limits.h"
#include "functions/secrets.h"

namespace logmill {
namespace {

// The state of every framer is a series of strings. Those that hold a log's text are whole lines, or start with the +
// of an unfinished message.
Checkpoint withoutSecrets(Checkpoint checkpoint) {
  std::string& state = checkpoint.position.framerState;
  for (ByteReader in(state); !in.done();) {
    const std::string_view lines = in.string();
    if (lines.ends_with('\n') || lines.starts_with('+'))
      overwriteSecrets(std::span(state).subspan(between(state.data(), lines.data()).size(), lines.size()));
  }
  return checkpoint;
}

}  // namespace

std::vector<std::string> CheckpointStore::advance() {
  constexpr FileTime kTimeToRemember = 400 * kFileDay;
  for (Change& change : changes_) {
    const Change* const original = change.original;
    change.awaitsSplit |= original != nullptr &&
                          (original->awaitsSplit || original->next.bookmark().offset < change.next.bookmark().offset);
  }
  std::vector<std::string> warnings;
  for (auto& [checkpoint, next, awaitsSplit, original, appended, warning] : std::exchange(changes_, {})) {
    if (awaitsSplit) continue;
    if (next.position.hasUnread) next.archiveHash = 0;
    if (!warning.empty()) warnings.push_back(std::move(warning));
    for (const std::size_t each : appended) checkpoints_[each].goneSince = now_;
    (checkpoint ? checkpoints_[*checkpoint] : checkpoints_.emplace_back()) = std::move(next);
  }
  std::erase_if(checkpoints_, [this](const Checkpoint& checkpoint) {
    return checkpoint.bookmark().offset == 0 ||
           (checkpoint.goneSince != 0 && checkpoint.goneSince < now_ - kTimeToRemember);
  });
  return warnings;
}

std::string CheckpointStore::earlierLosses() const {
  const Checkpoint* latest = nullptr;
  std::size_t count = 0;
  bool isCertain = false;
  for (const Checkpoint& checkpoint : checkpoints_) {
    if (checkpoint.loss == Loss::kNone || checkpoint.goneSince == now_) continue;
    if (++count == 1 || checkpoint.goneSince > latest->goneSince) latest = &checkpoint;
    isCertain |= checkpoint.loss == Loss::kCertain;
  }
  if (latest == nullptr) return "";
  const std::string day = absl::FormatTime("%Y-%m-%d", absl::FromUnixNanos(latest->goneSince), absl::UTCTimeZone());
  return concat(
      "lines ", isCertain ? "are" : "may be", " lost: ",
      count > 1 ? concat(count, " logs left the inputs while they were being written, and the last was ") : "",
      printable(latest->path), count > 1 ? "," : " left the inputs while it was being written,", " on ", day);
}

void CheckpointStore::write(BlockWriter& writer, bool hidesSecrets) const {
  constexpr std::size_t kBlockBytes = 128 * kKiB;
  std::string block;
  for (const Checkpoint& checkpoint : checkpoints_) {
    if (block.size() >= kBlockBytes) {
      writer.write(BlockType::kFiles, block);
      block.clear();
    }
    hidesSecrets ? appendCheckpoint(block, withoutSecrets(checkpoint)) : appendCheckpoint(block, checkpoint);
  }
  writer.write(BlockType::kFiles, block);
}

void CheckpointStore::read(BlockReader& reader) {
  do {
    for (ByteReader in(reader.expect(BlockType::kFiles)); !in.done();) {
      Checkpoint checkpoint = readCheckpoint(in);
      if (checkpoint.position.bookmark.offset > 0) checkpoints_.push_back(std::move(checkpoint));
    }
  } while (reader.peekType() == BlockType::kFiles);
}

}  // namespace logmill
