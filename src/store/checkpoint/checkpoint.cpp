#include "store/checkpoint/checkpoint.h"

#include <string_view>

#include "store/blocks.h"
#include "value/calendar.h"

namespace logmill {
namespace {

constexpr std::string_view kFileSection = "file";

void appendFlag(std::string& out, bool flag) { appendVarint(out, flag ? 1 : 0); }

std::string fileSectionOf(const Checkpoint& checkpoint) {
  const Progress& position = checkpoint.position;
  std::string out;
  appendVarint(out, checkpoint.identity.inode);
  for (const FileTime time : {checkpoint.identity.birth, checkpoint.modified, checkpoint.goneSince})
    appendSigned(out, time);
  appendFixed(out, checkpoint.signature);
  appendFlag(out, position.endsInRecord);
  appendVarint(out, position.sampleEnd);
  appendVarint(out, position.fingerprint.preambleBytes);
  appendFixed(out, position.fingerprint.firstTime);
  appendSigned(out, position.fingerprint.spanStart);
  appendSigned(out, position.fingerprint.spanEnd);
  for (const auto* lines : {&position.fingerprint.first, &position.fingerprint.last}) {
    for (const Fingerprint::Line& line : *lines) {
      appendVarint(out, line.hash == 0 ? 0 : 1 + (line.hasTime ? 2 : 0) + (line.isRare ? 4 : 0));
      if (line.hash != 0) appendFixed(out, line.hash);
    }
  }
  for (const Fingerprint::Line& line : position.fingerprint.last) {
    for (const std::uint16_t keyword : line.keywords) appendVarint(out, keyword);
  }
  return out;
}

void readFileSection(ByteReader in, Checkpoint& checkpoint) {
  Progress& position = checkpoint.position;
  checkpoint.identity.inode = in.varint();
  for (FileTime* time : {&checkpoint.identity.birth, &checkpoint.modified, &checkpoint.goneSince})
    *time = static_cast<FileTime>(in.signedVarint());
  checkpoint.signature = in.fixed<std::uint64_t>();
  position.endsInRecord = in.varint() != 0;
  position.sampleEnd = in.varint();
  position.fingerprint.preambleBytes = in.varint();
  position.fingerprint.firstTime = in.fixed<std::uint64_t>();
  position.fingerprint.spanStart = static_cast<Instant>(in.signedVarint());
  position.fingerprint.spanEnd = static_cast<Instant>(in.signedVarint());
  for (auto* lines : {&position.fingerprint.first, &position.fingerprint.last}) {
    for (Fingerprint::Line& line : *lines) {
      if (const std::uint64_t bits = in.varint(); bits != 0)
        line = {in.fixed<std::uint64_t>(), (bits & 2) != 0, (bits & 4) != 0};
    }
  }
  for (Fingerprint::Line& line : position.fingerprint.last) {
    for (std::uint16_t& keyword : line.keywords) keyword = static_cast<std::uint16_t>(in.varint());
  }
}

}  // namespace

FileTime fileTimeNow() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return fileTimeOf(now);
}

void appendCheckpoint(std::string& out, const Checkpoint& checkpoint) {
  const Progress& position = checkpoint.position;
  appendString(out, checkpoint.path);
  appendVarint(out, position.bookmark.offset);
  appendFixed(out, position.bookmark.headHash);
  appendFixed(out, position.bookmark.tailHash);
  appendVarint(out, position.lines);
  appendString(out, position.framerState);
  appendFixed(out, checkpoint.archiveHash);
  for (const bool flag : {position.hasUnread, checkpoint.isCopy, checkpoint.wasGrowing, checkpoint.goneSince != 0})
    appendFlag(out, flag);
  appendSections(out, {{kFileSection, fileSectionOf(checkpoint)}});
}

Checkpoint readCheckpoint(ByteReader& in) {
  Checkpoint checkpoint;
  Progress& position = checkpoint.position;
  checkpoint.path = in.string();
  position.bookmark = {in.varint(), in.fixed<std::uint64_t>(), in.fixed<std::uint64_t>()};
  position.lines = in.varint();
  position.framerState = in.string();
  checkpoint.archiveHash = in.fixed<std::uint64_t>();
  for (bool* flag : {&position.hasUnread, &checkpoint.isCopy, &checkpoint.wasGrowing}) *flag = in.varint() != 0;
  if (in.varint() != 0) checkpoint.goneSince = fileTimeNow();  // The file section, if there is one, has the true time.
  for (const auto& [name, bytes] : readSections(in)) {
    if (name != kFileSection) throw DamagedBytes();
    readFileSection(ByteReader(bytes), checkpoint);
  }
  return checkpoint;
}

}  // namespace logmill
