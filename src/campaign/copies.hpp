#pragma once

#include <filesystem>

#include "store/database.hpp"

// A copy of a workspace must never take over, or clean up, the jobs that the original has out.
namespace shoal::campaign {

/// Cancels what is pending in the copy, without a word to any host.
void part_from_original(store::Database& copy);

/// Records where the database now lies. If it also still lies where it was, this one is a copy.
void note_location(store::Database& database, const std::filesystem::path& file);

}  // namespace shoal::campaign
