// The query as a partial result or a state file holds it.
#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "plan/result_schema.h"
#include "query/ranking.h"

namespace logmill {

struct StoredQuery {
  std::string identity;
  std::uint8_t variant = 0;  // Preset::variant, once a record has borne it out
  std::string description;   // for messages
  ResultSchema schema;
  RankingText ranking;  // the defaults for `merge`

  [[nodiscard]] std::string encode() const;
  // Its values are left without their expressions. Throws DamagedBytes, or a usage error if this machine does not know
  // the zone.
  static StoredQuery decode(ByteReader in, std::uint32_t version);

  // Printable.
  [[nodiscard]] std::string summary() const;

  // Whether their groups can be merged. A run that saw no input has no variant yet, and no groups.
  [[nodiscard]] bool agreesWith(const StoredQuery& other) const;
};

}  // namespace logmill
