# Compiles uap-core's rules into logmill_core as constant tables.

find_file(UAP_CORE_RULES regexes.yaml PATHS /usr/share /usr/local/share PATH_SUFFIXES uap-core
          DOC "uap-core's regexes.yaml" REQUIRED)

# The first python3 on PATH may be a private one that lacks the distribution's PyYAML.
if(NOT PYTHON_WITH_YAML)
  foreach(python /usr/bin/python3 python3)
    execute_process(COMMAND ${python} -c "import yaml" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed)
      set(PYTHON_WITH_YAML ${python} CACHE STRING "A Python 3 that has PyYAML" FORCE)
      break()
    endif()
  endforeach()
endif()
if(NOT PYTHON_WITH_YAML)
  message(FATAL_ERROR "No python3 with PyYAML was found: install python3-yaml, or set PYTHON_WITH_YAML.")
endif()

set(agent_rules ${PROJECT_BINARY_DIR}/agent_rules.cpp)
add_custom_command(
  OUTPUT ${agent_rules}
  COMMAND ${PYTHON_WITH_YAML} -B ${PROJECT_SOURCE_DIR}/scripts/generate_agent_rules.py ${UAP_CORE_RULES} ${agent_rules}
  DEPENDS ${UAP_CORE_RULES} scripts/generate_agent_rules.py scripts/required_literals.py
  COMMENT "Generating the user-agent tables"
  VERBATIM)
target_sources(logmill_core PRIVATE ${agent_rules})
