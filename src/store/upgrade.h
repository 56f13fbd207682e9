// The only code that knows the earlier format versions. It rewrites their blocks as they are read, so that every other
// reader sees the current version. docs/internals/stored-formats.md describes the differences.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "aggregate/aggregation.h"
#include "plan/result_schema.h"
#include "store/blocks.h"

namespace logmill {

// Returns the payload in the current version, or nothing if it needs no change. Throws DamagedBytes.
std::optional<std::string> upgradeBlock(std::uint32_t version, BlockType type, std::string_view payload);

// Does the same for a block of groups of one of a report's panels, whose schema the file does not hold.
std::optional<std::string> upgradePanelGroups(std::uint32_t version, std::string_view panel, std::string_view payload,
                                              const ResultSchema& schema, const Aggregation& groups);

}  // namespace logmill
