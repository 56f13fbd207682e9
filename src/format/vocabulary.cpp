#include "format/vocabulary.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <string>
#include <utility>

#include "base/text/text.h"
#include "format/field.h"

namespace logmill {
namespace {

// `stem` and `args` are the two parts of a URL. They serve only to derive `url`, and do not become fields.
bool isWord(std::string_view name) {
  return name == "stem" || name == "args" || std::ranges::count(kWebWords, name) > 0;
}

class Vocabulary {
 public:
  Vocabulary(Fields& fields, std::span<const Alias> aliases) : fields_(fields) {
    for (const Alias& alias : aliases) take(alias);
    for (const std::string_view word : kWebWords) {
      const auto givesIt = [word](const Alias& alias) {
        return split(alias.fields, ' ').front() == word && alias.word != word;
      };
      if (std::ranges::none_of(aliases, givesIt)) take({word, word});
    }
    deriveFromEachOther();
  }

  [[nodiscard]] Fields wordsFor(const Schema& schema) const {
    Fields result;
    for (const std::string_view word : kWebWords) {
      const std::string name(word);
      Field field = has(word) ? words_.at(word) : Field{.name = name, .presence = Field::Presence::kIfLogged};
      if (!has(word) && schema.traits().isOpen && !schema.fileFormat().isTable() && !schema.logs(word)) {
        field = schema.find(word).value();
      }
      if (word == "duration" && !has(word) && schema.traits().hasPairs) {
        field = inSeconds(name, pairField(name), 0);
        field.presence = Field::Presence::kIfLogged;
      }
      if (word == "host" && field.presence != Field::Presence::kAlways && has("url")) field = orOfAbsoluteUrl(field);
      if (word == "client_ip" && !has(word)) field = clientAmong(result);
      field.name = name;
      field.isWeb = true;
      field.isSize = word == "bytes";
      field.isTime = word == "time";
      if (word == "duration" && !has(word)) field.secondsExponent = 0;
      result.push_back(std::move(field));
    }
    return result;
  }

 private:
  [[nodiscard]] bool has(std::string_view word) const { return words_.contains(word); }

  void take(const Alias& alias) {
    Fields sources;
    for (const std::string_view name : split(alias.fields, ' ')) {
      const Field* const source = fieldNamed(fields_, name);
      if (source == nullptr) return;
      sources.push_back(*source);
    }
    const std::string name(alias.word);
    const bool isOneField = sources.size() == 1 && !alias.through;
    Field field = isOneField ? sources.front()
                             : derive(name, alias.through.value_or(Function::kFirstPresent), std::move(sources));
    if (alias.secondsExponent) field.secondsExponent = alias.secondsExponent;
    // Two times may both be logged and still give no duration.
    if (alias.through == Function::kSecondsBetween) {
      field.presence = Field::Presence::kIfLogged;
      field.isHeldByValue = true;
    }
    if (isOneField || !isWord(name)) setField(fields_, field);
    if (!isWord(name) || has(alias.word)) return;
    if (alias.secondsExponent && !alias.through) field = inSeconds(name, field, *alias.secondsExponent);
    words_[alias.word] = alias.isNormalized ? field : normalized(alias, field);
  }

  // A field that already has the word's name is assumed to be in the word's form. A status is always converted, because
  // any status field may hold a value that means "no response".
  static Field normalized(const Alias& alias, const Field& field) {
    if (alias.word == "status") return derive("status", Function::kStatus, {field});
    if (alias.fields == alias.word || alias.through) return field;
    if (alias.word == "ip") return derive("ip", Function::kFirstOfList, {field});
    return alias.word == "host" ? derive("host", Function::kWithoutPort, {field}) : field;
  }

  [[nodiscard]] Field orOfAbsoluteUrl(const Field& host) const {
    Field field = filledIn(host, derive("host", Function::kAbsoluteHost, {words_.at("url")}));
    field.presence = host.presence;
    field.isHeldByValue = true;
    return field;
  }

  static Field clientAmong(const Fields& words) {
    const Field* const list = fieldNamed(words, "xff");
    const Field* const ip = fieldNamed(words, "ip");
    if (list == nullptr || ip == nullptr) return {};
    return filledIn(derive("client_ip", Function::kFirstAddress, {*list}), *ip);
  }

  // Derives a word that is still missing. The first word in `from` is required, and the others are optional.
  void add(std::string_view word, Function function, std::initializer_list<std::string_view> from) {
    if (has(word) || !has(*from.begin())) return;
    Fields sources;
    for (const std::string_view source : from) {
      if (has(source)) sources.push_back(words_.at(source));
    }
    words_[word] = derive(std::string(word), function, std::move(sources));
  }

  void deriveFromEachOther() {
    using enum Function;
    add("method", kMethod, {"request"});
    add("url", kUrl, {"request"});
    add("protocol", kProtocol, {"request"});
    add("url", has("args") ? kJoinStemAndArgs : kFirstPresent, {"stem", "args"});
    add("url", kFirstPresent, {"path"});
    add("path", kPath, {"url"});
    add("query", kQuery, {"url"});
    if (has("url")) add("request", kJoinWithSpaces, {"method", "url", "protocol"});
  }

  Fields& fields_;
  std::map<std::string_view, Field> words_;
};

}  // namespace

std::span<const Alias> nginxAliases() {
  static constexpr auto kAliases = std::to_array<Alias>({
      {"ip", "remote_addr"},
      {"ip", "http_x_real_ip"},
      {"ip", "http_x_forwarded_for"},
      {"ip", "proxy_add_x_forwarded_for"},
      {"ip", "proxy_protocol_addr"},
      {"ip", "realip_remote_addr"},
      {"ip", "realip_remote_host"},
      {"xff", "http_x_forwarded_for"},
      {"xff", "proxy_add_x_forwarded_for"},
      {"xff", "x_forwarded_for"},
      {"user", "remote_user"},
      {"time", "time_iso8601"},
      {"time", "time_local"},
      {"time", "time"},
      {"time", "timestamp"},
      {"time", "@timestamp"},
      {"time", "msec"},
      {"time", "ts"},
      {"method", "request_method"},
      {"url", "request_uri"},
      {"stem", "uri"},
      {"args", "args"},
      {"args", "query_string"},
      {"protocol", "server_protocol"},
      {"bytes", "body_bytes_sent"},
      {"bytes", "bytes_sent"},
      {"referer", "http_referer"},
      {"referer", "http_referrer"},
      {"ua", "http_user_agent"},
      {"ua", "user_agent"},
      {"host", "host"},
      {"host", "http_host"},
      {"host", "server_name"},
      {"duration", "request_time_us", -6},
      {"duration", "request_time_ms", -3},
      {"duration", "request_time", 0},
  });
  return kAliases;
}

Schema withWebVocabulary(const Schema& schema, std::span<const Alias> aliases) {
  Fields fields = schema.fields();
  for (Field& field : fields) {
    const bool isOfNginx =
        field.name.starts_with("upstream_") && field.name.ends_with("_time") && field.name != "upstream_service_time";
    if (isOfNginx || field.name.ends_with("_processing_time")) field = inSeconds(field.name, field, 0);
  }
  const Fields words = Vocabulary(fields, aliases).wordsFor(schema);
  fields.insert(fields.begin(), words.begin(), words.end());
  return {schema.fileFormat(), std::move(fields), schema.traits()};
}

Schema withVocabularyIfNginx(Schema schema) {
  constexpr std::array kNginxNames = {"remote_addr", "request_uri", "request_method", "body_bytes_sent", "time_local"};
  const auto isThere = [&](const char* name) { return schema.listed(name) != nullptr; };
  return std::ranges::any_of(kNginxNames, isThere) ? withWebVocabulary(schema, nginxAliases()) : std::move(schema);
}

}  // namespace logmill
