#pragma once

#include <cstdint>
#include <filesystem>

#include "api/marker.hpp"
#include "api/sharing.hpp"

// The life of the process that owns a workspace. Paths of workspaces are canonical.
namespace shoal::api {

/// If the file was replaced since this process started, that gives the new one.
std::string own_program();

/// `given`, else $SHOAL_WORKSPACE, else ./shoal-data.
std::filesystem::path locate_workspace(const std::string& given);

/// Owns the workspace, which it makes if need be, until a signal comes. It relieves an owner that was started
/// on demand, and throws Error if there is any other.
void serve(const std::filesystem::path& workspace, const Offer& offer);

/// Starts a detached owner, and returns when that serves, has found another, or has been killed.
void start_owner(const std::filesystem::path& workspace);
/// The other end of `start_owner`, as `shoal serve --on-demand`. It ends when it has long had nothing to do.
void serve_on_demand(const std::filesystem::path& workspace);

/// Asks an owner on this machine to leave, and waits until it has. Its runs go on.
void dismiss(const std::filesystem::path& workspace, const Owner& owner);

/// Ends the owner so that waiting commands start no other. With `force` it kills one here, and takes the
/// workspace from one elsewhere. Returns who it was.
std::optional<Owner> stop_owner(const std::filesystem::path& workspace, bool force);
/// Whether the last owner was ended by `stop_owner`.
bool was_stopped(const std::filesystem::path& workspace);

/// Throws the Error that says where an owner is that cannot be reached from here.
[[noreturn]] void refuse_distant(const std::filesystem::path& workspace, const Owner& owner);

}  // namespace shoal::api
