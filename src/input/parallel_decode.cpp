// Helper threads decode the next pieces of the archive while the reader takes the text of the current piece. At the
// first failure, the sequential decoder starts from the beginning and skips the text that was already returned. So that
// decoder alone decides what a damaged or unusual archive holds, and which error to report.
#include "input/parallel_decode.h"

#include <unistd.h>

#include <deque>
#include <future>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/pages.h"
#include "input/ahead_stream.h"
#include "input/codecs.h"
#include "input/cutters.h"
#include "input/decompress.h"

namespace logmill {
namespace {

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
    return std::make_unique<PeekStream>(std::make_unique<FileStream>(file_));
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

std::unique_ptr<Stream> decompressInParallel(std::string_view compression, const File& file, std::uint64_t start,
                                             Semaphore& helpers) {
  return std::make_unique<ParallelStream>(compression, file, start, helpers);
}

}  // namespace logmill
