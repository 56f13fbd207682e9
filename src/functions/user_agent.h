// Classifies a User-Agent string by the rules of uap-core, and by heuristics for the bots that those rules miss.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace logmill {

enum class AgentTrait : std::uint8_t { kBot, kBrowser, kOs };

// Returns the name of the bot, browser or operating system, or an empty string if there is none. It is thread-safe.
std::string agentTrait(AgentTrait trait, std::string_view agent);

}  // namespace logmill
