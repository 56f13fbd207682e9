#include "store/checkpoint/survey.h"

namespace logmill {

Survey::Entry& Survey::open(const InputPath& file, std::optional<std::size_t> checkpoint) {
  Entry& entry = entries.emplace_back(Entry{LogFile(file, options), families.familyOf(file.name())});
  if (checkpoint) bind(entry, *checkpoint);
  return entry;
}

void Survey::bind(Entry& entry, std::size_t checkpoint) {
  entry.checkpoint = checkpoint;
  entry.isCopy = checkpoints[checkpoint].isCopy;
  entry.ambiguity.clear();
  found[checkpoint] = {&entry.file.input(), &entry, entry.isInput};
  if (checkpoints[checkpoint].isOfArchive(entry.file.archiveHash()))
    entry.file.setEnd(checkpoints[checkpoint].bookmark());
}

void Survey::unbind(Entry& entry) {
  if (entry.checkpoint) found[*entry.checkpoint] = {};
  entry.checkpoint.reset();
}

const std::string& Survey::familyOf(const Checkpoint& checkpoint) const {
  std::string& family = knownFamilies[&checkpoint];
  if (family.empty()) family = families.familyOf(checkpoint.path);
  return family;
}

bool Survey::hasJustVanished(std::size_t checkpoint) const {
  const FileTime goneSince = checkpoints[checkpoint].goneSince;
  const InputPath* const file = found[checkpoint].file;
  return (file == nullptr || file->status.st_nlink == 0) &&
         (goneSince == 0 || goneSince > justNow || emptiedPaths.contains(checkpoints[checkpoint].path));
}

std::uint64_t Survey::countedIn(const Entry& entry) const {
  std::uint64_t size = entry.checkpoint ? checkpoints[*entry.checkpoint].bookmark().offset : 0;
  for (const std::size_t checkpoint : entry.appended) size += checkpoints[checkpoint].bookmark().offset;
  return size;
}

}  // namespace logmill
