#pragma once

// shoal::Model, and what its members take and throw: Vector, Vectors, Sizes, Json, Error and InputError.
#include "core/error.hpp"
#include "core/model.hpp"
