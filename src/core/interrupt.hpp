#pragma once

#include "core/error.hpp"

namespace shoal {

class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

/// From now on SIGINT, SIGTERM and SIGHUP only raise a flag, so that destructors get to stop child
/// processes and save work. The same signal a second time ends the program at once.
void catch_interrupts();

/// Throws Interrupted if one of those signals has arrived. Long waits call it several times a second.
void throw_if_interrupted();

}  // namespace shoal
