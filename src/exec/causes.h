// Why a value drops its record, in words.
#pragma once

#include <string>
#include <string_view>

#include "exec/binder.h"

namespace logmill {

// Says in words why a value drops its record. `timeLayout` is the layout that times were parsed with, if any.
std::string describeFault(const Binder::Fault& fault, std::string_view timeLayout);

}  // namespace logmill
