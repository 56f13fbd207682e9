// The input is an archive, which must give the same text, and the same error, in pieces or from a slow pipe as in one
// go.
#include "base/parallel.h"
#include "harness.h"
#include "input/decompress.h"
#include "input/parallel_decode.h"

namespace logmill::fuzz {
namespace {

constexpr std::size_t kMostText = 4 * kMiB;

struct Decoded {
  std::string text;
  bool hasFailed = false;
};

// Gives a few bytes at a time, and pauses before each few.
class SlowPipe final : public Stream {
 public:
  explicit SlowPipe(std::string_view bytes) : rest_(bytes), step_(bytes.size() / 8 + bytes.size() % 5 + 1) {}

  std::size_t read(char* to, std::size_t size) override {
    isPaused_ = !isPaused_;
    if (isPaused_) throw Paused();
    const std::size_t copied = rest_.copy(to, std::min(size, step_));
    rest_.remove_prefix(copied);
    return copied;
  }

 private:
  std::string_view rest_;
  std::size_t step_;
  bool isPaused_ = false;
};

Decoded decodedBy(Stream& stream) {
  Decoded decoded;
  std::string room(16 * kKiB, '\0');
  decoded.hasFailed = !unlessRefused([&] {
    for (std::size_t got = 1; got > 0 && decoded.text.size() < kMostText;) {
      try {
        got = stream.read(room.data(), room.size());
        decoded.text.append(room, 0, got);
      } catch (const Paused&) {
        continue;
      }
    }
  });
  return decoded;
}

void fuzzArchive(std::string_view input) {
  const std::string_view compression = compressionOf(input);
  if (compression.empty()) return;
  const MemoryFile archive(input);
  const Decoded plain = decodedBy(
      *decompress(compression, std::make_unique<PeekStream>(std::make_unique<FileStream>(archive.file())), "plain"));
  Semaphore helpers(input.size() % 3);
  const Decoded inPieces = decodedBy(*decompressInParallel(compression, archive.file(), 0, helpers));
  if (plain.text.size() >= kMostText) return;
  const Decoded slow =
      decodedBy(*decompress(compression, std::make_unique<PeekStream>(std::make_unique<SlowPipe>(input)), "slow"));
  require(slow.hasFailed == plain.hasFailed && (plain.hasFailed || slow.text == plain.text),
          "an archive has the same text from a slow pipe as from a file");
  require(inPieces.hasFailed == plain.hasFailed, "an archive is as damaged in pieces as whole");
  // How much bzip2 gives of a block that fails its checksum depends on the room that it is offered.
  require(plain.hasFailed && compression == "bzip2"
              ? plain.text.starts_with(inPieces.text) || inPieces.text.starts_with(plain.text)
              : inPieces.text == plain.text,
          "an archive has the same text in pieces as whole");
}

}  // namespace
}  // namespace logmill::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  logmill::fuzz::fuzzArchive(logmill::fuzz::textOf(data, size));
  return 0;
}
