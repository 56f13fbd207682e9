#include "format/detect.h"

#include "base/text.h"
#include "format/records.h"
#include "format/table.h"

namespace logmill {
namespace {

enum class Evidence : std::uint8_t {
  kFile,    // as strong as kStrong, and the format has state from line to line
  kStrong,  // no line has this shape by chance
  kWeak,    // other text may have it, so a line counts for less
  kNone,    // what is left when nothing else fits
};

struct Entry {
  std::string_view name;
  const Format& format;
  Evidence evidence;
};

// On equal evidence the earlier wins, so a format stands before any that it is a special case of.
const std::array<Entry, 19> kFormats = {{
    {"cri", kCriFormat, Evidence::kFile},
    {"docker", kDockerFormat, Evidence::kFile},
    {"cloudfront", kCloudfrontFormat, Evidence::kFile},
    {"w3c", kW3cFormat, Evidence::kFile},
    {"access", kAccessFormat, Evidence::kStrong},
    {"caddy", kCaddyFormat, Evidence::kStrong},
    {"traefik", kTraefikFormat, Evidence::kStrong},
    {"alb", kAlbFormat, Evidence::kStrong},
    {"s3", kS3Format, Evidence::kStrong},
    {"haproxy", kHaproxyFormat, Evidence::kStrong},
    {"jsonl", kJsonLinesFormat, Evidence::kWeak},
    {"hive", kHiveFormat, Evidence::kWeak},
    {"syslog", kSyslogFormat, Evidence::kWeak},
    {"ltsv", kLtsvFormat, Evidence::kWeak},
    {"logfmt", kLogfmtFormat, Evidence::kWeak},
    {"tsv", kTsvFormat, Evidence::kWeak},
    {"csv", kCsvFormat, Evidence::kWeak},
    {"space", kSpaceFormat, Evidence::kNone},
    {"text", kTextFormat, Evidence::kNone},
}};

struct Candidate {
  const Entry* entry;
  std::size_t lines;
  std::size_t score;
};

// Best first.
std::vector<Candidate> candidatesFor(const Sample& sample, const FormatOptions& options, bool wrapped) {
  constexpr std::size_t kStrongWeight = 3;
  constexpr std::size_t kLeastWeakShare = 4;  // one line in this many
  const std::size_t total = sample.lines.size();
  std::vector<Candidate> candidates;
  for (const Entry& entry : kFormats) {
    if (entry.evidence == Evidence::kNone || (wrapped && entry.evidence == Evidence::kFile)) continue;
    const std::size_t lines = entry.format.count(sample);
    const bool weak = entry.evidence == Evidence::kWeak;
    if (lines == 0 || (weak && lines * kLeastWeakShare < total)) continue;
    candidates.push_back({&entry, lines, weak ? lines : lines * kStrongWeight});
    if (!weak && 2 * lines > total) return {candidates.back()};
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.score > b.score; });
  const Entry* space = &kFormats[kFormats.size() - 2];
  const Entry* text = &kFormats.back();
  const std::size_t regular = space->format.count(sample);
  const bool asColumns = options.highestColumn > 1 || (options.highestColumn == 1 && hasSeveralWords(sample));
  if (!asColumns && 2 * regular <= total) std::swap(space, text);
  candidates.insert(candidates.end(), {{space, 0, 0}, {text, 0, 0}});
  return candidates;
}

Reading bestReading(const Sample& sample, const FormatOptions& options, bool wrapped) {
  std::optional<Reading> likeliest;
  for (const auto& [entry, lines, score] : candidatesFor(sample, options, wrapped)) {
    Reading reading = entry->format.open(sample, options);
    const std::string share = concat(lines, " of the first ", sample.lines.size(), " lines fit it");
    reading.evidence = (lines > 0 ? share : "no other format fits") + reading.evidence;
    // Any line can be cut at its blanks, so that serves a query by column number only if nothing else fits at all.
    const bool provesNothing = likeliest && lines == 0 && options.names.empty();
    if (!provesNothing && serves(*reading.layout, options)) return reading;
    if (!likeliest) likeliest = std::move(reading);
  }
  return std::move(likeliest).value();
}

}  // namespace

Sample::Sample(std::string_view wholeLines) : text(wholeLines) {
  while (!wholeLines.empty()) {
    const std::string_view line = withoutDebris(takeUntil(wholeLines, '\n'));
    if (!trim(line).empty()) lines.push_back(line);
  }
}

std::vector<std::string> formatNames() {
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const Entry& entry : kFormats) names.emplace_back(entry.name);
  std::sort(names.begin(), names.end());
  return names;
}

bool serves(const Layout& layout, const FormatOptions& options) {
  return (options.highestColumn == 0 || layout.columns > 0) && (!options.needsTime || layout.timeField()) &&
         std::all_of(options.names.begin(), options.names.end(),
                     [&](const std::string& name) { return layout.find(name).has_value(); });
}

Reading detect(const Sample& sample, const FormatOptions& options) {
  if (options.givenLayout) return {.layout = options.givenLayout, .evidence = "given"};
  std::string_view name = options.format;
  if (name.empty() && options.delimiter) name = formatOfDelimiter(*options.delimiter);
  for (const Entry& entry : kFormats) {
    if (entry.name != name) continue;
    Reading reading = entry.format.open(sample, options);
    reading.evidence.insert(0, "given");
    return reading;
  }
  return bestReading(sample, options, false);
}

Reading detectWrapped(const Sample& sample, const FormatOptions& options) {
  FormatOptions inner = options;
  inner.format.clear();
  inner.needsTime = false;
  std::erase_if(inner.names,
                [](const std::string& name) { return name == "time" || name == "stream" || name == "log"; });
  return inner.delimiter ? detect(sample, inner) : bestReading(sample, inner, true);
}

}  // namespace logmill
