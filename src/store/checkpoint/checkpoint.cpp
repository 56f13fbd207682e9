#include "store/checkpoint/checkpoint.h"

#include <concepts>
#include <vector>

namespace logmill {
namespace {

// Visits the stored fields in order, so that writing and reading cannot differ.
template <typename Visit>
void forEachField(auto& checkpoint, Visit visit) {
  auto& position = checkpoint.position;
  auto& fingerprint = position.fingerprint;
  const auto each = [&](auto&... fields) { (visit(fields), ...); };
  each(checkpoint.path, checkpoint.livePath, checkpoint.identity.inode, checkpoint.identity.birth, checkpoint.modified,
       checkpoint.signature, checkpoint.archiveHash, checkpoint.isCopy, checkpoint.wasGrowing, checkpoint.goneSince,
       checkpoint.loss);
  each(position.bookmark.offset, position.bookmark.headHash, position.bookmark.tailHash, position.lines,
       position.framerState, position.hasUnread, position.endsInRecord, position.sampleEnd);
  each(fingerprint.variety, fingerprint.preambleBytes, fingerprint.start, fingerprint.nearEnd, fingerprint.end,
       fingerprint.opening, fingerprint.ends, fingerprint.spread, fingerprint.columns);
}

struct FieldWriter {
  std::string& out;

  void operator()(const std::string& text) const { appendString(out, text); }
  void operator()(std::int64_t number) const { appendSigned(out, number); }
  void operator()(std::unsigned_integral auto number) const { appendVarint(out, number); }
  void operator()(Variety variety) const { appendVarint(out, static_cast<std::uint8_t>(variety)); }
  void operator()(Loss loss) const { appendVarint(out, static_cast<std::uint8_t>(loss)); }
  void operator()(const Fingerprint::Line& line) const {
    appendVarint(out, line.offset);
    appendVarint(out, line.hash);
  }
  template <typename Item>
  void operator()(const std::vector<Item>& list) const {
    appendVarint(out, list.size());
    for (const Item& item : list) (*this)(item);
  }
};

struct FieldReader {
  ByteReader& in;

  void operator()(std::string& text) const { text = in.string(); }
  void operator()(std::int64_t& number) const { number = static_cast<std::int64_t>(in.signedVarint()); }
  void operator()(std::uint64_t& number) const { number = in.varint(); }
  void operator()(bool& flag) const { flag = in.choice(true); }
  void operator()(Variety& variety) const { variety = in.choice(Variety::kUnique); }
  void operator()(Loss& loss) const { loss = in.choice(Loss::kCertain); }
  void operator()(Fingerprint::Line& line) const { line = {in.varint(), in.varint()}; }
  template <typename Item>
  void operator()(std::vector<Item>& list) const {
    list.resize(in.choice(in.rest().size()));
    for (Item& item : list) (*this)(item);
  }
};

}  // namespace

FileTime fileTimeNow() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return fileTimeOf(now);
}

void appendCheckpoint(std::string& out, const Checkpoint& checkpoint) { forEachField(checkpoint, FieldWriter{out}); }

Checkpoint readCheckpoint(ByteReader& in) {
  Checkpoint checkpoint;
  forEachField(checkpoint, FieldReader{in});
  return checkpoint;
}

}  // namespace logmill
