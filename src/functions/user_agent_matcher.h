// Finds the first rule of a table that matches an agent.
#pragma once

#include <array>
#include <atomic>
#include <string_view>

#include "functions/user_agent_rules.h"

namespace re2 {
class RE2;
}

namespace logmill {

// Finds the first rule of a table that matches an agent. It is thread-safe, and made to be a `constinit` global: a rule
// is compiled when an agent first contains its literals, and is kept until the process ends.
class AgentMatcher {
 public:
  // No real agent is longer than this, so any further bytes are ignored.
  static constexpr std::size_t kLongestAgent = 1024;

  struct Match {
    const AgentRule* rule = nullptr;  // Null if no rule matches.
    std::string_view group;  // The rule's first capture group, as a view into the agent.
  };

  constexpr explicit AgentMatcher(const AgentRuleTable& table) : table_(table) {}

  // Groups are slow to find, so `group` is filled only if the rule's name needs it, or `alwaysGroup` is set.
  Match firstMatch(std::string_view agent, bool alwaysGroup = false);

 private:
  const re2::RE2& compiled(std::size_t rule);

  const AgentRuleTable& table_;
  std::array<std::atomic<const re2::RE2*>, kMostAgentRules> compiled_{};
};

}  // namespace logmill
