#include "plan/static_type.h"

#include <string>

#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {

StaticType staticTypeOfField(std::string_view fieldName) {
  const std::string name = lowerCase(trim(fieldName));
  if (name == "time") return {KeyType::kTime};
  if (name == "pattern") return {KeyType::kPattern};
  if (name == "level") return {.isLevel = true};
  const bool isOfUpstreams = name == "upstream_status" || name == "upstream_addr" || name == "upstream_response_length";
  if (name == "xff" || name.ends_with("x_forwarded_for") || isOfUpstreams) return {.isList = true};
  if (name == "status") return {KeyType::kNumber};
  if (name == "bytes") return {KeyType::kNumber, Unit::kBytes};
  if (name == "duration") return {KeyType::kNumber, Unit::kSeconds};
  if (name.ends_with("bytes_sent") || name.ends_with("_bytes") || name.ends_with("-bytes"))
    return {.unit = Unit::kBytes};
  const bool isSeconds = name == "request_time" || name.ends_with("_processing_time") ||
                         (name.starts_with("upstream_") && name.ends_with("_time"));
  return {.unit = isSeconds ? Unit::kSeconds : Unit::kNone};
}

}  // namespace logmill
