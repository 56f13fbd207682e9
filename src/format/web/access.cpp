// Apache's and nginx's common and combined logs, with or without a host in front:
//   [host[:port]] client ident user [time] "request" status size ["referer" "agent" ...]
// A vector kernel splits the most regular lines. The code here splits all others, and defines the correct result.
#include "format/web/access.h"

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>

#include "base/batch.h"
#include "base/counters.h"
#include "base/limits.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/schema.h"
#include "functions/url.h"
#include "simd/kernels.h"
#include "value/address.h"

namespace logmill {
namespace {

enum Part : std::uint8_t {
  kIp,
  kIdent,
  kUser,
  kVhost,
  kXff,
  kTimeLocal,
  kRequest,
  kStatus,
  kBytes,
  kReferer,
  kUa,
  kRest,
  kAccessParts
};

constexpr std::array<std::string_view, kAccessParts> kPartNames = {
    "ip", "ident", "user", "vhost", "xff", "time", "request", "status", "bytes", "referer", "ua", kRestField};
using Parts = std::array<std::string_view, kAccessParts>;

constexpr std::size_t kLongestTime = 48;

bool isAddress(std::string_view word) { return parseAddress(firstClientIn(word)).has_value(); }

bool fitsHost(std::string_view word) {
  const std::string_view name = withoutPort(word);
  const auto isInName = [](char c) {
    return isAlphanumeric(c) || !isAscii(c) || c == '.' || c == '-' || c == '_' || c == '*';
  };
  return std::ranges::all_of(name, isInName) || isAddress(word);
}

// Removes and returns the first item of `text`: one word, a comma-separated list, or a text in round brackets.
std::string_view takeWords(std::string_view& text) {
  const char* const start = text.data();
  std::string_view word = takeUntil(text, ' ');
  while (!text.empty() &&
         (word.ends_with(',') || (word.data() == start && word.starts_with('(') && !word.ends_with(')'))))
    word = takeUntil(text, ' ');
  return between(start, endOf(word));
}

// Builds a head from its clients and the text after them, in which only the user name may hold spaces.
std::optional<AccessHead> headOf(std::string_view clients, std::string_view identAndUser) {
  AccessHead head{.client = clients.substr(0, clients.find(','))};
  if (!contains(identAndUser, " ") || !passesAsClient(head.client)) return std::nullopt;
  if (head.client.size() < clients.size()) head.forwardedFor = clients;
  head.ident = takeUntil(identAndUser, ' ');
  if (identAndUser != "\"\"") head.user = identAndUser;
  return head;
}

// Returns an empty text for the status of an unanswered request, which most servers log as 000 and Traefik as 0.
std::string_view answered(std::string_view status) { return status == "000" || status == "0" ? kEmpty : status; }

bool isEscaped(std::string_view text, std::size_t at) {
  std::size_t backslashes = 0;
  while (backslashes < at && text[at - 1 - backslashes] == '\\') ++backslashes;
  return backslashes % 2 == 1;
}

// Reads ` status size` from the front of `text`.
bool takeStatusAndSize(std::string_view text, Parts& parts) {
  if (!consume(text, " ")) return false;
  const std::string_view status = text.substr(0, text.starts_with('-') || text.starts_with("0 ") ? 1 : 3);
  text.remove_prefix(status.size());
  if (!(status == "-" || isDigits(status)) || !consume(text, " ")) return false;
  parts[kStatus] = answered(status);
  const char* end = text.starts_with('-') ? text.data() + 1 : std::find_if_not(text.data(), endOf(text), isDigit);
  parts[kBytes] = between(text.data(), end);
  return !parts[kBytes].empty() && (end == endOf(text) || *end == ' ');
}

// The request ends at the first quote that a status and a size follow. An escaped quote counts only if no other does.
bool splitRequestOnward(std::string_view text, Parts& parts) {
  for (const bool escapedToo : {false, true}) {
    for (std::size_t at = text.find('"'); at != kNotFound; at = text.find('"', at + 1)) {
      if ((escapedToo || !isEscaped(text, at)) && takeStatusAndSize(text.substr(at + 1), parts)) {
        parts[kRequest] = text.substr(0, at);
        return true;
      }
    }
  }
  return false;
}

// Takes ` "value"` from the front of `text`. A value that is cut short is kept as far as it goes.
std::string_view takeQuotedField(std::string_view& text) {
  if (text == " -" || text.starts_with(" - ")) return std::exchange(text, text.substr(2)).substr(1, 1);
  if (!consume(text, " \"")) return kEmpty;
  std::size_t close = text.find('"');
  while (close != kNotFound && (isEscaped(text, close) || (close + 1 < text.size() && !isSpace(text[close + 1])))) {
    close = text.find('"', close + 1);
  }
  const std::string_view value = text.substr(0, close);
  text.remove_prefix(std::min(value.size() + 1, text.size()));
  return value;
}

// Splits a line into its parts, up to and including the response size.
std::optional<Mismatch> splitLine(std::string_view line, Parts& parts) {
  std::size_t open = line.find(" [");
  // A bracket in the user's name is skipped. A bracket before a digit starts the time, even in a truncated line.
  while (open != kNotFound && open + 2 < line.size() && !isDigit(line[open + 2])) {
    const std::size_t next = line.find(" [", open + 2);
    if (next == kNotFound || contains(line.substr(open, next - open), "] \"")) break;
    open = next;
  }
  if (open == kNotFound) return Mismatch{line.size(), "a time in [brackets]"};
  const std::optional<AccessHead> head = splitAccessHead(line.substr(0, open));
  if (!head) return Mismatch{0, "a client's address or host name, an ident and a user"};
  parts = {head->client, head->ident, head->user, head->host, head->forwardedFor};
  const std::string_view rest = line.substr(open + 2);
  const std::string_view reach = rest.substr(0, kLongestTime);
  parts[kTimeLocal] = rest.substr(0, std::min(reach.find('['), reach.find(']')));
  const std::size_t close = open + 2 + parts[kTimeLocal].size();
  const std::size_t opening = line.find_first_not_of(' ', close + 1);
  if (!line.substr(close).starts_with("] ") || opening == kNotFound || line[opening] != '"')
    return Mismatch{close, "'] \"' after the time"};
  if (!splitRequestOnward(line.substr(opening + 1), parts)) {
    const std::size_t quote = std::min(line.find('"', opening + 1), line.size());
    return Mismatch{quote, "a closing quote, a status and a size"};
  }
  return std::nullopt;
}

class AccessParser final : public Parser {
 public:
  AccessParser(const FileFormat& /*fileFormat*/, const ParseRequest& request) {
    for (const Capture& capture : request.captures) columns_.at(capture.slot.number) = capture.texts;
  }

  void parse(Batch& batch) override {
    kernels().markAccess(batch, marks_);
    fastRows_.select(batch.rows, [&](Row row) {
      const AccessMarks& marks = marks_[row];
      if (marks.sizeEnd != 0 && marks.firstBreak + 5 == marks.timeOpen &&
          passesAsClient({batch.lines[row].data(), marks.firstBreak}) &&
          std::string_view(batch.lines[row].data() + marks.firstBreak, 4) == " - -") {
        return true;
      }
      parseSlowly(batch, row);
      return false;
    });
    fillFastRows(batch);
    if (columns_[kReferer] != nullptr || columns_[kUa] != nullptr || columns_[kRest] != nullptr) fillQuoted(batch);
  }

  Mismatch explain(std::string_view line) override {
    Parts parts;
    return splitLine(line, parts).value_or(Mismatch{});
  }

 private:
  void parseSlowly(Batch& batch, Row row) {
    Parts parts;
    const std::string_view line = batch.lines[row];
    if (splitLine(line, parts)) {
      batch.verdicts[row] = Verdict::kMalformed;
      return;
    }
    for (std::size_t part = 0; part < kReferer; ++part) {
      if (columns_[part] != nullptr) (*columns_[part])[row] = parts[part];
    }
    marks_[row].sizeEnd = static_cast<std::uint32_t>(endOf(parts[kBytes]) - line.data());
  }

  void fillFastRows(const Batch& batch) const {
    const auto fill = [&](Part part, auto bounds) {
      if (columns_[part] == nullptr) return;
      for (const Row row : fastRows_) {
        const auto [from, to] = bounds(marks_[row]);
        (*columns_[part])[row] = {batch.lines[row].data() + from, to - from};
      }
    };
    using Marks = const AccessMarks&;
    fill(kIp, [](Marks m) { return std::pair(0U, m.firstBreak); });
    fill(kIdent, [](Marks m) { return std::pair(m.firstBreak + 1, m.firstBreak + 2); });
    fill(kUser, [](Marks m) { return std::pair(m.firstBreak + 3, m.firstBreak + 4); });
    fill(kTimeLocal, [](Marks m) { return std::pair(m.timeOpen + 1, m.timeClose); });
    fill(kRequest, [](Marks m) { return std::pair(m.timeClose + 3, m.requestClose); });
    fill(kStatus, [](Marks m) { return std::pair(m.requestClose + 2, m.sizeStart - 1); });
    fill(kBytes, [](Marks m) { return std::pair(m.sizeStart, m.sizeEnd); });
    for (const Part absent : {kVhost, kXff}) fill(absent, [](Marks) { return std::pair(0U, 0U); });
    for (const Row row : columns_[kStatus] != nullptr ? Rows(fastRows_) : Rows()) {
      std::string_view& status = (*columns_[kStatus])[row];
      if (status.front() == '0') [[unlikely]]
        status = answered(status);
    }
  }

  void fillQuoted(const Batch& batch) const {
    const auto [referers, agents, rests] = std::tuple(columns_[kReferer], columns_[kUa], columns_[kRest]);
    for (const Row row : batch.rows) {
      if (batch.verdicts[row] != Verdict::kUsed) continue;
      std::string_view rest = batch.lines[row].substr(marks_[row].sizeEnd);
      const std::string_view referer = takeQuotedField(rest);
      if (referers != nullptr) (*referers)[row] = referer;
      if (agents == nullptr && rests == nullptr) continue;
      const std::string_view agent = takeQuotedField(rest);
      if (agents != nullptr) (*agents)[row] = agent;
      if (rests != nullptr) (*rests)[row] = rest;
    }
  }

  std::array<Texts*, kAccessParts> columns_{};  // Null for a part that is not wanted.
  PerRow<AccessMarks> marks_;
  Selection fastRows_;
};

bool isAccessLine(std::string_view line) {
  Parts parts;
  return !splitLine(line, parts) && !contains(between(line.data(), parts[kTimeLocal].data()), "\t") &&
         fitsClient(parts[kIp]) && !line.starts_with('{');
}

Schema accessSchema(const FileFormat& fileFormat) {
  Fields fields;
  std::vector<Alias> aliases;
  addCombinedFields(fields, aliases);
  return withWebVocabulary({fileFormat, std::move(fields), {.hasPairs = true}}, aliases);
}

Probe probeAccess(const Sample& sample, const FormatOptions& /*options*/) {
  return probeLines(sample, Evidence::kCertain, isAccessLine);
}

}  // namespace

bool fitsClient(std::string_view word) {
  // A colon weighs 1. A byte that no client name contains weighs more than all the colons that a line can hold.
  static constexpr auto kWeights = [] {
    std::array<std::uint32_t, 256> weights{};
    for (const char c : std::string_view("\"{}=;|()<>")) weights.at(c) = kMaxLineBytes;
    weights[':'] = 1;
    return weights;
  }();
  std::size_t colons = 0;
  for (const char c : word) colons += kWeights[static_cast<std::uint8_t>(c)];
  if (colons >= kMaxLineBytes) return false;
  if (colons < 2)
    return !word.empty() && (colons == 0 || word.starts_with("unix:") || isDigits(word.substr(word.find(':') + 1)));
  word = word.substr(0, word.find('%'));
  return !contains(word, ":::") &&
         std::ranges::all_of(word, [](char c) { return isHexDigit(c) || isAmong(c, ":.[]xX*"); });
}

// The head of a line is "client ident user", perhaps with one more word just before or after the client. Counting words
// cannot tell that extra word from a user name with a space. But the ident is nearly always a dash, and a word is given
// a role only if it looks right for that role.
std::optional<AccessHead> splitAccessHead(std::string_view text) {
  const std::string_view first = takeWords(text);
  const std::optional<AccessHead> plain = headOf(first, text);
  if (plain && (plain->ident == "-" || !contains(plain->user, " "))) return plain;

  const std::string_view second = takeWords(text);
  const bool isFirstClient = isAddress(first) && !isAddress(second);
  const std::string_view other = isFirstClient ? second : first;
  std::optional<AccessHead> head = headOf(isFirstClient ? first : second, text);
  if (!head || (head->ident != "-" && !isAddress(second))) return isAddress(first) ? plain : std::nullopt;
  if (other.size() > 1 && other.starts_with('(') && other.ends_with(')')) {
    head->forwardedFor = other.substr(1, other.size() - 2);
  } else if (contains(other, ",")) {
    head->forwardedFor = other;
  } else if (fitsHost(other)) {
    head->host = other;
  }
  return head;
}

std::string_view afterCombinedFields(std::string_view line) {
  constexpr std::ptrdiff_t kQuotesOfCombined = 6;
  if (line.ends_with('"') && std::ranges::count(line, '"') <= kQuotesOfCombined) return "";
  Parts parts;
  if (splitLine(line, parts) || !fitsClient(parts[kIp])) return "";
  std::string_view rest = between(endOf(parts[kBytes]), endOf(line));
  takeQuotedField(rest);
  takeQuotedField(rest);
  return rest;
}

Slot slotAfterCombinedFields() { return {Slot::Kind::kNumbered, kRest}; }

void addCombinedFields(Fields& fields, std::vector<Alias>& aliases) {
  for (std::size_t part = 0; part < kAccessParts; ++part) {
    Field& field = fields.emplace_back(numberedField(std::string(kPartNames[part]), part));
    if (part == kVhost || part == kXff || part == kReferer || part == kUa) field.presence = Field::Presence::kIfLogged;
  }
  aliases.insert(aliases.end(), {{"host", "vhost"}, {.word = "status", .fields = "status", .isNormalized = true}});
}

const Format kAccessFormat{.probe = probeAccess,
                           .schema = accessSchema,
                           .parser = makeParser<AccessParser>,
                           .pairsIn = slotAfterCombinedFields()};

}  // namespace logmill
