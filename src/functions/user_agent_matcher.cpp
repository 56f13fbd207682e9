#include "functions/user_agent_matcher.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "base/text/text.h"

namespace logmill {
namespace {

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

}  // namespace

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

}  // namespace logmill
