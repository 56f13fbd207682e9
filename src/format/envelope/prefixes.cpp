// The envelopes that commands put in front of the lines that they print, and the envelope of colour codes.
#include <algorithm>
#include <array>
#include <string_view>

#include "base/arena.h"
#include "base/text/text.h"
#include "format/envelope/envelope.h"
#include "format/multiline.h"
#include "value/address.h"
#include "value/level.h"
#include "value/written_time.h"

namespace logmill {
namespace {

using enum Wrapped::Part;

bool unwrapColours(Wrapped& wrapped, Arena& scratch) {
  const std::string_view content = wrapped.content();
  wrapped.parts[kContent] = withoutColours(content, scratch);
  if (wrapped.content().size() == content.size()) return false;
  wrapped.line = wrapped.line.size() == content.size() ? wrapped.content() : withoutColours(wrapped.line, scratch);
  return true;
}

// A line is "[pod/NAME/CONTAINER] CONTENT".
bool unwrapKubectl(Wrapped& wrapped, Arena& /*scratch*/) {
  std::string_view rest = wrapped.content();
  if (!consume(rest, "[pod/")) return false;
  std::string_view names = takeUntil(rest, ' ');
  if (!names.ends_with(']')) return false;
  names.remove_suffix(1);
  wrapped.nameSource(takeUntil(names, '/'));
  wrapped.parts[kContainer] = names;
  wrapped.parts[kContent] = rest;
  return true;
}

// A line is "SERVICE   | CONTENT".
bool unwrapCompose(Wrapped& wrapped, Arena& /*scratch*/) {
  const auto isInName = [](char c) { return isAlphanumeric(c) || c == '-' || c == '_' || c == '.' || c == '@'; };
  std::string_view rest = wrapped.content();
  const std::string_view name = between(rest.data(), std::find_if_not(rest.data(), endOf(rest), isInName));
  // Compose's own remarks hold nothing that a service wrote, so they have no content and are skipped.
  if (rest.starts_with("Attaching to ") || rest.substr(name.size()).starts_with(" exited with code ")) {
    wrapped.parts[kContent] = rest.substr(rest.size());
    return true;
  }
  const std::size_t bar = rest.find_first_not_of(' ', name.size());
  if (name.empty() || !isLetter(name.front()) || bar == name.size() || bar == kNotFound || rest[bar] != '|')
    return false;
  rest.remove_prefix(bar + 1);
  if (!consume(rest, " ") && !rest.empty()) return false;
  wrapped.nameSource(name);
  wrapped.parts[kContent] = rest;
  return true;
}

// The prefix is surely Compose's if the name ends in a replica's number, and the line is not a row of a table.
bool isOfCompose(const Wrapped& wrapped) {
  const std::string_view name = wrapped.parts[kSource];
  const std::size_t mark = name.find_last_of("-_");
  return mark != kNotFound && isDigits(name.substr(mark + 1)) && !contains(wrapped.content(), " | ") &&
         contains(trim(wrapped.content()), " ");
}

// Returns the file name in one of grep's context lines, or an empty text. These lines have a dash instead of the colon,
// so only an ending such as .log shows where the name stops. A dash in a date within the name does not count.
std::string_view nameOfContextIn(std::string_view word, bool endsInColon) {
  constexpr std::ptrdiff_t kDigitsOfADate = 8;
  const std::size_t ending = word.find(".log");
  const std::size_t dash = ending == kNotFound ? kNotFound : word.find_first_not_of(".0123456789gz", ending + 4);
  if (dash == kNotFound || word[dash] != '-') return "";
  const bool followsYear = dash >= ending + 8 && isDigits(word.substr(dash - 4, 4)) && word.substr(dash).size() > 5 &&
                           word[dash + 3] == '-' && isDigits(word.substr(dash + 1, 2));
  if (followsYear) return "";
  const std::string_view after = word.substr(dash);
  const bool isDate =
      after.find_first_not_of("-.0123456789gz") == kNotFound && std::ranges::count_if(after, isDigit) >= kDigitsOfADate;
  return endsInColon && isDate ? "" : word.substr(0, dash);
}

// Whether the colon between `name` and `rest` belongs to a time of day, as in 2024-03-02_13:53:08.
bool splitsClock(std::string_view name, std::string_view rest) {
  return name.size() > 3 && isAmong(name[name.size() - 3], "_T-") && isDigits(name.substr(name.size() - 2)) &&
         rest.size() > 5 && isDigits(rest.substr(0, 2)) && rest[2] == ':' && isDigits(rest.substr(3, 2)) &&
         rest[5] == ' ';
}

// A line is "FILE:CONTENT", or with -n "FILE:NUMBER:CONTENT". With -n and only one file, the name is left out.
template <bool kIsNumbered>
bool unwrapGrep(Wrapped& wrapped, Arena& /*scratch*/) {
  const auto endsName = [](char c) {
    return c == ':' || isSpace(c) || c == '"' || c == ',' || c == '{' || c == '[' || c == '=' || c == '<';
  };
  std::string_view rest = wrapped.content();
  std::string_view word = between(rest.data(), std::find_if(rest.data(), endOf(rest), endsName));
  // A name may hold spaces if it ends in .log.
  if (const std::string_view all = rest.substr(0, rest.find_first_of(":\""));
      all.size() < rest.size() && all.ends_with(".log") && !contains(word, ".log") && !isIndented(all))
    word = all;
  const std::string_view ofContext = nameOfContextIn(word, rest.substr(word.size()).starts_with(':'));
  const std::string_view mark = ofContext.empty() ? ":" : "-";
  std::string_view name = ofContext.empty() ? word : ofContext;
  if (kIsNumbered && isDigits(name)) {
    name = kEmpty;
  } else {
    rest.remove_prefix(name.size());
    if (std::ranges::none_of(name, isLetter) || !consume(rest, mark) || rest.starts_with("//") ||
        splitsClock(name, rest) || (isDigit(name[0]) && readWrittenTime(name)))
      return false;
  }
  if (kIsNumbered && !(contains(rest, mark) && isDigits(takeUntil(rest, mark[0])))) return false;
  wrapped.nameSource(name);
  wrapped.parts[kContent] = rest;
  return true;
}

// The prefix is surely grep's if the name is typical of a log file, or if a client's address follows it.
bool isOfGrep(const Wrapped& wrapped) {
  constexpr std::array<std::string_view, 9> kEndings = {"log",  ".txt", ".out", ".json",   ".jsonl",
                                                        ".csv", ".tsv", ".gz",  "messages"};
  const std::string_view name = wrapped.parts[kSource];
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789.-_") + 1);
  const std::string_view word = wrapped.content().substr(0, wrapped.content().find(' '));
  const auto endsSo = [stem](std::string_view ending) { return stem.ends_with(ending); };
  if (name.find_first_of("./_") != kNotFound && std::ranges::any_of(kEndings, endsSo)) return true;
  return !name.empty() && !contains(word, ":") && parseAddress(word);
}

// A line is "TIME CONTENT", with the time in RFC 3339.
bool unwrapTimestamp(Wrapped& wrapped, Arena& /*scratch*/) {
  std::string_view rest = wrapped.content();
  if (rest.size() < 20 || rest[4] != '-' || rest[10] != 'T' || rest[13] != ':' || !isDigits(rest.substr(0, 4)))
    return false;
  const std::string_view time = takeUntil(rest, ' ');
  if (time.size() < 20 || (!time.ends_with('Z') && time[time.size() - 3] != ':') || time.size() > 35) return false;
  if (time.find_first_not_of("0123456789:.+-Z", 11) != kNotFound) return false;
  wrapped.parts[kTime] = time;
  wrapped.parts[kContent] = rest;
  return true;
}

// Applications seldom log nanoseconds, so a time that has them is surely an envelope.
bool hasNanoseconds(const Wrapped& wrapped) {
  const std::string_view time = wrapped.parts[kTime];
  return time.size() > 27 && isDigits(time.substr(20, 7));
}

// A line is "NAME [NAME [NAME]] {JSON}", as stern and awslogs print it. With a time or a level in front, the line is an
// application's record instead.
bool unwrapWords(Wrapped& wrapped, Arena& /*scratch*/) {
  constexpr int kMostWords = 3;
  std::string_view rest = wrapped.content();
  const std::string_view first = rest.substr(0, rest.find(' '));
  if (!rest.ends_with('}')) return false;
  for (int words = 0; words < kMostWords; ++words) {
    const std::string_view word = takeUntil(rest, ' ');
    const auto isInName = [](char c) { return isAlphanumeric(c) || isAmong(c, "-_./@[]$"); };
    if (std::ranges::none_of(word, isLetter) || !std::ranges::all_of(word, isInName) ||
        levelOfWord(word.starts_with('[') ? word.substr(1, word.size() - 2) : word))
      return false;
    if (!rest.starts_with("{\"")) continue;
    wrapped.nameSource(first);
    wrapped.parts[kContent] = rest;
    return true;
  }
  return false;
}

constexpr std::array<Envelope::NamedPart, 2> kKubectlFields = {{{"_source", kSource}, {"container", kContainer}}};
constexpr std::array<Envelope::NamedPart, 1> kSourceField = {{{"_source", kSource}}};
constexpr std::array<Envelope::NamedPart, 1> kTimeField = {{{"time", kTime}}};

}  // namespace

std::string_view withoutColours(std::string_view text, Arena& scratch) {
  constexpr char kEscape = '\x1b';
  if (text.find(kEscape) == kNotFound) return text;
  char* const start = scratch.allocate(text.size());
  char* to = start;
  while (!text.empty()) {
    const std::string_view plain = text.substr(0, text.find(kEscape, 1));
    text.remove_prefix(plain.size());
    // grep ends each of its colours by clearing the rest of the line.
    const std::size_t letter = plain.starts_with("\x1b[") ? plain.find_first_not_of("0123456789;", 2) : kNotFound;
    const bool isCode = letter != kNotFound && (plain[letter] == 'm' || plain[letter] == 'K');
    to = std::copy(plain.begin() + (isCode ? letter + 1 : 0), plain.end(), to);
  }
  return between(start, to);
}

const Envelope kColourEnvelope{.name = "colours", .unwrap = unwrapColours, .replacesLine = true, .isMarkup = true};
const Envelope kKubectlEnvelope{"kubectl", unwrapKubectl, kKubectlFields};
const Envelope kComposeEnvelope{"compose", unwrapCompose, kSourceField, isOfCompose};
const Envelope kGrepEnvelope{"grep", unwrapGrep<false>, kSourceField, isOfGrep};
const Envelope kNumberedGrepEnvelope{"grep -n", unwrapGrep<true>, kSourceField, isOfGrep};
const Envelope kTimestampsEnvelope{"timestamps", unwrapTimestamp, kTimeField, hasNanoseconds};
const Envelope kWordsEnvelope{"words", unwrapWords, kSourceField, [](const Wrapped&) { return false; }};

}  // namespace logmill
