// Classifies a User-Agent string by the rules of uap-core, and by heuristics for the bots that those rules miss.
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/text/text.h"
#include "functions/escapes.h"
#include "functions/url.h"
#include "functions/user_agent_rules.h"
#include "functions/web.h"

namespace logmill {
namespace {

// Finds the first rule of a table that matches an agent. It is thread-safe, and made to be a `constinit` global: a rule
// is compiled when an agent first contains its literals, and is kept until the process ends.
class AgentMatcher {
 public:
  // No real agent is longer than this, so any further bytes are ignored.
  static constexpr std::size_t kLongestAgent = 1024;

  struct Match {
    const AgentRule* rule = nullptr;  // Null if no rule matches.
    std::string_view group;           // The rule's first capture group, as a view into the agent.
  };

  constexpr explicit AgentMatcher(const AgentRuleTable& table) : table_(table) {}

  // Groups are slow to find, so `group` is filled only if the rule's name needs it, or `alwaysGroup` is set.
  Match firstMatch(std::string_view agent, bool alwaysGroup = false);

 private:
  const RE2& compiled(std::size_t rule);

  const AgentRuleTable& table_;
  std::array<std::atomic<const RE2*>, kMostAgentRules> compiled_{};
};

using ClauseBits = std::array<std::uint8_t, kMostAgentRules>;

// Sets, for each rule, a bit for each clause that has none of its literals in `agent`.
void findUnmetClauses(const AgentRuleTable& table, std::string_view agent, ClauseBits& unmet) {
  std::copy(table.clauses.begin(), table.clauses.end(), unmet.begin());
  std::array<char, AgentMatcher::kLongestAgent> lower;  // NOLINT(*-member-init): filled as far as it is read
  std::transform(agent.begin(), agent.end(), lower.begin(), [](char c) { return lowerAscii(c); });

  for (std::string_view rest(lower.data(), agent.size()); rest.size() >= kShortestAgentLiteral; rest.remove_prefix(1)) {
    const std::size_t bucket = agentLiteralBucket(rest);
    for (std::size_t at = table.bucketStarts[bucket]; at < table.bucketStarts[bucket + 1]; ++at) {
      const AgentLiteral& literal = table.literals[at];
      const std::size_t last = literal.text.size() - 1;
      if (last >= rest.size() || rest[last] != literal.text[last] || !rest.starts_with(literal.text)) continue;
      for (const AgentLiteralUse use : table.uses.subspan(literal.firstUse, literal.useCount)) {
        unmet[use.rule] &= static_cast<std::uint8_t>(~use.clauseBit);
      }
    }
  }
}

AgentMatcher::Match AgentMatcher::firstMatch(std::string_view agent, bool alwaysGroup) {
  agent = agent.substr(0, kLongestAgent);
  ClauseBits unmet;
  findUnmetClauses(table_, agent, unmet);

  for (std::size_t index = 0; index < table_.rules.size(); ++index) {
    if (unmet[index] != 0) continue;
    const AgentRule& rule = table_.rules[index];
    const RE2& regex = compiled(index);
    const bool wantGroup = (alwaysGroup || contains(rule.name, "$1")) && regex.NumberOfCapturingGroups() > 0;
    std::array<re2::StringPiece, 2> groups;
    if (regex.Match({agent.data(), agent.size()}, 0, agent.size(), RE2::UNANCHORED, groups.data(), wantGroup ? 2 : 0)) {
      return {&rule, {groups[1].data(), groups[1].size()}};
    }
  }
  return {};
}

const RE2& AgentMatcher::compiled(std::size_t rule) {
  const RE2* known = compiled_[rule].load(std::memory_order_acquire);
  if (known != nullptr) return *known;

  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1);  // Any bytes match, and the programs are far smaller.
  options.set_case_sensitive(!table_.rules[rule].ignoreCase);
  options.set_log_errors(false);
  auto fresh = std::make_unique<const RE2>(std::string(table_.rules[rule].pattern), options);
  return compiled_[rule].compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

// A regular expression that ignores case, and accepts any bytes as input.
class AgentPattern {
 public:
  explicit AgentPattern(const char* pattern) : regex_(concat("(?i)", pattern), RE2::Latin1) {}

  [[nodiscard]] bool isIn(std::string_view agent) const {
    return RE2::PartialMatch({agent.data(), agent.size()}, regex_);
  }

  [[nodiscard]] std::string_view firstIn(std::string_view agent) const {
    re2::StringPiece match;
    regex_.Match({agent.data(), agent.size()}, 0, agent.size(), RE2::UNANCHORED, &match, 1);
    return {match.data(), match.size()};
  }

 private:
  RE2 regex_;
};

bool isPhoneAgent(std::string_view agent) {
  static const AgentPattern kPhones(
      R"(Android|iPhone|iPad|\biOS\b|Dalvik|CFNetwork|Symbian|BlackBerry|Windows (?:CE|Phone)|MIDP|CLDC|\bWAP|\bUP[./]|)"
      R"(Obigo|NetFront|BREW|DoCoMo|Teleca|Polaris|Palm)");
  return kPhones.isIn(agent);
}

// Returns the byte after "compatible;", unless the agent names an old browser. No other browser makes that claim.
std::string_view claimOfCompatibility(std::string_view agent) {
  constexpr std::string_view kClaim = "compatible;";
  static const AgentPattern kOldBrowsers(
      "MSIE|Konqueror|Opera|Mosaic|iCab|OmniWeb|MIDP|BREW|Teleca|Polaris|NetFront|Symbian|Palm");
  const std::size_t at = agent.find(kClaim);
  return at == kNotFound || kOldBrowsers.isIn(agent) ? "" : trim(agent.substr(at + kClaim.size())).substr(0, 1);
}

// Returns a view into a part of the agent that a person's browser would not have: a claim to be compatible, a word for
// what programs do, or an address of the program's owner. The view is empty if there is no such part.
std::string_view signOfProgram(std::string_view agent) {
  // The pattern for `bot` excludes Cubot, which is a brand of phones.
  static const AgentPattern kJobs(
      R"((?:[^u]|[^c]u)bot\b|crawl|spider|scrap(?:er|y|ing)|index(?:er|ing)|archiver|fetch|preview|screenshot|thumbnail|)"
      R"(render(?:er|tron)|scan(?:ner|\b)|probe|audit|inspect|survey|research|analy[sz]er|validator|verif(?:y|ier|ication)|)"
      R"(monitor|uptime|health.?check|check(?:er|\b)|watcher|synthetic|feed|\brss|rss\b|webhook|)"
      R"(headless|phantomjs|selenium|webdriver|puppeteer|playwright|lighthouse|)"
      R"(^http[^:s]|libwww-perl|libcurl|python|powershell|ruby/|perl/|https?://|www\.)");
  // A phone's agent may have its carrier's domain, or its app's.
  static const AgentPattern kDomains(
      R"([a-z0-9]@[a-z0-9-]+\.[a-z]|[a-z0-9]{2}\.(?:com|org|net|io|ai|info|de|fr|ru|uk)(?:[^a-z0-9._-]|$))");
  if (const std::string_view claim = claimOfCompatibility(agent); !claim.empty()) return claim;
  if (const std::string_view job = kJobs.firstIn(agent); !job.empty()) return job.substr(job.size() / 2, 1);
  const std::string_view domain = kDomains.firstIn(agent);
  return domain.empty() || isPhoneAgent(agent) ? "" : domain;
}

// Returns whether the agent starts as browsers do, or has a word that only phones and their apps use.
bool looksLikeBrowserOrPhone(std::string_view agent) {
  static const AgentPattern kBrowsers(
      R"(^Mozilla.*(?:Gecko|WebKit|MSIE|Trident|Windows|Macintosh|X11|Linux|WinNT|Win\d\d|PlayStation|Nintendo)|)"
      R"(^Mozilla/[0-4]\.\d+(?: |Gold)|^(?:Opera|Lynx|E?Links|w3m|Dillo|NetSurf|Midori|Konqueror|Safari)\b|Mosaic|Browser/\d)");
  return kBrowsers.isIn(agent) || isPhoneAgent(agent);
}

constinit AgentMatcher browsers(kBrowserTable);
constinit AgentMatcher systems(kOsTable);
constinit AgentMatcher devices(kDeviceTable);
constinit AgentMatcher spiders(kSpiderTable);

std::string family(AgentMatcher& matcher, std::string_view agent) {
  const AgentMatcher::Match match = matcher.firstMatch(agent);
  if (match.rule == nullptr || match.rule->name == "Other") return {};
  std::string name(match.rule->name);
  if (const std::size_t at = name.find("$1"); at != kNotFound) name.replace(at, 2, match.group);
  return std::string(trim(name));
}

// The few Spider rules reject most agents quickly. The rest are tried against every device rule, because an earlier
// rule may claim them: a phone made by Cubot is not a bot.
bool isSpider(std::string_view agent) {
  if (spiders.firstMatch(agent).rule == nullptr) return false;
  const AgentRule* device = devices.firstMatch(agent).rule;
  return device != nullptr && device->name == "Spider";
}

// Returns whether the name is a common browser's. Many bots pose as one, so that name would not tell them apart.
bool isCommonBrowser(std::string_view name) {
  return isListed(takeUntil(name, ' '), "Android Chrome Edge Firefox IE Mobile Opera Safari");
}

// Returns the whole word around `part`, which is a view into the agent.
std::string_view wordAround(std::string_view part, std::string_view agent) {
  if (part.empty()) return {};
  const auto inWord = [](char c) { return isAlphanumeric(c) || c == '-' || c == '_'; };
  const char* begin = part.data();
  const char* end = endOf(part) - 1;
  while (begin > agent.data() && inWord(begin[-1])) --begin;
  while (end < endOf(agent) && inWord(*end)) ++end;
  return between(begin, end);
}

// Returns true if the agent does not look like a browser's or a phone's, and names no model of a device.
bool isUnlikeAnyBrowser(std::string_view agent) {
  return !looksLikeBrowserOrPhone(agent) && devices.firstMatch(agent).rule == nullptr;
}

// A program that poses as a browser is named by the word at `sign`, and any other by its first product token.
std::string_view nameOfProgram(std::string_view agent, std::string_view sign) {
  if (sign.empty() || !agent.starts_with("Mozilla"))
    return trim(agent.substr(0, agent.find_first_of("/(;+:0123456789", 3)));
  const std::size_t start = agent.find_last_of(" (;+@", static_cast<std::size_t>(sign.data() - agent.data())) + 1;
  const std::string_view word = agent.substr(start, agent.find_first_of(" );,", start) - start);
  return contains(word, "://") ? urlHost(word) : word.substr(0, word.find('/'));
}

std::string botName(std::string_view agent) {
  const bool isKnown = isSpider(agent);
  const std::string_view sign = isKnown ? spiders.firstMatch(agent, /*alwaysGroup=*/true).group : signOfProgram(agent);
  if (!isKnown && sign.empty() && !isUnlikeAnyBrowser(agent)) return {};
  std::string name = family(browsers, agent);
  if (name.empty() || isCommonBrowser(name)) name = isKnown ? wordAround(sign, agent) : nameOfProgram(agent, sign);
  return isMissing(name) || equalIgnoringCase(name, "false") ? "Spider" : name;
}

std::string agentTrait(AgentTrait trait, std::string_view agent) {
  agent = agent.substr(0, AgentMatcher::kLongestAgent);
  if (trait == AgentTrait::kBot) return botName(agent);
  return family(trait == AgentTrait::kBrowser ? browsers : systems, agent);
}

// IIS logs a space as +. CloudFront percent-encodes spaces and much else, and does so twice in its older logs.
std::string decodedAgent(std::string_view logged) {
  std::string agent(logged);
  if (contains(agent, "%2520")) agent = urlDecoded(agent);
  if (contains(agent, "%20")) return urlDecoded(agent);
  std::replace(agent.begin(), agent.end(), '+', ' ');
  return agent;
}

}  // namespace

Transform loggedAgentTrait(AgentTrait trait) {
  static const std::array kCaches = {std::make_shared<MemoCache>(), std::make_shared<MemoCache>(),
                                     std::make_shared<MemoCache>()};
  const auto ofLogged = [trait](std::string_view logged) {
    return contains(logged, " ") ? agentTrait(trait, logged) : agentTrait(trait, decodedAgent(logged));
  };
  return eachTextCached(ofLogged, kCaches.at(static_cast<std::size_t>(trait)));
}

}  // namespace logmill
