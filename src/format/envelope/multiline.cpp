// Applies a format's multiline rules inside envelopes. A line continues a record only if it comes from the same program
// and stream at about the same time, or if it is indented and has no envelope.
#include "format/multiline.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/arena.h"
#include "base/hash.h"
#include "base/text/text.h"
#include "format/envelope/contents.h"
#include "format/envelope/envelope.h"
#include "format/envelope/syslog.h"

namespace logmill {
namespace {

constexpr std::array kPartsOfSource = {Wrapped::kSource, Wrapped::kContainer, Wrapped::kApp, Wrapped::kPid,
                                       Wrapped::kStream};

// A program writes a record's lines at once, so few lines from other programs come between two of them.
constexpr std::size_t kReach = 128;

class EnvelopeMultiline final : public MultilineRules {
 public:
  EnvelopeMultiline(std::span<const std::string> envelopes, std::unique_ptr<MultilineRules> ofContent)
      : unwrapper_(envelopes), ofContent_(std::move(ofContent)) {
    for (const std::string& name : envelopes) {
      for (const Envelope::NamedPart& field : envelopeNamed(name)->fields) {
        if (std::ranges::count(kPartsOfSource, field.part) > 0) reach_ = kReach;
      }
    }
    // If every JSON object starts a record, a line that holds one can be recognised without being unwrapped.
    const Envelope::Container* const container = envelopeNamed(envelopes.front())->container;
    if (envelopes.size() == 1 && container != nullptr && ofContent_->startOf(scratch_.copy("{\"")) == Start::kAlways)
      startOfObject_ = container->startOfObject;
  }

  Start startOf(std::string_view line) override {
    if (!startOfObject_.empty() && line.starts_with(startOfObject_)) return Start::kAlways;
    const Wrapped* const wrapped = unwrap(line);
    if (wrapped == nullptr || (!wrapped->hasEnvelope && isRemark(line))) return Start::kAlways;
    return trim(wrapped->content()).empty() ? Start::kUnlessItContinues : ofContent_->startOf(wrapped->content());
  }

  bool completes(std::string_view lineAbove, std::string_view line) override {
    const auto both = unwrapBoth(lineAbove, line);
    if (!both) return false;
    const auto& [above, below] = *both;
    const auto isSame = [&](Wrapped::Part part) { return both->first.parts[part] == both->second.parts[part]; };
    return std::ranges::all_of(kPartsOfSource, isSame) && ofContent_->completes(above.content(), below.content());
  }

  bool continues(std::string_view header, std::string_view line) override {
    const auto both = unwrapBoth(header, line);
    if (!both) return false;
    const auto& [above, below] = *both;
    if (!above.hasEnvelope && isRemark(header)) return false;
    if (trim(below.content()).empty()) return !ofContent_->placeholderFor(above.content());
    if (!ofContent_->continues(above.content(), below.content())) return false;
    if (!below.hasEnvelope) return isIndented(below.content()) || !above.hasEnvelope;
    return areCloseInTime(above.parts[Wrapped::kTime], below.parts[Wrapped::kTime], kLongestPauseInRecord);
  }

  [[nodiscard]] std::size_t reach() const override { return reach_; }

  std::uint64_t sourceOf(std::string_view line) override {
    const Wrapped* const wrapped = unwrap(line);
    if (wrapped == nullptr || !wrapped->hasEnvelope) return kNoSource;
    key_.clear();
    for (const Wrapped::Part part : kPartsOfSource) key_.append(wrapped->parts[part]).push_back('\n');
    return checksum(key_) | 1;
  }

  // The content's placeholder could not be wrapped in every kind of envelope. So a closed record is replaced by the
  // remark "--", which nothing continues.
  std::optional<std::string> placeholderFor(std::string_view line) override {
    const Wrapped* const wrapped = unwrap(line);
    const bool isClosed =
        wrapped == nullptr || trim(wrapped->content()).empty() || ofContent_->placeholderFor(wrapped->content());
    return isClosed ? std::optional<std::string>("--") : std::nullopt;
  }

 private:
  // Frees the texts of all earlier results, and unwraps the line.
  const Wrapped* unwrap(std::string_view line) {
    scratch_.clear();
    return unwrapper_.unwrap(line, scratch_);
  }

  // Returns nullopt if either line has a bad envelope, or if the first has no content.
  std::optional<std::pair<Wrapped, Wrapped>> unwrapBoth(std::string_view first, std::string_view second) {
    const Wrapped* wrapped = unwrap(first);
    if (wrapped == nullptr || trim(wrapped->content()).empty()) return std::nullopt;
    const Wrapped above = *wrapped;
    wrapped = unwrapper_.unwrap(second, scratch_);
    return wrapped != nullptr ? std::optional(std::pair(above, *wrapped)) : std::nullopt;
  }

  Unwrapper unwrapper_;
  std::unique_ptr<MultilineRules> ofContent_;
  std::size_t reach_ = 0;
  std::string_view startOfObject_;
  Arena scratch_;
  std::string key_;
};

}  // namespace

std::unique_ptr<MultilineRules> multilineInEnvelopes(const FileFormat& fileFormat,
                                                     std::unique_ptr<MultilineRules> ofContent) {
  std::span<const std::string> envelopes = fileFormat.envelopes;
  // Syslog's own rule applies even if its content has no multiline rules.
  if (const auto syslog = std::ranges::find(envelopes, kSyslogEnvelope.name); !ofContent && syslog != envelopes.end()) {
    ofContent = makeSyslogMultiline();
    envelopes = {envelopes.begin(), syslog};
  }
  if (!ofContent || envelopes.empty()) return ofContent;
  return std::make_unique<EnvelopeMultiline>(envelopes, std::move(ofContent));
}

}  // namespace logmill
