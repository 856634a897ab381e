#pragma once

#include <atomic>

namespace shoal {

/// A shared library that is loaded at the first call into it, so that other commands start without it.
/// cmake/on_demand.cmake gives its soname.
struct OnDemandLibrary {
  const char* soname;
  const char* purpose;  ///< Completes "it must be installed to".

  /// Throws an Error if the library or the symbol is missing.
  void* find(const char* symbol) const;
};

/// Converts to a pointer to a function of such a library, and so can be called like it.
template <class Pointer>
class OnDemand {
 public:
  constexpr OnDemand(OnDemandLibrary library, const char* symbol) : library_(library), symbol_(symbol) {}

  operator Pointer() const {
    if (!address_) address_ = library_.find(symbol_);
    return reinterpret_cast<Pointer>(address_.load());
  }

 private:
  OnDemandLibrary library_;
  const char* symbol_;
  mutable std::atomic<void*> address_ = nullptr;
};

}  // namespace shoal

/// Hides a C function behind its stand-in in the current namespace. The linker reports a forgotten one.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare.
#define SHOAL_ON_DEMAND(library, function)                                   \
  inline constinit const ::shoal::OnDemand<decltype(&::function)> function { \
    library, #function                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)
