#include "store/checkpoint/checkpoint_store.h"

#include "base/bytes.h"
#include "base/limits.h"

namespace logmill {

std::vector<std::string> CheckpointStore::advance() {
  constexpr FileTime kTimeToRemember = 400 * kFileDay;
  constexpr FileTime kLongAgo = 1;
  superseded_ = std::move(nextSuperseded_);
  for (const std::size_t checkpoint : gone_) checkpoints_[checkpoint].goneSince = now_;
  for (; !changes_.empty(); changes_.pop_front()) {
    auto& [checkpoint, next, split, originalSplit, appended] = changes_.front();
    if (split && !ends_.at(*split)) continue;
    if (originalSplit && ends_.at(*originalSplit).value_or(Progress()).bookmark.offset < next.position.bookmark.offset)
      continue;
    if (split) next.position = ends_[*split].value_or(next.position);
    if (next.position.hasUnread) next.archiveHash = 0;
    for (const std::size_t joined : appended) checkpoints_[joined].goneSince = now_;
    if (checkpoint) {
      checkpoints_[*checkpoint] = std::move(next);
    } else if (next.position.bookmark.offset > 0) {
      checkpoints_.push_back(std::move(next));
    }
  }
  for (const auto& [copy, log] : std::exchange(promotedCopies_, {})) {
    checkpoints_[copy].isCopy = false;
    checkpoints_[copy].position = checkpoints_[log].position;
    checkpoints_[log].goneSince = kLongAgo;
  }
  std::erase_if(checkpoints_, [this](const Checkpoint& checkpoint) {
    return checkpoint.goneSince != 0 && checkpoint.goneSince < now_ - kTimeToRemember;
  });
  gone_.clear();
  return std::exchange(warnings_, {});
}

void CheckpointStore::write(BlockWriter& writer) const {
  constexpr std::size_t kBlockBytes = 128 * kKiB;
  std::string block;
  for (const Checkpoint& checkpoint : checkpoints_) {
    if (block.size() >= kBlockBytes) {
      writer.write(BlockType::kFiles, block);
      block.clear();
    }
    appendCheckpoint(block, checkpoint);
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
