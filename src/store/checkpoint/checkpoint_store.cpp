#include "store/checkpoint/checkpoint_store.h"

#include <absl/time/time.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "base/limits.h"
#include "functions/secrets.h"
#include "store/checkpoint/survey.h"

namespace logmill {
namespace {

constexpr FileTime kLongestRewrite = 5 * kFileSecond;
constexpr FileTime kLongestPauseInWriting = 30 * kFileSecond;
// This is longer than the tick of any file system's clock.
constexpr FileTime kSignatureDelay = 2 * kFileSecond;

using Entry = Survey::Entry;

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

// Surveys the inputs, and decides where each is read from and how the checkpoints change afterwards.
class CheckpointStore::SplitBuilder {
 public:
  SplitBuilder(CheckpointStore& store, const std::vector<InputPath>& inputs, const Options& options)
      : changes_(store.changes_),
        inputs_(inputs),
        options_(options),
        fileOptions_{{.mapping = Mapping::kNever, .decoding = options.decoding, .isResumable = true, .mayGrow = true},
                     options.format},
        survey_{store.checkpoints_, fileOptions_, options.now - (options.follows ? kLongestRewrite : 0),
                std::vector<Survey::Whereabouts>(store.checkpoints_.size())} {}

  SplitList run() {
    if (!openChanged()) return {};
    matchCheckpoints(survey_, inputs_);
    findCopies(survey_);
    findOverlaps(survey_);
    for (const bool first : {true, false}) {
      for (Entry& entry : survey_.entries) {
        if (entry.isInput && !entry.isCopy && first == (entry.checkpoint || !options_.follows)) addSplitFor(entry);
      }
    }
    for (Entry& entry : survey_.entries) {
      if (entry.isInput && entry.isCopy) recordCopy(entry);
    }
    recordMissing();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool isWrittenWithin(const InputPath& input, FileTime period) const {
    return fileTimeOf(input.status.st_mtim) > options_.now - period;
  }

  // A file whose status is the same as in its checkpoint is not opened. Returns false if there is nothing to do.
  bool openChanged() {
    const std::deque<Checkpoint>& checkpoints = survey_.checkpoints;
    std::vector<std::pair<std::uint64_t, std::size_t>> bySignature;
    bySignature.reserve(checkpoints.size());
    for (const Checkpoint& each : checkpoints) bySignature.emplace_back(each.signature, bySignature.size());
    std::ranges::sort(bySignature);
    std::vector<std::pair<const InputPath*, std::optional<std::size_t>>> changed;
    for (const InputPath& input : inputs_) {
      const std::uint64_t signature = signatureOf(input.status);
      const auto known = std::ranges::lower_bound(bySignature, std::pair(signature, std::size_t{0}));
      if (known == bySignature.end() || known->first != signature) {
        changed.emplace_back(&input, std::nullopt);
        continue;
      }
      const Checkpoint& own = checkpoints[known->second];
      survey_.found[known->second] = {&input};
      if (own.goneSince != 0 || own.path != input.name() ||
          (own.position.hasUnread && !isWrittenWithin(input, kFileHour)))
        changed.emplace_back(&input, known->second);
    }
    bool missesLog = false;
    for (std::size_t i = 0; i < checkpoints.size(); ++i)
      missesLog |= survey_.found[i].file == nullptr && checkpoints[i].goneSince == 0;
    if (changed.empty() && !missesLog) return false;

    for (const InputPath& input : inputs_) survey_.families.add(input.name(), /*isEstablished=*/false);
    for (const Checkpoint& each : checkpoints)
      survey_.families.add(each.livePath.empty() ? each.path : each.livePath, /*isEstablished=*/true);
    for (const auto& [input, checkpoint] : changed) {
      try {
        survey_.open(*input, checkpoint);
      } catch (const FileChanged&) {
        throw;
      } catch (const Error& error) {
        if (error.code() != ExitCode::kIo) throw;
        result_.failures.emplace_back(error.what());
        accountedFor_.insert(input->name());
      }
    }
    return true;
  }

  [[nodiscard]] Checkpoint checkpointOf(const Entry& entry, Progress position) const {
    const LogFile& file = entry.file;
    const struct stat& status = file.input().status;
    const bool isLive = !file.isCompressed() && !entry.isRotated() && !file.isRemoved();
    return {.position = std::move(position),
            .path = file.path(),
            .livePath = entry.isRotated() && survey_.families.contains(entry.family) ? entry.family : "",
            .archiveHash = file.archiveHash(),
            .isCopy = entry.isCopy,
            .wasGrowing = isLive && !entry.isCopy && isWrittenWithin(file.input(), kFileDay),
            .identity = file.identity(),
            .modified = file.modified(),
            .signature = fileTimeOf(status.st_ctim) < options_.now - kSignatureDelay ? signatureOf(status) : 0};
  }

  // Returns the position from which the file is read.
  [[nodiscard]] Progress positionOf(const Entry& entry) const {
    if (!entry.checkpoint) return {};
    Progress position = survey_.checkpointOf(entry)->position;
    if (entry.appended.empty()) return position;
    for (const std::size_t checkpoint : entry.appended)
      position.lines += survey_.checkpoints[checkpoint].position.lines;
    position.framerState = survey_.checkpoints[entry.appended.back()].position.framerState;
    position.bookmark = entry.file.read([&](LineReader& reader) {
      reader.skipTo(survey_.countedIn(entry));
      return reader.bookmark();
    });
    return position;
  }

  // A last line that was counted unfinished may still get its newline. Anything else after it is ambiguous.
  static void checkLastRecord(Entry& entry, ReadPosition& from) {
    const std::string next = entry.file.textAt(from.bookmark.offset - 1, 3);
    if (next.size() == 1) return;
    if (next[0] != '\n' && (next[1] == '\n' || next.ends_with("\r\n"))) {
      --from.lines;
    } else {
      entry.ambiguity = "its unfinished last record was counted after an hour without change, and has now grown";
    }
  }

  // Returns false for an archive that is corrupt, or is still being made.
  bool isReadable(Entry& entry) {
    LogFile& file = entry.file;
    if (file.archiveHash() == 0) return true;
    const bool mayBeUnderWay = options_.follows && isWrittenWithin(file.input(), kLongestPauseInWriting);
    if (!(mayBeUnderWay || options_.checksArchivesFirst) || !file.isCut()) return true;
    try {
      file.read([&](LineReader& reader) {
        reader.skipToEnd();
        if (!mayBeUnderWay) reader.verify();
        return true;
      });
    } catch (const FileChanged&) {
      throw;
    } catch (const Error& error) {
      result_.failures.emplace_back(error.what());
    }
    return false;
  }

  void addSplitFor(Entry& entry) {
    LogFile& file = entry.file;
    // Until a file has a whole line it cannot be known as a copy, and more may be written before it is read.
    if (entry.isRotated() && !file.hadLine() && isWrittenWithin(file.input(), kLongestPauseInWriting)) return;
    const Checkpoint* const own = survey_.checkpointOf(entry);
    Change change{
        .checkpoint = entry.checkpoint, .next = checkpointOf(entry, positionOf(entry)), .appended = entry.appended};
    if (own != nullptr && !own->lacksFileIdentity() && own->isOfArchive(file.archiveHash())) {
      changeOf_[&entry] = &changes_.emplace_back(std::move(change));
      return;
    }
    Split split{.file = file.input(),
                .begin = change.next.position,
                .start = file.start(),
                .mayGrow = isWrittenWithin(file.input(), kFileHour) && !file.isCompressed(),
                .isSkipped = options_.fromEnd == FromEnd::kEverywhere};
    if (split.begin.endsInRecord && entry.ambiguity.empty()) checkLastRecord(entry, split.begin);
    // A file with no record has nothing that could be counted twice.
    if (!entry.ambiguity.empty() && file.head().variety != Variety::kNone) {
      if (options_.fromEnd == FromEnd::kNever) {
        failFile(file.path(),
                 concat("cannot tell which of its lines have been counted: ", entry.ambiguity,
                        "\nNothing was changed. Put the file back, or go on with --from-end, which takes it as read"));
      }
      change.warning =
          concat(printable(file.path()), " is taken as read to its end, for --from-end: ", entry.ambiguity);
      split.isSkipped = true;
      accountedFor_.insert(file.path());
    }
    if (!isReadable(entry)) return;

    change.awaitsSplit = true;
    Change& stored = changes_.emplace_back(std::move(change));
    changeOf_[&entry] = &stored;
    split.onLines = std::bind_front(&Fingerprint::add, &stored.next.position.fingerprint);
    split.onEnd = [&stored](const ReadPosition& end, const TextEnds& text) {
      static_cast<ReadPosition&>(stored.next.position) = end;
      stored.next.position.fingerprint.finish(text, end.bookmark.offset);
      stored.awaitsSplit = false;
    };
    result_.splits.push_back(std::move(split));
  }

  // A copy's checkpoint only saves the next run from comparing the files again. So a copy gets none while it may still
  // be growing, or if its original could be emptied and then filled with the same text.
  void recordCopy(Entry& entry) {
    constexpr off_t kLargeFile = kMiB;
    LogFile& file = entry.file;
    if (entry.original == nullptr) copiedFamilies_.insert(entry.family);
    if (const Checkpoint* const own = survey_.checkpointOf(entry); own != nullptr && own->isCopy) {
      changes_.push_back({entry.checkpoint, checkpointOf(entry, own->position)});
      return;
    }
    const auto original = changeOf_.find(entry.original);
    if (entry.original != nullptr &&
        (file.head().variety < Variety::kDistinctive || (original == changeOf_.end() && !entry.original->isCopy) ||
         (file.input().status.st_size > kLargeFile && isWrittenWithin(file.input(), kSignatureDelay))))
      return;
    if (file.isCut()) return;
    Progress whole = file.readWhole();
    if (whole.bookmark != file.end()) return;
    changes_.push_back({.checkpoint = entry.checkpoint,
                        .next = checkpointOf(entry, std::move(whole)),
                        .original = original != changeOf_.end() ? original->second : nullptr});
  }

  void recordMissing() {
    const std::deque<Checkpoint>& checkpoints = survey_.checkpoints;
    std::set<std::uint64_t> firstLinesOfCopies;
    for (std::size_t i = 0; i < checkpoints.size(); ++i) {
      const std::vector<std::uint64_t>& opening = checkpoints[i].fingerprint().opening;
      if (checkpoints[i].isCopy && survey_.found[i].file != nullptr && !opening.empty())
        firstLinesOfCopies.insert(opening.front());
    }
    for (std::size_t i = 0; i < checkpoints.size(); ++i) {
      const Checkpoint& log = checkpoints[i];
      const auto [file, entry, isInput] = survey_.found[i];
      if (log.goneSince != 0 || (file != nullptr && (isInput || file->path == log.path))) continue;
      Change& change = changes_.emplace_back(Change{i, log});
      change.next.goneSince = options_.now;
      if (file != nullptr && log.livePath.empty()) change.next.livePath = log.path;
      if (file != nullptr) change.next.path = file->path;
      result_.missesLog = true;
      const std::vector<std::uint64_t>& opening = log.fingerprint().opening;
      if (!log.isCopy && !accountedFor_.contains(log.path) && !copiedFamilies_.contains(survey_.familyOf(log)) &&
          (opening.empty() || !firstLinesOfCopies.contains(opening.front())))
        std::tie(change.next.loss, change.warning) = lossOf(log, entry);
    }
  }

  // Returns the loss and the warning for a log that has left the inputs. `outsider` is the file that it has become.
  static std::pair<Loss, std::string> lossOf(const Checkpoint& log, const Entry* outsider) {
    const bool isReplaced = access(log.path.c_str(), F_OK) == 0;
    const std::string missing =
        concat(printable(log.path), isReplaced ? " is now another log, and the one that was read" : ", as it was read,",
               " is not among the inputs");
    if (outsider != nullptr && !log.isOfArchive(outsider->file.archiveHash()) &&
        !outsider->file.textAt(log.bookmark().offset, 1).empty()) {
      return {Loss::kCertain, concat("lines are lost: ", missing, ", and the rest of it is in ",
                                     printable(outsider->file.path()), "; add that file to the inputs")};
    }
    if (log.position.hasUnread)
      return {Loss::kCertain, concat("lines are lost: ", missing, ", and it was not read to its end")};
    if (!log.wasGrowing) return {};
    return {
        Loss::kPossible,
        concat(missing, "; any lines written to it since then are lost unless you add its rotated copy to the inputs")};
  }

  std::deque<Change>& changes_;
  const std::vector<InputPath>& inputs_;
  const Options& options_;
  LogFile::Options fileOptions_;
  Survey survey_;
  SplitList result_;
  std::unordered_map<const Entry*, Change*> changeOf_;
  TextSet accountedFor_;  // The paths that another message already reports.
  TextSet copiedFamilies_;
};

CheckpointStore::SplitList CheckpointStore::makeSplits(const std::vector<InputPath>& inputs, const Options& options) {
  changes_.clear();
  now_ = options.now;
  return SplitBuilder(*this, inputs, options).run();
}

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
