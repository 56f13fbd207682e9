#include "format/envelope/unwrapped_sample.h"

#include <memory>
#include <string_view>
#include <utility>

#include "base/arena.h"
#include "base/text/text.h"
#include "format/envelope/pieces.h"
#include "format/file_format.h"
#include "format/framer.h"
#include "format/multiline.h"
#include "format/structured/json.h"
#include "format/structured/named_fields.h"

namespace logmill {
namespace {

bool isOnMostLines(const Envelope& envelope, const Sample& sample) {
  Unwrapper unwrapper({{std::string(envelope.name)}});
  Arena scratch;
  std::size_t with = 0;
  std::size_t without = 0;
  for (const std::string_view line : sample.lines) {
    const Wrapped* const wrapped = unwrapper.unwrap(line, scratch);
    if (wrapped != nullptr && wrapped->hasEnvelope) {
      ++with;
    } else if (!isIndented(line) && !isRemark(line) && 2 * ++without > sample.lines.size()) {
      return false;
    }
  }
  return with > without;
}

// Returns the sample's text, with the pieces of a container's messages joined.
std::string wholeMessagesOf(const FileFormat& fileFormat, const Sample& sample) {
  const std::string_view lines = sample.text;
  const std::unique_ptr<Framer> joiner = joiningPieces(fileFormat, nullptr);
  if (!joiner) return std::string(lines);
  std::string whole;
  for (std::string_view rest = lines; !rest.empty();) {
    const Framer::Frame frame = joiner->frame(rest, 0, Framer::Ending::kFinal);
    whole += concat(frame.rewritten.value_or(std::string(rest.substr(0, frame.size))), "\n");
    rest.remove_prefix(frame.size);
  }
  while (const std::optional<std::string> line = joiner->remainder()) whole += concat("\n", *line);
  return whole;
}

}  // namespace

std::optional<UnwrappedSample> unwrapSample(const Envelope& envelope, const Sample& sample, bool isGiven) {
  if (!isGiven && !(envelope.isMarkup ? contains(sample.text, "\x1b[") : isOnMostLines(envelope, sample)))
    return std::nullopt;

  const FileFormat fileFormat{.envelopes = {std::string(envelope.name)}};
  const Sample whole(wholeMessagesOf(fileFormat, sample));
  Unwrapper unwrapper(fileFormat.envelopes);
  Arena scratch;
  UnwrappedSample unwrapped{.lines = sample.lines.size()};
  NameCollector labels(unwrapped.labels);
  bool hasChanged = isGiven;
  for (const std::string_view line : whole.lines) {
    const Wrapped* const wrapped = unwrapper.unwrap(line, scratch);
    if (wrapped == nullptr || (!wrapped->hasEnvelope && isRemark(line))) continue;
    hasChanged |= wrapped->content().size() != line.size();
    unwrapped.contents.append(wrapped->content()).append("\n");
    if (!wrapped->hasEnvelope) continue;
    ++unwrapped.wrappedLines;
    unwrapped.evidentLines += envelope.isEvident == nullptr || envelope.isEvident(*wrapped) ? 1 : 0;
    const std::string_view time = wrapped->parts[Wrapped::kTime];
    unwrapped.linesInUtc +=
        time.size() > 19 && time.ends_with('Z') && contains(wrapped->content(), time.substr(11, 6)) ? 1 : 0;
    if (!wrapped->parts[Wrapped::kLabels].empty()) readUnpadded<JsonSyntax>(wrapped->parts[Wrapped::kLabels], labels);
  }
  return hasChanged ? std::optional(std::move(unwrapped)) : std::nullopt;
}

}  // namespace logmill
