# Compiles the report's template, style and script into logmill_core.

find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(report_assets ${PROJECT_SOURCE_DIR}/src/report/assets)
set(report_template ${PROJECT_BINARY_DIR}/report_template.cpp)
add_custom_command(
  OUTPUT ${report_template}
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/embed_report_assets.py ${report_assets} ${report_template}
  DEPENDS scripts/embed_report_assets.py ${report_assets}/page.html ${report_assets}/style.css ${report_assets}/script.js
  COMMENT "Embedding the report's assets"
  VERBATIM)
target_sources(logmill_core PRIVATE ${report_template})
