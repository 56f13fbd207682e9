// Joins the long messages that a container runtime has cut into pieces.
//
// Lines of the other stream may come between a message's pieces, so the joiner has to see all lines in order. It makes
// only a quick test of each line, and leaves the unwrapping to the workers. When it finds pieces, it blanks all but the
// last, which it replaces with a line in the same envelope that holds the whole message.
#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/limits.h"
#include "base/rows.h"
#include "base/text/text.h"
#include "format/envelope/contents.h"
#include "format/envelope/envelope.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

std::size_t sizeOfLines(std::string_view text, std::ptrdiff_t count) {
  std::string_view rest = text;
  for (; count > 0; --count) takeUntil(rest, '\n');
  return text.size() - rest.size();
}

class PieceJoiner final : public Framer {
 public:
  PieceJoiner(std::span<const std::string> outer, const Envelope& envelope, std::unique_ptr<Framer> inner)
      : outer_(outer), hasOuter_(!outer.empty()), envelope_(envelope), inner_(std::move(inner)) {}

  [[nodiscard]] bool passesOverLines() const override { return !hasOuter_; }

  [[nodiscard]] std::size_t plainSize(std::string_view lines) const override {
    Texts split;
    for (std::string_view rest = lines; !rest.empty();) {
      const std::span batch = std::span(split).first(kernels().splitLines(rest, split));
      const auto odd = std::ranges::find_if_not(batch, envelope_.container->isSurelyWhole);
      if (odd != batch.end()) return between(lines.data(), odd->data()).size();
    }
    return lines.size();
  }

  Frame frame(std::string_view lines, std::size_t knownPlain, Ending ending) override {
    const Messages before = open_;
    const std::size_t size = lines.size();
    std::optional<std::string> joined = join(lines, open_.empty() ? knownPlain : 0);
    if (lines.empty() && size > 0) return {.rewritten = takeMessage(abandoned_), .isRemainder = true};
    if (lines.size() < size) ending = Ending::kMoreMayCome;
    Frame frame = inner_ ? inner_->frame(joined ? *joined : lines, 0, ending)
                         : Frame{.size = joined ? joined->size() : lines.size()};
    if (!joined) return frame;
    if (frame.size < joined->size()) {
      open_ = before;
      lines = lines.substr(0, sizeOfLines(lines, std::count(joined->data(), joined->data() + frame.size, '\n')));
      joined = join(lines, 0);
    }
    frame.size = lines.size();
    frame.rewritten = std::move(joined);
    return frame;
  }

  std::optional<std::string> remainder() override {
    return open_.empty() ? std::nullopt : std::optional(takeMessage(open_.begin()->first));
  }

  [[nodiscard]] bool holdsPieces() const override { return !open_.empty(); }

  [[nodiscard]] std::string state() const override {
    Messages all = open_;
    if (std::string ofInner = inner_ ? inner_->state() : ""; !ofInner.empty()) all[""] = std::move(ofInner);
    std::string bytes;
    for (const auto& [key, text] : all) {
      appendString(bytes, key);
      appendString(bytes, text);
    }
    return bytes;
  }

  void restore(ByteReader state) override {
    while (!state.done()) {
      const std::string key(state.string());
      const std::string_view text = state.string();
      if (!key.empty()) open_[key] = text;
      if (key.empty() && inner_) inner_->restore(ByteReader(text));
    }
  }

 private:
  // The unfinished messages. The key is any outer envelopes and the stream, and the value is "+TIME STREAM CONTENT".
  using Messages = std::map<std::string, std::string>;

  std::string takeMessage(const std::string& key) {
    const auto message = open_.extract(key);
    Wrapped last;
    last.isPiece = true;
    return lineOf(message.key(), message.mapped(), last);
  }

  // Docker cuts a message only after 16 KiB, and gives all of its pieces the same time. So a short piece that is
  // followed by a line with a later time was the last output of a container that has since been restarted.
  [[nodiscard]] bool isAbandoned(std::string_view message, std::string_view nextTime) const {
    constexpr std::size_t kPieceBytes = 16 * kKiB;
    constexpr std::size_t kSizeWithNanoseconds = 28;
    if (!envelope_.container->lastPieceIsWhole || message.size() > kPieceBytes) return false;
    const std::string_view time = message.substr(1, message.find(' ') - 1);
    return !areCloseInTime(time, nextTime, time.size() >= kSizeWithNanoseconds ? 50'000 : 2'000'000);
  }

  // Returns one rewritten line for each line, or nullopt if no line changes. If a line shows that a message was
  // abandoned, `lines` is shortened to end before that line.
  std::optional<std::string> join(std::string_view& lines, std::size_t from) {
    abandoned_.clear();
    std::optional<std::string> joined;
    const char* copied = lines.data();
    for (std::string_view rest = lines.substr(from); !rest.empty();) {
      for (const std::string_view line : std::span(split_).first(kernels().splitLines(rest, split_))) {
        if (!hasOuter_ && open_.empty() && envelope_.container->isSurelyWhole(line)) continue;
        if (const std::optional<std::string> replacement = take(bareLine(line))) {
          (joined ? *joined : joined.emplace()).append(between(copied, line.data())).append(*replacement).append("\n");
          copied = std::min(endOf(line) + 1, endOf(lines));
        }
        if (abandoned_.empty()) continue;
        lines = between(lines.data(), line.data());
        rest = "";
        break;
      }
    }
    if (!joined) return joined;
    joined->append(between(copied, endOf(lines)));
    joined->reserve(joined->size() + kPadding);
    return joined;
  }

  // Returns the replacement for a line that is a piece or that completes a message, and nullopt for any other line.
  std::optional<std::string> take(std::string_view line) {
    scratch_.clear();
    Wrapped wrapped = *outer_.unwrap(line, scratch_);
    const std::string_view prefix = wrapped.line.substr(0, wrapped.line.size() - wrapped.content().size());
    if (!envelope_.unwrap(wrapped, scratch_) || (open_.empty() && !wrapped.isPiece)) return std::nullopt;
    const std::string key = concat(prefix, wrapped.parts[Wrapped::kStream]);
    const auto open = open_.find(key);
    if (!wrapped.isPiece && open == open_.end()) return std::nullopt;
    if (open != open_.end() && isAbandoned(open->second, wrapped.parts[Wrapped::kTime])) {
      abandoned_ = key;
      return std::nullopt;
    }

    std::string& message =
        open_.try_emplace(key, concat("+", wrapped.parts[Wrapped::kTime], " ", wrapped.parts[Wrapped::kStream], " "))
            .first->second;
    // A record that is over the size limit will be dropped, so its further pieces need not be kept.
    if (message.size() <= kMaxLineBytes) message += wrapped.content();
    return wrapped.isPiece ? "" : lineOf(key, open_.extract(key).mapped(), wrapped);
  }

  [[nodiscard]] std::string lineOf(std::string_view key, std::string_view message, Wrapped last) const {
    consume(message, "+");
    last.parts[Wrapped::kTime] = takeUntil(message, ' ');
    last.parts[Wrapped::kStream] = takeUntil(message, ' ');
    last.parts[Wrapped::kContent] = message;
    return concat(key.substr(0, key.size() - last.parts[Wrapped::kStream].size()), envelope_.container->wrap(last));
  }

  Unwrapper outer_;
  bool hasOuter_;
  const Envelope& envelope_;
  std::unique_ptr<Framer> inner_;
  Messages open_;
  std::string abandoned_;  // The key of the message for which the last `join` stopped.
  Texts split_;
  Arena scratch_;
};

}  // namespace

std::unique_ptr<Framer> joiningPieces(const FileFormat& fileFormat, std::unique_ptr<Framer> inner) {
  for (std::size_t depth = 0; depth < fileFormat.envelopes.size(); ++depth) {
    const Envelope& envelope = *envelopeNamed(fileFormat.envelopes[depth]);
    if (envelope.container != nullptr)
      return std::make_unique<PieceJoiner>(std::span(fileFormat.envelopes).first(depth), envelope, std::move(inner));
  }
  return inner;
}

}  // namespace logmill
