# Moves staged files to where Debian looks for them.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
if(CPACK_GENERATOR STREQUAL DEB)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  file(COPY_FILE ${share}/doc/jfrkit/LICENSE ${share}/doc/jfrkit/copyright)
endif()
