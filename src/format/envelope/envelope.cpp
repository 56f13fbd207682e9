#include "format/envelope/envelope.h"

#include <algorithm>
#include <optional>

#include "base/text/text.h"
#include "value/calendar.h"
#include "value/timestamp.h"

namespace logmill {

bool Envelope::mayFollow(std::span<const std::string> outer) const {
  // Colours may occur at several depths, since a container's JSON may hide them.
  if (isMarkup) return outer.empty() || outer.back() != name;
  const auto excludes = [this](const std::string& other) {
    return other.starts_with(name.substr(0, name.find(' '))) ||
           (container != nullptr && envelopeNamed(other)->container != nullptr);
  };
  return std::ranges::none_of(outer, excludes);
}

std::span<const Envelope* const> envelopeTable() {
  static constexpr std::array kEnvelopes = {&kColourEnvelope,       &kDockerEnvelope,     &kCriEnvelope,
                                            &kKubectlEnvelope,      &kComposeEnvelope,    &kGrepEnvelope,
                                            &kNumberedGrepEnvelope, &kTimestampsEnvelope, &kSyslogEnvelope,
                                            &kPriorityEnvelope,     &kWordsEnvelope};
  return kEnvelopes;
}

const Envelope* envelopeNamed(std::string_view name) {
  const auto found = std::ranges::find(envelopeTable(), name, &Envelope::name);
  return found == envelopeTable().end() ? nullptr : *found;
}

bool givesTime(std::span<const std::string> envelopes) {
  return std::ranges::any_of(envelopes, [](const std::string& name) {
    return std::ranges::count(envelopeNamed(name)->fields, Wrapped::kTime, &Envelope::NamedPart::part) > 0;
  });
}

bool areCloseInTime(std::string_view earlier, std::string_view later, std::int64_t micros) {
  constexpr std::size_t kUpToTheMinute = 16;
  const std::size_t deciding = micros >= 60 * kMicrosPerSecond ? kUpToTheMinute : kNotFound;
  if (earlier.substr(0, deciding) == later.substr(0, deciding)) return true;
  TimeParser parser{Zone()};
  const std::optional<Instant> first = parser.parse(earlier);
  const std::optional<Instant> second = parser.parse(later);
  return !first || !second || *second - *first <= micros;
}

Unwrapper::Unwrapper(std::span<const std::string> names) {
  for (const std::string& name : names) envelopes_.push_back(envelopeNamed(name));
}

const Wrapped* Unwrapper::unwrap(std::string_view line, Arena& scratch) {
  assertPadded(line);
  wrapped_.parts.fill(kEmpty);
  wrapped_.parts[Wrapped::kContent] = wrapped_.line = line;
  wrapped_.hasEnvelope = wrapped_.isPiece = false;
  for (const Envelope* envelope : envelopes_) {
    if (!envelope->unwrap(wrapped_, scratch)) {
      if (envelope->container != nullptr) return nullptr;
      continue;
    }
    if (envelope->container != nullptr) wrapped_.line = wrapped_.content();
    wrapped_.hasEnvelope |= !envelope->isMarkup;
  }
  return &wrapped_;
}

}  // namespace logmill
