// The query as a partial result or a state file holds it.
#pragma once

#include <string>

#include "query/query.h"

namespace logmill {

struct StoredQuery {
  std::string identity;
  Variant variant = Variant::kUnknown;
  std::string description;  // for messages
  Shape shape;
  RankingText ranking;  // the defaults for `merge`

  [[nodiscard]] std::string encode() const;
  // Throws DamagedBytes, or a usage error if this machine does not know the zone.
  static StoredQuery decode(ByteReader in);

  // Printable.
  [[nodiscard]] std::string summary() const;

  // Whether their groups can be merged. A `pv` that saw no input has no variant yet, and no groups.
  [[nodiscard]] bool agreesWith(const StoredQuery& other) const;
};

}  // namespace logmill
