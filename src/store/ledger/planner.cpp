// From a survey of the files to what each is read from, and what is then to become of the marks.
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
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/text_map.h"
#include "input/line_reader.h"
#include "input/log_name.h"
#include "input/paths.h"
#include "input/scope.h"
#include "input/sketch.h"
#include "store/ledger/ledger.h"
#include "store/ledger/log_file.h"
#include "store/ledger/mark.h"
#include "store/ledger/survey.h"
#include "store/ledger/whereabouts.h"

namespace logmill {
namespace {

constexpr FileTime kLongestRewrite = 5 * kFileSecond;
constexpr FileTime kLongestPauseInWriting = 30 * kFileSecond;
// Longer than the tick of any file system's clock.
constexpr FileTime kTimeToSettle = 2 * kFileSecond;

using Entry = Survey::Entry;

}  // namespace

class Ledger::Planner {
 public:
  Planner(Ledger& ledger, const std::vector<InputPath>& inputs, const Options& options)
      : ledger_(ledger),
        inputs_(inputs),
        options_(options),
        reading_{{.mapping = Mapping::kNever, .scope = Scope::kContinuation, .decoding = options.decoding},
                 options.format},
        survey_{ledger.marks_,
                options.now - (options.follows ? kLongestRewrite : 0),
                std::vector<bool>(ledger.marks_.size()),
                {},
                {inputs, reading_}} {}

  Plan run() {
    examineChanged();
    if (!survey_.entries.empty()) {
      matchMarks(survey_);
      findCopies(survey_);
      findJoins(survey_);
      findOverlaps(survey_);
      findRewrites(survey_);
    }
    examineRemoved();
    for (const bool first : {true, false}) {
      for (Entry& entry : survey_.entries) {
        if (entry.original == nullptr && first == (entry.mark || !options_.follows)) planFor(entry);
      }
    }
    for (Entry& entry : survey_.entries) {
      if (entry.original != nullptr) planCopy(entry);
    }
    for (std::size_t mark = 0; mark < survey_.marks.size(); ++mark) {
      if (!survey_.isFound[mark] && survey_.marks[mark].goneSince == 0) noteMissing(mark);
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool mayGrow(const InputPath& input) const {
    return fileTimeOf(input.status.st_mtim) > options_.now - kFileHour;
  }

  void examine(const InputPath& input, std::optional<std::size_t> mark) {
    try {
      Entry& entry = survey_.entries.emplace_back(Entry{LogFile(input, reading_), mark});
      entry.isSameFile = mark.has_value();
    } catch (const MovedMeanwhile&) {
      throw;
    } catch (const Error& error) {
      if (error.code() != ExitCode::kIo) throw;
      plan_.failures.emplace_back(error.what());
      unreadable_.insert(input.name());
    }
  }

  void examineChanged() {
    std::vector<std::pair<std::uint64_t, std::size_t>> bySignature;
    bySignature.reserve(survey_.marks.size());
    for (const LogMark& mark : survey_.marks) bySignature.emplace_back(mark.signature, bySignature.size());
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
      const LogMark& mark = survey_.marks[known->second];
      survey_.isFound[known->second] = true;
      if (mark.goneSince != 0 || mark.path != input.name() || (mark.position.hasUnread && !mayGrow(input))) {
        examine(input, known->second);
      } else {
        unchanged.emplace_back(&input, known->second);
      }
    }

    // A changed file may be a copy of one of these, or the other way round.
    TextSet partners;
    TextSet liveFileNames;  // of those that were rotated into another folder
    for (const Entry& entry : survey_.entries) {
      const LogName& name = entry.file.name();
      partners.insert({name.plain, name.family, name.family + ".tmp"});
      if (name.isRotated() && access(name.family.c_str(), F_OK) != 0)
        liveFileNames.insert({name.stem, name.stem + ".tmp"});
    }
    for (const auto& [input, mark] : unchanged) {
      const std::string_view name = input->name();
      if (partners.contains(name) || liveFileNames.contains(name.substr(name.rfind('/') + 1)) ||
          (survey_.marks[mark].fingerprint != 0 && partners.contains(name.substr(0, name.rfind('.')))))
        examine(*input, mark);
    }
  }

  // A follower holds on to logs that have been removed. Such a one is read on only if its text has gone nowhere else,
  // so it has no part in the survey.
  void examineRemoved() {
    std::set<std::pair<dev_t, ino_t>> superseded;
    for (const InputPath& input : inputs_) {
      if (input.status.st_nlink != 0) continue;
      const std::pair key(input.status.st_dev, input.status.st_ino);
      if (ledger_.superseded_.contains(key) || !goesOnByItself(input)) superseded.insert(key);
    }
    ledger_.nextSuperseded_ = std::move(superseded);
  }

  bool goesOnByItself(const InputPath& input) {
    Entry removed{LogFile(input, reading_)};
    const auto own = std::ranges::find_if(survey_.marks, [&](const LogMark& mark) {
      return mark.identity == removed.file.identity() && mark.goneSince == 0 &&
             removed.file.passes(mark.position.bookmark);
    });
    const auto number = static_cast<std::size_t>(own - survey_.marks.begin());
    const auto hasItsText = [&](const Entry& entry) { return entry.file.passes(removed.file.end()); };
    const auto isInDoubt = [](const Entry& entry) { return !entry.doubt.empty(); };
    if (own != survey_.marks.end()
            ? survey_.isFound[number] || own->isCopy || std::ranges::any_of(survey_.entries, isInDoubt)
            : removed.file.end().offset > 0 && std::ranges::any_of(survey_.entries, hasItsText))
      return false;
    Entry& entry = survey_.entries.emplace_back(std::move(removed));
    if (own != survey_.marks.end()) survey_.bind(entry, number);
    return true;
  }

  // Where a file goes on from.
  [[nodiscard]] Position positionOf(const Entry& entry) const {
    if (!entry.mark) return {};
    Position position = survey_.marks[*entry.mark].position;
    if (entry.appended.empty()) return position;
    for (const std::size_t mark : entry.appended) position.lines += survey_.marks[mark].position.lines;
    position.bookmark = entry.file.positionAt(survey_.countedIn(entry)).bookmark;
    position.framerState = survey_.marks[entry.appended.back()].position.framerState;
    return position;
  }

  [[nodiscard]] LogMark markOf(const LogFile& file, Position position) const {
    const struct stat& status = file.input().status;
    const bool isLive = !file.isCompressed() && !file.name().isRotated() && status.st_nlink > 0;
    return {.position = std::move(position),
            .path = file.input().name(),
            .fingerprint = file.fingerprint(),
            .wasGrowing = isLive && file.modified() > options_.now - kFileDay,
            .identity = file.identity(),
            .modified = file.modified(),
            .signature = fileTimeOf(status.st_ctim) < options_.now - kTimeToSettle ? signatureOf(status) : 0};
  }

  // A line that was counted as it stood may get its newline, but nothing else.
  static void checkLastRecord(Entry& entry, Position& from) {
    const std::string next = entry.file.textAt(from.bookmark.offset - 1, 3);
    if (next.size() == 1) return;
    if (next[0] != '\n' && (next[1] == '\n' || next.ends_with("\r\n"))) {
      --from.lines;
    } else {
      entry.doubt = "its last record was counted unfinished, after an hour without change, and has now gone on";
    }
  }

  void planFor(Entry& entry) {
    LogFile& file = entry.file;
    if (entry.mayBecomeCopy && mayGrow(file.input())) return;
    const LogMark* known = entry.mark ? &survey_.marks[*entry.mark] : nullptr;
    Change& change = ledger_.changes_.emplace_back(
        Change{.mark = entry.mark, .next = markOf(file, positionOf(entry)), .appended = entry.appended});
    change.next.isCopy = entry.isCounted || (known != nullptr && known->isCopy);
    if (entry.isCounted) change.next.position = file.positionAt(file.end().offset);
    if (change.next.isCopy) copiedFamilies_.insert(file.name().family);
    const bool isWhollyRead = known != nullptr && !known->isFromVersionOne() && known->isOfArchive(file.fingerprint());
    if (change.next.isCopy || isWhollyRead) return;

    Task task{file.input(), change.next.position, mayGrow(file.input()) && !file.isCompressed()};
    if (known != nullptr) checkGrowthSinceCopy(entry, *known);
    if (task.from.endsInRecord && entry.doubt.empty()) checkLastRecord(entry, task.from);
    // With no record in it, there is nothing to count twice.
    if (!entry.doubt.empty() && !file.preambleBytes()) entry.doubt.clear();
    if (!entry.doubt.empty() && options_.fromEnd == FromEnd::kNever) {
      failFile(file.input().name(),
               concat("cannot tell which of its lines have been counted: ", entry.doubt,
                      "\nNothing was changed. Put the file back, or go on with --from-end, which takes it as read"));
    }
    task.isTakenAsRead = !entry.doubt.empty() || options_.fromEnd == FromEnd::kEverywhere;
    if (!entry.doubt.empty()) {
      ledger_.losses_.push_back(
          concat(printable(file.input().name()), " is taken as read to its end, for --from-end: ", entry.doubt));
      takenPaths_.insert(file.input().name());
    }
    const bool mayBeUnderWay = options_.follows && file.modified() > options_.now - kLongestPauseInWriting;
    if ((mayBeUnderWay || options_.checksArchivesFirst) && file.fingerprint() != 0 && file.isCut()) {
      ledger_.changes_.pop_back();
      return mayBeUnderWay ? void() : refuseArchive(file);
    }
    taskOf_[&entry] = *(change.task = plan_.tasks.size());
    plan_.tasks.push_back(std::move(task));
  }

  void refuseArchive(const LogFile& file) {
    try {
      const std::unique_ptr<LineReader> reader = file.open();
      reader->skipToEnd();
      reader->verify();
    } catch (const MovedMeanwhile&) {
      throw;
    } catch (const Error& error) {
      plan_.failures.emplace_back(error.what());
    }
  }

  // One that is still being made, or whose original is not read to its end, is looked at again by the next run.
  void planCopy(Entry& entry) {
    if (entry.file.isCut()) return;
    Change change{std::nullopt, markOf(entry.file, entry.file.positionAt(entry.file.end().offset))};
    change.next.isCopy = true;
    if (taskOf_.contains(entry.original)) change.originalTask = taskOf_[entry.original];
    if (change.originalTask || (entry.original->mark && entry.original->file.isCompressed()))
      ledger_.changes_.push_back(std::move(change));
  }

  // After its copy was made, the log may have grown, or been emptied and filled with the same lines.
  void checkGrowthSinceCopy(Entry& entry, const LogMark& mark) {
    const Sketch& sketch = mark.position.sketch;
    if (sketch.isParticular() || sketch.isEmpty() || entry.file.name().isRotated() ||
        entry.file.modified() == mark.modified)
      return;
    if (const std::optional<std::size_t> copy = survey_.copyOf(mark))
      entry.doubt = concat("it starts with ", printable(survey_.marks[*copy].path),
                           ", so it may have grown, or been emptied and filled with the same lines");
  }

  void noteMissing(std::size_t number) {
    const LogMark& mark = survey_.marks[number];
    if (unreadable_.contains(mark.path)) return;
    const std::optional<Whereabouts::Found>& found = survey_.whereabouts.of(mark);
    if (found && found->isInPlace) return;
    ledger_.gone_.push_back(number);
    const std::optional<std::size_t> copy = survey_.copyOf(mark);
    const bool mayComeBack = found || (access(mark.path.c_str(), F_OK) != 0 && !LogName(mark.path).isRotated());
    if (copy && !mayComeBack) ledger_.heirs_.emplace_back(*copy, number);
    if (mark.isCopy || copy || copiedFamilies_.contains(mark.path) || takenPaths_.contains(mark.path) ||
        (found && !found->hasMore && !mark.wasGrowing))
      return;

    const bool isReplaced = access(mark.path.c_str(), F_OK) == 0;
    const std::string log = concat(printable(mark.path),
                                   isReplaced ? " is now another log, and the one that was read" : ", as it was read,",
                                   " is not among the inputs");
    if (found && found->hasMore) {
      ledger_.losses_.push_back(
          concat("lines are lost: ", log, ", and the rest of it is in ", printable(found->path), "; name that too"));
    } else if (mark.position.hasUnread) {
      ledger_.losses_.push_back(concat("lines are lost: ", log, ", and it was not read to its end"));
    } else if (mark.wasGrowing) {
      ledger_.losses_.push_back(
          concat(log, "; any lines written to it since then are lost unless its rotated copy is named too"));
    }
  }

  Ledger& ledger_;
  const std::vector<InputPath>& inputs_;
  const Options& options_;
  LogFile::Options reading_;
  Survey survey_;
  Plan plan_;
  std::unordered_map<const Entry*, std::size_t> taskOf_;
  TextSet unreadable_;
  TextSet takenPaths_;
  TextSet copiedFamilies_;
};

Ledger::Plan Ledger::plan(const std::vector<InputPath>& inputs, const Options& options) {
  changes_.clear();
  gone_.clear();
  heirs_.clear();
  losses_.clear();
  now_ = options.now;
  return Planner(*this, inputs, options).run();
}

}  // namespace logmill
