# The pages are built in a copy, which leaves a developer's node_modules in the source tree alone.
find_program(NPM npm REQUIRED)

set(copy "${CMAKE_CURRENT_BINARY_DIR}/copy")
set(pages "${CMAKE_CURRENT_BINARY_DIR}/pages")
set(manifests package.json package-lock.json .npmrc)
list(TRANSFORM manifests PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)

add_custom_command(
  OUTPUT "${copy}/installed"
  COMMAND ${CMAKE_COMMAND} -E make_directory "${copy}"
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} "${copy}"
  COMMAND ${CMAKE_COMMAND} -E chdir "${copy}" "${NPM}" ci --omit=dev --prefer-offline --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch "${copy}/installed"
  DEPENDS ${manifests}
  COMMENT "Installing the web pages' packages"
  VERBATIM)

add_custom_command(
  OUTPUT "${pages}/report.html" "${pages}/app.html"
  COMMAND ${CMAKE_COMMAND} -E rm -rf "${copy}/src"
  COMMAND ${CMAKE_COMMAND} -E copy_directory src "${copy}/src"
  COMMAND ${CMAKE_COMMAND} -E copy_directory scripts "${copy}/scripts"
  COMMAND ${CMAKE_COMMAND} -E copy tsconfig.json "${copy}"
  COMMAND ${CMAKE_COMMAND} -E chdir "${copy}" "${NPM}" run --silent build -- "${pages}/report.html"
  COMMAND ${CMAKE_COMMAND} -E chdir "${copy}" "${NPM}" run --silent build -- "${pages}/app.html" app
  DEPENDS "${copy}/installed" ${sources} scripts/build.js tsconfig.json
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Building report.html and app.html"
  VERBATIM)

add_library(shoal_web STATIC "${pages}/report.html" "${pages}/app.html")
target_include_directories(shoal_web PUBLIC ${PROJECT_SOURCE_DIR}/src)
shoal_embed(shoal_web web "${pages}" "${pages}/report.html" "${pages}/app.html")
