// The container format of partial results and state files: a magic string, a version, and blocks whose checksums form a
// chain. docs/internals/stored-formats.md describes it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "input/stream.h"
#include "output/sink.h"

namespace logmill {

// The format version that is written. A reader upgrades the blocks of any earlier version to this one.
inline constexpr std::uint32_t kStoredVersion = 3;

enum class StoreKind : std::uint8_t { kPartial, kState };

enum class BlockType : char { kPlan = 'Q', kCounters = 'C', kFiles = 'F', kTable = 'T', kGroups = 'G', kEnd = 'E' };

struct Block {
  BlockType type = BlockType::kEnd;
  std::string_view payload;  // Followed by kPadding readable bytes.
};

// Not thread-safe.
class BlockWriter {
 public:
  BlockWriter(Sink& sink, StoreKind kind);
  // The last block must be of type kEnd.
  void write(BlockType type, std::string_view payload);

 private:
  Sink& sink_;
  std::uint64_t chain_;
};

// Throws an Error that names the file if it is of the wrong kind, is from a later release, or is truncated or damaged.
class BlockReader {
 public:
  // The stream is left just after the last block that was read.
  BlockReader(PeekStream& stream, std::string fileName, StoreKind kind);

  // The payload lasts until the next call.
  Block next();
  // Returns the type of the next block, without reading the block.
  BlockType peekType();
  // Returns the payload of the next block, which must be of this type.
  std::string_view expect(BlockType type);

  // Calls `decode`, and turns any DamagedBytes that it throws into an Error that names the file.
  void checked(const auto& decode) const {
    try {
      decode();
    } catch (const DamagedBytes&) {
      failDamaged();
    }
  }

  [[nodiscard]] const std::string& fileName() const { return fileName_; }
  [[nodiscard]] std::uint32_t version() const { return version_; }
  [[noreturn]] void failDamaged() const;

 private:
  void readOnto(std::size_t size);

  PeekStream& stream_;
  std::string fileName_;
  StoreKind kind_;
  std::uint32_t version_ = 0;
  std::string buffer_;
  std::uint64_t chain_ = 0;
};

// A list of named values, to which a later release can add. A reader must refuse a name that it does not know, since it
// would misread the rest.
using Sections = std::vector<std::pair<std::string_view, std::string>>;

void appendSections(std::string& out, const Sections& sections);
Sections readSections(ByteReader& in);

}  // namespace logmill
