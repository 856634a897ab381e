#include <shoal/umbridge.hpp>

#include "pendulum.hpp"

int main() try { shoal::serve({std::make_shared<Pendulum>()}); } catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
