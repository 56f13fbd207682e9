// Surveys the inputs, and decides where each is read from and how the checkpoints change afterwards.
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/hash.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/line_reader.h"
#include "input/log_name.h"
#include "input/paths.h"
#include "input/split.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/checkpoint_store.h"
#include "store/checkpoint/fingerprint.h"
#include "store/checkpoint/log_file.h"
#include "store/checkpoint/log_locator.h"
#include "store/checkpoint/survey.h"

namespace logmill {
namespace {

constexpr FileTime kLongestRewrite = 5 * kFileSecond;
constexpr FileTime kLongestPauseInWriting = 30 * kFileSecond;
// This is longer than the tick of any file system's clock.
constexpr FileTime kSignatureDelay = 2 * kFileSecond;

using Entry = Survey::Entry;

}  // namespace

class CheckpointStore::SplitBuilder {
 public:
  SplitBuilder(CheckpointStore& store, const std::vector<InputPath>& inputs, const Options& options)
      : store_(store),
        inputs_(inputs),
        options_(options),
        fileOptions_{{.mapping = Mapping::kNever, .decoding = options.decoding, .isResumable = true, .mayGrow = true},
                     options.format},
        survey_{store.checkpoints_,
                options.now - (options.follows ? kLongestRewrite : 0),
                std::vector<bool>(store.checkpoints_.size()),
                {},
                {inputs, fileOptions_}} {}

  SplitList run() {
    examineChanged();
    if (!survey_.entries.empty()) {
      matchCheckpoints(survey_);
      findCopies(survey_);
      findJoins(survey_);
      findOverlaps(survey_);
      findRewrites(survey_);
    }
    examineRemoved();
    for (const bool first : {true, false}) {
      for (Entry& entry : survey_.entries) {
        if (entry.original == nullptr && first == (entry.checkpoint || !options_.follows)) addSplitFor(entry);
      }
    }
    for (Entry& entry : survey_.entries) {
      if (entry.original != nullptr) recordCopy(entry);
    }
    for (std::size_t checkpoint = 0; checkpoint < survey_.checkpoints.size(); ++checkpoint) {
      if (!survey_.isFound[checkpoint] && survey_.checkpoints[checkpoint].goneSince == 0) noteMissing(checkpoint);
    }
    store_.ends_.assign(result_.splits.size(), std::nullopt);
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool mayGrow(const InputPath& input) const {
    return fileTimeOf(input.status.st_mtim) > options_.now - kFileHour;
  }

  void examine(const InputPath& input, std::optional<std::size_t> checkpoint) {
    try {
      Entry& entry = survey_.entries.emplace_back(Entry{LogFile(input, fileOptions_), checkpoint});
      entry.isSameFile = checkpoint.has_value();
    } catch (const FileChanged&) {
      throw;
    } catch (const Error& error) {
      if (error.code() != ExitCode::kIo) throw;
      result_.failures.emplace_back(error.what());
      unreadable_.insert(input.name());
    }
  }

  void examineChanged() {
    std::vector<std::pair<std::uint64_t, std::size_t>> bySignature;
    bySignature.reserve(survey_.checkpoints.size());
    for (const Checkpoint& checkpoint : survey_.checkpoints)
      bySignature.emplace_back(checkpoint.signature, bySignature.size());
    std::sort(bySignature.begin(), bySignature.end());

    // A file that has several names is one log.
    std::vector<std::pair<const InputPath*, std::size_t>> unchanged;
    std::set<std::pair<dev_t, ino_t>> changed;
    for (const InputPath& input : inputs_) {
      if (input.status.st_nlink == 0) continue;
      const std::uint64_t signature = signatureOf(input.status);
      const auto known = std::lower_bound(bySignature.begin(), bySignature.end(), std::pair(signature, std::size_t{0}));
      if (known == bySignature.end() || known->first != signature) {
        if (changed.emplace(input.status.st_dev, input.status.st_ino).second) examine(input, std::nullopt);
        continue;
      }
      if (survey_.isFound[known->second]) continue;
      const Checkpoint& checkpoint = survey_.checkpoints[known->second];
      survey_.isFound[known->second] = true;
      if (checkpoint.goneSince != 0 || checkpoint.path != input.name() ||
          (checkpoint.position.hasUnread && !mayGrow(input))) {
        examine(input, known->second);
      } else {
        unchanged.emplace_back(&input, known->second);
      }
    }

    // An unchanged file is examined too if a changed file may be its copy, or the other way round.
    TextSet partners;
    TextSet liveFileNames;  // The live logs' names, for files that were rotated into another folder.
    for (const Entry& entry : survey_.entries) {
      const LogName& name = entry.file.name();
      partners.insert({name.plain, name.family, name.family + ".tmp"});
      if (name.isRotated() && access(name.family.c_str(), F_OK) != 0)
        liveFileNames.insert({name.stem, name.stem + ".tmp"});
    }
    for (const auto& [input, checkpoint] : unchanged) {
      const std::string_view name = input->name();
      if (partners.contains(name) || liveFileNames.contains(name.substr(name.rfind('/') + 1)) ||
          (survey_.checkpoints[checkpoint].archiveHash != 0 && partners.contains(name.substr(0, name.rfind('.')))))
        examine(*input, checkpoint);
    }
  }

  // A follower keeps logs open after they have been removed. Such a log is read further only if its text has gone
  // nowhere else, so it takes no part in the survey.
  void examineRemoved() {
    std::set<std::pair<dev_t, ino_t>> superseded;
    for (const InputPath& input : inputs_) {
      if (input.status.st_nlink != 0) continue;
      const std::pair key(input.status.st_dev, input.status.st_ino);
      if (store_.superseded_.contains(key) || !continuesAlone(input)) superseded.insert(key);
    }
    store_.nextSuperseded_ = std::move(superseded);
  }

  bool continuesAlone(const InputPath& input) {
    Entry removed{LogFile(input, fileOptions_)};
    const auto own = std::ranges::find_if(survey_.checkpoints, [&](const Checkpoint& checkpoint) {
      return checkpoint.identity == removed.file.identity() && checkpoint.goneSince == 0 &&
             removed.file.matches(checkpoint.position.bookmark);
    });
    const auto number = static_cast<std::size_t>(own - survey_.checkpoints.begin());
    const auto hasItsText = [&](const Entry& entry) { return entry.file.matches(removed.file.end()); };
    const auto isAmbiguous = [](const Entry& entry) { return !entry.ambiguity.empty(); };
    if (own != survey_.checkpoints.end()
            ? survey_.isFound[number] || own->isCopy || std::ranges::any_of(survey_.entries, isAmbiguous)
            : removed.file.end().offset > 0 && std::ranges::any_of(survey_.entries, hasItsText))
      return false;
    Entry& entry = survey_.entries.emplace_back(std::move(removed));
    if (own != survey_.checkpoints.end()) survey_.bind(entry, number);
    return true;
  }

  // Returns the position from which the file is read.
  [[nodiscard]] Progress positionOf(const Entry& entry) const {
    if (!entry.checkpoint) return {};
    Progress position = survey_.checkpoints[*entry.checkpoint].position;
    if (entry.appended.empty()) return position;
    for (const std::size_t checkpoint : entry.appended)
      position.lines += survey_.checkpoints[checkpoint].position.lines;
    position.bookmark = entry.file.positionAt(survey_.countedIn(entry)).bookmark;
    position.framerState = survey_.checkpoints[entry.appended.back()].position.framerState;
    return position;
  }

  [[nodiscard]] Checkpoint checkpointOf(const LogFile& file, Progress position) const {
    const struct stat& status = file.input().status;
    const bool isLive = !file.isCompressed() && !file.name().isRotated() && status.st_nlink > 0;
    return {.position = std::move(position),
            .path = file.input().name(),
            .archiveHash = file.archiveHash(),
            .wasGrowing = isLive && file.modified() > options_.now - kFileDay,
            .identity = file.identity(),
            .modified = file.modified(),
            .signature = fileTimeOf(status.st_ctim) < options_.now - kSignatureDelay ? signatureOf(status) : 0};
  }

  // A last line that was counted unfinished may still get its newline. Anything else after it is ambiguous.
  static void checkLastRecord(Entry& entry, ReadPosition& from) {
    const std::string next = entry.file.textAt(from.bookmark.offset - 1, 3);
    if (next.size() == 1) return;
    if (next[0] != '\n' && (next[1] == '\n' || next.ends_with("\r\n"))) {
      --from.lines;
    } else {
      entry.ambiguity = "its last record was counted unfinished, after an hour without change, and has now gone on";
    }
  }

  void addSplitFor(Entry& entry) {
    LogFile& file = entry.file;
    if (entry.mayBecomeCopy && mayGrow(file.input())) return;
    const Checkpoint* known = entry.checkpoint ? &survey_.checkpoints[*entry.checkpoint] : nullptr;
    Change& change = store_.changes_.emplace_back(Change{
        .checkpoint = entry.checkpoint, .next = checkpointOf(file, positionOf(entry)), .appended = entry.appended});
    change.next.isCopy = entry.isCounted || (known != nullptr && known->isCopy);
    if (entry.isCounted) change.next.position = file.positionAt(file.end().offset);
    if (change.next.isCopy) copiedFamilies_.insert(file.name().family);
    const bool isWhollyRead = known != nullptr && !known->lacksFileIdentity() && known->isOfArchive(file.archiveHash());
    if (change.next.isCopy || isWhollyRead) return;

    Split split{
        .file = file.input(), .begin = change.next.position, .mayGrow = mayGrow(file.input()) && !file.isCompressed()};
    if (known != nullptr) checkGrowthSinceCopy(entry, *known);
    if (split.begin.endsInRecord && entry.ambiguity.empty()) checkLastRecord(entry, split.begin);
    // A file with no record has nothing that could be counted twice.
    if (!entry.ambiguity.empty() && !file.preambleBytes()) entry.ambiguity.clear();
    if (!entry.ambiguity.empty() && options_.fromEnd == FromEnd::kNever) {
      failFile(file.input().name(),
               concat("cannot tell which of its lines have been counted: ", entry.ambiguity,
                      "\nNothing was changed. Put the file back, or go on with --from-end, which takes it as read"));
    }
    split.isSkipped = !entry.ambiguity.empty() || options_.fromEnd == FromEnd::kEverywhere;
    if (!entry.ambiguity.empty()) {
      store_.warnings_.push_back(
          concat(printable(file.input().name()), " is taken as read to its end, for --from-end: ", entry.ambiguity));
      takenPaths_.insert(file.input().name());
    }
    const bool mayBeUnderWay = options_.follows && file.modified() > options_.now - kLongestPauseInWriting;
    if ((mayBeUnderWay || options_.checksArchivesFirst) && file.archiveHash() != 0 && file.isCut()) {
      store_.changes_.pop_back();
      return mayBeUnderWay ? void() : refuseArchive(file);
    }
    splitOf_[&entry] = *(change.split = result_.splits.size());
    split.onEnd = [&ends = store_.ends_, number = result_.splits.size()](const ReadPosition& end,
                                                                         const TextEnds& text) {
      ends[number] = {end, Fingerprint::of(text.head, text.tail, end.bookmark.offset, text.preambleBytes)};
    };
    result_.splits.push_back(std::move(split));
  }

  void refuseArchive(const LogFile& file) {
    try {
      const std::unique_ptr<LineReader> reader = file.open();
      reader->skipToEnd();
      reader->verify();
    } catch (const FileChanged&) {
      throw;
    } catch (const Error& error) {
      result_.failures.emplace_back(error.what());
    }
  }

  // A copy that is still being made, or whose original is not read to its end, is examined again by the next run.
  void recordCopy(Entry& entry) {
    if (entry.file.isCut()) return;
    Change change{std::nullopt, checkpointOf(entry.file, entry.file.positionAt(entry.file.end().offset))};
    change.next.isCopy = true;
    if (splitOf_.contains(entry.original)) change.originalSplit = splitOf_[entry.original];
    if (change.originalSplit || (entry.original->checkpoint && entry.original->file.isCompressed()))
      store_.changes_.push_back(std::move(change));
  }

  // After its copy was made, the log may have grown, or been emptied and filled with the same lines.
  void checkGrowthSinceCopy(Entry& entry, const Checkpoint& checkpoint) {
    const Fingerprint& fingerprint = checkpoint.position.fingerprint;
    if (fingerprint.isDistinctive() || fingerprint.isEmpty() || entry.file.name().isRotated() ||
        entry.file.modified() == checkpoint.modified)
      return;
    if (const std::optional<std::size_t> copy = survey_.copyOf(checkpoint))
      entry.ambiguity = concat("it starts with ", printable(survey_.checkpoints[*copy].path),
                               ", so it may have grown, or been emptied and filled with the same lines");
  }

  void noteMissing(std::size_t number) {
    const Checkpoint& checkpoint = survey_.checkpoints[number];
    if (unreadable_.contains(checkpoint.path)) return;
    const std::optional<LogLocator::Location>& found = survey_.locator.find(checkpoint);
    if (found && found->isInPlace) return;
    store_.gone_.push_back(number);
    const std::optional<std::size_t> copy = survey_.copyOf(checkpoint);
    const bool mayComeBack =
        found || (access(checkpoint.path.c_str(), F_OK) != 0 && !LogName(checkpoint.path).isRotated());
    if (copy && !mayComeBack) store_.promotedCopies_.emplace_back(*copy, number);
    if (checkpoint.isCopy || copy || copiedFamilies_.contains(checkpoint.path) ||
        takenPaths_.contains(checkpoint.path) || (found && !found->hasMore && !checkpoint.wasGrowing))
      return;

    const bool isReplaced = access(checkpoint.path.c_str(), F_OK) == 0;
    const std::string log = concat(printable(checkpoint.path),
                                   isReplaced ? " is now another log, and the one that was read" : ", as it was read,",
                                   " is not among the inputs");
    if (found && found->hasMore) {
      store_.warnings_.push_back(
          concat("lines are lost: ", log, ", and the rest of it is in ", printable(found->path), "; name that too"));
    } else if (checkpoint.position.hasUnread) {
      store_.warnings_.push_back(concat("lines are lost: ", log, ", and it was not read to its end"));
    } else if (checkpoint.wasGrowing) {
      store_.warnings_.push_back(
          concat(log, "; any lines written to it since then are lost unless its rotated copy is named too"));
    }
  }

  CheckpointStore& store_;
  const std::vector<InputPath>& inputs_;
  const Options& options_;
  LogFile::Options fileOptions_;
  Survey survey_;
  SplitList result_;
  std::unordered_map<const Entry*, std::size_t> splitOf_;
  TextSet unreadable_;
  TextSet takenPaths_;
  TextSet copiedFamilies_;
};

CheckpointStore::SplitList CheckpointStore::makeSplits(const std::vector<InputPath>& inputs, const Options& options) {
  changes_.clear();
  gone_.clear();
  promotedCopies_.clear();
  warnings_.clear();
  now_ = options.now;
  return SplitBuilder(*this, inputs, options).run();
}

}  // namespace logmill
