#include "input/cutters.h"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/text/text.h"

namespace logmill {
namespace {

constexpr std::size_t kFirstPeek = 128 * kKiB;

// Cuts between zstd frames, which are independent. A frame's end can be found from the sizes of its blocks.
class ZstdCutter final : public Cutter {
 public:
  Cut next(PeekStream& archive, std::string& piece) override {
    constexpr std::size_t kSmallestPiece = 64 * kKiB;
    constexpr std::size_t kLargestFrame = 8 * kMiB;
    constexpr std::uint64_t kLargestContent = 32 * kMiB;
    for (std::size_t wanted = kFirstPeek; piece.size() < kSmallestPiece;) {
      const std::string_view bytes = archive.peek(wanted);
      if (bytes.empty()) return piece.empty() ? Cut::kEnd : Cut::kPiece;
      const std::uint64_t content = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
      if (content > kLargestContent && content != ZSTD_CONTENTSIZE_UNKNOWN) return Cut::kStuck;
      const std::size_t size = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
      if (ZSTD_isError(size) == 0) {
        piece += bytes.substr(0, size);
        archive.drop(size);
      } else if (bytes.size() < wanted || (wanted = 2 * bytes.size()) > 2 * kLargestFrame) {
        return Cut::kStuck;
      }
    }
    return Cut::kPiece;
  }
};

// Cuts between bzip2 blocks, which are independent but start at any bit and state no size. A block runs from its magic
// number to the next. Data can contain that number by chance, and the piece that is cut there then fails to decode.
class Bzip2Cutter final : public Cutter {
 public:
  Cut next(PeekStream& archive, std::string& piece) override {
    for (;;) {
      if (header_.empty()) {
        header_ = archive.peek(kHeaderBytes).substr(0, kHeaderBytes);
        if (header_.empty()) return Cut::kEnd;
        if (header_.size() < kHeaderBytes || !header_.starts_with("BZh") || header_[3] < '1' || header_[3] > '9')
          return Cut::kStuck;
        archive.drop(kHeaderBytes);
        bit_ = checksum_ = 0;
      }
      const std::string_view start = archive.peek(kFirstPeek);
      if (8 * start.size() < bit_ + kMagicBits + kChecksumBits) return Cut::kStuck;
      const std::uint64_t magic = bitsAt(start, bit_, kMagicBits);
      const auto checksum = static_cast<std::uint32_t>(bitsAt(start, bit_ + kMagicBits, kChecksumBits));
      if (magic == kBlockMagic) return cutBlock(archive, checksum, piece);
      if (magic != kEndMagic || checksum != checksum_) return Cut::kStuck;
      archive.drop((bit_ + kMagicBits + kChecksumBits + 7) / 8);
      header_.clear();
    }
  }

  [[nodiscard]] bool guesses() const override { return true; }

 private:
  static constexpr std::size_t kHeaderBytes = 4;
  static constexpr std::size_t kMagicBits = 48;
  static constexpr std::size_t kChecksumBits = 32;
  static constexpr std::uint64_t kBlockMagic = 0x314159265359;
  static constexpr std::uint64_t kEndMagic = 0x177245385090;
  static constexpr std::size_t kLargestBlock = 2 * kMiB;

  static std::uint64_t bitsAt(std::string_view bytes, std::size_t first, std::size_t count) {
    std::uint64_t bits = 0;
    for (std::size_t bit = first; bit < first + count; ++bit) bits = bits << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1);
    return bits;
  }

  // Returns the bit offset of the next magic number after the one that `bytes` starts with.
  static std::optional<std::size_t> nextMagic(std::string_view bytes) {
    constexpr std::size_t kFirstEnd = (2 * kMagicBits + kChecksumBits) / 8;
    std::uint64_t window = 0;
    for (std::size_t end = 1; end <= bytes.size(); ++end) {
      window = window << 8 | static_cast<std::uint8_t>(bytes[end - 1]);
      for (std::size_t after = 0; after < 8; ++after) {
        const std::uint64_t bits = window >> after & ~(~std::uint64_t{0} << kMagicBits);
        if ((bits == kBlockMagic || bits == kEndMagic) && end >= kFirstEnd) return 8 * end - after - kMagicBits;
      }
    }
    return std::nullopt;
  }

  Cut cutBlock(PeekStream& archive, std::uint32_t checksum, std::string& piece) {
    std::string_view bytes = archive.peek(kFirstPeek);
    std::optional<std::size_t> end;
    while (!(end = nextMagic(bytes))) {
      const std::size_t had = bytes.size();
      if (had > kLargestBlock || (bytes = archive.peek(2 * had)).size() == had) return Cut::kStuck;
    }
    piece = header_;
    const std::size_t wholeBytes = (*end - bit_) / 8;
    for (std::size_t at = 0; at < wholeBytes; ++at)
      piece += static_cast<char>(static_cast<std::uint8_t>(bytes[at]) << bit_ |
                                 static_cast<std::uint8_t>(bytes[at + 1]) >> (8 - bit_));
    // The checksum of an archive with a single block equals that block's checksum.
    const std::size_t oddBits = (*end - bit_) % 8;
    Uint128 tail = bitsAt(bytes, *end - oddBits, oddBits);
    tail = ((tail << kMagicBits | kEndMagic) << kChecksumBits | checksum) << (8 - oddBits) % 8;
    for (std::size_t left = (oddBits + kMagicBits + kChecksumBits + 7) / 8; left > 0; --left)
      piece += static_cast<char>(tail >> 8 * (left - 1));
    checksum_ = std::rotl(checksum_, 1) ^ checksum;
    archive.drop(*end / 8);
    bit_ = *end % 8;
    return Cut::kPiece;
  }

  std::string header_;  // The header of the current archive member, or empty between members.
  std::size_t bit_ = 0;
  std::uint32_t checksum_ = 0;
};

}  // namespace

std::unique_ptr<Cutter> makeCutter(std::string_view compression) {
  if (compression == "zstd") return std::make_unique<ZstdCutter>();
  return compression == "bzip2" ? std::make_unique<Bzip2Cutter>() : nullptr;
}

}  // namespace logmill
