// The counters and first drops of a run, as bytes.
#pragma once

#include <string>

#include "base/bytes.h"
#include "base/counters.h"

namespace logmill {

// The text of a dropped line is not stored, since a partial result may be sent where its log may not.
std::string encodeAccount(const Account& account);

// Throws DamagedBytes.
Account decodeAccount(ByteReader in);

}  // namespace logmill
