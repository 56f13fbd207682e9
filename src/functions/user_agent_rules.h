// uap-core's rules as constant tables, which scripts/generate_agent_rules.py writes at build time.
//
// Each rule has up to eight clauses. A clause is a set of literals, one of which is in every agent that the rule
// matches. So one scan of an agent for all the literals leaves only a few rules to try.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace logmill {

inline constexpr std::size_t kMostAgentRules = 2048;
inline constexpr std::size_t kShortestAgentLiteral = 3;

struct AgentRule {
  std::string_view pattern;
  std::string_view name;  // "$1" stands for the pattern's first group.
  bool ignoreCase;
};

struct AgentLiteral {
  std::string_view text;  // In lower case.
  std::uint16_t firstUse;
  std::uint16_t useCount;
};

struct AgentLiteralUse {
  std::uint16_t rule;
  std::uint8_t clauseBit;
};

struct AgentRuleTable {
  std::span<const AgentRule> rules;       // The first rule that matches wins.
  std::span<const std::uint8_t> clauses;  // For each rule, a bit for each of its clauses.
  std::span<const AgentLiteral> literals;
  std::span<const AgentLiteralUse> uses;
  std::span<const std::uint16_t> bucketStarts;  // Indexes into `literals`, with one more for the end.
};

// Hashes the first three bytes of the text.
constexpr std::size_t agentLiteralBucket(std::string_view text) {
  const auto byte = [text](std::size_t at) { return std::uint32_t{static_cast<unsigned char>(text[at])}; };
  return (byte(0) | byte(1) << 8 | byte(2) << 16) * 0x9E3779B1U >> 20;
}

extern const AgentRuleTable kBrowserTable;
extern const AgentRuleTable kOsTable;
extern const AgentRuleTable kDeviceTable;
extern const AgentRuleTable kSpiderTable;  // The device rules that name a Spider.

}  // namespace logmill
