// Each format probes the sample, and the most confident wins. Then each envelope that most lines have is taken off, and
// the formats probe what it held. The envelope stays off if its own evidence and that of its content add up to more.
// So a time in front of a web log is an envelope, and a time in front of a level is not.
#include "format/detect.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/text/text.h"
#include "format/delimited/csv.h"
#include "format/delimited/csv_framer.h"
#include "format/delimited/delimiters.h"
#include "format/envelope/envelope.h"
#include "format/envelope/opening.h"
#include "format/formats.h"
#include "format/framer.h"
#include "format/inference.h"
#include "format/multiline.h"

namespace logmill {
namespace {

// A way to read a sample.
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
    // A format that cannot win is not asked, which spares most files the costlier probes.
    if (entry.mostEvidence * total <= best.second.confidence) continue;
    if (Probe probe = entry.format.probe(sample, options); probe.confidence > best.second.confidence)
      best = {&entry, std::move(probe)};
    if (2 * best.second.confidence > Evidence::kCertain * total) break;
  }
  return best;
}

const FormatEntry* givenFormatOf(const FormatOptions& options) {
  if (!options.format.empty()) return &formatNamed(options.format);
  return options.delimiter ? &formatNamed(formatOfDelimiter(*options.delimiter)) : nullptr;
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
  if (probe.complete) probe.complete(candidate.detection);
  if (options.decimalMark) {
    candidate.detection.fileFormat.decimalMark = *options.decimalMark;
    candidate.detection.fileFormat.columnMarks.clear();
  }
  return candidate;
}

// What an envelope adds by its own looks.
std::size_t confidenceIn(const Envelope& envelope, const Opened& opened, Format::Envelopes sought) {
  using enum Format::Envelopes;
  if (sought == kIfMoreLinesFit || (sought == kContainers && envelope.container == nullptr)) return 0;
  if (envelope.isEvident == nullptr) return Evidence::kCertain * opened.lines;
  return 2 * opened.evidentLines > opened.wrappedLines ? Evidence::kWrapped * opened.wrappedLines : 0;
}

Candidate detectLayers(const Sample& sample, const FormatOptions& options, const std::vector<std::string>& outer);

Candidate detectInside(const Envelope& envelope, const Opened& opened, FormatOptions options,
                       std::vector<std::string> outer) {
  outer.emplace_back(envelope.name);
  const Sample contents(opened.contents);
  Candidate inside = detectLayers(contents, options, outer);
  // In here a header can be passed over only by knowing its line, which in spaced words or one column may be data too.
  // And where the line is kept whole, its words are better left to be counted from its start.
  FileFormat& fileFormat = inside.detection.fileFormat;
  const bool isSure = inside.confidence >= Evidence::kSure * contents.lines.size();
  if (fileFormat.isTable() && !isSure && (fileFormat.width == 1 || fileFormat.dialect.delimiter == Dialect::kBlanks)) {
    options.header = false;
    if (!envelope.replacesLine && options.format.empty() && options.columns.empty()) options.format = "text";
    std::string evidence = std::move(inside.detection.evidence);
    inside = detectLayers(contents, options, outer);
    inside.detection.evidence = std::move(evidence);
  }
  // Any text is still a table with its first word cut off, so that says nothing for an envelope.
  if (fileFormat.isTable() && !isSure && !schemaOf(fileFormat).isWeb() && fileFormat.envelopes.size() == outer.size())
    inside.confidence = 0;
  inside.detection.preambleBytes = 0;
  inside.detection.titles.clear();
  if (opened.linesInUtc > 0 && 8 * opened.linesInUtc >= opened.wrappedLines) fileFormat.zone = "UTC";
  fileFormat.labels.insert(fileFormat.labels.end(), opened.labels.begin(), opened.labels.end());
  return inside;
}

Candidate detectLayers(const Sample& sample, const FormatOptions& options, const std::vector<std::string>& outer) {
  constexpr std::size_t kMostEnvelopes = 5;
  Candidate best = detectFormat(sample, options);
  best.detection.fileFormat.envelopes = outer;
  const FormatEntry* const given = givenFormatOf(options);
  const Format::Envelopes sought = given != nullptr ? given->format.envelopes : Format::Envelopes::kAny;
  if (sought == Format::Envelopes::kNone || outer.size() == kMostEnvelopes) return best;
  // A quoted cell may hold any bytes and span lines, which inside an envelope it could not.
  const FileFormat& fileFormat = best.detection.fileFormat;
  const bool hasQuotedCells = fileFormat.dialect.quoted && !fileFormat.header.empty() && contains(sample.text, "\"");
  for (const Envelope* envelope : envelopeTable()) {
    if (!envelope->mayFollow(outer) || (envelope->isMarkup && hasQuotedCells)) continue;
    const std::optional<Opened> opened = openSample(*envelope, sample);
    if (!opened) continue;
    Candidate inside = detectInside(*envelope, *opened, options, outer);
    // An envelope that may be something else gets no credit for the lines that lack it.
    const std::size_t own = confidenceIn(*envelope, *opened, sought);
    inside.confidence = own > 0 || envelope->isMarkup
                            ? inside.confidence + own
                            : inside.confidence * std::min(opened->wrappedLines, opened->lines) / opened->lines;
    if (inside.confidence > best.confidence) best = std::move(inside);
  }
  return best;
}

Candidate detectWithFormat(const Sample& sample, const FormatOptions& options) {
  const Envelope* const given = envelopeNamed(options.format);
  if (given == nullptr || given->container == nullptr) return detectLayers(sample, options, {});
  FormatOptions ofContent = options;
  ofContent.format.clear();
  return detectInside(*given, openSample(*given, sample, /*isGiven=*/true).value(), ofContent, {});
}

// The first pattern that fits most lines wins. But one that fits only their starts gives way to a later one that has
// more fields and fits them better, as a server's `combined` does to a longer format.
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

// Whether an array in the JSON has objects or arrays next to each other.
bool holdsRows(std::string_view json) {
  std::string marks;
  std::ranges::remove_copy_if(json, std::back_inserter(marks), isSpace);
  return contains(marks, "},{") || contains(marks, "],[");
}

}  // namespace

bool needsLongerSample(std::string_view wholeLines) {
  const std::vector<std::string_view> lines = split(wholeLines, '\n');
  if (static_cast<std::size_t>(2 * std::ranges::count_if(lines, isStackFrame)) > lines.size() &&
      isStackFrame(lines.front()))
    return true;
  if (std::count(wholeLines.begin(), wholeLines.end(), '"') % 2 == 0) return false;
  const Sample padded(wholeLines);
  return std::any_of(kCsvDelimiters.begin(), kCsvDelimiters.end(), [text = padded.text](char delimiter) {
    return makeCsvFramer(delimiter, 0)->frame(text, 0, Framer::Ending::kMoreFollows).size < text.size();
  });
}

Detection detect(const Sample& sample, const FormatOptions& options) {
  Detection detection =
      (options.patterns.empty() ? detectWithFormat(sample, options) : detectWithPatterns(sample, options)).detection;
  detection.isOneDocument =
      sample.lines.size() == 1 && detection.fileFormat.format == "jsonl" && holdsRows(sample.text);
  inferFromValues(sample.text.substr(std::min(detection.preambleBytes, sample.text.size())), detection.fileFormat);
  return detection;
}

}  // namespace logmill
