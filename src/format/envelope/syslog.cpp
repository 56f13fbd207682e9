// Syslog: RFC 5424, RFC 3164 with or without its priority, and the variants of rsyslog, journalctl, BusyBox and Heroku.
// Syslog is an envelope when it carries another log, and a format when it carries plain text.
#include "format/envelope/syslog.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/arena.h"
#include "base/batch.h"
#include "base/counters.h"
#include "base/text/cursor.h"
#include "base/text/text.h"
#include "format/app/header_reader.h"
#include "format/app/known_lines.h"
#include "format/envelope/envelope.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/schema.h"
#include "format/structured/pairs.h"
#include "functions/catalog.h"
#include "value/level.h"
#include "value/written_time.h"

namespace logmill {
namespace {

using enum Wrapped::Part;

// Returns N from BSD syslog's "last message repeated N times", or an empty text for any other message.
std::string_view repeatsOfLineAbove(std::string_view text) {
  if (!text.ends_with('s') && !text.ends_with('e') && !text.ends_with('-')) return kEmpty;
  consume(text, "--- ");
  if (!consume(text, "last message repeated ")) return kEmpty;
  const std::string_view count = takeUntil(text, ' ');
  return isDigits(count) && text.starts_with("time") ? count : kEmpty;
}

// Parses a syslog header. Each method moves past what it matches. After a failure, the position is meaningless.
class SyslogHeader {
 public:
  explicit SyslogHeader(Wrapped& wrapped) : parts_(wrapped.parts), rest_(wrapped.content()) {}

  // The steps compare with a few constant bytes, which is fast only if they are inlined.
  [[gnu::flatten]] bool read() {
    priority();
    const bool isStructured = rest_.starts_with("1 ");
    if (!(isStructured ? structured() : time())) return false;
    if (!isStructured && repeatsOfLineAbove(rest_).empty()) origin();
    // An application's line may start with a time too, but no host or program is named like a level. The exception is a
    // tag in lower case after a time as syslog daemons write it, with a month's name or an offset.
    const std::string_view time = parts_[kTime];
    const bool isOfDaemon = time.size() < 19 || time[10] != 'T' || time.find_first_of("+-", 19) != kNotFound;
    if (parts_[kPri].empty() && parts_[kPid].empty() &&
        (levelOfWord(parts_[kHost]) || (levelOfWord(parts_[kApp]) && (isCapital(parts_[kApp][0]) || !isOfDaemon))))
      return false;
    repeats();
    parts_[kContent] = rest_;
    // Heroku names no host, and writes the dyno instead of a process ID.
    if (parts_[kSource].empty())
      parts_[kSource] = parts_[kHost].empty() && !isDigits(parts_[kPid]) ? parts_[kPid] : parts_[kHost];
    return true;
  }

  bool priority() {
    // Over TCP, a count of bytes may stand in front.
    std::string_view rest = rest_;
    if (const std::size_t digits = rest.find_first_not_of(kDigits);
        digits > 0 && digits < 7 && rest.substr(digits).starts_with(" <"))
      rest.remove_prefix(digits + 1);
    const std::size_t close = rest.substr(0, 5).find('>');
    if (!rest.starts_with('<') || close == kNotFound || !isDigits(rest.substr(1, close - 1))) return false;
    parts_[kPri] = rest.substr(1, close - 1);
    parts_[kContent] = rest_ = rest.substr(close + 1);
    return true;
  }

 private:
  static constexpr std::string_view kDigits = "0123456789";

  std::string_view takeUntilAny(std::string_view ends) {
    const auto isEnd = [ends](char c) { return c == '\n' || std::ranges::find(ends, c) != ends.end(); };
    const std::string_view taken = between(rest_.data(), std::find_if(rest_.data(), endOf(rest_), isEnd));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // In `layout`, 9 matches a digit, A an upper-case letter, and a a lower-case letter.
  bool take(std::string_view layout) {
    const auto fits = [](char wanted, char c) {
      if (wanted == 'A' || wanted == 'a') return c >= wanted && c <= wanted + 25;
      return wanted == '9' ? isDigit(c) : c == wanted;
    };
    if (rest_.size() < layout.size() || !std::equal(layout.begin(), layout.end(), rest_.begin(), fits)) return false;
    rest_.remove_prefix(layout.size());
    return true;
  }

  void skip(std::string_view bytes) { rest_.remove_prefix(std::min(rest_.find_first_not_of(bytes), rest_.size())); }

  bool structured() {
    rest_.remove_prefix(2);
    for (const Wrapped::Part part : {kTime, kHost, kApp, kPid, kMsgid}) {
      if ((parts_[part] = takeUntilAny(" ")).empty() || !consume(rest_, " ")) return false;
    }
    if (parts_[kTime] != "-" && !isDigits(parts_[kTime].substr(0, 4))) return false;
    // Heroku leaves out the structured data.
    const std::string_view start = rest_;
    if (!consume(rest_, "-")) {
      while (consume(rest_, "[") && closeElement()) {
      }
    }
    if (rest_.empty() || isSpace(rest_.front())) {
      parts_[kData] = between(start.data(), rest_.data());
      rest_.remove_prefix(rest_.empty() ? 0 : 1);
    } else {
      rest_ = start;
    }
    consume(rest_, "\xef\xbb\xbf");
    return true;
  }

  bool closeElement() {
    std::size_t at = 0;
    while (at < rest_.size() && rest_[at] != ']') at += rest_[at] == '\\' ? 2 : 1;
    if (at >= rest_.size()) return false;
    rest_.remove_prefix(at + 1);
    return true;
  }

  bool time() {
    const char* const start = rest_.data();
    if (take("9999-99-99T")) {
      skip("0123456789-+:.Z");
    } else if (take("Aaa 9999-99-99 99:99:99 ")) {  // journalctl's short-full, which names the zone.
      takeUntilAny(" ");
    } else {
      const bool hasWeekday = take("Aaa Aaa");
      if ((!hasWeekday && !take("Aaa")) || !take(" ")) return false;
      skip(" ");
      if (!(take("99 99:99:9") || take("9 99:99:9"))) return false;
      skip("0123456789.");
      if (hasWeekday && !take(" 9999")) return false;
    }
    if (rest_.size() > 1 && !isSmallLetter(rest_[1]) && !isDigit(*start)) zoneAndYear(between(start, endOf(rest_)));
    parts_[kTime] = between(start, rest_.data());
    return consume(rest_, " ") || (!parts_[kPri].empty() && consume(rest_, ": "));
  }

  // Takes the zone and the year that network devices write after the time of day.
  void zoneAndYear(std::string_view fromTime) {
    std::size_t bytesSeen = 0;
    Cursor cursor(fromTime, bytesSeen);
    WrittenTime time;
    if (!takeDateAndClock(cursor, time)) return;
    takeTimeSuffix(cursor, time);
    if (fromTime.data() + cursor.position() > rest_.data() && isAmong(cursor.peek(), " :"))
      rest_ = fromTime.substr(cursor.position());
  }

  // rsyslog writes "message repeated 5 times: [ TEXT]", of which the text is the content.
  void repeats() {
    parts_[kRepeats] = repeatsOfLineAbove(rest_);
    std::string_view rest = rest_;
    if (!consume(rest, "message repeated ")) return;
    const std::string_view count = takeUntil(rest, ' ');
    if (!isDigits(count) || !consume(rest, "times: [")) return;
    consume(rest, " ");
    parts_[kRepeats] = count;
    rest_ = rest.substr(0, rest.size() - (rest.ends_with(']') ? 1 : 0));
  }

  // Takes the host, BusyBox's facility.level, and the tag. Any of them may be left out.
  void origin() {
    for (const Wrapped::Part part : {kHost, kFacilityAndLevel}) {
      const std::string_view start = rest_;
      const std::string_view word = takeUntilAny(" [");
      const bool isLevel = isFacilityAndLevel(word);
      if (word.empty() || word.starts_with(':') || word.starts_with('{') || word.ends_with(':') ||
          !consume(rest_, " ") || (part != kHost && !isLevel)) {
        rest_ = start;
        break;
      }
      skip(" ");
      parts_[isLevel ? kFacilityAndLevel : part] = word;
    }
    const std::string_view start = rest_;
    if (tag()) {
      consume(rest_, " ");
    } else {
      parts_[kApp] = parts_[kPid] = kEmpty;
      rest_ = start;
    }
  }

  static bool isFacilityAndLevel(std::string_view word) {
    const std::string_view facility = takeUntil(word, '.');
    return !word.empty() && levelOfWord(word) && isSyslogFacility(facility);
  }

  // Takes "NAME:", "NAME[PID]:" or "NAME[PID] (OTHER):". A name may hold spaces, as on macOS, if a PID follows it.
  bool tag() {
    constexpr std::ptrdiff_t kMostSpaces = 4;
    const std::string_view name = parts_[kApp] = takeUntilAny(":[{");
    // Some writers leave out the colon before JSON.
    if (rest_.starts_with("{\"") && name.find(' ') + 1 == name.size() && name.size() > 1) {
      parts_[kApp].remove_suffix(1);
      return true;
    }
    if (name.empty() || name.ends_with(' ')) return false;
    if (consume(rest_, "[")) {
      parts_[kPid] = takeUntilAny("]");
      if (!consume(rest_, "]")) return false;
      if (consume(rest_, " (") && (takeUntilAny(")").empty() || !consume(rest_, ")"))) return false;
    }
    const std::ptrdiff_t spaces = std::ranges::count(name, ' ');
    return consume(rest_, ":") && (spaces == 0 || (spaces <= kMostSpaces && isDigits(parts_[kPid])));
  }

  std::array<std::string_view, Wrapped::kPartCount>& parts_;
  std::string_view rest_;
};

bool unwrapSyslog(Wrapped& wrapped, Arena& /*scratch*/) {
  Wrapped read = wrapped;
  if (!SyslogHeader(read).read()) return false;
  wrapped = read;
  return true;
}

bool unwrapPriority(Wrapped& wrapped, Arena& /*scratch*/) { return SyslogHeader(wrapped).priority(); }

std::optional<Wrapped> headerOf(std::string_view line) {
  Wrapped wrapped;
  wrapped.parts.fill(kEmpty);
  wrapped.parts[kContent] = line;
  return SyslogHeader(wrapped).read() ? std::optional(wrapped) : std::nullopt;
}

// Applications start their lines with a time too, so only a priority or a tag shows that a line is surely syslog. If
// the time is in ISO 8601, a tag also needs a host or a process ID with it.
std::size_t evidenceOf(const Wrapped& header) {
  const auto& parts = header.parts;
  if (!parts[kPri].empty()) return Evidence::kSyslog;
  const bool hasMonthName = !isDigit(parts[kTime][0]);
  if (parts[kApp].empty()) return hasMonthName && parts[kTime].size() < 20 ? Evidence::kLikely : 0;
  const bool isNamed = !parts[kHost].empty() || !parts[kPid].empty() || !parts[kFacilityAndLevel].empty();
  return isNamed || hasMonthName ? Evidence::kSyslog : 0;
}

// If only a few lines look like syslog, they more likely come from one logger in an application's log.
Probe probeSyslog(const Sample& sample, const FormatOptions& options) {
  Probe probe;
  std::size_t evidence = 0;
  std::vector<std::string_view> messages;
  for (const std::string_view line : sample.lines) {
    if (!isIndented(line) && !isRemark(line)) {
      const std::optional<Wrapped> header = headerOf(line);
      evidence = header ? evidenceOf(*header) : 0;
      if (header) messages.push_back(header->content());
    }
    probe.lines += evidence > 0 ? 1 : 0;
    probe.confidence += evidence;
  }
  if (2 * probe.lines <= sample.lines.size()) probe.confidence = probe.lines * Evidence::kPossible;
  if (options.saysTable()) probe.confidence = 0;
  probe.complete = [messages = std::move(messages)](Detection& detection) {
    detection.fileFormat.names = usualPairNamesIn(messages);
    detection.recordStart = kSyslogRecordStart;
  };
  return probe.ifCommonIn(sample);
}

class SyslogMultiline final : public MultilineRules {
 public:
  // A "last message repeated" line continues nothing, but its record needs the header above to know what was repeated.
  Start startOf(std::string_view line) override {
    const bool mayRepeat = (line.ends_with(" times") || line.ends_with(" time") || line.ends_with(" ---")) &&
                           contains(line, "last message repeated ");
    return isIndented(line) || mayRepeat ? Start::kUnlessItContinues : Start::kAlways;
  }

  bool continues(std::string_view header, std::string_view line) override {
    return isIndented(line) && !isIndented(header);
  }
};

constexpr std::array<Envelope::NamedPart, 9> kSyslogFields = {{{"pri", kPri},
                                                               {"time", kTime},
                                                               {"host", kHost},
                                                               {"app", kApp},
                                                               {"pid", kPid},
                                                               {"msgid", kMsgid},
                                                               {"data", kData},
                                                               {"_source", kSource},
                                                               {kRepeatsField, kRepeats}}};

Schema syslogSchema(const FileFormat& fileFormat) {
  Fields fields;
  for (const auto& [name, part] : kSyslogFields) {
    if (part == kSource && !fileFormat.envelopes.empty()) continue;
    fields.push_back(numberedField(std::string(name), part));
    fields.back().isTime = part == kTime;
  }
  fields.push_back(filledIn(levelOfSyslog(Slot::Kind::kNumbered), numberedField("level", kLevelOfContent)));
  fields.push_back(numberedField("message", kContent));
  for (const std::string& name : fileFormat.names) fields.push_back(pairField(name));
  return {fileFormat, std::move(fields), {.hasPairs = true}};
}

class SyslogParser final : public Parser {
 public:
  SyslogParser(const FileFormat& /*fileFormat*/, const ParseRequest& request) : captures_(request.captures) {}

  void parse(Batch& batch) override {
    for (const Row row : batch.rows) {
      if (std::optional<Wrapped> header = headerOf(batch.lines[row])) {
        if (!header->parts[kRepeats].empty()) takeRepeatedParts(batch.headersAbove[row], *header);
        for (const Capture& capture : captures_)
          (*capture.texts)[row] = partOf(*header, capture.slot.number, batch.scratch);
      } else {
        batch.verdicts[row] = isRemark(batch.lines[row]) ? Verdict::kSkipped : Verdict::kMalformed;
      }
    }
  }

  Mismatch explain(std::string_view line) override {
    return {0, isIndented(line) ? "a record above this line" : "a syslog header: time, host and program"};
  }

 private:
  std::string_view partOf(const Wrapped& header, std::size_t part, Arena& scratch) {
    if (part != kLevelOfContent) return header.parts[part];
    if (!header.parts[kPri].empty()) return kEmpty;
    // The tag of a network device holds its level, as in %ASA-3-710003.
    const std::string_view app = header.parts[kApp];
    return headers_
        .read(app.starts_with('%') ? between(app.data(), endOf(header.content())) : header.content(), scratch)
        .level;
  }

  // Gives a "last message repeated" line the parts of the line above. If the two lines name different hosts, the
  // repeated message is an earlier one that is no longer known, so nothing is copied.
  static void takeRepeatedParts(std::string_view lineAbove, Wrapped& header) {
    std::optional<Wrapped> above = lineAbove.empty() ? std::nullopt : headerOf(lineAbove);
    if (!above || repeatsOfLineAbove(header.content()).empty()) return;
    if (!header.parts[kHost].empty() && header.parts[kHost] != above->parts[kHost]) return;
    for (const Wrapped::Part part : {kTime, kRepeats}) above->parts[part] = header.parts[part];
    header = *above;
  }

  std::vector<Capture> captures_;
  HeaderReader headers_{"", LevelContext::kInMessage};
};

}  // namespace

Field levelOfSyslog(Slot::Kind kind) {
  return derive("level", Function::kPriorityLevel,
                {filledIn({"pri", {kind, kPri}}, {"pri", {kind, kFacilityAndLevel}})});
}

std::unique_ptr<MultilineRules> makeSyslogMultiline() { return std::make_unique<SyslogMultiline>(); }

const Envelope kSyslogEnvelope{"syslog", unwrapSyslog, kSyslogFields,
                               [](const Wrapped& wrapped) { return evidenceOf(wrapped) == Evidence::kSyslog; }};
// A priority that is followed by the rest of a syslog header belongs to that header, and is not this envelope.
const Envelope kPriorityEnvelope{"priority", unwrapPriority, std::span(kSyslogFields).first(1),
                                 [](const Wrapped& wrapped) { return !headerOf(wrapped.content()); }};

const Format kSyslogFormat{.probe = probeSyslog,
                           .schema = syslogSchema,
                           .parser = makeParser<SyslogParser>,
                           .multiline = [](const FileFormat&) { return makeSyslogMultiline(); }};

}  // namespace logmill
