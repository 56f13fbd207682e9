// Declares the files in report/assets/, which scripts/embed_report_assets.py compiles into the program.
#pragma once

#include <string_view>

namespace logmill {

// The text of page.html, with its style, its script and their Content-Security-Policy hashes already inserted.
extern const std::string_view kReportTemplate;

}  // namespace logmill
