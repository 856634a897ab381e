#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "core/json.hpp"

// What mongodump and mongoexport write. Faults are InputErrors.
namespace shoal::oacis {

using RecordVisitor = std::function<void(std::string_view collection, const Json& record)>;

/// The database's folder, which is this one or lies up to two levels below it. Empty if there is none.
std::filesystem::path find_dump_folder(const std::filesystem::path& folder);

/// Reads an archive, or a database's folder of .bson or .json files. With no collection named it reads them
/// all, and so finds any damage that can be found.
void read_dump(const std::filesystem::path& dump, std::string_view collection, const RecordVisitor& visit);

/// Whether a file or a folder is named by an id, as those of the result tree are.
bool is_id(std::string_view name);

}  // namespace shoal::oacis
