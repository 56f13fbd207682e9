// The framer runs under the file's lock, so it looks only at the last few lines for a cut that splits no record.
//
// When the input pauses, its last record is handed over at once, because it may be a crash after which nothing is ever
// written. The framer keeps a copy, so that lines which do come later can still be joined to that record.
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "format/multiline.h"
#include "format/record_assembler.h"

namespace logmill {
namespace {

std::string padded(std::string text) {
  const std::size_t size = text.size();
  text.append(kPadding, '\0').resize(size);
  return text;
}

// Whether the line starts a record, whatever the records above it are. `above` holds the lines before it.
bool surelyStarts(MultilineRules& multiline, std::string_view line, std::string_view above) {
  const MultilineRules::Start start = multiline.startOf(line);
  if (start != MultilineRules::Start::kUnlessItCompletes) return start == MultilineRules::Start::kAlways;
  const std::string_view lineAbove = takeLastLine(above);
  return trim(lineAbove).empty() || !multiline.completes(lineAbove, line);
}

class MultilineFramer final : public Framer {
 public:
  explicit MultilineFramer(std::unique_ptr<MultilineRules> multiline) : multiline_(std::move(multiline)) {}

  Frame frame(std::string_view lines, std::size_t /*knownPlain*/, Ending ending) override {
    if (std::optional<Frame> late = open_.empty() ? std::nullopt : frameLateLines(lines, ending))
      return std::move(*late);
    if (isEnd(ending)) return {.size = lines.size(), .context = std::exchange(open_, "")};
    if (ending == Ending::kMoreMayCome) return handOver(lines);
    if (const std::size_t cut = lastSureCut(*multiline_, lines); cut > 0)
      return {.size = cut, .context = std::exchange(open_, "")};

    // No line is sure to start a record by itself, so all of the lines are assembled into records to find a cut.
    const std::string all = padded(concat(open_, lines));
    RecordAssembler records(*multiline_);
    records.addLines(all);
    const char* const start = all.data() + open_.size();
    if (const char* const cut = records.lastCut(); cut != nullptr && cut > start)
      return handOver(lines.substr(0, between(start, cut).size()));
    return trim(lines).size() <= kMaxLineBytes ? Frame() : handOver(lines);
  }

  [[nodiscard]] std::string state() const override {
    std::string bytes;
    if (!open_.empty()) appendString(bytes, open_);
    return bytes;
  }

  void restore(ByteReader state) override { open_ = padded(std::string(state.done() ? "" : state.string())); }

 private:
  // Takes all of the lines, and keeps a copy of the records that later lines could continue.
  Frame handOver(std::string_view lines) {
    Frame frame{.size = lines.size(), .context = open_};
    const std::size_t from = lastSureCut(*multiline_, lines);
    keepOpenRecordsOf(concat(from == 0 ? open_ : "", lines.substr(from)));
    return frame;
  }

  void keepOpenRecordsOf(std::string lines) {
    lines = padded(std::move(lines));
    RecordAssembler records(*multiline_);
    records.addLines(lines);
    open_ = padded(records.openRecords());
  }

  // Handles lines that continue a record which was already handed over. The frame is a run of such lines, or else the
  // lines before the first of them. Returns nullopt if there are no such lines.
  std::optional<Frame> frameLateLines(std::string_view lines, Ending ending) {
    RecordAssembler records(*multiline_);
    records.addLines(open_);
    const std::size_t oldCount = records.size();
    std::optional<std::size_t> continued;
    std::size_t size = 0;
    for (std::string_view rest = lines; !rest.empty(); size = lines.size() - rest.size()) {
      const std::string_view line = takeUntil(rest, '\n');
      const std::size_t number = records.add(line);
      if (trim(bareLine(line)).empty()) continue;
      if (continued && number != continued) break;
      if (number >= oldCount && records.firstOpen() >= oldCount) return std::nullopt;
      if (number >= oldCount || continued) continue;
      if (records.size() > oldCount) return handOver(lines.substr(0, size));
      continued = number;
    }
    if (!continued) return std::nullopt;
    const bool mayGoOn = size == lines.size() && ending == Ending::kMoreFollows;
    return mayGoOn && size <= kMaxLineBytes ? Frame() : frameRestOf(*continued, lines.substr(0, size));
  }

  Frame frameRestOf(std::size_t number, std::string_view late) {
    RecordAssembler records(*multiline_);
    records.addLines(open_);
    // A record that is over the size limit has already been dropped, so its further lines are skipped.
    if (records.textOf(number).size() > kMaxLineBytes) return {.size = late.size(), .isSkipped = true};
    const std::string_view above = records.headerAbove(number);
    Frame frame{.size = late.size(),
                .context = above.empty() ? "" : concat(above, "\n"),
                .recordAbove = records.linesOf(number)};
    keepOpenRecordsOf(concat(open_, late));
    return frame;
  }

  std::unique_ptr<MultilineRules> multiline_;
  std::string open_;  // The whole lines of the records that were handed over and may still be continued.
};

}  // namespace

// With several sources, all the lines within reach must be checked.
std::size_t lastSureCut(MultilineRules& multiline, std::string_view lines) {
  const std::size_t reach = multiline.reach();
  // The sources whose header has not been reached yet, each with the distance of its waiting line from the end.
  std::map<std::uint64_t, std::size_t> waiting;
  for (std::size_t distance = 1; !lines.empty(); ++distance) {
    const std::string_view line = takeLastLine(lines);
    if (trim(line).empty()) continue;
    const bool starts = surelyStarts(multiline, line, lines);
    if (reach > 0 && !(starts && waiting.empty())) {
      const std::uint64_t source = multiline.sourceOf(line);
      waiting.erase(source);
      if (!starts && source != MultilineRules::kNoSource) waiting[source] = distance;
      std::erase_if(waiting, [&](const auto& each) { return distance - each.second >= reach; });
    }
    if (starts && distance > reach && waiting.empty()) return lines.size();
  }
  return 0;
}

std::size_t sureCutAfter(MultilineRules* multiline, std::string_view lines, std::size_t offset) {
  const std::size_t lineEnd = endOfLineAt(lines, offset);
  if (multiline == nullptr) return lineEnd;
  const std::string_view rest = lines.substr(lineEnd);
  for (std::size_t size = 256 * (multiline->reach() + 1); size < rest.size(); size *= 2) {
    if (const std::size_t cut = lastSureCut(*multiline, rest.substr(0, endOfLineAt(rest, size))); cut > 0)
      return lineEnd + cut;
  }
  return lines.size();
}

std::unique_ptr<Framer> makeMultilineFramer(std::unique_ptr<MultilineRules> multiline) {
  return std::make_unique<MultilineFramer>(std::move(multiline));
}

}  // namespace logmill
