#include "input/decompress.h"

#include <span>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"

namespace logmill {
namespace {

using Step = Codec::Step;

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
      problem_ = "needs more memory for its window than this process can get";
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

std::unique_ptr<Stream> decompress(std::string_view compression, std::unique_ptr<PeekStream> archive,
                                   const std::string& fileName, Semaphore* helpers) {
  return std::make_unique<DecodedStream>(compression, std::move(archive), fileName, helpers);
}

}  // namespace logmill
