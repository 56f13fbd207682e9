#include "input/parallel_decode.h"

#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <condition_variable>
#include <deque>
#include <exception>
#include <future>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/pages.h"
#include "base/text/text.h"
#include "input/decompress.h"

namespace logmill {
namespace {

// A stream that a thread of its own reads ahead, into a ring of blocks.
class AheadStream final : public Stream {
 public:
  AheadStream(std::unique_ptr<Stream> inner, Semaphore& helpers) : inner_(std::move(inner)), helpers_(helpers) {}

  std::size_t read(char* to, std::size_t size) override {
    const std::thread::id reader = std::this_thread::get_id();
    if (std::exchange(lastReader_, reader) != reader && ++turns_ == kTurnsForHelper) startHelper();
    if (!helper_.joinable()) return inner_->read(to, size);

    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return taken_ < filled_ || hasEnded_; });
    if (taken_ == filled_ && failure_) std::rethrow_exception(failure_);
    if (taken_ == filled_) return 0;
    lock.unlock();
    std::string_view& block = blocks_[taken_ % kBlocks];
    const std::size_t copied = block.copy(to, size);
    block.remove_prefix(copied);
    if (block.empty()) change([this] { ++taken_; });
    return copied;
  }

 private:
  static constexpr std::size_t kBlocks = 4;
  // A block is a little smaller than a chunk, so that one read takes a whole block.
  static constexpr std::size_t kBlockBytes = 960 * kKiB;
  // Even with a file for each thread, a file may pass between threads a few times, which does not merit a helper.
  static constexpr std::size_t kTurnsForHelper = 8;

  void startHelper() {
    permit_ = helpers_.tryAcquire();
    if (!permit_) return;
    room_ = Pages(kBlocks * kBlockBytes, Pages::Content::kAny);
    try {
      helper_ = std::jthread([this](const std::stop_token& stop) { fill(stop); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // Without a helper thread, the readers go on taking turns at the decoder.
    }
  }

  void fill(const std::stop_token& stop) {
    try {
      while (awaitRoom(stop)) {
        char* const block = room_.data() + filled_ % kBlocks * kBlockBytes;
        const std::size_t size = inner_->read(block, kBlockBytes);
        if (size == 0) break;
        change([&] { blocks_[filled_++ % kBlocks] = {block, size}; });
      }
    } catch (...) {
      change([this] { failure_ = std::current_exception(); });
    }
    change([this] { hasEnded_ = true; });
  }

  bool awaitRoom(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    return changed_.wait(lock, stop, [this] { return filled_ - taken_ < kBlocks; }) && !stop.stop_requested();
  }

  template <typename Action>
  void change(Action action) {
    const std::lock_guard lock(mutex_);
    action();
    changed_.notify_all();
  }

  std::unique_ptr<Stream> inner_;
  Semaphore& helpers_;
  std::thread::id lastReader_;
  std::size_t turns_ = 0;
  Semaphore::Permit permit_;
  Pages room_;
  std::array<std::string_view, kBlocks> blocks_;  // The unread part of each filled block.

  std::mutex mutex_;  // Guards changes to the next four members.
  std::size_t filled_ = 0;
  std::size_t taken_ = 0;
  bool hasEnded_ = false;
  std::exception_ptr failure_;
  std::condition_variable_any changed_;

  std::jthread helper_;  // Declared last, so that it stops before the other members are destroyed.
};

constexpr std::size_t kFirstPeek = 128 * kKiB;

// Cuts an archive into small archives that can be decoded independently.
class Cutter {
 public:
  enum class Cut : std::uint8_t {
    kPiece,
    kEnd,
    kStuck,  // The next data is damaged, unusual or too large.
  };

  virtual ~Cutter() = default;

  // Cuts off the next piece. If the piece decodes without an error, its text is the next part of the archive's text.
  virtual Cut next(PeekStream& archive, std::string& piece) = 0;

  // Returns whether a cut may be at a wrong position. If so, a piece's text is usable only once all of it has decoded.
  [[nodiscard]] virtual bool guesses() const { return false; }
};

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

// Returns a cutter for bzip2 or zstd, and null for any other compression.
std::unique_ptr<Cutter> makeCutter(std::string_view compression) {
  if (compression == "zstd") return std::make_unique<ZstdCutter>();
  return compression == "bzip2" ? std::make_unique<Bzip2Cutter>() : nullptr;
}

class MemoryStream final : public Stream {
 public:
  explicit MemoryStream(std::string bytes) : bytes_(std::move(bytes)) {}

  std::size_t read(char* to, std::size_t size) override {
    const std::size_t copied = bytes_.copy(to, size, given_);
    given_ += copied;
    return copied;
  }

 private:
  std::string bytes_;
  std::size_t given_ = 0;
};

// The text of one piece. The constructor decodes about `inAdvance` bytes, and `read` decodes the rest on demand.
class DecodedPiece final : public Stream {
 public:
  DecodedPiece(std::string_view compression, std::string piece, std::size_t inAdvance)
      : rest_(decompress(compression, std::make_unique<PeekStream>(std::make_unique<MemoryStream>(std::move(piece))),
                         "")) {
    while (rest_ && blocks_.size() * Pages::kHugePage < inAdvance) {
      Pages pages(Pages::kHugePage, Pages::Content::kResident);
      const std::size_t size = rest_->read(pages.data(), pages.size());
      const std::string_view text(pages.data(), size);
      size == 0 ? rest_.reset() : blocks_.push_back({std::move(pages), text});
    }
  }

  [[nodiscard]] bool isAllDecoded() const { return !rest_; }

  std::size_t read(char* to, std::size_t size) override {
    if (blocks_.empty()) return rest_ ? rest_->read(to, size) : 0;
    std::string_view& text = blocks_.front().text;
    const std::size_t copied = text.copy(to, size);
    text.remove_prefix(copied);
    if (text.empty()) blocks_.pop_front();
    return copied;
  }

 private:
  struct Block {
    Pages pages;
    std::string_view text;
  };

  std::deque<Block> blocks_;
  std::unique_ptr<Stream> rest_;
};

// Helper threads decode the next pieces of the archive while the reader takes the text of the current piece. At the
// first failure, the sequential decoder starts from the beginning and skips the text that was already returned. So that
// decoder alone decides what a damaged or unusual archive holds, and which error to report.
class ParallelStream final : public Stream {
 public:
  ParallelStream(std::string_view compression, const File& file, std::uint64_t start, Semaphore& helpers)
      : compression_(compression), file_(file), start_(start), helpers_(helpers), cutter_(makeCutter(compression)) {
    if (cutter_) {
      archive_ = reopen();
    } else {
      startOver();
    }
  }

  std::size_t read(char* to, std::size_t size) override {
    if (!sequential_) {
      if (const std::optional<std::size_t> got = readPieces(to, size)) {
        given_ += *got;
        return *got;
      }
      startOver();
    }
    for (std::size_t got = 1; given_ > 0 && got > 0; given_ -= got)
      got = sequential_->read(to, std::min<std::uint64_t>(size, given_));
    return sequential_->read(to, size);
  }

 private:
  struct Job {
    Semaphore::Permit permit;
    std::future<std::unique_ptr<DecodedPiece>> text;
  };

  [[nodiscard]] std::unique_ptr<PeekStream> reopen() const {
    lseek(file_.descriptor(), static_cast<off_t>(start_), SEEK_SET);
    return std::make_unique<PeekStream>(file_);
  }

  void startOver() {
    jobs_.clear();
    current_.reset();
    archive_.reset();
    sequential_ = readAheadIfShared(decompress(compression_, reopen(), file_.name(), &helpers_), helpers_);
  }

  // Reads from the decoded pieces. Returns nullopt if cutting or decoding has failed.
  std::optional<std::size_t> readPieces(char* to, std::size_t size) try {
    for (;;) {
      if (const std::size_t got = current_ ? current_->read(to, size) : 0; got > 0) return got;
      current_.reset();
      startJobs();
      if (jobs_.empty()) break;
      current_ = jobs_.front().text.get();
      jobs_.pop_front();
      if (cutter_->guesses() && !current_->isAllDecoded()) return std::nullopt;
      if (given_ > 0) startJobs();
    }
    archive_->checkEnd();
    return cut_ == Cutter::Cut::kEnd ? std::optional<std::size_t>(0) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }

  // The reader itself decodes any piece for which no helper is free. It also decodes the first piece, since a caller
  // that only samples the file needs no more.
  void startJobs() {
    while (cut_ == Cutter::Cut::kPiece) {
      Semaphore::Permit permit = given_ > 0 ? helpers_.tryAcquire() : nullptr;
      if (!permit && (current_ || !jobs_.empty())) return;
      std::string piece;
      if (cut_ = cutter_->next(*archive_, piece); cut_ != Cutter::Cut::kPiece) return;
      const auto decode = [compression = compression_](std::string bytes, std::size_t inAdvance) {
        return std::make_unique<DecodedPiece>(compression, std::move(bytes), inAdvance);
      };
      const std::launch launch = permit ? std::launch::async | std::launch::deferred : std::launch::deferred;
      const std::size_t inAdvance = permit || cutter_->guesses() ? kHelperMemory / 2 : 0;
      jobs_.push_back({std::move(permit), std::async(launch, decode, std::move(piece), inAdvance)});
    }
  }

  std::string_view compression_;
  const File& file_;
  std::uint64_t start_;
  Semaphore& helpers_;
  std::unique_ptr<Cutter> cutter_;
  std::unique_ptr<PeekStream> archive_;
  Cutter::Cut cut_ = Cutter::Cut::kPiece;
  std::deque<Job> jobs_;
  std::unique_ptr<DecodedPiece> current_;
  std::uint64_t given_ = 0;  // The bytes returned from pieces, less those that the sequential decoder has skipped.
  std::unique_ptr<Stream> sequential_;
};

}  // namespace

std::unique_ptr<Stream> readAheadIfShared(std::unique_ptr<Stream> inner, Semaphore& helpers) {
  return std::make_unique<AheadStream>(std::move(inner), helpers);
}

std::unique_ptr<Stream> decompressInParallel(std::string_view compression, const File& file, std::uint64_t start,
                                             Semaphore& helpers) {
  return std::make_unique<ParallelStream>(compression, file, start, helpers);
}

}  // namespace logmill
