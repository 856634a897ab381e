# shoal_embed(<target> <function> <base folder> <file>...) compiles files into a target.
# It defines `std::span<const shoal::EmbeddedFile> shoal::embedded::<function>()`; the names are
# relative to the base folder.
function(shoal_embed target function base)
  set(blobs "")
  set(entries "")
  foreach(file IN LISTS ARGN)
    file(RELATIVE_PATH name "${base}" "${file}")
    string(MAKE_C_IDENTIFIER "shoal_${function}_${name}" symbol)
    string(APPEND blobs
      "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${file}\"\n${symbol}_end:\n.popsection)\");\n"
      "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "    {\"${name}\", {${symbol}, ${symbol}_end}},\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "core/embedded_file.hpp"
@blobs@
namespace shoal::embedded {
std::span<const EmbeddedFile> @function@() {
  static const EmbeddedFile files[] = {
@entries@  };
  return files;
}
}
]])
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${ARGN}")
  target_sources(${target} PRIVATE "${source}")
endfunction()
