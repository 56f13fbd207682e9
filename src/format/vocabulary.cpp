#include "format/vocabulary.h"

#include <map>

#include "base/text.h"
#include "format/derived.h"
#include "format/url.h"

namespace logmill {
namespace {

constexpr auto kWords =
    std::to_array<std::string_view>({"ip", "user", "time", "request", "method", "url", "path", "query", "protocol",
                                     "status", "bytes", "referer", "ua", "host", "duration"});

std::string_view methodOf(std::string_view request) { return splitRequest(request).method; }
std::string_view urlOf(std::string_view request) { return splitRequest(request).url; }
std::string_view protocolOf(std::string_view request) { return splitRequest(request).protocol; }
std::string_view firstOfList(std::string_view list) { return list.substr(0, list.find(',')); }

Transform joinStemAndArgs() {
  return [](std::span<const Column* const> sources, Rows rows, Column& out, Arena& scratch) {
    for (const Row row : rows) {
      const std::string_view stem = (*sources[0])[row];
      std::string_view args = (*sources[1])[row];
      consume(args, "?");
      out[row] = isMissing(args) || contains(stem, "?") ? stem : scratch.copy(concat(stem, "?", args));
    }
  };
}

class Vocabulary {
 public:
  Vocabulary(Layout& layout, std::span<const Alias> aliases) : layout_(layout) {
    for (const Alias& alias : aliases) take(alias);
    for (const std::string_view word : kWords) {
      const auto givesIt = [word](const Alias& alias) { return alias.field == word && alias.word != word; };
      if (std::none_of(aliases.begin(), aliases.end(), givesIt)) take({word, word});
    }
    deriveFromEachOther();
    tidy("ip", eachPart<firstOfList>());
    tidy("host", eachPart<withoutPort>());
  }

  [[nodiscard]] std::vector<Field> fields() const {
    std::vector<Field> result;
    for (const std::string_view word : kWords) {
      const std::string name(word);
      Field field = has(word) ? words_.at(word) : Field{.name = name, .presence = Field::Presence::kIfLogged};
      if (!has(word) && layout_.isOpen && layout_.columns == 0 && !layout_.findLogged(word)) {
        field = layout_.find(word).value();
      }
      field.name = name;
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
    const auto source = std::find_if(layout_.fields.begin(), layout_.fields.end(),
                                     [&](const Field& field) { return sameName(field.name, alias.field); });
    if (source == layout_.fields.end()) return;
    if (alias.secondsExponent) source->secondsExponent = alias.secondsExponent;
    if (has(alias.word)) return;
    Field& field = words_[alias.word] = *source;
    if (alias.secondsExponent) {
      field = derive("duration", toSeconds(*alias.secondsExponent), {field});
      field.secondsExponent = 0;
    }
    if (alias.word == "status" && alias.field != "status")
      field = derive("status", eachPart<unlessUnanswered>(), {field});
    if (alias.field != alias.word) borrowed_.push_back(alias.word);
  }

  void add(std::string_view word, Transform transform, std::initializer_list<std::string_view> from) {
    std::vector<Field> sources;
    for (const std::string_view source : from) {
      if (has(source)) sources.push_back(words_.at(source));
    }
    if (has(word) || !has(*from.begin())) return;
    words_[word] = derive(std::string(word), std::move(transform), std::move(sources));
  }

  void deriveFromEachOther() {
    add("method", eachPart<methodOf>(), {"request"});
    add("url", eachPart<urlOf>(), {"request"});
    add("protocol", eachPart<protocolOf>(), {"request"});
    add("url", has("args") ? joinStemAndArgs() : firstPresent(), {"stem", "args"});
    add("url", firstPresent(), {"path"});
    add("path", eachPart<urlPath>(), {"url"});
    add("query", eachPart<urlQuery>(), {"url"});
    if (has("url")) add("request", joinWithSpaces(), {"method", "url", "protocol"});
  }

  // A field that already bears the word's name is taken to be in the word's form.
  void tidy(std::string_view word, Transform transform) {
    if (std::find(borrowed_.begin(), borrowed_.end(), word) == borrowed_.end()) return;
    words_[word] = derive(std::string(word), std::move(transform), {words_[word]});
  }

  Layout& layout_;
  std::map<std::string_view, Field> words_;
  std::vector<std::string_view> borrowed_;
};

}  // namespace

std::span<const Alias> nginxAliases() {
  static constexpr auto kAliases = std::to_array<Alias>({
      {"ip", "remote_addr"},
      {"ip", "http_x_real_ip"},
      {"ip", "http_x_forwarded_for"},
      {"ip", "proxy_add_x_forwarded_for"},
      {"ip", "proxy_protocol_addr"},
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
      {"host", "host"},
      {"host", "http_host"},
      {"host", "server_name"},
      {"duration", "request_time_us", -6},
      {"duration", "request_time_ms", -3},
      {"duration", "request_time", 0},
  });
  return kAliases;
}

void addWebVocabulary(Layout& layout, std::span<const Alias> aliases) {
  for (Field& field : layout.fields) {
    if (!field.name.starts_with("upstream_") || !field.name.ends_with("_time")) continue;
    field = derive(field.name, toSeconds(0), {field});
    field.secondsExponent = 0;
  }
  const std::vector<Field> words = Vocabulary(layout, aliases).fields();
  layout.fields.insert(layout.fields.begin(), words.begin(), words.end());
  layout.isWeb = true;
}

void addVocabularyIfNginx(Layout& layout) {
  const bool hasNginxName = std::any_of(layout.fields.begin(), layout.fields.end(), [](const Field& field) {
    constexpr std::array kTelling = {"remote_addr", "request_uri", "request_method", "body_bytes_sent", "time_local"};
    return std::any_of(kTelling.begin(), kTelling.end(), [&](const char* name) { return sameName(field.name, name); });
  });
  if (hasNginxName) addWebVocabulary(layout, nginxAliases());
}

std::string_view unlessUnanswered(std::string_view value) { return value == "-1" || value == "000" ? kMissing : value; }

Transform toSeconds(int exponent) {
  Int128 divisor = 1;
  for (int power = exponent; power < 0; ++power) divisor *= 10;
  return eachValue([divisor](std::string_view logged, Arena& scratch) {
    if (divisor == 1 && isDigit(logged[0]) && !contains(logged, " ")) return logged;
    std::optional<Decimal> sum;
    for (std::string_view rest = logged; !rest.empty();) {
      std::string_view item = takeUntil(rest, ' ');
      if (item.ends_with(',')) item.remove_suffix(1);
      if (isMissing(item) || item == ":" || item == "-1") continue;
      const std::optional<Decimal> value = parseNumber(item);
      Decimal total = 0;
      if (!value || __builtin_add_overflow(sum.value_or(0), *value, &total)) return logged;
      sum = total;
    }
    return sum ? scratch.copy(decimalText(divideRounding(*sum, divisor))) : kMissing;
  });
}

}  // namespace logmill
