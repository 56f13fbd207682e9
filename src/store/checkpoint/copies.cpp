// Finds the files whose text is only the start of another's.
//
// While a log is being copied, compressed or mirrored, its text is in two files of one family. The longer is then read,
// from the checkpoint of either. Files of different families are different logs, whatever they hold.
#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "store/checkpoint/head_index.h"
#include "store/checkpoint/survey.h"

namespace logmill {
namespace {

using Entry = Survey::Entry;

// Whether the file is known to be a log or a copy, so that it need not be compared with others that are known too.
bool isSettled(const Survey& survey, const Entry& entry) {
  const Checkpoint* const own = survey.checkpointOf(entry);
  if (own == nullptr) return entry.isCopy;
  if (own->fingerprint().variety == Variety::kNone) return own->lacksFileIdentity();
  return own->identity == entry.file.identity() || isSameTime(entry.file.modified(), own->modified) ||
         (own->goneSince == 0 && survey.familyOf(*own) == entry.family);
}

// Whether `later` was created after the log in `earlier` was, and so cannot be its source. Birth times mean nothing for
// files that were copied from another machine. If the text is distinctive, a fresh mirror of the live log is likelier
// than a successor that repeats it, so only the files' own times count.
bool isSuccessor(const Survey& survey, const Entry& later, const Entry& earlier, Variety variety) {
  const FileIdentity& identity = later.file.identity();
  const Checkpoint* const own = survey.checkpointOf(later);
  const Checkpoint* const other = survey.checkpointOf(earlier);
  if (identity.birth > later.file.modified() || (own != nullptr && own->identity != identity) ||
      (other != nullptr && other->goneSince != 0 && other->identity != earlier.file.identity()))
    return false;
  const bool isOfSameRotation = later.isRotated() && numbersIn(later.file.path()) == numbersIn(earlier.file.path());
  if (other != nullptr && !isOfSameRotation && other->identity != identity && other->identity.birth <= identity.birth &&
      (variety < Variety::kDistinctive ||
       (other->identity == earlier.file.identity() && other->path == later.file.path())))
    return true;
  const FileTime birth = earlier.file.identity().birth;
  return (birth != 0 && birth < identity.birth) || earlier.file.modified() < identity.birth;
}

// Decides between two files of one family, of which `longer` starts with all of `shorter`.
Relation relationOf(const Survey& survey, Entry& shorter, Entry& longer) {
  using enum Relation;
  const Variety variety = shorter.file.head().variety;
  if (variety == Variety::kUnique || variety == Variety::kNone) return kSameLog;
  // Other texts may have been written twice, so the files' names and times must show that one was made from the other.
  const auto derivation = [](const Entry* entry) {
    return std::tuple(entry->isRotated(), entry->file.isCompressed(), numbersIn(entry->file.path()).size(),
                      entry->file.identity().birth);
  };
  // If they tie, the shorter is taken as the source.
  const auto [source, copy] =
      derivation(&longer) < derivation(&shorter) ? std::pair(&longer, &shorter) : std::pair(&shorter, &longer);
  const bool isEqual = shorter.file.end() == longer.file.end();
  if (isEqual && variety == Variety::kDistinctive && source->isRotated() && shorter.file.head().hasTimes())
    return kSameLog;
  if (isSuccessor(survey, *source, *copy, variety)) return kAnotherLog;
  // Rotation leaves whole lines, so a rotated text that breaks off within one is a copy that is still being made.
  if (copy == &shorter && shorter.file.textAt(shorter.file.end().offset - 1, 1) != "\n") return kSameLog;
  if (isEqual && isSameTime(copy->file.modified(), source->file.modified())) return kSameLog;
  if (!isSameGeneration(source->file.path(), copy->file.path())) return kAnotherLog;
  const bool isUntouched = source->file.modified() < copy->file.modified();
  if (variety == Variety::kDistinctive) return source->isRotated() || isUntouched || !isEqual ? kSameLog : kAmbiguous;
  return source->isRotated() || (isUntouched && isEqual && !copy->file.isCompressed()) ? kSameLog : kAmbiguous;
}

// An unchanged file is opened too if a file that is not settled is named after it, or has its first line.
void openUnchangedRelatives(Survey& survey, const TextSet& families) {
  std::vector<std::size_t> relatives;
  for (std::size_t i = 0; i < survey.checkpoints.size(); ++i) {
    const auto [file, entry, isInput] = survey.found[i];
    if (file != nullptr && entry == nullptr && isInput && families.contains(survey.familyOf(survey.checkpoints[i])))
      relatives.push_back(i);
  }
  if (relatives.empty()) return;
  TextSet names;
  std::unordered_set<std::uint64_t> lines;
  for (const Entry& entry : survey.entries) {
    if (isSettled(survey, entry)) continue;
    for (std::string& name : liveNamesOf(fileNameOf(entry.file.path()))) names.insert(std::move(name));
    const std::string head = entry.file.textAt(0, LineReader::kKeptAtEachEnd);
    for (std::string_view rest = head; !rest.empty();) lines.insert(lineHashOf(takeUntil(rest, '\n')));
  }
  for (const std::size_t i : relatives) {
    const std::vector<std::uint64_t>& opening = survey.checkpoints[i].fingerprint().opening;
    if (opening.empty() || lines.contains(opening.front()) || names.contains(fileNameOf(survey.checkpoints[i].path)))
      survey.open(*survey.found[i].file, i);
  }
}

void compare(const Survey& survey, Entry& one, Entry& other) {
  // Of two equal texts, the original is the file that is more likely to have a checkpoint and to stay.
  const auto rank = [](Entry* entry) {
    return std::tuple(entry->file.end().offset, entry->isInput, entry->checkpoint.has_value(), !entry->file.isRemoved(),
                      !entry->file.isCut(), !entry->isRotated(), entry);
  };
  const auto [shorter, longer] = rank(&other) < rank(&one) ? std::pair(&other, &one) : std::pair(&one, &other);
  if (shorter->isCopy || !longer->isInput || (shorter->checkpoint && longer->checkpoint && longer->isCopy) ||
      !longer->file.holds(shorter->file.end()))
    return;
  const Relation relation = relationOf(survey, *shorter, *longer);
  if (relation == Relation::kSameLog) {
    shorter->isCopy = true;
    shorter->original = longer;
    shorter->ambiguity.clear();
  } else if (relation == Relation::kAmbiguous) {
    const auto [known, added] = isSettled(survey, *shorter) ? std::pair(shorter, longer) : std::pair(longer, shorter);
    added->ambiguity = concat("it starts with the same lines as ", printable(known->file.path()),
                              ", so it may be a copy, or a new log that repeats those lines");
  }
}

void passCheckpointToOriginal(Survey& survey, Entry& copy) {
  if (copy.original == nullptr) return;
  while (copy.original->original != nullptr) copy.original = copy.original->original;
  const std::optional<std::size_t> checkpoint = copy.checkpoint;
  if (!checkpoint || copy.original->isCopy || survey.countedIn(copy) <= survey.countedIn(*copy.original)) return;
  survey.unbind(copy);
  survey.unbind(*copy.original);
  survey.bind(*copy.original, *checkpoint);
  copy.original->appended = std::move(copy.appended);
}

// Compares the files of one family that start alike. Rotated files are first compared with each other, so that only the
// originals among them are compared with the live log.
void compareAll(Survey& survey, const std::vector<Entry*>& files) {
  HeadIndex index;
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::string head = files[i]->file.textAt(0, Bookmark::kHashedBytes);
    if (head.size() < Bookmark::kHashedBytes) head.resize(head.rfind('\n') + 1);
    if (!head.empty()) index.add("", head.size(), checksum(head), /*endsInLine=*/false, i);
  }
  std::vector<std::pair<Entry*, Entry*>> pairs;
  for (Entry* const entry : files) {
    const std::string head = entry->file.textAt(0, Bookmark::kHashedBytes);
    for (const std::size_t i : index.find("", head, [](std::size_t /*i*/) { return false; })) {
      if (files[i] != entry && !(isSettled(survey, *entry) && isSettled(survey, *files[i])))
        pairs.emplace_back(files[i], entry);
    }
  }
  for (const bool areRotated : {true, false}) {
    for (const auto& [one, other] : pairs) {
      if ((one->isRotated() && other->isRotated()) == areRotated &&
          (areRotated || !((one->isCopy && one->isRotated()) || (other->isCopy && other->isRotated()))))
        compare(survey, *one, *other);
    }
    for (Entry* const entry : files) passCheckpointToOriginal(survey, *entry);
  }
}

}  // namespace

void findCopies(Survey& survey) {
  TextSet families;
  for (const Entry& entry : survey.entries) {
    if (entry.isInput && !isSettled(survey, entry)) families.insert(entry.family);
  }
  if (families.empty()) return;
  openUnchangedRelatives(survey, families);
  TextMap<std::vector<Entry*>> members;
  for (Entry& entry : survey.entries) {
    if (families.contains(entry.family)) members[entry.family].push_back(&entry);
  }
  for (const auto& [family, files] : members) {
    if (files.size() > 1) compareAll(survey, files);
  }
}

}  // namespace logmill
