// Each format probes the sample, and the most confident one wins. Then each envelope that most lines have is removed,
// and the formats probe its content. The envelope becomes part of the file format if its own evidence and that of its
// content add up to more than the best so far. So a time in front of a web log is an envelope, and a time in front of a
// level is not.
#include "format/detect.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/text/text.h"
#include "format/delimited/csv.h"
#include "format/envelope/contents.h"
#include "format/envelope/envelope.h"
#include "format/formats.h"
#include "format/framer.h"
#include "format/multiline.h"
#include "format/structured/json.h"
#include "format/structured/named_fields.h"

namespace logmill {
namespace {

// One possible file format for a sample, with its score.
struct Candidate {
  Detection detection;
  std::size_t confidence = 0;
  bool fitsMostLines = false;
  bool isSurelyLog = false;
};

std::pair<const FormatEntry*, Probe> mostConfident(const Sample& sample, const FormatOptions& options) {
  const std::size_t total = sample.lines.size();
  std::pair<const FormatEntry*, Probe> best = {nullptr, {}};
  for (const FormatEntry& entry : formatTable()) {
    // Skipping the formats that cannot win spares most files the costlier probes.
    if (entry.mostEvidence * total <= best.second.confidence) continue;
    if (Probe probe = entry.format.probe(sample, options); probe.confidence > best.second.confidence)
      best = {&entry, std::move(probe)};
    if (2 * best.second.confidence > Evidence::kCertain * total) break;
  }
  return best;
}

// Returns the format that --format names or that --delimiter implies, or null.
const FormatEntry* givenFormatOf(const FormatOptions& options) {
  if (!options.format.empty()) return &formatNamed(options.format);
  if (!options.delimiter) return nullptr;
  if (isAmong(*options.delimiter, kCsvDelimiters)) return &formatNamed("csv");
  if (options.delimiter == Dialect::kBlanks) return &formatNamed("space");
  return &formatNamed(options.delimiter == '\x01' ? "hive" : "tsv");
}

Candidate detectFormat(const Sample& sample, const FormatOptions& options) {
  const std::size_t total = sample.lines.size();
  const FormatEntry* entry = givenFormatOf(options);
  Probe probe;
  std::string evidence = "given";
  if (entry == nullptr) {
    std::tie(entry, probe) = mostConfident(sample, options);
    evidence = entry != nullptr && entry->mostEvidence > Evidence::kAligned
                   ? concat(probe.lines, " of the first ", total, " lines fit it")
                   : "no other format fits";
  }
  if (entry == nullptr) entry = &formatNamed("text");
  if (probe.confidence == 0) probe = entry->format.probe(sample, options);

  Candidate candidate{{{.format = std::string(entry->name), .timeLayout = options.timeFormat}, std::move(evidence)},
                      probe.confidence,
                      2 * probe.lines > total,
                      probe.confidence >= Evidence::kLikely * total};
  candidate.detection.fitsNoLine = probe.lines == 0 && entry == givenFormatOf(options) && entry->name != "text";
  if (probe.complete) probe.complete(candidate.detection);
  if (options.decimalMark) {
    candidate.detection.fileFormat.decimalMark = *options.decimalMark;
    candidate.detection.fileFormat.columnMarks.clear();
  }
  return candidate;
}

// A sample with one envelope removed, so that detection can go on with the content.
struct UnwrappedSample {
  std::string contents{};  // The contents, as whole lines.
  std::size_t lines = 0;
  std::size_t wrappedLines = 0;
  std::size_t evidentLines = 0;
  std::size_t linesInUtc = 0;  // Lines whose envelope has a UTC time, and whose content has the same hour and minute.
  std::vector<std::string> labels{};
};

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

// Returns nullopt unless the user named the envelope (`isGiven`) or most lines have it. Colours need only one line.
std::optional<UnwrappedSample> unwrapSample(const Envelope& envelope, const Sample& sample, bool isGiven = false) {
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

// Returns the confidence that the envelope itself adds, apart from that of its content.
std::size_t confidenceIn(const Envelope& envelope, const UnwrappedSample& unwrapped, Format::Envelopes sought) {
  using enum Format::Envelopes;
  if (sought == kIfMoreLinesFit || (sought == kContainers && envelope.container == nullptr)) return 0;
  if (envelope.isEvident == nullptr) return Evidence::kCertain * unwrapped.lines;
  return 2 * unwrapped.evidentLines > unwrapped.wrappedLines ? Evidence::kWrapped * unwrapped.wrappedLines : 0;
}

Candidate detectLayers(const Sample& sample, const FormatOptions& options, const std::vector<std::string>& outer);

Candidate detectInside(const Envelope& envelope, const UnwrappedSample& unwrapped, FormatOptions options,
                       std::vector<std::string> outer) {
  outer.emplace_back(envelope.name);
  const Sample contents(unwrapped.contents);
  Candidate inside = detectLayers(contents, options, outer);
  // Inside an envelope, a table's header can be skipped only by comparing lines with it. In a table of words or of one
  // column, a row of data may equal the header, so such a table is read without one. If the envelope stays in the line,
  // the content is read as plain text, so that columns are counted from the start of the line.
  FileFormat& fileFormat = inside.detection.fileFormat;
  const bool isSure = inside.confidence >= Evidence::kSure * contents.lines.size();
  if (fileFormat.isTable() && !isSure && (fileFormat.width == 1 || fileFormat.dialect.delimiter == Dialect::kBlanks)) {
    options.header = false;
    if (!envelope.replacesLine && options.format.empty() && options.columns.empty()) options.format = "text";
    std::string evidence = std::move(inside.detection.evidence);
    inside = detectLayers(contents, options, outer);
    inside.detection.evidence = std::move(evidence);
  }
  // Any text is still a table after its first word is cut off, so an unsure table is no evidence for an envelope.
  if (fileFormat.isTable() && !isSure && !schemaOf(fileFormat).isWeb() && fileFormat.envelopes.size() == outer.size())
    inside.confidence = 0;
  inside.detection.preambleBytes = 0;
  inside.detection.titles.clear();
  if (unwrapped.linesInUtc > 0 && 8 * unwrapped.linesInUtc >= unwrapped.wrappedLines) fileFormat.zone = "UTC";
  fileFormat.labels.insert(fileFormat.labels.end(), unwrapped.labels.begin(), unwrapped.labels.end());
  return inside;
}

Candidate detectLayers(const Sample& sample, const FormatOptions& options, const std::vector<std::string>& outer) {
  constexpr std::size_t kMostEnvelopes = 5;
  Candidate best = detectFormat(sample, options);
  best.detection.fileFormat.envelopes = outer;
  const FormatEntry* const given = givenFormatOf(options);
  const Format::Envelopes sought = given != nullptr ? given->format.envelopes : Format::Envelopes::kAny;
  if (sought == Format::Envelopes::kNone || outer.size() == kMostEnvelopes) return best;
  // A quoted cell may hold colour codes and span lines. It could not span lines inside an envelope.
  const FileFormat& fileFormat = best.detection.fileFormat;
  const bool hasQuotedCells = fileFormat.dialect.quoted && !fileFormat.header.empty() && contains(sample.text, "\"");
  for (const Envelope* envelope : envelopeTable()) {
    if (!envelope->mayFollow(outer) || (envelope->isMarkup && hasQuotedCells)) continue;
    const std::optional<UnwrappedSample> unwrapped = unwrapSample(*envelope, sample);
    if (!unwrapped) continue;
    Candidate inside = detectInside(*envelope, *unwrapped, options, outer);
    // An envelope with no evidence of its own gets no credit for the lines that lack it.
    const std::size_t own = confidenceIn(*envelope, *unwrapped, sought);
    inside.confidence =
        own > 0 || envelope->isMarkup
            ? inside.confidence + own
            : inside.confidence * std::min(unwrapped->wrappedLines, unwrapped->lines) / unwrapped->lines;
    if (inside.confidence > best.confidence) best = std::move(inside);
  }
  return best;
}

Candidate detectWithFormat(const Sample& sample, const FormatOptions& options) {
  const Envelope* const given = envelopeNamed(options.format);
  if (given == nullptr || given->container == nullptr) return detectLayers(sample, options, {});
  FormatOptions ofContent = options;
  ofContent.format.clear();
  return detectInside(*given, unwrapSample(*given, sample, /*isGiven=*/true).value(), ofContent, {});
}

// The first pattern that fits most lines wins. But a pattern that fits only the starts of the lines loses to a later
// one that has more fields and fits better, as a server's `combined` loses to a longer format.
Candidate detectWithPatterns(const Sample& sample, const FormatOptions& options) {
  const auto fieldCount = [](const Candidate& each) { return schemaOf(each.detection.fileFormat).fieldNames().size(); };
  FormatOptions ofOne = options;
  std::optional<Candidate> best;
  for (const std::string& pattern : options.patterns) {
    ofOne.patterns = {pattern};
    Candidate next = detectLayers(sample, ofOne, {});
    const bool isBetter =
        !best || (next.fitsMostLines >= best->fitsMostLines && next.confidence > best->confidence &&
                  (!best->fitsMostLines || (options.format == "log-format" && fieldCount(next) > fieldCount(*best))));
    if (isBetter || next.fitsMostLines > best->fitsMostLines) best = std::move(next);
  }
  best->detection.fitsNoPattern = !best->fitsMostLines;
  if (best->fitsMostLines || !options.allowsOtherFormats) return std::move(*best);

  ofOne.format.clear();
  ofOne.patterns.clear();
  Candidate other = detectLayers(sample, ofOne, {});
  other.detection.fitsNoPattern = true;
  return other.isSurelyLog ? std::move(other) : std::move(*best);
}

// Returns whether an array in the JSON text has objects or arrays next to each other.
bool holdsRows(std::string_view json) {
  std::string marks;
  std::ranges::remove_copy_if(json, std::back_inserter(marks), isSpace);
  return contains(marks, "},{") || contains(marks, "],[");
}

}  // namespace

Sample::Sample(std::string_view wholeLines)
    : padded(concat(wholeLines, std::string(kPadding, '\0'))), text(padded.data(), wholeLines.size()) {
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = bareLine(takeUntil(rest, '\n'));
    if (!trim(line).empty() && !isFileBanner(line)) lines.push_back(line);
  }
}

bool needsLongerSample(std::string_view wholeLines) {
  const std::vector<std::string_view> lines = split(wholeLines, '\n');
  if (static_cast<std::size_t>(2 * std::ranges::count_if(lines, isStackFrame)) > lines.size() &&
      isStackFrame(lines.front()))
    return true;
  if (std::ranges::count(wholeLines, '"') % 2 == 0) return false;
  const Sample padded(wholeLines);
  return std::ranges::any_of(kCsvDelimiters, [text = padded.text](char delimiter) {
    return makeCsvFramer(delimiter, 0)->frame(text, 0, Framer::Ending::kMoreFollows).size < text.size();
  });
}

Detection detect(const Sample& sample, const FormatOptions& options) {
  Detection detection =
      (options.patterns.empty() ? detectWithFormat(sample, options) : detectWithPatterns(sample, options)).detection;
  detection.isOneDocument =
      sample.lines.size() == 1 && detection.fileFormat.format == "jsonl" && holdsRows(sample.text);
  inferFromValues(sample.text.substr(std::min(detection.preambleBytes, sample.text.size())), options,
                  detection.fileFormat);
  return detection;
}

}  // namespace logmill
