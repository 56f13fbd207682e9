#include "store/blocks.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "store/upgrade.h"

namespace logmill {
namespace {

constexpr std::size_t kBlockHeadBytes = sizeof(BlockType) + sizeof(std::uint32_t);

std::string_view magicOf(StoreKind kind) {
  return kind == StoreKind::kPartial ? "logmill partial\n" : "logmill state\n";
}
std::string_view nounOf(StoreKind kind) { return kind == StoreKind::kPartial ? "partial result" : "state file"; }

}  // namespace

BlockWriter::BlockWriter(Sink& sink, StoreKind kind) : sink_(sink) {
  std::string start(magicOf(kind));
  appendFixed(start, kStoredVersion);
  chain_ = checksum(start);
  sink_.write(start);
}

void BlockWriter::write(BlockType type, std::string_view payload) {
  std::string& out = sink_.buffer();
  const std::size_t start = out.size();
  appendFixed(out, type);
  appendFixed(out, static_cast<std::uint32_t>(payload.size()));
  out += payload;
  chain_ = checksum(std::string_view(out).substr(start), chain_);
  appendFixed(out, chain_);
  sink_.flushIfFull();
}

BlockReader::BlockReader(PeekStream& stream, std::string fileName, StoreKind kind)
    : stream_(stream), fileName_(std::move(fileName)), kind_(kind) {
  const std::string_view magic = magicOf(kind);
  if (!stream_.peek(magic.size()).starts_with(magic)) {
    stream_.checkEnd();
    failFile(fileName_, concat("it is not a logmill ", nounOf(kind), ", or is damaged"));
  }
  readOnto(magic.size() + sizeof kStoredVersion);
  version_ = load<std::uint32_t>(buffer_.data() + magic.size());
  if (version_ == 0 || version_ > kStoredVersion) {
    failFile(fileName_, concat("the ", nounOf(kind), " is damaged, or from a later logmill: its format version is ",
                               version_, " and this one reads up to ", kStoredVersion));
  }
  chain_ = checksum(buffer_);
}

// Appends `size` bytes to the buffer. It reads in steps, so that a damaged size cannot claim more memory than the file
// has bytes.
void BlockReader::readOnto(std::size_t size) {
  while (size > 0) {
    const std::string_view more = stream_.peek(1).substr(0, size);
    if (more.empty()) {
      stream_.checkEnd();
      failFile(fileName_, concat("the ", nounOf(kind_), " is cut off or damaged"));
    }
    buffer_ += more;
    stream_.drop(more.size());
    size -= more.size();
  }
}

Block BlockReader::next() {
  buffer_.clear();
  readOnto(kBlockHeadBytes);
  const std::size_t size = load<std::uint32_t>(buffer_.data() + sizeof(BlockType));
  readOnto(size + sizeof chain_);
  chain_ = checksum({buffer_.data(), kBlockHeadBytes + size}, chain_);
  if (load<std::uint64_t>(buffer_.data() + kBlockHeadBytes + size) != chain_) failDamaged();
  const auto type = load<BlockType>(buffer_.data());
  buffer_.resize(kBlockHeadBytes + size);
  checked([&] {
    if (const auto upgraded = upgradeBlock(version_, type, std::string_view(buffer_).substr(kBlockHeadBytes)))
      buffer_.replace(kBlockHeadBytes, size, *upgraded);
  });
  buffer_.append(kPadding, '\0');
  return {type, between(buffer_.data() + kBlockHeadBytes, endOf(buffer_) - kPadding)};
}

BlockType BlockReader::peekType() {
  const std::string_view next = stream_.peek(1);
  return next.empty() ? BlockType::kEnd : static_cast<BlockType>(next.front());
}

std::string_view BlockReader::expect(BlockType type) {
  const Block block = next();
  if (block.type != type) failDamaged();
  return block.payload;
}

void BlockReader::failDamaged() const {
  failFile(fileName_, concat("the ", nounOf(kind_), " is damaged, or from a later logmill"));
}

void appendSections(std::string& out, const Sections& sections) {
  appendVarint(out, sections.size());
  for (const auto& [name, bytes] : sections) {
    appendString(out, name);
    appendString(out, bytes);
  }
}

Sections readSections(ByteReader& in) {
  Sections sections;
  for (std::uint64_t count = in.varint(); count > 0; --count) {
    const std::string_view name = in.string();
    sections.emplace_back(name, in.string());
  }
  return sections;
}

}  // namespace logmill
