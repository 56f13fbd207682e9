// JSON lines, and the web servers that write them.
#include "format/derived.h"
#include "format/json.h"
#include "format/vocabulary.h"

namespace logmill {
namespace {

// A line that is cut short still shows what the file is.
bool isJsonLine(std::string_view line) {
  line = trim(line);
  return consume(line, "{") && (trim(line).starts_with('"') || trim(line) == "}");
}

bool isCaddyLine(std::string_view line) {
  return isJsonLine(line) && contains(line, "\"request\"") && contains(line, "\"size\"") &&
         (contains(line, "\"http.log.access") || contains(line, "\"handled request\"") ||
          (contains(line, "\"remote_ip\"") && contains(line, "\"uri\"")));
}

bool isTraefikLine(std::string_view line) { return isJsonLine(line) && contains(line, "\"DownstreamStatus\""); }

// A server's fields are there whether or not the sample happens to show them.
void addFieldsOf(std::span<const Alias> aliases, Layout& layout) {
  for (const Alias& alias : aliases) {
    const std::string name(alias.field);
    if (!layout.findLogged(name)) layout.fields.push_back({.name = name, .native = name});
  }
  addWebVocabulary(layout, aliases);
}

Reading openJsonLines(const Sample& sample, const FormatOptions& /*options*/) {
  auto layout = std::make_shared<JsonLayout>("jsonl", sample);
  addVocabularyIfNginx(*layout);
  return {layout};
}

Reading openCaddy(const Sample& sample, const FormatOptions& /*options*/) {
  auto layout = std::make_shared<JsonLayout>("caddy", sample, "size");
  const auto native = [](const char* name) { return Field{name, name}; };
  std::erase_if(layout->fields, [](const Field& field) { return field.name == "request"; });
  layout->fields.push_back(
      derive("client", firstPresent(), {native("request.client_ip"), native("request.remote_ip")}));
  layout->fields.push_back(
      derive("request", joinWithSpaces(), {native("request.method"), native("request.uri"), native("request.proto")}));
  addFieldsOf({{{"ip", "client"},
                {"user", "user_id"},
                {"time", "ts"},
                {"method", "request.method"},
                {"url", "request.uri"},
                {"protocol", "request.proto"},
                {"status", "status"},
                {"bytes", "size"},
                {"referer", "request.headers.Referer.0"},
                {"ua", "request.headers.User-Agent.0"},
                {"host", "request.host"},
                {"duration", "duration", 0}}},
              *layout);
  return {layout};
}

Reading openTraefik(const Sample& sample, const FormatOptions& /*options*/) {
  auto layout = std::make_shared<JsonLayout>("traefik", sample, "DownstreamStatus");
  addFieldsOf({{{"ip", "ClientHost"},
                {"user", "ClientUsername"},
                {"time", "StartUTC"},
                {"method", "RequestMethod"},
                {"url", "RequestPath"},
                {"protocol", "RequestProtocol"},
                {"status", "DownstreamStatus"},
                {"bytes", "DownstreamContentSize"},
                {"referer", "request_Referer"},
                {"ua", "request_User-Agent"},
                {"host", "RequestHost"},
                {"duration", "Duration", -9}}},
              *layout);
  return {layout};
}

}  // namespace

const Format kJsonLinesFormat{countLines<isJsonLine>, openJsonLines};
const Format kCaddyFormat{countLines<isCaddyLine>, openCaddy};
const Format kTraefikFormat{countLines<isTraefikLine>, openTraefik};

}  // namespace logmill
