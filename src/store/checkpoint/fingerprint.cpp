#include "store/checkpoint/fingerprint.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "base/hash.h"
#include "base/text/text.h"
#include "value/timestamp.h"

namespace logmill {
namespace {

std::vector<std::string_view> wholeLinesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = takeUntil(text, '\n');
    if (lineHashOf(line) != 0) lines.push_back(line);
  }
  return lines;
}

std::size_t digitsAt(std::string_view text, std::size_t at) {
  return std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
}

// Returns the line's first time, with the bytes before it that may be its date. The time is not parsed, so this suits
// any spelling: hh:mm:ss after more digits, or seconds since 1970.
std::string_view timeTextOf(std::string_view line) {
  constexpr std::size_t kDateBytes = 12;
  for (std::size_t colon = line.find(':', 2); colon != kNotFound && colon + 6 <= line.size();
       colon = line.find(':', colon + 1)) {
    const bool isClock = isDigits(line.substr(colon - 2, 2)) && digitsAt(line, colon + 1) == 2 &&
                         line[colon + 3] == ':' && digitsAt(line, colon + 4) == 2 &&
                         (colon == 2 || !isDigit(line[colon - 3]));
    if (!isClock) continue;
    const std::size_t start = colon - 2 - std::min(colon - 2, kDateBytes);
    const std::string_view date = line.substr(start, colon - 2 - start);
    if (std::any_of(date.begin(), date.end(), isDigit)) return line.substr(start, colon + 6 - start);
  }
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::size_t digits = isDigit(line[at]) ? digitsAt(line, at) : 0;
    if ((digits == 10 || digits == 13) && line[at] == '1') return line.substr(at, digits);
    at += digits;
  }
  return {};
}

std::uint16_t keywordOf(std::string_view word) { return static_cast<std::uint16_t>(checksum(word) | 1); }

// Small numbers are left out, since they may only be line numbers, which the next log will have too.
std::vector<std::string_view> wordsOf(std::string_view line) {
  constexpr std::size_t kDigitsOfALineNumber = 6;
  std::vector<std::string_view> words;
  while (!line.empty()) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t\r,;|=\""));
    line.remove_prefix(std::min(word.size() + 1, line.size()));
    if (!word.empty() && (word.size() > kDigitsOfALineNumber || !isDigits(word))) words.push_back(word);
  }
  return words;
}

void findKeywords(Fingerprint& fingerprint, const std::vector<std::string_view>& lastLines) {
  constexpr std::size_t kLinesNear = 32;
  const std::span near = std::span(lastLines).last(std::min(lastLines.size(), kLinesNear));
  std::map<std::string_view, int> counts;
  for (const std::string_view line : fingerprint.firstTime == 0 ? near : near.first(0)) {
    for (const std::string_view word : wordsOf(line)) ++counts[word];
  }
  for (std::size_t i = 0; i < std::min(near.size(), Fingerprint::kLinesAtEachEnd); ++i) {
    const std::string_view line = near[near.size() - 1 - i];
    auto& keywords = fingerprint.last[i].keywords;
    if (fingerprint.firstTime != 0 && fingerprint.last[i].hasTime) keywords[0] = keywordOf(timeTextOf(line));
    std::size_t found = 0;
    for (const std::string_view word : wordsOf(line)) {
      if (found < keywords.size() && counts[word] == 1) keywords[found++] = keywordOf(word);
    }
  }
}

void findSpan(Fingerprint& fingerprint, std::span<const std::string_view> firstLines,
              std::span<const std::string_view> lastLines) {
  Instant start = 0;
  Instant end = 0;
  for (const std::string_view line : firstLines.first(std::min(firstLines.size(), Fingerprint::kLinesAtEachEnd)))
    start = std::max(start, timeOf(line));
  for (const std::string_view line : lastLines.last(std::min(lastLines.size(), Fingerprint::kLinesAtEachEnd))) {
    if (const Instant time = timeOf(line); time != 0 && (end == 0 || time < end)) end = time;
  }
  if (start == 0 || end <= start) return;
  fingerprint.spanStart = start;
  fingerprint.spanEnd = end;
}

}  // namespace

bool Fingerprint::Line::sharesKeywordWith(std::string_view line) const {
  std::vector<std::string_view> words = wordsOf(line);
  words.push_back(timeTextOf(line));
  return std::ranges::any_of(words, [this](std::string_view word) {
    return !word.empty() && std::ranges::find(keywords, keywordOf(word)) != keywords.end();
  });
}

std::uint64_t lineHashOf(std::string_view line) {
  line = trim(line.substr(std::min(line.find_first_not_of('\0'), line.size())));
  return line.empty() || line.front() == '#' ? 0 : checksum(line) | 1;
}

std::uint64_t timeHashOf(std::string_view line) {
  const std::string_view time = timeTextOf(line);
  return time.empty() ? 0 : checksum(time) | 1;
}

Instant timeOf(std::string_view line) {
  constexpr std::int64_t kEndOfALeapYear = 1'735'516'800;
  TimeParser parser{Zone()};
  for (std::string_view text = timeTextOf(line); !text.empty(); text.remove_prefix(1)) {
    if (const std::optional<Instant> time = parser.parse(text, kEndOfALeapYear)) return *time;
  }
  return 0;
}

Fingerprint Fingerprint::of(std::string_view head, std::string_view tail, std::uint64_t size,
                            std::uint64_t preambleBytes) {
  Fingerprint fingerprint{.preambleBytes = preambleBytes};
  const std::uint64_t tailStart = size - tail.size();
  if (head.size() < size) head = head.substr(0, head.rfind('\n') + 1);
  head.remove_prefix(std::min<std::uint64_t>(preambleBytes, head.size()));
  if (tailStart <= preambleBytes) {
    tail.remove_prefix(std::min<std::uint64_t>(preambleBytes - tailStart, tail.size()));
  } else {
    takeUntil(tail, '\n');
  }

  const std::vector<std::string_view> firstLines = wholeLinesOf(head);
  const std::vector<std::string_view> lastLines = wholeLinesOf(tail);
  const auto described = [&](std::string_view line) {
    const bool isRare = std::count(firstLines.begin(), firstLines.end(), line) <= 1 &&
                        std::count(lastLines.begin(), lastLines.end(), line) <= 1;
    return Line{lineHashOf(line), timeHashOf(line) != 0, isRare};
  };
  for (std::size_t i = 0; i < kLinesAtEachEnd; ++i) {
    if (i < firstLines.size()) fingerprint.first[i] = described(firstLines[i]);
    if (i < lastLines.size()) fingerprint.last[i] = described(lastLines[lastLines.size() - 1 - i]);
  }
  if (!firstLines.empty() && !lastLines.empty() && timeHashOf(firstLines.front()) != timeHashOf(lastLines.back())) {
    fingerprint.firstTime = timeHashOf(firstLines.front());
  }
  findKeywords(fingerprint, lastLines);
  findSpan(fingerprint, firstLines, lastLines);
  return fingerprint;
}

std::size_t Fingerprint::distinctLines() const {
  std::set<std::uint64_t> hashes = {0};
  for (std::size_t i = 0; i < kLinesAtEachEnd; ++i) hashes.insert({first[i].hash, last[i].hash});
  return hashes.size() - 1;
}

}  // namespace logmill
