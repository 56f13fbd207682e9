// A record is taken apart by its syntax, so that a secret is seen without escapes and ends where its value ends.
#include "result/records/redactor.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <optional>

#include "base/text/text.h"
#include "format/structured/collectors.h"
#include "format/structured/logfmt.h"
#include "functions/escapes.h"
#include "functions/secrets.h"
#include "output/escape.h"
#include "plan/expression.h"
#include "value/address.h"
#include "value/column.h"

namespace logmill {
namespace {

// A number stays a number, since the format may allow nothing else there.
std::string_view replacementFor(std::string_view secret) {
  return isMissing(trim(secret)) ? secret : (isDigits(secret) ? "0" : "REDACTED");
}

// Returns the occurrences of the word in the text, apart from those inside a longer word.
std::vector<std::string_view> occurrencesOf(std::string_view word, std::string_view text) {
  std::vector<std::string_view> occurrences;
  for (std::size_t at = 0; (at = text.find(word, at)) != kNotFound; at += word.size()) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !isAlphanumeric(text[at - 1])) && (end == text.size() || !isAlphanumeric(text[end])))
      occurrences.push_back(text.substr(at, word.size()));
  }
  return occurrences;
}

// Removes the first cell of a row, with its quotes and without its delimiter.
std::string_view takeLoggedCell(std::string_view& row, Dialect dialect) {
  std::size_t end = 0;
  const bool hasQuotes =
      dialect.quoted && row.substr(std::min(row.find_first_not_of(' '), row.size())).starts_with('"');
  for (bool isInQuotes = false; end < row.size() && (isInQuotes || row[end] != dialect.delimiter); ++end)
    isInQuotes ^= hasQuotes && row[end] == '"';
  const std::string_view cell = row.substr(0, end);
  row.remove_prefix(end);
  return cell;
}

}  // namespace

Redactor::Redactor(RecordBinder& binder) : fileFormat_(binder.schema().fileFormat()), lines_(binder.bindLoggedLines()) {
  const char delimiter = fileFormat_.dialect.delimiter;
  if (fileFormat_.isTable() && fileFormat_.envelopes.empty() && delimiter != Dialect::kBlanks &&
      delimiter != Dialect::kWholeLine) {
    for (const std::string& name : fileFormat_.names) isSecretColumn_.push_back(namesSecret(name));
    isSecretColumn_.push_back(false);
  }
  if (isAmong(fileFormat_.format, {"jsonl", "logfmt"})) return;
  for (const std::string& name : binder.schema().fieldNames()) {
    const bool isLabelled = binder.schema().find(name).value_or(Field()).slot.kind == Slot::Kind::kPair;
    if ((namesSecret(name) || name == "ident") && !isLabelled)
      secretFields_.push_back(&binder.asText(binder.bindAsLogged(Expression::ofOptionalField(name))));
  }
}

std::string Redactor::redact(Rows rows, Row row) {
  scratch_.clear();
  words_.clear();
  const std::string_view line = lines_[row];
  std::vector<std::string_view> pieces;
  for (Node* field : secretFields_) {
    const Value value = field->values(rows).at(row);
    if (value.tag == Tag::kText) (isPartOf(value.text, line) ? pieces : words_).push_back(value.text);
  }
  std::ranges::sort(pieces, std::less(), &std::string_view::data);
  const std::string record = withReplaced(line, pieces, replacementFor);
  std::string out;
  isSecretColumn_.empty() ? addLines(record, 0, out) : addRow(record, out);
  return out;
}

std::string Redactor::redactValue(std::string_view value, bool isSecret, std::size_t depth) {
  if (isSecret) return std::string(replacementFor(value));
  std::string safe;
  addLines(value, depth, safe);
  return safe;
}

void Redactor::addRow(std::string_view record, std::string& out) {
  for (std::size_t column = 0;; column = std::min(column + 1, isSecretColumn_.size() - 1)) {
    const std::string_view cell = takeLoggedCell(record, fileFormat_.dialect);
    const std::string_view bare = trim(cell);
    const bool isQuoted = fileFormat_.dialect.quoted && bare.size() > 1 && bare.front() == '"' && bare.back() == '"';
    const std::string value = isQuoted
                                  ? absl::StrReplaceAll(std::string(bare.substr(1, bare.size() - 2)), {{"\"\"", "\""}})
                                  : std::string(cell);
    const std::string safe = redactValue(value, isSecretColumn_[column], 0);
    out += safe == value ? cell : (isQuoted ? concat('"', absl::StrReplaceAll(safe, {{"\"", "\"\""}}), '"') : safe);
    if (record.empty()) return;
    out += record.front();
    record.remove_prefix(1);
  }
}

// A JSON object may be the whole of a line, or follow a header.
void Redactor::addLines(std::string_view text, std::size_t depth, std::string& out) {
  constexpr std::size_t kDeepestString = 8;
  bool isInPrivateKey = false;
  for (const std::string_view line : split(text, '\n')) {
    if (line.data() != text.data()) out += '\n';
    if (contains(line, "PRIVATE KEY-----")) {
      isInPrivateKey = !contains(line, "-----END");
    } else if (isInPrivateKey) {
      out.append(line.substr(0, line.find_first_not_of(" \t"))).append(replacementFor(trim(line)));
      continue;
    }
    if (fileFormat_.format == "logfmt" && depth < kDeepestString && LogfmtSyntax::mayBeRecord(line)) {
      addPairs(line, depth, out);
      continue;
    }
    const bool mayHaveJson = depth < kDeepestString && trim(line).ends_with('}');
    const std::size_t brace = mayHaveJson ? line.find(trim(line).starts_with('{') ? "{" : "{\"") : kNotFound;
    NoCollector none;
    if (brace == kNotFound || json_.readInFull(scratch_.copy(line.substr(brace)), none, scratch_)) {
      addText(line, out);
      continue;
    }
    const std::string labelled = concat(line.substr(0, brace), "{x}");
    const std::vector<std::string_view> secrets = secretsIn(labelled);
    addText(line.substr(0, brace), out);
    addJson(line.substr(brace), !secrets.empty() && endOf(secrets.back()) >= endOf(labelled) - 1, depth, out);
  }
}

// A value without quotes includes the words after it up to the next pair, as in authorization=Bearer abc.
void Redactor::addPairs(std::string_view line, std::size_t depth, std::string& out) {
  const auto takeUpToPair = [&line] {
    std::size_t at = 0;
    while ((at = line.find(' ', at)) != kNotFound && !startsWithPair(line.substr(at + 1))) ++at;
    const std::string_view taken = line.substr(0, at);
    line.remove_prefix(taken.size());
    return taken;
  };
  while (!line.empty()) {
    if (consume(line, " ")) out += ' ';
    if (!startsWithPair(line)) {
      addText(takeUpToPair(), out);
      continue;
    }
    const std::string_view key = takeUntil(line, '=');
    addText(key, out);
    out += '=';
    if (line.starts_with('"')) {
      addQuoted(takeQuoted(line), namesSecret(key), depth, out);
    } else if (namesSecret(key)) {
      out += replacementFor(takeUpToPair());
    } else {
      addText(takeUpToPair(), out);
    }
  }
}

std::string Redactor::addQuoted(std::string_view logged, bool isSecret, std::size_t depth, std::string& out) {
  std::string value = unescaped(logged);
  if (const std::string safe = redactValue(value, isSecret, depth + 1); safe != value) {
    appendJson(out, safe);
  } else {
    out.append("\"").append(logged).append("\"");
  }
  return value;
}

// Every string and number in a secret object or array is replaced. The JSON is known to be valid.
void Redactor::addJson(std::string_view json, bool isSecret, std::size_t depth, std::string& out) {
  std::size_t level = 0;
  bool followsLabel = false;
  std::optional<std::size_t> levelOfSecret = isSecret ? std::optional<std::size_t>(0) : std::nullopt;
  while (!json.empty()) {
    const char next = json.front();
    if (next == '"') {
      const std::string_view logged = takeQuoted(json);
      const bool isKey = trim(json).starts_with(':');
      const std::string value = addQuoted(logged, levelOfSecret && !isKey, depth, out);
      // The label may be a value too, as in {"name":"password","value":"abc"}.
      const bool isSecretKey = isKey && (namesSecret(value) || (followsLabel && equalIgnoringCase(value, "value")));
      if (isSecretKey && !levelOfSecret) levelOfSecret = level;
      followsLabel = !isKey && !contains(value, " ") && namesSecret(value);
    } else if (levelOfSecret && (isDigit(next) || next == '-')) {
      json.remove_prefix(json.find_first_not_of("+-.0123456789eE"));
      out += '0';
    } else {
      if (isAmong(next, ",]}") && levelOfSecret == level) levelOfSecret.reset();
      level += isAmong(next, "[{") ? 1 : (isAmong(next, "]}") ? -1 : 0);
      out += next;
      json.remove_prefix(1);
    }
  }
}

void Redactor::addText(std::string_view text, std::string& out) {
  constexpr unsigned kKeptOfV4 = 24;
  constexpr unsigned kKeptOfV6 = 48;
  std::string safe = withReplaced(text, secretsIn(text), replacementFor);
  for (const std::string_view word : words_) safe = withReplaced(safe, occurrencesOf(word, safe), replacementFor);
  // A host name may have the numbers in either order, so no part of such an address is safe to keep.
  safe = withReplaced(safe, addressesInHostNamesIn(safe), replacementFor);
  out += withReplaced(safe, addressesIn(safe), [this](std::string_view logged) {
    const Address address = parseAddress(logged).value_or(Address());
    std::string_view network = networkText(address, address.isV6 ? kKeptOfV6 : kKeptOfV4, scratch_);
    return takeUntil(network, '/');
  });
}

}  // namespace logmill
