# Run by CPack on the staged files: moves them to where Debian's zsh and its policy expect them.

if(CPACK_GENERATOR STREQUAL DEB)
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  file(RENAME ${share}/doc/logmill/LICENSE ${share}/doc/logmill/copyright)
  execute_process(COMMAND gzip -9n ${share}/man/man1/logmill.1 COMMAND_ERROR_IS_FATAL ANY)
endif()
