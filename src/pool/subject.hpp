#pragma once

#include <string>

#include "core/json.hpp"

namespace shoal::pool {

/// What a request is about.
struct Subject {
  std::string model;
  Json config = Json::Object{};
};

/// Reads no other member of the body. Throws InputError.
Subject subject_of(std::string_view body);

}  // namespace shoal::pool
