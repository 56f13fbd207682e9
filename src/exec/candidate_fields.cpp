// Chooses the fields that `explain` tries: each field of a file that could be a cause of the condition. That excludes
// times, sizes and durations, and any part or alias of a field that the condition reads. Each title is spelt so that it
// can be typed in a query.
#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "exec/record_binder.h"
#include "format/envelope/envelope.h"
#include "format/field.h"
#include "format/parser.h"
#include "functions/catalog.h"
#include "plan/expression.h"
#include "value/column.h"

namespace logmill {
namespace {

constexpr std::size_t kMostCandidates = 256;

// These fields either repeat what other fields say, or are measurements, which tell what happened and not why.
constexpr auto kSkippedFields =
    std::to_array<std::string_view>({"time", "request", "url", "query", "xff", "bytes", "duration", "message"});

std::string sourceKeyOf(const Field& field) {
  return !field.function && field.slot.kind == Slot::Kind::kNamed ? lowerCase(field.slot.name) : identityOf(field);
}

bool isMadeFrom(const Field& field, const Field& source) {
  const auto isOtherName = [&](const std::string& name) { return lowerCase(name) == sourceKeyOf(source); };
  return (!field.isNeverLogged() && sourceKeyOf(field) == sourceKeyOf(source)) ||
         std::ranges::any_of(field.slot.otherNames, isOtherName) ||
         std::ranges::any_of(field.sources, [&](const Field& each) { return isMadeFrom(each, source); });
}

std::vector<std::string> namesIn(const Expression& expression) {
  std::vector<std::string> names;
  expression.forEach([&](const Expression& part) {
    if (part.kind == Expression::Kind::kField || part.kind == Expression::Kind::kArrayItem || part.definition)
      names.push_back(lowerCase(part.name));
  });
  return names;
}

std::string typedName(const std::string& name) {
  const auto isPlain = [](char c) { return isAlphanumeric(c) || !isAscii(c) || isAmong(c, "_.@-"); };
  const bool needsNoQuotes =
      std::ranges::all_of(name, isPlain) && !isDigit(name.front()) && name.front() != '-' && name.back() != '-';
  if (needsNoQuotes) return name;
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? "\\" : "").push_back(c);
  return quoted + "`";
}

class CandidateChooser {
 public:
  CandidateChooser(const Schema& schema, const ScanOptions& scan, const Expression& condition)
      : schema_(schema), scan_(scan), read_(namesIn(condition)) {
    condition.forEach([&](const Expression& part) {
      splitsByTime_ |=
          part.staticType.isTime() || (scan.timeField && part.canonical == scan.timeField->canonical) ||
          (part.kind == Expression::Kind::kField && sameName(part.name, schema.timeField().value_or(Field()).name));
    });
  }

  std::vector<Key> choose() {
    const std::vector<std::string> own = schema_.fieldNames();
    std::set<std::string_view> parents;
    for (const std::string_view name : own) {
      for (std::size_t dot = 0; (dot = name.find('.', dot)) != kNotFound; ++dot) parents.insert(name.substr(0, dot));
    }
    for (const std::string& name : own) {
      if (keys_.size() < kMostCandidates && !parents.contains(name) && mayBeCause(name)) addOwn(name);
    }
    for (const std::string& name : scan_.definitions.names()) add(name);
    for (const Field& field : scan_.extract ? scan_.extract->fields() : Fields()) add(field.name);
    const bool hasMessage =
        schema_.logs("message") &&
        (!schema_.isWeb() && schema_.find("message").value_or(Field()).presence != Field::Presence::kUnverified);
    if (hasMessage || schema_.isUnstructured()) add(schema_.logs("pattern") ? "_pattern" : "pattern");
    for (const std::string name : {"country", "org"}) {
      if (scan_.hasGeoIpField(name, schema_)) add(name);
    }
    // A rotated file covers one range of time, so its name would only restate a condition on the time.
    if (!splitsByTime_) add("_file");
    return std::move(keys_);
  }

 private:
  // A field is not tried if a common field, such as `level`, is made from it, since that one is tried.
  [[nodiscard]] bool mayBeCause(const std::string& name) const {
    const Field field = schema_.find(name).value_or(Field());
    if (field.secondsExponent || (field.slot.kind == Slot::Kind::kEnvelope && field.slot.number == Wrapped::kContent))
      return false;
    if (const std::optional<Field> time = schema_.timeField(); time && isMadeFrom(*time, field)) return false;
    // Without a proxy's X-Forwarded-For list, `client_ip` is the same as `ip`.
    if (field.isWeb && name == "client_ip" && field.function)
      return schema_.find("xff").value_or(Field()).presence == Field::Presence::kAlways;
    if (field.isWeb || sameName(name, "level")) return true;
    return std::ranges::none_of(schema_.fields(), [&](const Field& other) {
      const bool isCommon = other.isWeb || other.name == "level" || other.name == "message";
      return isCommon && other.name != name && isMadeFrom(other, field);
    });
  }

  [[nodiscard]] bool isRelated(const std::string& name, const std::string& read) const {
    const auto isPartOf = [](const std::string& part, const std::string& whole) {
      return givesField(whole, part) || (part == "pattern" && (whole == "message" || whole == "_line")) ||
             (whole == "request" && (part == "method" || part == "protocol" || givesField("url", part)));
    };
    // A proxy logs its upstream's status beside its own.
    if (isPartOf(name, read) || isPartOf(read, name) || (contains(name, "status") && contains(read, "status")))
      return true;
    const std::optional<Field> one = schema_.find(name == "pattern" ? "message" : name);
    const std::optional<Field> other = schema_.find(read == "pattern" ? "message" : read);
    return one && other && (isMadeFrom(*one, *other) || isMadeFrom(*other, *one));
  }

  // With `--each items`, the file's field items.0.sku shows that items have a `sku`, so items.sku is tried instead.
  void addOwn(const std::string& name) {
    const Expression item = scan_.definitions.find(name).value_or(Expression());
    if (item.kind != Expression::Kind::kArrayItem) return add(name);
    if (!item.member.starts_with("0.")) return;
    const std::string array = name.substr(0, name.size() - item.member.size() - 1);
    tried_.insert(lowerCase(array));
    add(array + item.member.substr(1));
  }

  void add(const std::string& name) {
    const auto isIt = [&](std::string_view other) { return sameName(name, other); };
    if (std::ranges::any_of(kSkippedFields, isIt) || !tried_.insert(lowerCase(name)).second) return;
    Expression field = scan_.definitions.find(name).value_or(Expression::ofOptionalField(name));
    field.isOptional = true;
    const Unit unit = field.staticType.unit;
    if ((unit != Unit::kNone && !isFromName(unit)) || field.staticType.isTime() || field.has(Expression::Kind::kOver))
      return;
    for (const std::string& source : name == "_pattern" ? std::vector<std::string>{"pattern"} : namesIn(field)) {
      if (std::ranges::any_of(read_, [&](const std::string& read) { return isRelated(source, read); })) return;
    }
    addKey(field, typedName(name));
    if (isIt("referer")) addKey(callOf(Function::kHost, {field}), concat("host(", name, ")"));
    if (isIt("ip") || isIt("client_ip"))
      addKey(callOf(Function::kNet, {field}, {.numbers = {24, 64}}), concat("net(", name, ",24,64)"));
  }

  void addKey(const Expression& expression, const std::string& title) { keys_.push_back({expression, {title, title}}); }

  const Schema& schema_;
  const ScanOptions& scan_;
  std::vector<std::string> read_;
  bool splitsByTime_ = false;
  std::set<std::string> tried_;
  std::vector<Key> keys_;
};

}  // namespace

std::vector<Key> RecordBinder::candidateFields(const Expression& condition) const {
  return CandidateChooser(schema_, options_, condition).choose();
}

}  // namespace logmill
