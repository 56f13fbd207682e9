// What the parts of the format `app` share.
#pragma once

#include "format/format.h"

namespace logmill {

Probe probeApp(const Sample& sample, const FormatOptions& options);

}  // namespace logmill
