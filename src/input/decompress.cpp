#include "input/decompress.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/text/text.h"

namespace logmill {
namespace {

using namespace std::string_view_literals;

enum class Step : std::uint8_t { kMore, kMemberDone, kCorrupt, kOutOfMemory };

// The compression libraries, behind one interface.
class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  virtual void startMember() = 0;
  // Moves `in` and `out` past what was read and written. `in` is empty at the end of the archive, or if a pipe pauses.
  virtual Step decode(std::string_view& in, std::span<char>& out) = 0;
};

// Runs `call` with the buffers set in zlib's four usual fields, and moves `in` and `out` past what it used.
template <typename State, typename Call>
auto withBuffers(State& state, std::string_view& in, std::span<char>& out, Call call) {
  state.next_in = reinterpret_cast<decltype(state.next_in)>(const_cast<char*>(in.data()));
  state.avail_in = static_cast<decltype(state.avail_in)>(in.size());
  state.next_out = reinterpret_cast<decltype(state.next_out)>(out.data());
  state.avail_out = static_cast<decltype(state.avail_out)>(out.size());
  const auto result = call();
  // On corrupt data, ISA-L may report more input left than it was given.
  in.remove_prefix(in.size() - std::min<std::size_t>(state.avail_in, in.size()));
  out = out.last(state.avail_out);
  return result;
}

// ISA-L's deflate decoder, for an archive member whose header `kReadHeader` reads.
template <typename Header, auto kReadHeader>
struct Inflater {
  void start(std::uint32_t checksumKind) {
    isal_inflate_init(&state);
    state.crc_flag = checksumKind;
    inHeader = true;
  }

  Step inflate(std::string_view& in, std::span<char>& out) {
    // The header is read separately, because isal_inflate loses its position in a header that arrives in pieces.
    const int result =
        withBuffers(state, in, out, [this] { return inHeader ? kReadHeader(&state, &header) : isal_inflate(&state); });
    if (result == ISAL_END_INPUT) return Step::kMore;
    if (result != ISAL_DECOMP_OK) return Step::kCorrupt;
    inHeader = false;
    return state.block_state == ISAL_BLOCK_FINISH ? Step::kMemberDone : Step::kMore;
  }

  inflate_state state{};
  Header header{};
  bool inHeader = true;
};

class Gzip final : public Codec {
 public:
  void startMember() override {
    inflater_.start(ISAL_GZIP_NO_HDR_VER);
    isal_gzip_header_init(&inflater_.header);
  }

  Step decode(std::string_view& in, std::span<char>& out) override { return inflater_.inflate(in, out); }

 private:
  Inflater<isal_gzip_header, isal_read_gzip_header> inflater_;
};

// Deflate data in zlib's wrapper, which is Hadoop's default codec.
class Zlib final : public Codec {
 public:
  void startMember() override { inflater_.start(ISAL_ZLIB_NO_HDR_VER); }

  Step decode(std::string_view& in, std::span<char>& out) override {
    while (!readAhead_.empty()) {
      std::string_view ahead = readAhead_;
      if (inflater_.inflate(ahead, out) == Step::kCorrupt) return Step::kCorrupt;
      if (ahead.size() == readAhead_.size()) return Step::kMore;
      readAhead_.erase(0, readAhead_.size() - ahead.size());
    }
    const Step step = inflater_.inflate(in, out);
    if (step != Step::kMemberDone) return step;

    // ISA-L loads eight bytes at a time and the checksum has four, so ISA-L may hold the start of the next member.
    readAhead_.assign(reinterpret_cast<const char*>(&inflater_.state.read_in),
                      static_cast<std::size_t>(inflater_.state.read_in_length) / 8);
    readAhead_.erase(0, readAhead_.find_first_not_of('\0'));
    if (readAhead_.empty()) return step;
    startMember();
    hasPassedChecksum_ = true;
    return Step::kMore;
  }

  // Returns whether `decode` has verified a member and continued into the next one without reporting kMemberDone.
  [[nodiscard]] bool hasPassedChecksum() const { return hasPassedChecksum_; }

 private:
  Inflater<isal_zlib_header, isal_read_zlib_header> inflater_;
  std::string readAhead_;
  bool hasPassedChecksum_ = false;
};

// Returns whether `start` is zlib data, or nullopt if it is too short to tell. Text can begin with zlib's two magic
// bytes, such as x^. So the data must also decode, up to its checksum or for a few hundred bytes, which text does not.
std::optional<bool> startsLikeZlib(std::string_view start) {
  constexpr std::size_t kEnoughBytes = 256;
  if (start.size() < 2 || start[0] != 'x' || !contains("\x01\x5e\x9c\xda", start.substr(1, 1))) return false;
  const bool isProof = start.size() >= kEnoughBytes || start[1] == '\x9c';
  const auto codec = std::make_unique<Zlib>();
  codec->startMember();
  std::string room(64 * kKiB, '\0');
  for (std::string_view in = start.substr(0, kEnoughBytes);;) {
    std::span<char> out(room);
    const std::size_t offered = in.size();
    const Step step = codec->decode(in, out);
    if (step == Step::kMemberDone || codec->hasPassedChecksum()) return true;
    if (step != Step::kMore) return false;
    if (in.size() == offered && out.size() == room.size()) return isProof ? std::optional(true) : std::nullopt;
  }
}

class Zstd final : public Codec {
 public:
  ~Zstd() override { ZSTD_freeDCtx(context_); }

  void startMember() override {
    if (context_ == nullptr) throw std::bad_alloc();
    // Archives made with --long need a larger window than the library allows by default.
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  Step decode(std::string_view& in, std::span<char>& out) override {
    // A failed call does not report what it wrote. So no call may both flush pending text and start on new input.
    if (std::exchange(mayHoldText_, false)) {
      std::string_view nothing;
      const std::size_t room = out.size();
      const Step step = decodeUpTo(0, nothing, out);
      if (step != Step::kMore || out.size() < room) return step;
    }
    constexpr std::size_t kBlockHeaderBytes = 3;
    return decodeUpTo(wanted_ > kBlockHeaderBytes ? wanted_ - kBlockHeaderBytes : 1, in, out);
  }

 private:
  Step decodeUpTo(std::size_t most, std::string_view& in, std::span<char>& out) {
    ZSTD_inBuffer from{in.data(), std::min(in.size(), most), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_, &to, &from);
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return Step::kOutOfMemory;
    if (ZSTD_isError(result) != 0) return Step::kCorrupt;
    wanted_ = result;
    mayHoldText_ = result != 0 && out.empty();
    return result == 0 ? Step::kMemberDone : Step::kMore;
  }

  ZSTD_DCtx* context_ = ZSTD_createDCtx();
  std::size_t wanted_ = 0;  // The input that zstd asks for: the rest of a block, and the next block's header.
  bool mayHoldText_ = false;
};

class Bzip2 final : public Codec {
 public:
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }

  void startMember() override {
    BZ2_bzDecompressEnd(&state_);
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Step decode(std::string_view& in, std::span<char>& out) override {
    const int result = withBuffers(state_, in, out, [this] { return BZ2_bzDecompress(&state_); });
    if (result == BZ_MEM_ERROR) return Step::kOutOfMemory;
    if (result == BZ_STREAM_END) return Step::kMemberDone;
    return result == BZ_OK ? Step::kMore : Step::kCorrupt;
  }

 private:
  bz_stream state_{};
};

class Xz final : public Codec {
 public:
  explicit Xz(Semaphore* helpers) {
    while (Semaphore::Permit permit = helpers != nullptr ? helpers->tryAcquire() : nullptr)
      permits_.push_back(std::move(permit));
  }
  ~Xz() override { lzma_end(&state_); }

  // Threads help only with blocks whose headers state their sizes, as `xz -T` writes them.
  void startMember() override {
#if LZMA_VERSION >= 50040002
    lzma_mt options{};
    options.threads = static_cast<std::uint32_t>(permits_.size());
    options.memlimit_threading = permits_.size() * kHelperMemory;
    options.memlimit_stop = UINT64_MAX;
    if (!permits_.empty() && lzma_stream_decoder_mt(&state_, &options) == LZMA_OK) return;
#endif
    if (lzma_stream_decoder(&state_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }

  Step decode(std::string_view& in, std::span<char>& out) override {
    // LZMA_FINISH waits for the threads. Only files get threads and files never pause, so empty input is the end.
    const lzma_action action = in.empty() && !permits_.empty() ? LZMA_FINISH : LZMA_RUN;
    const lzma_ret result = withBuffers(state_, in, out, [&] { return lzma_code(&state_, action); });
    if (result == LZMA_MEM_ERROR) return Step::kOutOfMemory;
    if (result == LZMA_STREAM_END) return Step::kMemberDone;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? Step::kMore : Step::kCorrupt;
  }

 private:
  std::vector<Semaphore::Permit> permits_;
  lzma_stream state_{};
};

std::unique_ptr<Codec> makeCodec(std::string_view compression, Semaphore* helpers) {
  if (compression == "gzip") return std::make_unique<Gzip>();
  if (compression == "deflate") return std::make_unique<Zlib>();
  if (compression == "zstd") return std::make_unique<Zstd>();
  if (compression == "bzip2") return std::make_unique<Bzip2>();
  return std::make_unique<Xz>(helpers);
}

class DecodedStream final : public Stream {
 public:
  DecodedStream(std::string_view compression, std::unique_ptr<PeekStream> archive, std::string fileName,
                Semaphore* helpers)
      : compression_(compression),
        fileName_(std::move(fileName)),
        archive_(std::move(archive)),
        codec_(makeCodec(compression, helpers)) {}

  std::size_t read(char* to, std::size_t size) override {
    std::span<char> out(to, size);
    try {
      while (!out.empty() && problem_.empty() && (inMember_ || startMember())) {
        const std::string_view offered = archive_->peek(1);
        if (!decodeSome(offered, out)) problem_ = offered.empty() ? "is cut off" : "is corrupt";
      }
    } catch (const Paused&) {
      if (inMember_ && mayHoldText_) decodeSome({}, out);
      if (out.size() == size && problem_.empty()) throw;
    }
    if (out.size() == size) {
      archive_->checkEnd();
      if (!problem_.empty()) failFile(fileName_, concat("the ", compression_, " data ", problem_));
    }
    return size - out.size();
  }

 private:
  // Starts decoding the next member. Returns false at the end of the archive.
  bool startMember() {
    while (archive_->peek(1).starts_with('\0')) archive_->dropHeldNuls();
    inMember_ = !archive_->peek(1).empty();
    if (inMember_) codec_->startMember();
    return inMember_;
  }

  // Runs the codec once. Returns false if it made no progress.
  bool decodeSome(std::string_view offered, std::span<char>& out) {
    const std::size_t room = out.size();
    std::string_view in = offered;
    const Step step = codec_->decode(in, out);
    archive_->drop(offered.size() - in.size());
    mayHoldText_ = out.empty();
    if (step == Step::kMemberDone) {
      inMember_ = false;
    } else if (step == Step::kCorrupt) {
      problem_ = "is corrupt";
    } else if (step == Step::kOutOfMemory) {
      problem_ = "needs more memory to decompress than this process can get";
    }
    return step != Step::kMore || in.size() < offered.size() || out.size() < room;
  }

  std::string_view compression_;
  std::string fileName_;
  std::unique_ptr<PeekStream> archive_;
  std::unique_ptr<Codec> codec_;
  bool inMember_ = false;
  bool mayHoldText_ = false;  // The codec may hold text that did not fit in the last output buffer.
  std::string_view problem_;
};

}  // namespace

std::string_view compressionOf(std::string_view start) {
  if (start.starts_with("\x1f\x8b")) return "gzip";
  const bool skippableFrame = start.size() >= 4 && (start[0] & 0xf0) == 0x50 && start.substr(1, 3) == "\x2a\x4d\x18";
  if (start.starts_with("\x28\xb5\x2f\xfd") || skippableFrame) return "zstd";
  if (start.starts_with("\xfd\x37zXZ\0"sv)) return "xz";
  // "BZh" alone could be text, so any bytes after the header must match the magic number of a block or of the end.
  if (start.size() >= 4 && start.starts_with("BZh") && isDigit(start[3])) {
    const std::string_view magic = start.substr(4, 6);
    if ("1AY&SY"sv.starts_with(magic) || "\x17rE8P\x90"sv.starts_with(magic)) return "bzip2";
  }
  return startsLikeZlib(start).value_or(false) ? "deflate" : "";
}

bool mayProveCompressed(std::string_view start) { return startsLikeZlib(start).value_or(true); }

std::unique_ptr<Stream> decompress(std::string_view compression, std::unique_ptr<PeekStream> archive,
                                   const std::string& fileName, Semaphore* helpers) {
  return std::make_unique<DecodedStream>(compression, std::move(archive), fileName, helpers);
}

}  // namespace logmill
