#include "input/json_wrappers.h"

#include <algorithm>
#include <array>

#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {
namespace {

// APIs add these members to page through a long result, so any wrapper may have them.
constexpr std::string_view kPagingNames = "nextToken NextToken nextLink nextPageToken @odata.nextLink @odata.context";

std::string_view skipBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

struct Member {
  std::string_view name;
  std::string_view value;  // The text from the start of the value to the end of the input.
};

// Returns the first `most` members of the object that `text` starts with. The text may end inside the object.
std::vector<Member> membersOf(std::string_view text, std::size_t most = SIZE_MAX) {
  std::vector<Member> members;
  text = skipBlanks(text);
  if (!consume(text, "{")) return members;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size() && members.size() < most; ++at) {
    const char c = text[at];
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && depth-- == 0) break;
    if (c != '"') continue;
    const std::size_t start = ++at;
    while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
    std::string_view after = at < text.size() ? skipBlanks(text.substr(at + 1)) : "";
    if (depth == 0 && consume(after, ":")) members.push_back({text.substr(start, at - start), skipBlanks(after)});
  }
  return members;
}

// If `value` is an array of objects or an empty array, returns its text from the first item on.
std::optional<std::string_view> itemsOf(std::string_view value) {
  if (!consume(value, "[")) return std::nullopt;
  value = skipBlanks(value);
  return value.empty() || value[0] == '{' || value[0] == ']' ? std::optional(value) : std::nullopt;
}

bool fits(const JsonWrapper& wrapper, std::span<const Member> members) {
  const std::string_view array = wrapper.path.substr(0, wrapper.path.find(' '));
  const auto isArray = [array](const Member& member) { return member.name == array && itemsOf(member.value); };
  const auto isAllowed = [&](const Member& member) {
    return isArray(member) || isListed(member.name, wrapper.others) || isListed(member.name, kPagingNames);
  };
  const auto isDistinctive = [&](const Member& member) {
    return array.empty() ? member.name.starts_with("digest") : isArray(member);
  };
  return std::ranges::all_of(members, isAllowed) && std::ranges::any_of(members, isDistinctive);
}

bool holdsLogRecords(std::string_view value) {
  const auto isOfLog = [](const Member& member) {
    const std::string name = lowerCase(member.name);
    return name.ends_with("time") || name.ends_with("timestamp") || isListed(name, "ts level severity message msg");
  };
  return std::ranges::any_of(membersOf(itemsOf(value).value_or("")), isOfLog);
}

}  // namespace

std::span<const JsonWrapper> jsonWrappers() {
  static constexpr auto kWrappers = std::to_array<JsonWrapper>({
      // CloudTrail, and the digests that it stores beside its logs
      {"Records", "", R"({"Records":[{"eventName":"Get"},{"eventName":"Put"}]})"},
      {"",
       "awsAccountId digestStartTime digestEndTime digestS3Bucket digestS3Object digestPublicKeyFingerprint "
       "digestSignatureAlgorithm newestEventTime oldestEventTime previousDigestS3Bucket previousDigestS3Object "
       "previousDigestHashValue previousDigestHashAlgorithm previousDigestSignature logFiles",
       R"({"awsAccountId":"1","digestStartTime":"2024-03-01T10:00:00Z","logFiles":[{"s3Object":"a.json.gz"}]})", 0},
      // CloudWatch Logs, as its API returns them and as a subscription delivers them
      {"events", "searchedLogStreams nextForwardToken nextBackwardToken",
       R"({"events":[{"message":"a"},{"message":"b"}],"searchedLogStreams":[{"logStreamName":"s"}]})"},
      {"logEvents", "messageType owner logGroup logStream subscriptionFilters policyLevel",
       R"({"messageType":"DATA_MESSAGE","subscriptionFilters":["all"],"logEvents":[{"message":"a"},{"message":"b"}]})"},
      // Azure's diagnostic logs, and its REST API
      {"records", "", R"({"records":[{"category":"a"},{"category":"b"}]})"},
      {"value", "", R"({"value":[{"category":"a"},{"category":"b"}],"nextLink":null})"},
      // OpenTelemetry's protocol
      {"resourceLogs scopeLogs logRecords", "",
       R"({"resourceLogs":[{"resource":{"attributes":[{"key":"k"}]},"scopeLogs":[{"scope":{},"logRecords":[{"body":{}}]},)"
       R"({"logRecords":[{"body":{}}],"schemaUrl":"]}"}]}]})"},
  });
  return kWrappers;
}

bool mayBeWrapper(std::string_view start) {
  const std::vector<Member> first = membersOf(start, 1);
  if (first.empty()) return false;
  return itemsOf(first[0].value) || isListed(first[0].name, kPagingNames) ||
         std::ranges::any_of(jsonWrappers(),
                             [&](const JsonWrapper& each) { return isListed(first[0].name, each.others); });
}

std::optional<std::vector<std::string>> pathOfWrapper(std::string_view start) {
  if (!mayBeWrapper(start)) return std::nullopt;
  std::vector<Member> members = membersOf(start.substr(0, kWrapperBytes));
  for (const JsonWrapper& wrapper : jsonWrappers()) {
    if (!fits(wrapper, members)) continue;
    const std::vector<std::string_view> path =
        wrapper.path.empty() ? std::vector<std::string_view>() : split(wrapper.path, ' ');
    return std::vector<std::string>(path.begin(), path.end());
  }
  std::erase_if(members, [](const Member& member) { return isListed(member.name, kPagingNames); });
  if (members.size() != 1 || !holdsLogRecords(members[0].value)) return std::nullopt;
  return std::vector{std::string(members[0].name)};
}

}  // namespace logmill
