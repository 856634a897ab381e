#include "core/on_demand.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace shoal {

void* OnDemandLibrary::find(const char* symbol) const {
  void* const handle = dlopen(soname, RTLD_LAZY);
  void* const address = handle ? dlsym(handle, symbol) : nullptr;
  if (!address) throw Error("the library {} must be installed to {} ({})", soname, purpose, dlerror());
  return address;
}

}  // namespace shoal
