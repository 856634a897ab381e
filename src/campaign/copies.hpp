#pragma once

#include <filesystem>

#include "campaign/records.hpp"
#include "store/database.hpp"

// A copy of a workspace must never take over, or clean up, the jobs that the original has out.
namespace shoal::campaign {

/// Cancels what is pending in the copy, without a word to any host.
void part_from_original(store::Database& copy);

/// Where the database lay when it was last opened; empty for a new or restored one.
std::filesystem::path last_location(store::Database& database);

/// The program's source folder, if it went along when the folder that holds the workspace was moved or
/// copied.
std::optional<std::filesystem::path> moved_sources(const jobs::Program& program,
                                                   const std::filesystem::path& from,
                                                   const std::filesystem::path& to);

/// Records where the database now lies. If it also still lies where it was, this one is a copy.
void note_location(store::Database& database, const std::filesystem::path& file);

}  // namespace shoal::campaign
