#include "functions/user_agent.h"

#include <algorithm>
#include <array>

#include "base/text/text.h"
#include "functions/program_signs.h"
#include "functions/url.h"
#include "functions/user_agent_matcher.h"
#include "functions/user_agent_rules.h"

namespace logmill {
namespace {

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
bool isDisguise(std::string_view name) {
  constexpr std::array<std::string_view, 8> kBrowsers = {"Android", "Chrome", "Edge",  "Firefox",
                                                         "IE",      "Mobile", "Opera", "Safari"};
  return std::find(kBrowsers.begin(), kBrowsers.end(), takeUntil(name, ' ')) != kBrowsers.end();
}

// Returns the whole word around `part`, which is a view into the agent.
std::string_view wordAround(std::string_view part, std::string_view agent) {
  if (part.empty()) return {};
  const auto inWord = [](char c) { return isLetter(c) || isDigit(c) || c == '-' || c == '_'; };
  const char* begin = part.data();
  const char* end = endOf(part) - 1;
  while (begin > agent.data() && inWord(begin[-1])) --begin;
  while (end < endOf(agent) && inWord(*end)) ++end;
  return between(begin, end);
}

// Returns true if the agent does not look like a browser's or a phone's, and names no model of a device.
bool isNoBrowser(std::string_view agent) {
  return !isInStyleOfPerson(agent) && devices.firstMatch(agent).rule == nullptr;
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
  if (!isKnown && sign.empty() && !isNoBrowser(agent)) return {};
  std::string name = family(browsers, agent);
  if (name.empty() || isDisguise(name)) name = isKnown ? wordAround(sign, agent) : nameOfProgram(agent, sign);
  return isMissing(name) || equalIgnoringCase(name, "false") ? "Spider" : name;
}

}  // namespace

std::string agentTrait(AgentTrait trait, std::string_view agent) {
  agent = agent.substr(0, AgentMatcher::kLongestAgent);
  if (trait == AgentTrait::kBot) return botName(agent);
  return family(trait == AgentTrait::kBrowser ? browsers : systems, agent);
}

}  // namespace logmill
