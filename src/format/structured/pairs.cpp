#include "format/structured/pairs.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/batch.h"
#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "format/structured/logfmt.h"
#include "format/structured/named_fields.h"
#include "functions/escapes.h"
#include "simd/text_search.h"

namespace logmill {
namespace {

// Returns the size of the unquoted value at the start of `text`. `before` is the byte before the pair's name.
std::size_t sizeOfBareValue(std::string_view text, char before) {
  // Between bars a value may hold spaces.
  const std::size_t bar = before == '|' ? findAmong(text, "|=\n") : kNotFound;
  if (bar != kNotFound && text[bar] == '|') return bar;
  std::size_t size = 0;
  for (int depth = 0; size < text.size() && !isSpace(text[size]) && text[size] != '\x1d'; ++size) {
    const char c = text[size];
    depth += isAmong(c, "([{") ? 1 : (isAmong(c, ")]}") ? -1 : 0);
    if (depth < 0 || ((c == '"' || c == '\'') && c == before)) break;
    if (!isAmong(c, ",;|")) continue;
    const std::string_view rest = text.substr(size + 1);
    if (rest.empty() || isSpace(rest[0]) || startsWithPair(rest)) break;
  }
  return size;
}

// In CEF (Common Event Format), a value continues up to the next name.
std::size_t sizeOfCefValue(std::string_view text) {
  text = text.substr(0, text.find('\n'));
  std::size_t space = text.find(' ');
  while (space != kNotFound && !startsWithPair(text.substr(space + 1))) space = text.find(' ', space + 1);
  return text.substr(0, space).find_last_not_of(' ') + 1;
}

// Returns the offset of the quote that closes the one at the start of `text`, or kNotFound.
std::size_t closingQuoteOf(std::string_view text) {
  for (std::size_t at = 1; at < text.size() && text[at] != '\n'; at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[0]) return at;
  }
  return kNotFound;
}

bool isValidObject(std::string_view text) { return !mismatchIn<JsonSyntax>(text); }

// Calls `reads` with each suffix of the line that could be a JSON object. Returns the offset of the first one that it
// accepts, or kNotFound.
template <typename Reads>
std::size_t findLastObject(std::string_view line, Reads reads) {
  constexpr int kMostTries = 4;
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  std::size_t at = line.ends_with('}') ? line.find('{') : kNotFound;
  for (int tries = 0; at != kNotFound && tries < kMostTries; at = line.find('{', at + 1)) {
    if (!isJsonLine(line.substr(at))) continue;
    if (reads(line.substr(at))) return at;
    ++tries;
  }
  return kNotFound;
}

// Monolog ends a line with two objects, and writes [] for an empty one. This merges them into one object, in which the
// members of the first win.
std::string_view withOneObject(std::string_view line, Arena& scratch) {
  if (line.ends_with("} []")) return line.substr(0, line.size() - 3);
  const std::size_t gap = line.ends_with('}') ? line.rfind("} {\"") : kNotFound;
  if (gap == kNotFound || !isValidObject(line.substr(gap + 2))) return line;
  const std::string_view start = line.substr(0, gap + 1);
  const std::size_t first = findLastObject(start, isValidObject);
  if (first == kNotFound || !start.substr(first).starts_with("{\"")) return line;
  return scratch.copy(
      concat(line.substr(0, first), line.substr(gap + 2, line.size() - gap - 3), ",", start.substr(first + 1)));
}

// Appends the pairs in `text`, in order. Blanks, commas, semicolons or bars may separate them. After a CEF header, a
// value may hold spaces.
void findPairs(std::string_view text, std::vector<Pair>& pairs) {
  std::size_t at = text.find('=');
  if (at == kNotFound) return;
  const bool isCef = contains(text.substr(0, at), "CEF:");
  for (std::size_t done = 0; at != kNotFound; at = text.find('=', done)) {
    // klog puts names in quotes too.
    const std::size_t nameEnd = at > done && text[at - 1] == '"' ? at - 1 : at;
    std::size_t start = nameEnd;
    while (start > done && isInPairName(text[start - 1])) --start;
    const char before = start == 0 ? ' ' : text[start - 1];
    const std::string_view rest = text.substr(done = at + 1);
    const bool standsAlone = nameEnd < at ? before == '"' : isSpace(before) || isAmong(before, ",;|([{'\"\x1d");
    if (start == nameEnd || !standsAlone || rest.starts_with('=')) continue;

    Pair& pair = pairs.emplace_back(Pair{text.substr(start, nameEnd - start), {}, isCef});
    const std::size_t close =
        !isCef && (rest.starts_with('"') || rest.starts_with('\'')) ? closingQuoteOf(rest) : kNotFound;
    if (close == kNotFound) {
      pair.value = rest.substr(0, isCef ? sizeOfCefValue(rest) : sizeOfBareValue(rest, before));
      done += pair.value.size();
      continue;
    }
    pair.value = rest.substr(1, close - 1);
    pair.mayHaveEscapes = rest[0] == '"';
    // auditd nests further pairs in msg='...'.
    if (pair.name != "msg" || rest[0] != '\'') done += close + 1;
  }
}

class PairParser final : public Parser {
 public:
  // Few records have any one pair, and a search for its name is much faster than reading all pairs. Only the last part
  // of a dotted name is sure to stand in the text, unless that is an index into an array.
  explicit PairParser(const ParseRequest& request) : collector_(request.captures) {
    std::vector<std::string> names;
    for (const Capture& capture : request.captures) {
      const std::string name = capture.slot.name.substr(capture.slot.name.rfind('.') + 1);
      if (name.size() < 2 || isDigits(name) || !std::ranges::all_of(name, isInPairName) || !isAllAscii(name) ||
          !capture.slot.otherNames.empty())
        return;
      names.push_back(name);
    }
    if (!names.empty() && names.size() <= kMostLiterals) search_.emplace(std::move(names));
  }

  void parse(Batch& batch) override {
    Selection rows = batch.rows;
    for (const Row row : rows) collector_.startRecord(row);
    if (search_) search_->narrow(batch.lines, rows);
    for (const Row row : rows) reader_.read(batch.lines[row], row, collector_, batch.scratch);
  }

 private:
  FieldCollector collector_;
  PairReader reader_;
  std::optional<LiteralSearch> search_;
};

}  // namespace

void PairReader::read(std::string_view text, Row row, FieldCollector& collector, Arena& scratch) {
  collector.startRecord(row);
  if (text.empty()) return;
  const std::string_view line = withOneObject(text.substr(0, text.find('\n')), scratch);
  const std::size_t object = findLastObject(line, [&](std::string_view candidate) {
    if (!json_.read(candidate, collector, scratch)) return true;
    collector.dropRecord();
    collector.startRecord(row);
    return false;
  });
  pairs_.clear();
  findPairs(text.substr(0, object), pairs_);
  // A collector keeps the last value that it is offered, so the pairs are reversed to let the first win.
  std::ranges::reverse(pairs_);
  for (const Pair& pair : pairs_) {
    collector.offer(pair.name, [&] {
      if (!pair.mayHaveEscapes || !contains(pair.value, "\\")) return pair.value;
      std::string value(pair.value);
      for (std::size_t at = 0; (at = value.find('\\', at)) != kNotFound; at += 2) {
        if (value[at + 1] == '=') value.erase(at--, 1);
      }
      return scratch.copy(unescaped(value));
    });
  }
}

std::unique_ptr<Parser> makePairParser(const ParseRequest& request) { return std::make_unique<PairParser>(request); }

std::vector<std::string> usualPairNamesIn(std::span<const std::string_view> lines) {
  std::vector<std::string> names;
  NameCollector collector(names);
  std::vector<Pair> pairs;
  std::size_t linesWithAny = 0;
  Arena scratch;
  for (const std::string_view logged : lines) {
    const std::string_view line = withOneObject(logged, scratch);
    const std::size_t object = findLastObject(line, isValidObject);
    pairs.clear();
    findPairs(line.substr(0, object), pairs);
    for (const Pair& pair : pairs) collector.offer(pair.name, [] {});
    if (object != kNotFound) readUnpadded<JsonSyntax>(line.substr(object), collector);
    linesWithAny += object != kNotFound || !pairs.empty() ? 1 : 0;
  }
  return 2 * linesWithAny > lines.size() ? names : std::vector<std::string>();
}

}  // namespace logmill
