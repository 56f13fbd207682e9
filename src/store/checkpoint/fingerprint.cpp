#include "store/checkpoint/fingerprint.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <set>
#include <string>

#include "base/hash.h"
#include "base/text/text.h"
#include "value/timestamp.h"

namespace logmill {
namespace {

std::size_t digitsAt(std::string_view text, std::size_t at) {
  return static_cast<std::size_t>(std::find_if_not(text.begin() + at, text.end(), isDigit) - text.begin()) - at;
}

// Returns the line's first time, with the bytes before it that may be its date. This suits any format: it is hh:mm:ss
// after more digits, or a count of seconds since 1970.
std::string_view timeTextOf(std::string_view line) {
  constexpr std::size_t kDateBytes = 13;
  for (std::size_t colon = line.find(':', 2); colon != kNotFound && colon + 6 <= line.size();
       colon = line.find(':', colon + 1)) {
    const bool isClock = isDigits(line.substr(colon - 2, 2)) && digitsAt(line, colon + 1) == 2 &&
                         line[colon + 3] == ':' && digitsAt(line, colon + 4) == 2 &&
                         (colon == 2 || !isDigit(line[colon - 3]));
    if (!isClock) continue;
    const std::size_t start = colon - 2 - std::min(colon - 2, kDateBytes);
    if (std::ranges::any_of(line.substr(start, colon - 2 - start), isDigit))
      return line.substr(start, colon + 6 - start);
  }
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::size_t digits = digitsAt(line, at);
    if ((digits == 10 || digits == 13) && line[at] == '1') return line.substr(at, digits);
    at += digits;
  }
  return {};
}

// The lines at one end of a text, from that end inwards.
class End {
 public:
  struct Line {
    std::string_view text;
    Fingerprint::Line place;
    Instant time = 0;
  };

  End(std::string_view text, std::uint64_t offset, bool isTail) {
    for (std::string_view rest = text; !rest.empty();) {
      const std::uint64_t at = offset + text.size() - rest.size();
      const std::string_view line = takeUntil(rest, '\n');
      if (const std::uint64_t hash = lineHashOf(line); hash != 0) {
        lines_.push_back({line, {at, hash}});
        hashes_.push_back(hash);
      }
    }
    if (isTail) std::ranges::reverse(lines_);
    std::ranges::sort(hashes_);
  }

  // Returns the first few different lines.
  [[nodiscard]] std::vector<Line> first(bool needsTimes) const {
    std::vector<Line> first;
    for (Line line : lines_) {
      if (first.size() == Fingerprint::kLinesAtEachEnd) break;
      if (std::ranges::find(first, line.text, &Line::text) != first.end()) continue;
      if (!needsTimes || (line.time = timeOf(line.text)) != 0) first.push_back(line);
    }
    return first;
  }

  [[nodiscard]] bool repeats(std::uint64_t hash) const {
    return std::ranges::upper_bound(hashes_, hash) - std::ranges::lower_bound(hashes_, hash) > 1;
  }

 private:
  std::vector<Line> lines_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace

Variety varietyOf(std::size_t lines, std::size_t times) {
  if (times > 1) return Variety::kUnique;
  if (lines > 2 || (lines == 2 && times == 1)) return Variety::kDistinctive;
  return static_cast<Variety>(lines);
}

std::uint64_t lineHashOf(std::string_view line) {
  line = trim(line.substr(std::min(line.find_first_not_of('\0'), line.size())));
  return line.empty() || line.front() == '#' ? 0 : checksum(line) | 1;
}

Instant timeOf(std::string_view line) {
  constexpr std::int64_t kEndOfALeapYear = 1'735'516'800;
  constexpr std::size_t kShortestWithDate = 10;
  std::string_view text = timeTextOf(line);
  if (text.empty()) return 0;
  for (TimeParser parser{Zone()}; text.size() >= kShortestWithDate; text.remove_prefix(1)) {
    if (const std::optional<Instant> time = parser.parse(text, kEndOfALeapYear)) return *time;
  }
  return 0;
}

std::vector<std::uint64_t> Fingerprint::columnsOf(std::span<const std::string_view> lines) const {
  constexpr std::size_t kMostColumns = 6;
  constexpr std::size_t kLeastValues = 3;
  constexpr std::size_t kDigitsOfALineNumber = 6;  // Small numbers may only count the lines, as in the next log.
  const bool usesTimes = variety == Variety::kUnique;
  std::vector<std::vector<std::string>> table(1);
  for (std::string_view line : lines) {
    const Instant time = hasTimes() ? timeOf(line) : 0;
    if (hasTimes() && time == 0) continue;
    if (usesTimes) table[0].push_back(concat(time));
    for (std::size_t column = 0; !usesTimes && !line.empty();) {
      const std::string_view word = line.substr(0, line.find_first_of(" \t\r,;|=\""));
      line.remove_prefix(std::min(word.size() + 1, line.size()));
      if (word.empty()) continue;
      table.resize(std::max(table.size(), ++column));
      if (word.size() > kDigitsOfALineNumber || !isDigits(word)) table[column - 1].emplace_back(word);
    }
  }
  std::vector<std::uint64_t> hashes;
  for (const std::vector<std::string>& values : table) {
    if (hashes.size() < kMostColumns && std::set(values.begin(), values.end()).size() >= (usesTimes ? 1 : kLeastValues))
      hashes.push_back(checksum(join(values, "\n")));
  }
  return hashes;
}

// The distance between samples doubles as the text grows, so there are never many, and only those lines are hashed.
void Fingerprint::add(std::uint64_t offset, std::string_view lines) {
  constexpr std::uint64_t kMostSamples = 32;
  constexpr std::uint64_t kLeastDistance = 32;
  constexpr int kMostLinesTried = 64;
  const std::uint64_t distance = std::max(kLeastDistance, std::bit_ceil((offset + lines.size()) / kMostSamples));
  const auto shareStretch = [distance](const Line& a, const Line& b) {
    return a.offset / distance == b.offset / distance;
  };
  spread.erase(std::unique(spread.begin(), spread.end(), shareStretch), spread.end());
  for (std::size_t at = 0; at < lines.size();) {
    const std::uint64_t stretch = (offset + at) / distance;
    if (spread.empty() || spread.back().offset / distance < stretch) {
      // A line with a time is better evidence, so one is looked for past a stack trace.
      std::string_view rest = lines.substr(at);
      std::string_view chosen = rest.substr(0, rest.find('\n'));
      for (int tried = 0; tried < kMostLinesTried && !rest.empty() && lines.size() - rest.size() < at + distance;
           ++tried) {
        if (const std::string_view line = takeUntil(rest, '\n'); !timeTextOf(line).empty()) {
          chosen = line;
          break;
        }
      }
      if (const std::uint64_t hash = lineHashOf(chosen); hash != 0)
        spread.push_back({offset + between(lines.data(), chosen.data()).size(), hash});
    }
    at = std::min(lines.find('\n', (stretch + 1) * distance - offset - 1), lines.size()) + 1;
  }
}

void Fingerprint::finish(const TextEnds& text, std::uint64_t size) {
  preambleBytes = std::min(text.preambleBytes, size);
  std::string_view headText = text.head.substr(0, text.head.size() < size ? text.head.rfind('\n') + 1 : kNotFound);
  headText.remove_prefix(std::min<std::uint64_t>(preambleBytes, headText.size()));
  std::string_view tailText = text.tail;
  if (size - tailText.size() > preambleBytes) takeUntil(tailText, '\n');
  tailText.remove_prefix(tailText.size() - std::min<std::uint64_t>(tailText.size(), size - preambleBytes));
  const End head(headText, preambleBytes, /*isTail=*/false);
  const End tail(tailText, size - tailText.size(), /*isTail=*/true);

  std::vector<End::Line> first = head.first(/*needsTimes=*/true);
  std::vector<End::Line> last = tail.first(/*needsTimes=*/true);
  if (first.empty() && last.empty()) {
    first = head.first(/*needsTimes=*/false);
    last = tail.first(/*needsTimes=*/false);
  }
  const auto earliest = [](const auto& lines) { return std::ranges::min(lines, {}, &End::Line::time).time; };
  start = first.empty() && last.empty() ? 0 : earliest(first.empty() ? last : first);
  nearEnd = last.empty() ? start : earliest(last);
  end = last.empty() ? start : std::ranges::max(last, {}, &End::Line::time).time;

  opening.clear();
  ends.clear();
  for (const End::Line& line : first) opening.push_back(line.place.hash);
  std::set<std::uint64_t> hashes;
  std::set<Instant> times;
  for (const auto* lines : {&first, &last}) {
    for (const End::Line& line : *lines) {
      if (hashes.insert(line.place.hash).second) ends.push_back(line.place);
      if (line.time != 0) times.insert(line.time);
    }
  }
  std::erase_if(spread, [this](const Line& line) { return line.offset < preambleBytes; });
  // Lines that are too long for the ends to hold are known only from the sample.
  for (const Line& line : ends.empty() ? spread : ends) hashes.insert(line.hash);
  variety = varietyOf(hashes.size(), times.size());
  const auto isRepeated = [&](const Line& line) { return head.repeats(line.hash) || tail.repeats(line.hash); };
  std::erase_if(ends, isRepeated);
  std::erase_if(spread, isRepeated);

  if (tailText.ends_with('\n')) tailText.remove_suffix(1);
  const std::vector<std::string_view> lines = split(tailText, '\n');
  columns = columnsOf(std::span(lines).last(std::min(lines.size(), kLinesOfColumns)));
}

bool Fingerprint::startsLike(const Fingerprint& other) const {
  const auto [rest, otherRest] = std::ranges::mismatch(opening, other.opening);
  return rest != opening.begin() && (rest == opening.end() || otherRest == other.opening.end());
}

}  // namespace logmill
